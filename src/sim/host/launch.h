// Launching a kernel.
#ifndef CUSIM_SIM_HOST_LAUNCH_H
#define CUSIM_SIM_HOST_LAUNCH_H

#include "cusim/abi.h"
#include "sim/kernel/model.h"
#include "sim/queue/stream.h"

#include <stddef.h>

typedef struct LaunchRequest {
    const CusimKernel *kernel; // must outlive the launch
    CusimDim3 grid, block;
    size_t dynamic_shared;
    size_t dynamic_shared_limit; // what the kernel has opted in to, or 0 for the default
    bool cooperative;
    CusimDim3 cluster; // all zeros if the launch gives none
    bool allows_large_cluster, is_dependent;
    Stream stream;
    // Copied before launch_submit returns. Give one: a pointer to each of the kernel's
    // parameters, or all `parameter_bytes` of them, already laid out.
    void *const *arguments;
    const void *packed_arguments;
    const void *caller; // a return address in the host code that launched, for reports; or null
} LaunchRequest;

// Checks the request against the device's limits and queues it.
Status launch_submit(const LaunchRequest *request);

// For children.c. The first checks the request and makes its command. The second runs that, but not
// the children that it queues, which it returns.
Status launch_prepare(Device *device, const LaunchRequest *request, Command **command);
Family *launch_run_grid(const Command *command, Device *device, const Lineage *lineage,
                        uint64_t serial);

// These take a command that launch_submit made. A graph renews each copy that it queues.
void launch_renew(Command *command, bool by_device, bool is_dependent);
char *launch_parameters(Command *command);

// The bytes of static shared memory that the kernel is known to use.
size_t launch_static_shared(const CusimKernel *kernel);

// ---- For the profiler ----

struct Launch;

// Each says whether the kernel is profiled. The first is as forms_anticipate; the second gives the
// launch its form.
typedef struct LaunchProfiler {
    bool (*anticipate)(const CusimKernel *kernel, double threads, const void *parameters);
    bool (*take)(struct Launch *launch);
} LaunchProfiler;

void launch_set_profiler(const LaunchProfiler *hooks);

// ---- For the checker's screen ----

struct ScreenForm;

// It is offered each launch that is large enough, and says whether it has run it.
void launch_set_screen(bool (*pass)(const struct Launch *launch, struct ScreenForm *form));

// Whether the command is a launch that may start before the one before it ends.
bool launch_is_dependent(const Command *command);

// Runs a copy of such a launch that has a `trial_form`, unheard by listeners. False if it gave up.
bool launch_try(struct Launch *launch);

#endif
