#include "sim/kernel/warp.h"

#include "sim/device/listener.h"
#include "sim/kernel/block.h"
#include "sim/kernel/matrix.h"
#include "sim/kernel/runner.h"

static const char *name_of(const Thread *thread) {
    return thread->site && thread->site->name ? thread->site->name : "a warp operation";
}

static bool are_partners(const Thread *a, const Thread *b) {
    return b->state == THREAD_AT_WARP_OP && a->op == b->op &&
           !((a->mask ^ b->mask) & a->warp->live) && (a->op < WARP_OP_MATRIX || a->site == b->site);
}

static uint32_t lanes_holding(const Warp *warp, uint32_t group, const uint64_t *operands,
                              uint64_t value) {
    uint32_t holders = 0;
    FOR_EACH_LANE(thread, warp, group)
        holders |= operands[lane_of(thread)] == value ? thread->lane_bit : 0;
    return holders;
}

static uint32_t reduce(CusimWarpOp op, uint32_t a, uint32_t b) {
    switch (op) {
    case CUSIM_WARP_ADD:
        return a + b;
    case CUSIM_WARP_MIN_SIGNED:
        return (int32_t)a < (int32_t)b ? a : b;
    case CUSIM_WARP_MIN_UNSIGNED:
        return a < b ? a : b;
    case CUSIM_WARP_MAX_SIGNED:
        return (int32_t)a > (int32_t)b ? a : b;
    case CUSIM_WARP_MAX_UNSIGNED:
        return a > b ? a : b;
    case CUSIM_WARP_AND:
        return a & b;
    case CUSIM_WARP_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

// The result of an operation that gives every lane the same.
static uint32_t common_result(const Warp *warp, uint32_t group, CusimWarpOp op,
                              const uint64_t *operands) {
    if (op >= CUSIM_WARP_ADD) {
        uint32_t total = (uint32_t)operands[__builtin_ctz(group)];
        FOR_EACH_LANE(thread, warp, group & (group - 1))
            total = reduce(op, total, (uint32_t)operands[lane_of(thread)]);
        return total;
    }
    if (op == CUSIM_WARP_MATCH_ALL) {
        uint64_t first = operands[__builtin_ctz(group)];
        return lanes_holding(warp, group, operands, first) == group ? group : 0;
    }
    uint32_t ballot = group & ~lanes_holding(warp, group, operands, 0);
    switch (op) {
    case CUSIM_WARP_ALL:
        return ballot == group;
    case CUSIM_WARP_ANY:
        return ballot != 0;
    case CUSIM_WARP_UNIFORM:
        return ballot == 0 || ballot == group;
    default:
        return ballot;
    }
}

void warp_release(Warp *warp, uint32_t lanes) {
    warp->at_op &= ~lanes;
    warp->excused &= ~lanes;
    if (lanes == warp->live)
        warp->detached = 0;
}

static void complete(Warp *warp, uint32_t group, CusimWarpOp op) {
    // A shuffle from a lane that takes no part is undefined; here it reads zero.
    uint64_t operands[WARP_SIZE] = {0};
    FOR_EACH_LANE(thread, warp, group)
        operands[lane_of(thread)] = thread->value;
    uint32_t common = op < CUSIM_WARP_SHUFFLE_INDEX ? common_result(warp, group, op, operands) : 0;

    // Listeners know nothing of a trial.
    if (listeners && !launch_of(&warp->lanes[__builtin_ctz(group)])->trial_form)
        ANNOUNCE(lanes_met, warp, group, op);
    warp_release(warp, group);
    FOR_EACH_LANE(thread, warp, group) {
        if (op >= CUSIM_WARP_SHUFFLE_INDEX)
            thread->value = operands[thread->source_lane];
        else if (op == CUSIM_WARP_MATCH_ANY)
            thread->value = lanes_holding(warp, group, operands, thread->value);
        else
            thread->value = common;
    }
}

uint32_t warp_try_to_complete(const Thread *waiter) {
    Warp *warp = waiter->warp;
    uint32_t group = waiter->mask & warp->live;
    if (group & ~warp->at_op)
        return 0;
    FOR_EACH_LANE(thread, warp, group) {
        if (!are_partners(waiter, thread))
            return 0;
    }
    if (waiter->op >= WARP_OP_MATRIX)
        return matrix_complete(waiter);
    complete(warp, group, waiter->op);
    return group;
}

static void resume_lanes(Warp *warp, uint32_t lanes) {
    FOR_EACH_LANE(thread, warp, lanes)
        thread_resume(thread);
}

void warp_retry_operations(Warp *warp) {
    FOR_EACH_LANE(thread, warp, warp->at_op) {
        if (thread->state == THREAD_AT_WARP_OP)
            resume_lanes(warp, warp_try_to_complete(thread));
    }
}

uint32_t warp_absent_lanes(const Thread *waiter) {
    uint32_t absent = 0;
    FOR_EACH_LANE(thread, waiter->warp, waiter->mask & waiter->warp->live)
        absent |= are_partners(waiter, thread) ? 0 : thread->lane_bit;
    return absent;
}

void warp_explain_wait(const Thread *waiter, Finding *finding) {
    if (waiter->op >= WARP_OP_MATRIX) {
        matrix_explain_wait(waiter->site, thread_name(waiter).text, matrix_absentees(waiter),
                            finding);
        return;
    }
    uint32_t absent = warp_absent_lanes(waiter);
    const Thread *other = &waiter->warp->lanes[__builtin_ctz(absent)];

    bool masks_differ = other->state == THREAD_AT_WARP_OP && other->op == waiter->op;
    finding->kind = masks_differ ? KIND_WARP_MASK : KIND_DEADLOCK;
    if (masks_differ)
        finding_add(finding, waiter->site,
                    "%s calls %s with mask 0x%08x, but lane %u, which that names, passes 0x%08x",
                    thread_name(waiter).text, name_of(waiter), waiter->mask, lane_of(other),
                    other->mask);
    else
        finding_add(finding, waiter->site,
                    "%s waits in %s with mask 0x%08x for lanes 0x%08x, which wait elsewhere",
                    thread_name(waiter).text, name_of(waiter), waiter->mask, absent);
}

__attribute__((cold, noinline)) uint32_t warp_report_missing_caller(const Thread *self,
                                                                    uint32_t mask) {
    Finding finding = {.kind = KIND_WARP_MASK};
    if (!finding_is_known(finding.kind, self->site)) {
        finding_add(&finding, self->site,
                    "%s is lane %u, which is not in its own mask 0x%08x for %s",
                    thread_name(self).text, lane_of(self), mask, name_of(self));
        thread_report(self, &finding);
    }
    return self->lane_bit;
}

uint32_t warp_join(Thread *self, CusimWarpOp op, uint32_t mask, uint64_t value,
                   uint32_t source_lane) {
    self->op = (uint8_t)op;
    self->mask = mask;
    self->value = value;
    self->source_lane = (uint8_t)source_lane;
    self->warp->at_op |= self->lane_bit;
    return warp_try_to_complete(self);
}

static uint64_t take_part(Thread *self, CusimWarpOp op, uint32_t mask, uint64_t value,
                          uint32_t source_lane) {
    if (UNLIKELY(!(mask & self->lane_bit)))
        mask = warp_report_missing_caller(self, mask);
    thread_lock(self);
    thread_suspend(self, THREAD_AT_WARP_OP);
    resume_lanes(self->warp, warp_join(self, op, mask, value, source_lane));
    block_settle(self);
    runner_park(self);
    return self->value;
}

uint32_t cusim_abi_warp(const CusimSite *site, CusimWarpOp op, uint32_t mask, uint64_t value) {
    return (uint32_t)take_part(thread_enter(site), op, mask, value, 0);
}

// As PTX defines shfl.sync. Negative when the source is out of range.
static int shuffle_source(CusimWarpOp op, int lane, uint32_t offset, uint32_t control) {
    int step = (int)(offset % WARP_SIZE), segment = (int)(control >> 8) % WARP_SIZE;
    int first = lane & segment, bound = first | ((int)(control % WARP_SIZE) & ~segment);
    if (op == CUSIM_WARP_SHUFFLE_UP)
        return lane - step >= bound ? lane - step : -1;
    int source = op == CUSIM_WARP_SHUFFLE_DOWN  ? lane + step
                 : op == CUSIM_WARP_SHUFFLE_XOR ? lane ^ step
                                                : first | (step & ~segment);
    return source <= bound ? source : -1;
}

uint32_t warp_source_lane(CusimWarpOp op, uint32_t lane, uint32_t offset, uint32_t control) {
    int source = shuffle_source(op, (int)lane, offset, control);
    return source < 0 ? lane : (uint32_t)source;
}

uint64_t cusim_abi_shuffle(const CusimSite *site, CusimWarpOp op, uint32_t mask, uint64_t value,
                           uint32_t offset, uint32_t control) {
    Thread *self = thread_enter(site);
    return take_part(self, op, mask, value, warp_source_lane(op, lane_of(self), offset, control));
}

int cusim_abi_shuffle_in_range(CusimWarpOp op, uint32_t offset, uint32_t control) {
    return shuffle_source(op, (int)cusim_abi_lane(), offset, control) >= 0;
}
