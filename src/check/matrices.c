#include "check/matrices.h"

#include "check/access.h"
#include "check/race/copies.h"
#include "check/validity/in_flight.h"
#include "check/validity/nans.h"
#include "check/validity/undefined.h"
#include "sim/kernel/shared.h"
#include "sim/matrix/fragments.h"
#include "sim/matrix/products.h"

#include <math.h>

void cusim_check_matrix_put(uint32_t slot, uint32_t word, uint64_t taint, void *home) {
    const Thread *self = current_thread;
    CheckedMatrices *checked = checked_matrices(self->warp);
    cusim_abi_matrix_put(slot, word, false);
    checked->taints[slot][lane_of(self)] = (uint32_t)taint;
    if (slot < SLOT_A + A_WORDS || slot == SLOT_SUMS)
        checked->flights.homes[slot == SLOT_SUMS ? A_WORDS : slot - SLOT_A][lane_of(self)] = home;
}

uint64_t cusim_check_matrix_taint(uint32_t slot) {
    return checked_matrices(current_thread->warp)->taints[slot][lane_of(current_thread)];
}

// Returns where the simulator is to touch the row. CUDA asks for more alignment than a GPU needs.
static char *admit_row(Thread *self, MatrixAction action, const MatrixOp *op, CusimAccess *access,
                       uint64_t base, char *row) {
    CheckedMatrices *checked = checked_matrices(self->warp);
    size_t size = fragment_row_bytes(&op->a);
    access->size = (uint32_t)size;
    access->alignment = (uint16_t)(size < TILE_ROW_BYTES ? size : TILE_ROW_BYTES);
    Object *object = access_admit(self, access, base, row, size, matrix_stores(action));
    if (object && matrix_needs_shared(action) && object->kind != OBJECT_SHARED)
        cusim_abi_misuse(self->site, "rows in shared memory");
    checked->rows[lane_of(self)].object = object;
    checked->rows[lane_of(self)].address = (uintptr_t)row;
    return object ? object->bytes + ((uintptr_t)row - object->base)
                  : memset(checked->rows[lane_of(self)].stand_in, 0, size);
}

void cusim_check_matrix(const CusimSite *site, uint32_t action, const MatrixOp *op,
                        CusimAccess *access, uint64_t base, void *row, uint64_t taint) {
    Thread *self = thread_enter(site);
    checked_matrices(self->warp)->access = access;
    if (matrix_moves(action) && lane_of(self) < fragment_rows(&op->a)) {
        if (taint)
            cusim_check_address(access, taint);
        row = admit_row(self, action, op, access, base, row);
    }
    matrix_meet(self, action, op, row);
}

// ---- Loads and stores ----

static void load_taints(const Thread *thread, CusimAccess *access, const Object *object,
                        uintptr_t address, size_t size, char *taints) {
    for (size_t done = 0; done < size; done += sizeof(uint64_t))
        word_write(taints + done,
                   object ? undefined_load(thread, access, object, address + done, sizeof(uint64_t))
                          : 0,
                   sizeof(uint64_t));
}

static void judge_move(const MatrixMeeting *meeting) {
    CheckedMatrices *checked = checked_matrices(meeting->warp);
    const Fragment *fragment = &meeting->op->a;
    bool stores = matrix_stores(meeting->action);
    size_t size = fragment_row_bytes(fragment);
    char values[WARP_SIZE][LONGEST_MATRIX_ROW], taints[WARP_SIZE][LONGEST_MATRIX_ROW];
    char *value_rows[WARP_SIZE], *taint_rows[WARP_SIZE];
    for (size_t row = 0; row < WARP_SIZE; row++) {
        value_rows[row] = values[row];
        taint_rows[row] = taints[row];
    }
    if (stores) {
        fragment_store(fragment, meeting->slots + SLOT_A, value_rows);
        fragment_store(fragment, checked->taints + SLOT_A, taint_rows);
    }
    order_meet_lanes(meeting->warp, meeting->lanes);
    for (size_t row = 0; row < fragment_rows(fragment); row++) {
        const Thread *thread = &meeting->warp->lanes[row];
        Object *object = meeting->lanes >> row & 1 ? checked->rows[row].object : NULL;
        uintptr_t address = checked->rows[row].address;
        if (object)
            access_watch(&(Attempt){thread, checked->access, object, address, size,
                                    stores ? TOUCH_WRITE : TOUCH_READ,
                                    .value = stores ? values[row] : NULL});
        if (!stores)
            load_taints(thread, checked->access, object, address, size, taints[row]);
        for (size_t done = 0; stores && object && done < size; done += sizeof(uint64_t))
            undefined_store(thread, checked->access, object, address + done, sizeof(uint64_t),
                            word_read(taints[row] + done, sizeof(uint64_t)));
    }
    order_meet_lanes(meeting->warp, meeting->lanes);
    if (!stores)
        fragment_load(fragment, checked->taints + SLOT_A, taint_rows);
}

// ---- Products ----

static uint32_t either(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// The greatest of its bytes, which names an origin if any does.
static uint32_t origin_in(uint32_t taint) {
    uint32_t origin = 0;
    for (; taint; taint >>= 8)
        origin = either(origin, taint & 0xff ? (taint & 0xff) | CUSIM_TAINT_COMPUTED : 0);
    return origin;
}

static uint32_t origin_in_line(const Fragment *fragment, MatrixSlot *taints, unsigned line) {
    uint32_t origin = 0;
    for (unsigned step = 0; step < fragment->steps; step++)
        for (unsigned word = 0; word < fragment_tile_words(fragment); word++)
            for (unsigned run = 0; run < TILE_RUNS; run++)
                origin = either(origin,
                                origin_in(taints[fragment_slot(fragment, line / TILE_LINES, step) +
                                                 word][line % TILE_LINES * TILE_RUNS + run]));
    return origin;
}

// A lane's elements are numbered through its words.
static uint32_t origin_in_element(const Fragment *fragment, MatrixSlot *taints, unsigned lane,
                                  unsigned element) {
    uint32_t word = taints[element * fragment->bits / 32][lane];
    return origin_in(fragment->bits == 16 ? word >> element % 2 * 16 & 0xffff : word);
}

static uint32_t origin_in_quad(const MatrixOp *op, MatrixSlot *a, MatrixSlot *b, unsigned lane,
                               unsigned element) {
    uint32_t origin = 0;
    for (unsigned k = 0; k < op->a.run; k++) {
        QuadSource in_a, in_b;
        products_find_quad_sources(op, lane, element, k, &in_a, &in_b);
        origin = either(origin, either(origin_in_element(&op->a, a, in_a.lane, in_a.element),
                                       origin_in_element(&op->b, b, in_b.lane, in_b.element)));
    }
    return origin;
}

static bool is_defined(const Fragment *fragment, MatrixSlot *taints) {
    static const MatrixSlot zeros[MOST_SUM_SLOTS];
    return memcmp(taints, zeros, fragment_words(fragment) * sizeof(MatrixSlot)) == 0;
}

// An element of D is undefined if any of its row of A is, or of its column of B, or its own of C.
static void multiply_taints(const MatrixOp *op, MatrixSlot *a, MatrixSlot *b, MatrixSlot *sums) {
    static MatrixSlot d[MOST_SUM_SLOTS];
    size_t size = fragment_words(&op->d) * sizeof(MatrixSlot);
    bool has_work = !is_defined(&op->a, a) || !is_defined(&op->b, b) || !is_defined(&op->c, sums);
    unsigned bits = op->d.bits, count = fragment_words(&op->d) * 32 / bits;
    memset(d, 0, size);
    for (unsigned element = 0; has_work && element < count; element++) {
        unsigned band = element / 2 % op->d.bands, step = element / 2 / op->d.bands;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            uint32_t origin =
                op->flags & MATRIX_BY_QUADS
                    ? origin_in_quad(op, a, b, lane, element)
                    : either(
                          origin_in_line(&op->a, a, band * TILE_LINES + lane / TILE_RUNS),
                          origin_in_line(&op->b, b,
                                         step * TILE_LINES + lane % TILE_RUNS * 2 + element % 2));
            origin = either(origin, origin_in_element(&op->c, sums, lane, element));
            for (unsigned bit = element * bits; bit < (element + 1) * bits; bit += 8)
                d[bit / 32][lane] |= origin << bit % 32;
        }
    }
    memcpy(sums, d, size);
}

// ---- NaNs in products ----

// Why an element is not finite, if it has no mark. A greater cause explains more.
enum { GIVEN_INFINITY = 1, GIVEN_NAN };

// Between the two ends of an instruction.
static struct {
    double largest_a, largest_b;
    MatrixSlot addends[MOST_SUM_SLOTS], causes[MOST_SUM_SLOTS];
} product;

static RealKind real_kind_of(const Fragment *fragment) {
    static const RealKind kinds[MATRIX_S32 + 1] = {
        [MATRIX_F16] = REAL_F16,   [MATRIX_BF16] = REAL_BF16, [MATRIX_TF32] = REAL_F32,
        [MATRIX_E4M3] = REAL_E4M3, [MATRIX_E5M2] = REAL_E5M2, [MATRIX_F32] = REAL_F32,
        [MATRIX_F64] = REAL_F64};
    return kinds[fragment->type];
}

static unsigned element_count(const Fragment *fragment) {
    return fragment_words(fragment) * 32 / fragment->bits;
}

static uint64_t element_at(const Fragment *fragment, MatrixSlot *slots, unsigned lane,
                           unsigned element) {
    unsigned bit = element * fragment->bits;
    uint64_t high = fragment->bits == 64 ? slots[bit / 32 + 1][lane] : 0;
    return (high << 32 | slots[bit / 32][lane] >> bit % 32) & low_bytes(fragment->bits / 8);
}

static double value_at(const Fragment *fragment, MatrixSlot *slots, unsigned lane,
                       unsigned element) {
    return nans_decode(real_kind_of(fragment), element_at(fragment, slots, lane, element));
}

// Takes the marks out of the taints, to become causes. Gives the largest magnitude.
static double find_causes(const Fragment *fragment, MatrixSlot *values, MatrixSlot *taints,
                          MatrixSlot *causes) {
    double largest = 0;
    memset(causes, 0, fragment_words(fragment) * sizeof(MatrixSlot));
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        for (unsigned element = 0; element < element_count(fragment); element++) {
            double value = value_at(fragment, values, lane, element);
            largest = fmax(largest, fabs(value));
            if (isfinite(value))
                continue;
            uint32_t mark = nans_mark_in(element_at(fragment, taints, lane, element));
            unsigned bit = element * fragment->bits;
            causes[bit / 32][lane] |= (mark
                                           ?: isnan(value) ? GIVEN_NAN
                                                           : GIVEN_INFINITY)
                                      << bit % 32;
        }
        for (unsigned word = 0; word < fragment_words(fragment); word++)
            taints[word][lane] = (uint32_t)taint_without_marks(taints[word][lane]);
    }
    return largest;
}

typedef struct Factor {
    MatrixSlot *values, *taints;
} Factor;

static bool seeks_nans(const MatrixOp *op) {
    return nans_are_sought && real_kind_of(&op->d);
}

static void multiply(const MatrixMeeting *meeting, Factor a, Factor b, bool keeps_sums) {
    static MatrixSlot of_a[SLOT_B - SLOT_A], of_b[MOST_OPERAND_ROWS / TILE_LINES];
    const MatrixOp *op = meeting->op;
    MatrixSlot *sums = checked_matrices(meeting->warp)->taints + SLOT_SUMS;
    if (seeks_nans(op)) {
        memset(product.addends, 0, sizeof product.addends);
        if (keeps_sums)
            memcpy(product.addends, meeting->slots + SLOT_SUMS, sizeof product.addends);
        product.largest_a = find_causes(&op->a, a.values, a.taints, of_a);
        product.largest_b = find_causes(&op->b, b.values, b.taints, of_b);
        find_causes(&op->c, product.addends, sums, product.causes);
        multiply_taints(op, of_a, of_b, product.causes);
    }
    multiply_taints(op, a.taints, b.taints, sums);
}

static void mark_nans(const MatrixMeeting *meeting) {
    const Fragment *d = &meeting->op->d;
    MatrixSlot *taints = checked_matrices(meeting->warp)->taints + SLOT_SUMS;
    FOR_EACH_LANE(thread, meeting->warp, meeting->lanes) {
        unsigned lane = lane_of(thread);
        for (unsigned element = 0; element < element_count(d); element++) {
            double value = value_at(d, meeting->slots + SLOT_SUMS, lane, element);
            uint32_t mark = element_at(d, product.causes, lane, element) % CUSIM_TAINT_COMPUTED;
            if (isfinite(value) || element_at(d, taints, lane, element) || mark == GIVEN_NAN ||
                (mark == GIVEN_INFINITY && isinf(value)))
                continue;
            if (mark <= GIVEN_INFINITY)
                mark = nans_originate(
                    thread,
                    &(RealOperation){meeting->site,
                                     MATRIX_PRODUCT_NAME,
                                     real_kind_of(d),
                                     3,
                                     value,
                                     {product.largest_a, product.largest_b,
                                      value_at(&meeting->op->c, product.addends, lane, element)}});
            unsigned top = (element + 1) * d->bits - 8;
            taints[top / 32][lane] |= mark << top % 32;
        }
    }
}

// ---- Instructions ----

// Each row is claimed until the wait, as the source of a bulk copy is.
static void read_shared_operand(const MatrixMeeting *meeting, unsigned slot, Factor to) {
    static char taints[MOST_OPERAND_ROWS][TILE_ROW_BYTES],
        values[MOST_OPERAND_ROWS][TILE_ROW_BYTES];
    CheckedMatrices *checked = checked_matrices(meeting->warp);
    Thread *thread = &meeting->warp->lanes[__builtin_ctz(meeting->lanes)];
    CusimAccess *access = checked->access;
    access->size = access->alignment = TILE_ROW_BYTES;
    uint32_t doubt =
        checked->taints[slot][lane_of(thread)] | checked->taints[slot + 1][lane_of(thread)];
    if (doubt)
        cusim_check_address(access, doubt);

    SharedOperand operand = warpgroup_operand(meeting, slot);
    uint32_t addresses[MOST_OPERAND_ROWS];
    size_t count = warpgroup_find_rows(operand, addresses);
    for (size_t i = 0; i < count; i++) {
        char *row = shared_origin(thread->block) + addresses[i];
        Object *object = access_admit(thread, access, (uintptr_t)row | CUSIM_BASE_INEXACT, row,
                                      TILE_ROW_BYTES, false);
        if (object)
            copies_start_product(thread, warpgroup_number(meeting->warp, WGMMA_OPEN),
                                 (Attempt){thread, access, object, (uintptr_t)row, TILE_ROW_BYTES,
                                           .touch = TOUCH_READ});
        load_taints(thread, access, object, (uintptr_t)row, TILE_ROW_BYTES, taints[i]);
        if (nans_are_sought && object)
            memcpy(values[i], row, TILE_ROW_BYTES);
        addresses[i] = (uint32_t)i * TILE_ROW_BYTES;
    }
    bool lies_across = operand.fragment->lies_across;
    for (size_t i = 0; i < count; i += TILE_LINES) {
        tile_load(to.taints[i / TILE_LINES], (char *)taints, addresses + i, lies_across);
        if (nans_are_sought)
            tile_load(to.values[i / TILE_LINES], (char *)values, addresses + i, lies_across);
    }
}

static void judge_issue(const MatrixMeeting *meeting) {
    static MatrixSlot b_values[MOST_OPERAND_ROWS / TILE_LINES],
        b_taints[MOST_OPERAND_ROWS / TILE_LINES];
    Factor a = {meeting->slots + SLOT_A, checked_matrices(meeting->warp)->taints + SLOT_A};
    Factor b = {b_values, b_taints};
    in_flight_judge_issue(meeting);
    order_meet_lanes(meeting->warp, meeting->lanes);
    if (!(meeting->op->flags & MATRIX_A_IN_REGISTERS))
        read_shared_operand(meeting, SLOT_A_DESCRIPTOR, a);
    read_shared_operand(meeting, SLOT_B_DESCRIPTOR, b);
    multiply(meeting, a, b, meeting->slots[SLOT_KEEPS_SUMS][__builtin_ctz(meeting->lanes)]);
}

void matrices_begin(const MatrixMeeting *meeting) {
    CheckedMatrices *checked = checked_matrices(meeting->warp);
    MatrixSlot *taints = checked->taints;
    for (uint32_t missing = ~meeting->lanes; missing; missing &= missing - 1)
        for (size_t slot = 0; slot < SLOT_COUNT; slot++)
            taints[slot][__builtin_ctz(missing)] = 0;
    if (matrix_moves(meeting->action))
        judge_move(meeting);
    else if (meeting->action == MATRIX_TRANSPOSE)
        tile_transpose(taints[SLOT_A]);
    else if (meeting->action == MATRIX_MULTIPLY)
        multiply(meeting, (Factor){meeting->slots + SLOT_A, taints + SLOT_A},
                 (Factor){meeting->slots + SLOT_B, taints + SLOT_B}, true);
    else if (meeting->action == MATRIX_ISSUE)
        judge_issue(meeting);
    else if (meeting->action == MATRIX_FENCE)
        in_flight_note_fence(meeting->warp);
}

void matrices_end(const MatrixMeeting *meeting) {
    if ((meeting->action == MATRIX_MULTIPLY || meeting->action == MATRIX_ISSUE) &&
        seeks_nans(meeting->op))
        mark_nans(meeting);
    if (meeting->action == MATRIX_ISSUE)
        in_flight_note_issue(meeting);
}

void matrices_await(Warp *warpgroup) {
    for (const Warp *warp = warpgroup; warp < warpgroup + WARPGROUP_WARPS; warp++)
        in_flight_note_wait(warp);
    copies_await_products(warpgroup->lanes, WARPGROUP_WARPS * WARP_SIZE,
                          matrix_products(warpgroup)->done);
}
