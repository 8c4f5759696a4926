// The findings of a checked run: merged by place and counted, filtered by the options, and printed
// when their launch ends. Any thread may call these.
#ifndef CUSIM_CHECK_REPORT_FINDINGS_H
#define CUSIM_CHECK_REPORT_FINDINGS_H

#include "sim/report/report.h"

// Findings are alike when they have one kind and severity and the same places: their own, and a
// second, such as the other side of a race, which may be null. Sites are compared by file, line
// and column, and the two may come in either order.
typedef struct FindingKey {
    Kind kind;
    Severity severity;
    const CusimSite *site, *second;
    const char *kernel; // null outside one
} FindingKey;

// Counts one more if a finding like it is known, or if the options rule it out, and says so; the
// caller then need not build it. It is called for every bad access, so it must be quick.
bool findings_count_again(FindingKey key);

// The same for the simulator's own findings, of either severity, in the calling thread's kernel.
bool findings_count_known(Kind kind, const CusimSite *site);

// Takes a copy. Called in the guilty thread, where there is one.
void findings_add(const Finding *finding, const CusimSite *second);

// The finding like this that has been added, or null. It is valid until the next flush.
const Finding *findings_find(FindingKey key);

// Drops what is not yet printed of this kind at this place, and whatever more the launch finds.
void findings_withdraw(Kind kind, const CusimSite *site);
bool findings_were_withdrawn(Kind kind, const CusimSite *site); // in any launch so far

void findings_note_launch(const char *kernel);

// Prints what has been found since the last call, but for a warning that is also there as an error.
void findings_flush(void);

// Flushes, and writes the summary and the SARIF file.
void findings_finish(void);

// Does nothing, for a debugger to break on. It is called for each new finding that is not ruled
// out.
void cusim_debug_finding(const Finding *finding);

#endif
