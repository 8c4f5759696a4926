// For --nans: where NaNs and infinities are made, and those that are no fault.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

// Last, because of its short macros.
#include "cases.cuh"

using namespace nvcuda;

constexpr unsigned ALL = 0xffffffff;

#define FLOATS ((float *)out)
#define DOUBLES ((double *)out)
#define HALVES ((half *)out)

CASE(arithmetic, 2, 8) {
    float factor = B == 1 && T == 5 ? 7 : one;
    float product = 3e38f * factor; // BUG: nan
    FLOATS[8 * B + T] = -fabsf(product) / 3;
    double zero = one - 1;
    DOUBLES[32 + 8 * B + T] = zero / zero; // BUG: nan
}

CASE(functions, 1, 1) {
    DOUBLES[0] = sqrt((double)-one); // BUG: nan
    float power = expf(100 * one);   // BUG: nan
    FLOATS[2] = power / (power + 1);
    FLOATS[3] = logf(-one);              // BUG: nan
    FLOATS[4] = 2 / (float)(one - 1);    // BUG: nan
    FLOATS[5] = (float)(1e300 * one);    // BUG: nan
    FLOATS[6] = rsqrtf(one - 1) * 0 + 1; // BUG: nan
}

CASE(those_that_never_arrive, 1, 1) {
    float power = expf(100 * one), zero = one - 1, ratio = zero / zero;
    FLOATS[0] = 1 / (1 + power);
    FLOATS[1] = fminf(power, 6) + fmaxf(ratio, 0);
    FLOATS[2] = zero > 0 ? ratio : 0;
    FLOATS[3] = isnan(ratio) ? -INFINITY : 0;
    out[4] = isinf(power) + (int)power + (__float_as_int(power) >> 23);
    if (ratio < 1)
        out[5] = 1;
    float unwritten;
    [[maybe_unused]] volatile float garbage = one / unwritten;
}

CASE(those_that_are_written, 1, 1) {
    FLOATS[0] = -INFINITY;
    FLOATS[one] = NAN;
    FLOATS[2] = FLOATS[one - 1] * 2 + one;
    FLOATS[3] = sqrtf(FLOATS[one] - FLOATS[one - 1]);
    HALVES[8] = __float2half(FLOATS[one - 1]);
    FLOATS[5] = __int_as_float(0x7f800000);
}

__device__ float warp_greatest(float value) {
    for (int step = 16; step; step /= 2)
        value = fmaxf(value, __shfl_xor_sync(ALL, value, step));
    return value;
}

CASE(masked_softmax, 1, 32) {
    float some = T < 5 * one ? T : -INFINITY, none = T < one - 1 ? T : -INFINITY;
    FLOATS[T] = expf(some - warp_greatest(some));
    float shifted = none - warp_greatest(none); // BUG: nan
    FLOATS[32 + T] = expf(shifted);
}

CASE(narrow_types, 1, 1) {
    HALVES[0] = __float2half(60000.0f * one);
    HALVES[1] = __float2half(70000.0f * one); // BUG: nan
    half2 pair = __floats2half2_rn(one, 300);
    half2 unused = __hmul2(pair, pair);
    half2 squares = __hmul2(pair, pair); // BUG: nan
    HALVES[2] = __low2half(unused);
    ((half2 *)out)[2] = __lowhigh2highlow(squares);
    FLOATS[3] = __bfloat162float(__float2bfloat16(3.4e38f * one)); // BUG: nan
    out[4] = __nv_cvt_float_to_fp8(500.0f * one, __NV_SATFINITE, __NV_E4M3);
    out[5] = __nv_cvt_float_to_fp8(500.0f * one, __NV_NOSAT, __NV_E4M3); // BUG: nan
}

__device__ __noinline__ double inverse(double x) {
    return 1 / x; // BUG: nan
}

__device__ double (*through_pointer)(double) = inverse;

CASE(journeys, 1, 64) {
    __shared__ float4 staged[64], spare[64];
    float items[4] = {};
    items[one] = sqrtf(T - 1); // BUG: nan
    memcpy(&staged[T], items, sizeof items);
    spare[T].x = logf(T);
    spare[T].x = -INFINITY;
    __syncthreads();
    ((float4 *)out)[T] = staged[63 - T];
    FLOATS[256 + T] = spare[63 - T].x;
    double sum = through_pointer(T - 9);
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(ALL, sum, step);
    if (T == 0)
        DOUBLES[200] = sum;
}

CASE(atomics, 1, 4) {
    __shared__ half2 sums;
    if (T == 0)
        sums = __floats2half2_rn(0, 0);
    __syncthreads();
    atomicAdd(FLOATS, 2e38f);                      // BUG: nan
    atomicAdd(&sums, __floats2half2_rn(1, 30000)); // BUG: nan
    float root = sqrtf(T - 1);                     // BUG: nan
    atomicAdd(FLOATS + 1, root);
    __syncthreads();
    HALVES[8 + T] = sums.y;
}

template <class Sum> __device__ void multiply(Sum *out, half left, half right) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums;
    wmma::fill_fragment(a, left);
    wmma::fill_fragment(b, right);
    wmma::fill_fragment(sums, 0);
    wmma::mma_sync(sums, a, b, sums); // BUG: nan
    wmma::store_matrix_sync(out, sums, 16, wmma::mem_row_major);
}

CASE(matrices, 1, 32) {
    multiply(FLOATS, 300, 300);
    multiply(FLOATS + 256, INFINITY, 1);
    multiply(FLOATS + 512, NAN, 1);
    multiply(FLOATS + 768, __float2half(1e5f * one), 0); // BUG: nan
    multiply(HALVES + 2048, 300, 200);
}

CASE(warpgroup, 1, 128) {
    __shared__ alignas(128) nv_bfloat16 b[128];
    b[T] = 1e30f;
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    unsigned a = 0x71007100 * one;
    unsigned long long descriptor = (__cvta_generic_to_shared(b) & 0x3ffff) >> 4 | 8 << 16;
    float d[4] = {};
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#define PRODUCT                                                              \
    "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%0, %1, %2, %3}, " \
    "{%4, %4, %4, %4}, %5, 1, 1, 1, 0;" : "+f"(d[0]),                        \
                                          "+f"(d[1]),                        \
                                          "+f"(d[2]),                        \
                                          "+f"(d[3])                         \
        : "r"(a), "l"(descriptor) : "memory"
    asm volatile(PRODUCT); // BUG: nan
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    FLOATS[T] = d[3];
}

__global__ void overflow(float *value) {
    *value *= 1e30f; // BUG: nan
}

__global__ void cancel(float *value) {
    value[1] = value[0] - value[0];
}

int main() {
    float *managed;
    cudaMallocManaged(&managed, 8);
    *managed = 1e30f;
    overflow<<<1, 1>>>(managed);
    cancel<<<1, 1>>>(managed);
    cudaFree(managed);
    return run_cases();
}
