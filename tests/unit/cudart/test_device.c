// Errors, the device and its settings.
#include "abi/status.h"
#include "cuda_profiler_api.h"
#include "fixture.h"
#include "sim/device/device.h"

#include <pthread.h>
#include <string.h>

START_TEST(errors_have_names_and_texts) {
    ck_assert_str_eq(cudaGetErrorName(cudaSuccess), "cudaSuccess");
    ck_assert_str_eq(cudaGetErrorName(cudaErrorAssert), "cudaErrorAssert");
    ck_assert_str_eq(cudaGetErrorString(cudaSuccess), "no error");
    ck_assert_str_eq(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory");
    ck_assert_str_eq(cudaGetErrorString((cudaError_t)11), "unrecognized error code");
}

static void *peek(void *error) {
    *(cudaError_t *)error = cudaPeekAtLastError();
    cudaMalloc(NULL, 1);
    return NULL;
}

START_TEST(last_error_survives_success_and_belongs_to_one_thread) {
    cudaSetDevice(1);
    cudaSetDevice(0);
    cudaError_t seen_by_other = cudaErrorUnknown;
    pthread_t other;
    pthread_create(&other, NULL, peek, &seen_by_other);
    pthread_join(other, NULL);
    ck_assert_int_eq(seen_by_other, cudaSuccess);
    ck_assert_int_eq(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    ck_assert_int_eq(cudaGetLastError(), cudaErrorInvalidDevice);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
}

START_TEST(fault_is_sticky_until_reset) {
    int *sum = allocate(cudaMemoryTypeDevice, 4), value;
    void *more;
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    launch_fault(NULL);
    EXPECT(cudaErrorAssert, cudaDeviceSynchronize());
    EXPECT(cudaErrorAssert, cudaGetLastError());
    EXPECT(cudaErrorAssert, cudaMalloc(&more, 4));
    EXPECT(cudaErrorAssert, cudaMemcpy(&value, sum, 4, cudaMemcpyDeviceToHost));
    EXPECT(cudaErrorAssert, cudaMemset(sum, 0, 4));
    EXPECT(cudaErrorAssert, launch_add(add_kernel, 1, 1, 0, NULL, sum));
    EXPECT(cudaErrorAssert, cudaStreamSynchronize(NULL));
    EXPECT(cudaErrorAssert, cudaEventRecord(event, NULL));
    EXPECT(cudaErrorAssert, cudaEventQuery(event));
    EXPECT(cudaErrorAssert, cudaFree(sum));
    ck_assert_int_eq(cudaGetDeviceCount(&value), cudaSuccess);

    OK(cudaDeviceReset());
    sum = allocate(cudaMemoryTypeDevice, 4);
    OK(launch_add(add_kernel, 1, 3, 0, NULL, sum));
    ck_assert_int_eq(read_int(sum), 3);
}

START_TEST(reset_forgets_everything) {
    void *pointer = allocate(cudaMemoryTypeDevice, 4);
    cudaStream_t stream = stream_with(0);
    int value = 9;
    OK(cudaMemcpyToSymbol(table_symbol, &value, 4, 0, cudaMemcpyHostToDevice));
    OK(cudaFuncSetAttribute(add_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1));
    OK(cudaThreadSetCacheConfig(cudaFuncCachePreferL1));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    OK(cudaThreadExit());

    INVALID(cudaFree(pointer));
    BAD_HANDLE(cudaStreamQuery(stream));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    OK(cudaMemcpyFromSymbol(&value, table_symbol, 4, 0, cudaMemcpyDeviceToHost));
    ck_assert_int_eq(value, 1);
    struct cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, add_kernel));
    ck_assert_int_eq(attributes.maxDynamicSharedSizeBytes, 48 << 10);
    enum cudaFuncCache cache;
    OK(cudaThreadGetCacheConfig(&cache));
    ck_assert_int_eq(cache, cudaFuncCachePreferNone);
}

static const struct {
    enum cudaDeviceAttr attribute;
    int value;
} attribute_rows[] = {
    {cudaDevAttrComputeCapabilityMajor, 9},
    {cudaDevAttrComputeCapabilityMinor, 0},
    {cudaDevAttrMultiProcessorCount, 7},
    {cudaDevAttrWarpSize, 32},
    {cudaDevAttrMaxBlockDimZ, 64},
    {cudaDevAttrMaxGridDimX, INT_MAX},
    {cudaDevAttrMaxGridDimY, 65535},
    {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
    {cudaDevAttrClockRate, 1000000},
    {cudaDevAttrComputeMode, cudaComputeModeDefault},
    {cudaDevAttrCooperativeLaunch, 1},
    {cudaDevAttrMemoryPoolsSupported, 1},
    {cudaDevAttrPageableMemoryAccess, 0},
    {cudaDevAttrMaxTexture2DWidth, 131072},
};

START_TEST(attributes_describe_the_device) {

    int value = -1;
    OK(cudaDeviceGetAttribute(&value, attribute_rows[_i].attribute, 0));
    ck_assert_int_eq(value, attribute_rows[_i].value);
}

START_TEST(there_is_one_simulated_device) {
    struct cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    ck_assert_ptr_nonnull(strstr(properties.name, "simulated"));
    int count = 0, device = -1, chosen = -1, by_bus = -1, can_access = -1, driver = 0, runtime = 0;
    char bus[13];
    OK(cudaGetDeviceCount(&count));
    OK(cudaGetDevice(&device));
    OK(cudaChooseDevice(&chosen, &properties));
    OK(cudaSetValidDevices(&device, 1));
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    OK(cudaDeviceGetByPCIBusId(&by_bus, bus));
    OK(cudaDeviceCanAccessPeer(&can_access, 0, 0));
    OK(cudaDriverGetVersion(&driver));
    OK(cudaRuntimeGetVersion(&runtime));
    ck_assert(count == 1 && device == 0 && chosen == 0 && by_bus == 0 && can_access == 0);
    ck_assert(driver == 13000 && runtime == 13000);
}

static const struct {
    enum cudaLimit limit;
    size_t set, got;
} limit_rows[] = {
    {cudaLimitStackSize, 8192, 8192},
    {cudaLimitPrintfFifoSize, 2 << 20, 2 << 20},
    {cudaLimitMallocHeapSize, 32 << 20, 32 << 20},
    {cudaLimitDevRuntimePendingLaunchCount, 5, 5},
    {cudaLimitMaxL2FetchGranularity, 32, 32},
    {cudaLimitPersistingL2CacheSize, 4096, 4096},
};

START_TEST(limits_read_back) {
    size_t value = 1;
    OK(cudaThreadSetLimit(limit_rows[_i].limit, limit_rows[_i].set));
    OK(cudaThreadGetLimit(&value, limit_rows[_i].limit));
    ck_assert_uint_eq(value, limit_rows[_i].got);
}

START_TEST(the_sync_depth_is_a_limit_before_9_0) {
    size_t depth = 0;
    device_current()->version = 89;
    OK(cudaDeviceGetLimit(&depth, cudaLimitDevRuntimeSyncDepth));
    ck_assert_uint_eq(depth, 2);
    OK(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 24));
    INVALID(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 25));
    OK(cudaDeviceGetLimit(&depth, cudaLimitDevRuntimeSyncDepth));
    ck_assert_uint_eq(depth, 24);
}

static const struct {
    const char *list;
    int count;
} visible_rows[] = {{"0", 1}, {"0,-1", 1}, {"3,2", 1},  {"GPU-8932f937", 1}, {"MIG-1", 1},
                    {"", 0},  {"-1", 0},   {"-1,0", 0}, {"99", 0},           {"none", 0}};

// The variable is set after the module has registered, as a program's own main may set it.
START_TEST(the_environment_may_hide_the_device) {
    setenv("CUDA_VISIBLE_DEVICES", visible_rows[_i].list, 1);
    cudaError_t error = visible_rows[_i].count ? cudaSuccess : cudaErrorNoDevice;
    int count = -1, value;
    struct cudaDeviceProp properties;
    int *sum = NULL;
    EXPECT(error, cudaGetDeviceCount(&count));
    ck_assert_int_eq(count, visible_rows[_i].count);
    EXPECT(error, cudaGetDevice(&value));
    EXPECT(error, cudaSetDevice(0));
    EXPECT(error, cudaSetDeviceFlags(0));
    EXPECT(error, cudaGetDeviceProperties(&properties, 0));
    EXPECT(error, cudaMalloc((void **)&sum, 4));
    EXPECT(error, cudaMemset(sum, 0, 4));
    EXPECT(error, launch_add(add_kernel, 1, 1, 0, NULL, sum));
    EXPECT(error, cudaStreamSynchronize(NULL));
    EXPECT(error, cudaDeviceSynchronize());
    EXPECT(error, cudaFree(sum));
    EXPECT(error, cudaDeviceReset());
    OK(cudaRuntimeGetVersion(&value));
}

START_TEST(settings_read_back) {
    unsigned flags;
    OK(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
    OK(cudaInitDevice(0, cudaDeviceScheduleSpin, 0));
    OK(cudaGetDeviceFlags(&flags));
    ck_assert_uint_eq(flags, cudaDeviceScheduleYield | cudaDeviceMapHost);
    enum cudaFuncCache cache;
    OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    OK(cudaDeviceGetCacheConfig(&cache));
    ck_assert_int_eq(cache, cudaFuncCachePreferShared);
    enum cudaSharedMemConfig banks;
    OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    OK(cudaDeviceGetSharedMemConfig(&banks));
    ck_assert_int_eq(banks, cudaSharedMemBankSizeFourByte);
    OK(cudaCtxResetPersistingL2Cache());
    OK(cudaProfilerStart());
    OK(cudaProfilerStop());
    OK(cudaThreadSynchronize());
}

START_TEST(bad_arguments_are_refused) {
    int value;
    size_t size;
    char bus[13];
    struct cudaDeviceProp properties;
    INVALID(cudaGetDeviceCount(NULL));
    INVALID(cudaGetDevice(NULL));
    INVALID(cudaDriverGetVersion(NULL));
    INVALID(cudaRuntimeGetVersion(NULL));
    INVALID(cudaChooseDevice(&value, NULL));
    INVALID(cudaSetValidDevices(NULL, 1));
    INVALID(cudaGetDeviceFlags(NULL));
    INVALID(cudaSetDeviceFlags(256));
    INVALID(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
    INVALID(cudaInitDevice(0, 0, 2));
    INVALID(cudaGetDeviceProperties(NULL, 0));
    INVALID(cudaDeviceGetAttribute(NULL, cudaDevAttrWarpSize, 0));
    INVALID(cudaDeviceGetAttribute(&value, cudaDevAttrMax, 0));
    INVALID(cudaDeviceGetPCIBusId(NULL, 13, 0));
    INVALID(cudaDeviceGetPCIBusId(bus, 12, 0));
    INVALID(cudaDeviceGetByPCIBusId(&value, NULL));
    INVALID(cudaDeviceGetLimit(NULL, cudaLimitStackSize));
    INVALID(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129));
    INVALID(cudaDeviceGetCacheConfig(NULL));
    INVALID(cudaDeviceSetCacheConfig(4));
    INVALID(cudaDeviceGetSharedMemConfig(NULL));
    INVALID(cudaDeviceSetSharedMemConfig(3));
    INVALID(cudaDeviceCanAccessPeer(NULL, 0, 0));
    EXPECT(cudaErrorUnsupportedLimit, cudaDeviceGetLimit(&size, 99));
    EXPECT(cudaErrorUnsupportedLimit, cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 2));
    EXPECT(cudaErrorInvalidDevice, cudaSetDevice(-1));
    EXPECT(cudaErrorInvalidDevice, cudaInitDevice(1, 0, 0));
    EXPECT(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, 1));
    EXPECT(cudaErrorInvalidDevice, cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 1));
    EXPECT(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&value, "0000:01:00.0"));
    EXPECT(cudaErrorInvalidDevice, cudaDeviceCanAccessPeer(&value, 0, 1));
    EXPECT(cudaErrorInvalidDevice, cudaDeviceEnablePeerAccess(0, 0));
    EXPECT(cudaErrorInvalidDevice,
           cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));
    EXPECT(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
}

START_TEST(what_is_missing_ends_the_program) {
    cudaError_t (*const calls[])(void) = {cudaGraphicsMapResources, cudaArrayGetSparseProperties};
    calls[_i]();
}

Suite *unit_suite(void) {
    Suite *suite = suite_create("device");
    // Options are read when the fixture registers its module.
    setenv("CUSIM_MULTIPROCESSORS", "7", 1);
    TCase *tests = fixture_add_case(suite);
    tcase_add_test(tests, errors_have_names_and_texts);
    tcase_add_test(tests, last_error_survives_success_and_belongs_to_one_thread);
    tcase_add_test(tests, fault_is_sticky_until_reset);
    tcase_add_test(tests, reset_forgets_everything);
    tcase_add_loop_test(tests, attributes_describe_the_device, 0, COUNT_OF(attribute_rows));
    tcase_add_test(tests, there_is_one_simulated_device);
    tcase_add_loop_test(tests, limits_read_back, 0, COUNT_OF(limit_rows));
    tcase_add_test(tests, the_sync_depth_is_a_limit_before_9_0);
    tcase_add_loop_test(tests, the_environment_may_hide_the_device, 0, COUNT_OF(visible_rows));
    tcase_add_test(tests, settings_read_back);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_loop_exit_test(tests, what_is_missing_ends_the_program, EXIT_UNSUPPORTED, 0, 2);
    return suite;
}
