#include "sim/debug/debug.h"

#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"

#include <stdlib.h>

DebugControl debug_control;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool debugged; // by a debugger or --focus, as of the latest launch

void cusim_debug_event(void);

__attribute__((noinline)) void cusim_debug_event(void) {
    __asm__ volatile("" : : : "memory");
}

void debug_announce(DebugEvent event) {
    debug_control.event = event;
    cusim_debug_event();
}

void cusim_debug_show_shared(CusimSharedView *view, void *address) {
    view->own = address;
    view->address = &view->own;
    if (debugged)
        __atomic_store_n(view->latest, address, __ATOMIC_RELAXED);
}

const Engine *debug_choose_engine(const Engine *usual) {
    const Options *options = device_options();
    bool seated = options->focused || (options->seeded && usual == &threads_engine);
    if (!debugged || !seated)
        return usual;
    if (!seat_engine())
        return &threads_engine;
    steer_install_trap();
    return seat_engine();
}

static bool is_new_kernel(const CusimKernel *kernel) {
    typedef struct Seen {
        struct Seen *next;
        const CusimKernel *kernel;
    } Seen;
    static Seen *seen;
    for (const Seen *old = seen; old; old = old->next)
        if (old->kernel == kernel)
            return false;
    Seen *entry = report_unless_allocated(malloc(sizeof *entry));
    *entry = (Seen){seen, kernel};
    seen = entry;
    return true;
}

// No error, since the focus may be meant for another of the program's launches.
static void warn_if_focus_is_outside(const Launch *launch) {
    const unsigned *focus = device_options()->focus;
    CusimDim3 grid = launch->grid;
    if ((focus[0] < grid.x && focus[1] < grid.y && focus[2] < grid.z) ||
        !is_new_kernel(launch->kernel))
        return;
    char description[REMARK_TEXT_SIZE];
    running_describe(launch, description, sizeof description);
    report_message("--focus %u,%u,%u is outside %s; to stop there, choose a block up to %u,%u,%u",
                   focus[0], focus[1], focus[2], description, grid.x - 1, grid.y - 1, grid.z - 1);
}

static void runner_began(Runner *runner) {
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&debug_control.runners, runner, link);
    if (device_options()->focused)
        warn_if_focus_is_outside(runner->launch);
    pthread_mutex_unlock(&lock);
}

static void runner_ended(Runner *runner) {
    pthread_mutex_lock(&lock);
    LIST_REMOVE(runner, link);
    pthread_mutex_unlock(&lock);
    if (runner->engine == seat_engine())
        debug_announce(DEBUG_LAUNCH_ENDED);
}

static bool is_in_focus(const Block *block) {
    const Options *options = device_options();
    return options->focused && block->index.x == options->focus[0] &&
           block->index.y == options->focus[1] && block->index.z == options->focus[2];
}

// On the way to an awaited block, those that will not be resident with it need no pthreads.
static bool is_passed_by(const Block *block, uint64_t number) {
    uint64_t awaited = debug_control.awaited_block;
    uint64_t distance = number < awaited ? awaited - number : number - awaited;
    return debug_control.awaiting == block->runner &&
           distance >= block->runner->launch->usual_residents &&
           !block->runner->launch->cooperative && !block->cluster[1];
}

static bool is_planned(const Launch *launch, uint64_t number) {
    const DebugPlan *plan = &debug_control.plan;
    return plan->launch == launch->serial && plan->first <= number && number < plan->end;
}

static void block_began(Block *block, uint64_t number) {
    const Launch *launch = block->runner->launch;
    if (launch->seeded && !is_planned(launch, number)) {
        debug_control.admitted = block;
        debug_announce(DEBUG_BLOCK_UNPLANNED);
    }
    if (launch->engine != seat_engine())
        return;
    bool awaited = debug_control.awaiting == block->runner && debug_control.awaited_block == number;
    bool sought = awaited || is_in_focus(block);
    bool unwanted = debug_control.plan.passes_by && is_planned(launch, number);
    if (!sought && (device_options()->focused || unwanted || is_passed_by(block, number)))
        return;
    for (uint32_t rank = 0; rank < launch->block_threads; rank++)
        seat_mount(&block->threads[rank], launch->stack_size);
    if (sought)
        debug_announce(DEBUG_BLOCK_BEGAN);
}

const DebugHooks *debug_hooks_for(const CusimKernel *kernel) {
    static const DebugHooks hooks = {runner_began, runner_ended, block_began, seat_vacate};
    bool debuggable = kernel->flags & CUSIM_KERNEL_DEBUGGABLE;
    if (debuggable)
        device_look_for_debugger();
    if (device_is_under_debugger() || device_options()->focused)
        debugged = true;
    return debugged || debuggable ? &hooks : NULL;
}
