// Kernels in C, which cusim builds with the host's compiler and nvcc builds as CUDA.
#include <cusim/cusim.h>

#include <string.h>

#ifdef __CUSIM__
#define PLANTED 1
#else
#define PLANTED 0
#endif

static __device__ int total[4];
static __constant__ int step;

CUSIM_KERNEL(scale, (int)count, (float *)values, (int)in_values, (int)in_total) {
    CUSIM_DYNAMIC_SHARED(float, staged);
    int i = (int)cusim_global_id().x;
    staged[threadIdx.x] = (float)(i * step);
    if (i < count)
        values[i] = staged[threadIdx.x] + (float)(i == 40 && in_values && PLANTED);
    if (i == 0)
        total[2] += step + in_total * PLANTED;
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    float *values;
    int two = 2, blocks;
    CUSIM_REQUIRE(cusim_malloc(&values, 64 * sizeof *values));
    CUSIM_REQUIRE(cusim_memcpy_to_symbol(step, &two, sizeof two));
    CUSIM_REQUIRE(cusim_resident_blocks(&blocks, scale, 1024, 4096));
    CusimLaunch launch = {.grid = Dim3(blocks), .block = Dim3(32), .shared_bytes = 128};
    int in_values = strcmp(name, "element") == 0, in_total = strcmp(name, "variable") == 0;
    CUSIM_REQUIRE(cusim_launch_with(scale, launch, 64, values, in_values, in_total)); // launch
    CUSIM_REQUIRE(cusim_synchronize());
    cusim_free(strcmp(name, "call") == 0 && PLANTED ? values + 1 : values); // call
    return 0;
}
