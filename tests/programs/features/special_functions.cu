// The approximate instructions have the hardware's bits, on whole warps with every table entry in
// use, and a quotient is a product as ptxas makes it.
#include "expect.cuh"

#include <cstring>

constexpr unsigned COUNT = 4096;

#define UNARY(name)                              \
    ({                                           \
        float y;                                 \
        asm(name " %0, %1;" : "=f"(y) : "f"(x)); \
        y;                                       \
    })
#define BINARY(name, a, b)                                   \
    ({                                                       \
        float y;                                             \
        asm(name " %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b)); \
        y;                                                   \
    })

__global__ void landmarks(float x, float huge, float tiny, float thirty_seven) {
    auto bits = [](float value) { return __float_as_uint(value); };
    EXPECT(bits(UNARY("rcp.approx.f32")) == 0x3fb6db6e && bits(rsqrtf(x)) == 0x3f98fd40);
    EXPECT(bits(UNARY("sqrt.approx.f32")) == 0x3f562f5a && bits(exp2f(x)) == 0x3fcfefc6);
    EXPECT(bits(__log2f(x)) == 0xbf03bb10);
    EXPECT(bits(__sinf(x)) == 0x3f24eb70 && bits(__cosf(x)) == 0x3f43ccb2);

    EXPECT(BINARY("div.approx.f32", huge, huge) == 0 && BINARY("div.full.f32", huge, huge) == 1);
    EXPECT(BINARY("div.approx.f32", tiny, tiny) == 1 && BINARY("div.full.f32", tiny, tiny) == 1);
    EXPECT(isnan(BINARY("div.full.ftz.f32", tiny, tiny)));
    // The unit's reciprocal of 37 is one step short, but a constant's is rounded to nearest.
    EXPECT(__fdividef(1, thirty_seven) == 0x1.bacf90p-6f && __fdividef(1, 37) == 0x1.bacf92p-6f);
    EXPECT(BINARY("div.approx.ftz.f32", 1.0f, 37.0f) == 0x1.bacf92p-6f);
    EXPECT(__fdividef(thirty_seven, thirty_seven) - 1 == fmaf(37, 0x1.bacf90p-6f, -1));
}

__device__ unsigned sums[7];

__global__ void sweep() {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = __uint_as_float(0x3f000000 + i * 0x9e3779b9u % 0x2000000);
    float results[] = {UNARY("rcp.approx.ftz.f32"),
                       UNARY("rsqrt.approx.ftz.f32"),
                       UNARY("sqrt.approx.f32"),
                       __expf(-x),
                       __log2f(x),
                       __sinf(x),
                       __cosf(x)};
    for (int k = 0; k < 7; k++)
        atomicAdd(&sums[k], __float_as_uint(results[k]) * (2 * i + 1));
}

__global__ void judge() {
    const unsigned expected[] = {0x02978626, 0x01b861db, 0x2db6d47c, 0x5c3b3caf,
                                 0xa1357b8a, 0x93a75084, 0x1ccf72a2};
    for (int k = 0; k < 7; k++)
        EXPECT(sums[k] == expected[k]);
}

int main() {
    landmarks<<<1, 1>>>(0.7f, 0x1p127f, 0x1p-140f, 37);
    sweep<<<COUNT / 128, 128>>>();
    judge<<<1, 1>>>();
    return verdict();
}
