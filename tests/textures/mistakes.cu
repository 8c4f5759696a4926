// Mistakes that the checker finds, or with "fixed" their twins. With a number, one that every run
// reports.
#include "textures.h"

static bool fixed;
static float ones[16] = {1, 1, 1, 1}, *out;

__global__ void unwritten(cudaTextureObject_t texture, float y, float *out) {
    if (tex2D<float>(texture, 1, y) > 0) // BUG: uninitialized
        *out = 1;
}

static void fetches_unwritten_texel() {
    cudaResourceDesc array = array_of<float>(nullptr, {4, 4});
    OK(cudaMemcpy2DToArray(array.res.array.array, 0, 0, ones, 16, 16, 1, cudaMemcpyHostToDevice));
    unwritten<<<1, 1>>>(texture_of(array, settings(cudaFilterModeLinear)), fixed ? 0.5f : 1, out);
}

__global__ void destroyed(cudaTextureObject_t texture, float *out) {
    *out = tex1D<float>(texture, 0); // BUG: use-after-free
}

static void uses_destroyed_object() {
    cudaTextureObject_t texture = texture_of(array_of(ones, {4}));
    if (!fixed)
        OK(cudaDestroyTextureObject(texture));
    destroyed<<<1, 1>>>(texture, out);
    if (fixed)
        OK(cudaDestroyTextureObject(texture));
}

__global__ void freed(cudaTextureObject_t texture, float *out) {
    *out = tex1D<float>(texture, 0); // BUG: use-after-free
}

static void uses_freed_array() {
    cudaResourceDesc array = array_of(ones, {4});
    cudaTextureObject_t texture = texture_of(array);
    if (!fixed)
        OK(cudaFreeArray(array.res.array.array));
    freed<<<1, 1>>>(texture, out);
}

__global__ void in_place(cudaSurfaceObject_t surface, cudaTextureObject_t texture, float *out) {
    surf1Dwrite(2.0f, surface, 4 * threadIdx.x);
    __syncthreads();
    out[threadIdx.x] = tex1D<float>(texture, threadIdx.x ^ 1); // BUG: stale-fetch
}

static void fetches_what_it_wrote() {
    cudaResourceDesc array = array_of(ones, {4}, cudaArraySurfaceLoadStore);
    in_place<<<1, 4>>>(surface_of(array), texture_of(fixed ? array_of(ones, {4}) : array), out);
}

__global__ void beside_copy(cudaTextureObject_t texture, float *out) {
    *out = tex1D<float>(texture, 0); // BUG: race
}

static void races_with_copy() {
    cudaResourceDesc array = array_of(ones, {4});
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams)
        OK(cudaStreamCreate(&stream));
    upload(array.res.array.array, ones, streams[0]);
    beside_copy<<<1, 1, 0, streams[!fixed]>>>(texture_of(array), out);
}

__global__ void fault(unsigned long long surface, int which, float *out) {
    if (which == 1)
        *out = tex1D<float>(surface, 0); // 1: invalid-argument
    else if (which == 2)
        *out = tex1D<float>(12345, 0); // 2: invalid-argument
    else if (which == 3)
        surf1Dwrite(1.0f, surface, 4 * threadIdx.x); // 3: out-of-bounds
    else
        surf1Dwrite(1.0f, surface, 1); // 4: misaligned
}

__global__ void remote(cudaTextureObject_t texture, float *out) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x); // 5: peer-access
}

static void fetches_from_peer(bool has_access) {
    float *texels;
    OK(cudaSetDevice(1));
    OK(cudaMalloc(&texels, sizeof ones));
    OK(cudaMemcpy(texels, ones, sizeof ones, cudaMemcpyHostToDevice));
    OK(cudaDeviceSynchronize());
    OK(cudaSetDevice(0));
    if (has_access)
        OK(cudaDeviceEnablePeerAccess(1, 0));
    remote<<<1, 16>>>(texture_of(linear(texels, 16)), out);
}

int main(int argc, char **argv) {
    fixed = argc > 1 && !strcmp(argv[1], "fixed");
    OK(cudaMalloc(&out, sizeof ones));
    if (argc > 1 && !fixed) {
        int which = atoi(argv[1]);
        if (which < 5)
            fault<<<1, 5>>>(surface_of(array_of(ones, {4})), which, out);
        else
            fetches_from_peer(which > 5);
        return cudaDeviceSynchronize() != cudaSuccess;
    }
    fetches_unwritten_texel();
    uses_destroyed_object();
    uses_freed_array();
    fetches_what_it_wrote();
    races_with_copy();
    OK(cudaDeviceSynchronize());
    OK(cudaDeviceReset());
}
