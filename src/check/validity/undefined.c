#include "check/validity/undefined.h"

#include "check/report/findings.h"
#include "check/validity/locate.h"
#include "check/validity/nans.h"
#include "check/validity/origins.h"
#include "sim/kernel/running.h"

#include <stdio.h>

uint64_t cusim_check_known_bits;

static uint64_t bytes_equal_to(uint64_t taint, uint8_t byte) {
    return ~whole_bytes(taint ^ CUSIM_EACH_BYTE(byte));
}

uint64_t undefined_originate(const Thread *thread, CusimAccess *access, const Object *object,
                             uintptr_t address, size_t size, uint64_t taint) {
    uint64_t unwritten = bytes_equal_to(taint, CUSIM_TAINT_UNWRITTEN);
    cusim_check_known_bits = 0;
    if (object && object->known_bits && object->known_capacity >= object_extent(object))
        cusim_check_known_bits = word_read(object->known_bits + (address - object->base), size) &
                                 whole_bytes(taint_without_marks(taint)) & ~unwritten;
    if (object && object->origin_count)
        taint = origins_restore(thread, object, taint);
    if (!unwritten)
        return taint;
    access->origin = origins_add(thread, &access->site, access->origin);
    if (object) {
        TaintOrigin *origin = origins_at(access->origin);
        origin->subject = subject_of(object, size == access->size ? access : NULL, address, size);
        origin->has_subject = true;
    }
    bool is_result =
        access->flags & CUSIM_ACCESS_NO_PADDING && (!object || unwritten == low_bytes(size));
    return (taint & ~unwritten) |
           (unwritten & CUSIM_EACH_BYTE(access->origin | (is_result ? CUSIM_TAINT_COMPUTED : 0)));
}

uint64_t undefined_refusal(const Thread *thread, size_t size) {
    static const CusimSite anywhere = {.name = "a bad load"};
    static uint32_t number;
    number = origins_add(thread, &anywhere, number);
    origins_at(number)->is_refusal = true;
    cusim_check_known_bits = 0;
    return CUSIM_EACH_BYTE(number) & low_bytes(size);
}

void undefined_store_refusal(const Thread *thread, const CusimAccess *access, Object *object,
                             uintptr_t address, size_t size) {
    for (size_t done = 0; done < size; done++)
        undefined_store(thread, access, object, address + done, 1, undefined_refusal(thread, 1));
}

static void report_use(const Thread *thread, const CusimSite *use, uint64_t taint,
                       const char *how) {
    taint = taint_without_marks(in_flight_settle(thread, use, taint));
    if (!taint)
        return;
    const TaintOrigin *origin = origins_find(thread, taint);
    if (origin && origin->kernel) {
        char deed[REMARK_TEXT_SIZE];
        snprintf(deed, sizeof deed, "%s here, in %s of %s", how, thread_name(thread).text,
                 launch_of(thread)->kernel->site.name);
        origin_report_kept(origin, running_place(launch_of(thread), use), deed);
        return;
    }
    Finding finding = {.kind = origin_kind(origin)};
    if (origin_is_excused(origin) ||
        describe_is_repeat(thread, finding.kind, origin ? &origin->site : use))
        return;
    if (origin) {
        origin_describe(origin, &finding);
        finding_add(&finding, use, "%s here", how);
        describe_add_history(&finding, &origin->subject);
    } else {
        finding_add(&finding, use, "%s uses a local that nothing has written: %s",
                    thread_name(thread).text, how);
    }
    describe_submit_in_kernel(thread, &finding, NULL);
}

// What global memory keeps of a taint. The host may read memory that counts as written unseen.
static uint64_t reach_global(const Thread *thread, const CusimSite *store, Object *object,
                             uint64_t taint) {
    uint64_t undefined = taint_without_marks(taint);
    uint64_t kept = undefined == taint ? 0 : nans_reach_global(thread, store, taint ^ undefined);
    uint64_t computed = undefined & whole_bytes(undefined & CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED));
    if (!object->always_defined)
        kept |= origins_keep(thread, store, object, undefined);
    else if (computed)
        report_use(thread, store, computed,
                   "something computed from the value is stored where the host can read it");
    if (kept)
        object_make_taints(object);
    return kept;
}

uint64_t undefined_admit(const Thread *thread, const CusimAccess *access, Object *object,
                         uintptr_t address, size_t size, CusimShadow shadow) {
    uint64_t taint = shadow.taint & low_bytes(size);
    if (object->kind != OBJECT_LOCAL)
        taint = in_flight_settle(thread, &access->site, taint);
    if (taint && object_is_global(object))
        taint = reach_global(thread, &access->site, object, taint);
    if (taint)
        object_set_known_bits(object, address - object->base, size, shadow.known);
    return taint;
}

uint64_t cusim_check_offer_bits(uint64_t known) {
    return checked_thread(current_thread)->offered_bits = known;
}

CusimShadow undefined_atomic(const Thread *thread, CusimAccess *access, Object *object,
                             uintptr_t address, const AtomicDeed *deed) {
    CusimAtomicOp op = (CusimAtomicOp)(deed->how & 0xff);
    size_t size = deed->size;
    CusimShadow old = {0}, given = {.taint = deed->taint & low_bytes(size)}, result;
    if (op != CUSIM_ATOMIC_STORE)
        old = undefined_load_shadow(thread, access, object, address, size);
    if (given.taint)
        given.known = undefined_take_offer(thread);
    if (!deed->writes)
        return old;

    uint64_t of_old = taint_without_marks(old.taint), of_given = taint_without_marks(given.taint);
    bool is_retried = op == CUSIM_ATOMIC_COMPARE_SWAP && (access->flags & CUSIM_ACCESS_GUESS);
    if (op == CUSIM_ATOMIC_STORE || op == CUSIM_ATOMIC_EXCHANGE || is_retried)
        result = given;
    else if (!of_old && !of_given)
        result = (CusimShadow){
            .taint = !nans_are_sought
                         ? 0
                         : nans_follow_atomic(
                               thread, &access->site, deed->how, (MarkedWord){deed->old, old.taint},
                               (MarkedWord){deed->operand & low_bytes(size), given.taint},
                               word_read(object->bytes + (address - object->base), size))};
    else if (op >= CUSIM_ATOMIC_AND && op <= CUSIM_ATOMIC_XOR)
        result =
            cusim_check_bits(CUSIM_BITS(CUSIM_BITS_AND + op - CUSIM_ATOMIC_AND, size, false),
                             deed->old, of_old, old.known, deed->operand, of_given, given.known);
    else
        result = bits_computed(of_old ?: of_given, low_bytes(size));
    undefined_store_shadow(thread, access, object, address, size, result);
    return old;
}

uint64_t cusim_check_branch(CusimAccess *place, uint64_t taint) {
    report_use(current_thread, &place->site, taint, "the value decides a branch");
    return 0;
}

uint64_t cusim_check_address(CusimAccess *place, uint64_t taint) {
    report_use(current_thread, &place->site, taint, "the value decides an address");
    const TaintOrigin *origin = origins_find(current_thread, taint_without_marks(taint));
    bool is_told = (origin && origin->is_refusal) ||
                   findings_find((FindingKey){origin_kind(origin), SEVERITY_ERROR,
                                              origin ? &origin->site : &place->site, NULL, NULL});
    return taint_without_marks(taint) && is_told ? CUSIM_BASE_EXCUSED : 0;
}

uint64_t cusim_check_variable_read(CusimAccess *place, uint64_t taint) {
    return undefined_originate(current_thread, place, NULL, 0, 0, taint);
}

void undefined_print(Thread *thread, const void *start, size_t size) {
    uintptr_t address = (uintptr_t)start;
    const Object *object = locate_holder(thread, address);
    CusimAccess access = {.site = *thread->site};
    uint64_t taint = 0;
    for (size_t i = 0; object && !taint && i < size && object_holds(object, address + i, 1); i++)
        taint = taint_without_marks(undefined_load(thread, &access, object, address + i, 1));
    report_use(thread, thread->site, taint, "the value is printed");
}

// ---- Warps ----

uint64_t cusim_check_swap_lane_taint(uint64_t taint) {
    CheckedThread *checked = checked_thread(current_thread);
    CusimShadow old = checked->lane_shadow;
    checked->lane_shadow = (CusimShadow){taint, undefined_take_offer(current_thread)};
    cusim_check_known_bits = old.known;
    return old.taint;
}

void undefined_shuffle(Warp *warp, uint32_t lanes) {
    CusimShadow offered[WARP_SIZE];
    FOR_EACH_LANE(thread, warp, lanes)
        offered[lane_of(thread)] = checked_thread(thread)->lane_shadow;
    FOR_EACH_LANE(thread, warp, lanes) {
        if (lanes >> thread->source_lane & 1) {
            checked_thread(thread)->lane_shadow = offered[thread->source_lane];
            continue;
        }
        uint32_t number = origins_add(thread, thread->site, checked_thread(thread)->last_origin);
        origins_at(number)->is_shuffle = true;
        origins_at(number)->source_lane = thread->source_lane;
        checked_thread(thread)->lane_shadow = (CusimShadow){.taint = CUSIM_EACH_BYTE(number)};
    }
}

void undefined_pool(Warp *warp, uint32_t lanes, CusimWarpOp op) {
    uint64_t taint = 0;
    uint32_t undefined = 0;
    FOR_EACH_LANE(thread, warp, lanes) {
        uint64_t own = taint_without_marks(checked_thread(thread)->lane_shadow.taint);
        undefined |= (uint32_t)(own != 0) << lane_of(thread);
        taint = taint ?: own;
    }
    bool is_ballot = op == CUSIM_WARP_BALLOT;
    CusimShadow pooled = bits_computed(taint, is_ballot || !taint ? undefined : UINT32_MAX);
    // The last lanes of a warp that runs past its data are the mask's padding.
    if (is_ballot && undefined != lanes && (lanes & ~undefined) < (undefined & -undefined) &&
        (pooled.taint & CUSIM_EACH_BYTE(CUSIM_TAINT_MARK - FIRST_ORIGIN)))
        pooled.taint &= ~CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED);
    FOR_EACH_LANE(thread, warp, lanes)
        checked_thread(thread)->lane_shadow = pooled;
}

// Word by word, in the direction that is safe if the two overlap.
void undefined_copy(const Thread *self, const CusimAccess *write, Object *target, uintptr_t to,
                    CusimAccess *read, const Object *source, uintptr_t from, size_t size) {
    if (!target || (!target->taints && (!source || !source->taints)))
        return;
    for (size_t done = 0; done < size; done += 8) {
        size_t part = size - done < 8 ? size - done : 8,
               offset = to > from ? size - done - part : done;
        undefined_store_shadow(self, write, target, to + offset, part,
                               source
                                   ? undefined_load_shadow(self, read, source, from + offset, part)
                                   : (CusimShadow){0});
    }
}
