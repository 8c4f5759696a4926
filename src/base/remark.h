// Lines in the compilers' format, as the runtime's findings and the command's profiles have them.
#ifndef CUSIM_BASE_REMARK_H
#define CUSIM_BASE_REMARK_H

#include "cusim/abi.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum RemarkLabel { REMARK_ERROR, REMARK_WARNING, REMARK_NOTE } RemarkLabel;

// "FILE:LINE:COLUMN: LABEL: KIND: TEXT". The site and the kind may be null.
void remark_print(FILE *stream, const CusimSite *site, RemarkLabel label, const char *kind,
                  const char *text);
// The site's line, with a caret, if it can be read and is not too long.
void remark_print_excerpt(FILE *stream, const CusimSite *site);
// Escaped, since a name must not start a line of its own, or steer a terminal.
void remark_print_text(FILE *stream, const char *text);

// Relative to the working directory, if it lies beneath that.
const char *remark_path(const char *path);
// A site's own column counts bytes.
uint32_t remark_column_in_characters(const CusimSite *site);

// One that takes escape sequences.
bool stream_is_terminal(FILE *stream);

#endif
