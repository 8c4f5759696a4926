// The gdb that cusim uses.
#ifndef CUSIM_TOOL_DEBUGGER_H
#define CUSIM_TOOL_DEBUGGER_H

#include <stdbool.h>

// CUSIM_GDB, or else "gdb".
const char *debugger_name(void);

// The `cuda` commands need it.
bool debugger_has_python(const char *path);

#endif
