#include "check/validity/results.h"

#include "check/report/findings.h"
#include "check/validity/origins.h"

#include <stdio.h>
#include <string.h>

static uint8_t taint_at(const Object *object, size_t offset) {
    return object->taints[offset] ^ CUSIM_TAINT_UNWRITTEN;
}

bool results_report_use(const Object *object, uintptr_t address, const char *deed) {
    const TaintOrigin *origin =
        object->taints ? origins_kept(object, taint_at(object, address - object->base)) : NULL;
    if (!origin)
        return false;
    origin_report_kept(origin, backtrace_site(&timeline_current()->queued), deed);
    findings_flush();
    return true;
}

// The last byte of a mask has bits to spare at its top. But if all the bits up to there were set,
// or all cleared, the program may count on the others to have started as the opposite.
static bool ends_mask(const Object *object, size_t offset) {
    unsigned known = object->known_bits ? object->known_bits[offset] : 0;
    if (!known || (known & (known + 1)))
        return false;
    const uint8_t *bytes = (const uint8_t *)object->bytes;
    unsigned ones = bytes[offset] & known, zeros = ~bytes[offset] & known;
    while (!(ones && zeros) && offset-- && !taint_at(object, offset)) {
        ones |= bytes[offset];
        zeros |= bytes[offset] ^ 0xffu;
    }
    return ones && zeros;
}

// What was only copied may be padding.
static void reach_host(const Object *source, size_t start, size_t size) {
    bool is_told[CUSIM_TAINT_COMPUTED] = {false};
    for (size_t offset = start; offset < start + size; offset++) {
        uint8_t taint = taint_at(source, offset);
        if (taint < CUSIM_TAINT_COMPUTED || is_told[taint - CUSIM_TAINT_COMPUTED] ||
            ends_mask(source, offset))
            continue;
        is_told[taint - CUSIM_TAINT_COMPUTED] = true;
        Subject subject = subject_of(source, NULL, source->base + offset, 1);
        char deed[REMARK_TEXT_SIZE];
        snprintf(deed, sizeof deed, "this copy takes the result to the host, from %s",
                 describe_subject(&subject).text);
        if (results_report_use(source, source->base + offset, deed))
            continue;
        Finding finding = {.kind = KIND_UNINITIALIZED};
        finding_add(&finding, backtrace_site(&timeline_current()->queued),
                    "%s, which was computed from a value that nothing had written", deed);
        findings_add(&finding, NULL);
        findings_flush();
    }
}

static void carry(Object *target, size_t to, const Object *source, size_t from, size_t size) {
    uint8_t previous = 0, translated = 0;
    for (size_t done = 0; done < size; done++) {
        size_t step = to > from ? size - 1 - done : done; // the two may overlap
        uint8_t taint = taint_at(target, to + step);
        if (taint <= CUSIM_TAINT_UNWRITTEN)
            continue;
        if (taint != previous)
            translated = origins_carry(target, source, previous = taint);
        target->taints[to + step] = translated ^ CUSIM_TAINT_UNWRITTEN;
        object_set_known_bits(target, to + step, 1,
                              source->known_bits ? source->known_bits[from + step] : 0);
    }
}

void results_follow_copy(void *to, const void *from, size_t size) {
    const Object *source = from ? objects_find((uintptr_t)from) : NULL;
    if (!source || !source->origin_count || !object_holds(source, (uintptr_t)from, size))
        return;
    Object *target = objects_find((uintptr_t)to);
    if (!target || target->always_defined || !object_holds(target, (uintptr_t)to, size))
        reach_host(source, (uintptr_t)from - source->base, size);
    else
        carry(target, (uintptr_t)to - target->base, source, (uintptr_t)from - source->base, size);
}
