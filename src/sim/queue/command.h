// A piece of work that a stream can run: what was asked for, and none of the state of a run. Each
// kind's record starts with a Command and owns nothing outside its own bytes, so it can be copied,
// and run any number of times.
#ifndef CUSIM_SIM_QUEUE_COMMAND_H
#define CUSIM_SIM_QUEUE_COMMAND_H

#include "sim/device/device.h"
#include "sim/report/report.h"

#include <stdlib.h>
#include <string.h>

typedef enum CommandKind {
    COMMAND_LAUNCH,
    COMMAND_TRANSFER,
    COMMAND_STAGED_UPLOAD, // a transfer that the host waits for only until it begins
    COMMAND_HOST_FUNCTION,
    COMMAND_ALLOCATION,
    COMMAND_FREE,
    COMMAND_LIBRARY,
    COMMAND_GRAPH,   // what a graph needs done besides its nodes' commands
    COMMAND_SHARING, // with other processes
} CommandKind;

typedef struct Command {
    CommandKind kind;
    size_t size; // of the whole record
    // If the device has a fault, the work itself should be left undone.
    void (*run)(const struct Command *command, Device *device);
} Command;

// With `more` bytes after it, for the caller to fill.
static inline void *command_copy(const Command *command, size_t more) {
    Command *copy = report_unless_allocated(malloc(command->size + more));
    memcpy(copy, command, command->size);
    copy->size += more;
    return copy;
}

static inline void command_destroy(Command *command) {
    free(command);
}

#endif
