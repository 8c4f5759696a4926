// Counts that Nsight Compute gave on GPUs, as others published them. Each case names its source.

__global__ void global_memory(const int *ints, const double *doubles, double *out) {
    int t = threadIdx.x;
    double sum = 0;
    // NVIDIA's developer forum, thread 169185: 4, 1 and 2.5 sectors a request.
    sum += ints[t];                   // global_requests=1 sectors=4
    sum += ints[64];                  // global_requests=1 sectors=1
    sum += ints[128 + t] + ints[256]; // global_requests=2 sectors=5
    // Thread 217015.
    sum += doubles[t]; // global_requests=1 sectors=8
    out[t] = sum;
}

// Thread 217015. For 524,288 requests it has 1,048,664 wavefronts for the rows and 17,061,038 for
// the columns, which is a little above the rule's 2 and 32 for each. This makes 1/16,384 as many.
__global__ void double_tile(const double *in, double *out) {
    __shared__ double tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    tile[x][y] = in[y * 32 + x]; // shared_requests=32 wavefronts=1024
    __syncthreads();
    out[y * 32 + x] = tile[y][x]; // shared_requests=32 wavefronts=64
}

__global__ void wide_loads(uint4 *out, uint2 *narrow) {
    __shared__ uint4 s[256];
    const uint2 *pairs = (const uint2 *)s;
    unsigned t = threadIdx.x;
    for (unsigned i = t; i < 256; i += 32)
        s[i] = make_uint4(i, i, i, i);
    __syncthreads();
    // Thread 359822.
    out[t] = s[t];          // wavefronts=4 bank_conflicts=0
    out[t + 32] = s[8 * t]; // wavefronts=32 bank_conflicts=28
    // zhuanlan.zhihu.com/p/690052715, on an A100.
    narrow[t] = pairs[t];          // shared_requests=1 wavefronts=2
    narrow[t + 32] = pairs[t / 2]; // shared_requests=1 wavefronts=1
    __syncthreads();
    if (t == 15 || t == 16)
        out[t + 64] = s[4]; // shared_requests=1 wavefronts=2
    __syncthreads();
    if (t == 0 || t == 15)
        out[t + 96] = s[4]; // shared_requests=1 wavefronts=1
    __syncthreads();
    unsigned paired = t / 8 * 2 + t % 8 / 2 % 2, mixed = t < 16 ? paired : t / 8 * 2 + t % 2;
    out[t + 128] = s[paired];                                  // shared_requests=1 wavefronts=2
    out[t + 160] = s[mixed];                                   // shared_requests=1 wavefronts=4
    out[t + 192] = s[t / 16 * 4 + t % 16 / 8 + t % 8 / 4 * 8]; // wavefronts=4 bank_conflicts=2
}

int main() {
    void *in, *out;
    cudaMalloc(&in, 8192);
    cudaMalloc(&out, 8192);
    cudaMemset(in, 0, 8192);
    global_memory<<<1, 32>>>((int *)in, (double *)in, (double *)out);
    double_tile<<<1, dim3(32, 32)>>>((double *)in, (double *)out);
    wide_loads<<<1, 32>>>((uint4 *)out, (uint2 *)in);
    return cudaDeviceSynchronize();
}
