// __half, __nv_bfloat16 and their pairs in kernels, and the 8-bit types.
#include "expect.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

template <class Pair> __host__ __device__ bool holds(Pair pair, float low, float high) {
    return __low2float(pair) == low && __high2float(pair) == high;
}

template <class Half, class Pair> __host__ __device__ void operators(float three) {
    Half a = three, b = 2;
    EXPECT(a + b == Half(5) && a - b == Half(1) && a * b == Half(6u) && a / b == Half(1.5));
    EXPECT(a++ == Half(3) && --a == Half(3) && (a *= -b) == Half(-6LL) && a < b && a != b);
    EXPECT((int)Half(-2.75f) == -2 && (unsigned char)Half(300) == 255 && !(bool)Half(-0.0f));

    Pair p(Half(three), Half(-1)), q(b, b);
    EXPECT(holds(p * q + q, 8, 0) && holds(-p / q, -1.5f, 0.5f) && holds(++p, 4, 0));
    EXPECT(p == p && !(p < q) && !(p > q) && holds(__lowhigh2highlow(p), 0, 4));
    EXPECT(holds(__hgt2(p, q), 1, 0) && __hlt2_mask(p, q) == 0xffff0000 && __hbne2(p, q));
    EXPECT(holds(__hmax2(p, q), 4, 2) && holds(__hsub2_sat(p, q), 1, 0));
}

template <class Half, class Pair> __global__ void arithmetic(float three, float nan_value) {
    operators<Half, Pair>(three);
    Half nan = nan_value, one = 1;
    EXPECT(__hmax(nan, one) == one && __hisnan(__hmax_nan(nan, one)) &&
           __hisinf(-one / Half(0)) < 0);
    EXPECT(!__hne(nan, one) && __hneu(nan, one) && __hadd_sat(nan, one) == Half(0));

    Pair p(Half(three), Half(-1)), q(Half(2), Half(4));
    EXPECT(holds(__hfma2(p, q, q), 8, 0) && holds(__hfma2_relu(p, q, p), 9, 0));
    EXPECT(holds(__hcmadd(p, q, q), 12, 14));
    EXPECT(holds(h2exp2(q), 4, 16) && holds(h2rcp(q), 0.5f, 0.25f) && holds(h2log2(q), 1, 2));
    EXPECT(hsqrt(q.y) == q.x && holds(h2floor(p / q), 1, -1));
}

template <class Half, class Pair> __global__ void across_lanes(Half *total, Pair *totals) {
    __shared__ Half tile[32];
    int lane = threadIdx.x;
    Half mine = lane;
    Pair both(mine, -mine);
    EXPECT(__shfl_sync(~0u, mine, 3) == Half(3));
    EXPECT(__shfl_up_sync(~0u, mine, 1, 16) == Half(lane % 16 ? lane - 1 : lane));
    EXPECT(holds(__shfl_xor_sync(~0u, both, 1), lane ^ 1, -(lane ^ 1)));
    EXPECT(__shfl_down_sync(~0u, both, 2).x == Half(lane < 30 ? lane + 2 : lane));

    volatile Half *slots = tile;
    slots[lane] = mine;
    __syncthreads();
    EXPECT(tile[31 - lane] == Half(31 - lane));

    atomicAdd(total, Half(1));
    atomicAdd(totals, Pair(Half(2), Half(-1)));
}

template <class Half, class Pair> __global__ void check_totals(const Half *total, Pair *totals) {
    EXPECT(__ldg(total) == Half(64) && holds(__ldcs(totals), 128, -64));
    __stcg(totals, Pair(*total, *total));
    EXPECT(holds(*totals, 64, 64));
}

template <class Half, class Pair> void run() {
    static_assert(sizeof(Half) == 2 && sizeof(Pair) == 4 && alignof(Pair) == 4, "layout");
    operators<Half, Pair>(3);
    arithmetic<Half, Pair><<<1, 1>>>(3, NAN);
    Pair *cells;
    cudaMalloc(&cells, 2 * sizeof(Pair));
    cudaMemset(cells, 0, 2 * sizeof(Pair));
    across_lanes<<<2, 32>>>(&cells[1].y, cells);
    check_totals<<<1, 1>>>(&cells[1].y, cells);
    cudaFree(cells);
}

__global__ void conversions(float third) {
    EXPECT(__half_as_ushort(__float2half_rd(third)) == 0x3555);
    EXPECT(__half_as_ushort(__float2half_ru(third)) == 0x3556);
    EXPECT(__bfloat16_as_ushort(__float2bfloat16_rz(third)) == 0x3eaa);
    EXPECT(__bfloat16_as_ushort(__nv_bfloat16(__half(third))) == 0x3eab);
    EXPECT(__half2int_ru(third) == 1 && __bfloat162ll_rd(-third) == -1);
    EXPECT(__half2float(__uint2half_rz(100000)) == 65504 && __hisinf(__int2half_rn(100000)));
    EXPECT(__half22float2(__floats2half2_rn(1, 2)).y == 2);
    EXPECT(holds(__bfloat162bfloat162(CUDART_ONE_BF16), 1, 1));

    EXPECT(float(__nv_fp8_e4m3(third)) == 0.34375f && float(__nv_fp8_e5m2(third)) == 0.3125f);
    EXPECT(float(__nv_fp8_e4m3(1000)) == 448 && float(__nv_fp8_e8m0(third)) == 0.5f);
    EXPECT(__nv_cvt_float_to_fp8(1e6f * third, __NV_NOSAT, __NV_E5M2) == 0x7c);
    __nv_fp8x4_e4m3 four(make_float4(1, -2, 0.5f, 3));
    EXPECT(four.__x == 0x4430c038 && float4(four).w == 3);
    EXPECT(holds(__half2(__nv_fp8x2_e5m2(make_float2(1.5f, -4))), 1.5f, -4));

    EXPECT(float(__nv_fp6_e2m3(third)) == 0.375f && float(__nv_fp6_e3m2(third)) == 0.3125f);
    EXPECT(float(__nv_fp6_e3m2(-1000)) == -28 && float(__nv_fp4_e2m1(NAN)) == 6);
    EXPECT(__nv_cvt_float_to_fp4(17 * third, __NV_E2M1, cudaRoundZero) == 6);
    EXPECT(__nv_fp6x2_e2m3(make_float2(1, -7.5f)).__x == 0x3f08);
    __nv_fp4x4_e2m1 ties(make_float4(0.25f, 0.75f, -2.5f, 3.5f));
    EXPECT(ties.__x == 0x6c20 && float4(ties).z == -2);
}

int main() {
    run<half, half2>();
    run<nv_bfloat16, nv_bfloat162>();
    conversions<<<1, 1>>>(1.0f / 3);
    return verdict();
}
