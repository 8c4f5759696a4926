// Tells the gdb extension where the model's fields lie, and the values of its constants, by their
// names in C. Rows may be added freely; the version changes when one goes or changes its meaning.
#include "sim/debug/debug.h"

#include "sim/kernel/shared.h"
#include "sim/memory/host_guard.h"
#include "sim/report/report.h"

typedef struct Row {
    char name[48];
    uint64_t value; // a field's offset, a constant, or an address
    uint64_t size;  // of a field
} Row;

#define FIELD(type, field) {#type "." #field, offsetof(type, field), sizeof(((type *)0)->field)}
#define SIZE(type) {#type, sizeof(type), 0}
#define CONSTANT(name) {#name, name, 0}
#define ADDRESS(name) {#name, (uintptr_t)&(name), 0}

// NOLINTBEGIN(bugprone-sizeof-expression): many of the fields are pointers
const Row cusim_debug_description[] = {
    {"version", 2, 0},
    ADDRESS(debug_control),
    ADDRESS(host_guard),

    FIELD(DebugControl, runners),
    FIELD(DebugControl, running),
    FIELD(DebugControl, thread_offset),
    FIELD(DebugControl, event),
    FIELD(DebugControl, steered),
    FIELD(DebugControl, chosen),
    FIELD(DebugControl, awaiting),
    FIELD(DebugControl, awaited_block),
    FIELD(DebugControl, admitted),
    FIELD(DebugControl, plan.launch),
    FIELD(DebugControl, plan.first),
    FIELD(DebugControl, plan.end),
    FIELD(DebugControl, plan.passes_by),
    CONSTANT(DEBUG_BLOCK_UNPLANNED),
    CONSTANT(DEBUG_BLOCK_BEGAN),
    CONSTANT(DEBUG_SETTLED),
    CONSTANT(DEBUG_LAUNCH_ENDED),
    CONSTANT(WISH_NONE),
    CONSTANT(WISH_RUN),
    CONSTANT(WISH_HOLD),

    FIELD(Runner, link.le_next),
    FIELD(Runner, launch),
    FIELD(Runner, engine),
    FIELD(Runner, resident),
    FIELD(Runner, reverses_blocks),
    FIELD(Runner, free_running),
    FIELD(Engine, name),

    ADDRESS(device_shown_to_debugger),
    FIELD(CusimCopies, on),
    FIELD(Device, number),
    FIELD(Launch, device),
    FIELD(Launch, kernel),
    FIELD(Launch, grid),
    FIELD(Launch, block),
    FIELD(Launch, cluster),
    FIELD(Launch, serial),
    FIELD(Launch, next_block),
    FIELD(Launch, capacity),
    FIELD(Launch, seeded),
    FIELD(Launch, usual_residents),
    FIELD(CusimKernel, site),
    FIELD(CusimKernel, flags),
    CONSTANT(CUSIM_KERNEL_DEBUGGABLE),
    FIELD(CusimSite, file),
    FIELD(CusimSite, name),
    FIELD(CusimSite, line),

    FIELD(Block, link.le_next),
    FIELD(Block, runner),
    FIELD(Block, index),
    FIELD(Block, threads),
    FIELD(Block, shared),
    CONSTANT(SHARED_WINDOW_SIZE),

    SIZE(Thread),
    FIELD(Thread, carrier),
    FIELD(Thread, block),
    FIELD(Thread, site),
    FIELD(Thread, mask),
    FIELD(Thread, state),
    CONSTANT(THREAD_MOVING),
    CONSTANT(THREAD_AT_BARRIER),
    CONSTANT(THREAD_AT_NUMBERED_BARRIER),
    CONSTANT(THREAD_AT_WARP_OP),
    CONSTANT(THREAD_CONVERGING),
    CONSTANT(THREAD_CANCELLED),
    CONSTANT(THREAD_EXITED),

    FIELD(Carrier, thread),
    FIELD(Carrier, stack_low),
    FIELD(Carrier, stack_high),
    FIELD(Carrier, debug.tid),
    FIELD(Carrier, debug.is_seat),
    FIELD(Carrier, debug.has_started),
    FIELD(Carrier, debug.wish),
    FIELD(Carrier, debug.held_at),

    FIELD(Finding, remarks),
    FIELD(Remark, site),
    FIELD(Remark, text),

    FIELD(HostGuard, hidden),
    FIELD(HostGuard, distance),
    FIELD(HostGuard, size),
    FIELD(HostGuard, view_step),
    {"", 0, 0},
};
// NOLINTEND(bugprone-sizeof-expression)
