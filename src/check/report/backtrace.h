// Call stacks, of host or device code. Capturing one is cheap; naming its lines is not.
#ifndef CUSIM_CHECK_REPORT_BACKTRACE_H
#define CUSIM_CHECK_REPORT_BACKTRACE_H

#include "sim/report/report.h"

enum { BACKTRACE_FRAMES = 12 };

typedef struct Backtrace {
    int count;
    void *frames[BACKTRACE_FRAMES]; // return addresses
    const CusimSite *python_line;   // from which they were called, or a kernel's line; or null
} Backtrace;

Backtrace backtrace_capture(void);

// The innermost line of the program's own code, or null. It lives as long as the process.
const CusimSite *backtrace_site(const Backtrace *trace);

// Adds notes for the next few such lines.
void backtrace_add_callers(Finding *finding, const Backtrace *trace);

#endif
