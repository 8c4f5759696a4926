#include "check/report/filter.h"

#include "abi/ledger.h"
#include "settings/suppressions.h"

#include <regex.h>
#include <stdatomic.h>

static uint64_t only_kinds;
static bool has_kernel_pattern;
static atomic_bool kernel_matched;
static regex_t kernel_pattern;
static Suppressions suppressions;

void filter_start(const Options *options) {
    only_kinds = options->only;
    has_kernel_pattern =
        options->kernel && regcomp(&kernel_pattern, options->kernel, OPTIONS_REGEX_FLAGS) == 0;
    if (options->check && options->suppressions &&
        !suppressions_read(&suppressions, options->suppressions))
        report_fatal(EXIT_USAGE, "%s", suppressions.problem);
}

bool filter_note_launch(const char *kernel) {
    if (!has_kernel_pattern)
        return true;
    bool matches = regexec(&kernel_pattern, kernel, 0, NULL, 0) == 0;
    if (matches && !atomic_exchange(&kernel_matched, true))
        ledger_add(LEDGER_KERNEL_MATCHED);
    return matches;
}

// This may be one test of many, and another may launch the kernel. Only the command, which sees
// all the processes, can call it an error.
void filter_finish(void) {
    if (has_kernel_pattern && !kernel_matched && !report_is_fatal() && !ledger_is_kept())
        report_message("warning: CUSIM_KERNEL matches no kernel that this process launched, so "
                       "nothing in it was checked");
}

bool filter_rules_out(FindingKey key) {
    if (only_kinds && !(only_kinds >> key.kind & 1))
        return true;
    if (has_kernel_pattern && (!key.kernel || regexec(&kernel_pattern, key.kernel, 0, NULL, 0)))
        return true;
    return suppressions_match(&suppressions, key.kind, key.site, key.kernel) ||
           (key.second->file &&
            suppressions_match(&suppressions, key.kind, key.second, key.kernel));
}
