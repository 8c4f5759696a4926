// Each kind of fetch, in C++ and in PTX. Texel i holds i, so the answers can be worked out by hand.
// The sweep's hash is for comparing the engines.
#include "textures.h"

#include <initializer_list>

typedef unsigned long long Handle;
static float ramp[256], *out;

template <class F> __global__ void evaluate(F function, Handle object, float *out) {
    out[threadIdx.x] = function(object, threadIdx.x);
}

template <class F> static float run(Handle object, F function, int threads = 1) {
    evaluate<<<1, threads>>>(function, object, out);
    OK(cudaDeviceSynchronize());
    return *out;
}

#define LAMBDA(...) [] __device__(Handle t, int i) -> float { __VA_ARGS__; }
#define GET(object, ...) run(object, LAMBDA(return __VA_ARGS__))
#define FIRST(object, instruction, ...)                                                      \
    run(object,                                                                              \
        LAMBDA(float4 v;                                                                     \
               asm(instruction " {%0, %1, %2, %3}, " __VA_ARGS__ ";" : "=f"(v.x), "=f"(v.y), \
                   "=f"(v.z), "=f"(v.w) : "l"(t), "f"(1.0f), "f"(1.5f), "r"(1));             \
               return v.x))
#define WORD(object, ...) \
    run(object, LAMBDA(int v; asm volatile(__VA_ARGS__ : "=r"(v) : "l"(t) : "memory"); return v))

static const cudaTextureFilterMode POINT = cudaFilterModePoint, LINEAR = cudaFilterModeLinear;

static void address_modes() {
    cudaResourceDesc row = array_of(ramp, {4});
    auto beyond = LAMBDA(return tex1D<float>(t, 1.375f));
    EXPECT(run(texture_of(row), beyond) == 1);
    EXPECT(run(texture_of(row, settings(POINT, cudaAddressModeWrap)), beyond) == 1);
    EXPECT(run(texture_of(row, settings(POINT, cudaAddressModeMirror)), beyond) == 2);
    cudaTextureDesc bordered = settings(POINT, cudaAddressModeBorder);
    bordered.borderColor[0] = 9;
    auto before = LAMBDA(return tex1D<float>(t, -0.25f));
    EXPECT(run(texture_of(row), before) == 0 && run(texture_of(row, bordered), before) == 9);
}

static void filters() {
    Handle square = texture_of(array_of(ramp, {4, 4}), settings(LINEAR));
    EXPECT(GET(square, tex2D<float>(t, 0.8f, 1.5f)) == 4 + 77 / 256.0f);
    EXPECT(GET(square, tex2Dgather<float4>(t, 1, 1).z) == 1);
    EXPECT(FIRST(square, "tex.2d.v4.f32.f32", "[%4, {%5, %6}]") == 4.5f);
    EXPECT(FIRST(square, "tex.2d.v4.f32.f32", "[%4, {%5, %6}], {1, -1}") == 1.5f);
    EXPECT(FIRST(square, "tex.2d.v4.f32.s32", "[%4, {%7, %7}]") == 5);
    EXPECT(FIRST(square, "tld4.r.2d.v4.f32.f32", "[%4, {%5, %5}]") == 4);
    EXPECT(WORD(square, "{.reg .b32 b; tex.2d.v2.f16x2.s32 {%0, b}, [%1, {1, 0}];}") == 0x3c00);
    EXPECT(WORD(square, "txq.height.b32 %0, [%1];") == 4);
    EXPECT(WORD(square, "txq.filter_mode.b32 %0, [%1];") == 1);
    EXPECT(GET(texture_of(array_of(ramp, {2, 2, 2}), settings(LINEAR)), tex3D<float>(t, 1, 1, 1)) ==
           3.5f);

    uchar4 colours[] = {{0, 255, 188, 51}, {255, 255, 188, 51}};
    cudaTextureDesc scaled = settings();
    scaled.readMode = cudaReadModeNormalizedFloat;
    auto blue = LAMBDA(return tex1D<float4>(t, 0).z);
    EXPECT(run(texture_of(array_of(colours, {2}), scaled), blue) == 188 / 255.0f);
    scaled.sRGB = 1;
    EXPECT(fabsf(run(texture_of(array_of(colours, {2}), scaled), blue) - 0.503f) < 0.002f);
}

static void layers() {
    Handle layered = texture_of(array_of(ramp, {2, 2, 3}, cudaArrayLayered));
    EXPECT(GET(layered, tex2DLayered<float>(t, 1, 0, 7)) == 9);
    EXPECT(FIRST(layered, "tex.a2d.v4.f32.f32", "[%4, {%7, %5, %6, %6}]") == 7);
    Handle cube = texture_of(array_of(ramp, {2, 2, 6}, cudaArrayCubemap));
    EXPECT(GET(cube, texCubemap<float>(t, 0.5f, -1, 0.5f)) == 13);
    EXPECT(FIRST(cube, "tex.cube.v4.f32.f32", "[%4, {%5, %5, %6, %6}]") == 17);
    Handle cubes = texture_of(array_of(ramp, {1, 1, 12}, cudaArrayCubemap | cudaArrayLayered));
    EXPECT(GET(cubes, texCubemapLayered<float>(t, 0, 0, -1, 1)) == 11);
}

static cudaResourceDesc pyramid() {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 4}, 3));
    for (int i = 0; i < 3; i++) {
        cudaArray_t level;
        OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
        upload(level, ramp + 100 * i);
    }
    return resource;
}

static void levels() {
    cudaTextureDesc how = settings(POINT, cudaAddressModeWrap);
    how.mipmapFilterMode = LINEAR;
    how.maxMipmapLevelClamp = 2;
    Handle mipmapped = texture_of(pyramid(), how);
    EXPECT(GET(mipmapped, tex2DLod<float>(t, 0, 0, 1.25f)) == 125);
    EXPECT(GET(mipmapped, tex2DGrad<float>(t, 0, 0, {0.5f, 0}, {0, 0.5f})) == 100);
    EXPECT(FIRST(mipmapped, "tex.level.2d.v4.f32.f32", "[%4, {%5, %5}], %6") == 150);
    EXPECT(WORD(mipmapped, "txq.level.width.b32 %0, [%1], 1;") == 2);
    cudaResourceViewDesc view = {cudaResViewFormatFloat1, 4, 4, 0, 1, 2};
    EXPECT(GET(texture_of(pyramid(), how, &view), tex2DLod<float>(t, 0, 0, 0)) == 100);
}

static void memory() {
    float *texels;
    OK(cudaMalloc(&texels, sizeof ramp));
    OK(cudaMemcpy(texels, ramp, sizeof ramp, cudaMemcpyHostToDevice));
    EXPECT(GET(texture_of(linear(texels, 8)), tex1Dfetch<float>(t, 7) + tex1Dfetch<float>(t, 8)) ==
           7);
    cudaResourceDesc pitched = {cudaResourceTypePitch2D};
    pitched.res.pitch2D = {texels, cudaCreateChannelDesc<float>(), 3, 2, 32};
    EXPECT(GET(texture_of(pitched), tex2D<float>(t, 5, 1)) == 10);
    OK(cudaFree(texels));
}

static void surfaces() {
    cudaResourceDesc array = array_of(ramp, {4, 4}, cudaArraySurfaceLoadStore);
    Handle surface = surface_of(array);
    EXPECT(GET(surface, surf2Dread<float>(t, 40, 1, cudaBoundaryModeClamp)) == 7);
    EXPECT(GET(surface, surf2Dread<float>(t, 40, 1, cudaBoundaryModeZero)) == 0);
    run(surface, LAMBDA(surf2Dwrite(-1.0f, t, 4 * i, 2, cudaBoundaryModeZero); return 0), 32);
    EXPECT(WORD(surface, "sust.b.2d.b32.trap [%1, {0, 0}], {5}; sust.p.2d.b32.trap [%1, {1, 0}], "
                         "{0}; suld.b.2d.b32.trap {%0}, [%1, {0, 0}];") == 5);
    float corner[2][2];
    OK(cudaMemcpy2DFromArray(corner, 8, array.res.array.array, 8, 2, 8, 2, cudaMemcpyDeviceToHost));
    EXPECT(corner[0][1] == -1 && corner[1][0] == 14);
}

static void errors() {
    int whole[4] = {};
    Handle object;
    cudaResourceDesc array = array_of(whole, {4});
    cudaTextureDesc how = settings(LINEAR);
    EXPECT(cudaCreateTextureObject(&object, &array, &how, 0) == cudaErrorInvalidFilterSetting);
    how.readMode = cudaReadModeNormalizedFloat;
    EXPECT(cudaCreateTextureObject(&object, &array, &how, 0) == cudaErrorInvalidNormSetting);
    EXPECT(cudaMemcpy2DFromArray(whole, 16, array.res.array.array, 4, 0, 16, 1,
                                 cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
    OK(cudaFreeArray(array.res.array.array));
    EXPECT(cudaFreeArray(array.res.array.array) != cudaSuccess);
}

static void in_graph() {
    cudaResourceDesc array = array_of<float>(nullptr, {4, 4});
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    upload(array.res.array.array, ramp, cudaStreamPerThread);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphLaunch(executable, nullptr));
    EXPECT(GET(texture_of(array), tex2D<float>(t, 2, 3)) == 14);
}

// Over and around the texture, with a last gang that is not full.
template <class F> static unsigned sweep(cudaResourceDesc resource, F function) {
    unsigned hash = 0, bits[250];
    for (int i = 0; i < 8; i++) {
        cudaTextureDesc how = settings(i & 4 ? LINEAR : POINT, cudaTextureAddressMode(i & 3));
        how.normalizedCoords = 1;
        how.readMode = cudaReadModeNormalizedFloat;
        how.mipmapFilterMode = how.filterMode;
        how.maxMipmapLevelClamp = how.borderColor[0] = 2;
        run(texture_of(resource, how), function, 250);
        memcpy(bits, out, sizeof bits);
        for (unsigned word : bits)
            hash = hash * 31 + word;
    }
    return hash;
}

static __device__ float spread(int i, int step) {
    return (i * step % 251 - 100) / 67.0f;
}

static void sweeps() {
    signed char bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = i * 37, ramp[i] = (i - 99) / 7.0f;
#define PLACE t, spread(i, 7), spread(i, 19), spread(i, 43)
    auto solid = LAMBDA(return tex3D<float>(PLACE));
    printf("%x\n", sweep(array_of(ramp, {5, 7, 3}), solid));
    printf("%x\n", sweep(array_of(bytes, {5, 7, 3}), solid));
    printf("%x\n", sweep(array_of(ramp, {5, 5, 6}, cudaArrayCubemap),
                         LAMBDA(return texCubemap<float>(PLACE))));
    printf("%x\n", sweep(pyramid(), LAMBDA(return tex2DLod<float>(PLACE))));
}

// An argument asks for calls that fail too.
int main(int argc, char **) {
    for (int i = 0; i < 256; i++)
        ramp[i] = i;
    OK(cudaMallocManaged(&out, sizeof ramp));
    for (auto part : {address_modes, filters, layers, levels, memory, surfaces, in_graph, sweeps})
        part();
    if (argc > 1)
        errors();
    OK(cudaDeviceReset());
    puts("PASS");
}
