// Runs a program as a child, to learn how all of its processes fared. Whoever signals the command
// or waits for it should not be able to tell it from the program.
#ifndef CUSIM_TOOL_SUPERVISOR_H
#define CUSIM_TOOL_SUPERVISOR_H

#include "settings/options.h"

#include <signal.h>
#include <stdbool.h>

// Which signals are passed on to the program. The others act on the command.
typedef enum Relay { RELAY_ALL, RELAY_FIRST_INTERRUPT } Relay;

typedef struct Supervisor {
    pid_t child; // 0 in the child
    Relay relay;
    int ledger;
    sigset_t awaited, old_mask;
} Supervisor;

typedef struct Ending {
    int signal;           // that killed the program, or 0
    int status;           // as a shell has it
    const char *reporter; // if the status is not the program's own: whose error it stands for
    bool interrupted, kernel_matched;
} Ending;

// Returns in both processes. No signal is lost between this and the wait.
Supervisor supervisor_fork(Relay relay);
Ending supervisor_wait(Supervisor *supervisor);

void supervisor_name_reporter(Ending ending);
_Noreturn void supervisor_die_of(int signal);

// The command's status, given the program's. It is an error if --kernel was never matched.
int supervisor_require_match(const Options *options, bool matched, int status);

#endif
