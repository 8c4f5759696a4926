#include "sim/memory/arena.h"

#include "base/pages.h"
#include "base/span.h"
#include "sim/memory/exchange.h"
#include "sim/report/report.h"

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
    Arena *arena;     // null if it is only reserved
    DeviceSet guests; // that see it whatever the arena's viewers are
    bool is_exported;
    off_t file_offset;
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

struct Arena {
    Zone zone;
    DeviceSet viewers;
    Mapping *pack; // that is being filled; the arena is one of its users
    size_t packed;
    SizeClass size_classes[LARGEST_SLOT_LOG2 + 1];
};

static size_t next_offsets[ZONE_OPEN]; // in each zone, at which to look for room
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
    size_t *next = &next_offsets[zone];
    // A base that lies far outside its allocation, for the index to bring back, stays in the zone.
    size_t margin = host_guard.size / 8;
    for (int laps = 0; laps < 2;) {
        size_t offset =
            round_up((*next ?: margin) + gap, size < HUGE_PAGE ? PAGE_GRANULE : HUGE_PAGE);
        if (offset + size + gap > host_guard.size - margin) {
            *next = 0;
            laps++;
            continue;
        }
        char *base = zone_start(zone) + offset;
        Span span = span_of(base - gap, size + 2 * gap);
        const Mapping *other = span_find(&mappings, span);
        *next = (other ? other->span : span).last + 1 - (uintptr_t)zone_start(zone);
        if (!other)
            return (Mapping){span, base, size, .users = 1};
    }
    return (Mapping){0};
}

static void show(const Mapping *mapping, DeviceSet devices, int protection) {
    FOR_EACH_DEVICE(device, devices)
        host_guard_show_to(device->number, mapping->base, mapping->size, protection);
}

static Mapping *map(Arena *arena, size_t size, size_t gap) {
    Mapping room = find_room(arena->zone, size, gap);
    room.arena = arena;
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
    mapping_count += arena->zone != ZONE_SHARED;
    show(mapping, arena->viewers, PROT_READ | PROT_WRITE);
    if (guard_is_lifted)
        host_guard_lift(room.base, size);
    return mapping;
}

static void leave(Mapping *mapping) {
    if (!mapping || --mapping->users)
        return;
    tdelete(mapping, &mappings, span_compare);
    host_guard_unmap(mapping->base, mapping->size);
    if (mapping->is_exported)
        exchange_give_back(mapping->file_offset, mapping->size);
    mapping_count--;
    free(mapping);
}

// Each device's view may double a mapping.
static bool mappings_are_scarce(void) {
    return mapping_count * device_options()->devices >= MOST_MAPPINGS;
}

static char *take_packed(Arena *arena, size_t size) {
    size_t gap = size > PACKED_GAP && size <= LARGEST_SLOT ? size : PACKED_GAP;
    size_t step = size + 2 * whole_pages(gap);
    if (!arena->pack || step > PACK_SIZE - arena->packed) {
        leave(arena->pack);
        arena->pack = map(arena, PACK_SIZE, MAPPING_GAP);
        arena->packed = 0;
    }
    if (!arena->pack)
        return NULL;
    arena->pack->users++;
    arena->packed += step;
    return arena->pack->base + arena->packed - step + whole_pages(gap);
}

char *arena_take_alone(Arena *arena, size_t size) {
    size = whole_pages(size);
    if (mappings_are_scarce() && size <= PACK_SIZE / 2)
        return take_packed(arena, size);
    const Mapping *own = map(arena, size, size > MAPPING_GAP ? size : MAPPING_GAP);
    return own ? own->base : NULL;
}

static char *take_pages(Arena *arena, size_t size) {
    return size <= LARGEST_SLOT ? take_packed(arena, whole_pages(size))
                                : arena_take_alone(arena, size);
}

static unsigned slot_log2(size_t size) {
    return size <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(size - 1);
}

char *arena_take(Arena *arena, size_t size, bool apart) {
    if (size > LARGEST_SLOT || apart) {
        char *base = take_pages(arena, size);
        if (base && size >= HUGE_PAGE && !mappings_are_scarce())
            madvise(host_guard_unguarded(base), size, MADV_HUGEPAGE);
        return base;
    }
    SizeClass *class = &arena->size_classes[slot_log2(size)];
    if (class->freed.length > QUARANTINE_LENGTH)
        return queue_pop(&class->freed);
    if (class->unused == class->end) {
        char *slab = take_pages(arena, SLAB_SIZE);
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
    Mapping *mapping = span_find(&mappings, span_of(base, 1));
    if (size <= LARGEST_SLOT && !apart) {
        queue_push(&mapping->arena->size_classes[slot_log2(size)].freed, base);
        return;
    }
    lately_freed[freed_count++ % QUARANTINE_LENGTH] = span_of(base, size);
    if (mapping->users > 1)
        host_guard_discard(base, whole_pages(size));
    leave(mapping);
}

static void move_to_file(const Mapping *mapping, int descriptor, off_t offset) {
    if (!host_guard_map_file(mapping->base, mapping->size, descriptor, offset))
        report_unless_allocated(NULL);
    show(mapping, mapping->arena->viewers | mapping->guests, PROT_READ | PROT_WRITE);
    if (guard_is_lifted)
        host_guard_lift(mapping->base, mapping->size);
}

// What is all zeros stays a hole, which costs no memory.
static bool write_to_file(const Mapping *mapping, int descriptor, off_t offset) {
    const char *bytes = host_guard_unguarded(mapping->base);
    for (size_t done = 0; done < mapping->size; done += PAGE_GRANULE) {
        size_t size = mapping->size - done < PAGE_GRANULE ? mapping->size - done : PAGE_GRANULE;
        if (!bytes_are_zero(bytes + done, size) &&
            pwrite(descriptor, bytes + done, size, offset + (off_t)done) != (ssize_t)size)
            return false;
    }
    return true;
}

off_t arena_exported_offset(const char *base) {
    const Mapping *mapping = span_find(&mappings, span_of(base, 1));
    return mapping->is_exported ? mapping->file_offset + (base - mapping->base) : -1;
}

off_t arena_export(const char *base) {
    Mapping *mapping = span_find(&mappings, span_of(base, 1));
    int descriptor =
        mapping->is_exported ? -1 : exchange_take(mapping->size, &mapping->file_offset);
    if (descriptor >= 0) {
        mapping->is_exported = write_to_file(mapping, descriptor, mapping->file_offset);
        if (mapping->is_exported)
            move_to_file(mapping, descriptor, mapping->file_offset);
        else
            exchange_give_back(mapping->file_offset, mapping->size);
    }
    return arena_exported_offset(base);
}

char *arena_import(Arena *arena, DeviceSet guests, int descriptor, off_t offset, size_t size) {
    off_t lead = offset % sysconf(_SC_PAGESIZE);
    Mapping *mapping =
        map(arena, whole_pages((size_t)lead + size), size > MAPPING_GAP ? size : MAPPING_GAP);
    if (!mapping)
        return NULL;
    mapping->guests = guests;
    move_to_file(mapping, descriptor, offset - lead);
    return mapping->base + lead;
}

char *arena_take_window(size_t size) {
    enum { MOST_WINDOWS = 1 << 15 };
    static Arena windows = {.zone = ZONE_SHARED};
    const Mapping *own = map(&windows, size, host_guard.size / MOST_WINDOWS / 4);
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

Arena *arena_create(Zone zone, DeviceSet viewers) {
    Arena *arena = report_unless_allocated(malloc(sizeof *arena));
    *arena = (Arena){.zone = zone, .viewers = viewers};
    return arena;
}

DeviceSet arena_viewers(const Arena *arena) {
    return arena->viewers;
}

DeviceSet arena_viewers_at(const void *address) {
    const Mapping *mapping = span_find(&mappings, span_of(address, 1));
    return mapping && mapping->arena ? mapping->arena->viewers | mapping->guests : devices_all();
}

typedef struct Change {
    const Arena *arena;
    DeviceSet viewers;
} Change;

static void change_viewers(const void *node, VISIT visit, void *context) {
    const Mapping *mapping = *(Mapping *const *)node;
    const Change *change = context;
    if ((visit != postorder && visit != leaf) || mapping->arena != change->arena)
        return;
    show(mapping, change->viewers & ~change->arena->viewers, PROT_READ | PROT_WRITE);
    show(mapping, change->arena->viewers & ~change->viewers & ~mapping->guests, PROT_NONE);
}

void arena_set_viewers(Arena *arena, DeviceSet viewers) {
    if (viewers != arena->viewers)
        twalk_r(mappings, change_viewers, &(Change){arena, viewers});
    arena->viewers = viewers;
}

static void lift(const void *node, VISIT visit, int depth) {
    (void)depth;
    const Mapping *mapping = *(Mapping *const *)node;
    if ((visit == postorder || visit == leaf) && mapping->arena)
        host_guard_lift(mapping->base, mapping->size);
}

void arena_lift_guard(void) {
    if (!guard_is_lifted)
        twalk(mappings, lift);
    guard_is_lifted = true;
}
