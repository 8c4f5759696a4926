// Undefined values that pass through global memory. With an argument, none of them is ever used.
#include <cuda_pipeline.h>

// Last, because of its short macros.
#include "cases.cuh"

constexpr int ROWS = 13, PADDED = 16, COLUMNS = 8, USED = ROWS * COLUMNS, ALL = PADDED * COLUMNS;

struct Matrix : Unwritten<float> {
    Matrix() : Unwritten<float>(ALL) { cudaMemset(data, 0, USED * sizeof(float)); }
};

__global__ void scale(float *out, const float *in) {
    out[T] = 2 * in[T] + 1; // BUG: uninitialized
}

__global__ void square(float *out, const float *in) {
    out[T] = in[T] * in[T]; // BUG: uninitialized
}

__global__ void relay(float *out, const float *in) {
    __shared__ float staged[ALL];
    __pipeline_memcpy_async(&staged[T], &in[T], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[T] = staged[T] + 1;
}

__global__ void decide(float *values) {
    if (values[T] > 1)
        values[T] = 0;
}

__global__ void move(float *out, const float *in) {
    out[T] = in[T]; // BUG: uninitialized
}

__global__ void gather(float *out, const float *places) {
    out[T] = places[(int)places[T] & 1];
}

__global__ void halve(float *out, const float *in) {
    out[T] = in[T] / 2; // BUG: uninitialized
}

__global__ void negate(float *out, const float *in) {
    out[T] = -in[T]; // BUG: uninitialized
}

__global__ void look_up(float *out, cudaTextureObject_t texture) {
    out[T] = tex1Dfetch<float>(texture, T);
}

__global__ void print(const float *in, int last, bool fixed) {
    char text[4];
    text[0] = 'a';
    text[2] = 0;
    printf("%c %g\n", text[0], in[last]);          // BUG: uninitialized
    printf("%.*s %ld\n", fixed ? 1 : 2, text, 1L); // BUG: uninitialized
}

__global__ void triple(float *out, const float *in) {
    out[T] = 3 * in[T]; // BUG: uninitialized
}

struct Padded {
    char tag;
    double value;
};

__global__ void fill(Padded *out) {
    Padded item;
    item.tag = 1;
    item.value = T;
    out[T] = item;
}

int main(int count, char **) {
    bool fixed = count > 1;
    int used = fixed ? USED : ALL;
    Matrix in, first, second, third;

    scale<<<1, ALL>>>(first, in);
    cudaMemcpy(second, first, ALL * sizeof(float), cudaMemcpyDeviceToDevice);
    relay<<<1, ALL>>>(third, second);
    third.fetch(used);

    square<<<1, ALL>>>(first, in);
    decide<<<1, used>>>(first);

    move<<<1, ALL>>>(first, in);
    first.fetch(ALL);
    gather<<<1, used>>>(second, first);

    float *managed;
    cudaMallocManaged(&managed, ALL * sizeof(float));
    halve<<<1, used>>>(managed, in);
    triple<<<1, ALL>>>(first, in);
    cudaMemcpy(managed, first, used * sizeof(float), cudaMemcpyDefault);
    cudaFree(managed);

    negate<<<1, ALL>>>(first, in);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {first, cudaCreateChannelDesc<float>(), ALL * sizeof(float)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    look_up<<<1, ALL>>>(second, texture);
    second.fetch(used);
    cudaDestroyTextureObject(texture);

    print<<<1, 1>>>(in, used - 1, fixed);

    Unwritten<Padded> items(4);
    fill<<<1, 4>>>(items);
    items.fetch(4);
    return 0;
}
