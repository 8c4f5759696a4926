#include "sim/kernel/warpgroup.h"

#include "sim/device/listener.h"
#include "sim/kernel/matrix.h"
#include "sim/kernel/running.h"
#include "sim/kernel/shared.h"
#include "sim/kernel/thread.h"
#include "sim/kernel/warp.h"
#include "sim/matrix/fragments.h"
#include "sim/matrix/products.h"

#include <string.h>

void warpgroup_start(WarpProducts *products) {
    memset(products, 0, offsetof(WarpProducts, operands));
}

uint32_t warpgroup_number(const Warp *warp, WgmmaGroup which) {
    const WarpProducts *products = matrix_products(warp);
    if (!products)
        return 0;
    return which == WGMMA_OPEN ? products->committed + 1 : products->sound;
}

// ---- Descriptors ----

enum { ADDRESS_MASK = SHARED_DESCRIPTOR_REACH - 1, SWIZZLE_LINE = 128 };

static uint32_t bytes_at(uint64_t descriptor, unsigned shift) {
    return (uint32_t)(descriptor >> shift) * TILE_ROW_BYTES & ADDRESS_MASK;
}

SharedOperand warpgroup_operand(const MatrixMeeting *meeting, unsigned slot) {
    const Warp *warp = meeting->warp;
    int lane = __builtin_ctz(meeting->lanes);
    uint64_t descriptor = meeting->slots[slot][lane] | (uint64_t)meeting->slots[slot + 1][lane]
                                                           << 32;
    if (slot == SLOT_B_DESCRIPTOR)
        return (SharedOperand){&meeting->op->b, descriptor, 0};
    unsigned quarter = (unsigned)(warp - warp->lanes->block->warps) % WARPGROUP_WARPS;
    return (SharedOperand){&meeting->op->a, descriptor, quarter * meeting->op->a.bands};
}

// A swizzle's pattern is 8 lines of `width` rows each.
size_t warpgroup_find_rows(SharedOperand operand, uint32_t *addresses) {
    static const uint32_t widths[] = {1, 8, 4, 2};
    const Fragment fragment = *operand.fragment;
    uint32_t start = bytes_at(operand.descriptor, 0), leading = bytes_at(operand.descriptor, 16);
    uint32_t stride = bytes_at(operand.descriptor, 32), phase = operand.descriptor >> 49 & 7;
    uint32_t width = widths[operand.descriptor >> 62];
    for (uint32_t own = 0; own < fragment.bands; own++) {
        uint32_t band = operand.first_band + own;
        for (uint32_t step = 0; step < fragment.steps; step++) {
            uint32_t first = width == 1 ? band * stride + step * leading
                             : !fragment.lies_across
                                 ? band * stride + step * TILE_ROW_BYTES
                                 : (band >> __builtin_ctz(width)) * leading +
                                       (band & (width - 1)) * TILE_ROW_BYTES + step * stride;
            uint32_t *tile = addresses + (size_t)TILE_LINES * fragment_slot(&fragment, own, step);
            for (uint32_t line = 0; line < TILE_LINES; line++) {
                uint32_t address = start + first + line * width * TILE_ROW_BYTES;
                uint32_t swizzle = (address / SWIZZLE_LINE - phase) & (width - 1);
                tile[line] = (address ^ swizzle * TILE_ROW_BYTES) & ADDRESS_MASK;
            }
        }
    }
    return (size_t)TILE_LINES * fragment_words(&fragment);
}

// ---- Issuing ----

static uint64_t digest_of(const char *origin, const uint32_t *addresses, size_t count) {
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t row[2];
        memcpy(row, origin + addresses[i], sizeof row);
        digest = (digest << 5 | digest >> 59) + row[0] * 0x9e3779b97f4a7c15 +
                 row[1] * 0xc2b2ae3d27d4eb4f;
    }
    return digest;
}

__attribute__((cold, noinline)) static void fail_outside(const MatrixMeeting *meeting,
                                                         unsigned slot, uint32_t address) {
    const Thread *thread = &meeting->warp->lanes[__builtin_ctz(meeting->lanes)];
    if (!running_fail(launch_of(thread), STATUS_ILLEGAL_ADDRESS))
        return;
    Finding finding = {.kind = KIND_OUT_OF_BOUNDS};
    finding_add(&finding, meeting->site,
                "%s gives wgmma a descriptor of %c that reaches shared address 0x%x, which is "
                "beyond the block's shared memory",
                thread_name(thread).text, slot == SLOT_A_DESCRIPTOR ? 'A' : 'B', address);
    running_report(launch_of(thread), &finding);
}

// False if the launch has failed.
static bool read_operand(const MatrixMeeting *meeting, unsigned slot, MatrixSlot *to) {
    Warp *warp = meeting->warp;
    SharedOperand operand = warpgroup_operand(meeting, slot);
    uint32_t addresses[MOST_OPERAND_ROWS], last = 0;
    size_t count = warpgroup_find_rows(operand, addresses);
    for (size_t i = 0; i < count; i++)
        last = addresses[i] > last ? addresses[i] : last;
    if (last >= SHARED_RESERVED + launch_of(warp->lanes)->shared_extent) {
        fail_outside(meeting, slot, last);
        return false;
    }
    const char *origin = shared_origin(warp->lanes->block);
    for (size_t i = 0; i < count; i += TILE_LINES)
        tile_load(to[i / TILE_LINES], origin, addresses + i, operand.fragment->lies_across);

    WarpProducts *products = matrix_products(warp);
    bool is_own = slot == SLOT_A_DESCRIPTOR || warp == warpgroup_of(warp);
    if (is_own && products->operand_count < MOST_OPERANDS_IN_FLIGHT)
        products->operands[products->operand_count++] = (OperandInFlight){
            operand, products->committed + 1, digest_of(origin, addresses, count)};
    return true;
}

static void negate(const Fragment *fragment, MatrixSlot *slots) {
    uint32_t signs = 0;
    for (unsigned element = 1; element <= fragment->run; element++)
        signs |= 1u << (element * fragment->bits - 1);
    for (size_t slot = 0; slot < fragment_words(fragment); slot++)
        for (size_t lane = 0; lane < WARP_SIZE; lane++)
            slots[slot][lane] ^= signs;
}

void warpgroup_issue(const MatrixMeeting *meeting) {
    const MatrixOp *op = meeting->op;
    MatrixSlot *slots = meeting->slots;
    _Alignas(64) MatrixSlot b[MOST_OPERAND_ROWS / TILE_LINES];
    matrix_products(meeting->warp)->issued++;
    if (!read_operand(meeting, SLOT_B_DESCRIPTOR, b) ||
        (!(op->flags & MATRIX_A_IN_REGISTERS) &&
         !read_operand(meeting, SLOT_A_DESCRIPTOR, slots + SLOT_A)))
        return;
    if (op->flags & MATRIX_NEGATES)
        negate(&op->a, slots + SLOT_A);
    if (!slots[SLOT_KEEPS_SUMS][__builtin_ctz(meeting->lanes)])
        memset(slots + SLOT_SUMS, 0, fragment_words(&op->d) * sizeof(MatrixSlot));
    products_add(op, meeting->warp->architecture, true, slots + SLOT_A, b, slots + SLOT_SUMS);
}

// ---- Waiting ----

unsigned warpgroup_count_absent(const Thread *waiter) {
    const Warp *first = warpgroup_of(waiter->warp);
    uint32_t threads = launch_of(waiter)->block_threads;
    unsigned absent = WARPGROUP_WARPS * WARP_SIZE;
    for (const Warp *warp = first; warp < first + WARPGROUP_WARPS; warp++)
        if ((uint32_t)(warp - waiter->block->warps) * WARP_SIZE < threads)
            FOR_EACH_LANE(thread, warp, warp->at_op)
                absent -= thread->op == WARP_OP_WARPGROUP;
    return absent;
}

// Forgets the operands of the groups up to `done`. True if they are all as they were.
static bool retire_operands(const Warp *warp, uint32_t done) {
    WarpProducts *products = matrix_products(warp);
    uint32_t retired = 0;
    bool are_unchanged = true;
    for (; retired < products->operand_count && products->operands[retired].group <= done;
         retired++) {
        uint32_t addresses[MOST_OPERAND_ROWS];
        size_t count = warpgroup_find_rows(products->operands[retired].operand, addresses);
        are_unchanged &= digest_of(shared_origin(warp->lanes->block), addresses, count) ==
                         products->operands[retired].digest;
    }
    products->operand_count -= retired;
    memmove(products->operands, products->operands + retired,
            products->operand_count * sizeof(OperandInFlight));
    return are_unchanged;
}

__attribute__((cold, noinline)) static void report_uneven(const Warp *first, const Warp *other) {
    Finding finding = {.kind = KIND_WARP_MASK};
    if (finding_is_known(finding.kind, other->lanes->site))
        return;
    finding_add(
        &finding, other->lanes->site,
        "%s has issued %u wgmma in %u groups, but the first warp of its warpgroup %u in %u; "
        "all four warps must run each",
        thread_name(other->lanes).text, matrix_products(other)->issued,
        matrix_products(other)->committed, matrix_products(first)->issued,
        matrix_products(first)->committed);
    running_report(launch_of(other->lanes), &finding);
}

bool warpgroup_try_to_complete(const Thread *waiter, uint32_t pending) {
    if (warpgroup_count_absent(waiter))
        return false;
    Warp *first = warpgroup_of(waiter->warp), *end = first + WARPGROUP_WARPS;
    bool are_unchanged = true;
    for (Warp *warp = first; warp < end; warp++) {
        const WarpProducts *products = matrix_products(warp), *model = matrix_products(first);
        if (UNLIKELY(products->issued != model->issued || products->committed != model->committed))
            report_uneven(first, warp);
        are_unchanged &= retire_operands(warp, products->committed - pending);
    }
    for (Warp *warp = first; warp < end; warp++) {
        WarpProducts *products = matrix_products(warp);
        if (are_unchanged && products->sound == products->done)
            products->sound = products->committed - pending;
        products->done = products->committed - pending;
        warp_release(warp, warp->live);
    }
    ANNOUNCE(products_awaited, first);
    return true;
}
