#include "check/validity/in_flight.h"

#include "base/hash.h"
#include "check/state/describe.h"

#include <stdlib.h>
#include <string.h>

// A word of sums has four digits of its group, a byte each; either of its halves may be moved
// alone, and the low one tells enough. A word of A in memory has HELD and three digits. Only its
// being overwritten matters.
enum { HELD = FIRST_MARK, LOW_DIGIT = 0x60, HIGH_DIGIT = 0x70, DIGIT_MASK = 15 };

CheckedMatrices *checked_matrices(const Warp *warp) {
    WarpMatrices *state = matrix_state(warp);
    if (!state->note)
        state->note = report_unless_allocated(calloc(1, sizeof(CheckedMatrices)));
    CheckedMatrices *checked = state->note;
    uint32_t id = checked_block(warp->lanes)->id;
    if (checked->block_id != id) {
        checked->block_id = id;
        checked->flights = (WarpFlights){0};
    }
    return checked;
}

static WarpFlights *flights_of(const Warp *warp) {
    return &checked_matrices(warp)->flights;
}

// ---- Marks ----

static uint32_t digits_of(uint32_t group) {
    uint32_t digits = 0;
    for (unsigned i = 0; i < 4; i++)
        digits |= (group >> 4 * i & DIGIT_MASK) << 8 * i;
    return digits;
}

static uint32_t mark_of_sums(uint32_t group) {
    return digits_of(group) | LOW_DIGIT * 0x101u | HIGH_DIGIT * 0x1010000u;
}

static uint32_t mark_of_factor(uint32_t group) {
    return (digits_of(group) | HIGH_DIGIT * 0x10101u) << 8 | HELD;
}

// The latest group that has those last digits, or 0 if the word has no mark.
static uint32_t marked_group(const WarpProducts *products, uint32_t taint) {
    bool is_held = (taint & 0xff) == HELD;
    uint32_t digits = 0, mask = 0;
    for (unsigned i = is_held; i < 4; i++) {
        uint32_t byte = taint >> 8 * i & 0xff, shift = 4 * (i - is_held);
        if ((byte & ~(uint32_t)DIGIT_MASK) != (is_held || i >= 2 ? HIGH_DIGIT : LOW_DIGIT))
            break;
        digits |= (byte & DIGIT_MASK) << shift;
        mask |= (uint32_t)DIGIT_MASK << shift;
    }
    uint32_t open = products->committed + 1, age = (open - digits) & mask;
    return mask >= 0xff && age < open ? open - age : 0;
}

uint64_t in_flight_strip(uint64_t taint) {
    for (unsigned shift = 0; shift < 64; shift += 8)
        if ((taint >> shift & (CUSIM_TAINT_COMPUTED - 1)) >= FIRST_MARK)
            taint &= ~((uint64_t)0xff << shift);
    return taint;
}

// ---- Registers that are touched too soon ----

static void report_touch(const Thread *thread, const CusimSite *site, const char *deed,
                         uint32_t group) {
    Finding finding = {.kind = KIND_RACE};
    if (describe_is_repeat(thread, finding.kind, site))
        return;
    finding_add(&finding, site, "%s %s of a wgmma that is still in flight",
                thread_name(thread).text, deed);
    finding_add(&finding, flights_of(thread->warp)->sites[group % REMEMBERED], "issued here, %s",
                group > matrix_products(thread->warp)->committed
                    ? "but not committed to a group and waited for"
                    : "and no wgmma.wait_group has covered its group");
    describe_submit_in_kernel(thread, &finding, NULL);
}

uint64_t in_flight_settle(const Thread *thread, const CusimSite *site, uint64_t taint) {
    const WarpProducts *products = matrix_products(thread->warp);
    uint64_t stripped = in_flight_strip(taint);
    for (; products && stripped != taint && taint; taint >>= 32) {
        uint32_t group = (taint & 0xff) == HELD ? 0 : marked_group(products, (uint32_t)taint);
        if (group > products->done) {
            report_touch(thread, site, "uses an accumulator", group);
        } else if (group) {
            flights_of(thread->warp)->used_group = group;
            flights_of(thread->warp)->use = site;
        }
    }
    return stripped;
}

uint64_t cusim_check_settle(CusimAccess *place, uint64_t taint) {
    return in_flight_settle(current_thread, &place->site, taint);
}

// Where the taints of the word at this address are kept, if it is in a local.
static uint8_t *local_taints(const Thread *thread, const void *address) {
    uintptr_t word = (uintptr_t)address & ~(uintptr_t)(WORD_SIZE - 1);
    for (Object *local = checked_thread(thread)->locals; local; local = local->next)
        if (object_holds(local, word, WORD_SIZE))
            return local->taints + (word - local->base);
    return NULL;
}

#define AS_KEPT(taint) ((taint) ^ (uint32_t)CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN))

// Before a commit, a loop that the compiler unrolls may give each lap's A registers of its own.
void cusim_check_overwrite(CusimAccess *place, void *address, uint64_t new_taint) {
    const Thread *self = current_thread;
    const WarpProducts *products = matrix_products(self->warp);
    if (!products || new_taint || !thread_stack_holds(self, address))
        return;
    const uint8_t *kept = local_taints(self, address);
    uint32_t taint = AS_KEPT(0);
    if (kept)
        memcpy(&taint, kept, sizeof taint);
    taint = AS_KEPT(taint);
    uint32_t group = marked_group(products, taint);
    bool is_held = (taint & 0xff) == HELD;
    if (group > products->done && !(is_held && group > products->committed))
        report_touch(self, &place->site,
                     is_held ? "overwrites a register of A" : "overwrites an accumulator", group);
}

// ---- Issuing ----

static const Thread *first_lane(const MatrixMeeting *meeting) {
    return &meeting->warp->lanes[__builtin_ctz(meeting->lanes)];
}

// An instruction of a module always has the same registers. Inlined C++ does not, but has
// addresses.
static Sighting sight(const MatrixMeeting *meeting, bool of_sums) {
    const MatrixOp *op = meeting->op;
    const void *home =
        flights_of(meeting->warp)->homes[of_sums ? A_WORDS : 0][lane_of(first_lane(meeting))];
    if (op->flags & MATRIX_NAMES_REGISTERS)
        home = (const char *)meeting->site + of_sums;
    return (Sighting){home,
                      hash_bytes(0, meeting->slots[of_sums ? SLOT_SUMS : SLOT_A],
                                 fragment_words(of_sums ? &op->d : &op->a) * sizeof(MatrixSlot)),
                      matrix_products(meeting->warp)->committed + 1};
}

// Whether a wgmma has had these registers since the last fence, and none has left them as they are.
static bool was_rewritten(const WarpFlights *flights, Sighting now) {
    bool is_known = false;
    for (unsigned i = 0; i < flights->fenced_count && i < REMEMBERED; i++) {
        if (flights->fenced[i].digest == now.digest)
            return false;
        is_known |= now.home && flights->fenced[i].home == now.home;
    }
    return is_known;
}

static void report_missing_fence(const MatrixMeeting *meeting, const char *what,
                                 const CusimSite *site, const char *note) {
    const Thread *thread = first_lane(meeting);
    Finding finding = {.kind = KIND_RACE};
    if (describe_is_repeat(thread, finding.kind, meeting->site))
        return;
    finding_add(&finding, meeting->site, "%s issues a wgmma with no wgmma.fence %s",
                thread_name(thread).text, what);
    if (site)
        finding_add(&finding, site, "%s", note);
    describe_submit_in_kernel(thread, &finding, NULL);
}

// Compilers move the writing of registers past a fence, and ptxas mends that. So only a fence that
// is missing altogether counts: at the start, or after a wait has handed the registers back.
static void judge_fence(const MatrixMeeting *meeting, bool keeps_sums) {
    const WarpFlights *flights = flights_of(meeting->warp);
    uint32_t group = marked_group(
        matrix_products(meeting->warp),
        checked_matrices(meeting->warp)->taints[SLOT_SUMS][lane_of(first_lane(meeting))]);
    const char *waited = "the last wait was here";
    if (!flights->has_fenced)
        report_missing_fence(meeting, "before it", NULL, NULL);
    else if (!flights->wait)
        return;
    else if (flights->use && group == flights->used_group)
        report_missing_fence(meeting, "since its accumulators were read", flights->use,
                             "read here");
    else if (keeps_sums && was_rewritten(flights, sight(meeting, true)))
        report_missing_fence(meeting, "since its accumulators were written", flights->wait, waited);
    else if (meeting->op->flags & MATRIX_A_IN_REGISTERS &&
             was_rewritten(flights, sight(meeting, false)))
        report_missing_fence(meeting, "since its registers of A were written", flights->wait,
                             waited);
}

static void hold_factor(const MatrixMeeting *meeting) {
    WarpFlights *flights = flights_of(meeting->warp);
    const WarpProducts *products = matrix_products(meeting->warp);
    Sighting now = sight(meeting, false);
    for (unsigned i = 0; i < flights->factor_count && i < REMEMBERED; i++) {
        const Sighting *old = &flights->factors[i];
        if (old->home == now.home && old->digest != now.digest && old->group > products->done)
            report_touch(first_lane(meeting), meeting->site, "has overwritten a register of A",
                         old->group);
    }
    if (meeting->op->flags & MATRIX_NAMES_REGISTERS)
        flights->factors[flights->factor_count++ % REMEMBERED] = now;
    flights->fenced[flights->fenced_count++ % REMEMBERED] = now;

    const CheckedMatrices *checked = checked_matrices(meeting->warp);
    uint32_t mark = AS_KEPT(mark_of_factor(now.group));
    FOR_EACH_LANE(thread, meeting->warp, meeting->lanes) {
        for (unsigned word = 0; word < A_WORDS; word++) {
            uint8_t *kept = local_taints(thread, flights->homes[word][lane_of(thread)]);
            if (kept && !checked->taints[SLOT_A + word][lane_of(thread)])
                memcpy(kept, &mark, sizeof mark);
        }
    }
}

void in_flight_judge_issue(const MatrixMeeting *meeting) {
    const WarpProducts *products = matrix_products(meeting->warp);
    MatrixSlot *taints = checked_matrices(meeting->warp)->taints + SLOT_SUMS;
    bool keeps_sums = meeting->slots[SLOT_KEEPS_SUMS][lane_of(first_lane(meeting))];
    judge_fence(meeting, keeps_sums);
    if (meeting->op->flags & MATRIX_A_IN_REGISTERS)
        hold_factor(meeting);
    FOR_EACH_LANE(thread, meeting->warp, meeting->lanes) {
        uint32_t latest = 0, previous = 0, stripped = 0;
        bool has_new = false;
        for (unsigned word = 0; word < fragment_words(&meeting->op->d); word++) {
            uint32_t *taint = &taints[word][lane_of(thread)];
            has_new |= !*taint;
            if (*taint != previous) {
                uint32_t group = marked_group(products, previous = *taint);
                latest = group > latest ? group : latest;
                stripped = (uint32_t)in_flight_strip(previous);
            }
            *taint = keeps_sums ? stripped : 0;
        }
        if (keeps_sums && has_new && latest > products->done)
            report_touch(thread, meeting->site, "has overwritten an accumulator", latest);
    }
}

void in_flight_note_issue(const MatrixMeeting *meeting) {
    WarpFlights *flights = flights_of(meeting->warp);
    MatrixSlot *taints = checked_matrices(meeting->warp)->taints + SLOT_SUMS;
    Sighting now = sight(meeting, true);
    flights->fenced[flights->fenced_count++ % REMEMBERED] = now;
    flights->sites[now.group % REMEMBERED] = meeting->site;
    uint32_t mark = mark_of_sums(now.group);
    for (unsigned word = 0; word < fragment_words(&meeting->op->d); word++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            taints[word][lane] = taints[word][lane] ?: mark;
}

void in_flight_note_fence(const Warp *warp) {
    WarpFlights *flights = flights_of(warp);
    flights->has_fenced = true;
    flights->wait = flights->use = NULL;
    flights->fenced_count = 0;
}

void in_flight_note_wait(const Warp *warp) {
    flights_of(warp)->wait = warp->lanes->site;
}
