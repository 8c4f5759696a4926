// The command's service to the runtime, which is no subcommand for users.
#ifndef CUSIM_TOOL_JIT_H
#define CUSIM_TOOL_JIT_H

#include "support/text.h"

// `arguments` follow JIT_COMMAND. Returns the exit status.
int jit_serve(Words arguments);
int jit_serve_forms(Words flags);

#endif
