// The functions that a program may link to, but not call. They have their own file because cuda.h
// declares them with other parameters.
#include "cudart/services.h"

#define REFUSING(symbol, text)                                         \
    __attribute__((visibility("default"))) void symbol(void);          \
    void symbol(void) {                                                \
        runtime.report_unsupported(__builtin_return_address(0), text); \
    }

#define __CUSIM_LACKING_CALL(name, suffix, version, feature) \
    REFUSING(name##suffix, feature " (" #name ")")
#define __CUSIM_LACKING_ORDERED_CALL(name, suffix, version, twin, feature) \
    REFUSING(name##suffix, feature " (" #name ")")                         \
    REFUSING(name##suffix##twin, feature " (" #name ")")
#include "cusim_host/driver_calls.def"
