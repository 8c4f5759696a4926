#include "check/screen/promises.h"

#include "sim/memory/host_guard.h"

#include <string.h>

bool promises_allow(const Object *object, uint64_t tags) {
    uint64_t space = tags & CUSIM_BASE_SPACE;
    return !(tags & ~(CUSIM_BASE_PARAMETER | CUSIM_BASE_RESTRICT | CUSIM_BASE_SPACE)) &&
           space != CUSIM_BASE_SHARED && !(space && object->is_constant);
}

static bool overlap(Extent a, Extent b) {
    return a.start < b.end && b.start < a.end;
}

// Whether what one view wrote is out of bounds for the other.
static bool must_lie_apart(const View *writer, const View *other) {
    uint64_t own = writer->key & CUSIM_BASE_PARAMETER, others = other->key & CUSIM_BASE_PARAMETER;
    return (other->key & CUSIM_BASE_SPACE) == CUSIM_BASE_CACHED ||
           (own && others && own != others && (writer->key | other->key) & CUSIM_BASE_RESTRICT);
}

#define FOR_EACH_VIEW(view, workers)                             \
    for (const Worker *view##_worker = (workers); view##_worker; \
         view##_worker = view##_worker->next)                    \
        for (const View *view = view##_worker->global_views; view; (view) = (view)->next)

// Most objects are seen with one set of tags, or are never written.
static bool is_in_question(const View *view) {
    return view->may_write && view->shadow->has_several_tags;
}

bool promises_are_kept(const Worker *workers) {
    FOR_EACH_VIEW(writer, workers) {
        FOR_EACH_VIEW(other, is_in_question(writer) ? workers : NULL)
        if (other->shadow == writer->shadow && must_lie_apart(writer, other) &&
            (overlap(writer->touched[1], other->touched[0]) ||
             overlap(writer->touched[1], other->touched[1])))
            return false;
    }
    return true;
}

typedef struct Scan {
    const Worker *workers;
    bool found;
} Scan;

static bool is_shared_pointer(const Worker *workers, uintptr_t word) {
    for (const Worker *worker = workers; worker; worker = worker->next)
        for (const View *view = worker->shared_views; view; view = view->next)
            if (view->size && word - view->start <= view->size)
                return true;
    return false;
}

static void scan_chunk(const Shadow *shadow, Extent bytes, void *context) {
    Scan *scan = context;
    for (size_t at = bytes.start; at + sizeof(void *) <= bytes.end; at += sizeof(void *)) {
        const void *word;
        memcpy((void *)&word, shadow->object->bytes + at, sizeof word);
        if (zone_holds(ZONE_SHARED, word))
            scan->found |= is_shared_pointer(scan->workers, (uintptr_t)word);
    }
}

bool promises_leave_shared_pointer(const Launch *launch, const Worker *workers,
                                   const Shadow *shadows) {
    Scan scan = {.workers = workers};
    if (launch->kernel->shared_count || launch->dynamic_shared)
        for (const Shadow *shadow = shadows; shadow; shadow = shadow->next)
            shadow_visit_written(shadow, scan_chunk, &scan);
    return scan.found;
}
