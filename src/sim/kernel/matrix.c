#include "sim/kernel/matrix.h"

#include "sim/device/listener.h"
#include "sim/kernel/block.h"
#include "sim/kernel/runner.h"
#include "sim/kernel/running.h"
#include "sim/kernel/shared.h"
#include "sim/kernel/warp.h"
#include "sim/matrix/fragments.h"
#include "sim/matrix/products.h"
#include "sim/memory/host_guard.h"

#include <string.h>
#include <sys/mman.h>

// It stays with the block's storage, which is never freed. Only the pages in use cost anything.
__attribute__((cold, noinline)) static WarpMatrices *make_state(Block *block) {
    size_t size = MAX_BLOCK_THREADS / WARP_SIZE * sizeof(WarpMatrices);
    void *made = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    report_unless_allocated(made == MAP_FAILED ? NULL : made);
    WarpMatrices *other = NULL;
    if (atomic_compare_exchange_strong(&block->matrices, &other, made))
        return made;
    munmap(made, size);
    return other;
}

WarpMatrices *matrix_state(const Warp *warp) {
    Block *block = warp->lanes->block;
    WarpMatrices *all = block->matrices;
    return (all ? all : make_state(block)) + (warp - block->warps);
}

WarpProducts *matrix_products(const Warp *warp) {
    return warp->architecture ? &matrix_state(warp)->products : NULL;
}

void cusim_abi_matrix_put(uint32_t slot, uint32_t word, int is_late) {
    (void)is_late;
    matrix_state(current_thread->warp)->slots[slot][lane_of(current_thread)] = word;
}

uint32_t cusim_abi_matrix_take(uint32_t slot, int is_late) {
    (void)is_late;
    return matrix_state(current_thread->warp)->slots[slot][lane_of(current_thread)];
}

// ---- Running an instruction ----

void matrix_run(const MatrixMeeting *meeting) {
    Warp *warp = meeting->warp;
    const MatrixOp *op = meeting->op;
    MatrixSlot *slots = meeting->slots;
    if (UNLIKELY(!warp->architecture)) {
        warp->architecture = device_architecture(launch_of(warp->lanes)->device).version;
        warpgroup_start(&matrix_state(warp)->products);
    }
    ANNOUNCE(matrix_began, meeting);
    switch (meeting->action) {
    case MATRIX_LOAD:
    case MATRIX_LOAD_SHARED:
        fragment_load(&op->a, slots + SLOT_A, meeting->rows);
        break;
    case MATRIX_STORE:
    case MATRIX_STORE_SHARED:
        fragment_store(&op->a, slots + SLOT_A, meeting->rows);
        break;
    case MATRIX_TRANSPOSE:
        tile_transpose(slots[SLOT_A]);
        break;
    case MATRIX_MULTIPLY:
        products_add(op, warp->architecture, false, slots + SLOT_A, slots + SLOT_B,
                     slots + SLOT_SUMS);
        break;
    case MATRIX_ISSUE:
        warpgroup_issue(meeting);
        break;
    case MATRIX_COMMIT:
        matrix_products(warp)->committed++;
        break;
    default:
        break;
    }
    ANNOUNCE(matrix_ended, meeting);
}

static const MatrixOp *op_of(const Thread *waiter) {
    return (const MatrixOp *)(uintptr_t)waiter->value; // NOLINT(performance-no-int-to-ptr)
}

// They go on as if they held zeros.
__attribute__((cold, noinline)) static void report_missing_lanes(const Thread *waiter,
                                                                 char *nowhere) {
    WarpMatrices *state = matrix_state(waiter->warp);
    uint32_t missing = ~waiter->warp->live;
    memset(nowhere, 0, LONGEST_MATRIX_ROW);
    for (uint32_t rest = missing; rest; rest &= rest - 1) {
        state->rows[__builtin_ctz(rest)] = nowhere;
        for (size_t slot = 0; slot < SLOT_COUNT; slot++)
            state->slots[slot][__builtin_ctz(rest)] = 0;
    }
    Finding finding = {.kind = KIND_WARP_MASK};
    if (finding_is_known(finding.kind, waiter->site))
        return;
    finding_add(
        &finding, waiter->site,
        "%s runs %s, which needs all 32 lanes, but lanes 0x%08x have exited or do not exist",
        thread_name(waiter).text, waiter->site->name, missing);
    running_report(launch_of(waiter), &finding);
}

uint32_t matrix_complete(const Thread *waiter) {
    Warp *warp = waiter->warp;
    if (waiter->op == WARP_OP_WARPGROUP)
        return warpgroup_try_to_complete(waiter, op_of(waiter)->pending) ? warp->live : 0;
    char nowhere[LONGEST_MATRIX_ROW];
    if (UNLIKELY(~warp->live) && !(op_of(waiter)->flags & MATRIX_EXCUSES_EXITS))
        report_missing_lanes(waiter, nowhere);
    WarpMatrices *state = matrix_state(warp);
    matrix_run(&(MatrixMeeting){warp, warp->live, waiter->site,
                                (MatrixAction)(waiter->op - WARP_OP_MATRIX), op_of(waiter),
                                state->slots, state->rows});
    warp_release(warp, warp->live);
    return warp->live;
}

bool matrix_waits_in_vain(const Thread *thread) {
    if (thread->state != THREAD_AT_WARP_OP || thread->op < WARP_OP_MATRIX)
        return false;
    uint32_t size = thread->op == WARP_OP_WARPGROUP ? WARPGROUP_WARPS * WARP_SIZE : WARP_SIZE;
    const Thread *threads = thread->block->threads;
    uint32_t first = (uint32_t)(thread - threads) / size * size;
    for (uint32_t rank = first; rank < first + size && rank < launch_of(thread)->block_threads;
         rank++)
        if (threads[rank].state == THREAD_MOVING || threads[rank].state == THREAD_CONVERGING)
            return false;
    return true;
}

Absentees matrix_absentees(const Thread *waiter) {
    uint32_t lanes = warp_absent_lanes(waiter);
    return (Absentees){lanes, lanes ? 0 : warpgroup_count_absent(waiter)};
}

void matrix_explain_wait(const CusimSite *site, const char *waiter, Absentees absent,
                         Finding *finding) {
    finding->kind = KIND_WARP_MASK;
    if (absent.lanes)
        finding_add(finding, site,
                    "%s waits in %s, which needs all 32 lanes, but lanes 0x%08x wait elsewhere",
                    waiter, site->name, absent.lanes);
    else
        finding_add(
            finding, site,
            "%s waits in %s, which needs all 128 threads of its warpgroup, but %u never come",
            waiter, site->name, absent.threads);
}

// ---- One thread's part ----

uint8_t matrix_warp_op(const Warp *warp, MatrixAction action, const MatrixOp *op) {
    const WarpProducts *products = action == MATRIX_WAIT ? matrix_products(warp) : NULL;
    return products && products->committed - products->done > op->pending
               ? WARP_OP_WARPGROUP
               : (uint8_t)(WARP_OP_MATRIX + action);
}

// A fault must come now, in this thread and outside the lock.
void matrix_test_row(Thread *self, MatrixAction action, const MatrixOp *op, char *row) {
    bool is_shared = shared_holds(self->block, row);
    uintptr_t remainder = (uintptr_t)row & (op->alignment - 1u);
    if (remainder) {
        Finding finding = {.kind = KIND_MISALIGNED};
        finding_add(&finding, self->site,
                    "%s gives %s a row at an address that is %u past a multiple of %u",
                    thread_name(self).text, self->site->name, (unsigned)remainder, op->alignment);
        thread_fail(self, STATUS_MISALIGNED_ADDRESS, &finding);
    }
    if (matrix_needs_shared(action))
        row = host_guard_unguarded(row); // as the compiler's guard has done for wmma
    volatile char *ends[] = {row, row + fragment_row_bytes(&op->a) - 1};
    for (size_t i = 0; i < 2; i++) {
        if (action == MATRIX_STORE && !is_shared)
            __atomic_fetch_or(ends[i], 0, __ATOMIC_RELAXED);
        else
            (void)*ends[i];
    }
    if (matrix_needs_shared(action) && !is_shared)
        cusim_abi_misuse(self->site, "rows in shared memory");
}

void matrix_meet(Thread *self, MatrixAction action, const MatrixOp *op, char *row) {
    matrix_state(self->warp)->rows[lane_of(self)] = row;
    thread_lock(self);
    thread_suspend(self, THREAD_AT_WARP_OP);
    uint8_t how = matrix_warp_op(self->warp, action, op);
    if (warp_join(self, (CusimWarpOp)how, UINT32_MAX, (uintptr_t)op, 0)) {
        bool by_group = how == WARP_OP_WARPGROUP;
        Warp *first = by_group ? warpgroup_of(self->warp) : self->warp;
        for (Warp *warp = first; warp < first + (by_group ? WARPGROUP_WARPS : 1); warp++)
            FOR_EACH_LANE(thread, warp, warp->live)
                thread_resume(thread);
    }
    block_settle(self);
    runner_park(self);
}

void cusim_abi_matrix(const CusimSite *site, MatrixAction action, const MatrixOp *op, void *row) {
    Thread *self = thread_enter(site);
    if (matrix_moves(action) && lane_of(self) < fragment_rows(&op->a))
        matrix_test_row(self, action, op, row);
    matrix_meet(self, action, op, row);
}

void cusim_abi_wgmma(const CusimSite *site, MatrixAction action, const MatrixOp *op) {
    matrix_meet(thread_enter(site), action, op, NULL);
}

uint32_t cusim_abi_wgmma_group(WgmmaGroup which) {
    return warpgroup_number(current_thread->warp, which);
}
