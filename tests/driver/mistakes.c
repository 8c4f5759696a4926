// Mistakes and missing features. A comment names each line that a report must have.
#include "common.h"

enum { GRANULE = 2 << 20 };

static CUdeviceptr reserve_and_map(void) {
    CUdeviceptr base;
    start();
    OK(cuMemAddressReserve(&base, 2 * GRANULE, 0, 0, 0));
    map_new(base, GRANULE);
    return base;
}

static void overrun(void) {
    CUdeviceptr memory;
    start();
    OK(cuMemAlloc(&memory, 40)); // overrun
    OK(cuMemsetD8(memory, 0, 40));
    OK(launch_add(load("add"), memory, 11, NULL));
    cuCtxSynchronize();
}

static void long_copy(void) {
    CUdeviceptr memory;
    char bytes[8] = {0};
    start();
    OK(cuMemAlloc(&memory, 4));
    INVALID(cuMemcpyHtoD(memory, bytes, sizeof bytes)); // long_copy
}

static void after_context(void) {
    CUdeviceptr memory;
    start();
    CUfunction add = load("add");
    CUcontext inner = start();
    OK(cuMemAlloc(&memory, 4));
    OK(cuCtxDestroy(inner)); // after_context
    OK(launch_add(add, memory, 1, NULL));
    cuCtxSynchronize();
}

static void past_mapping(void) {
    CUdeviceptr base = reserve_and_map();
    OK(cuMemsetD8(base, 0, GRANULE));
    OK(launch_add(load("add"), base + GRANULE - 4, 2, NULL));
    cuCtxSynchronize();
}

static void after_unmap(void) {
    CUdeviceptr base = reserve_and_map();
    OK(cuMemUnmap(base, GRANULE)); // after_unmap
    OK(launch_add(load("add"), base, 1, NULL));
    cuCtxSynchronize();
}

static void read_only(void) {
    CUdeviceptr base = reserve_and_map();
    OK(cuMemsetD8(base, 0, 4));
    OK(allow(base, GRANULE, CU_MEM_ACCESS_FLAGS_PROT_READ));
    OK(launch_add(load("add"), base, 1, NULL));
    EXPECT(ERROR_ILLEGAL_ADDRESS, cuCtxSynchronize());
}

static void host_touches(void) {
    *(volatile int *)reserve_and_map() = 1; // host_touches
}

static void fault(void) {
    CUdeviceptr memory;
    CUcontext context = start();
    OK(cuLaunchKernel(load("fail"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    CUresult result = cuCtxSynchronize();
    REQUIRE(result && cuMemAlloc(&memory, 4) == result);
    OK(cuCtxDestroy(context));
}

static void graph(void) {
    start();
    cuGraphAddBatchMemOpNode(NULL, NULL, NULL, 0, NULL); // graph
}

static void tensor_map(void) {
    CUtensorMap map;
    start();
    for (cuuint32_t width = 4; width <= 6; width += 2)
        printf("%d\n", cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, NULL,
                                              (cuuint64_t[]){8}, NULL, &width, (cuuint32_t[]){1}, 0,
                                              0, 0, 0));
}

static void private_table(void) {
    const void *table;
    cuGetExportTable(&table, &(CUuuid){"\x6b\xd5\xfb\x6c"});
}

static void bad_ptx(void) {
    CUmodule module;
    start();
    EXPECT(ERROR_INVALID_PTX,
           cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n.address_size 64\n}"));
}

int main(int argc, char **argv) {
    (void)argc;
    CASE(overrun)
    CASE(long_copy)
    CASE(after_context)
    CASE(past_mapping)
    CASE(after_unmap)
    CASE(read_only)
    CASE(host_touches)
    CASE(fault)
    CASE(graph)
    CASE(tensor_map)
    CASE(private_table)
    CASE(bad_ptx)
    return 2;
}
