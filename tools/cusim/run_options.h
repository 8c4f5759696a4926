// The run-time options on a command line. They reach the runtime as variables.
#ifndef CUSIM_TOOL_RUN_OPTIONS_H
#define CUSIM_TOOL_RUN_OPTIONS_H

#include "settings/options.h"
#include "support/text.h"

typedef struct RunRequest {
    bool help; // if so, nothing else has been read
    Options options;
    unsigned schedules; // 0 for a single run
    Words target, program_arguments;
} RunRequest;

// Sets the options' variables, and sorts the other words. Exits if any is bad.
RunRequest run_options_parse(Words arguments);

// Gives `set` each of a command's own options, which all take a value, and returns the other words.
Words run_options_take_own(Words arguments, Words options,
                           void (*set)(void *context, const char *option, const char *value),
                           void *context);

// For a file that an option names. Checked before any work, so that a slip loses neither time nor
// a file.
void output_require_writable(const char *path, Words sources);

// For --help. `omitted` names flags without their dashes, separated by spaces.
void run_options_print(const char *omitted);

#endif
