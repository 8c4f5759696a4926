#include "check/validity/nans.h"

#include "check/state/describe.h"
#include "check/validity/bits.h"
#include "check/validity/in_flight.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool nans_are_sought;

typedef struct Birth {
    RealOperation operation;
    uint32_t block_id;
    CusimDim3 block_index, thread_index;
} Birth;

// What a mark stands for. Most NaNs are stored by the thread that made them, so each thread's
// latest is kept. Marks go round, as the numbers of origins do.
typedef struct Birthplace {
    CusimSite site;
    Birth *by_rank, *latest;
} Birthplace;

static Birthplace places[FIRST_MARK - FIRST_NAN_MARK];

double nans_decode(RealKind kind, uint64_t bits) {
    if (kind < REAL_F64)
        return kind == REAL_SIGNED ? (double)(int64_t)bits : (double)bits;
    const RealFormat *format = real_format(kind);
    uint64_t unit = (uint64_t)1 << format->fraction_bits, fraction = bits & (unit - 1);
    int field = (int)(bits / unit % (1u << format->exponent_bits));
    int bias = (1 << format->exponent_bits) / 2 - 1;
    double magnitude = (bits & format->not_finite) == format->not_finite
                           ? (fraction || kind == REAL_E8M0 ? NAN : INFINITY)
                           : ldexp((double)(field ? unit + fraction : fraction),
                                   (field ? field : 1) - bias - (int)format->fraction_bits);
    bool is_negative = bits >> (format->exponent_bits + format->fraction_bits) & 1;
    return is_negative && !isnan(magnitude) ? -magnitude : magnitude;
}

static bool is_same_place(const CusimSite *a, const CusimSite *b) {
    return a->line == b->line && a->column == b->column && a->file == b->file;
}

uint8_t nans_originate(const Thread *thread, const RealOperation *operation) {
    enum { COUNT = sizeof places / sizeof *places };
    static unsigned next;
    unsigned index = 0;
    while (index < COUNT && !is_same_place(&places[index].site, operation->site))
        index++;
    index = index < COUNT ? index : next++ % COUNT;
    Birthplace *place = &places[index];
    if (!place->by_rank)
        place->by_rank = report_unless_allocated(calloc(MAX_BLOCK_THREADS, sizeof(Birth)));
    place->site = *operation->site;
    place->latest = &place->by_rank[rank_of(thread)];
    *place->latest =
        (Birth){*operation, checked_block(thread)->id, thread->block->index, thread->index};
    return (uint8_t)(FIRST_NAN_MARK + index);
}

uint8_t nans_mark_in(uint64_t taint) {
    uint8_t mark = 0;
    for (uint64_t marks = in_flight_strip(taint ^ taint_without_marks(taint)); marks; marks >>= 8)
        mark = (uint8_t)marks > mark ? (uint8_t)marks : mark;
    return mark;
}

// For a result that is not finite. An infinity that the program wrote is no fault, but a NaN that
// is made from such infinities is.
static uint64_t judge(const Thread *thread, const RealOperation *operation, uint64_t marks) {
    bool has_nan = false, has_infinity = false;
    for (unsigned i = 0; i < operation->count; i++) {
        has_nan |= isnan(operation->operands[i]) != 0;
        has_infinity |= isinf(operation->operands[i]) != 0;
    }
    uint64_t mark = has_nan || has_infinity ? nans_mark_in(marks) : 0;
    if (!mark && !has_nan && (!has_infinity || isnan(operation->result)))
        mark = nans_originate(thread, operation);
    uint64_t all = low_bytes(real_format(operation->kind)->bytes);
    return CUSIM_EACH_BYTE(mark) & (all ^ all >> 8);
}

uint64_t cusim_check_real(CusimAccess *place, uint32_t kinds, uint64_t marks, uint64_t result,
                          uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const uint64_t operands[MOST_REAL_OPERANDS] = {a, b, c, d};
    const uint32_t mask = (1u << REAL_KIND_BITS) - 1;
    RealOperation operation = {&place->site, place->site.name, (RealKind)(kinds & mask),
                               .result = nans_decode((RealKind)(kinds & mask), result)};
    for (; (kinds >>= REAL_KIND_BITS) && operation.count < MOST_REAL_OPERANDS; operation.count++)
        operation.operands[operation.count] =
            nans_decode((RealKind)(kinds & mask), operands[operation.count]);
    return judge(current_thread, &operation, marks);
}

uint64_t nans_follow_atomic(const Thread *thread, const CusimSite *site, uint32_t how,
                            MarkedWord old, MarkedWord operand, uint64_t result) {
    static const struct {
        RealKind kind;
        unsigned count;
    } types[] = {[CUSIM_TYPE_F16] = {REAL_F16, 1},   [CUSIM_TYPE_F16X2] = {REAL_F16, 2},
                 [CUSIM_TYPE_F32] = {REAL_F32, 1},   [CUSIM_TYPE_F64] = {REAL_F64, 1},
                 [CUSIM_TYPE_BF16] = {REAL_BF16, 1}, [CUSIM_TYPE_BF16X2] = {REAL_BF16, 2}};
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    RealKind kind = types[how >> 8 & 0xff].kind;
    if (!kind || (op != CUSIM_ATOMIC_ADD && op != CUSIM_ATOMIC_SUB))
        return result == old.bits ? old.marks : result == operand.bits ? operand.marks : 0;
    uint64_t marks = 0;
    size_t size = real_format(kind)->bytes;
    for (size_t shift = 0; shift < 8 * size * types[how >> 8 & 0xff].count; shift += 8 * size) {
        RealOperation operation = {
            site,
            op == CUSIM_ATOMIC_ADD ? "+" : "-",
            kind,
            2,
            nans_decode(kind, result >> shift),
            {nans_decode(kind, old.bits >> shift), nans_decode(kind, operand.bits >> shift)}};
        uint8_t of_old = nans_mark_in(old.marks >> shift & low_bytes(size));
        uint8_t of_operand = nans_mark_in(operand.marks >> shift & low_bytes(size));
        if (!isfinite(operation.result))
            marks |= judge(thread, &operation, (uint64_t)of_old << 8 | of_operand) << shift;
    }
    return marks;
}

static Phrase describe_operation(const RealOperation *operation) {
    Phrase phrase;
    const char *name = operation->name, *type = real_format(operation->kind)->name;
    const double *in = operation->operands;
    char list[128] = "";
    for (size_t i = 0, length = 0; i < operation->count; i++, length = strlen(list))
        snprintf(list + length, sizeof list - length, i ? ", %g" : "%g", in[i]);
    if (!*name)
        snprintf(phrase.text, sizeof phrase.text, "converts %g to %s", in[0], type);
    else if (strcmp(name, MATRIX_PRODUCT_NAME) == 0)
        snprintf(phrase.text, sizeof phrase.text,
                 "multiplies matrices with elements as large as %g and %g, and adds %g in %s",
                 in[0], in[1], in[2], type);
    else if (isalpha((unsigned char)*name))
        snprintf(phrase.text, sizeof phrase.text, "computes %.64s(%s) in %s", name, list, type);
    else
        snprintf(phrase.text, sizeof phrase.text, "computes %g %.1s %g in %s", in[0], name, in[1],
                 type);
    return phrase;
}

static void report(const Thread *thread, const CusimSite *store, const Birthplace *place) {
    Finding finding = {.kind = KIND_NAN};
    if (describe_is_repeat(thread, finding.kind, &place->site))
        return;
    const Birth *birth = &place->by_rank[rank_of(thread)];
    if (!birth->operation.site || birth->block_id != checked_block(thread)->id ||
        !is_same_place(birth->operation.site, &place->site))
        birth = place->latest;
    finding_add(&finding, &place->site, "%s %s, which gives %g",
                thread_name_at(birth->block_index, birth->thread_index).text,
                describe_operation(&birth->operation).text, birth->operation.result);
    finding_add(&finding, store, "%s stores it here, or what it has spread to, in global memory",
                thread_name(thread).text);
    describe_submit_in_kernel(thread, &finding, NULL);
}

uint64_t nans_reach_global(const Thread *thread, const CusimSite *store, uint64_t marks) {
    for (uint64_t rest = marks; rest; rest >>= 8)
        if ((uint8_t)rest >= FIRST_NAN_MARK)
            report(thread, store, &places[(uint8_t)rest - FIRST_NAN_MARK]);
    return whole_bytes(marks) & CUSIM_EACH_BYTE(NAN_REPORTED);
}
