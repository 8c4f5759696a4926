__global__ void child(int *cells, int value) {
    cells[threadIdx.x] = value; // store
}

__global__ void parent(int *cells) {
    int value = 40 + threadIdx.x;
    child<<<1, 4>>>(cells, value); // launch
    value = 0;                     // after
}

int main() {
    int *cells;
    cudaMalloc(&cells, 4 * sizeof *cells);
    parent<<<1, 1>>>(cells);
    return cudaDeviceSynchronize();
}
