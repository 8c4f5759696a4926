// The bits of linear texture filtering, against a host model of the fixed-point weight rule.
// The model reproduces published checksums from an RTX 3060; no H100 recording was found.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define MUST(call)              \
    if (cudaError_t e = (call)) \
    printf("FAIL: %s, line %d\n", cudaGetErrorString(e), __LINE__), exit(1)
constexpr int N = 4096;
struct Sample {
    float x, y, z, value;
};

__global__ void fetch(cudaTextureObject_t texture, int rank, Sample *samples) {
    Sample &s = samples[blockIdx.x * blockDim.x + threadIdx.x];
    if (rank == 1)
        s.value = tex1D<float>(texture, s.x);
    if (rank == 2)
        s.value = tex2D<float>(texture, s.x, s.y);
    if (rank == 3)
        s.value = tex3D<float>(texture, s.x, s.y, s.z);
}

struct Axis {
    int index[2], weight;
}; // an index of -1 is the border

static Axis locate(float x, int size, cudaTextureAddressMode mode, bool normalized) {
    if (normalized)
        x *= size;
    if (mode == cudaAddressModeClamp)
        x = std::fmin(std::fmax(x, 0.5f), size - 0.5f);
    int fixed = (int)std::floor((x - 0.5) * 256 + 0.5);
    Axis axis = {{fixed >> 8, (fixed >> 8) + 1}, fixed & 255};
    for (int &i : axis.index) {
        int folded = (i % (2 * size) + 2 * size) % (2 * size);
        if (mode == cudaAddressModeWrap)
            i = folded % size;
        else if (mode == cudaAddressModeMirror)
            i = folded < size ? folded : 2 * size - 1 - folded;
        else if (i < 0 || i >= size)
            i = mode == cudaAddressModeBorder ? -1 : size - 1;
    }
    return axis;
}

// The exact blend of eight texels, whose whole weights add up to 256.
static double blend(const float *texels, int width, int height, Axis x, Axis y, Axis z) {
    auto share = [](int whole, int weight) { return (whole * weight + 128) >> 8; };
    double sum = 0;
    for (int k = 0; k < 2; k++) {
        int slice = k ? z.weight : 256 - z.weight, right = share(slice, x.weight),
            left = slice - right;
        int w00 = share(left, 256 - y.weight), w11 = share(right, y.weight);
        int w[2][2] = {{w00, right - w11}, {left - w00, w11}};
        for (int j = 0; j < 2; j++)
            for (int i = 0; i < 2; i++)
                if (x.index[i] >= 0 && y.index[j] >= 0 && z.index[k] >= 0)
                    sum += (double)w[j][i] *
                           texels[(z.index[k] * height + y.index[j]) * width + x.index[i]];
    }
    return sum / 256;
}

static float round_away(double x) {
    int unit = x == 0 ? 0 : std::ilogb(x) - 23;
    return (float)std::ldexp(std::round(std::ldexp(x, -unit)), unit);
}

static uint32_t next() {
    static uint64_t s = 5;
    return (s = s * 6364136223846793005ull + 1) >> 32;
}

static int check(int width, int height, int depth, cudaTextureAddressMode mode, bool normalized) {
    int rank = depth ? 3 : height ? 2 : 1, rows = height ? height : 1, slices = depth ? depth : 1;
    std::vector<float> texels(width * rows *
                              slices); // on one 24-bit grid, so that the unit drops no bits
    for (float &t : texels)
        t = std::ldexp((float)((int32_t)next() >> 8), -20);
    auto place =
        [&](int size) { // in 4096ths of a texel; ties are on record only for the first case
            int at = next() % 4 ? next() % (size << 12)
                                : (int)(next() % (3 * size << 12)) - (size << 12);
            return (rank == 1 && !normalized ? at : at | 1) / 4096.0f / (normalized ? size : 1);
        };
    std::vector<Sample> samples(N);
    for (Sample &s : samples)
        s = {place(width), rank > 1 ? place(rows) : 0, place(slices), 0};

    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    MUST(cudaMalloc3DArray(&resource.res.array.array, &format,
                           make_cudaExtent(width, height, depth)));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(texels.data(), width * sizeof(float), width, rows);
    copy.dstArray = resource.res.array.array;
    copy.extent = make_cudaExtent(width, rows, slices);
    copy.kind = cudaMemcpyHostToDevice;
    MUST(cudaMemcpy3D(&copy));
    cudaTextureDesc settings = {};
    for (auto &m : settings.addressMode)
        m = mode;
    settings.filterMode = cudaFilterModeLinear;
    settings.normalizedCoords = normalized;
    cudaTextureObject_t texture;
    MUST(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    Sample *device;
    MUST(cudaMalloc(&device, N * sizeof(Sample)));
    MUST(cudaMemcpy(device, samples.data(), N * sizeof(Sample), cudaMemcpyHostToDevice));
    fetch<<<N / 128, 128>>>(texture, rank, device);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(samples.data(), device, N * sizeof(Sample), cudaMemcpyDeviceToHost));
    MUST(cudaFree(device));
    MUST(cudaDestroyTextureObject(texture));
    MUST(cudaFreeArray(resource.res.array.array));

    int bad = 0;
    for (Sample &s : samples) {
        auto axis = [&](float at, int size) {
            return size ? locate(at, size, mode, normalized) : Axis{};
        };
        float want = round_away(
            blend(texels.data(), width, rows, axis(s.x, width), axis(s.y, rows), axis(s.z, depth)));
        if (s.value != want && bad++ < 2)
            printf("at (%a, %a, %a): %a, expected %a\n", s.x, s.y, s.z, s.value, want);
    }
    printf("%d x %d x %d, address mode %d: %d of %d agree\n", width, height, depth, (int)mode,
           N - bad, N);
    return bad;
}

int main() {
    int bad = check(13, 0, 0, cudaAddressModeClamp, false);
    for (auto mode :
         {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder})
        bad += check(16, 0, 0, mode, true);
    bad += check(9, 6, 0, cudaAddressModeClamp, false);
    bad += check(5, 7, 0, cudaAddressModeBorder, false);
    bad += check(8, 4, 0, cudaAddressModeWrap, true);
    bad += check(5, 4, 3, cudaAddressModeClamp, false);
    puts(bad ? "FAIL" : "PASS");
    return bad != 0;
}
