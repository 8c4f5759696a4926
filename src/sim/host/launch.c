#include "sim/host/launch.h"

#include "abi/shared_layout.h"
#include "base/pages.h"
#include "sim/debug/debug.h"
#include "sim/device/listener.h"
#include "sim/device/workers.h"
#include "sim/engine/engines.h"
#include "sim/host/children.h"
#include "sim/host/forms.h"
#include "sim/host/variables.h"
#include "sim/kernel/async_copy.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/lineage.h"
#include "sim/kernel/running.h"
#include "sim/kernel/shared.h"
#include "sim/kernel/thread.h"
#include "sim/loops/engine_loops.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/report/output.h"
#include "sim/report/python_line.h"

#include <stdlib.h>
#include <string.h>

enum {
    PARAMETER_ALIGNMENT = 256,
    // An unoptimised CPU frame is many times the size of the same function's on a GPU.
    STACK_GROWTH = 32,
};

typedef struct LaunchCommand {
    Command command;
    LaunchRequest request; // whose pointers to arguments are stale
    uint64_t serial;
    size_t stack_size;
    const CusimSite *python_line;
    char parameters[];
} LaunchCommand;

size_t launch_static_shared(const CusimKernel *kernel) {
    SharedLayout layout = {0};
    for (uint32_t i = 0; i < kernel->shared_count; i++)
        shared_layout_add(&layout, kernel->shared[i]->size, kernel->shared[i]->alignment);
    return layout.gpu_bytes;
}

static bool is_within(CusimDim3 size, unsigned x, unsigned y, unsigned z) {
    return size.x && size.y && size.z && size.x <= x && size.y <= y && size.z <= z;
}

static uint64_t volume(CusimDim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

static double thread_count(const LaunchRequest *request) {
    return (double)volume(request->grid) * (double)volume(request->block);
}

// Of static and dynamic shared memory together.
static size_t shared_limit(const LaunchRequest *request) {
    return request->dynamic_shared_limit
               ? launch_static_shared(request->kernel) + request->dynamic_shared_limit
               : MAX_STATIC_SHARED;
}

static uint32_t device_capacity(const Device *device, const LaunchRequest *request) {
    size_t shared = launch_static_shared(request->kernel) + request->dynamic_shared;
    return device_options()->multiprocessors *
           device_blocks_per_multiprocessor(device, (unsigned)volume(request->block), shared,
                                            WHOLE_CARVEOUT);
}

static Status validate(const Device *device, const LaunchRequest *request) {
    const CusimKernel *kernel = request->kernel;
    for (uint32_t i = 0; !request->packed_arguments && i < kernel->parameter_count; i++)
        if (!request->arguments || !request->arguments[i])
            return STATUS_INVALID_VALUE;
    if (!is_within(request->grid, MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ) ||
        !is_within(request->block, MAX_BLOCK_XY, MAX_BLOCK_XY, MAX_BLOCK_Z) ||
        volume(request->block) > MAX_BLOCK_THREADS)
        return STATUS_INVALID_CONFIGURATION;
    if (kernel->max_threads && volume(request->block) > kernel->max_threads)
        return STATUS_INVALID_VALUE;
    if (kernel->required_block &&
        kernel->required_block !=
            CUSIM_BLOCK_SHAPE(request->block.x, request->block.y, request->block.z))
        return STATUS_INVALID_VALUE;
    if (request->dynamic_shared > shared_limit(request) ||
        launch_static_shared(kernel) > shared_limit(request) - request->dynamic_shared ||
        !device_capacity(device, request))
        return STATUS_INVALID_VALUE;
    if (kernel->parameter_bytes > MAX_PARAMETER_BYTES || kernel->local_bytes > MAX_LOCAL_BYTES)
        return STATUS_INVALID_VALUE;
    CusimDim3 grid = request->grid, cluster = cluster_shape(kernel, request->cluster);
    if (!cluster_is_valid(device, kernel, request->cluster, request->allows_large_cluster) ||
        (cluster.x && (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)))
        return STATUS_INVALID_CLUSTER_SIZE;
    if (request->cooperative && volume(request->grid) > device_capacity(device, request))
        return STATUS_COOPERATIVE_TOO_LARGE;
    return STATUS_OK;
}

static void copy_arguments(const LaunchRequest *request, char *parameters) {
    const CusimKernel *kernel = request->kernel;
    if (request->packed_arguments)
        memcpy(parameters, request->packed_arguments, kernel->parameter_bytes);
    for (uint32_t i = 0; request->arguments && i < kernel->parameter_count; i++)
        memcpy(parameters + kernel->parameters[i].offset, request->arguments[i],
               kernel->parameters[i].size);
}

static void warn_of_too_many_pthreads(const Launch *launch) {
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    char description[REMARK_TEXT_SIZE];
    running_describe(launch, description, sizeof description);
    report_message("%s runs on fibers, as will any cooperative grid that is too large to have a "
                   "pthread for each thread",
                   description);
}

static const LaunchProfiler *profiler;

void launch_set_profiler(const LaunchProfiler *hooks) {
    profiler = hooks;
}

static void choose_engine(Launch *launch) {
    if (launch->is_profiled) {
        launch->engine = launch->counting_form ? &loops_engine : &fibers_engine;
        return;
    }
    const CusimKernel *kernel = launch->kernel;
    launch->debugger = debug_hooks_for(kernel);
    EngineChoice choice = device_options()->engine;
    bool is_in_c = (kernel->flags & CUSIM_KERNEL_DEBUGGABLE) && !kernel->host_stub;
    bool prefers_threads = is_in_c && !device_options()->check;
    if (choice == ENGINE_AUTO && (prefers_threads || device_is_under_debugger()))
        choice = ENGINE_THREADS;
    if (choice == ENGINE_THREADS && running_lacks_stacks(launch)) {
        warn_of_too_many_pthreads(launch);
        choice = ENGINE_FIBERS;
    }
    if (choice == ENGINE_AUTO || choice == ENGINE_LOOPS) {
        launch->loops_obstacle = loops_obstacle(launch);
        choice = launch->loops_obstacle ? ENGINE_FIBERS : ENGINE_LOOPS;
    }
    launch->engine = choice == ENGINE_THREADS  ? &threads_engine
                     : choice == ENGINE_FIBERS ? &fibers_engine
                                               : &loops_engine;
    if (launch->debugger)
        launch->engine = debug_choose_engine(launch->engine);
}

static CusimEntry choose_entry(const CusimKernel *kernel) {
    CusimEntry checked = device_options()->check ? kernel->forms[CUSIM_FORM_CHECKED].entry : NULL;
    return checked ? checked : kernel->forms[CUSIM_FORM_PLAIN].entry;
}

// One size serves every kernel, so that stacks are reused. Only the pages touched cost memory.
static size_t stack_size(const Device *device) {
    return round_up(MAX_LOCAL_BYTES + 3 * (size_t)STACK_HEADROOM +
                        STACK_GROWTH * device->settings[LIMIT_STACK],
                    PAGE_GRANULE);
}

static void run_blocks(void *data) {
    Launch *launch = data;
    host_guard_admit(true);
    ANNOUNCE(worker_began, launch);
    launch->engine->run(launch);
    ANNOUNCE(worker_ended, launch);
}

static void announce(const Launch *launch) {
    char description[REMARK_TEXT_SIZE];
    running_describe(launch, description, sizeof description);
    const char *obstacle = launch->loops_obstacle;
    report_message("%s runs on %s, with %u worker%s%s%s", description, launch->engine->name,
                   launch->runner_count, launch->runner_count == 1 ? "" : "s",
                   obstacle ? ", and not on loops because " : "", obstacle ? obstacle : "");
}

static bool (*screen)(const Launch *launch, ScreenForm *form);

void launch_set_screen(bool (*pass)(const Launch *launch, ScreenForm *form)) {
    screen = pass;
}

// Null if the launch cannot be screened, or is not worth it.
static ScreenForm *find_screen_form(const LaunchCommand *queued, bool is_queued) {
    const LaunchRequest *request = &queued->request;
    EngineChoice engine = device_options()->engine;
    bool may = screen && (engine == ENGINE_AUTO || engine == ENGINE_LOOPS) &&
               !device_is_under_debugger() && !devices_are_several() && !request->is_dependent &&
               !request->cooperative && !cluster_shape(request->kernel, request->cluster).x;
    return may ? forms_screen(request->kernel, thread_count(request), queued->parameters, is_queued)
               : NULL;
}

bool launch_is_dependent(const Command *command) {
    return command->kind == COMMAND_LAUNCH &&
           ((const LaunchCommand *)command)->request.is_dependent;
}

bool launch_try(Launch *launch) {
    variables_place(launch->device);
    cluster_prepare(launch);
    launch->engine = &loops_engine;
    shared_lay_out_known(launch);
    running_add(launch);
    workers_share(run_blocks, launch, launch->runner_count);
    running_remove(launch);
    shared_forget_layout(launch);
    pthread_mutex_destroy(&launch->lock);
    return launch->failure == STATUS_OK;
}

static Family *execute(Launch *launch) {
    variables_place(launch->device);
    cluster_prepare(launch);
    choose_engine(launch);
    shared_lay_out_known(launch);
    if (!(launch->kernel->flags & CUSIM_KERNEL_GUARDS_ACCESSES))
        memory_lift_host_guard();
    running_add(launch);
    if (device_options()->verbose)
        announce(launch);
    ANNOUNCE(launch_began, launch);
    workers_share(run_blocks, launch, launch->runner_count);
    async_copy_land_left(launch);
    Family *family = children_close(launch);
    ANNOUNCE(launch_ended, launch);
    running_remove(launch);
    shared_forget_layout(launch);
    pthread_mutex_destroy(&launch->lock);
    return family;
}

Family *launch_run_grid(const Command *command, Device *device, const Lineage *lineage,
                        uint64_t serial) {
    if (device->fault)
        return NULL;
    const LaunchCommand *queued = (const LaunchCommand *)command;
    const LaunchRequest *request = &queued->request;
    _Alignas(PARAMETER_ALIGNMENT) char parameters[request->kernel->parameter_bytes + 1];
    memcpy(parameters, queued->parameters, request->kernel->parameter_bytes);
    Launch launch = {
        .device = device,
        .kernel = request->kernel,
        .parameters = parameters,
        .grid = request->grid,
        .block = request->block,
        .block_count = volume(request->grid),
        .block_threads = (uint32_t)volume(request->block),
        .dynamic_shared = request->dynamic_shared,
        .shared_limit = request->dynamic_shared_limit
                            ? device_architecture(device).shared_per_block_opt_in
                            : MAX_STATIC_SHARED,
        .cooperative = request->cooperative,
        .cluster = cluster_shape(request->kernel, request->cluster),
        .is_dependent = request->is_dependent,
        .seeded = device_options()->seeded,
        .caller = request->caller,
        .python_line = lineage ? lineage->ancestry.python_line : queued->python_line,
        .lineage = lineage,
        .stack_size = queued->stack_size,
        .serial = serial,
        .capacity = device_capacity(device, request),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!profiler || !profiler->take(&launch)) {
        forms_provide(request->kernel, thread_count(request), parameters);
        launch.entry = choose_entry(request->kernel);
    }
    ScreenForm *form = lineage ? NULL : find_screen_form(queued, false);
    return form && screen(&launch, form) ? NULL : execute(&launch);
}

static _Atomic uint64_t launches_made;

// The device's are counted apart, so that the host's numbers do not depend on timing.
void launch_renew(Command *command, bool by_device, bool is_dependent) {
    static _Atomic uint64_t made_by_device = 500000000;
    ((LaunchCommand *)command)->serial = by_device ? made_by_device++ : launches_made++;
    ((LaunchCommand *)command)->request.is_dependent = is_dependent;
}

char *launch_parameters(Command *command) {
    return ((LaunchCommand *)command)->parameters;
}

static void run_command(const Command *command, Device *device) {
    Family *family =
        launch_run_grid(command, device, NULL, ((const LaunchCommand *)command)->serial);
    if (family)
        children_run(family);
}

Status launch_prepare(Device *device, const LaunchRequest *request, Command **command) {
    Status status = validate(device, request);
    if (status != STATUS_OK)
        return status;
    if (request->kernel->flags & CUSIM_KERNEL_PRINTS)
        device_fix_limit(device, LIMIT_PRINTF_BUFFER);
    if (request->kernel->flags & CUSIM_KERNEL_USES_HEAP)
        device_fix_limit(device, LIMIT_HEAP);
    LaunchCommand head = {
        {COMMAND_LAUNCH, sizeof head, run_command}, *request, .stack_size = stack_size(device)};
    LaunchCommand *queued = command_copy(&head.command, request->kernel->parameter_bytes);
    copy_arguments(request, queued->parameters);
    *command = &queued->command;
    return STATUS_OK;
}

Status launch_submit(const LaunchRequest *request) {
    Device *device = device_current();
    Command *command;
    Status status = device->fault ? device->fault : launch_prepare(device, request, &command);
    if (status != STATUS_OK)
        return status;
    device_note_new_work(device);
    output_flush();
    ((LaunchCommand *)command)->serial = launches_made++;
    ((LaunchCommand *)command)->python_line = python_line();
    const char *parameters = launch_parameters(command);
    if (!profiler || !profiler->anticipate(request->kernel, thread_count(request), parameters))
        forms_anticipate(request->kernel, thread_count(request), parameters);
    find_screen_form((LaunchCommand *)command, true);
    return stream_submit(request->stream, command);
}
