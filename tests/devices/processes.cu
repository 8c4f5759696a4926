// Run with two devices. Each case forks before it uses one, and the two sides talk over a socket.
#include "cases.cuh"

#include <cstring>
#include <cuda.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int channel;

// Returns true in the parent.
static bool split() {
    int ends[2];
    OK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
    bool is_parent = fork();
    channel = ends[is_parent];
    close(ends[!is_parent]);
    return is_parent;
}

static void join() {
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

template <class T> static void tell(T value) {
    CHECK(write(channel, &value, sizeof value) == sizeof value);
}

template <class T> static T hear() {
    T value;
    CHECK(read(channel, &value, sizeof value) == sizeof value);
    return value;
}

static int pass_descriptor(int descriptor = -1) {
    char byte = 0;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {};
    iovec data = {&byte, 1};
    msghdr message = {nullptr, 0, &data, 1, control, sizeof control};
    cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    CHECK((descriptor < 0 ? recvmsg(channel, &message, 0) : sendmsg(channel, &message, 0)) == 1);
    memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    return descriptor;
}

static void share(void *pointer) {
    cudaIpcMemHandle_t handle;
    OK(cudaIpcGetMemHandle(&handle, pointer));
    tell(handle);
}

static int *open_shared(cudaIpcMemHandle_t handle = hear<cudaIpcMemHandle_t>()) {
    void *pointer;
    OK(cudaIpcOpenMemHandle(&pointer, handle, cudaIpcMemLazyEnablePeerAccess));
    return (int *)pointer;
}

static cudaEvent_t share_event() {
    cudaEvent_t event;
    cudaIpcEventHandle_t handle;
    OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaIpcGetEventHandle(&handle, event));
    tell(handle);
    return event;
}

static cudaEvent_t open_event() {
    cudaEvent_t event;
    OK(cudaIpcOpenEventHandle(&event, hear<cudaIpcEventHandle_t>()));
    return event;
}

static void await_word(void *) {
    hear<char>();
}

CASE(memory) {
    if (split()) {
        int *neighbour = make_cell(7), *small = make_cell(1), *large;
        OK(cudaMalloc(&large, 4 << 20));
        add<<<1, 1>>>(small, 1);
        share(small);
        share(large);
        add<<<1, 1>>>(neighbour, 1);
        join();
        add<<<1, 1>>>(large + 1000, 1);
        CHECK(read_cell(neighbour) == 8 && read_cell(small) == 12 && read_cell(large + 1000) == 13);
        for (int *cell : {neighbour, small, large})
            OK(cudaFree(cell));
        return;
    }
    OK(cudaSetDevice(1));
    auto handle = hear<cudaIpcMemHandle_t>();
    int *small = open_shared(handle), *large = open_shared();
    CHECK(open_shared(handle) == small && cudaFree(nullptr) == cudaSuccess);
    OK(cudaIpcCloseMemHandle(small));
    add<<<1, 1>>>(small, 10);
    OK(cudaMemcpy(large + 1000, small, sizeof *small, cudaMemcpyDefault));
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, large));
    CHECK(about.device == 0);
    OK(cudaIpcCloseMemHandle(small));
    OK(cudaIpcCloseMemHandle(large));
    CHECK(cudaIpcCloseMemHandle(small) == cudaErrorInvalidValue);
    exit(0);
}

CASE(events) {
    if (split()) {
        int *cell = make_cell(1);
        share(cell);
        cudaEvent_t event = share_event();
        hear<char>();
        CHECK(cudaEventQuery(event) == cudaErrorNotReady);
        OK(cudaStreamWaitEvent(0, event));
        add<<<1, 1>>>(cell, 100);
        // Other streams go on meanwhile.
        cudaStream_t stream;
        OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        OK(cudaLaunchHostFunc(stream, [](void *) { tell('g'); }, nullptr));
        CHECK(read_cell(cell) == 100);
        OK(cudaEventSynchronize(event));
        join();
        OK(cudaEventDestroy(event));
        OK(cudaFree(cell));
        return;
    }
    int *cell = open_shared();
    cudaEvent_t event = open_event();
    OK(cudaLaunchHostFunc(0, await_word, nullptr));
    OK(cudaMemsetAsync(cell, 0, sizeof *cell));
    OK(cudaEventRecord(event));
    tell('r');
    OK(cudaIpcCloseMemHandle(cell));
    exit(0);
}

CASE(bad_handles) {
    void *pointer;
    cudaEvent_t event;
    if (split()) {
        cudaIpcMemHandle_t own;
        int *cell = make_cell(1), *kept = make_cell(2);
        OK(cudaIpcGetMemHandle(&own, cell));
        CHECK(cudaIpcOpenMemHandle(&pointer, own, 1) == cudaErrorDeviceUninitialized);
        CHECK(cudaIpcGetMemHandle(&own, &own) == cudaErrorInvalidValue);
        OK(cudaEventCreate(&event));
        CHECK(cudaIpcGetEventHandle((cudaIpcEventHandle_t *)&own, event) ==
              cudaErrorInvalidResourceHandle);
        OK(cudaFree(cell));
        tell(own);
        share(kept);
        join();
        OK(cudaFree(kept));
        return;
    }
    auto stale = hear<cudaIpcMemHandle_t>(), good = hear<cudaIpcMemHandle_t>();
    CHECK(cudaIpcOpenMemHandle(&pointer, stale, 1) == cudaErrorInvalidResourceHandle);
    CHECK(cudaIpcOpenMemHandle(&pointer, {}, 1) == cudaErrorInvalidResourceHandle);
    CHECK(cudaIpcOpenEventHandle(&event, (cudaIpcEventHandle_t &)good) ==
          cudaErrorInvalidResourceHandle);
    // The bytes before these name the process, and no other may be looked at.
    for (int byte = 4; byte < 32; byte++) {
        auto damaged = good;
        damaged.reserved[byte] ^= 1;
        CHECK(cudaIpcOpenMemHandle(&pointer, damaged, 1) == cudaErrorInvalidResourceHandle);
    }
    if (geteuid() == 0 && seteuid(65534) == 0) {
        CHECK(cudaIpcOpenMemHandle(&pointer, good, 1) == cudaErrorInvalidResourceHandle);
        OK(seteuid(0));
    }
    OK(cudaIpcCloseMemHandle(open_shared(good)));
    exit(0);
}

CASE(pools) {
    cudaMemPool_t pool;
    int *cell;
    if (split()) {
        cudaMemPoolProps properties = {cudaMemAllocationTypePinned,
                                       cudaMemHandleTypePosixFileDescriptor,
                                       {cudaMemLocationTypeDevice, 1}};
        OK(cudaMemPoolCreate(&pool, &properties));
        int descriptor;
        OK(cudaMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0));
        pass_descriptor(descriptor);
        OK(cudaMallocAsync(&cell, sizeof *cell, pool, 0));
        OK(cudaMemset(cell, 0, sizeof *cell));
        cudaMemPoolPtrExportData data;
        OK(cudaMemPoolExportPointer(&data, cell));
        tell(data);
        join();
        CHECK(read_cell(cell) == 3);
        OK(cudaFree(cell));
        return;
    }
    auto type = cudaMemHandleTypePosixFileDescriptor;
    CHECK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)channel, type, 0) ==
          cudaErrorInvalidValue);
    OK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)pass_descriptor(), type, 0));
    CHECK(cudaMallocAsync(&cell, 4, pool, 0) == cudaErrorInvalidValue);
    auto data = hear<cudaMemPoolPtrExportData>();
    OK(cudaMemPoolImportPointer((void **)&cell, pool, &data));
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    add<<<1, 1>>>(cell, 3);
    OK(cudaFreeAsync(cell, 0));
    OK(cudaDeviceSynchronize());
    exit(0);
}

static int *map(CUmemGenericAllocationHandle store, size_t size) {
    CUdeviceptr address;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(cuMemAddressReserve(&address, size, 0, 0, 0));
    OK(cuMemMap(address, size, 0, store, 0));
    OK(cuMemSetAccess(address, size, &access, 1));
    OK(cuMemRelease(store));
    return (int *)address;
}

__global__ void pass_baton(int *baton, int from) {
    while (atomicCAS_system(baton, from, from + 1) != from) {
    }
}

CASE(virtual_memory) {
    enum { SIZE = 2 << 20 };
    auto type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    CUmemAllocationProp properties = {
        CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE, 1}};
    CUmemGenericAllocationHandle store;
    bool is_parent = split();
    OK(cudaSetDevice(0));
    if (is_parent) {
        int descriptor;
        OK(cuMemCreate(&store, SIZE, &properties, 0));
        OK(cuMemExportToShareableHandle(&descriptor, store, type, 0));
        pass_descriptor(descriptor);
    } else {
        CHECK(cuMemImportFromShareableHandle(&store, (void *)(intptr_t)channel, type) ==
              CUDA_ERROR_INVALID_VALUE);
        OK(cuMemImportFromShareableHandle(&store, (void *)(intptr_t)pass_descriptor(), type));
        OK(cuMemGetAllocationPropertiesFromHandle(&(properties = {}), store));
        CHECK(properties.location.id == 1 && properties.requestedHandleTypes == type);
    }
    int *baton = map(store, SIZE);
    if (is_parent)
        OK(cudaMemset(baton, 1, 1));
    for (int turn = 1 + is_parent; turn < 5; turn += 2)
        pass_baton<<<1, 1>>>(baton, turn);
    OK(cuMemUnmap((CUdeviceptr)baton, SIZE));
    if (!is_parent)
        exit(0);
    join();
}

OTHER_CASE(freed_too_soon) {
    if (split()) {
        int *cell = make_cell(5, 4 << 20);
        share(cell);
        hear<char>();
        OK(cudaFree(cell));
        tell('f');
        return join();
    }
    int *cell = open_shared();
    tell('o');
    hear<char>();
    CHECK(read_cell(cell) == 5);
    exit(0);
}

OTHER_CASE(abandoned_event) {
    if (split()) {
        cudaEvent_t event = share_event();
        hear<char>();
        CHECK(cudaEventSynchronize(event) != cudaSuccess);
        return;
    }
    cudaEvent_t event = open_event();
    OK(cudaLaunchHostFunc(0, await_word, nullptr));
    OK(cudaEventRecord(event));
    tell('r');
    raise(SIGKILL);
}
