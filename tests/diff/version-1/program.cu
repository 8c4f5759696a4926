// ptx.trace was recorded from this file by the ptx reference, in version 1 of the format. It is not
// from hardware. Every later release must read it, so neither file may change.
__device__ unsigned launches;

__global__ void prepare(float *values, float **ends, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        values[i] = 0.25f * i;
    if (threadIdx.x == 0) {
        ends[0] = values;
        ends[1] = values + count;
        launches++;
    }
}

__global__ void scale(float *values, float factor) {
    values[threadIdx.x] *= factor;
#ifdef __CUSIM__
    if (threadIdx.x == 17)
        values[17] = __int_as_float(__float_as_int(values[17]) + 1);
#endif
}

int main() {
    float *values, **ends;
    int resident;
    cudaMalloc(&values, 9000);
    cudaMallocManaged(&ends, 2 * sizeof(float *));
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, prepare, 256, 0);
    prepare<<<1, 4 * resident>>>(values, ends, 300);
    cudaFree(ends);
    cudaFree(ends);
    scale<<<1, 32>>>(values, 3.0f);
    return cudaGetLastError() != cudaErrorInvalidValue;
}
