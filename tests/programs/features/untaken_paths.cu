// What cusim lacks, on a path that is not taken, does not stop a program from building or running.
#include <cstdio>

__global__ void on_surface(cudaSurfaceObject_t surface) {
    asm volatile("sured.b.add.1d.u32.trap [%0, {0}], 1;" ::"l"(surface));
}

__global__ void from_nothing(float *out) {
    *out = 3;
}

static void with_sparse_array() {
    cudaArraySparseProperties properties;
    cudaArrayGetSparseProperties(&properties, nullptr);
    on_surface<<<1, 1>>>(0);
}

int main(int argc, char **) {
    float *out;
    cudaMallocManaged(&out, sizeof *out);
    if (argc == 1)
        from_nothing<<<1, 1>>>(out);
    else
        with_sparse_array();
    cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
    bool ok = cudaDeviceSynchronize() == cudaSuccess && *out == 3;
    ok &= format.y == 8 && format.z == 0 && format.f == cudaChannelFormatKindUnsigned;
    cudaFree(out);
    puts(ok ? "PASS" : "FAIL");
    return !ok;
}
