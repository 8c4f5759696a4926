#include "driver/context.h"

#include <pthread.h>

// A handle is never given out twice, so a stale one cannot name a new context.
enum { FIRST_HANDLE = 0xc7c0000, HANDLE_STEP = 16, API_VERSION = 3020 };

typedef struct Context {
    struct Context *next;
    ContextId id;
    unsigned flags; // the primary context's are the device's
    unsigned users;
} Context;

// What lies below the top of a thread's stack. The runtime keeps the top.
typedef struct Pushed {
    struct Pushed *below;
    ContextId id;
} Pushed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context primaries[CUSIM_MAX_DEVICES]; // each is the head of its device's list
static ContextId last_round;
static pthread_key_t stack_key;

CUcontext context_handle(ContextId id) {
    return id ? as_pointer(FIRST_HANDLE + (CUdeviceptr)HANDLE_STEP * id) : NULL;
}

static ContextId *current(void) {
    return runtime.device_thread_context();
}

// These three are called with the lock held.

static Context *primary_of(unsigned device) {
    primaries[device].id = context_primary(device);
    return &primaries[device];
}

static bool primary_is_active(unsigned device) {
    return primaries[device].users || runtime.api_holds_primary_context(device);
}

static Outcome find(CUcontext handle, Context **found) {
    uintptr_t wanted = (uintptr_t)(handle ?: context_handle(*current()));
    uintptr_t id = (wanted - FIRST_HANDLE) / HANDLE_STEP;
    unsigned device = context_device((ContextId)id);
    *found = NULL;
    if (wanted % HANDLE_STEP || id - 1 >= last_round + CUSIM_MAX_DEVICES ||
        check_device((CUdevice)device))
        return CUDA_ERROR_INVALID_CONTEXT;
    for (*found = primary_of(device); *found; *found = (*found)->next)
        if ((*found)->id == id && (!context_is_primary((*found)->id) || primary_is_active(device)))
            return CUDA_SUCCESS;
    return CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static Outcome describe(CUcontext handle, Context *copy) {
    pthread_mutex_lock(&lock);
    Context *found;
    Outcome outcome = find(handle, &found);
    *copy = outcome ? (Context){0} : *found;
    pthread_mutex_unlock(&lock);
    return outcome;
}

Outcome context_check(CUcontext context) {
    return describe(context, &(Context){0});
}

// Frees what the context owned, while its device is current.
static Outcome end(ContextId id, bool was_last) {
    Outcome waited = runtime.cudaDeviceSynchronize();
    if (waited == STATUS_NOT_PERMITTED || waited == STATUS_FORKED)
        return waited;
    runtime.library_unload_owned(id);
    runtime.memory_release_owned(id);
    return was_last ? runtime.cudaDeviceReset() : CUDA_SUCCESS;
}

static bool flags_are_valid(unsigned flags) {
    unsigned schedule = flags & CU_CTX_SCHED_MASK;
    return flags_are_within(flags, CU_CTX_FLAGS_MASK) && !(schedule & (schedule - 1));
}

// ---- The stack ----

static void stack_free(void *top) {
    for (Pushed *pushed = top, *below; pushed; pushed = below) {
        below = pushed->below;
        free(pushed);
    }
}

__attribute__((constructor)) static void stack_create_key(void) {
    pthread_key_create(&stack_key, stack_free);
}

static void push(ContextId id) {
    if (*current()) {
        Pushed *pushed = runtime.report_unless_allocated(malloc(sizeof *pushed));
        *pushed = (Pushed){pthread_getspecific(stack_key), *current()};
        pthread_setspecific(stack_key, pushed);
    }
    *current() = id;
}

static void pop(void) {
    Pushed *pushed = pthread_getspecific(stack_key);
    *current() = pushed ? pushed->id : NO_CONTEXT;
    pthread_setspecific(stack_key, pushed ? pushed->below : NULL);
    free(pushed);
}

Outcome on_cuCtxPushCurrent_v2(CUcontext context) {
    Context found;
    Outcome outcome = context ? describe(context, &found) : CUDA_ERROR_INVALID_VALUE;
    if (!outcome)
        push(found.id);
    return outcome;
}

Outcome on_cuCtxPopCurrent_v2(CUcontext *context) {
    if (context)
        *context = context_handle(*current());
    if (!*current())
        return CUDA_ERROR_INVALID_CONTEXT;
    pop();
    return CUDA_SUCCESS;
}

Outcome on_cuCtxSetCurrent(CUcontext context) {
    if (!context) {
        pop();
        return CUDA_SUCCESS;
    }
    Context found;
    Outcome outcome = describe(context, &found);
    if (!outcome)
        *current() = found.id;
    return outcome;
}

Outcome on_cuCtxGetCurrent(CUcontext *context) {
    return ANSWER(context, context_handle(*current()));
}

// ---- Created contexts ----

Outcome on_cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    if (!context || !flags_are_valid(flags))
        return CUDA_ERROR_INVALID_VALUE;
    if (check_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    Context *made = runtime.report_unless_allocated(malloc(sizeof *made));
    pthread_mutex_lock(&lock);
    Context *primary = primary_of((unsigned)device);
    last_round += CUSIM_MAX_DEVICES;
    *made = (Context){primary->next, last_round + primary->id, flags, 1};
    primary->next = made;
    *context = context_handle(made->id);
    push(made->id);
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

Outcome on_cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count,
                          unsigned flags, CUdevice device) {
    return affinities && count > 0 ? CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY
                                   : on_cuCtxCreate_v2(context, flags, device);
}

Outcome on_cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *more, unsigned flags,
                          CUdevice device) {
    if (more && more->cigParams)
        call_refuse("graphics and external resources (cuCtxCreate)");
    return on_cuCtxCreate_v3(context, more ? more->execAffinityParams : NULL,
                             more ? more->numExecAffinityParams : 0, flags, device);
}

// Destroys it if `at_once`, and else when its last user goes.
static Outcome leave(CUcontext context, bool at_once) {
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    Context *found;
    Outcome outcome = find(context, &found);
    if (!outcome && context_is_primary(found->id))
        outcome = CUDA_ERROR_INVALID_CONTEXT;
    if (outcome || (!at_once && --found->users)) {
        pthread_mutex_unlock(&lock);
        return outcome;
    }
    unsigned device = context_device(found->id);
    Context *before = primary_of(device);
    while (before->next != found)
        before = before->next;
    before->next = found->next;
    bool was_last = !primaries[device].next && !primary_is_active(device);
    pthread_mutex_unlock(&lock);
    ContextId id = found->id;
    free(found);
    if (*current() == id)
        pop();
    return ON_DEVICE((CUdevice)device, end(id, was_last));
}

Outcome on_cuCtxDestroy_v2(CUcontext context) {
    return leave(context, true);
}

Outcome on_cuCtxAttach(CUcontext *context, unsigned flags) {
    pthread_mutex_lock(&lock);
    Context *found;
    Outcome outcome = context && !flags ? find(NULL, &found) : CUDA_ERROR_INVALID_VALUE;
    if (!outcome) {
        found->users++;
        *context = context_handle(found->id);
    }
    pthread_mutex_unlock(&lock);
    return outcome;
}

Outcome on_cuCtxDetach(CUcontext context) {
    Context found;
    return context && !describe(context, &found) && context_is_primary(found.id)
               ? on_cuDevicePrimaryCtxRelease_v2((CUdevice)context_device(found.id))
               : leave(context, false);
}

// ---- The primary context ----

static CUcontext primary_handle(CUdevice device) {
    return context_handle(context_primary((unsigned)device));
}

Outcome on_cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    Outcome outcome = check_device(device) ?: ANSWER(context, primary_handle(device));
    pthread_mutex_lock(&lock);
    if (!outcome)
        primaries[device].users++;
    pthread_mutex_unlock(&lock);
    return outcome;
}

Outcome on_cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    pthread_mutex_lock(&lock);
    Outcome outcome = check_device(device)
                          ?: (primaries[device].users ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT);
    if (!outcome)
        primaries[device].users--;
    bool stays = outcome || primary_is_active((unsigned)device);
    pthread_mutex_unlock(&lock);
    return stays ? outcome : on_cuDevicePrimaryCtxReset_v2(device);
}

static bool primary_is_alone(CUdevice device) {
    pthread_mutex_lock(&lock);
    bool is_alone = !primaries[device].next;
    pthread_mutex_unlock(&lock);
    return is_alone;
}

Outcome on_cuDevicePrimaryCtxReset_v2(CUdevice device) {
    return ON_DEVICE(device, end(context_primary((unsigned)device), primary_is_alone(device)));
}

Outcome on_cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    return ON_DEVICE(device, runtime.cudaSetDeviceFlags(flags));
}

Outcome on_cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
    return check_device(device)
               ?: ANSWER(flags, (unsigned)runtime.device_at((unsigned)device)->settings[SETTING_FLAGS])
               ?: ANSWER(active, !context_check(primary_handle(device)));
}

// ---- Questions and settings ----

Outcome on_cuCtxGetDevice(CUdevice *device) {
    return on_cuCtxGetDevice_v2(device, NULL);
}

Outcome on_cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    Context found;
    return describe(context, &found) ?: ANSWER(device, (CUdevice)context_device(found.id));
}

Outcome on_cuCtxGetId(CUcontext context, unsigned long long *id) {
    Context found;
    return describe(context, &found) ?: ANSWER(id, found.id);
}

Outcome on_cuCtxGetApiVersion(CUcontext context, unsigned *version) {
    return context_check(context) ?: ANSWER(version, API_VERSION);
}

Outcome on_cuCtxGetFlags(unsigned *flags) {
    Context found;
    if (context_is_primary(*current()))
        return on_cuDevicePrimaryCtxGetState((CUdevice)context_device(*current()), flags,
                                             &(int){0});
    return describe(NULL, &found) ?: ANSWER(flags, found.flags);
}

Outcome on_cuCtxSetFlags(unsigned flags) {
    if (context_is_primary(*current()))
        return runtime.cudaSetDeviceFlags(flags);
    pthread_mutex_lock(&lock);
    Context *found;
    Outcome outcome = flags_are_valid(flags) ? find(NULL, &found) : CUDA_ERROR_INVALID_VALUE;
    if (!outcome)
        found->flags = flags;
    pthread_mutex_unlock(&lock);
    return outcome;
}

Outcome on_cuCtxSynchronize(void) {
    return runtime.cudaDeviceSynchronize();
}

Outcome on_cuCtxSynchronize_v2(CUcontext context) {
    CUdevice device = 0;
    return on_cuCtxGetDevice_v2(&device, context) ?: ON_DEVICE(device, on_cuCtxSynchronize());
}

Outcome on_cuCtxGetLimit(size_t *value, CUlimit limit) {
    return runtime.cudaDeviceGetLimit(value, (enum cudaLimit)limit);
}

Outcome on_cuCtxSetLimit(CUlimit limit, size_t value) {
    return runtime.cudaDeviceSetLimit((enum cudaLimit)limit, value);
}

Outcome on_cuCtxGetCacheConfig(CUfunc_cache *config) {
    return runtime.cudaDeviceGetCacheConfig((enum cudaFuncCache *)config);
}

Outcome on_cuCtxSetCacheConfig(CUfunc_cache config) {
    return runtime.cudaDeviceSetCacheConfig((enum cudaFuncCache)config);
}

Outcome on_cuCtxGetSharedMemConfig(CUsharedconfig *config) {
    return runtime.cudaDeviceGetSharedMemConfig((enum cudaSharedMemConfig *)config);
}

Outcome on_cuCtxSetSharedMemConfig(CUsharedconfig config) {
    return runtime.cudaDeviceSetSharedMemConfig((enum cudaSharedMemConfig)config);
}

Outcome on_cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    return runtime.cudaDeviceGetStreamPriorityRange(least, greatest);
}

Outcome on_cuCtxResetPersistingL2Cache(void) {
    return runtime.cudaCtxResetPersistingL2Cache();
}

Outcome on_cuCtxGetExecAffinity(CUexecAffinityParam *affinity, CUexecAffinityType type) {
    (void)type;
    return affinity ? CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY : CUDA_ERROR_INVALID_VALUE;
}

// A device is not its own peer.
Outcome on_cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    CUdevice device = 0;
    Outcome outcome =
        peer && !flags ? on_cuCtxGetDevice_v2(&device, peer) : CUDA_ERROR_INVALID_VALUE;
    outcome = outcome ?: runtime.cudaDeviceEnablePeerAccess(device, 0);
    return outcome == cudaErrorInvalidDevice ? CUDA_ERROR_PEER_ACCESS_UNSUPPORTED : outcome;
}

Outcome on_cuCtxDisablePeerAccess(CUcontext peer) {
    CUdevice device = 0;
    return on_cuCtxGetDevice_v2(&device, peer) ?: runtime.cudaDeviceDisablePeerAccess(device);
}
