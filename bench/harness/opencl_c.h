// CUDA's names, in OpenCL C. on_cuda.h explains those in capitals.
#define __global__ __kernel
#define __device__
#define __host__
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)

#define threadIdx ((uint2)(get_local_id(0), get_local_id(1)))
#define blockIdx ((uint2)(get_group_id(0), get_group_id(1)))
#define blockDim ((uint2)(get_local_size(0), get_local_size(1)))

#define atomicAdd atomic_add
#define atomicCAS atomic_cmpxchg
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt

#define GLOBAL __global
#define GRID_X get_global_id(0)
#define GRID_Y get_global_id(1)
#define GRID_WIDTH get_global_size(0)
#define LOAD_HALF(array, i) vload_half(i, (__global const half *)(array))
#define STORE_HALF(array, i, value) vstore_half(value, i, (__global half *)(array))
#define USES_SHUFFLES(threads) __local float shuffle_slots[threads]
#define SHUFFLE_XOR(value, offset) shuffle_xor(shuffle_slots, value, offset)

// Core OpenCL has no warps.
float shuffle_xor(__local float *slots, float value, int offset) {
    int t = get_local_id(0);
    slots[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    float other = slots[t ^ offset];
    barrier(CLK_LOCAL_MEM_FENCE);
    return other;
}
