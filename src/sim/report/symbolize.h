// From a code address to its source lines, for reports. It runs binutils' addr2line, which is
// present wherever a linker is. Answers are remembered, and live as long as the process.
#ifndef CUSIM_SIM_REPORT_SYMBOLIZE_H
#define CUSIM_SIM_REPORT_SYMBOLIZE_H

#include "cusim/abi.h"

#include <stdbool.h>

typedef enum Origin { ORIGIN_PROGRAM, ORIGIN_SYSTEM_HEADER, ORIGIN_CUSIM_HEADER } Origin;

typedef struct SourceFrame {
    CusimSite site; // named after its function; the line is 0 when unknown
    Origin origin;
    const struct SourceFrame *inlined_into;
} SourceFrame;

bool symbolize_is_system_header(const char *path);

// Looks up many return addresses with one run of addr2line, so that the calls below need none.
void symbolize_ahead(void *const *return_addresses, int count);

// Innermost first. Null for the code of the system's libraries and of the simulator.
const SourceFrame *symbolize_frames(const void *return_address);

// The innermost line outside cusim's headers, or null if there is none or it is unknown.
const CusimSite *symbolize_instruction(const void *address);
const CusimSite *symbolize_call(const void *return_address);

#endif
