#include "check/screen/shadow.h"

#include "base/pages.h"

#include <sched.h>
#include <string.h>

// An object's taints are kept with this bit flipped.
enum { DEFINED = CUSIM_TAINT_UNWRITTEN, LINE_SIZE = 64 };

Shadow *shadow_of(Object *object) {
    if (object->screen)
        return object->screen;
    size_t size = round_up(object_extent(object), CHUNK_SIZE);
    size_t head = round_up(sizeof(Shadow), LINE_SIZE);
    size_t states = round_up(size / CHUNK_SIZE * sizeof(uint64_t), LINE_SIZE);
    // There is room for a stamp for each byte, but only the pages touched cost memory.
    char *room = object_make_screen(object, head + states + size + size * sizeof(Stamp));
    Shadow *shadow = (Shadow *)room;
    *shadow = (Shadow){.object = object,
                       .chunks = (_Atomic uint64_t *)(room + head),
                       .saved = room + head + states,
                       .stamps = (Stamp *)(room + head + states + size),
                       .wanted_shift = WORD_SHIFT};
    return shadow;
}

static Extent extent_of(const Shadow *shadow, size_t chunk) {
    size_t start = chunk * CHUNK_SIZE, size = object_extent(shadow->object);
    return (Extent){start, size - start < CHUNK_SIZE ? size : start + CHUNK_SIZE};
}

uint64_t shadow_lock_slowly(Shadow *shadow, size_t chunk, bool writes) {
    enum { SPINS = 200 };
    uint64_t state;
    for (unsigned tries = 0;; tries++) {
        state = shadow->chunks[chunk] & ~(uint64_t)CHUNK_LOCKED;
        if (atomic_compare_exchange_weak(&shadow->chunks[chunk], &state, state | CHUNK_LOCKED))
            break;
        if (tries > SPINS)
            sched_yield();
    }
    Extent bytes = extent_of(shadow, chunk);
    if (state / CHUNK_TRIAL != shadow->trial) {
        memset(shadow->stamps + (bytes.start >> shadow->shift), 0,
               (CHUNK_SIZE >> shadow->shift) * sizeof(Stamp));
        state = shadow->trial * CHUNK_TRIAL;
    }
    if (!writes || (state & CHUNK_SAVED))
        return state;
    memcpy(shadow->saved + bytes.start, shadow->object->bytes + bytes.start,
           bytes.end - bytes.start);
    return state | CHUNK_SAVED;
}

bool shadow_was_defined(const Shadow *shadow, Extent bytes) {
    const uint8_t *taints = shadow->object->taints;
    return !taints ||
           (taints[bytes.start] == DEFINED && memcmp(taints + bytes.start, taints + bytes.start + 1,
                                                     bytes.end - bytes.start - 1) == 0);
}

void shadow_visit_written(const Shadow *shadow,
                          void (*visit)(const Shadow *shadow, Extent bytes, void *context),
                          void *context) {
    for (size_t chunk = shadow->written.start / CHUNK_SIZE;
         chunk * CHUNK_SIZE < shadow->written.end; chunk++)
        if (shadow_is_ready(shadow, shadow->chunks[chunk], true))
            visit(shadow, extent_of(shadow, chunk), context);
}

// The host's other threads may be writing the rest.
static void restore(const Shadow *shadow, Extent bytes, void *unused) {
    (void)unused;
    for (size_t at = bytes.start; at < bytes.end; at += (size_t)1 << shadow->shift)
        if (shadow->stamps[at >> shadow->shift])
            memcpy(shadow->object->bytes + at, shadow->saved + at, (size_t)1 << shadow->shift);
}

void shadow_undo(const Shadow *shadow) {
    shadow_visit_written(shadow, restore, NULL);
}

static size_t stamped_bytes(const Shadow *shadow, Extent bytes) {
    const Stamp *stamps = shadow->stamps + (bytes.start >> shadow->shift);
    size_t count = 0;
    enum { PART = CHUNK_SIZE >> WORD_SHIFT }; // a constant, so that it is vectorised
    for (size_t done = 0; done < (size_t)CHUNK_SIZE >> shadow->shift; done += PART) {
        uint32_t part = 0;
        for (size_t i = 0; i < PART; i++)
            part += stamps[done + i] != 0;
        count += part;
    }
    return count << shadow->shift;
}

static void count_stamped(const Shadow *shadow, Extent bytes, void *count) {
    *(size_t *)count += stamped_bytes(shadow, bytes);
}

static void define_stamped(const Shadow *shadow, Extent bytes, void *unused) {
    (void)unused;
    uint8_t *taints = shadow->object->taints;
    if (stamped_bytes(shadow, bytes) == bytes.end - bytes.start) {
        memset(taints + bytes.start, DEFINED, bytes.end - bytes.start);
        return;
    }
    for (size_t at = bytes.start; at < bytes.end; at++)
        if (shadow->stamps[at >> shadow->shift])
            taints[at] = DEFINED;
}

void shadow_commit(const Shadow *shadow) {
    if (!shadow->object->taints)
        return;
    size_t count = 0;
    shadow_visit_written(shadow, count_stamped, &count);
    if (count == object_extent(shadow->object))
        object_define_all(shadow->object);
    else
        shadow_visit_written(shadow, define_stamped, NULL);
}
