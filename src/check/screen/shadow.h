// What the screen keeps for an allocation or a variable that a launch writes: its stamps, and its
// old contents. Both go by *chunks*, each of which is set up when a trial first touches it.
#ifndef CUSIM_CHECK_SCREEN_SHADOW_H
#define CUSIM_CHECK_SCREEN_SHADOW_H

#include "check/screen/stamp.h"
#include "check/state/object.h"

#include <stdatomic.h>

enum { CHUNK_SIZE = 512, WORD_SHIFT = 2 };

// A chunk's state is the number of the last trial to touch it, times CHUNK_TRIAL, and these.
enum { CHUNK_LOCKED = 1, CHUNK_SAVED = 2, CHUNK_TRIAL = 4 };

// Offsets in an object. It is empty if they are the wrong way round.
typedef struct Extent {
    size_t start, end;
} Extent;

#define EMPTY_EXTENT ((Extent){SIZE_MAX, 0})

static inline void extent_add(Extent *extent, Extent more) {
    extent->start = more.start < extent->start ? more.start : extent->start;
    extent->end = more.end > extent->end ? more.end : extent->end;
}

typedef struct Shadow {
    Object *object;
    _Atomic uint64_t *chunks;
    Stamp *stamps;
    char *saved;

    // What earlier trials have shown that it needs.
    unsigned wanted_shift;
    uint64_t stamped_by; // a bit for each kernel, or several, that reads it and then writes it

    // In the latest trial to touch it.
    uint64_t trial;
    unsigned shift; // a granule has 2^shift bytes
    bool is_written, is_read_unstamped;
    Extent read, written;
    uint64_t tags; // of its first view
    bool has_several_tags;
    struct Shadow *next;
} Shadow;

// It is made if need be, and lasts as long as the object's other shadows.
Shadow *shadow_of(Object *object);

static inline bool shadow_is_ready(const Shadow *shadow, uint64_t state, bool writes) {
    return (state | CHUNK_LOCKED | (writes ? 0 : CHUNK_SAVED)) ==
           (shadow->trial * CHUNK_TRIAL | CHUNK_LOCKED | CHUNK_SAVED);
}

uint64_t shadow_lock_slowly(Shadow *shadow, size_t chunk, bool writes);

// Stamps change only under their chunk's lock, so two workers cannot both miss a race. Returns what
// to give to shadow_unlock.
static inline uint64_t shadow_lock(Shadow *shadow, size_t chunk, bool writes, bool is_alone) {
    _Atomic uint64_t *at = &shadow->chunks[chunk];
    uint64_t state = atomic_load_explicit(at, memory_order_relaxed) & ~(uint64_t)CHUNK_LOCKED;
    return shadow_is_ready(shadow, state, writes) &&
                   (is_alone || atomic_compare_exchange_strong(at, &state, state | CHUNK_LOCKED))
               ? state
               : shadow_lock_slowly(shadow, chunk, writes);
}

static inline void shadow_unlock(Shadow *shadow, size_t chunk, uint64_t state) {
    atomic_store_explicit(&shadow->chunks[chunk], state, memory_order_release);
}

// Whether these bytes were defined before the launch.
bool shadow_was_defined(const Shadow *shadow, Extent bytes);

// Each chunk of `written` that the trial has written to.
void shadow_visit_written(const Shadow *shadow,
                          void (*visit)(const Shadow *shadow, Extent bytes, void *context),
                          void *context);

// Once the trial has ended: puts the old contents back, or else marks what it wrote as defined.
void shadow_undo(const Shadow *shadow);
void shadow_commit(const Shadow *shadow);

#endif
