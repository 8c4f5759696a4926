// Launches, function attributes and occupancy.
#include "abi/status.h"
#include "fixture.h"
#include "sim/device/device.h"

// What the compiler makes of a kernel's stub.
static cudaError_t stub(int *sum) {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    __cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream);
    return launch_add(add_kernel, grid.x, block.x, shared_bytes, stream, sum);
}

START_TEST(configurations_nest) {
    int *sums = allocate(cudaMemoryTypeDevice, 8);
    // As if the arguments of many launches had thrown.
    for (int i = 0; i < 100; i++)
        __cudaPushCallConfiguration(LINE(9), LINE(9), 0, NULL);
    ck_assert_uint_eq(__cudaPushCallConfiguration(LINE(2), LINE(3), 0, NULL), 0);
    ck_assert_uint_eq(__cudaPushCallConfiguration(LINE(5), LINE(7), 0, stream_with(0)), 0);
    OK(stub(&sums[1]));
    OK(stub(&sums[0]));
    ck_assert(read_int(&sums[0]) == 6 && read_int(&sums[1]) == 35);
}

START_TEST(a_stub_without_a_configuration_launches_nothing) {
    int *sum = allocate(cudaMemoryTypeDevice, 4);
    INVALID(stub(sum));
    ck_assert_int_eq(read_int(sum), 0);
}

START_TEST(launches_are_asynchronous) {
    static Gate gate;
    int *sum = allocate(cudaMemoryTypeManaged, 4);
    gate_close(&gate, NULL);
    OK(launch_add(add_kernel, 1, 4, 0, NULL, sum));
    ck_assert_int_eq(*sum, 0);
    gate_open(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*sum, 4);
}

START_TEST(launches_block_on_request) {
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    EXPECT(cudaErrorAssert, cudaLaunchKernel(assert_kernel, LINE(1), LINE(1), NULL, 0, NULL));
}

START_TEST(bad_launches_run_nothing) {
    int *sum = allocate(cudaMemoryTypeDevice, 4);
    INVALID(launch_add(add_kernel, 0, 1, 0, NULL, sum));
    INVALID(launch_add(add_kernel, 1, 1025, 0, NULL, sum));
    ck_assert_int_ne(launch_add(bounded_kernel, 1, BOUNDED_THREADS + 1, 0, NULL, sum), cudaSuccess);
    EXPECT(cudaErrorInvalidDeviceFunction, launch_add(NULL, 1, 1, 0, NULL, sum));
    EXPECT(cudaErrorInvalidDeviceFunction, launch_add(table_symbol, 1, 1, 0, NULL, sum));
    BAD_HANDLE(launch_add(add_kernel, 1, 1, 0, destroyed_stream(), sum));
    INVALID(launch_add(add_kernel, 1, 1, SIZE_MAX, NULL, sum));
    INVALID(cudaLaunchKernel(add_kernel, LINE(1), LINE(1), NULL, 0, NULL));
    void *arguments[] = {&sum, NULL};
    INVALID(cudaLaunchKernel(add_kernel, LINE(1), LINE(1), arguments, 0, NULL));
    arguments[1] = &(int){1};
    cudaLaunchConfig_t config = {LINE(1), LINE(1), .numAttrs = 1};
    INVALID(cudaLaunchKernelExC(NULL, add_kernel, arguments));
    INVALID(cudaLaunchKernelExC(&config, add_kernel, arguments));
    config.attrs = &(cudaLaunchAttribute){.id = 99};
    INVALID(cudaLaunchKernelExC(&config, add_kernel, arguments));
    ck_assert_int_eq(read_int(sum), 0);
}

START_TEST(large_shared_memory_needs_opting_in) {
    const enum cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    enum { USUAL = (48 << 10) - BOUNDED_SHARED, MOST = (227 << 10) - BOUNDED_SHARED };
    int *sum = allocate(cudaMemoryTypeDevice, 4);
    OK(launch_add(bounded_kernel, 1, 1, USUAL, NULL, sum));
    INVALID(launch_add(bounded_kernel, 1, 1, USUAL + 1, NULL, sum));
    INVALID(cudaFuncSetAttribute(bounded_kernel, limit, MOST + 1));
    OK(cudaFuncSetAttribute(bounded_kernel, limit, MOST));
    OK(launch_add(bounded_kernel, 1, 1, MOST, NULL, sum));
    INVALID(launch_add(add_kernel, 1, 1, MOST, NULL, sum));
    OK(cudaFuncSetAttribute(bounded_kernel, limit, 0));
    INVALID(launch_add(bounded_kernel, 1, 1, 1, NULL, sum));
    ck_assert_int_eq(read_int(sum), 2);
}

START_TEST(cooperative_grids_must_be_resident) {
    int *sum = allocate(cudaMemoryTypeDevice, 4), blocks, multiprocessors;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, grid_kernel, 2, 40 << 10));
    OK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    unsigned most = (unsigned)(blocks * multiprocessors);
    void *arguments[] = {&sum, &(int){1}};
    OK(cudaLaunchCooperativeKernel(grid_kernel, LINE(most), LINE(2), arguments, 40 << 10, NULL));
    cudaLaunchAttribute attributes[] = {
        {.id = cudaLaunchAttributePriority},
        {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1}};
    cudaLaunchConfig_t config = {LINE(most), LINE(2), 40 << 10, NULL, attributes, 2};
    OK(cudaLaunchKernelExC(&config, grid_kernel, arguments));
    config.gridDim.x++;
    EXPECT(cudaErrorCooperativeLaunchTooLarge,
           cudaLaunchKernelExC(&config, grid_kernel, arguments));
    ck_assert_int_eq(read_int(sum), 4 * most);
}

START_TEST(a_kernel_may_be_given_a_cluster_that_it_needs) {
    cudaLaunchAttribute cluster = {.id = cudaLaunchAttributeClusterDimension,
                                   .val.clusterDim = {4, 1, 1}};
    cudaLaunchConfig_t config = {LINE(4), LINE(1), 0, NULL, &cluster, 1};
    int size;
    for (int axis = 0; axis < 3; axis++)
        cudaFuncSetAttribute(add_kernel, cudaFuncAttributeRequiredClusterWidth + axis,
                             axis ? 1 : 2);
    ck_assert_int_eq(cudaLaunchKernelExC(&config, add_kernel, NULL), cudaErrorInvalidClusterSize);
    ck_assert_int_eq(cudaOccupancyMaxPotentialClusterSize(&size, add_kernel, &config), cudaSuccess);
    ck_assert_int_eq(size, 2);
}

START_TEST(kernels_describe_themselves) {
    cudaKernel_t handle;
    struct cudaFuncAttributes attributes;
    const char *name;
    size_t offset, size;
    OK(cudaGetKernel(&handle, bounded_kernel));
    OK(cudaFuncSetAttribute(handle, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    OK(cudaFuncSetCacheConfig(handle, cudaFuncCachePreferL1));
    OK(cudaFuncSetSharedMemConfig(handle, cudaSharedMemBankSizeEightByte));
    OK(cudaFuncGetAttributes(&attributes, bounded_kernel));
    ck_assert_uint_eq(attributes.sharedSizeBytes, BOUNDED_SHARED);
    ck_assert_uint_eq(attributes.localSizeBytes, 24);
    ck_assert_int_eq(attributes.maxThreadsPerBlock, BOUNDED_THREADS);
    ck_assert_int_eq(attributes.maxDynamicSharedSizeBytes, 44 << 10);
    ck_assert_int_eq(attributes.preferredShmemCarveout, 50);
    ck_assert_int_eq(attributes.binaryVersion, 90);
    OK(cudaFuncGetName(&name, handle));
    ck_assert_str_eq(name, "bounded");
    OK(cudaFuncGetParamInfo(handle, 1, &offset, &size));
    ck_assert(offset == 8 && size == 4);
}

// Compute capability 9.0 holds 2,048 threads, 32 blocks and 228 KiB, of which a block reserves 1.
static const struct {
    const void *kernel;
    int block_size;
    size_t shared_bytes;
    int blocks;
} occupancy_rows[] = {
    {add_kernel, 1, 0, 32},
    {add_kernel, 256, 0, 8},
    {add_kernel, 257, 0, 7},
    {add_kernel, 1024, 0, 2},
    {add_kernel, 1025, 0, 0},
    {add_kernel, 32, 48 << 10, 4},
    {add_kernel, 32, (48 << 10) + 1, 0},
    {add_kernel, 32, SIZE_MAX, 0},
    {bounded_kernel, 32, 14 << 10, 12},
    {bounded_kernel, BOUNDED_THREADS + 1, 0, 0},
};

START_TEST(occupancy_follows_the_limits) {
    int blocks = -1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, occupancy_rows[_i].kernel,
                                                     occupancy_rows[_i].block_size,
                                                     occupancy_rows[_i].shared_bytes));
    ck_assert_int_eq(blocks, occupancy_rows[_i].blocks);
}

// What cuda_occupancy.h gives for blocks of one warp.
static const struct {
    unsigned version;
    int shared_bytes, carveout;
    enum cudaFuncCache cache;
    int blocks;
} carveout_rows[] = {
    {70, 3200, -1, cudaFuncCachePreferNone, 29},  {75, 4992, -1, cudaFuncCachePreferNone, 12},
    {75, 4096, 0, cudaFuncCachePreferNone, 8},    {90, 16384, -1, cudaFuncCachePreferNone, 13},
    {90, 16384, 25, cudaFuncCachePreferNone, 3},  {90, 16384, 0, cudaFuncCachePreferNone, 1},
    {90, 16384, -1, cudaFuncCachePreferEqual, 7}, {90, 16384, 100, cudaFuncCachePreferL1, 13},
    {90, 0, -1, cudaFuncCachePreferL1, 8},        {61, 16384, 0, cudaFuncCachePreferNone, 6},
};

START_TEST(occupancy_follows_the_architecture_and_the_carveout) {
    int row = _i / 2, blocks = -1;
    device_current()->version = carveout_rows[row].version;
    OK(cudaFuncSetAttribute(add_kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                            carveout_rows[row].carveout));
    OK(_i % 2 ? cudaFuncSetCacheConfig(add_kernel, carveout_rows[row].cache)
              : cudaDeviceSetCacheConfig(carveout_rows[row].cache));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_kernel, 32,
                                                     (size_t)carveout_rows[row].shared_bytes));
    ck_assert_int_eq(blocks, carveout_rows[row].blocks);
}

static size_t shared_for(void *per_thread, int block_size) {
    return *(size_t *)per_thread * (size_t)block_size;
}

static const struct {
    const void *kernel;
    size_t shared_per_thread;
    int limit, grid, block;
} best_rows[] = {
    {add_kernel, 0, 0, 8, 1024},  {add_kernel, 0, 1000, 16, 512}, {add_kernel, 0, 20, 128, 20},
    {add_kernel, 64, 0, 16, 512}, {add_kernel, 1 << 20, 0, 0, 0}, {bounded_kernel, 0, 0, 128, 64},
};

START_TEST(best_block_size_keeps_most_threads_resident) {
    int grid = -1, block = -1;
    size_t per_thread = best_rows[_i].shared_per_thread;
    OK(__cudaOccupancyBestBlockSize(&grid, &block, best_rows[_i].kernel, shared_for, &per_thread,
                                    best_rows[_i].limit, 0));
    ck_assert_int_eq(block, best_rows[_i].block);
    ck_assert_int_eq(grid, best_rows[_i].grid);
}

START_TEST(available_shared_memory_is_the_most_that_fits) {
    size_t bytes;
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, bounded_kernel, 12, 32));
    ck_assert_uint_eq(bytes, 14 << 10);
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, add_kernel, 1, 32));
    ck_assert_uint_eq(bytes, 48 << 10);
}

START_TEST(bad_questions_are_refused) {
    int number = 0;
    size_t size = 0;
    struct cudaFuncAttributes attributes;
    EXPECT(cudaErrorInvalidDeviceFunction, cudaFuncGetAttributes(&attributes, &number));
    EXPECT(cudaErrorInvalidDeviceFunction, cudaFuncSetCacheConfig(NULL, 0));
    EXPECT(cudaErrorInvalidDeviceFunction,
           cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, NULL, 1, 0));
    INVALID(cudaFuncGetAttributes(NULL, add_kernel));
    INVALID(cudaFuncGetName(NULL, add_kernel));
    INVALID(cudaGetKernel(NULL, add_kernel));
    INVALID(cudaFuncGetParamInfo(add_kernel, 2, &size, &size));
    INVALID(cudaFuncGetParamInfo(add_kernel, 0, NULL, &size));
    INVALID(cudaFuncSetAttribute(add_kernel, 0, 0));
    INVALID(cudaFuncSetAttribute(add_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    INVALID(cudaFuncSetAttribute(add_kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    INVALID(cudaFuncSetCacheConfig(add_kernel, 4));
    INVALID(cudaFuncSetSharedMemConfig(add_kernel, 3));
    INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessor(NULL, add_kernel, 1, 0));
    INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, add_kernel, 0, 0));
    INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, add_kernel, 1, 0, 2));
    INVALID(cudaOccupancyAvailableDynamicSMemPerBlock(NULL, add_kernel, 1, 1));
    INVALID(cudaOccupancyAvailableDynamicSMemPerBlock(&size, add_kernel, 3, 1024));
    INVALID(__cudaOccupancyBestBlockSize(&number, NULL, add_kernel, shared_for, &size, 0, 0));
    INVALID(__cudaOccupancyBestBlockSize(&number, &number, add_kernel, shared_for, &size, -1, 0));
}

Suite *unit_suite(void) {
    Suite *suite = suite_create("kernels");
    TCase *tests = fixture_add_case(suite);
    tcase_add_test(tests, configurations_nest);
    tcase_add_test(tests, a_stub_without_a_configuration_launches_nothing);
    tcase_add_test(tests, launches_are_asynchronous);
    tcase_add_test(tests, launches_block_on_request);
    tcase_add_test(tests, bad_launches_run_nothing);
    tcase_add_test(tests, large_shared_memory_needs_opting_in);
    tcase_add_test(tests, cooperative_grids_must_be_resident);
    tcase_add_test(tests, a_kernel_may_be_given_a_cluster_that_it_needs);
    tcase_add_test(tests, kernels_describe_themselves);
    tcase_add_loop_test(tests, occupancy_follows_the_limits, 0, COUNT_OF(occupancy_rows));
    tcase_add_loop_test(tests, occupancy_follows_the_architecture_and_the_carveout, 0,
                        2 * COUNT_OF(carveout_rows));
    tcase_add_loop_test(tests, best_block_size_keeps_most_threads_resident, 0, COUNT_OF(best_rows));
    tcase_add_test(tests, available_shared_memory_is_the_most_that_fits);
    tcase_add_test(tests, bad_questions_are_refused);
    return suite;
}
