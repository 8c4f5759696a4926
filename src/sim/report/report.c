#include "sim/report/report.h"

#include "abi/ledger.h"
#include "base/remark.h"
#include "sim/report/output.h"
#include "sim/report/python_line.h"
#include "sim/report/status_line.h"
#include "sim/report/symbolize.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct Reported {
    struct Reported *next;
    Kind kind;
    uint32_t line, column;
    char file[];
} Reported;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t never_released = PTHREAD_MUTEX_INITIALIZER;
static Reported *reported;
static const FindingSink *sink;
// Ids, since a child of fork inherits these and is not to blame.
static _Atomic pid_t process_in_error, thread_with_last_word;

void finding_add(Finding *finding, const CusimSite *site, const char *format, ...) {
    if (finding->remark_count == FINDING_MAX_REMARKS)
        return;
    Remark *remark = &finding->remarks[finding->remark_count++];
    remark->site = site ? *site : (CusimSite){0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark->text, sizeof remark->text, format, arguments);
    va_end(arguments);
}

static FILE *kept_stderr;

// The variable comes from tools/python/cusim_clients/pytest.py. It may be inherited by a process in
// which that descriptor is another file.
static void open_kept_stderr(void) {
    const char *text = getenv("CUSIM_INTERNAL_STDERR");
    char *end;
    int descriptor = text ? (int)strtol(text, &end, 10) : -1;
    struct stat file;
    if (!text || fstat(descriptor, &file) != 0 || file.st_dev != strtoull(end, &end, 10) ||
        file.st_ino != strtoull(end, &end, 10))
        return;
    kept_stderr = fdopen(descriptor, "w");
    if (kept_stderr)
        setvbuf(kept_stderr, NULL, _IONBF, 0);
}

FILE *report_stream(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_kept_stderr);
    return kept_stderr ? kept_stderr : stderr;
}

bool report_goes_to_terminal(void) {
    return stream_is_terminal(report_stream());
}

static void take_stream(void) {
    flockfile(report_stream());
    status_line_erase();
}

static const char *file_of(const CusimSite *site) {
    return site->file ? site->file : "";
}

static bool was_reported(Kind kind, const CusimSite *site) {
    for (const Reported *old = reported; old; old = old->next)
        if (old->line == site->line && old->column == site->column && old->kind == kind &&
            strcmp(old->file, file_of(site)) == 0)
            return true;
    return false;
}

static void remember(Kind kind, const CusimSite *site) {
    size_t size = strlen(file_of(site)) + 1;
    Reported *entry = report_unless_allocated(malloc(sizeof *entry + size));
    *entry = (Reported){reported, kind, site->line, site->column};
    memcpy(entry->file, file_of(site), size);
    reported = entry;
}

bool finding_is_known(Kind kind, const CusimSite *site) {
    if (sink)
        return site && sink->count_again(kind, site);
    pthread_mutex_lock(&lock);
    bool known = site && was_reported(kind, site);
    pthread_mutex_unlock(&lock);
    return known;
}

static void print_note(const Remark *remark) {
    remark_print(report_stream(), &remark->site, REMARK_NOTE, NULL, remark->text);
}

void finding_print_as_notes(const Finding *finding, bool with_excerpt) {
    take_stream();
    for (unsigned i = 0; i < finding->remark_count; i++) {
        print_note(&finding->remarks[i]);
        if (i == 0 && with_excerpt)
            remark_print_excerpt(report_stream(), &finding->remarks[i].site);
    }
    funlockfile(report_stream());
}

void finding_print(const Finding *finding) {
    const Remark *first = &finding->remarks[0];
    take_stream();
    bool is_error = finding->severity == SEVERITY_ERROR;
    remark_print(report_stream(), &first->site, is_error ? REMARK_ERROR : REMARK_WARNING,
                 kind_rows[finding->kind].name, first->text);
    remark_print_excerpt(report_stream(), &first->site);
    for (unsigned i = 1; i < finding->remark_count; i++)
        print_note(&finding->remarks[i]);
    funlockfile(report_stream());
}

void finding_report(const Finding *finding) {
    if (sink) {
        sink->take(finding);
        return;
    }
    pthread_mutex_lock(&lock);
    if (finding->severity == SEVERITY_ERROR)
        report_note_error();
    if (!was_reported(finding->kind, &finding->remarks[0].site)) {
        bool is_first = !reported;
        remember(finding->kind, &finding->remarks[0].site);
        finding_print(finding);
        const char *suppressions = getenv("CUSIM_SUPPRESSIONS");
        if (is_first && suppressions && *suppressions)
            report_message("note: CUSIM_SUPPRESSIONS applies only to checked runs");
    }
    pthread_mutex_unlock(&lock);
}

void report_set_sink(const FindingSink *new_sink) {
    sink = new_sink;
}

void report_flush(void) {
    if (sink)
        sink->flush();
}

void report_note_error(void) {
    pid_t self = getpid();
    if (atomic_exchange(&process_in_error, self) != self)
        ledger_add(EXIT_FINDING);
}

bool report_saw_error(void) {
    return process_in_error == getpid();
}

bool report_is_fatal(void) {
    return thread_with_last_word;
}

bool report_has_last_word(void) {
    return thread_with_last_word == gettid();
}

static void print_message(const char *lead, const char *format, va_list arguments) {
    take_stream();
    fprintf(report_stream(), "cusim: %s", lead);
    vfprintf(report_stream(), format, arguments);
    fputc('\n', report_stream());
    funlockfile(report_stream());
}

void report_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
}

// Returns to one thread only, so that the last word is said once.
static void begin_last_word(void) {
    pthread_mutex_lock(&never_released);
    thread_with_last_word = gettid();
    status_line_stop();
    output_flush_for_exit();
    if (sink)
        sink->finish();
}

void report_last_word(const char *format, ...) {
    begin_last_word();
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
}

void report_await_last_word(void) {
    if (report_is_fatal())
        pthread_mutex_lock(&never_released);
}

void report_end_process(int status) {
    if (report_has_last_word()) {
        fflush(report_stream());
        ledger_add(status);
    }
    for (;;)
        syscall(SYS_exit_group, status);
}

void report_fatal(ExitStatus status, const char *format, ...) {
    begin_last_word();
    va_list arguments;
    va_start(arguments, format);
    print_message(status == EXIT_CUSIM_BUG ? "internal error: " : "error: ", format, arguments);
    va_end(arguments);
    report_end_process((int)status);
}

void *report_unless_allocated(void *pointer) {
    if (!pointer)
        report_fatal(EXIT_UNSUPPORTED,
                     "this machine has no memory left for the simulator; raise `ulimit -v` or "
                     "vm.max_map_count, or use fewer --workers or --multiprocessors");
    return pointer;
}

void report_unsupported_at(const CusimSite *site, const char *feature) {
    begin_last_word();
    char text[REMARK_TEXT_SIZE];
    snprintf(text, sizeof text, "unsupported: cusim does not support %s", feature);
    remark_print(report_stream(), site, REMARK_ERROR, NULL, text);
    if (site)
        remark_print_excerpt(report_stream(), site);
    report_end_process(EXIT_UNSUPPORTED);
}

void report_unsupported(const void *caller, const char *feature) {
    const CusimSite *site = symbolize_call(caller);
    report_unsupported_at(site ? site : python_line(), feature);
}
