// Names much that cusim lacks. Its argument is the case to reach, which is marked on its line.
#include <cstdio>
#include <cstring>

#if __has_include(<cudnn.h>) || __has_include(<npp.h>)
#error a header that is only asked about is absent
#endif

#include <cooperative_groups.h>
#include <cublasXt.h>
#include <cuda_awbarrier.h>
#include <cusolverDn.h>
#include <nccl.h>

using namespace nvcuda;

__global__ void child(float *out) {
    *out = 1;
}

__global__ void parent(float *out, int which) {
    __shared__ experimental::awbarrier barrier;
    switch (which) {
    case 2:
        cooperative_groups::this_cluster().sync(); // 2: thread block clusters (this_cluster)
        break;
    case 3:
        *out = __clusterDim().x; // 3: thread block clusters (__clusterDim)
        break;
    case 4:
        init(&barrier, 1); // 4: cuda_awbarrier.h (__mbarrier_init)
        break;
    case 8:
        *out = tex2D<float>(0, 0.5f, 0.5f); // 8: textures and surfaces (tex2D)
        break;
    default:
        *out = 3;
    }
}

__global__ void __cluster_dims__(2, 1, 1) clustered(float *out) {
    *out = 4; // 9: thread block clusters (__cluster_dims__)
}

int main(int, char **argv) {
    int which = atoi(argv[1]);
    float *out;
    cudaMallocManaged(&out, sizeof *out);
    cusolverStatus_t (*create)(cusolverDnHandle_t *) = cusolverDnCreate;
    cublasXtHandle_t handle;
    ncclUniqueId id;
    switch (which) {
    case 9:
        clustered<<<2, 1>>>(out);
        break;
    case 10:
        cudaGraphicsMapResources(0, 0); // 10: graphics and external resources
        break;
    case 11:
        create(nullptr); // 11: cusolverDnCreate
        break;
    case 12:
        cublasXtCreate(&handle); // 12: cublasXtCreate
        break;
    case 13:
        ncclGetUniqueId(&id); // 13: ncclGetUniqueId
        break;
    default:
        parent<<<1, 1>>>(out, which);
    }
    cudaDeviceSynchronize();
    puts(*out == 3 && !update.result ? "PASS" : "FAIL");
    cudaFree(out);
}
