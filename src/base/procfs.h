// What Linux's /proc says about this process.
#ifndef CUSIM_BASE_PROCFS_H
#define CUSIM_BASE_PROCFS_H

#include "base/span.h"

#include <stdbool.h>
#include <stdint.h>

// The names of the simulator's own threads start with this, unless they are claimed.
#define THREAD_NAME_PREFIX "cusim:"

// The longest run of unmapped addresses in user space. It is empty if that cannot be told.
Span procfs_largest_gap(void);

// gdb or lldb, as opposed to a tracer such as strace.
bool procfs_has_debugger(void);

// 0 if it has none, or is gone.
int procfs_parent_of(int process);

// Counts the calling thread as the simulator's whatever its name, or no longer. Returns its id.
int procfs_claim_thread(bool claimed);

void procfs_name_thread(int thread, const char *name);

// Whether a debugger has stopped it.
bool procfs_thread_is_held(int thread);

// How often it has slept or been stopped.
long procfs_thread_waits(long thread);

// Calls `visit` for each of the simulator's threads, until it returns false.
void procfs_visit_own_threads(bool running_only, bool (*visit)(long thread, void *data),
                              void *data);

// Whether each of the program's own threads is exempt, or in a wait with no time limit. False if
// that cannot be told. Threads are looked at one after another, so two that keep waking each other
// may both seem dormant; `activity` then differs from one call to the next.
bool procfs_threads_are_dormant(bool (*is_exempt)(long thread), uint64_t *activity);

// False once it has ended, even if its parent has yet to wait for it.
bool procfs_process_is_alive(int process);

#endif
