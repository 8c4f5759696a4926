#include "cudart/mempool.h"

#include "base/shared_file.h"
#include "cudart/graph_capture.h"
#include "cudart/range.h"
#include "sim/device/listener.h"
#include "sim/queue/graph_memory.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <search.h>

typedef struct Pool {
    struct Pool *next;
    unsigned number; // never reused; it is also the handle
    Device *device;
    enum cudaMemAccessFlags access[CUSIM_MAX_DEVICES]; // of the others
    uint64_t token;                                    // see PoolIdentity
    bool is_imported;
    size_t max_size; // 0: none
    uint64_t used, release_threshold, used_high, reserved_high;
    bool reuse_is_off[cudaMemPoolReuseAllowInternalDependencies + 1];
} Pool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned last_number = CUSIM_MAX_DEVICES; // the default pools have those up to this
static void *queued_frees; // a tsearch tree of the pointers whose free has yet to run

static cudaMemPool_t pool_handle(const Pool *pool) {
    return (cudaMemPool_t)(uintptr_t)pool->number;
}

// The head of its list.
static Pool *default_pool(Device *device) {
    if (!device->pools) {
        device->pools = device->current_pool = report_unless_allocated(calloc(1, sizeof(Pool)));
        *device->pools = (Pool){.number = device->number + 1, .device = device};
    }
    return device->pools;
}

static Pool *pool_find(uintptr_t number) {
    for (unsigned device = 0; device < api_device_count(); device++)
        for (Pool *pool = default_pool(device_at(device)); pool; pool = pool->next)
            if (pool->number == number)
                return pool;
    return NULL;
}

// Calls `action` with the lock held.
static cudaError_t pool_visit(cudaMemPool_t handle, cudaError_t (*action)(Pool *, void *),
                              void *data) {
    cudaError_t error = api_check(true);
    pthread_mutex_lock(&lock);
    Pool *pool = pool_find((uintptr_t)handle);
    if (!error && !pool)
        error = cudaErrorInvalidValue;
    if (!error && action)
        error = action(pool, data);
    pthread_mutex_unlock(&lock);
    return error;
}

cudaMemPool_t mempool_current(Device *device) {
    pthread_mutex_lock(&lock);
    cudaMemPool_t handle = pool_handle(device->pools ? device->current_pool : default_pool(device));
    pthread_mutex_unlock(&lock);
    return handle;
}

// ---- Allocating and freeing ----

typedef struct Request {
    size_t size;
    void **pointer;
} Request;

static cudaError_t pool_take(Pool *pool, void *data) {
    const Request *request = data;
    if (pool->is_imported)
        return cudaErrorInvalidValue;
    if (pool->max_size && request->size > pool->max_size - pool->used)
        return cudaErrorMemoryAllocation;
    Status status =
        memory_allocate(pool->device, MEMORY_DEVICE, request->size, pool->number, request->pointer);
    if (status)
        return (cudaError_t)status;
    pool->used += request->size;
    if (pool->used > pool->used_high)
        pool->used_high = pool->used;
    if (pool->used > pool->reserved_high)
        pool->reserved_high = pool->used;
    return cudaSuccess;
}

static cudaError_t pool_read_reach(Pool *pool, void *data) {
    PoolReach *reach = data;
    reach->device = pool->device;
    for (unsigned guest = 0; guest < CUSIM_MAX_DEVICES; guest++)
        reach->guests |= (pool->access[guest] ? 1u : 0) << guest;
    return cudaSuccess;
}

// A pool's memory is there at once. Only a listener cares where in the stream that should be.
typedef struct Arrival {
    Command command;
    void *pointer;
} Arrival;

static void arrival_run(const Command *command, Device *device) {
    (void)device;
    ANNOUNCE(allocated_in_order, ((const Arrival *)command)->pointer);
}

cudaError_t mempool_allocate(cudaMemPool_t handle, size_t size, cudaStream_t stream,
                             void **pointer) {
    if (!pointer)
        return cudaErrorInvalidValue;
    *pointer = NULL;
    Stream found;
    cudaError_t error = api_find_stream(stream, &found);
    if (error)
        return error;
    PoolReach reach = {0};
    if (size && stream_is_captured(found))
        return pool_visit(handle, pool_read_reach, &reach)
                   ?: graph_capture_allocation(found, reach, size, pointer);
    Request request = {size, pointer};
    error = pool_visit(handle, pool_take, &request);
    // A GPU would reuse what the stream has yet to free.
    if (error == cudaErrorMemoryAllocation)
        error = (cudaError_t)stream_synchronize(found) ?: pool_visit(handle, pool_take, &request);
    Arrival arrival = {{COMMAND_ALLOCATION, sizeof arrival, arrival_run}, *pointer};
    if (*pointer && listeners)
        stream_submit(found, command_copy(&arrival.command, 0));
    return error;
}

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

// Makes the caller the one who frees the allocation, unless someone already is.
static cudaError_t free_claim(const Allocation *allocation) {
    cudaError_t error = api_check(true);
    pthread_mutex_lock(&lock);
    Allocation still_live;
    if (!error && (!memory_find(allocation->base, &still_live) ||
                   tfind(allocation->base, &queued_frees, compare_addresses)))
        error = cudaErrorInvalidValue;
    if (!error && !tsearch(allocation->base, &queued_frees, compare_addresses))
        error = cudaErrorMemoryAllocation;
    Pool *pool = pool_find(allocation->flags);
    if (!error && pool && !pool->is_imported)
        pool->used -= allocation->size;
    pthread_mutex_unlock(&lock);
    if (error == cudaErrorInvalidValue)
        ANNOUNCE(release_refused, allocation->base, true);
    return error;
}

static void free_abandon(const Allocation *allocation) {
    pthread_mutex_lock(&lock);
    tdelete(allocation->base, &queued_frees, compare_addresses);
    Pool *pool = pool_find(allocation->flags);
    if (pool && !pool->is_imported)
        pool->used += allocation->size;
    pthread_mutex_unlock(&lock);
}

static void free_finish(void *pointer) {
    pthread_mutex_lock(&lock);
    memory_release(pointer, 1u << MEMORY_DEVICE);
    tdelete(pointer, &queued_frees, compare_addresses);
    pthread_mutex_unlock(&lock);
}

typedef struct Free {
    Command command;
    void *pointer;
} Free;

static void free_run(const Command *command, Device *device) {
    (void)device;
    ANNOUNCE(releasing_in_order, ((const Free *)command)->pointer);
    free_finish(((const Free *)command)->pointer);
}

cudaError_t mempool_free_now(const Allocation *allocation) {
    if (allocation->flags & GRAPH_POOL)
        return (cudaError_t)graph_memory_free_now(allocation->base);
    cudaError_t error = free_claim(allocation);
    if (error)
        return error;
    ANNOUNCE(releasing_at_once, allocation->base);
    free_finish(allocation->base);
    return cudaSuccess;
}

cudaError_t mempool_free_in_order(void *pointer, cudaStream_t stream) {
    Stream found;
    cudaError_t error = api_find_stream(stream, &found);
    if (error || !pointer)
        return error;
    Allocation allocation;
    if (!memory_find(pointer, &allocation) || allocation.base != pointer ||
        allocation.kind != MEMORY_DEVICE || (allocation.is_imported && !mempool_of(&allocation))) {
        ANNOUNCE(release_refused, pointer, false);
        return cudaErrorInvalidValue;
    }
    if (stream_is_captured(found))
        return graph_capture_free(found, pointer);
    if (allocation.flags & GRAPH_POOL)
        return (cudaError_t)graph_memory_free_in_order(found, pointer);
    error = free_claim(&allocation);
    if (error)
        return error;
    Free request = {{COMMAND_FREE, sizeof request, free_run}, pointer};
    error = (cudaError_t)stream_submit(found, command_copy(&request.command, 0));
    if (error)
        free_abandon(&allocation);
    return error;
}

// ---- Managing pools ----

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    cudaError_t error = api_check_device(device, pool);
    if (!error)
        *pool = pool_handle(&(Pool){.number = (unsigned)device + 1});
    return api_return(error);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    cudaError_t error = api_check_device(device, pool);
    if (!error)
        *pool = mempool_current(device_at((unsigned)device));
    return api_return(error);
}

static cudaError_t pool_make_current(Pool *pool, void *device) {
    if (pool->device != device || pool->is_imported)
        return cudaErrorInvalidValue;
    pool->device->current_pool = pool;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    cudaError_t error = api_check_device(device, true);
    return api_return(error ? error
                            : pool_visit(pool, pool_make_current, device_at((unsigned)device)));
}

cudaMemPool_t mempool_create(PoolIdentity identity, size_t max_size) {
    Pool *made = report_unless_allocated(malloc(sizeof *made));
    pthread_mutex_lock(&lock);
    Pool *first = default_pool(identity.device);
    *made = (Pool){first->next,
                   ++last_number,
                   identity.device,
                   .token = identity.token,
                   .is_imported = identity.is_imported,
                   .max_size = max_size};
    first->next = made;
    cudaMemPool_t handle = pool_handle(made);
    pthread_mutex_unlock(&lock);
    return handle;
}

static cudaError_t pool_identify(Pool *pool, void *identity) {
    *(PoolIdentity *)identity = (PoolIdentity){pool->device, pool->token, pool->is_imported};
    return cudaSuccess;
}

cudaError_t mempool_identify(cudaMemPool_t handle, PoolIdentity *identity) {
    return pool_visit(handle, pool_identify, identity);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    cudaError_t error = api_check(pool && properties &&
                                  (properties->allocType == cudaMemAllocationTypePinned ||
                                   properties->allocType == cudaMemAllocationTypeManaged));
    if (!error && properties->allocType == cudaMemAllocationTypePinned)
        error = location_check(properties->location);
    if (error)
        return api_return(error);
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice)
        report_unsupported(CALLER, "pools of host or managed memory (cudaMemPoolCreate)");
    if (!flags_are_within(properties->handleTypes, cudaMemHandleTypePosixFileDescriptor))
        return api_return(cudaErrorNotSupported);
    PoolIdentity identity = {device_at((unsigned)properties->location.id),
                             .token = properties->handleTypes ? shared_file_token() : 0};
    *pool = mempool_create(identity, properties->maxSize);
    return cudaSuccess;
}

// Its allocations stay until they are freed.
static cudaError_t pool_destroy(Pool *pool, void *unused) {
    (void)unused;
    Device *device = pool->device;
    for (Pool **link = &device->pools->next; *link; link = &(*link)->next) {
        if (*link == pool) {
            *link = pool->next;
            if (device->current_pool == pool)
                device->current_pool = device->pools;
            free(pool);
            return cudaSuccess;
        }
    }
    return cudaErrorInvalidValue;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return api_return(pool_visit(pool, pool_destroy, NULL));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytesToKeep) {
    (void)bytesToKeep;
    return api_return(pool_visit(pool, NULL, NULL));
}

typedef struct Attribute {
    enum cudaMemPoolAttr name;
    void *value; // an int for a reuse policy, and otherwise a uint64_t
} Attribute;

static bool is_reuse_policy(enum cudaMemPoolAttr name) {
    return name >= cudaMemPoolReuseFollowEventDependencies &&
           name <= cudaMemPoolReuseAllowInternalDependencies;
}

static uint64_t *pool_counter(Pool *pool, enum cudaMemPoolAttr name) {
    switch (name) {
    case cudaMemPoolAttrReleaseThreshold:
        return &pool->release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
        return &pool->used;
    case cudaMemPoolAttrReservedMemHigh:
        return &pool->reserved_high;
    case cudaMemPoolAttrUsedMemHigh:
        return &pool->used_high;
    default:
        return NULL;
    }
}

static cudaError_t pool_get(Pool *pool, void *data) {
    const Attribute *attribute = data;
    const uint64_t *counter = pool_counter(pool, attribute->name);
    if (attribute->value && is_reuse_policy(attribute->name))
        *(int *)attribute->value = !pool->reuse_is_off[attribute->name];
    else if (attribute->value && counter)
        *(uint64_t *)attribute->value = *counter;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static cudaError_t pool_set(Pool *pool, void *data) {
    const Attribute *attribute = data;
    if (attribute->value && is_reuse_policy(attribute->name)) {
        pool->reuse_is_off[attribute->name] = !*(int *)attribute->value;
        return cudaSuccess;
    }
    uint64_t *counter = pool_counter(pool, attribute->name);
    if (!attribute->value || !counter || counter == &pool->used)
        return cudaErrorInvalidValue;
    // A high-water mark can only be reset.
    uint64_t value = *(uint64_t *)attribute->value;
    if (value && counter != &pool->release_threshold)
        return cudaErrorInvalidValue;
    *counter = value;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attr, void *value) {
    return api_return(pool_visit(pool, pool_get, &(Attribute){attr, value}));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attr, void *value) {
    return api_return(pool_visit(pool, pool_set, &(Attribute){attr, value}));
}

// ---- The access of other devices. A pool's own always has it in full. ----

static cudaError_t check_guest(const struct cudaMemLocation *location) {
    return location && location->type == cudaMemLocationTypeDevice
               ? api_check_device(location->id, true)
               : cudaErrorInvalidValue;
}

static cudaError_t pool_get_access(Pool *pool, void *data) {
    struct cudaMemAccessDesc *access = data;
    unsigned guest = (unsigned)access->location.id;
    access->flags =
        guest == pool->device->number ? cudaMemAccessFlagsProtReadWrite : pool->access[guest];
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 struct cudaMemLocation *location) {
    cudaError_t error = flags ? check_guest(location) : cudaErrorInvalidValue;
    if (error)
        return api_return(error);
    struct cudaMemAccessDesc access = {.location = *location};
    error = pool_visit(pool, pool_get_access, &access);
    if (!error)
        *flags = access.flags;
    return api_return(error);
}

static cudaError_t pool_set_access(Pool *pool, void *data) {
    const struct cudaMemAccessDesc *access = data;
    const Device *guest = device_at((unsigned)access->location.id);
    bool is_open = access->flags == cudaMemAccessFlagsProtReadWrite;
    if (guest == pool->device)
        return is_open ? cudaSuccess : cudaErrorInvalidDevice;
    if (access->flags == cudaMemAccessFlagsProtRead)
        return cudaErrorNotSupported;
    if (!is_open && access->flags != cudaMemAccessFlagsProtNone)
        return cudaErrorInvalidValue;
    pool->access[guest->number] = access->flags;
    memory_open_to(pool->device, pool->number, guest, is_open);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *accesses,
                                 size_t count) {
    cudaError_t error = accesses || !count ? pool_visit(pool, NULL, NULL) : cudaErrorInvalidValue;
    for (size_t i = 0; !error && i < count; i++)
        error = check_guest(&accesses[i].location)
                    ?: pool_visit(pool, pool_set_access, (void *)&accesses[i]);
    return api_return(error);
}
