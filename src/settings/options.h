// Run-time options. One table gives each its flag, its variable and its help, for the runtime and
// for the cusim command, which passes flags on as variables.
#ifndef CUSIM_SETTINGS_OPTIONS_H
#define CUSIM_SETTINGS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define OPTIONS_REGEX_FLAGS (REG_EXTENDED | REG_NOSUB)

// When the command builds a program from sources, these variables hold the name that it runs under
// and the quoted words that it was built from.
#define OPTIONS_BUILT_NAME "CUSIM_INTERNAL_BUILT_NAME"
#define OPTIONS_BUILT_FROM "CUSIM_INTERNAL_BUILT_FROM"
// Set by `cusim gdb`, whose gdb has the extension.
#define OPTIONS_GDB_IS_EXTENDED "CUSIM_INTERNAL_GDB_IS_EXTENDED"

// `cusim profile` names in this the directory for abi/sheet_format.h.
#define OPTIONS_PROFILE "CUSIM_INTERNAL_PROFILE"

typedef enum EngineChoice { ENGINE_AUTO, ENGINE_THREADS, ENGINE_FIBERS, ENGINE_LOOPS } EngineChoice;

typedef struct Options {
    EngineChoice engine;
    bool seeded;
    uint64_t seed;
    unsigned workers; // 0: as many as the cores that the process may use
    unsigned devices, multiprocessors;
    unsigned architecture; // 90 for 9.0; 0: not chosen
    double timeout;        // seconds; 0: none
    bool focused;
    unsigned focus[3]; // a block's index
    bool verbose;
    bool pageable_memory;
    bool check, nans;
    uint64_t only;                                       // a set of kinds; 0: all
    const char *kernel, *suppressions, *sarif, *profile; // within the environment, or null
    unsigned max_findings;
    char hint[768]; // after a bad value: "; " and what is wrong with it, or empty
} Options;

enum {
    OPTION_NEEDS_CHECK = 1,
    OPTION_SHAPES_FINDINGS = 2, // so a command that is to show one again repeats it
    OPTION_SHAPES_RUN = 4,
    OPTION_NARROWS_PROFILE = 8, // and there it needs no check
};

typedef struct OptionRow {
    const char *flag; // without its dashes
    const char *variable;
    const char *placeholder; // null for a switch, whose variable is 0 or 1
    const char *expected;    // completes "expected ..."
    const char *help;
    bool (*parse)(Options *options, const char *text);
    unsigned traits;
} OptionRow;

extern const OptionRow option_rows[];
extern const size_t option_row_count;

// Fills `options` from the environment. Returns the first row whose value is bad, or null.
const OptionRow *options_read(Options *options);

void options_warn_of_misspelt_variables(void);

// Writes the flags, quoted for a shell, of the variables that are set and have one of the traits.
void options_write_flags(FILE *stream, unsigned traits);

#endif
