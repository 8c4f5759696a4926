// Before release 22, clang lets no device code name a kernel. It does compile a launch in a lambda,
// with its own overloading, deduction and conversions, if it is kept from seeing who calls that;
// see cusim_host/device_runtime.h. Such a lambda suits host code too, so a macro may serve both
// sides. These find the text to put in it, and cusim-lower takes the lambda away again.
#ifndef CUSIM_BUILD_DIALECT_LAUNCHES_H
#define CUSIM_BUILD_DIALECT_LAUNCHES_H

#include "support/text.h"

// Null if there is none.
typedef struct Extent {
    const char *start, *end;
} Extent;

// The launch whose kernel is named at `name` in `text`. If a macro ends before the launch's
// arguments, it has a start and no end.
Extent launch_at(const char *text, const char *name);

// `LAUNCH(kernel)(arguments)` or `kernel SHAPE(1, 1)(arguments)`, where a macro has the chevrons.
// `place` is at the first word, or within the first parentheses.
Extent launch_by_macro_at(const char *text, const char *place);

// Where in `text` a macro uses the parameter for which the text `user` gives it `argument`.
Words macro_uses(const char *text, const char *user, const char *argument);

// A kernel's name, with its scope and its template arguments.
Extent kernel_name_at(const char *text, const char *name);

#endif
