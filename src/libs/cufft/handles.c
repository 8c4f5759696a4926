// The handles of plans, and what a plan has besides its shape.
#include "libs/cufft/plan.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>

typedef struct Entry {
    cufftHandle handle;
    Plan plan;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *entries;           // a tree of search.h
static cufftHandle last_handle; // none is used twice, so that a destroyed plan stays invalid

static int compare(const void *a, const void *b) {
    cufftHandle x = *(const cufftHandle *)a, y = *(const cufftHandle *)b;
    return (x > y) - (x < y);
}

static Entry *entry_find(NativeCall call, cufftHandle handle, bool removes) {
    pthread_mutex_lock(&lock);
    Entry **node = tfind(&handle, &entries, compare), *entry = node ? *node : NULL;
    if (removes)
        tdelete(&handle, &entries, compare);
    pthread_mutex_unlock(&lock);
    // Destroying a handle of 0, in a destructor, is common and harmless.
    if (!entry && (handle || !removes))
        runtime.native_reject(call, "the plan was never created, or has been destroyed");
    return entry;
}

Plan *plan_find(NativeCall call, cufftHandle handle, bool must_be_made) {
    Entry *entry = entry_find(call, handle, false);
    if (entry && must_be_made && !entry->plan.shape.rank)
        return REJECT(call, NULL, "the plan has been created, but not made");
    return entry ? &entry->plan : NULL;
}

EXPORTED cufftResult cufftCreate(cufftHandle *handle) {
    if (!handle)
        return REJECT(THIS_CALL, CUFFT_INVALID_VALUE, "handle is null");
    if (runtime.api_check_visible())
        return CUFFT_INTERNAL_ERROR;
    Entry *entry = runtime.report_unless_allocated(calloc(1, sizeof *entry));
    entry->plan.device = runtime.device_current();
    pthread_mutex_lock(&lock);
    *handle = entry->handle = last_handle = last_handle % INT_MAX + 1;
    runtime.report_unless_allocated(tsearch(entry, &entries, compare));
    pthread_mutex_unlock(&lock);
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftDestroy(cufftHandle plan) {
    if (plan == CUFFT_PLAN_NULL)
        return CUFFT_SUCCESS;
    Entry *entry = entry_find(THIS_CALL, plan, true);
    cufftResult result = entry ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
    free(entry);
    return result;
}

#define FIND_OR_RETURN(found, handle, must_be_made)           \
    Plan *found = plan_find(THIS_CALL, handle, must_be_made); \
    if (!found)                                               \
    return CUFFT_INVALID_PLAN

EXPORTED cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    FIND_OR_RETURN(found, plan, false);
    found->stream = stream;
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
    FIND_OR_RETURN(found, plan, false);
    // A plan that is made already has its work area, or the lack of one.
    if (!found->shape.rank)
        found->needs_work_area = !autoAllocate;
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea) {
    FIND_OR_RETURN(found, plan, false);
    found->work_area = workArea;
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftGetSize(cufftHandle plan, size_t *workSize) {
    FIND_OR_RETURN(found, plan, true);
    if (!workSize)
        return REJECT(THIS_CALL, CUFFT_INVALID_VALUE, "workSize is null");
    *workSize = found->shape.work_size;
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy,
                                              size_t *workSize) {
    FIND_OR_RETURN(found, plan, true);
    if (policy != CUFFT_WORKAREA_MINIMAL)
        return REJECT(THIS_CALL, CUFFT_NOT_SUPPORTED, "policy is not CUFFT_WORKAREA_MINIMAL");
    found->shape.work_size = 0;
    if (workSize)
        *workSize = 0;
    return CUFFT_SUCCESS;
}

// Both properties only tune NVIDIA's planner, so they are kept and not used.
static cufftResult use_property(NativeCall call, cufftHandle handle, cufftProperty property,
                                long long *value, bool sets) {
    Plan *plan = plan_find(call, handle, false);
    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (property != NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT &&
        property != NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS)
        return REJECT(call, CUFFT_INVALID_VALUE, "%d is not a cufftProperty", property);
    if (!value)
        return REJECT(call, CUFFT_INVALID_VALUE, "returnPtrValue is null");
    if (sets)
        plan->properties[property] = *value;
    *value = plan->properties[property];
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long value) {
    return use_property(THIS_CALL, plan, property, &value, true);
}

EXPORTED cufftResult cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long *value) {
    return use_property(THIS_CALL, plan, property, value, false);
}

EXPORTED cufftResult cufftResetPlanProperty(cufftHandle plan, cufftProperty property) {
    return use_property(THIS_CALL, plan, property, &(long long){0}, true);
}

EXPORTED cufftResult cufftGetVersion(int *version) {
    if (version)
        *version = CUFFT_VERSION;
    return CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
    static const int numbers[] = {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
    if (!value)
        return REJECT(THIS_CALL, CUFFT_INVALID_VALUE, "value is null");
    if ((unsigned)type > PATCH_LEVEL)
        return REJECT(THIS_CALL, CUFFT_INVALID_TYPE, "%d is not a libraryPropertyType", type);
    *value = numbers[type];
    return CUFFT_SUCCESS;
}
