// Checks of what is not a memory access: calls through pointers, and arithmetic that C++ leaves
// undefined and a GPU lets pass.
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "sim/host/module.h"
#include "sim/kernel/thread.h"

static uint64_t warn(const CusimAccess *place, Kind kind, const char *what) {
    const Thread *self = current_thread;
    FindingKey key = {kind, SEVERITY_WARNING, &place->site, NULL,
                      launch_of(self)->kernel->site.name};
    if (findings_count_again(key))
        return 0;
    Finding finding = {.severity = key.severity, .kind = kind};
    finding_add(&finding, &place->site, "%s %s", thread_name(self).text, what);
    describe_submit_in_kernel(self, &finding, NULL);
    return 0;
}

uint64_t cusim_check_zero_divisor(CusimAccess *place, uint64_t flag) {
    (void)flag;
    return warn(place, KIND_DIVISION_BY_ZERO, "divides an integer by zero");
}

uint64_t cusim_check_wide_shift(CusimAccess *place, uint64_t flag) {
    (void)flag;
    return warn(place, KIND_SHIFT_OVERFLOW,
                "shifts by a negative amount, or by the type's width or more");
}

const void *cusim_check_callee(CusimAccess *place, const void *pointer) {
    const void *checked = module_require_function(&place->site, pointer)->checked;
    if (!checked)
        report_fatal(EXIT_UNSUPPORTED, "cannot check a call to a function that was loaded after "
                                       "the kernel that calls it had started");
    return checked;
}
