#include "check/validity/origins.h"

#include "check/report/findings.h"
#include "sim/kernel/running.h"
#include "sim/report/symbolize.h"

#include <stdlib.h>
#include <string.h>

// With more places at once than numbers, a finding may name the wrong one.
static TaintOrigin origins[ORIGIN_END];
static uint32_t next_origin = FIRST_ORIGIN;

static uint32_t number_in(uint64_t taint) {
    return taint & (CUSIM_TAINT_COMPUTED - 1);
}

static bool names_origin(uint64_t taint) {
    return number_in(taint) >= FIRST_ORIGIN && number_in(taint) < ORIGIN_END;
}

static bool stands_for(uint32_t number, const CusimSite *site) {
    const CusimSite *own = &origins[number].site;
    return number >= FIRST_ORIGIN && own->line == site->line && own->column == site->column &&
           own->file == site->file && own->name == site->name;
}

static uint32_t take_number(const Thread *thread, const CusimSite *site, uint32_t guess) {
    uint32_t number = guess;
    if (!stands_for(number, site))
        for (number = FIRST_ORIGIN; number < ORIGIN_END && !stands_for(number, site);)
            number++;
    if (number == ORIGIN_END) {
        number = next_origin;
        next_origin = next_origin + 1 < ORIGIN_END ? next_origin + 1 : FIRST_ORIGIN;
    }
    checked_thread(thread)->last_origin = (uint8_t)number;
    return number;
}

uint32_t origins_add(const Thread *thread, const CusimSite *site, uint32_t guess) {
    uint32_t number = take_number(thread, site, guess);
    origins[number] = (TaintOrigin){
        .site = *site, .thread_index = thread->index, .block_index = thread->block->index};
    return number;
}

TaintOrigin *origins_at(uint32_t number) {
    return &origins[number];
}

// Arithmetic may have cut off the bytes that named it. Then the thread's latest is the best guess.
const TaintOrigin *origins_find(const Thread *thread, uint64_t taint) {
    bool named_none = false;
    for (; taint; taint >>= 8) {
        if (names_origin(taint))
            return &origins[number_in(taint)];
        named_none |= number_in(taint) == CUSIM_TAINT_UNWRITTEN;
    }
    uint32_t latest = checked_thread(thread)->last_origin;
    return named_none || !latest ? NULL : &origins[latest];
}

// ---- In global memory ----

static CusimSite lasting_site(const CusimSite *site) {
    return site ? (CusimSite){describe_lasting_text(site->file), describe_lasting_text(site->name),
                              site->line, site->column}
                : (CusimSite){0};
}

// The object's number for that place. It may be one that has yet to be added.
static uint32_t find_kept(const Object *object, const CusimSite *site) {
    uint32_t index = 0;
    for (; index < object->origin_count; index++) {
        const CusimSite *own = &object->origins[index].site;
        if (own->line == site->line && own->column == site->column &&
            strcmp(own->file ?: "", site->file ?: "") == 0)
            break;
    }
    return FIRST_ORIGIN + index;
}

// Null if it has that number already, or the last stands for too many places.
static TaintOrigin *add_kept(Object *object, uint32_t number) {
    if (number < FIRST_ORIGIN + object->origin_count || number == ORIGIN_END)
        return NULL;
    object->origins = report_unless_allocated(
        realloc(object->origins, (object->origin_count + 1) * sizeof(TaintOrigin)));
    return &object->origins[object->origin_count++];
}

static uint8_t renumbered(uint8_t taint, uint32_t number) {
    return (uint8_t)((taint & CUSIM_TAINT_COMPUTED) |
                     (number < ORIGIN_END ? number : CUSIM_TAINT_UNWRITTEN));
}

static uint32_t keep(const Thread *thread, const CusimSite *store, Object *object,
                     const TaintOrigin *origin) {
    const Launch *launch = launch_of(thread);
    const CusimSite *place = origin->kernel ? &origin->site : running_place(launch, &origin->site);
    uint32_t number = find_kept(object, place);
    TaintOrigin *kept = add_kept(object, number);
    if (kept)
        *kept = *origin;
    if (kept && !origin->kernel) {
        char description[REMARK_TEXT_SIZE];
        running_describe(launch, description, sizeof description);
        kept->site = lasting_site(place);
        kept->subject.name = describe_lasting_text(origin->subject.name);
        kept->kernel = describe_lasting_text(launch->kernel->site.name);
        kept->launch = describe_lasting_text(description);
        kept->caller = launch->lineage ? NULL : launch->caller;
        kept->launched = lasting_site(kept->caller ? launch->python_line ?: &launch->kernel->site
                                                   : running_launch_site(launch));
        kept->stored = lasting_site(running_place(launch, store));
    }
    return number;
}

uint64_t origins_keep(const Thread *thread, const CusimSite *store, Object *object,
                      uint64_t taint) {
    uint64_t kept = 0;
    uint8_t previous = 0, translated = 0;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint8_t byte = (uint8_t)(taint >> shift);
        if (byte != previous && byte > CUSIM_TAINT_UNWRITTEN) {
            const TaintOrigin *origin = origins_find(thread, names_origin(byte) ? byte : taint);
            origin = origin ?: &origins[origins_add(thread, store, 0)];
            translated = renumbered(byte, keep(thread, store, object, origin));
            previous = byte;
        }
        kept |= (uint64_t)(byte > CUSIM_TAINT_UNWRITTEN ? translated : byte) << shift;
    }
    return kept;
}

const TaintOrigin *origins_kept(const Object *object, uint8_t taint) {
    return names_origin(taint) ? &object->origins[number_in(taint) - FIRST_ORIGIN] : NULL;
}

uint64_t origins_restore(const Thread *thread, const Object *object, uint64_t taint) {
    const TaintOrigin *previous = NULL;
    uint32_t number = checked_thread(thread)->last_origin;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint8_t byte = (uint8_t)(taint >> shift);
        const TaintOrigin *kept = origins_kept(object, byte);
        if (kept && kept != previous) {
            number = take_number(thread, &kept->site, number);
            origins[number] = *(previous = kept);
        }
        if (kept)
            taint ^= (uint64_t)(byte ^ renumbered(byte, number)) << shift;
    }
    return taint;
}

uint8_t origins_carry(Object *target, const Object *source, uint8_t taint) {
    const TaintOrigin *origin = origins_kept(source, taint);
    if (!origin || target == source)
        return taint;
    uint32_t number = find_kept(target, &origin->site);
    TaintOrigin *kept = add_kept(target, number);
    if (kept)
        *kept = *origin;
    return renumbered(taint, number);
}

// ---- In findings ----

Kind origin_kind(const TaintOrigin *origin) {
    return origin && origin->is_shuffle ? KIND_WARP_MASK : KIND_UNINITIALIZED;
}

bool origin_is_excused(const TaintOrigin *origin) {
    return origin &&
           (origin->is_refusal ||
            (origin->kernel && findings_were_withdrawn(origin_kind(origin), &origin->site)));
}

void origin_describe(const TaintOrigin *origin, Finding *finding) {
    ThreadName name = thread_name_at(origin->block_index, origin->thread_index);
    const CusimSite *site = &origin->site;
    if (origin->is_shuffle)
        finding_add(finding, site, "%s shuffles from lane %u, which takes no part", name.text,
                    origin->source_lane);
    else if (origin->has_subject)
        finding_add(finding, site, "read of %s by %s, but nothing has written it",
                    describe_subject(&origin->subject).text, name.text);
    else
        finding_add(finding, site, "read of local %s by %s, but nothing has written it",
                    site->name && *site->name ? site->name : "storage", name.text);
}

void origin_report_kept(const TaintOrigin *origin, const CusimSite *use, const char *deed) {
    Finding finding = {.kind = origin_kind(origin), .kernel = origin->kernel};
    if (origin_is_excused(origin) ||
        findings_count_again(
            (FindingKey){finding.kind, finding.severity, &origin->site, NULL, origin->kernel}))
        return;
    origin_describe(origin, &finding);
    finding_add(&finding, &origin->stored,
                "the value, or something computed from it, is stored in global memory here");
    finding_add(&finding, use, "%s", deed);
    describe_add_history(&finding, &origin->subject);
    finding_add(&finding, symbolize_call(origin->caller) ?: &origin->launched, "in %s",
                origin->launch);
    findings_add(&finding, NULL);
}
