// From a return address in cusim's build of the program to its source line.
#ifndef CUSIM_DIFF_LINES_H
#define CUSIM_DIFF_LINES_H

#include <stdint.h>

// "FILE:LINE" of the innermost call that is in the program's own files, or null.
const char *line_of_call(const char *executable, uint64_t site);

#endif
