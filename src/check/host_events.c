#include "check/host_events.h"

#include "check/race/host_accesses.h"
#include "check/state/host_threads.h"
#include "check/state/timeline.h"
#include "check/validity/host.h"
#include "sim/host/module.h"
#include "sim/memory/host_guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <string.h>

// Pinned and managed allocations have a zone. The rest of what matters lies among the host's own
// memory, so each line of that has a bit in a table, which wraps around and is never cleared.
enum { LINE = 64, LINES_IN_WORD = 64, WORDS = 1 << 22 };

static _Atomic uint64_t *marks; // null unless this is a checked run
static _Atomic bool has_registered;

static void mark(Span span) {
    for (uintptr_t line = span.first / LINE; marks && line <= span.last / LINE; line++)
        marks[line / LINES_IN_WORD % WORDS] |= (uint64_t)1 << line % LINES_IN_WORD;
}

static inline bool is_marked(const void *address) {
    uintptr_t line = (uintptr_t)address / LINE;
    return marks[line / LINES_IN_WORD % WORDS] >> line % LINES_IN_WORD & 1;
}

void host_events_start(void) {
    if (!host_threads_begin())
        return;
    marks = report_unless_allocated(calloc(WORDS, sizeof *marks));
    module_hears_of_stand_in = mark;
}

void host_events_watch(const Allocation *allocation) {
    if (allocation->kind == MEMORY_REGISTERED)
        has_registered = true;
    if (allocation->kind == MEMORY_REGISTERED || allocation->kind == MEMORY_MANAGED_VARIABLE)
        mark(span_of(allocation->base, allocation->size));
}

// Only a part of a buffer may be registered.
static inline bool may_matter(const void *address, size_t size) {
    return zone_holds(ZONE_HOST, address) || is_marked(address) || (size > LINE && has_registered);
}

static bool is_shared(const void *address) {
    return may_matter(address, 1) && objects_find((uintptr_t)address);
}

// A host function that synchronises may be holding its stream back for the host.
static void acquire(const void *key) {
    host_threads_acquire((uintptr_t)key);
    if (timeline_own_host_function())
        host_accesses_publish();
}

// The pinned or managed allocation that an instruction last reached, or came near. Threads share
// these, since a library that dlopen loads has little room for thread-locals.
typedef struct Reach {
    const Object *_Atomic object;
    const void *_Atomic strayed; // the instruction, once it has been reported
} Reach;

static inline Reach *reach_of(const void *place) {
    enum { REACHES = 1024, BYTES_OF_CODE = 8 };
    static Reach reaches[REACHES];
    return &reaches[(uintptr_t)place / BYTES_OF_CODE % REACHES];
}

static inline bool is_inside(const Object *object, const void *address, size_t size) {
    return object && object_holds(object, (uintptr_t)address, size);
}

static void check_bounds(const void *address, size_t size, bool writes, const void *place) {
    enum { NEAR = 256 };
    Reach *reach = reach_of(place);
    if (is_inside(reach->object, address, size))
        return;
    uintptr_t at = (uintptr_t)address;
    const Object *object = objects_find(at) ?: objects_find_in((Span){at - NEAR, at + NEAR});
    if (object && object != reach->object) {
        reach->object = object;
        reach->strayed = NULL;
    }
    if (!is_inside(object, address, size) && atomic_exchange(&reach->strayed, place) != place)
        host_stray(object, address, size, writes);
}

static void note_access(const void *address, size_t size, bool writes, const void *place) {
    static _Thread_local const Object *known;
    Span span = span_of(address, size);
    if (zone_holds(ZONE_HOST, address)) {
        check_bounds(address, size, writes, place);
    } else if (!(known && object_holds(known, span.first, 1))) {
        const Object *found = objects_find(span.first) ?: objects_find_in(span);
        const CusimVariable *variable = found ? NULL : module_find_stand_in(address);
        if (variable)
            host_use_variable(variable);
        if (!found || !found->always_defined)
            return;
        known = found;
        span.first = span.first > found->base ? span.first : found->base;
    }
    host_accesses_note(span, writes, place);
}

// A program may have its own operator new, whose blocks malloc knows nothing of.
static bool new_calls_malloc(void) {
    Dl_info place;
    return dladdr(dlsym(RTLD_DEFAULT, "_Znwm"), &place) && strstr(place.dli_fname, "libstdc++") &&
           dladdr(dlsym(RTLD_DEFAULT, "_Znam"), &place) && strstr(place.dli_fname, "libstdc++");
}

static void note_discard(HostEvent event, const void *address, size_t size) {
    static _Atomic enum { UNKNOWN, NO, YES } sizes_deletes;
    if (!has_registered || !address || !size || memory_is_reserved(address))
        return;
    if (sizes_deletes == UNKNOWN)
        sizes_deletes = new_calls_malloc() ? YES : NO;
    if (event == HOST_FREE || (event == HOST_DELETE && sizes_deletes == YES))
        size = malloc_usable_size((void *)address) ?: 1;
    host_discard(span_of(address, size));
}

static void route(HostEvent event, const void *address, size_t size, const void *place) {
    switch (event) {
    case HOST_READ:
    case HOST_WRITE:
        note_access(address, size, event == HOST_WRITE, place);
        break;
    case HOST_POLL:
    case HOST_RELAXED_POLL:
        if (is_shared(address))
            timeline_see_all_begun();
        if (event == HOST_POLL)
            acquire(address);
        break;
    case HOST_SIGNAL:
    case HOST_RELAXED_SIGNAL:
        if (is_shared(address))
            host_accesses_publish();
        if (event == HOST_SIGNAL)
            host_threads_release((uintptr_t)address);
        break;
    case HOST_ACQUIRE:
        acquire(address);
        break;
    case HOST_RELEASE:
        host_threads_release((uintptr_t)address);
        break;
    case HOST_SPAWN:
        host_threads_spawn((uintptr_t)address);
        break;
    case HOST_START:
        host_threads_start((uintptr_t)address);
        break;
    case HOST_END_TEAM:
        host_threads_end_team();
        break;
    case HOST_UNSEEN:
        timeline_count_threads_as_one();
        break;
    case HOST_FREE:
    case HOST_DELETE:
    case HOST_DISCARD:
        note_discard(event, address, size);
        break;
    }
}

// It may be reached again from within, through a signal handler or the program's own malloc.
__attribute__((noinline)) static void take(HostEvent event, const void *address, size_t size,
                                           const void *place) {
    static _Thread_local bool is_inside;
    if (is_inside || timeline_is_locked_here() || device_was_forked())
        return;
    is_inside = true;
    int saved_errno = errno;
    route(event, address, size, place);
    errno = saved_errno;
    is_inside = false;
}

// The size of a read or a write that failed is negative.
void cusim_check_host(HostEvent event, const void *address, uint64_t size) {
    const void *place = __builtin_return_address(0);
    if (event <= HOST_WRITE && (!may_matter(address, size) || (int64_t)size <= 0 ||
                                (zone_holds(ZONE_HOST, address) && timeline_is_quiet() &&
                                 is_inside(reach_of(place)->object, address, size))))
        return;
    take(event, address, size, place);
}
