// Has the cusim command compile a bundle, so that the runtime needs no compiler's libraries.
#ifndef CUSIM_SIM_HOST_JIT_H
#define CUSIM_SIM_HOST_JIT_H

#include "abi/image_format.h"
#include "abi/status.h"

#include <stdbool.h>

typedef struct JitResult {
    int descriptor; // of a shared object that is this caller's alone, for the caller to close
    JitVerdict verdict;
} JitResult;

// Whether the command is installed with this runtime.
bool jit_is_installed(void);

// Whether this run could use a loops form.
bool jit_wants_loops(void);

// Runs the command, which must be installed, and puts its path in the first word. Returns null or a
// log that the caller frees. There is a descriptor only if the verdict's status is 0.
char *jit_run(const char **words, const void *input, size_t size, JitResult *result);

// The message, if the log is one of the command's own errors; or else null.
const char *jit_error_in(const char *log);

// It fails, and sets `log`, as image_load_parts does.
Status jit_compile(const void *bundle, size_t size, JitResult *result, char **log);

#endif
