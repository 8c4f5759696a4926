#include "check/report/backtrace.h"

#include "sim/report/python_line.h"
#include "sim/report/symbolize.h"

#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

enum { MAX_RUNTIME_FRAMES = 16 };

// Both stay 0 when the runtime is linked into the executable, as in unit tests.
static uintptr_t runtime_start, runtime_size;

static int find_runtime_in(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; *object->dlpi_name && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)backtrace_capture - start < segment->p_memsz) {
            runtime_start = start;
            runtime_size = segment->p_memsz;
        }
    }
    return runtime_size != 0;
}

static void find_runtime(void) {
    dl_iterate_phdr(find_runtime_in, NULL);
}

// The runtime's own frames are left out, so that the few that are kept reach the program's.
Backtrace backtrace_capture(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_runtime);
    void *frames[MAX_RUNTIME_FRAMES + BACKTRACE_FRAMES];
    int count = backtrace(frames, MAX_RUNTIME_FRAMES + BACKTRACE_FRAMES);
    Backtrace trace = {.python_line = python_line()};
    for (int i = 1; i < count && trace.count < BACKTRACE_FRAMES; i++)
        if ((uintptr_t)frames[i] - runtime_start >= runtime_size)
            trace.frames[trace.count++] = frames[i];
    return trace;
}

// What host code calls to launch a kernel. It bears the kernel's line, and not the launch's.
static bool is_stub(const SourceFrame *frame) {
    return strstr(frame->site.name, "__device_stub__") != NULL;
}

static const CusimSite *site_at(const Backtrace *trace, unsigned depth) {
    symbolize_ahead(trace->frames, trace->count);
    for (int i = 0; i < trace->count; i++)
        for (const SourceFrame *frame = symbolize_frames(trace->frames[i]); frame;
             frame = frame->inlined_into)
            if (frame->origin == ORIGIN_PROGRAM && frame->site.line && !is_stub(frame) && !depth--)
                return &frame->site;
    return NULL;
}

const CusimSite *backtrace_site(const Backtrace *trace) {
    return site_at(trace, 0) ?: trace->python_line;
}

void backtrace_add_callers(Finding *finding, const Backtrace *trace) {
    enum { MOST_CALLERS = 3 };
    const CusimSite *site;
    for (unsigned depth = 1; depth <= MOST_CALLERS && (site = site_at(trace, depth)); depth++)
        finding_add(finding, site, "called from here");
}
