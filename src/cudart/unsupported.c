// The functions that a program may link to, but not call.
#include "cudart/api.h"
#include "sim/report/report.h"

#define __CUSIM_NO_CALL(name, feature)                      \
    cudaError_t name(void);                                 \
    cudaError_t name(void) {                                \
        report_unsupported(CALLER, feature " (" #name ")"); \
    }
#include "cusim_host/unsupported.def"
