// Kernels' names, as reports show them.
#ifndef CUSIM_SIM_REPORT_NAMES_H
#define CUSIM_SIM_REPORT_NAMES_H

typedef struct ShortName {
    char text[256];
} ShortName;

// A long name loses its innermost template arguments, and then its last, for "...".
ShortName name_shorten(const char *name);

#endif
