// Child processes, and the scratch directory in which they work. The two belong together: however
// the command ends, its children are stopped first and the directory is removed after.
#ifndef CUSIM_SUPPORT_PROCESS_H
#define CUSIM_SUPPORT_PROCESS_H

#include "support/text.h"

#include <sys/types.h>

// A new path, ending in `name`, in the scratch directory.
const char *scratch_path(const char *name);
bool scratch_holds(const char *path);
// From now on those paths are absolute and need no quoting, whatever $TMPDIR is.
void scratch_name_plainly(void);
// For use before exec; exit does it unasked.
void scratch_remove(void);
// For a child of fork, which is to leave the directory to its parent.
void scratch_forget(void);

// From now on, print each command before running it.
void process_echo_commands(void);

// Its stdin is empty. If `log` is not null, that file gets its stdout and stderr.
pid_t process_start(Words command, const char *log);
// The same, with the command's first word as only the name that the program sees.
pid_t process_start_as(const char *program, Words command, const char *log);

// Its exit status, or minus the signal that killed it.
int process_wait(pid_t child);

typedef struct Capture {
    bool succeeded;
    const char *output; // stdout and stderr together
} Capture;

Capture process_capture(Words command);

// Runs one of the host's tools, which explains its own failures, and exits if it fails.
void process_run_tool(Words command);

#endif
