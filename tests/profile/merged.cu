// Which accesses a GPU's compiler merges, or keeps in registers. Each kernel is one line, and runs
// as one warp. Its counts are those of the LDG, STG, LDS and STS that it runs in the code that
// nvcc 13.0 makes for sm_90, as `cuobjdump -sass` lists that.
#include <cuda_fp16.h>

#define T threadIdx.x
#define KERNEL(name, In, Out) __global__ void name(In in, Out out, int n)
// One request to each memory.
#define FILL(Type)           \
    __shared__ Type s[1024]; \
    s[T] = in[T];            \
    __syncthreads();
#define ROLLED _Pragma("unroll 1")

// clang-format off
KERNEL(copy, float4 *, float4 *) { out[T] = in[T]; } // global_requests=2 sectors=32
KERNEL(cast, float *, float *) { *(float4 *)&out[4 * T] = *(float4 *)&in[4 * T]; } // global_requests=2
KERNEL(three_of_four, float4 *, float *) { float4 v = in[T]; out[T] = v.x + v.y + v.z; } // global_requests=2
KERNEL(two_of_four, float4 *, float *) { float4 v = in[T]; out[T] = v.x + v.z; } // global_requests=3
KERNEL(members, float4 *, float *) { out[T] = in[T].x + in[T].y + in[T].z + in[T].w; } // global_requests=2
KERNEL(three_stored, float *, float4 *) { out[T].x = n; out[T].y = 2 * n; out[T].z = 3 * n; } // global_requests=2
KERNEL(unaligned, float *, float *) { out[T] = in[4 * T] + in[4 * T + 1] + in[4 * T + 2] + in[4 * T + 3]; } // global_requests=5
KERNEL(float_three, float3 *, float3 *) { out[T] = in[T]; } // global_requests=6
KERNEL(read_twice, float *, float *) { out[T] = in[T] * in[T]; } // global_requests=2
KERNEL(may_alias, int *, float *) { out[T] = in[T]; out[T + 32] = in[T]; } // global_requests=4
KERNEL(sum_aliased, float *, float *) { ROLLED for (int i = 0; i < n; i++) out[T] += in[i]; } // global_requests=21
KERNEL(sum_restricted, const float *__restrict__, float *__restrict__) { ROLLED for (int i = 0; i < n; i++) out[T] += in[i]; } // global_requests=12
KERNEL(sum_of_shared, float *, float *) { FILL(float) ROLLED for (int i = 0; i < n; i++) out[T] += s[i]; } // global_requests=3 shared_requests=11
KERNEL(four, float *, float *) { FILL(float) out[T] = s[4 * T] + s[4 * T + 1] + s[4 * T + 2] + s[4 * T + 3]; } // shared_requests=2 wavefronts=5
KERNEL(rounded, float *, float *) { FILL(float) int i = T / 4 * 4; out[T] = s[i] + s[i + 1] + s[i + 2] + s[i + 3]; } // shared_requests=2
KERNEL(three, float *, float *) { FILL(float) out[T] = s[4 * T] + s[4 * T + 1] + s[4 * T + 2]; } // shared_requests=2
KERNEL(apart, float *, float *) { FILL(float) out[T] = s[4 * T] + s[4 * T + 2]; } // shared_requests=3
KERNEL(two, float *, float *) { FILL(float) out[T] = s[2 * T] + s[2 * T + 1]; } // shared_requests=2
KERNEL(near, float *, float *) { FILL(float) out[T] = s[T] + s[T + 1]; } // shared_requests=3
KERNEL(halves, half *, float *) { FILL(half) out[T] = (float)s[4 * T] + (float)s[4 * T + 1] + (float)s[4 * T + 2] + (float)s[4 * T + 3]; } // shared_requests=2
KERNEL(bytes, char *, int *) { FILL(char) out[T] = s[4 * T] + s[4 * T + 1] + s[4 * T + 2] + s[4 * T + 3]; } // shared_requests=5
KERNEL(past_stores, float *, float *) { FILL(float) for (int i = 0; i < 4; i++) out[T + 32 * i] = s[4 * T + i]; } // shared_requests=2
KERNEL(long_loop, float *, float *) { FILL(float) float a = 0; for (int i = 0; i < 256; i++) a += s[i]; out[T] = a; } // shared_requests=65
KERNEL(any_loop, float *, float *) { FILL(float) float a = 0; for (int i = 0; i < n; i++) a += s[i]; out[T] = a; } // shared_requests=5
KERNEL(rolled_loop, float *, float *) { FILL(float) float a = 0; ROLLED for (int i = 0; i < 256; i++) a += s[i]; out[T] = a; } // shared_requests=257
KERNEL(dynamic, float *, float *) { extern __shared__ float s[]; s[T] = in[T]; __syncthreads(); out[T] = s[4 * T] + s[4 * T + 1] + s[4 * T + 2] + s[4 * T + 3]; } // shared_requests=2
KERNEL(at_offset_12, float *, float *) { __shared__ float c[3]; c[T % 3] = n; FILL(float) out[T] = c[T % 2] + s[4 * T] + s[4 * T + 1] + s[4 * T + 2] + s[4 * T + 3]; } // shared_requests=7
// clang-format on

template <class In, class Out> void run(void (*kernel)(In, Out, int)) {
    static void *in, *out;
    if (!in) {
        cudaMalloc(&in, 4096);
        cudaMalloc(&out, 4096);
    }
    kernel<<<1, 32, 512>>>((In)in, (Out)out, 10);
}

template <class... Kernels> void run_each(Kernels... kernels) {
    (run(kernels), ...);
}

int main() {
    run_each(copy, cast, three_of_four, two_of_four, members, three_stored, unaligned, float_three,
             read_twice, may_alias, sum_aliased, sum_restricted, sum_of_shared, four, rounded,
             three, apart, two, near, halves, bytes, past_stores, long_loop, any_loop, rolled_loop,
             dynamic, at_offset_12);
    return cudaDeviceSynchronize();
}
