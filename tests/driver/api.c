// Correct uses of the driver API, and the errors that it returns.
#include "common.h"

#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static void device(void) {
    int value, minor;
    EXPECT(ERROR_NOT_INITIALIZED, cuDeviceGetCount(&value));
    OK(cuDriverGetVersion(&value));
    REQUIRE(value >= CUDA_VERSION);
    INVALID(cuInit(1));
    OK(cuInit(0));
    EXPECT(ERROR_INVALID_DEVICE, cuDeviceGet(&value, 1));
    struct cudaDeviceProp properties;
    REQUIRE(!cudaGetDeviceProperties(&properties, 0));
    char name[6];
    OK(cuDeviceGetName(name, sizeof name, 0));
    REQUIRE(!strcmp(name, "cusim"));
    OK(cuDeviceComputeCapability(&value, &minor, 0));
    REQUIRE(value == properties.major && minor == properties.minor);
    for (int attribute = 1; attribute < CU_DEVICE_ATTRIBUTE_MAX; attribute++)
        OK(cuDeviceGetAttribute(&value, attribute, 0));
    INVALID(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAX, 0));
    INVALID(cuDeviceGetAttribute(NULL, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
    REQUIRE(value == 32);
    const char *text;
    OK(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
    REQUIRE(!strcmp(text, "CUDA_ERROR_INVALID_PTX"));
    OK(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
    REQUIRE(!strcmp(text, "out of memory"));
    INVALID(cuGetErrorString(12345, &text));
    REQUIRE(!text);
}

static CUcontext current(void) {
    CUcontext context;
    OK(cuCtxGetCurrent(&context));
    return context;
}

static void *adopt(void *context) {
    REQUIRE(!current());
    OK(cuCtxPushCurrent(context));
    OK(cuCtxSynchronize());
    return NULL;
}

static void contexts(void) {
    CUdeviceptr outer_memory, inner_memory;
    OK(cuInit(0));
    EXPECT(ERROR_INVALID_CONTEXT, cuMemAlloc(&outer_memory, 4));
    EXPECT(ERROR_INVALID_CONTEXT, cuStreamSynchronize(NULL));
    CUcontext outer = start(), found;
    OK(cuMemAlloc(&outer_memory, 4));
    OK(cuMemsetD32(outer_memory, 9, 1));
    CUcontext inner = start();
    OK(cuMemAlloc(&inner_memory, 4));
    CUfunction add = load("add");
    CUstream stream;
    OK(cuStreamCreate(&stream, 0));
    OK(cuCtxPopCurrent(&found));
    REQUIRE(found == inner && current() == outer);
    OK(cuStreamGetCtx(stream, &found));
    REQUIRE(found == inner);
    OK(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, inner_memory));
    REQUIRE(found == inner);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, adopt, inner) && !pthread_join(thread, NULL));

    OK(cuCtxDestroy(inner));
    EXPECT(ERROR_CONTEXT_IS_DESTROYED, cuCtxSetCurrent(inner));
    EXPECT(ERROR_INVALID_CONTEXT, cuCtxSetCurrent((CUcontext)&found));
    EXPECT(ERROR_NOT_FOUND, cuMemGetAddressRange(NULL, NULL, inner_memory));
    EXPECT(ERROR_INVALID_HANDLE, launch_add(add, outer_memory, 1, NULL));
    REQUIRE(read_int(outer_memory) == 9);
    OK(cuCtxDestroy(outer));
    REQUIRE(!current());
    EXPECT(ERROR_INVALID_CONTEXT, cuCtxPopCurrent(&found));
}

static void primary(void) {
    CUcontext first, second;
    unsigned flags;
    int active;
    OK(cuInit(0));
    EXPECT(ERROR_INVALID_CONTEXT, cuDevicePrimaryCtxRelease(0));
    OK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
    OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    REQUIRE(flags == CU_CTX_SCHED_YIELD && !active);
    OK(cuDevicePrimaryCtxRetain(&first, 0));
    OK(cuDevicePrimaryCtxRetain(&second, 0));
    REQUIRE(first == second && !current());
    OK(cuCtxSetCurrent(first));
    EXPECT(ERROR_INVALID_CONTEXT, cuCtxDestroy(first));
    CUdeviceptr memory;
    OK(cuMemAlloc(&memory, 4));
    OK(cuDevicePrimaryCtxRelease(0));
    OK(cuMemGetAddressRange(NULL, NULL, memory));
    OK(cuDevicePrimaryCtxRelease(0));
    EXPECT(ERROR_NOT_FOUND, cuMemGetAddressRange(NULL, NULL, memory));
    EXPECT(ERROR_CONTEXT_IS_DESTROYED, cuMemAlloc(&memory, 4));
}

static void with_runtime(void) {
    int *memory;
    cudaStream_t stream;
    REQUIRE(!cudaMalloc((void **)&memory, 4) && !cudaStreamCreate(&stream));
    CUcontext context;
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    REQUIRE(current() == context);
    OK(cuDevicePrimaryCtxRelease(0));
    OK(cuMemsetD32Async((CUdeviceptr)memory, 1, 1, stream));

    cudaLibrary_t library;
    cudaKernel_t add;
    REQUIRE(!cudaLibraryLoadFromFile(&library, "kernels.ptx", NULL, NULL, 0, NULL, NULL, 0));
    REQUIRE(!cudaLibraryGetKernel(&add, library, "add"));
    void *arguments[] = {&memory, &(char){10}, &(long long){1}};
    REQUIRE(!cudaLaunchKernel(add, (dim3){1, 1, 1}, (dim3){1, 1, 1}, arguments, 0, stream));
    cudaFunction_t function;
    REQUIRE(!cudaGetFuncBySymbol(&function, add));
    OK(launch_add(function, (CUdeviceptr)memory, 1, stream));
    REQUIRE(read_int((CUdeviceptr)memory) == 14);

    // The last error is the runtime's alone.
    EXPECT(ERROR_INVALID_HANDLE, cuStreamDestroy(NULL));
    REQUIRE(cudaGetLastError() == cudaSuccess);
    REQUIRE(cudaSetDevice(1) == cudaErrorInvalidDevice);
    INVALID(cuEventCreate(NULL, 0));
    REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
    REQUIRE(!cudaLibraryUnload(library) && !cudaFree(memory));
}

static void lookup(void) {
    static const struct {
        const char *name;
        int version, flags;
        const char *symbol;
    } rows[] = {
        {"cuCtxCreate", 3020, 0, "cuCtxCreate_v2"},
        {"cuCtxCreate", 12040, 0, "cuCtxCreate_v3"},
        {"cuCtxCreate", 13000, 0, "cuCtxCreate_v4"},
        {"cuCtxSynchronize", 12090, 0, "cuCtxSynchronize"},
        {"cuCtxSynchronize", 13000, 0, "cuCtxSynchronize_v2"},
        {"cuMemcpyHtoD", 12000, 1, "cuMemcpyHtoD_v2"},
        {"cuMemcpyHtoD", 12000, 2, "cuMemcpyHtoD_v2_ptds"},
        {"cuLaunchKernel", 12000, 2, "cuLaunchKernel_ptsz"},
        {"cuInit", 12000, 2, "cuInit"},
        {"cuGraphLaunch", 12000, 0, "cuGraphLaunch"},
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *function;
    CUdriverProcAddressQueryResult result;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        OK(cuGetProcAddress(rows[i].name, &function, rows[i].version, rows[i].flags, &result));
        REQUIRE(!result && function && function == dlsym(library, rows[i].symbol));
    }
    OK(cuGetProcAddress("cuLibraryLoadData", &function, 11080, 0, &result));
    REQUIRE(!function && result == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
    OK(cuGetProcAddress("cuMemAlloc_v2", &function, 13000, 0, &result));
    REQUIRE(!function && result == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    INVALID(cuGetProcAddress("cuInit", &function, 14000, 0, &result));
    PFN_cuInit_v2000 init;
    REQUIRE(!cudaGetDriverEntryPointByVersion("cuInit", (void **)&init, 12000, 0, NULL));
    REQUIRE((void *)init == dlsym(library, "cuInit"));
    const void *table;
    EXPECT(ERROR_NOT_SUPPORTED, cuGetExportTable(&table, &(CUuuid){"\xda\x91\x51\xd3"}));
}

static void modules(void) {
    CUcontext context = start();
    CUmodule first, second, found;
    EXPECT(ERROR_FILE_NOT_FOUND, cuModuleLoad(&first, "absent.ptx"));
    EXPECT(ERROR_FILE_NOT_FOUND, cuModuleLoad(&first, "."));
    OK(cuModuleLoad(&first, "kernels.ptx"));
    OK(cuModuleLoad(&second, "kernels.ptx"));
    CUfunction count, all[3];
    unsigned total;
    OK(cuModuleGetFunctionCount(&total, first));
    OK(cuModuleEnumerateFunctions(all, total, first));
    EXPECT(ERROR_NOT_FOUND, cuModuleGetFunction(&count, first, "absent"));
    OK(cuModuleGetFunction(&count, first, "count"));
    OK(cuFuncGetModule(&found, count));
    REQUIRE(total == 3 && found == first &&
            (all[0] == count || all[1] == count || all[2] == count));

    OK(cuLaunchKernel(count, 2, 1, 1, 8, 1, 1, 0, NULL, NULL, NULL));
    CUdeviceptr address;
    size_t size;
    OK(cuModuleGetGlobal(&address, &size, first, "counter"));
    REQUIRE(size == 4 && read_int(address) == 21);
    OK(cuModuleGetGlobal(&address, NULL, second, "counter"));
    REQUIRE(read_int(address) == 5);

    // A kernel that comes to lie where another was does not inherit its attributes.
    int value;
    OK(cuFuncSetAttribute(count, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
    OK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, count));
    REQUIRE(value == 60000);
    OK(cuModuleUnload(first));
    EXPECT(ERROR_INVALID_HANDLE, cuModuleUnload(first));
    OK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, load("count")));
    REQUIRE(value == 48 << 10);

    // A library outlasts contexts.
    CUlibrary library;
    CUkernel kernel;
    OK(cuLibraryLoadFromFile(&library, "kernels.ptx", NULL, NULL, 0, NULL, NULL, 0));
    OK(cuCtxDestroy(context));
    start();
    OK(cuLibraryGetKernel(&kernel, library, "count"));
    OK(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuLibraryGetGlobal(&address, NULL, library, "counter"));
    REQUIRE(read_int(address) == 6);
    EXPECT(ERROR_NOT_FOUND, cuLibraryGetManaged(&address, NULL, library, "counter"));
    OK(cuLibraryGetManaged(&address, NULL, library, "managed"));
    REQUIRE(*(int *)address == 7);
}

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

static void linking(void) {
    static char caller[] = HEADER ".extern .func (.param .b32 r) answer();\n"
                                  ".visible .global .b32 out;\n"
                                  ".visible .entry ask() { .reg .b32 v; .param .b32 r;\n"
                                  "call (r), answer, (); ld.param.b32 v, [r];\n"
                                  "st.global.b32 [out], v; }\n";
    static char callee[] =
        HEADER ".visible .func (.param .b32 r) answer() { st.param.b32 [r], 42; ret; }\n";
    start();
    char log[200] = "stale";
    CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                            CU_JIT_WALL_TIME, CU_JIT_MAX_REGISTERS};
    void *values[] = {log, (void *)sizeof log, NULL, (void *)32}, *image;
    CUlinkState link;
    OK(cuLinkCreate(4, names, values, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, sizeof caller, "caller", 0, NULL, NULL));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee, strlen(callee), NULL, 0, NULL, NULL));
    EXPECT(ERROR_FILE_NOT_FOUND, cuLinkAddFile(link, CU_JIT_INPUT_PTX, "absent", 0, NULL, NULL));
    OK(cuLinkComplete(link, &image, NULL));
    REQUIRE(!*log && !values[1] && *(float *)&values[2] > 0);
    CUmodule module;
    CUfunction ask;
    CUdeviceptr out;
    OK(cuModuleLoadData(&module, image));
    OK(cuLinkDestroy(link));
    OK(cuModuleGetFunction(&ask, module, "ask"));
    OK(cuLaunchKernel(ask, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuModuleGetGlobal(&out, NULL, module, "out"));
    REQUIRE(read_int(out) == 42);

    static const char old[] = ".version 1.4\n.target sm_20, map_f64_to_f32\n.global .f32 out;\n"
                              ".entry old() { .reg .f32 x; mad.f32 x, 2.0, 3.0, 2.0;\n"
                              "st.global.f32 [out], x; }\n";
    OK(cuModuleLoadData(&module, old));
    OK(cuModuleGetFunction(&ask, module, "old"));
    OK(cuLaunchKernel(ask, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuModuleGetGlobal(&out, NULL, module, "out"));
    REQUIRE(read_int(out) == 0x41000000); // 8.0f

    static const char broken[] = HEADER ".entry k() {\n mov.b32 nowhere 1 }\n";
    values[1] = (void *)sizeof log;
    EXPECT(ERROR_INVALID_PTX, cuModuleLoadDataEx(&module, broken, 2, names, values));
    REQUIRE(strstr(log, ":5") && (size_t)values[1] == strlen(log));
    values[1] = (void *)4;
    EXPECT(ERROR_INVALID_PTX, cuModuleLoadDataEx(&module, broken, 2, names, values));
    REQUIRE(strlen(log) == 3);
    INVALID(cuModuleLoadDataEx(&module, callee, 1, &(CUjit_option){CU_JIT_NUM_OPTIONS}, values));
}

static void note(void *seen) {
    ++*(int *)seen;
}

static size_t shared_for(int block_size) {
    return block_size > 64 ? 1 << 20 : 0;
}

static void launches(void) {
    CUcontext context = start();
    CUfunction add = load("add");
    struct {
        CUdeviceptr values;
        char addend;
        long long count;
    } packed = {0, 20, 64};
    OK(cuMemAlloc(&packed.values, 256));
    OK(cuMemsetD8(packed.values, 0, 256));
    size_t size = sizeof packed, offset;
    OK(cuFuncGetParamInfo(add, 2, &offset, NULL));
    REQUIRE(offset == 16);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    void *arguments[] = {&packed.values, &packed.addend, &packed.count};
    OK(cuLaunchKernel(add, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
    OK(cuLaunchKernelEx(&(CUlaunchConfig){2, 1, 1, 32, 1, 1}, add, arguments, NULL));
    OK(cuLaunchCooperativeKernel(add, 1, 1, 1, 64, 1, 1, 0, NULL, arguments));
    int seen = 0;
    OK(cuLaunchHostFunc(NULL, note, &seen));
    REQUIRE(read_int(packed.values + 252) == 60 && seen == 1);

    INVALID(cuLaunchKernel(add, 1, 1, 1, 64, 1, 1, 0, NULL, arguments, extra));
    INVALID(cuLaunchKernel(add, 1, 1, 1, 2048, 1, 1, 0, NULL, arguments, NULL));
    INVALID(cuLaunchKernel(add, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, NULL));
    size--;
    INVALID(cuLaunchKernel(add, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, extra));
    EXPECT(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
           cuLaunchCooperativeKernel(add, 1 << 20, 1, 1, 64, 1, 1, 0, NULL, arguments));
    int grid, block, blocks;
    OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, shared_for, 0, 0));
    OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, block, 0));
    REQUIRE(block == 64 && blocks > 0 && grid % blocks == 0);
    OK(cuCtxDestroy(context));
}

static void wait_for(void *gate) {
    while (sem_wait(gate) != 0) {
    }
}

static void streams(void) {
    start();
    CUstream stream;
    CUevent before, after;
    sem_t gate;
    sem_init(&gate, 0, 0);
    OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    OK(cuEventCreate(&before, 0));
    OK(cuEventCreate(&after, 0));
    OK(cuEventRecord(before, stream));
    OK(cuLaunchHostFunc(stream, wait_for, &gate));
    OK(cuEventRecord(after, NULL));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    // The thread's own stream does not wait for others, as the legacy one does.
    CUdeviceptr memory;
    OK(cuMemAlloc(&memory, 4));
    OK(cuMemsetD32(memory, 1, 1));
    OK(launch_add(load("add"), memory, 1, NULL));
    REQUIRE(read_int(memory) == 4);
    OK(cuEventSynchronize(after));
    void *query;
    OK(cuGetProcAddress("cuStreamQuery", &query, CUDA_VERSION, 0, NULL));
    OK(((PFN_cuStreamQuery_v7000_ptsz)query)(NULL));
#else
    EXPECT(ERROR_NOT_READY, cuEventQuery(after));
#endif
    EXPECT(ERROR_NOT_READY, cuStreamQuery(stream));
    sem_post(&gate);
    OK(cuCtxSynchronize());
    float milliseconds;
    OK(cuEventElapsedTime(&milliseconds, before, after));
    OK(cuStreamDestroy(stream));
    EXPECT(ERROR_INVALID_HANDLE, cuStreamQuery(stream));
}

static void transfers(void) {
    CUcontext context = start();
    CUdeviceptr memory;
    size_t pitch;
    INVALID(cuMemAlloc(&memory, 0));
    OK(cuMemAllocPitch(&memory, &pitch, 16, 6, 4));
    OK(cuMemsetD2D32(memory, pitch, 0x01020304, 4, 6));
    OK(cuMemsetD2D16(memory + pitch + 2, pitch, 0xaabb, 2, 2));
    INVALID(cuMemsetD32(memory + 2, 0, 1));
    unsigned rows[3][2];
    CUDA_MEMCPY2D flat = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = memory,
                          .srcPitch = pitch,
                          .srcY = 1,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = rows,
                          .dstPitch = 8,
                          .WidthInBytes = 8,
                          .Height = 3};
    OK(cuMemcpy2D(&flat));
    REQUIRE(rows[1][0] == 0xaabb0304 && rows[1][1] == 0x0102aabb && rows[2][1] == 0x01020304);
    flat.dstPitch = 4;
    INVALID(cuMemcpy2D(&flat));

    // Two slices of three rows, into the last two rows of each.
    CUDA_MEMCPY3D box = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                         .srcHost = (int[]){1, 2, 3, 4},
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = memory,
                         .dstPitch = pitch,
                         .dstHeight = 3,
                         .dstXInBytes = 4,
                         .dstY = 1,
                         .WidthInBytes = 4,
                         .Height = 2,
                         .Depth = 2};
    OK(cuMemcpy3D(&box));
    REQUIRE(read_int(memory + 2 * pitch + 4) == 2 && read_int(memory + 4 * pitch + 4) == 3);

    // Large enough to be shared among workers.
    enum { COUNT = 3 << 20 };
    OK(cuMemAllocManaged(&memory, 2 * COUNT + 4, CU_MEM_ATTACH_GLOBAL));
    unsigned short *shorts = (unsigned short *)memory;
    shorts[0] = shorts[COUNT + 1] = 0;
    OK(cuMemsetD16(memory + 2, 0x1234, COUNT));
    for (int i = 0; i <= COUNT + 1; i++)
        REQUIRE(shorts[i] == (i && i <= COUNT ? 0x1234 : 0));
    OK(cuCtxDestroy(context));
}

static void pointers(void) {
    CUcontext context = start();
    CUdeviceptr pooled, base;
    CUmemoryPool pool, found;
    void *pinned;
    OK(cuDeviceGetMemPool(&pool, 0));
    OK(cuMemAllocFromPoolAsync(&pooled, 100, pool, NULL));
    OK(cuMemAllocHost(&pinned, 8));
    unsigned type, managed;
    size_t size;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE};
    void *answers[] = {&type, &managed, &base, &size, &found};
    OK(cuPointerGetAttributes(5, names, answers, pooled + 99));
    REQUIRE(type == CU_MEMORYTYPE_DEVICE && !managed && base == pooled && size == 100 &&
            found == pool);
    OK(cuPointerGetAttributes(5, names, answers, (CUdeviceptr)pinned));
    REQUIRE(type == CU_MEMORYTYPE_HOST && !found);
    OK(cuPointerGetAttributes(5, names, answers, (CUdeviceptr)&size));
    REQUIRE(!type && !size);
    INVALID(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (CUdeviceptr)&size));
    INVALID(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_HOST_POINTER, pooled));
    OK(cuCtxDestroy(context));
    start();
    OK(cuMemFreeAsync(pooled, NULL));
    OK(cuCtxSynchronize());
}

static void virtual_memory(void) {
    start();
    size_t granule, free_before, free_now, total;
    OK(cuMemGetInfo(&free_before, &total));
    OK(cuMemGetAllocationGranularity(&granule, &on_device, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    const size_t huge = (size_t)1 << 36;
    CUdeviceptr base, alias;
    OK(cuMemAddressReserve(&base, huge, 1 << 30, 0, 0));
    OK(cuMemAddressReserve(&alias, granule, 0, 0, 0));
    REQUIRE(base % (1 << 30) == 0);

    // It grows, and a kernel crosses from one piece to the next.
    CUdeviceptr seam = base + granule;
    map_new(base, granule);
    OK(cuMemsetD32(seam - 8, 1, 2));
    map_new(seam, granule);
    OK(cuMemsetD32(seam, 2, 2));
    CUfunction add = load("add");
    OK(launch_add(add, seam - 8, 4, NULL));
    int values[2];
    OK(cuMemcpyDtoH(values, seam - 4, sizeof values));
    REQUIRE(values[0] == 4 && values[1] == 5);
    OK(cuMemGetInfo(&free_now, &total));
    REQUIRE(free_before - free_now == 2 * granule);

    CUmemGenericAllocationHandle handle;
    OK(cuMemRetainAllocationHandle(&handle, (void *)(seam + 1)));
    INVALID(cuMemMap(seam, granule, 0, handle, 0));
    INVALID(cuMemMap(alias, 2 * granule, 0, handle, 0));
    INVALID(cuMemMap(alias + granule, granule, 0, handle, 0));
    OK(cuMemMap(alias, granule, 0, handle, 0));
    OK(cuMemRelease(handle));
    INVALID(cuMemRelease(handle));
    OK(allow(alias, granule, CU_MEM_ACCESS_FLAGS_PROT_READ));
    unsigned long long flags;
    OK(cuMemGetAccess(&flags, &on_device.location, alias));
    REQUIRE(flags == CU_MEM_ACCESS_FLAGS_PROT_READ && read_int(alias) == 5);
    INVALID(cuMemsetD8(alias, 0, 1));

    INVALID(allow(base, 3 * granule, CU_MEM_ACCESS_FLAGS_PROT_READ));
    INVALID(cuMemUnmap(base, granule / 2));
    INVALID(cuMemAddressFree(base, huge));
    OK(cuMemUnmap(base, 2 * granule));
    INVALID(cuMemAddressFree(base, granule));
    OK(cuMemAddressFree(base, huge));
    OK(allow(alias, granule, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
    OK(launch_add(add, alias, 1, NULL));
    REQUIRE(read_int(alias) == 8);
    OK(cuMemUnmap(alias, granule));
    OK(cuMemGetInfo(&free_now, &total));
    REQUIRE(free_now == free_before);
}

static void graphs(void) {
    CUcontext context = start();
    CUfunction add = load("add");
    CUdeviceptr values;
    OK(cuMemAlloc(&values, 8));
    CUgraph graph, clone;
    CUgraphNode fill, kernel, copy;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddMemsetNode(&fill, graph, NULL, 0,
                            &(CUDA_MEMSET_NODE_PARAMS){values, 0, 4, 4, 2, 1}, context));
    struct {
        CUdeviceptr values;
        char addend;
        long long count;
    } packed = {values, 3, 2};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &(size_t){sizeof packed}, CU_LAUNCH_PARAM_END};
    CUDA_KERNEL_NODE_PARAMS launch =
                                {NULL, 1, 1, 1, 2, 1, 1, .extra = extra, .kern = (CUkernel)add},
                            read;
    OK(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
    OK(cuGraphKernelNodeGetParams(kernel, &read));
    REQUIRE(read.func == add && read.blockDimX == 2 && *(char *)read.kernelParams[1] == 3);
    int result = 0;
    CUDA_MEMCPY3D back = {.srcXInBytes = 4,
                          .srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = values,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = &result,
                          .WidthInBytes = 4,
                          .Height = 1,
                          .Depth = 1};
    OK(cuGraphAddMemcpyNode(&copy, graph, &kernel, 1, &back, context));
    memset(&back, 0, sizeof back);
    OK(cuGraphMemcpyNodeGetParams(copy, &back));
    REQUIRE(back.srcXInBytes == 4 && back.dstMemoryType == CU_MEMORYTYPE_HOST &&
            back.dstHost == &result);
    CUgraphExec exec;
    OK(cuGraphInstantiate(&exec, graph, 0));
    packed.addend = 5;
    OK(cuGraphExecKernelNodeSetParams(exec, kernel, &launch));
    OK(cuGraphLaunch(exec, NULL));
    OK(cuCtxSynchronize());
    REQUIRE(result == 9);

    CUgraphNodeParams choice = {CU_GRAPH_NODE_TYPE_CONDITIONAL,
                                .conditional = {.size = 1, .ctx = context}};
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphConditionalHandleCreate(&choice.conditional.handle, graph, context, 1,
                                      CU_GRAPH_COND_ASSIGN_DEFAULT));
    OK(cuGraphAddNode(&fill, graph, NULL, NULL, 0, &choice));
    CUstream stream;
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    OK(cuStreamBeginCaptureToGraph(stream, choice.conditional.phGraph_out[0], NULL, NULL, 0,
                                   CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(launch_add(add, values, 1, stream));
    OK(cuStreamEndCapture(stream, &clone));
    CUgraphExecUpdateResultInfo info;
    EXPECT(ERROR_GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate(exec, graph, &info));
    OK(cuGraphInstantiate(&exec, graph, 0));
    OK(cuGraphLaunch(exec, NULL));
    REQUIRE(read_int(values) == 12);

    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    EXPECT(ERROR_STREAM_CAPTURE_UNSUPPORTED, cuCtxSynchronize());
    EXPECT(ERROR_STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &graph));

    CUmodule module;
    OK(cuFuncGetModule(&module, add));
    OK(cuModuleUnload(module));
    EXPECT(ERROR_INVALID_HANDLE, cuGraphLaunch(exec, NULL));
    OK(cuCtxDestroy(context));
}

int main(int argc, char **argv) {
    (void)argc;
    CASE(device)
    CASE(contexts)
    CASE(primary)
    CASE(with_runtime)
    CASE(lookup)
    CASE(modules)
    CASE(linking)
    CASE(launches)
    CASE(streams)
    CASE(graphs)
    CASE(transfers)
    CASE(pointers)
    CASE(virtual_memory)
    return 2;
}
