// mbarriers and tensor maps, for the programs that test clusters and tensor copies.
#include <cuda.h>
#include <cudaTypedefs.h>

#include <cstdint>

#define SHARED(address) "r"((unsigned)__cvta_generic_to_shared(address))
#define PTX(text, ...) asm volatile(text::__VA_ARGS__ : "memory")
#define REPORTS "mbarrier::complete_tx::bytes"

__device__ inline void init(uint64_t *barrier, int count) {
    if (threadIdx.x == 0)
        PTX("mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;",
            SHARED(barrier), "r"(count));
    PTX("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
}

__device__ inline void expect_bytes(uint64_t *barrier, int bytes) {
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", SHARED(barrier), "r"(bytes));
}

// A macro, so that findings name the line that waits.
#define WAIT(barrier, parity)                                                                       \
    PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }", \
        SHARED(barrier), "r"(parity))

#define FINISH_STORES() PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;")

#define DRIVER(name) driver_function<PFN_##name##_v12000>(#name)

template <class Function> Function driver_function(const char *name) {
    void *function = nullptr;
    cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr);
    return (Function)function;
}

// Rows of 32-bit integers, with no swizzle.
inline CUtensorMap map_of_rows(int *data, unsigned width, unsigned height, unsigned box_width,
                               unsigned box_height) {
    CUtensorMap map;
    cuuint64_t sizes[] = {width, height}, stride = width * sizeof(int);
    cuuint32_t box[] = {box_width, box_height}, steps[] = {1, 1};
    DRIVER(cuTensorMapEncodeTiled)(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, sizes, &stride,
                                   box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                   CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

#define LOAD_2D(to, map, x, y, barrier)                                                           \
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global." REPORTS " [%0], [%1, {%2, %3}], [%4];", \
        SHARED(to), "l"(map), "r"(x), "r"(y), SHARED(barrier))
#define STORE_2D(map, x, y, from)                                                                \
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];", "l"(map), \
        "r"(x), "r"(y), SHARED(from))
