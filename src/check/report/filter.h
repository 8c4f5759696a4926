// Which findings --only, --kernel and --suppressions rule out.
#ifndef CUSIM_CHECK_REPORT_FILTER_H
#define CUSIM_CHECK_REPORT_FILTER_H

#include "check/report/findings.h"
#include "settings/options.h"

// Ends the process if the suppressions cannot be read.
void filter_start(const Options *options);

// Both of the key's sites must be given, with a null file if need be.
bool filter_rules_out(FindingKey key);

// The first says whether --kernel lets the kernel through. The second warns if it let none.
bool filter_note_launch(const char *kernel);
void filter_finish(void);

#endif
