#include "check/state/host_threads.h"

#include "base/elf_file.h"
#include "base/hash.h"
#include "check/state/timeline.h"
#include "settings/options.h"
#include "sim/report/report.h"

#include <fnmatch.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

// Keys that share a slot order more than they should, which can only hide a race.
enum { SLOTS = 1 << 16 };

bool cusim_check_host_is_watched;

static Handover *slots; // null if threads count as one
static pthread_key_t ending;

static Handover *slot_of(uintptr_t key) {
    return &slots[hash_word(key, 0) % SLOTS];
}

void host_threads_release(uintptr_t key) {
    if (slots)
        timeline_release(slot_of(key));
}

void host_threads_acquire(uintptr_t key) {
    if (slots)
        timeline_acquire(slot_of(key));
}

void host_threads_spawn(uintptr_t key) {
    timeline_count_threads(1);
    host_threads_release(key);
}

// A team counts as one thread. Its members live on, but do nothing until they start again.
static const char in_team, alone;

void host_threads_start(uintptr_t key) {
    if (slots && timeline_enter_thread())
        pthread_setspecific(ending, key <= HOST_KEY_OPAQUE ? &in_team : &alone);
    host_threads_acquire(key);
}

void host_threads_end_team(void) {
    timeline_count_threads(-1);
    host_threads_acquire(HOST_KEY_TEAM);
}

static void end_thread(void *role) {
    host_threads_release((uintptr_t)pthread_self());
    timeline_leave_thread();
    timeline_count_threads(role == &alone ? -1 : 0);
}

// ---- The C library's functions that call back ----

typedef struct Start {
    void *(*run)(void *);
    void *argument;
} Start;

static void *start_thread(void *record) {
    Start start = *(Start *)record;
    host_threads_start((uintptr_t)record);
    free(record);
    return start.run(start.argument);
}

int cusim_check_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*run)(void *), void *argument) {
    if (!slots)
        return pthread_create(thread, attributes, run, argument);
    Start *start = report_unless_allocated(malloc(sizeof *start));
    *start = (Start){run, argument};
    host_threads_spawn((uintptr_t)start);
    int error = pthread_create(thread, attributes, start_thread, start);
    if (error)
        free(start);
    return error;
}

typedef struct Once {
    pthread_once_t *control;
    void (*run)(void);
} Once;

static _Thread_local Once next_once;

static void run_once(void) {
    Once once = next_once;
    once.run();
    host_threads_release((uintptr_t)once.control);
}

int cusim_check_pthread_once(pthread_once_t *once, void (*run)(void)) {
    if (!slots)
        return pthread_once(once, run);
    next_once = (Once){once, run};
    int error = pthread_once(once, run_once);
    host_threads_acquire((uintptr_t)once);
    return error;
}

// ---- Whether all of the program is seen ----

static bool is_among(const char *name, const char *patterns) {
    return fnmatch(patterns, name, FNM_EXTMATCH) == 0;
}

static int is_unknown_library(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size, (void)unused;
    return !is_among(basename(file->dlpi_name),
                     "?(linux-vdso*|ld-*|lib@(c|m|dl|rt|pthread|stdc++|gcc_s|atomic|omp|nvrtc|"
                     "cu@(sim|da|dart|blas|blasLt|fft|rand|sparse)).so*)");
}

// The symbol table names the source of each object, and each of cusim's has a mark.
static bool executable_is_all_cuda(void) {
    ElfFile file = elf_file_open("/proc/self/exe");
    ElfSymbols symbols = elf_file_symbols(&file, SHT_SYMTAB);
    size_t sources = 0, marks = 0;
    for (const Elf64_Sym *symbol = symbols.items; symbol != symbols.items + symbols.count;
         symbol++) {
        const char *name = elf_symbols_name(&symbols, symbol);
        marks += strcmp(name, HOST_WATCHED_MARK) == 0;
        sources +=
            ELF64_ST_TYPE(symbol->st_info) == STT_FILE &&
            !is_among(
                name,
                "?(*.o|*.oS|crtstuff.c|offloadstuff.c|crtfastmath.c|elf-init.c|abi-note.c|null)");
    }
    elf_file_close(&file);
    return marks && sources == marks;
}

bool host_threads_begin(void) {
    Options options;
    options_read(&options);
    cusim_check_host_is_watched = options.check;
    if (options.check && !dl_iterate_phdr(is_unknown_library, NULL) && executable_is_all_cuda() &&
        pthread_key_create(&ending, end_thread) == 0) {
        slots = report_unless_allocated(calloc(SLOTS, sizeof *slots));
        timeline_tell_threads_apart();
    }
    return options.check;
}
