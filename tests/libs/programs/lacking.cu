// Names much that cusim lacks. Its argument is the case to reach, which is marked on its line.
#include <cstdio>
#include <cstring>

#if __has_include(<cudnn.h>) || __has_include(<npp.h>)
#error a header that is only asked about is absent
#endif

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
    case 4:
        init(&barrier, 1); // 4: cuda_awbarrier.h (__mbarrier_init)
        break;
    default:
        *out = 3;
    }
}

int main(int, char **argv) {
    int which = atoi(argv[1]);
    float *out;
    cudaMallocManaged(&out, sizeof *out);
    cusolverStatus_t (*create)(cusolverDnHandle_t *) = cusolverDnCreate;
    cublasXtHandle_t handle;
    ncclUniqueId id;
    switch (which) {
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
    puts(*out == 3 ? "PASS" : "FAIL");
    cudaFree(out);
}
