#include "cudart/native.h"

#include "cudart/range.h"
#include "sim/device/listener.h"
#include "sim/device/workers.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/peers.h"
#include "sim/report/python_line.h"
#include "sim/report/symbolize.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

enum { NEAR_NULL = 1 << 20, MAX_DEMANDED_ALIGNMENT = 8 };

typedef struct Work {
    Command command;
    NativeCall call;
    const CusimSite *python_line;
    void (*function)(const void *arguments);
    max_align_t arguments[];
} Work;

typedef struct Scratch {
    struct Scratch *next;
    max_align_t bytes[];
} Scratch;

static _Thread_local struct {
    const Work *work;
    Device *device;
    Scratch *scratch;
    jmp_buf *escape;
} running;

static void work_run(const Command *command, Device *device) {
    if (device->fault)
        return;
    jmp_buf escape;
    running.work = (const Work *)command;
    running.device = device;
    running.escape = &escape;
    if (!setjmp(escape))
        running.work->function(running.work->arguments);
    running.escape = NULL;
    while (running.scratch) {
        Scratch *next = running.scratch->next;
        free(running.scratch);
        running.scratch = next;
    }
}

cudaError_t native_submit(NativeCall call, cudaStream_t stream, bool waits,
                          void (*work)(const void *arguments), const void *arguments, size_t size) {
    Stream queue;
    cudaError_t error = api_find_own_stream(stream, &queue);
    unsigned current = device_current()->number;
    if (call.device && call.device != device_current()) {
        native_reject(call, "its handle was made on device %u, and device %u is current",
                      call.device->number, current);
        error = cudaErrorInvalidDevice;
    } else if (api_device_of_stream(stream) != device_current()) {
        native_reject(call, "its stream is not one of device %u, which is current", current);
    }
    if (error)
        return error;
    // The wait fails, and work that would reply to the caller must not get into the graph.
    if (waits && stream_is_captured(queue))
        return (cudaError_t)stream_refuse_capture(queue);
    Work head = {{COMMAND_LIBRARY, sizeof head, work_run}, call, python_line(), work};
    Work *queued = command_copy(&head.command, size);
    memcpy(queued->arguments, arguments, size);
    // Not stream_run: the program's thread may have any rounding mode, and a small stack.
    Status status = stream_submit(queue, &queued->command);
    return (cudaError_t)(status || !waits ? status : stream_synchronize(queue));
}

const char *native_name(const Command *command) {
    return command && command->kind == COMMAND_LIBRARY ? ((const Work *)command)->call.name : NULL;
}

PRINTF_LIKE(5)
static void report(NativeCall call, const CusimSite *python, Kind kind, const void *allocation,
                   const char *format, ...) {
    const CusimSite *site = symbolize_call(call.caller) ?: python;
    char text[REMARK_TEXT_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    Finding finding = {.kind = kind};
    finding_add(&finding, site, "this %s %s", call.name, text);
    if (allocation)
        ANNOUNCE(allocation_named, &finding, allocation);
    finding_report(&finding);
}

#define FORMAT_INTO(text, format)                 \
    char text[REMARK_TEXT_SIZE];                  \
    va_list values;                               \
    va_start(values, format);                     \
    vsnprintf(text, sizeof text, format, values); \
    va_end(values)

void native_reject(NativeCall call, const char *format, ...) {
    if (!device_options()->check)
        return;
    FORMAT_INTO(text, format);
    python_line_note();
    report(call, python_line(), KIND_INVALID_ARGUMENT, NULL, "fails, because %s", text);
}

void native_refuse(NativeCall call, const char *feature) {
    char text[REMARK_TEXT_SIZE];
    snprintf(text, sizeof text, "%s (%s)", feature ?: "", call.name);
    python_line_note();
    report_unsupported(call.caller, feature ? text : call.name);
}

NativeBlasUse *native_blas_use(void) {
    static NativeBlasUse use = {.lock = PTHREAD_MUTEX_INITIALIZER};
    return &use;
}

static _Noreturn void abandon(Kind kind, const void *allocation, const char *text) {
    report(running.work->call, running.work->python_line, kind, allocation, "%s", text);
    if (!device_options()->check)
        device_set_fault(running.device, kind == KIND_MISALIGNED ? STATUS_MISALIGNED_ADDRESS
                                                                 : STATUS_ILLEGAL_ADDRESS);
    longjmp(*running.escape, 1);
}

void native_fail(Kind kind, const char *format, ...) {
    FORMAT_INTO(text, format);
    abandon(kind, NULL, text);
}

static const char *verb_of(const Operand *operand) {
    return operand->use & OPERAND_WRITTEN ? "writes" : "reads";
}

static _Noreturn void refuse_operand(const Operand *operand, size_t span) {
    const char *start = operand->start, *verb = verb_of(operand), *name = operand->name;
    Allocation found;
    bool is_live = memory_find(start, &found), freed = is_live && found.is_dormant;
    if ((uintptr_t)start < NEAR_NULL)
        native_fail(KIND_OUT_OF_BOUNDS, "%s %s through a null pointer", verb, name);
    if (!is_live && !memory_is_reserved(start))
        native_fail(KIND_HOST_POINTER,
                    "%s %s in host memory that is not managed, pinned or registered", verb, name);
    if (!is_live && !memory_find_nearest(start, &found, &freed))
        native_fail(KIND_OUT_OF_BOUNDS, "%s %s in device memory, outside every allocation", verb,
                    name);

    char shape[128] = "", text[REMARK_TEXT_SIZE];
    if (operand->lines > 1 && operand->pitch && operand->pitch != operand->length)
        snprintf(shape, sizeof shape, ", as %zu runs of %zu elements that start %zu apart",
                 operand->lines, operand->length, operand->pitch);
    ptrdiff_t first = (ptrdiff_t)((uintptr_t)start - (uintptr_t)found.base);
    snprintf(text, sizeof text, "%s %s%s, in %zu bytes from offset %td of %s of %zu bytes", verb,
             name, shape, span, first, freed ? "a freed allocation" : "an allocation", found.size);
    bool fits = is_live && span <= found.size - (size_t)first;
    abandon(freed  ? KIND_USE_AFTER_FREE
            : fits ? KIND_READ_ONLY
                   : KIND_OUT_OF_BOUNDS,
            found.base, text);
}

// From `start` to the end of the last run, or SIZE_MAX.
static size_t span_of_operand(const Operand *operand) {
    size_t span;
    bool overflows =
        __builtin_mul_overflow(operand->pitch ? operand->lines - 1 : 0, operand->pitch, &span) ||
        __builtin_add_overflow(span, operand->offset, &span) ||
        __builtin_add_overflow(span, operand->length, &span) ||
        __builtin_mul_overflow(span, operand->element, &span);
    return overflows ? SIZE_MAX : span;
}

static bool device_can_use(const Operand *operand, size_t span) {
    Allocation found;
    enum cudaMemoryType type;
    if (range_find(operand->start, span, &found) && (found.kind == MEMORY_HEAP || found.is_dormant))
        return !found.is_dormant;
    return range_classify(operand->start, span,
                          operand->use & OPERAND_WRITTEN ? ACCESS_WRITE : ACCESS_READ, &type) &&
           (type != cudaMemoryTypeUnregistered || device_options()->pageable_memory);
}

void *native_reach(const Operand *operand) {
    if (operand->length && (operand->lines || !operand->pitch)) {
        size_t span = span_of_operand(operand), alignment = operand->element & -operand->element;
        if (!device_can_use(operand, span))
            refuse_operand(operand, span);
        Allocation found;
        if (peers_refuse(running.device, operand->start, operand->use & OPERAND_WRITTEN, &found))
            native_fail(
                KIND_PEER_ACCESS, "%s %s in memory of device %u that is not open to device %u",
                verb_of(operand), operand->name, found.device->number, running.device->number);
        if (alignment > MAX_DEMANDED_ALIGNMENT)
            alignment = MAX_DEMANDED_ALIGNMENT;
        if ((uintptr_t)operand->start % alignment)
            native_fail(KIND_MISALIGNED, "%s %s at an address that is not a multiple of %zu",
                        verb_of(operand), operand->name, alignment);
        ANNOUNCE(operand_reached, running.work->call.name, operand);
    }
    return host_guard_unguarded(operand->start);
}

void *native_scratch(size_t count, size_t element) {
    size_t size;
    bool overflows = __builtin_mul_overflow(count, element, &size) ||
                     __builtin_add_overflow(size, sizeof(Scratch), &size);
    Scratch *scratch = report_unless_allocated(overflows ? NULL : calloc(1, size));
    scratch->next = running.scratch;
    running.scratch = scratch;
    return scratch->bytes;
}

typedef struct Sharing {
    void (*job)(const void *data, size_t index);
    const void *data;
    size_t count;
    atomic_size_t next;
} Sharing;

static void take_jobs(void *argument) {
    Sharing *sharing = argument;
    bool was_admitted = host_guard_admit(true);
    for (size_t index; (index = sharing->next++) < sharing->count;)
        sharing->job(sharing->data, index);
    host_guard_admit(was_admitted);
}

void native_share(void (*job)(const void *data, size_t index), const void *data, size_t count) {
    unsigned workers = native_width();
    if (count)
        workers_share(take_jobs, &(Sharing){job, data, count, 0},
                      count < workers ? (unsigned)count : workers);
}

unsigned native_width(void) {
    return device_options()->workers;
}
