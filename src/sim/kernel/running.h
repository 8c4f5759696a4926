// The launches that are running now, the machine's resources shared among them, and their failure.
#ifndef CUSIM_SIM_KERNEL_RUNNING_H
#define CUSIM_SIM_KERNEL_RUNNING_H

#include "sim/kernel/model.h"
#include "sim/report/report.h"

// Each stack takes two of the 65,530 mappings that Linux allows a process; this leaves half of
// them for blocks admitted later and for the program.
enum { STACK_BUDGET = 16384 };

typedef TAILQ_HEAD(LaunchList, Launch) LaunchList;

// Whether more of its threads must run at once than can each have a stack.
bool running_lacks_stacks(const Launch *launch);

// Waits until there is room for the launch's stacks, and decides how many runners it gets.
void running_add(Launch *launch);
void running_remove(Launch *launch);

// `launch_tasks` also counts the launches that are waiting for room.
LaunchList *running_lock(unsigned *launch_tasks);
void running_unlock(void);

// Makes every thread end at its next wait or poll. True for the first failure only. Safe in a
// signal handler.
bool running_fail(Launch *launch, Status status);

// "scan<float><<<(8,1,1), (256,1,1)>>>"
void running_describe(const Launch *launch, char *text, size_t size);

// Safe in a signal handler.
bool running_any(void);

typedef struct RunningProgress {
    double seconds;
    uint64_t handed_out; // to workers, which every engine counts
    char blocks[64];     // "3 of 8 blocks handed out"
} RunningProgress;

RunningProgress running_progress(const Launch *launch);

// The line that launched it, or else the kernel's own.
const CusimSite *running_launch_site(const Launch *launch);

// Where a finding at `site` is shown. In a kernel with no lines but its PTX's, that is the
// launching line of Python.
const CusimSite *running_place(const Launch *launch, const CusimSite *site);

// Adds the note that names the launch, and sets the finding's kernel. The second also reports.
void running_add_launch_note(const Launch *launch, Finding *finding);
void running_report(const Launch *launch, Finding *finding);

// Names every running launch.
void running_add_notes(Finding *finding);

#endif
