// Run with three devices.
#include "cases.cuh"

#include <cstring>
#include <cublas_v2.h>
#include <cuda.h>
#include <nvml.h>
#include <thread>

#define FAILS(error, ...) CHECK((__VA_ARGS__) == error && cudaGetLastError() == error)

__device__ int counter = 1;
__device__ int *to_counter = &counter;
__constant__ int factor = 2;
__managed__ int total;

__global__ void multiply() {
    *to_counter *= factor;
    total += counter; // multiply
}

CASE(variables) {
    for (int device = 0; device < 3; device++) {
        OK(cudaSetDevice(device));
        int own = 10 + device;
        OK(cudaMemcpyToSymbol(factor, &own, sizeof own));
    }
    int *addresses[3];
    for (int device = 0; device < 3; device++) {
        OK(cudaSetDevice(device));
        multiply<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
        OK(cudaGetSymbolAddress((void **)&addresses[device], counter));
    }
    CHECK(total == 33 && read_cell(addresses[0]) == 10 && read_cell(addresses[2]) == 12);
    OK(cudaDeviceReset());
    CHECK(read_cell(addresses[2]) == 1 && read_cell(addresses[1]) == 11);
}

CASE(graph_on_two) {
    cudaStream_t streams[2];
    cudaEvent_t events[2];
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        OK(cudaStreamCreate(&streams[device]));
        OK(cudaEventCreate(&events[device]));
    }
    int ten = 10;
    OK(cudaMemcpyToSymbol(factor, &ten, sizeof ten));
    OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        multiply<<<1, 1, 0, streams[device]>>>();
        OK(cudaEventRecord(events[device], streams[device]));
        OK(cudaStreamWaitEvent(streams[!device], events[device]));
    }
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamEndCapture(streams[0], &graph));
    OK(cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphLaunch(exec, streams[0]));
    OK(cudaStreamSynchronize(streams[0]));
    CHECK(total == 12);
}

__global__ void stage() {}

CASE(settings) {
    size_t before, after, capacity, limit;
    OK(cudaMemGetInfo(&before, &capacity));
    OK(cudaSetDevice(1));
    int *cell = make_cell(0, 1 << 20), device = -1;
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    OK(cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
    stage<<<1, 1, 64 << 10>>>();
    OK(cudaGetLastError());
    OK(cudaMemGetInfo(&after, &capacity));
    CHECK(after == before - (1 << 20));
    std::thread([&] { OK(cudaGetDevice(&device)); }).join();
    CHECK(device == 0);

    OK(cudaSetDevice(0));
    OK(cudaMemGetInfo(&after, &capacity));
    OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    CHECK(after == before && limit == 1024);
    stage<<<1, 1, 64 << 10>>>();
    CHECK(cudaGetLastError() == cudaErrorInvalidValue);
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, cell));
    CHECK(about.device == 1 && !about.devicePointer);
    OK(cudaFree(cell));
    FAILS(cudaErrorInvalidDevice, cudaSetDevice(3));

    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30));
    OK(cudaDeviceGetLimit(&limit, cudaLimitPersistingL2CacheSize));
    CHECK(limit > 0 && limit == (size_t)properties.persistingL2CacheMaxSize);
}

// As the table in the programming guide has it.
CASE(streams_and_events) {
    cudaStream_t streams[2];
    cudaEvent_t events[2];
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        OK(cudaStreamCreate(&streams[device]));
        OK(cudaEventCreate(&events[device]));
        OK(cudaEventRecord(events[device], streams[device]));
    }
    int *cell = make_cell(1), device = -1;
    stage<<<1, 1, 0, streams[0]>>>();
    CHECK(cudaGetLastError() == cudaErrorInvalidResourceHandle);
    FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(events[1], streams[0]));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(events[0]));
    OK(cudaEventSynchronize(events[0]));
    OK(cudaEventSynchronize(events[1]));
    float time;
    FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&time, events[0], events[1]));

    OK(cudaMemsetAsync(cell, 0, sizeof *cell, streams[0]));
    OK(cudaEventRecord(events[0], streams[0]));
    OK(cudaStreamWaitEvent(streams[1], events[0]));
    add<<<1, 1, 0, streams[1]>>>(cell, 5);
    CHECK(read_cell(cell) == 5);
    OK(cudaStreamGetDevice(streams[0], &device));
    CHECK(device == 0);
    for (int own = 0; own < 2; own++) {
        OK(cudaSetDevice(own));
        stage<<<1, 1, 0, cudaStreamPerThread>>>();
        OK(cudaGetLastError());
    }

    OK(cudaDeviceReset());
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamQuery(streams[1]));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventQuery(events[1]));
    OK(cudaStreamSynchronize(streams[0]));
    OK(cudaEventQuery(events[0]));
}

CASE(peers) {
    int *small = make_cell(1), *large = make_cell(2, 4 << 20), answer = -1;
    add<<<1, 1>>>(small, 1);
    OK(cudaSetDevice(1));
    int *copy = make_cell(0);
    // A copy needs no access, and follows the work of both devices.
    OK(cudaMemcpyPeer(copy, 1, small, 0, sizeof *copy));
    add<<<1, 1>>>(copy, 10);
    OK(cudaSetDevice(0));
    OK(cudaMemcpy(large, copy, sizeof *copy, cudaMemcpyDefault));
    CHECK(read_cell(large) == 12);
    cudaMemcpy3DPeerParms box = {};
    box.srcPtr = make_cudaPitchedPtr(small, 4, 4, 1);
    box.dstPtr = make_cudaPitchedPtr(copy, 4, 4, 1);
    box.dstDevice = 1;
    box.extent = make_cudaExtent(4, 1, 1);
    OK(cudaMemcpy3DPeer(&box));
    CHECK(read_cell(copy) == 2);

    OK(cudaSetDevice(1));
    OK(cudaDeviceCanAccessPeer(&answer, 1, 0));
    CHECK(answer == 1);
    FAILS(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
    FAILS(cudaErrorInvalidDevice, cudaDeviceEnablePeerAccess(1, 0));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    FAILS(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
    OK(cudaSetDevice(0));
    int *later = make_cell(3, 8 << 20);
    OK(cudaSetDevice(1));
    for (int *cell : {small, large, later})
        add<<<1, 1>>>(cell, 100);
    CHECK(read_cell(small) == 102 && read_cell(large) == 112 && read_cell(later) == 103);
    for (int *cell : {small, large, later, copy})
        OK(cudaFree(cell));
}

static void use_from(int device, int *cell) {
    OK(cudaDeviceSynchronize());
    OK(cudaSetDevice(device));
    add<<<1, 1>>>(cell, 1);
    printf("status %d\n", cudaDeviceSynchronize());
    // The fault is that device's alone.
    OK(cudaSetDevice(0));
    cudaGetLastError();
    OK(cudaDeviceSynchronize());
    OK(cudaGetLastError());
}

OTHER_CASE(no_access) {
    int *cell = make_cell(1);
    add<<<1, 1>>>(cell, 1);
    OK(cudaDeviceEnablePeerAccess(1, 0)); // it is one-way
    use_from(1, cell);
    OK(cudaFree(cell));
}

OTHER_CASE(access_ended) {
    int *cell = make_cell(1);
    OK(cudaSetDevice(2));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    add<<<1, 1>>>(cell, 1);
    OK(cudaDeviceDisablePeerAccess(0));
    use_from(2, cell);
    OK(cudaFree(cell));
}

OTHER_CASE(variable_of_another) {
    int *cell;
    OK(cudaGetSymbolAddress((void **)&cell, counter));
    use_from(1, cell);
}

static int *make_pooled_cell(int guest) {
    cudaMemPool_t pool;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, guest},
                                cudaMemAccessFlagsProtReadWrite};
    int *cell;
    OK(cudaMallocAsync(&cell, sizeof *cell, 0));
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    cudaMemAccessFlags flags;
    OK(cudaMemPoolGetAccess(&flags, pool, &access.location));
    CHECK(flags == access.flags);
    OK(cudaMemset(cell, 0, sizeof *cell));
    OK(cudaDeviceSynchronize());
    OK(cudaSetDevice(guest));
    add<<<1, 1>>>(cell, 4);
    CHECK(read_cell(cell) == 4);
    return cell;
}

CASE(pools) {
    int *cell = make_pooled_cell(1);
    cudaMemPool_t pool;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    FAILS(cudaErrorInvalidValue, cudaDeviceSetMemPool(1, pool));
    OK(cudaFreeAsync(cell, 0));
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    OK(cudaSetDevice(2));
    OK(cudaMallocAsync(&cell, 4, stream));
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, cell));
    CHECK(about.device == 1);
    OK(cudaFreeAsync(cell, stream));
    OK(cudaStreamSynchronize(stream));
}

OTHER_CASE(pool_of_a_peer) {
    int *cell = make_pooled_cell(1);
    OK(cudaSetDevice(2));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    use_from(2, cell);
    OK(cudaFree(cell));
}

OTHER_CASE(read_only_mapping) {
    enum { SIZE = 2 << 20 };
    OK(cudaSetDevice(0));
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 2};
    CUmemGenericAllocationHandle store;
    CUdeviceptr address;
    OK(cuMemCreate(&store, SIZE, &properties, 0));
    OK(cuMemAddressReserve(&address, SIZE, 0, 0, 0));
    OK(cuMemMap(address, SIZE, 0, store, 0));
    CUmemAccessDesc accesses[] = {
        {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
        {{CU_MEM_LOCATION_TYPE_DEVICE, 1}, CU_MEM_ACCESS_FLAGS_PROT_READ}};
    OK(cuMemSetAccess(address, SIZE, accesses, 2));
    unsigned long long flags;
    OK(cuMemGetAccess(&flags, &properties.location, address));
    CHECK(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE);
    OK(cudaMemset((int *)address, 0, sizeof(int)));
    add<<<1, 1>>>((int *)address, 7);
    CHECK(read_cell((int *)address) == 7);
    use_from(1, (int *)address);
    OK(cuMemUnmap(address, SIZE));
}

// Each grid fills its device, and waits for all of the other.
__global__ void meet(unsigned *arrivals) {
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd_system(arrivals, 1);
        while (atomicAdd_system(arrivals, 0) < 2 * gridDim.x) {
        }
    }
    __syncthreads();
}

CASE(spinning) {
    unsigned *arrivals;
    OK(cudaMallocManaged(&arrivals, sizeof *arrivals));
    *arrivals = 0;
    void *parameters[] = {&arrivals};
    OK(cudaLaunchCooperativeKernel(meet, 4, 64, parameters));
    OK(cudaSetDevice(1));
    meet<<<4, 64>>>(arrivals);
    OK(cudaDeviceSynchronize());
    OK(cudaFree(arrivals));
}

OTHER_CASE(unordered) {
    int *cell = make_cell(1);
    add<<<1, 1>>>(cell, 1);
    OK(cudaSetDevice(1));
    OK(cudaDeviceEnablePeerAccess(0, 0));
    add<<<1, 1>>>(cell, 1);
    OK(cudaFree(cell));
}

CASE(contexts) {
    OK(cuInit(0));
    CUcontext first, second, primary, found;
    OK(cuCtxCreate(&first, nullptr, 0, 2));
    int *cell = make_cell(1), device = -1, active;
    OK(cuCtxCreate(&second, nullptr, 0, 1));
    OK(cudaGetDevice(&device));
    CHECK(device == 1);
    OK(cuCtxEnablePeerAccess(first, 0));
    CHECK(cuCtxEnablePeerAccess(first, 0) == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    add<<<1, 1>>>(cell, 1);
    OK(cuCtxDestroy(second));
    OK(cuCtxGetDevice(&device));
    CHECK(device == 2 && read_cell(cell) == 2);
    OK(cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (CUdeviceptr)cell));
    CHECK(device == 2);
    OK(cuCtxDestroy(first));
    CHECK(cuCtxSetCurrent(first) == CUDA_ERROR_CONTEXT_IS_DESTROYED);

    unsigned flags;
    OK(cuDevicePrimaryCtxRetain(&primary, 1));
    OK(cuDevicePrimaryCtxGetState(2, &flags, &active));
    CHECK(!active);
    OK(cudaSetDevice(1));
    OK(cuCtxGetCurrent(&found));
    CHECK(found == primary && cuDevicePrimaryCtxRetain(&found, 3) == CUDA_ERROR_INVALID_DEVICE);
}

OTHER_CASE(library) {
    cublasHandle_t handles[2];
    float *vector, two = 2;
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        OK(cublasCreate(&handles[device]));
    }
    vector = (float *)make_cell(0);
    CHECK(cublasSscal(handles[0], 1, &two, vector, 1) == CUBLAS_STATUS_EXECUTION_FAILED);
    OK(cublasSscal(handles[1], 1, &two, vector, 1));
    OK(cudaDeviceSynchronize());
    OK(cudaSetDevice(0));
    OK(cublasSscal(handles[0], 1, &two, vector, 1)); // library
    printf("status %d\n", cudaDeviceSynchronize());
}

// Prints the index that NVML has for each visible device.
OTHER_CASE(identities) {
    int count = 0;
    unsigned installed, index;
    cudaGetDeviceCount(&count);
    OK(nvmlInit());
    OK(nvmlDeviceGetCount(&installed));
    CHECK(installed == 3);
    for (int device = 0, found; device < count; device++) {
        char bus[32], uuid[NVML_DEVICE_UUID_BUFFER_SIZE], start[16];
        nvmlDevice_t by_bus, by_uuid;
        OK(cudaDeviceGetPCIBusId(bus, sizeof bus, device));
        OK(cudaDeviceGetByPCIBusId(&found, bus));
        OK(nvmlDeviceGetHandleByPciBusId(bus, &by_bus));
        OK(nvmlDeviceGetUUID(by_bus, uuid, sizeof uuid));
        OK(nvmlDeviceGetHandleByUUID(uuid, &by_uuid));
        OK(nvmlDeviceGetIndex(by_uuid, &index));
        cudaDeviceProp properties;
        OK(cudaGetDeviceProperties(&properties, device));
        const char *bytes = properties.uuid.bytes;
        snprintf(start, sizeof start, "GPU-%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2],
                 bytes[3]);
        CHECK(found == device && strncmp(uuid, start, strlen(start)) == 0);
        printf("%u ", index);
    }
}
