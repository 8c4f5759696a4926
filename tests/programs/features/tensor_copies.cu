// Tensor maps and their copies, against a model that places one element at a time.
#include "expect.cuh"
#include "hopper.cuh"

#include <cuda_fp16.h>

#include <cstring>
#include <vector>

enum { THREADS = 32, WORDS = 1024, BYTES = 4 * WORDS, TENSOR_BYTES = 1 << 15, UNTOUCHED = 0x5a };

enum Action { LOAD, GATHER, STORE, ADD, MAX, SCATTER, SCATTER_XOR };

struct Copy {
    Action action;
    int rank, at[5];
    uint16_t offsets[2];
    int start, bytes; // in shared memory
};

#define AT "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4])
#define TENSOR(text) \
    PTX(text, SHARED(box), "l"(&map), SHARED(&full), AT, "h"(c.offsets[0]), "h"(c.offsets[1]))
#define BOTH_WAYS(rank, at)                                                                  \
    case rank:                                                                               \
        if (c.action == LOAD)                                                                \
            TENSOR("cp.async.bulk.prefetch.tensor." #rank "d.L2.global [%1, {" at "}];"      \
                   "cp.async.bulk.tensor." #rank "d.shared::cta.global.tile." REPORTS        \
                   " [%0], [%1, {" at "}], [%2];");                                          \
        else                                                                                 \
            TENSOR("cp.async.bulk.tensor." #rank "d.global.shared::cta.bulk_group [%1, {" at \
                   "}], [%0];");                                                             \
        break;

// Shared memory starts as `image`, and is left there.
__global__ void move(const __grid_constant__ CUtensorMap map, Copy c, int *image) {
    __shared__ alignas(1024) int tile[WORDS];
    __shared__ uint64_t full;
    char *box = (char *)tile + c.start;
    for (int i = threadIdx.x; i < WORDS; i += THREADS)
        tile[i] = image[i];
    PTX("prefetch.tensormap [%0]; fence.proxy.async;", "l"(&map));
    __syncthreads();
    init(&full, 1);
    if (threadIdx.x == 0) {
        expect_bytes(&full, c.action <= GATHER ? c.bytes : 0);
        switch (c.action == LOAD || c.action == STORE ? c.rank : -c.action) {
            BOTH_WAYS(1, "%3")
            BOTH_WAYS(2, "%3, %4")
            BOTH_WAYS(3, "%3, %4, %5")
            BOTH_WAYS(4, "%3, %4, %5, %6")
            BOTH_WAYS(5, "%3, %4, %5, %6, %7")
        case -GATHER:
            TENSOR(
                "cp.async.bulk.prefetch.tensor.4d.L2.global.im2col [%1, {%3, %4, %5, %6}], {%8, %9};"
                "cp.async.bulk.tensor.4d.shared::cluster.global.im2col." REPORTS
                " [%0], [%1, {%3, %4, %5, %6}], [%2], {%8, %9};");
            break;
        case -SCATTER:
            TENSOR(
                "cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group [%1, {%3, %4, %5, %6}], [%0];");
            break;
        case -SCATTER_XOR:
            TENSOR(
                "cp.reduce.async.bulk.tensor.4d.global.shared::cta.xor.im2col_no_offs.bulk_group [%1, {%3, %4, %5, %6}], [%0];");
            break;
        case -ADD:
            TENSOR(
                "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%1, {%3}], [%0];");
            break;
        case -MAX:
            TENSOR(
                "cp.reduce.async.bulk.tensor.1d.global.shared::cta.max.tile.bulk_group [%1, {%3}], [%0];");
        }
        PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
    }
    WAIT(&full, 0);
    __syncthreads();
    for (int i = threadIdx.x; i < WORDS; i += THREADS)
        image[i] = tile[i];
}

static uint8_t *tensor, *image;

static void run(const CUtensorMap &map, Copy copy) {
    move<<<1, THREADS>>>(map, copy, (int *)image);
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

static void reset() {
    for (int i = 0; i < TENSOR_BYTES; i++)
        tensor[i] = (uint8_t)(i * 7 + i / 251);
    memset(image, UNTOUCHED, BYTES);
}

struct Case {
    CUtensorMapDataType type;
    int size, rank; // the first is of an element, or of a slice
    cuuint64_t sizes[5], strides[4];
    cuuint32_t box[5], steps[5];
    int at[5];
    int span, start;
    bool nan, interleaves;
};

static CUtensorMap encode(const Case &c) {
    CUtensorMap map;
    EXPECT(DRIVER(cuTensorMapEncodeTiled)(
               &map, c.type, c.rank, tensor, c.sizes, c.strides, c.box, c.steps,
               (CUtensorMapInterleave)(c.interleaves ? c.size / 16 : 0),
               (CUtensorMapSwizzle)(c.span == 128 ? 3 : c.span / 32),
               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, (CUtensorMapFloatOOBfill)c.nan) == CUDA_SUCCESS);
    return map;
}

// As the programming guide has it: in line y of 128 bytes, unit x moves to x ^ y, as far as the
// span goes.
static int swizzled(int address, int span) {
    return span ? address ^ address / 128 % (span / 16) * 16 : address;
}

static void test_case(const Case &c, Action action) {
    reset();
    for (int i = 0; action == STORE && i < BYTES; i++)
        image[i] = (uint8_t)(i * 13 + i / 241);
    std::vector<uint8_t> shared(image, image + BYTES), global(tensor, tensor + TENSOR_BYTES);
    int counts[5], total = 1;
    for (int axis = 0; axis < c.rank; axis++)
        total *= counts[axis] = (c.box[axis] + c.steps[axis] - 1) / c.steps[axis];
    int pitch = c.span && !c.interleaves ? c.span : counts[0] * c.size;
    for (int element = 0; element < total; element++) {
        long offset = 0;
        bool is_inside = true;
        for (int axis = 0, rest = element; axis < c.rank; rest /= counts[axis++]) {
            long at = c.at[axis] + rest % counts[axis] * (long)c.steps[axis];
            is_inside &= at >= 0 && at < (long)c.sizes[axis];
            offset += at * (axis ? (long)c.strides[axis - 1] : c.size);
        }
        int place = c.start + element / counts[0] * pitch + element % counts[0] * c.size;
        for (int byte = 0; byte < c.size; byte++) {
            uint8_t &near = shared[swizzled(place + byte, c.span)];
            if (action == LOAD)
                near = is_inside ? global[offset + byte] : !c.nan ? 0 : byte % 2 ? 0x7f : 0xf7;
            else if (is_inside)
                global[offset + byte] = near;
        }
    }
    Copy copy = {action, c.rank, {}, {}, c.start, total * c.size};
    memcpy(copy.at, c.at, sizeof c.at);
    run(encode(c), copy);
    EXPECT(!memcmp(image, shared.data(), BYTES) && !memcmp(tensor, global.data(), TENSOR_BYTES));
}

#define TYPE(name) CU_TENSOR_MAP_DATA_TYPE_##name
#define ONES {1, 1, 1, 1, 1}

static const Case cases[] = {
    {TYPE(UINT8), 1, 1, {100}, {}, {48}, ONES, {64}},
    {TYPE(FLOAT32), 4, 2, {37, 9}, {160}, {12, 5}, ONES, {-4, -2}, 0, 128, true},
    {TYPE(FLOAT16), 2, 2, {70, 20}, {144}, {64, 16}, ONES, {16, 9}, 128},
    {TYPE(BFLOAT16), 2, 2, {70, 20}, {144}, {32, 16}, ONES, {48, 1}, 64, 384, true},
    {TYPE(INT32), 4, 2, {70, 20}, {288}, {8, 20}, ONES, {8, 0}, 32},
    {TYPE(UINT16), 2, 2, {70, 20}, {144}, {16, 9}, ONES, {8, 3}, 128, 256},
    {TYPE(FLOAT64), 8, 3, {9, 7, 5}, {80, 640}, {4, 7, 4}, {1, 3, 2}, {6, 2, 3}, 0, 0, true},
    {TYPE(UINT32), 4, 4, {8, 3, 4, 5}, {128, 32, 512}, {8, 2, 3, 2}, ONES, {4, 2, 2, 4}, 32},
    {TYPE(INT64),
     8,
     5,
     {4, 3, 3, 3, 3},
     {32, 96, 288, 864},
     {2, 2, 2, 2, 2},
     ONES,
     {2, 0, 2, 1, 2}},
    {TYPE(FLOAT16),
     16,
     4,
     {5, 4, 2, 3},
     {80, 320, 640},
     {4, 2, 1, 2},
     {2, 1, 1, 1},
     {3, 1, 1, 1},
     0,
     0,
     false,
     true},
    {TYPE(FLOAT16), 32, 3, {9, 2, 3}, {288, 576}, {8, 1, 2}, ONES, {2, 1, 0}, 32, 0, false, true},
};

// A filter of 3 by 3 with a border of 1 and a stride of 2, over two images of 5 by 4.
static void test_im2col() {
    reset();
    CUtensorMap map;
    cuuint64_t sizes[] = {4, 5, 4, 2}, strides[] = {16, 80, 320};
    cuuint32_t steps[] = {1, 2, 2, 1};
    int corner[] = {-1, -1};
    EXPECT(DRIVER(cuTensorMapEncodeIm2col)(
               &map, TYPE(UINT32), 4, tensor, sizes, strides, corner, corner, 4, 13, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS);
    run(map, {GATHER, 4, {0, 1, -1, 0}, {2, 0}, 0, 13 * 16});
    for (int pixel = 0; pixel < 13; pixel++) {
        int output = pixel + 1, w = output % 3 * 2 - 1 + 2, h = output / 3 % 2 * 2 - 1,
            n = output / 6;
        bool is_inside = w < 5 && h >= 0 && n < 2;
        EXPECT(image[pixel * 16 + 3] == (is_inside ? tensor[n * 320 + h * 80 + w * 16 + 3] : 0));
    }
    // The first row of these has pixels 0 and 2, as the corners leave out the last.
    memset(tensor, 0, TENSOR_BYTES);
    memset(image, UNTOUCHED, BYTES);
    for (Action action : {SCATTER, SCATTER_XOR}) {
        run(map, {action, 4});
        EXPECT(tensor[2 * 16] == (action == SCATTER ? UNTOUCHED : 0) && !tensor[16] &&
               !tensor[4 * 16]);
    }
}

template <class T> static T through(CUtensorMapDataType type, Action action, T old, T operand) {
    *(T *)tensor = old;
    *(T *)image = operand;
    run(encode({type, sizeof(T), 1, {1}, {}, {16 / sizeof(T)}, ONES}), {action, 1, {}, {}, 0, 16});
    return *(T *)(action == LOAD ? image : tensor);
}

static void test_arithmetic() {
    EXPECT(through(TYPE(INT32), MAX, -5, 3) == 3 && through(TYPE(UINT32), MAX, -5, 3) == -5);
    EXPECT((float)through<half>(TYPE(FLOAT16), ADD, 1.5f, 2.f) == 3.5f);
    EXPECT(through(TYPE(FLOAT64), ADD, 0.5, 2.0) == 2.5);
    EXPECT(through(TYPE(FLOAT32), ADD, 1, 2) == 3 && through(TYPE(FLOAT32_FTZ), ADD, 1, 2) == 0);
    EXPECT(through(TYPE(TFLOAT32), LOAD, 0x3f801000, 0) == 0x3f800000);
    EXPECT(through(TYPE(TFLOAT32), LOAD, 0x3f803000, 0) == 0x3f804000);
}

// Each block loads half of a tile for both, and then both add all of it to `sums`.
__global__ void __cluster_dims__(2) share(const CUtensorMap *map, int *sums) {
    __shared__ alignas(128) int tile[2][32];
    __shared__ uint64_t full;
    init(&full, 1);
    expect_bytes(&full, sizeof tile);
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global." REPORTS
        ".multicast::cluster.L2::cache_hint"
        " [%0], [%1, {0, %2}], [%3], 3, 0;",
        SHARED(tile[blockIdx.x]), "l"(map), "r"(blockIdx.x), SHARED(&full));
    WAIT(&full, 0);
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 256;", "l"(sums),
        SHARED(tile));
    FINISH_STORES();
    PTX("barrier.cluster.arrive; barrier.cluster.wait;");
}

// Makes a map from zeros, as Triton does, and stores a row with it.
__global__ void make_map(CUtensorMap *map, int *rows) {
    __shared__ CUtensorMap draft;
    __shared__ alignas(128) int row[THREADS];
    ((int *)&draft)[threadIdx.x] = 0;
    row[threadIdx.x] = -(int)threadIdx.x;
    PTX("fence.proxy.async.shared::cta;");
    __syncwarp();
    if (threadIdx.x == 0) {
        PTX("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;", SHARED(&draft),
            "l"(rows));
        PTX("tensormap.replace.tile.rank.shared::cta.b1024.b32 [%0], 1;", SHARED(&draft));
        PTX("tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [%0], 3;", SHARED(&draft));
        PTX("tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, 128;",
            SHARED(&draft));
        PTX("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 0, 30;", SHARED(&draft));
        PTX("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, 2;", SHARED(&draft));
        PTX("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 0, 32;", SHARED(&draft));
        PTX("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 1, 1;", SHARED(&draft));
        PTX("tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 0, 1;",
            SHARED(&draft));
        PTX("tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 1, 1;",
            SHARED(&draft));
    }
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;",
        "l"(map), SHARED(&draft));
    if (threadIdx.x == 0) {
        PTX("fence.proxy.tensormap::generic.release.gpu;");
        PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(map));
        STORE_2D(map, 0, 1, row);
        FINISH_STORES();
    }
}

static void test_maps_in_memory() {
    int *rows = (int *)tensor, *sums = (int *)image;
    for (int i = 0; i < 64; i++)
        rows[i] = i, sums[i] = 1000;
    CUtensorMap on_host = map_of_rows(sums, 32, 2, 32, 1), *map;
    EXPECT(DRIVER(cuTensorMapReplaceAddress)(&on_host, rows) == CUDA_SUCCESS);
    cudaMalloc(&map, sizeof *map);
    cudaMemcpy(map, &on_host, sizeof *map, cudaMemcpyHostToDevice);
    share<<<2, 1>>>(map, sums);
    make_map<<<1, THREADS>>>(map, rows);
    cudaDeviceSynchronize();
    for (int i = 0; i < 64; i++)
        EXPECT(sums[i] == 1000 + 2 * i && rows[i] == (i >= 32 && i < 62 ? 32 - i : i));
    cudaFree(map);
}

int main() {
    cudaMallocManaged(&tensor, TENSOR_BYTES);
    cudaMallocManaged(&image, BYTES);
    for (const Case &each : cases) {
        test_case(each, LOAD);
        if (each.at[0] >= 0)
            test_case(each, STORE);
    }
    test_im2col();
    test_arithmetic();
    test_maps_in_memory();
    cudaFree(tensor);
    cudaFree(image);
    return verdict();
}
