#include "check/validity/host.h"

#include "base/pages.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "check/state/timeline.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/report/python_line.h"

#include <stdlib.h>
#include <string.h>

static void submit(Finding *finding, const Object *object) {
    if (object) {
        Subject subject = subject_of(object, NULL, object->base, 1);
        describe_add_history(finding, &subject);
    }
    if (current_thread) {
        finding_add(finding, NULL, "called by %s", thread_name(current_thread).text);
        describe_submit_in_kernel(current_thread, finding, NULL);
        return;
    }
    findings_add(finding, NULL);
    findings_flush();
}

static const CusimSite *calling_line(void) {
    if (current_thread)
        return current_thread->site;
    Backtrace trace = backtrace_capture();
    return backtrace_site(&trace);
}

static bool is_freed(const Object *object) {
    return object && !object_size(object);
}

void host_refused_release(const void *pointer, bool is_queued) {
    const Object *object = objects_find((uintptr_t)pointer);
    bool again = is_queued || is_freed(object);
    Finding finding = {.kind = again ? KIND_DOUBLE_FREE : KIND_INVALID_FREE};
    if (!object) {
        finding_add(&finding, calling_line(), "this frees memory that CUDA did not allocate");
    } else {
        Subject whole = subject_of(object, NULL, object->base, object_extent(object));
        size_t offset = (uintptr_t)pointer - object->base;
        if (again)
            finding_add(&finding, calling_line(), "this frees %s again",
                        describe_subject(&whole).text);
        else if (offset)
            finding_add(&finding, calling_line(), "this frees a pointer %zu bytes into %s", offset,
                        describe_subject(&whole).text);
        else
            finding_add(&finding, calling_line(), "this is not the function that frees %s",
                        describe_subject(&whole).text);
    }
    submit(&finding, object);
}

void host_refused_transfer(const void *start, size_t size, bool writes) {
    const Object *object = objects_find((uintptr_t)start);
    if (!object && memory_is_reserved(start))
        object = objects_find((uintptr_t)start - 1);
    Finding finding = {.kind = is_freed(object) ? KIND_USE_AFTER_FREE : KIND_OUT_OF_BOUNDS};
    const char *verb = writes ? "writes" : "reads";
    if (object && object_holds(object, (uintptr_t)start, size))
        return; // refused for another reason, which the error code gives
    if (object) {
        Subject subject = subject_of(object, NULL, (uintptr_t)start, size);
        finding_add(&finding, calling_line(), "this %s %s", verb, describe_subject(&subject).text);
    } else {
        finding_add(&finding, calling_line(), "this %s %zu bytes %s", verb, size,
                    !start                      ? "through a null pointer"
                    : memory_is_reserved(start) ? "of device memory, outside every allocation"
                                                : "of host memory, not all of which exist");
    }
    submit(&finding, object);
}

void host_misuse_call(Kind kind, const char *text, const void *memory) {
    Finding finding = {.kind = kind};
    finding_add(&finding, calling_line(), "%s", text);
    submit(&finding, objects_find((uintptr_t)memory));
}

// Queued work gets time to finish with the memory, so that the run can go on.
void host_discard(Span span) {
    Object *object = objects_find_in(span);
    if (!object || object->memory != MEMORY_REGISTERED || object->was_discarded)
        return;
    object->was_discarded = true;
    Finding finding = {.kind = KIND_USE_AFTER_FREE};
    finding_add(&finding, calling_line(),
                "this frees memory of which %zu bytes are still registered with the device; call "
                "cudaHostUnregister first",
                object_extent(object));
    if (!timeline_own_host_function())
        tasks_wait_until_idle(10000000000);
    submit(&finding, object);
}

// Freed memory gets its pages back, so that the run can go on.
void host_stray(const Object *object, const void *start, size_t size, bool writes) {
    Finding finding = {.kind = is_freed(object) ? KIND_USE_AFTER_FREE : KIND_OUT_OF_BOUNDS};
    Subject subject = object ? subject_of(object, NULL, (uintptr_t)start, size) : (Subject){0};
    finding_add(&finding, calling_line(), "the host %s %s", writes ? "writes" : "reads",
                object ? describe_subject(&subject).text
                       : "pinned or managed memory outside every allocation");
    submit(&finding, object);
    if (!is_freed(object))
        return;
    Pages pages = pages_around(object->bytes, object_extent(object));
    if (!pages_are_mapped(pages.start, pages.size))
        host_guard_map(pages.start, pages.size);
}

void host_use_variable(const CusimVariable *variable) {
    const CusimSite *site = calling_line();
    if (findings_count_again((FindingKey){KIND_DEVICE_POINTER, SEVERITY_ERROR, .site = site}))
        return;
    Finding finding = {.kind = KIND_DEVICE_POINTER};
    finding_add(&finding, site,
                "the host uses the device's variable %s, and reaches only a stand-in that kernels "
                "never see; use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or make it __managed__",
                variable->name);
    submit(&finding, NULL);
}

// The access is then allowed, so that the run can go on.
void host_fault(void *address, const Fault *fault) {
    Backtrace trace = {0};
    // A trace holds return addresses, which lie just past their instructions.
    for (; trace.count < fault->frame_count && trace.count < BACKTRACE_FRAMES; trace.count++)
        trace.frames[trace.count] = (char *)fault->frames[trace.count] + (trace.count == 0);
    const Object *object = objects_find((uintptr_t)address);
    Finding finding = {.kind = KIND_DEVICE_POINTER};
    Subject subject = object ? subject_of(object, NULL, (uintptr_t)address, 1) : (Subject){0};
    finding_add(&finding, backtrace_site(&trace), HOST_TOUCHES_DEVICE_MEMORY,
                object ? describe_subject(&subject).text : "device memory");
    submit(&finding, object);
    // Mapped memory may be in pieces, which cannot be lifted as one.
    if (object && !is_freed(object) && object->memory != MEMORY_MAPPED)
        host_guard_lift(host_guard_as_known(object->bytes), object_extent(object));
    else
        host_guard_lift(address, 1);
}

// Like CUDA's own, a thread's last error can be read later. One that the next replaces cannot be.
typedef struct IgnoredError {
    const char *name, *meaning; // null for none
    Backtrace trace;
    struct IgnoredError *next;
} IgnoredError;

static pthread_mutex_t ignored_lock = PTHREAD_MUTEX_INITIALIZER;
static IgnoredError *ignored_errors;
static _Thread_local IgnoredError *own_error;

// Python's packages raise an exception for each error, and leave freeing to the garbage collector,
// which owes nothing at the end. A library that cusim built is judged as ever.
static bool is_left_to_python(const Backtrace *trace) {
    return python_line_has_interpreter() && backtrace_site(trace) == trace->python_line;
}

static void report_ignored(IgnoredError *error) {
    if (!error->name || is_left_to_python(&error->trace))
        return;
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_UNCHECKED_ERROR};
    finding_add(&finding, backtrace_site(&error->trace),
                "this failed with %s (%s), and the program never looked", error->name,
                error->meaning);
    error->name = NULL;
    submit(&finding, NULL);
}

void host_ignore_error(const char *name, const char *meaning) {
    pthread_mutex_lock(&ignored_lock);
    if (!own_error) {
        own_error = report_unless_allocated(calloc(1, sizeof *own_error));
        own_error->next = ignored_errors;
        ignored_errors = own_error;
    }
    report_ignored(own_error);
    own_error->name = name;
    own_error->meaning = meaning;
    own_error->trace = backtrace_capture();
    pthread_mutex_unlock(&ignored_lock);
}

void host_read_error(void) {
    pthread_mutex_lock(&ignored_lock);
    if (own_error)
        own_error->name = NULL;
    pthread_mutex_unlock(&ignored_lock);
}

void host_report_ignored_errors(void) {
    pthread_mutex_lock(&ignored_lock);
    for (IgnoredError *error = ignored_errors; error; error = error->next)
        report_ignored(error);
    pthread_mutex_unlock(&ignored_lock);
}

typedef struct Leak {
    const CusimSite *site;
    Backtrace trace; // of the latest, which the next most likely shares
    size_t count, bytes;
    struct Leak *next;
} Leak;

static bool same_line(const CusimSite *a, const CusimSite *b) {
    return a && b && a->line == b->line && strcmp(a->file, b->file) == 0;
}

static bool same_trace(const Backtrace *a, const Backtrace *b) {
    return a->count == b->count &&
           memcmp(a->frames, b->frames, (size_t)a->count * sizeof(void *)) == 0;
}

static void count_leak(Object *object, void *context) {
    if (object->kind != OBJECT_ALLOCATION || object->memory == MEMORY_REGISTERED)
        return;
    const Backtrace *made = &object->history->made;
    if (object->memory != MEMORY_HEAP && is_left_to_python(made))
        return;
    Leak **at = context;
    while (*at && !same_trace(&(*at)->trace, made))
        at = &(*at)->next;
    const CusimSite *site = *at ? (*at)->site : backtrace_site(made);
    if (!*at)
        for (at = context; *at && !same_line((*at)->site, site);)
            at = &(*at)->next;
    if (!*at)
        *at = report_unless_allocated(calloc(1, sizeof(Leak)));
    (*at)->site = site;
    (*at)->trace = *made;
    (*at)->count++;
    (*at)->bytes += object_size(object);
}

// Many correct programs end without freeing, so only a line that leaks again and again is an error.
void host_report_leaks(void) {
    Leak *leaks = NULL;
    objects_visit_live(count_leak, &leaks);
    for (Leak *leak = leaks, *next; leak; leak = next) {
        next = leak->next;
        Finding finding = {.severity = leak->count > 1 ? SEVERITY_ERROR : SEVERITY_WARNING,
                           .kind = KIND_LEAK};
        if (leak->count > 1)
            finding_add(&finding, leak->site,
                        "%zu allocations made here, of %zu bytes in all, were never freed",
                        leak->count, leak->bytes);
        else
            finding_add(&finding, leak->site, "the %zu bytes allocated here were never freed",
                        leak->bytes);
        findings_add(&finding, NULL);
        free(leak);
    }
}
