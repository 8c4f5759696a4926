// Everything that the runtime says. A finding is a record, rendered in the compilers' format.
#ifndef CUSIM_SIM_REPORT_REPORT_H
#define CUSIM_SIM_REPORT_REPORT_H

#include "abi/status.h"
#include "cusim/abi.h"
#include "settings/kinds.h"

#include <stdbool.h>
#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { FINDING_MAX_REMARKS = 12, REMARK_TEXT_SIZE = 1024 };

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct Remark {
    CusimSite site; // with a null file when there is no place to name
    char text[REMARK_TEXT_SIZE];
} Remark;

// The first remark is the finding itself, and the rest are notes.
typedef struct Finding {
    Severity severity;
    Kind kind;
    const char *kernel; // its name, if the finding arose in one
    unsigned remark_count;
    Remark remarks[FINDING_MAX_REMARKS];
} Finding;

// `site` may be null. Remarks past the limit are dropped.
void finding_add(Finding *finding, const CusimSite *site, const char *format, ...) PRINTF_LIKE(3);

// Prints it, unless one of its kind was already printed for that place. After an error, the
// process ends with EXIT_FINDING.
void finding_report(const Finding *finding);

// Whether finding_report would stay silent, to spare the work of building the finding.
bool finding_is_known(Kind kind, const CusimSite *site);

// Takes over from the two above, and decides for itself what to print and what counts. Any thread
// may call it.
typedef struct FindingSink {
    void (*take)(const Finding *finding);
    bool (*count_again)(Kind kind, const CusimSite *site); // true if it knew of it
    void (*flush)(void);
    void (*finish)(void); // cusim is cutting the process short
} FindingSink;

void report_set_sink(const FindingSink *sink);

// Prints the findings that a sink is holding back.
void report_flush(void);

// For a sink.
void finding_print(const Finding *finding);
void report_note_error(void);

// Prints the remarks alone, with the first one's source line if that is asked for.
void finding_print_as_notes(const Finding *finding, bool with_excerpt);

bool report_saw_error(void);

// Whether cusim is ending the process before the program's own end.
bool report_is_fatal(void);

// Where reports go: stderr, or what that was before pytest began to capture it.
FILE *report_stream(void);

// Whether that is a terminal that takes escape sequences.
bool report_goes_to_terminal(void);

// One line, starting "cusim: ".
void report_message(const char *format, ...) PRINTF_LIKE(1);

// Prints a line and ends the process.
_Noreturn void report_fatal(ExitStatus status, const char *format, ...) PRINTF_LIKE(2);

// Prints a line, after which the caller may add notes and must end the process. The second keeps
// any other thread from ending it first.
void report_last_word(const char *format, ...) PRINTF_LIKE(1);
void report_await_last_word(void);
// Whether the calling thread is the one that said it.
bool report_has_last_word(void);

// At once. Not exit, whose handlers would wait for kernels that are still running.
_Noreturn void report_end_process(int status);

// Passes on the result of an allocation that the simulator cannot do without, or ends the process.
void *report_unless_allocated(void *pointer) __attribute__((returns_nonnull));

// Ends the process with EXIT_UNSUPPORTED, naming the feature and the host line that asked for it.
// `caller` is a return address, or null.
_Noreturn void report_unsupported(const void *caller, const char *feature);
_Noreturn void report_unsupported_at(const CusimSite *site, const char *feature);

#endif
