// A big-endian Patricia tree, merged as Okasaki and Gill describe in "Fast Mergeable Integer Maps".
#include "check/state/vector_clock.h"

#include "sim/report/report.h"

#include <stdlib.h>

struct VectorClock {
    uint64_t prefix; // a leaf's key
    uint64_t bit;    // that tells the sides apart; 0 in a leaf
    uint32_t references, time;
    VectorClock *sides[2];
    Edition edition; // of which this is the whole of one range of keys, if any
};

// What vector_clock_extend is making.
static Edition making;

static VectorClock *share(VectorClock *node) {
    if (node)
        node->references++;
    return node;
}

static void drop(VectorClock *node) {
    if (!node || --node->references)
        return;
    drop(node->sides[0]);
    drop(node->sides[1]);
    free(node);
}

static VectorClock *make(VectorClock contents) {
    VectorClock *node = report_unless_allocated(malloc(sizeof *node));
    *node = contents;
    node->references = 1;
    return node;
}

static uint64_t above(uint64_t key, uint64_t bit) {
    return key & ~(2 * bit - 1);
}

// Takes over the references to the sides. Reusing a node that is the same is what keeps joins
// cheap.
static VectorClock *rebuild(VectorClock *first, VectorClock *second, VectorClock *low,
                            VectorClock *high) {
    VectorClock *same = first->sides[0] == low && first->sides[1] == high     ? first
                        : second->sides[0] == low && second->sides[1] == high ? second
                                                                              : NULL;
    if (!same)
        return make((VectorClock){
            .prefix = first->prefix, .bit = first->bit, .sides = {low, high}, .edition = making});
    if (!same->edition.series)
        same->edition = making;
    low->references--;
    high->references--;
    return share(same);
}

static VectorClock *merge(VectorClock *a, VectorClock *b) {
    if (!a || !b || a == b)
        return share(a ? a : b);
    if (a->bit == b->bit && a->prefix == b->prefix) {
        if (!a->bit)
            return share(a->time >= b->time ? a : b);
        if (a->edition.series && a->edition.series == b->edition.series)
            return share(a->edition.number >= b->edition.number ? a : b);
        return rebuild(a, b, merge(a->sides[0], b->sides[0]), merge(a->sides[1], b->sides[1]));
    }
    if (a->bit < b->bit)
        return merge(b, a);
    if (a->bit > b->bit && above(b->prefix, a->bit) == a->prefix) {
        bool high = b->prefix & a->bit;
        return rebuild(a, a, merge(a->sides[0], high ? NULL : b),
                       merge(a->sides[1], high ? b : NULL));
    }
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
    bool a_is_high = a->prefix & bit;
    return make((VectorClock){.prefix = above(a->prefix, bit),
                              .bit = bit,
                              .sides = {share(a_is_high ? b : a), share(a_is_high ? a : b)}});
}

uint32_t vector_clock_time(const VectorClock *clock, uint64_t key) {
    while (clock && clock->bit)
        clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->prefix == key ? clock->time : 0;
}

void vector_clock_join(VectorClock **holder, VectorClock *other) {
    if (!other || other == *holder)
        return;
    VectorClock *joined = merge(*holder, other);
    drop(*holder);
    *holder = joined;
}

void vector_clock_extend(VectorClock **holder, Edition *latest, VectorClock *other) {
    static uint64_t series;
    making = *latest = (Edition){latest->series ?: ++series, latest->number + 1};
    vector_clock_join(holder, other);
    making = (Edition){0};
}

void vector_clock_raise(VectorClock **holder, uint64_t key, uint32_t time) {
    if (vector_clock_time(*holder, key) >= time)
        return;
    VectorClock *leaf = make((VectorClock){.prefix = key, .time = time});
    vector_clock_join(holder, leaf);
    drop(leaf);
}

void vector_clock_clear(VectorClock **holder) {
    drop(*holder);
    *holder = NULL;
}
