#include "check/validity/undefined.h"

#include "check/state/describe.h"

enum { FIRST_ORIGIN = CUSIM_TAINT_UNWRITTEN + 1, ORIGIN_END = FIRST_MARK };

// The latest time that a place produced an undefined value.
typedef struct Origin {
    const CusimSite *site;
    bool is_shuffle, has_subject;
    uint32_t source_lane;
    Subject subject;
    CusimDim3 block_index, thread_index;
} Origin;

// Numbers go round, so with more such places at once than numbers, a finding may name the wrong
// one.
static Origin origins[ORIGIN_END];
static uint32_t next_origin = FIRST_ORIGIN;

static uint32_t last_number_of(const CusimSite *site) {
    uint32_t number = ORIGIN_END - 1;
    while (number >= FIRST_ORIGIN && origins[number].site != site)
        number--;
    return number;
}

// `number` is that which the site had last, if any.
static uint32_t origin_for(const Thread *thread, const CusimSite *site, uint32_t number) {
    if (origins[number].site != site) {
        number = next_origin;
        next_origin = next_origin + 1 < ORIGIN_END ? next_origin + 1 : FIRST_ORIGIN;
    }
    origins[number] =
        (Origin){.site = site, .thread_index = thread->index, .block_index = thread->block->index};
    checked_thread(thread)->last_origin = (uint8_t)number;
    return number;
}

uint64_t undefined_originate(const Thread *thread, CusimAccess *access, const Object *object,
                             uintptr_t address, size_t size, uint64_t taint) {
    uint64_t unwritten = 0;
    for (unsigned shift = 0; shift < 64; shift += 8)
        if ((taint >> shift & 0xff) == CUSIM_TAINT_UNWRITTEN)
            unwritten |= (uint64_t)1 << shift;
    if (!unwritten)
        return taint;
    access->origin = origin_for(thread, &access->site, access->origin);
    if (object) {
        origins[access->origin].subject =
            subject_of(object, size == access->size ? access : NULL, address, size);
        origins[access->origin].has_subject = true;
    }
    return taint - unwritten + unwritten * access->origin;
}

// Arithmetic may have cut off the bytes that named it. Then the thread's latest is the best guess.
static const Origin *origin_of(const Thread *thread, uint64_t taint) {
    bool named_none = false;
    for (; taint; taint >>= 8) {
        uint32_t number = taint & (CUSIM_TAINT_COMPUTED - 1);
        if (number >= FIRST_ORIGIN)
            return &origins[number];
        named_none |= number == CUSIM_TAINT_UNWRITTEN;
    }
    uint32_t latest = checked_thread(thread)->last_origin;
    return named_none || !latest ? NULL : &origins[latest];
}

static void describe_origin(Finding *finding, const Origin *origin) {
    ThreadName name = thread_name_at(origin->block_index, origin->thread_index);
    const char *who = name.text;
    if (origin->is_shuffle)
        finding_add(finding, origin->site, "%s shuffles from lane %u, which takes no part", who,
                    origin->source_lane);
    else if (origin->has_subject)
        finding_add(finding, origin->site, "read of %s by %s, but nothing has written it",
                    describe_subject(&origin->subject).text, who);
    else
        finding_add(finding, origin->site, "read of local %s by %s, but nothing has written it",
                    *origin->site->name ? origin->site->name : "storage", who);
}

static void report_use(const Thread *thread, const CusimSite *use, uint64_t taint,
                       const char *how) {
    taint = in_flight_settle(thread, use, taint);
    if (!taint)
        return;
    const Origin *origin = origin_of(thread, taint);
    Finding finding = {.kind = origin && origin->is_shuffle ? KIND_WARP_MASK : KIND_UNINITIALIZED};
    if (describe_is_repeat(thread, finding.kind, origin ? origin->site : use))
        return;
    if (origin) {
        describe_origin(&finding, origin);
        finding_add(&finding, use, "%s here", how);
        describe_add_history(&finding, &origin->subject);
    } else {
        finding_add(&finding, use, "%s uses a local that nothing has written: %s",
                    thread_name(thread).text, how);
    }
    describe_submit_in_kernel(thread, &finding, NULL);
}

uint64_t undefined_reach_global(const Thread *thread, const CusimAccess *access, Object *object,
                                uint64_t taint) {
    uint64_t computed =
        (taint & CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED)) / CUSIM_TAINT_COMPUTED * 0xff;
    if (computed)
        report_use(thread, &access->site, taint & computed,
                   "something computed from the value reaches global memory");
    // What was reported counts as defined, so that one bug gives one finding.
    uint64_t unwritten = 0;
    for (unsigned shift = 0; shift < 64; shift += 8)
        if ((taint & ~computed) >> shift & 0xff)
            unwritten |= (uint64_t)CUSIM_TAINT_UNWRITTEN << shift;
    if (unwritten && !object->always_defined)
        object_make_taints(object);
    return unwritten;
}

uint64_t cusim_check_branch(CusimAccess *place, uint64_t taint) {
    report_use(current_thread, &place->site, taint, "the value decides a branch");
    return 0;
}

uint64_t cusim_check_address(CusimAccess *place, uint64_t taint) {
    report_use(current_thread, &place->site, taint, "the value decides an address");
    return 0;
}

uint64_t cusim_check_variable_read(CusimAccess *place, uint64_t taint) {
    return undefined_originate(current_thread, place, NULL, 0, 0, taint);
}

uint64_t cusim_check_swap_lane_taint(uint64_t taint) {
    CheckedThread *checked = checked_thread(current_thread);
    uint64_t old = checked->lane_taint;
    checked->lane_taint = taint;
    return old;
}

void undefined_shuffle(Warp *warp, uint32_t lanes) {
    uint64_t offered[WARP_SIZE];
    FOR_EACH_LANE(thread, warp, lanes)
        offered[lane_of(thread)] = checked_thread(thread)->lane_taint;
    FOR_EACH_LANE(thread, warp, lanes) {
        if (lanes >> thread->source_lane & 1) {
            checked_thread(thread)->lane_taint = offered[thread->source_lane];
            continue;
        }
        uint32_t number = origin_for(thread, thread->site, last_number_of(thread->site));
        origins[number].is_shuffle = true;
        origins[number].source_lane = thread->source_lane;
        checked_thread(thread)->lane_taint = CUSIM_EACH_BYTE(number);
    }
}

void undefined_pool(Warp *warp, uint32_t lanes) {
    uint64_t pooled = 0;
    FOR_EACH_LANE(thread, warp, lanes)
        pooled = pooled ? pooled : checked_thread(thread)->lane_taint;
    if (pooled)
        pooled = (pooled | CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED)) & low_bytes(sizeof(uint32_t));
    FOR_EACH_LANE(thread, warp, lanes)
        checked_thread(thread)->lane_taint = pooled;
}

// Word by word, in the direction that is safe if the two overlap.
void undefined_copy(const Thread *self, const CusimAccess *write, Object *target, uintptr_t to,
                    CusimAccess *read, const Object *source, uintptr_t from, size_t size) {
    if (!target || (!target->taints && (!source || !source->taints)))
        return;
    for (size_t done = 0; done < size; done += 8) {
        size_t part = size - done < 8 ? size - done : 8,
               offset = to > from ? size - done - part : done;
        uint64_t taint = source ? undefined_load(self, read, source, from + offset, part) : 0;
        undefined_store(self, write, target, to + offset, part, taint);
    }
}
