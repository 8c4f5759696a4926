// Routes the simulator's events to the parts that need them.
#include "check/fetches.h"
#include "check/host_events.h"
#include "check/matrices.h"
#include "check/promises/aliasing.h"
#include "check/race/absent_blocks.h"
#include "check/race/copies.h"
#include "check/race/families.h"
#include "check/race/host_accesses.h"
#include "check/race/order.h"
#include "check/race/transfer_set.h"
#include "check/race/transfers.h"
#include "check/report/findings.h"
#include "check/screen/screen.h"
#include "check/screen/solitude.h"
#include "check/validity/host.h"
#include "check/validity/locate.h"
#include "check/validity/nans.h"
#include "check/validity/operands.h"
#include "check/validity/results.h"
#include "check/validity/undefined.h"
#include "sim/device/listener.h"
#include "sim/host/launch.h"
#include "sim/queue/command.h"

static void allocated(const Allocation *allocation) {
    objects_add(allocation);
    host_events_watch(allocation);
}

static void released(const Allocation *allocation) {
    objects_remove(allocation);
    // A kernel that frees has the turn, and may do so millions of times before the next task.
    if (current_thread)
        objects_free_dead_shadows();
}

static void task_began(void *note, const Command *command) {
    host_accesses_settle();
    timeline_begin(note);
    locate_forget_device();
    if (state_forget_settled())
        order_empty_mailboxes();
    transfer_set_forget_settled();
    objects_free_dead_shadows();
    ((CheckedTask *)note)->returns_early = command->kind == COMMAND_STAGED_UPLOAD;
    if (command->kind == COMMAND_HOST_FUNCTION)
        timeline_begin_host_function();
}

static void task_ended(void *note) {
    const CheckedTask *task = note;
    // It may have waited for the host, by means that the checker cannot see.
    if (task == timeline_own_host_function() && !timeline_tells_threads_apart())
        host_accesses_publish();
    timeline_end(note);
    // A task without a command may end while another runs.
    if ((task->has_work && !task->is_group) || timeline_oldest_unfinished() == UINT64_MAX)
        host_accesses_settle();
}

static void transferred(void *to, const void *from, uint32_t pattern, size_t size) {
    transfers_note(to, from, pattern, size);
    results_follow_copy(to, from, size);
}

static void launch_began(Launch *launch) {
    findings_note_launch(launch->kernel->site.name);
    state_begin_launch(launch);
}

static void launch_ended(Launch *launch) {
    CheckedLaunch *checked = launch->note;
    for (CheckedBlock *block = checked->blocks; block; block = block->next)
        locate_forget_shared(block);
    locate_forget_device();
    order_end_launch(checked);
    aliasing_end_launch(checked);
    state_end_launch(launch);
    // A race with a child may yet explain what the parent read.
    if (!launch->family || launch->failure != STATUS_OK)
        findings_flush();
}

static void child_ended(void *note) {
    families_end(note);
    findings_flush();
}

static void block_ended(Block *block) {
    copies_end_block(block->note);
    state_end_block(block);
    order_end_block(block->note);
    locate_end_block(block->note);
    aliasing_end_block(block->note);
}

static void lanes_met(Warp *warp, uint32_t lanes, CusimWarpOp op) {
    if (op == CUSIM_WARP_SYNC)
        order_meet_lanes(warp, warp->lanes[__builtin_ctz(lanes)].mask);
    else if (op >= CUSIM_WARP_SHUFFLE_INDEX)
        undefined_shuffle(warp, lanes);
    else if (CUSIM_WARP_OP_POOLS(op))
        undefined_pool(warp, lanes, op);
}

static void found(const Finding *finding) {
    findings_add(finding, NULL);
    if (!current_thread)
        findings_flush();
}

// After a fault a program cannot free anything, and one that ends abruptly does not mean to.
static void process_ending(bool abruptly) {
    host_report_ignored_errors();
    bool could_free = !abruptly;
    FOR_EACH_DEVICE(device, devices_all())
        could_free &= device->fault == STATUS_OK;
    if (could_free)
        host_report_leaks();
    findings_finish();
}

static bool start(const Options *options) {
    static const FindingSink sink = {found, findings_count_known, findings_flush, findings_finish};
    if (options->check)
        report_set_sink(&sink);
    if (options->check && !options->nans)
        launch_set_screen(screen_pass);
    nans_are_sought = options->nans;
    return options->check;
}

static Listener checker = {
    .start = start,
    .allocated = allocated,
    .released = released,
    .exported = objects_note_export,
    .release_refused = host_refused_release,
    .transfer_refused = host_refused_transfer,
    .texture_destroyed = fetches_note_destruction,
    .call_misused = host_misuse_call,
    .stand_in_used = host_use_variable,
    .host_faulted = host_fault,
    .error_ignored = host_ignore_error,
    .error_read = host_read_error,
    .task_created = timeline_create,
    .operation_made = timeline_note_origin,
    .task_created_in_graph = timeline_create_in_graph,
    .task_depends = timeline_depend,
    .task_queued = solitude_note_queued,
    .task_awaited = solitude_note_awaited,
    .task_began = task_began,
    .task_ended = task_ended,
    .task_seen_by_host = timeline_see,
    .task_dropped = timeline_drop,
    .transferred = transferred,
    .allocated_in_order = transfers_note_allocation,
    .releasing_in_order = transfers_note_release,
    .releasing_at_once = host_accesses_note_free,
    .operand_reached = operands_reach,
    .allocation_named = operands_add_history,
    .child_queued = families_queue,
    .child_follows = families_follow,
    .child_began = timeline_begin,
    .child_ended = child_ended,
    .suspect_passed = locate_report_if_defined,
    .launch_began = launch_began,
    .launch_ended = launch_ended,
    .block_began = state_begin_block,
    .block_ended = block_ended,
    .block_met = order_meet_block,
    .thread_arrived = order_arrive,
    .barrier_filled = order_fill_barrier,
    .grid_reached = order_reach_grid,
    .grid_passed = order_pass_grid,
    .cluster_reached = order_reach_cluster,
    .cluster_met = order_meet_cluster,
    .cluster_passed = order_pass_cluster,
    .block_exited = absent_note_exit,
    .grid_dependency = order_grid_dependency,
    .tensor_map_fenced = order_acquire_map,
    .lanes_met = lanes_met,
    .printed = undefined_print,
    .fenced = order_fence,
    .proxy_fenced = order_proxy_fence,
    .copies_awaited = copies_awaited,
    .matrix_began = matrices_begin,
    .matrix_ended = matrices_end,
    .products_awaited = matrices_await,
    .process_ending = process_ending,
};

__attribute__((constructor(101))) static void offer(void) {
    listener_offer(&checker);
    host_events_start();
}
