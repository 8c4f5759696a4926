// Checks of what is not a memory access: calls through pointers, and subscripts and arithmetic that
// C++ leaves undefined and a GPU lets pass.
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/host/module.h"
#include "sim/kernel/thread.h"

#include <inttypes.h>
#include <stdarg.h>

// The text goes on from the thread's name.
PRINTF_LIKE(4)
static void report(const CusimAccess *place, Severity severity, Kind kind, const char *format,
                   ...) {
    const Thread *self = current_thread;
    if (findings_count_again(
            (FindingKey){kind, severity, &place->site, NULL, launch_of(self)->kernel->site.name}))
        return;
    Phrase deed;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(deed.text, sizeof deed.text, format, arguments);
    va_end(arguments);
    Finding finding = {.severity = severity, .kind = kind};
    finding_add(&finding, &place->site, "%s %s", thread_name(self).text, deed.text);
    describe_submit_in_kernel(self, &finding, NULL);
}

uint64_t cusim_check_zero_divisor(CusimAccess *place, uint64_t flag) {
    (void)flag;
    report(place, SEVERITY_WARNING, KIND_DIVISION_BY_ZERO, "divides an integer by zero");
    return 0;
}

uint64_t cusim_check_wide_shift(CusimAccess *place, uint64_t flag) {
    (void)flag;
    report(place, SEVERITY_WARNING, KIND_SHIFT_OVERFLOW,
           "shifts by a negative amount, or by the type's width or more");
    return 0;
}

uint64_t cusim_check_overflow(CusimAccess *place, int32_t left, int32_t right, uint64_t excuse) {
    if (!excuse)
        report(place, SEVERITY_WARNING, KIND_OVERFLOW,
               "computes %" PRId32 " %s %" PRId32 " for an index, and an int cannot hold that",
               left, place->site.name, right);
    return 0;
}

uint64_t cusim_check_row_overrun(CusimAccess *place, int64_t index, uint64_t length,
                                 uint64_t excuse) {
    if (!excuse)
        report(place, SEVERITY_WARNING, KIND_OUT_OF_BOUNDS,
               "%ss element %" PRId64 " of a row that has %" PRIu64, place->site.name, index,
               length);
    return 0;
}

uint64_t cusim_check_member_overrun(CusimAccess *place, int64_t index, uint64_t length,
                                    uint64_t excuse) {
    if (!excuse)
        report(place, SEVERITY_ERROR, KIND_OUT_OF_BOUNDS,
               "%ss element %" PRId64 " of a member array that has %" PRIu64, place->site.name,
               index, length);
    return CUSIM_BASE_REFUSED;
}

const void *cusim_check_callee(CusimAccess *place, const void *pointer) {
    const void *checked = module_require_function(&place->site, pointer)->checked;
    if (!checked)
        report_fatal(EXIT_UNSUPPORTED, "cannot check a call to a function that was loaded after "
                                       "the kernel that calls it had started");
    return checked;
}
