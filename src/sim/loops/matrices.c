// Tensor-core instructions for gangs. One that is a whole warp works on its desk. Any other hands
// its lanes' words to the warp, and meets the rest as threads do.
#include "sim/kernel/matrix.h"
#include "sim/kernel/shared.h"
#include "sim/loops/crew.h"

static char *const *rows_of(const CusimGangDesk *desk) {
    return (char *const *)desk->addresses.wide;
}

// Rows that are far from the block's shared memory, if they must be there, or misaligned.
static bool has_doubtful_rows(const Crew *crew, MatrixAction action, const MatrixOp *op) {
    uint64_t origin = (uintptr_t)shared_origin(crew->block), bits = 0, distances = 0;
    for (size_t row = 0, count = fragment_rows(&op->a); row < count; row += TILE_RUNS) {
        for (size_t i = 0; i < TILE_RUNS; i++) {
            bits |= crew->desk.addresses.wide[row + i];
            distances |= crew->desk.addresses.wide[row + i] - origin;
        }
    }
    return bits & (op->alignment - 1u) ||
           (matrix_needs_shared(action) && distances >= SHARED_WINDOW_SIZE);
}

static void test_rows(Crew *crew, uint32_t active, const CusimSite *site, MatrixAction action,
                      const MatrixOp *op) {
    for (uint32_t lane = 0; lane < fragment_rows(&op->a); lane++) {
        if (!(active >> lane & 1))
            continue;
        cusim_abi_gang_enter(&crew->desk, lane);
        current_thread->site = site;
        matrix_test_row(current_thread, action, op, rows_of(&crew->desk)[lane]);
    }
}

static void copy_lanes(MatrixSlot *to, MatrixSlot *from, uint32_t lanes) {
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        for (uint32_t rest = lanes; rest; rest &= rest - 1)
            to[slot][__builtin_ctz(rest)] = from[slot][__builtin_ctz(rest)];
}

__attribute__((noinline)) static uint32_t meet(Crew *crew, uint32_t active, uint32_t others,
                                               const CusimSite *site, MatrixAction action,
                                               const MatrixOp *op) {
    CusimGangDesk *desk = &crew->desk;
    const Warp *warp = gang_warp(crew, crew->current);
    WarpMatrices *state = matrix_state(warp);
    bool has_words = action <= MATRIX_ISSUE && action != MATRIX_ALIGN;
    if (matrix_moves(action))
        test_rows(crew, active, site, action, op);
    if (has_words)
        copy_lanes(state->slots, desk->matrix, active);
    FOR_EACH_LANE(thread, warp, active) {
        state->rows[lane_of(thread)] = rows_of(desk)[lane_of(thread)];
        desk->values[lane_of(thread)] = (uintptr_t)op;
    }
    desk->members[0] = UINT32_MAX;
    uint32_t kept = cusim_abi_gang_warp(desk, active, others, site,
                                        matrix_warp_op(warp, action, op) | CUSIM_GANG_SAME_MEMBERS);
    if (has_words)
        copy_lanes(desk->matrix, state->slots, active & kept);
    return kept;
}

uint32_t cusim_abi_gang_matrix(CusimGangDesk *desk, uint32_t active, uint32_t others,
                               const CusimSite *site, MatrixAction action, const MatrixOp *op) {
    Crew *crew = crew_of(desk);
    Warp *warp = gang_warp(crew, crew->current);
    if (UNLIKELY(~active) ||
        (action == MATRIX_WAIT && matrix_warp_op(warp, action, op) == WARP_OP_WARPGROUP))
        return meet(crew, active, others, site, action, op);
    if (matrix_moves(action)) {
        if (UNLIKELY(has_doubtful_rows(crew, action, op)))
            test_rows(crew, active, site, action, op);
        desk->access_address = 0;
        desk->access_step = CUSIM_GANG_SCATTERED;
        desk->access_scale = 0;
    }
    matrix_run(&(MatrixMeeting){warp, active, site, action, op, desk->matrix, rows_of(desk)});
    return active;
}

uint32_t cusim_abi_gang_wgmma_group(CusimGangDesk *desk, WgmmaGroup which) {
    Crew *crew = crew_of(desk);
    return warpgroup_number(gang_warp(crew, crew->current), which);
}
