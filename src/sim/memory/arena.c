#include "sim/memory/arena.h"

#include "base/pages.h"
#include "base/span.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGEST_SLOT_LOG2 = 18,
    LARGEST_SLOT = 1 << LARGEST_SLOT_LOG2,
    HUGE_PAGE = 2 << 20,
    SLAB_SIZE = HUGE_PAGE,
    // A pointer that strays by less than this, or than its allocation's size, lands in no other.
    MAPPING_GAP = 1 << 20,
    PACKED_GAP = 16 << 10,
    // Linux allows a process 65,530 mappings, and stacks need most. Past this many, large
    // allocations too are packed, into mappings of this size.
    MOST_MAPPINGS = 4096,
    PACK_SIZE = 32 << 20,
    // How many frees must pass before a slot comes back into use, or a large one is forgotten.
    QUARANTINE_LENGTH = 64,
};

typedef struct Mapping {
    Span span; // with the gaps
    char *base;
    size_t size, users;
    bool is_only_reserved;
} Mapping;

typedef struct Freed {
    struct Freed *next;
    char *base;
} Freed;

typedef struct FreedQueue {
    Freed *oldest, *newest;
    size_t length;
} FreedQueue;

typedef struct SizeClass {
    char *unused, *end; // of its newest slab
    FreedQueue freed;
} SizeClass;

typedef struct Arena {
    size_t next;   // the offset in the zone at which to look for room
    Mapping *pack; // that is being filled; the arena is one of its users
    size_t packed;
    SizeClass size_classes[LARGEST_SLOT_LOG2 + 1];
} Arena;

static Arena arenas[ZONE_OPEN];
static void *mappings;
static size_t mapping_count, freed_count;
static Span lately_freed[QUARANTINE_LENGTH];
static bool guard_is_lifted;

// If there is no memory even for this, the address is simply never used again.
static void queue_push(FreedQueue *queue, char *base) {
    Freed *entry = malloc(sizeof *entry);
    if (!entry)
        return;
    *entry = (Freed){.base = base};
    *(queue->length ? &queue->newest->next : &queue->oldest) = entry;
    queue->newest = entry;
    queue->length++;
}

static char *queue_pop(FreedQueue *queue) {
    Freed *entry = queue->oldest;
    char *base = entry->base;
    queue->oldest = entry->next;
    queue->length--;
    free(entry);
    return base;
}

static size_t whole_pages(size_t size) {
    return round_up(size, (size_t)sysconf(_SC_PAGESIZE));
}

// The next place with room, going round the zone. Its size is 0 if there is none.
static Mapping find_room(Zone zone, size_t size, size_t gap) {
    Arena *arena = &arenas[zone];
    // A base that lies far outside its allocation, for the index to bring back, stays in the zone.
    size_t margin = host_guard.size / 8;
    for (int laps = 0; laps < 2;) {
        size_t offset =
            round_up((arena->next ?: margin) + gap, size < HUGE_PAGE ? PAGE_GRANULE : HUGE_PAGE);
        if (offset + size + gap > host_guard.size - margin) {
            arena->next = 0;
            laps++;
            continue;
        }
        char *base = zone_start(zone) + offset;
        Span span = span_of(base - gap, size + 2 * gap);
        const Mapping *other = span_find(&mappings, span);
        arena->next = (other ? other->span : span).last + 1 - (uintptr_t)zone_start(zone);
        if (!other)
            return (Mapping){span, base, size, .users = 1};
    }
    return (Mapping){0};
}

static Mapping *map(Zone zone, size_t size, size_t gap) {
    Mapping room = find_room(zone, size, gap);
    if (!room.size || !host_guard_map(room.base, size))
        return NULL;
    Mapping *mapping = malloc(sizeof *mapping);
    if (mapping)
        *mapping = room;
    if (!mapping || !tsearch(mapping, &mappings, span_compare)) {
        free(mapping);
        host_guard_unmap(room.base, size);
        return NULL;
    }
    mapping_count += zone != ZONE_SHARED;
    if (guard_is_lifted)
        host_guard_lift(room.base, size);
    return mapping;
}

static void leave(Mapping *mapping) {
    if (!mapping || --mapping->users)
        return;
    tdelete(mapping, &mappings, span_compare);
    host_guard_unmap(mapping->base, mapping->size);
    mapping_count--;
    free(mapping);
}

static char *take_packed(Zone zone, size_t size) {
    Arena *arena = &arenas[zone];
    size_t gap = size > PACKED_GAP && size <= LARGEST_SLOT ? size : PACKED_GAP;
    size_t step = size + 2 * whole_pages(gap);
    if (!arena->pack || step > PACK_SIZE - arena->packed) {
        leave(arena->pack);
        arena->pack = map(zone, PACK_SIZE, MAPPING_GAP);
        arena->packed = 0;
    }
    if (!arena->pack)
        return NULL;
    arena->pack->users++;
    arena->packed += step;
    return arena->pack->base + arena->packed - step + whole_pages(gap);
}

char *arena_take_alone(Zone zone, size_t size) {
    size = whole_pages(size);
    if (mapping_count >= MOST_MAPPINGS && size <= PACK_SIZE / 2)
        return take_packed(zone, size);
    const Mapping *own = map(zone, size, size > MAPPING_GAP ? size : MAPPING_GAP);
    return own ? own->base : NULL;
}

static char *take_pages(Zone zone, size_t size) {
    return size <= LARGEST_SLOT ? take_packed(zone, whole_pages(size))
                                : arena_take_alone(zone, size);
}

static unsigned slot_log2(size_t size) {
    return size <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(size - 1);
}

char *arena_take(Zone zone, size_t size, bool apart) {
    if (size > LARGEST_SLOT || apart) {
        char *base = take_pages(zone, size);
        if (base && size >= HUGE_PAGE && mapping_count < MOST_MAPPINGS)
            madvise(host_guard_unguarded(base), size, MADV_HUGEPAGE);
        return base;
    }
    SizeClass *class = &arenas[zone].size_classes[slot_log2(size)];
    if (class->freed.length > QUARANTINE_LENGTH)
        return queue_pop(&class->freed);
    if (class->unused == class->end) {
        char *slab = take_pages(zone, SLAB_SIZE);
        if (!slab)
            return NULL;
        class->unused = slab;
        class->end = slab + SLAB_SIZE;
    }
    char *slot = class->unused;
    class->unused += (size_t)1 << slot_log2(size);
    return slot;
}

void arena_give_back(char *base, size_t size, bool apart) {
    if (size <= LARGEST_SLOT && !apart) {
        Zone zone = zone_holds(ZONE_DEVICE, base) ? ZONE_DEVICE : ZONE_HOST;
        queue_push(&arenas[zone].size_classes[slot_log2(size)].freed, base);
        return;
    }
    lately_freed[freed_count++ % QUARANTINE_LENGTH] = span_of(base, size);
    Mapping *mapping = span_find(&mappings, span_of(base, 1));
    if (mapping->users > 1)
        host_guard_discard(base, whole_pages(size));
    leave(mapping);
}

char *arena_take_window(size_t size) {
    enum { MOST_WINDOWS = 1 << 15 };
    const Mapping *own = map(ZONE_SHARED, size, host_guard.size / MOST_WINDOWS / 4);
    return own ? own->base : NULL;
}

char *arena_reserve(size_t size) {
    Mapping *mapping = malloc(sizeof *mapping);
    if (mapping)
        *mapping = find_room(ZONE_DEVICE, size, MAPPING_GAP);
    if (!mapping || !mapping->size || !tsearch(mapping, &mappings, span_compare)) {
        free(mapping);
        return NULL;
    }
    mapping->is_only_reserved = true;
    mapping_count++;
    return mapping->base;
}

void arena_unreserve(char *base) {
    leave(span_find(&mappings, span_of(base, 1)));
}

bool arena_find_freed(const void *address, char **base, size_t *size) {
    Span wanted = span_of(address, 1);
    for (const Span *span = lately_freed; span < lately_freed + QUARANTINE_LENGTH; span++) {
        if (span->last && span_compare(span, &wanted) == 0) {
            *base = (char *)address - (wanted.first - span->first);
            *size = span->last - span->first + 1;
            return true;
        }
    }
    return false;
}

static void lift(const void *node, VISIT visit, int depth) {
    (void)depth;
    const Mapping *mapping = *(Mapping *const *)node;
    if ((visit == postorder || visit == leaf) && !mapping->is_only_reserved)
        host_guard_lift(mapping->base, mapping->size);
}

void arena_lift_guard(void) {
    if (!guard_is_lifted)
        twalk(mappings, lift);
    guard_is_lifted = true;
}
