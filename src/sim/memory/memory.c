#include "sim/memory/memory.h"

#include "base/hash.h"
#include "base/pages.h"
#include "base/span.h"
#include "sim/device/listener.h"
#include "sim/memory/arena.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/virtual.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct Range {
    Span span;
    Allocation allocation;
    Ticket ticket; // if it is exported or imported
    unsigned more_imports;
    LIST_ENTRY(Range) link;
} Range;

// The arena of a device's own memory, or of one of its pools.
typedef struct Home {
    struct Home *next;
    const Device *device;
    unsigned pool;
    Arena *arena;
} Home;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *ranges_by_address;
static LIST_HEAD(, Range) ranges;

static bool is_adopted(MemoryKind kind) {
    return kind >= MEMORY_MAPPED;
}

static size_t padded_size(MemoryKind kind, size_t size) {
    size_t alignment = kind == MEMORY_HEAP ? 16 : 256;
    return size < alignment ? alignment : size;
}

static size_t *account_of(Device *device, MemoryKind kind) {
    static size_t pinned_bytes; // the host's memory, and no device's
    return kind == MEMORY_PINNED ? &pinned_bytes
           : kind == MEMORY_HEAP ? &device->heap_bytes
                                 : &device->allocated_bytes;
}

static Status add(Allocation allocation) {
    static uint64_t last_serial;
    allocation.context = *device_thread_context();
    allocation.serial = ++last_serial;
    Range *range = malloc(sizeof *range);
    if (!range)
        return STATUS_OUT_OF_MEMORY;
    *range = (Range){.span = span_of(allocation.base, allocation.size), .allocation = allocation};
    Range **node = tsearch(range, &ranges_by_address, span_compare);
    if (!node || *node != range) {
        free(range);
        return node ? STATUS_ALREADY_REGISTERED : STATUS_OUT_OF_MEMORY;
    }
    LIST_INSERT_HEAD(&ranges, range, link);
    ANNOUNCE(allocated, &range->allocation);
    return STATUS_OK;
}

// In a checked run, the heap's many small objects get a small gap instead of pages of their own.
static size_t arena_size(MemoryKind kind, size_t padded) {
    enum { CHECKED_GAP = 16 };
    return padded + (device_options()->check && kind == MEMORY_HEAP ? CHECKED_GAP : 0);
}

static bool lies_apart(MemoryKind kind) {
    return device_options()->check && kind != MEMORY_HEAP;
}

static Arena *device_arena(const Device *device, unsigned pool) {
    static Home *homes;
    pool = devices_are_several() ? pool : NO_POOL;
    Home **link = &homes;
    while (*link && ((*link)->device != device || (*link)->pool != pool))
        link = &(*link)->next;
    if (!*link) {
        *link = report_unless_allocated(malloc(sizeof **link));
        **link = (Home){NULL, device, pool, arena_create(ZONE_DEVICE, device_bit(device))};
    }
    return (*link)->arena;
}

static Arena *host_arena(void) {
    static Arena *arena;
    return arena = arena ?: arena_create(ZONE_HOST, devices_all());
}

static char *take(const Device *device, MemoryKind kind, unsigned flags, size_t padded) {
    bool is_on_device = kind == MEMORY_DEVICE || kind == MEMORY_ARRAY || kind == MEMORY_HEAP;
    Arena *arena =
        is_on_device ? device_arena(device, kind == MEMORY_ARRAY ? NO_POOL : flags) : host_arena();
    return arena_take(arena, arena_size(kind, padded), lies_apart(kind));
}

static void give_back(MemoryKind kind, char *base, size_t padded) {
    arena_give_back(base, arena_size(kind, padded), lies_apart(kind));
}

// CUDA leaves that undefined. Here the bytes are then never used again.
static bool is_still_imported_elsewhere(const Range *range) {
    if (!range->ticket.token)
        return false;
    if (!exchange_withdraw(&range->ticket)) {
        exchange_give_back((off_t)range->ticket.offset, OFFER_BYTES);
        return false;
    }
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_USE_AFTER_FREE};
    finding_add(&finding, NULL,
                "an allocation of %zu bytes is freed while another process has it open",
                range->allocation.size);
    finding_report(&finding);
    return true;
}

static void release(Range *range) {
    Allocation allocation = range->allocation;
    if (!allocation.is_dormant)
        ANNOUNCE(released, &allocation);
    if (allocation.is_imported) {
        arena_give_back(allocation.base, allocation.size, true);
    } else if (!is_adopted(allocation.kind)) {
        size_t size = padded_size(allocation.kind, allocation.size);
        if (!is_still_imported_elsewhere(range))
            give_back(allocation.kind, allocation.base, size);
        *account_of(allocation.device, allocation.kind) -= allocation.is_dormant ? 0 : size;
    }
    tdelete(range, &ranges_by_address, span_compare);
    LIST_REMOVE(range, link);
    free(range);
}

Status memory_allocate(Device *device, MemoryKind kind, size_t size, unsigned flags,
                       void **pointer) {
    *pointer = NULL;
    if (!device_claim())
        return STATUS_FORKED;
    if (!size)
        return STATUS_OK;
    size_t padded = padded_size(kind, size);
    size_t limit = kind == MEMORY_HEAP ? device->settings[LIMIT_HEAP] : device_memory_capacity();

    pthread_mutex_lock(&lock);
    size_t *account = account_of(device, kind);
    char *base =
        padded <= limit && *account <= limit - padded ? take(device, kind, flags, padded) : NULL;
    if (base && add((Allocation){base, size, kind, flags, .device = device}) == STATUS_OK) {
        *account += padded;
        *pointer = base;
    } else if (base) {
        give_back(kind, base, padded);
    }
    pthread_mutex_unlock(&lock);
    return *pointer ? STATUS_OK : STATUS_OUT_OF_MEMORY;
}

static Status adopt(Allocation allocation) {
    if (!allocation.base || !allocation.size ||
        allocation.size > UINTPTR_MAX - (uintptr_t)allocation.base)
        return STATUS_INVALID_VALUE;
    device_options(); // so that a listener is there to hear of it
    pthread_mutex_lock(&lock);
    Status status = add(allocation);
    pthread_mutex_unlock(&lock);
    return status;
}

Status memory_adopt(MemoryKind kind, void *base, size_t size, unsigned flags) {
    return adopt((Allocation){base, size, kind, flags, .device = device_current()});
}

Status memory_adopt_mapped(Device *device, void *base, size_t size, unsigned flags) {
    return adopt((Allocation){base, size, MEMORY_MAPPED, flags, .device = device});
}

Status memory_adopt_variable(Device *device, const CusimVariable *variable, void *address) {
    bool managed = variable->kind == CUSIM_VARIABLE_MANAGED;
    return adopt((Allocation){address, variable->size,
                              managed ? MEMORY_MANAGED_VARIABLE : MEMORY_VARIABLE,
                              .variable = variable, .device = device});
}

char *memory_take_for_variables(const Device *device, size_t size) {
    pthread_mutex_lock(&lock);
    char *base = arena_take_alone(device_arena(device, NO_POOL), size);
    pthread_mutex_unlock(&lock);
    return base;
}

void memory_give_back_for_variables(char *base, size_t size) {
    pthread_mutex_lock(&lock);
    arena_give_back(base, size, true);
    pthread_mutex_unlock(&lock);
}

Status memory_release(void *base, unsigned kinds) {
    pthread_mutex_lock(&lock);
    Range *range = span_find(&ranges_by_address, span_of(base, 1));
    bool valid = range && range->allocation.base == base && (kinds >> range->allocation.kind & 1);
    if (valid && range->more_imports)
        range->more_imports--;
    else if (valid)
        release(range);
    pthread_mutex_unlock(&lock);
    return valid ? STATUS_OK : STATUS_INVALID_VALUE;
}

void memory_set_dormant(void *base, bool is_dormant) {
    enum { LEAST_DISCARDED = 1 << 20 }; // one so large starts at a page
    pthread_mutex_lock(&lock);
    Allocation *allocation =
        &((Range *)span_find(&ranges_by_address, span_of(base, 1)))->allocation;
    size_t size = padded_size(allocation->kind, allocation->size);
    if (is_dormant && !allocation->is_dormant) {
        ANNOUNCE(released, allocation);
        *account_of(allocation->device, allocation->kind) -= size;
        if (size >= LEAST_DISCARDED)
            host_guard_discard(base, size / PAGE_GRANULE * PAGE_GRANULE);
    } else if (!is_dormant && allocation->is_dormant) {
        ANNOUNCE(allocated, allocation);
        *account_of(allocation->device, allocation->kind) += size;
    }
    allocation->is_dormant = is_dormant;
    pthread_mutex_unlock(&lock);
}

bool memory_find(const void *address, Allocation *found) {
    pthread_mutex_lock(&lock);
    const Range *range = span_find(&ranges_by_address, span_of(address, 1));
    if (range)
        *found = range->allocation;
    pthread_mutex_unlock(&lock);
    return range != NULL;
}

bool memory_is_reserved(const void *address) {
    return zone_holds(ZONE_DEVICE, address) || zone_holds(ZONE_HOST, address);
}

bool memory_open_to(const Device *owner, unsigned pool, const Device *guest, bool is_open) {
    pthread_mutex_lock(&lock);
    Arena *arena = device_arena(owner, pool);
    DeviceSet before = arena_viewers(arena), bit = device_bit(guest);
    arena_set_viewers(arena, is_open ? before | bit : before & ~bit);
    pthread_mutex_unlock(&lock);
    return before & bit;
}

DeviceSet memory_viewers(const void *address) {
    pthread_mutex_lock(&lock);
    DeviceSet viewers = arena_viewers_at(address);
    pthread_mutex_unlock(&lock);
    return viewers;
}

static Status offer(Range *range, uint64_t pool, bool is_alone) {
    const Allocation *allocation = &range->allocation;
    off_t offset = (is_alone ? arena_export : arena_exported_offset)(allocation->base);
    if (!is_alone && (offset < 0 || listeners))
        return STATUS_NOT_READY;
    Offer made = {
        0, OFFER_MEMORY, allocation->device->installed, (uint64_t)offset, allocation->size, pool};
    if (offset < 0 || exchange_offer(made, &range->ticket) < 0)
        return STATUS_OUT_OF_MEMORY;
    exchange_note_use();
    ANNOUNCE(exported, allocation);
    return STATUS_OK;
}

Status memory_export(const void *base, uint64_t pool, bool is_alone, Ticket *ticket) {
    pthread_mutex_lock(&lock);
    Range *range = span_find(&ranges_by_address, span_of(base, 1));
    Status status =
        !range || range->allocation.kind != MEMORY_DEVICE || range->allocation.is_imported
            ? STATUS_INVALID_VALUE
        : range->ticket.token ? STATUS_OK
                              : offer(range, pool, is_alone);
    if (status == STATUS_OK)
        *ticket = range->ticket;
    pthread_mutex_unlock(&lock);
    return status;
}

static char *import_again(const Ticket *ticket) {
    for (Range *range = LIST_FIRST(&ranges); range; range = LIST_NEXT(range, link)) {
        if (range->allocation.is_imported && range->ticket.token == ticket->token &&
            range->allocation.context == *device_thread_context()) {
            range->more_imports++;
            return range->allocation.base;
        }
    }
    return NULL;
}

// The memory of a device that is hidden from this process counts as the current one's.
static char *import(const Ticket *ticket, const Offer *offer, int descriptor, unsigned pool,
                    bool opens_peer) {
    Device *device = device_installed_as(offer->device) ?: device_current();
    char *base =
        arena_import(device_arena(device, pool), opens_peer ? device_bit(device_current()) : 0,
                     descriptor, (off_t)offer->offset, offer->size);
    if (!base)
        return NULL;
    if (add((Allocation){base, offer->size, MEMORY_DEVICE, pool, .device = device,
                         .is_imported = true})) {
        arena_give_back(base, offer->size, true);
        return NULL;
    }
    LIST_FIRST(&ranges)->ticket = *ticket;
    exchange_note_use();
    return base;
}

Status memory_import(const Ticket *ticket, unsigned pool, uint64_t pool_token, bool opens_peer,
                     void **pointer) {
    if (!device_claim())
        return STATUS_FORKED;
    Offer offer;
    int descriptor = exchange_accept(ticket, OFFER_MEMORY, &offer);
    if (descriptor < 0)
        return STATUS_INVALID_HANDLE;
    Status status = STATUS_INVALID_VALUE;
    if (offer.pool == pool_token) {
        pthread_mutex_lock(&lock);
        *pointer = (pool == NO_POOL ? import_again(ticket) : NULL)
                       ?: import(ticket, &offer, descriptor, pool, opens_peer);
        pthread_mutex_unlock(&lock);
        status = *pointer ? STATUS_OK : STATUS_OUT_OF_MEMORY;
    }
    close(descriptor);
    return status;
}

char *memory_take_shared_window(size_t size) {
    pthread_mutex_lock(&lock);
    char *window = arena_take_window(size);
    pthread_mutex_unlock(&lock);
    return window;
}

char *memory_reserve(size_t size) {
    pthread_mutex_lock(&lock);
    char *base = arena_reserve(size);
    pthread_mutex_unlock(&lock);
    return base;
}

void memory_unreserve(char *base) {
    pthread_mutex_lock(&lock);
    arena_unreserve(base);
    pthread_mutex_unlock(&lock);
}

bool memory_charge(Device *device, size_t size) {
    pthread_mutex_lock(&lock);
    size_t capacity = device_memory_capacity();
    bool fits = size <= capacity && device->allocated_bytes <= capacity - size;
    device->allocated_bytes += fits ? size : 0;
    pthread_mutex_unlock(&lock);
    return fits;
}

void memory_refund(Device *device, size_t size) {
    pthread_mutex_lock(&lock);
    device->allocated_bytes -= size;
    pthread_mutex_unlock(&lock);
}

void memory_lift_host_guard(void) {
    virtual_lift_guard();
    pthread_mutex_lock(&lock);
    arena_lift_guard();
    pthread_mutex_unlock(&lock);
}

size_t memory_in_use(const Device *device) {
    pthread_mutex_lock(&lock);
    size_t bytes = device->allocated_bytes;
    pthread_mutex_unlock(&lock);
    return bytes;
}

static uintptr_t distance(Span span, uintptr_t address) {
    return address < span.first ? span.first - address
                                : (address > span.last ? address - span.last : 0);
}

bool memory_find_nearest(const void *address, Allocation *found, bool *freed) {
    // Past what a 32-bit index can reach, nearness says nothing.
    const uintptr_t reach = (uintptr_t)1 << 36;
    enum { NEAR_A_VARIABLE = 1 << 20 }; // they lie among the allocations, which stray more often
    uintptr_t nearest = reach;
    *found = (Allocation){0};
    pthread_mutex_lock(&lock);
    *freed = arena_find_freed(address, &found->base, &found->size);
    for (const Range *range = LIST_FIRST(&ranges); range && !*freed;
         range = LIST_NEXT(range, link)) {
        uintptr_t apart = distance(range->span, (uintptr_t)address);
        if (apart < nearest &&
            (!range->allocation.variable || apart < range->allocation.size + NEAR_A_VARIABLE)) {
            nearest = apart;
            *found = range->allocation;
        }
    }
    pthread_mutex_unlock(&lock);
    return *freed || nearest < reach;
}

uint64_t memory_fingerprint(void) {
    uint64_t hash = 0;
    bool was_admitted = host_guard_admit(true);
    pthread_mutex_lock(&lock);
    for (const Range *range = LIST_FIRST(&ranges); range; range = LIST_NEXT(range, link)) {
        // The program may have unmapped registered memory without telling us.
        const Allocation *allocation = &range->allocation;
        if (allocation->kind != MEMORY_REGISTERED ||
            pages_are_mapped(allocation->base, allocation->size))
            hash = hash_bytes(hash, host_guard_unguarded(allocation->base), allocation->size);
    }
    pthread_mutex_unlock(&lock);
    host_guard_admit(was_admitted);
    return hash;
}

// With NO_CONTEXT, of every owner.
static void release_all(const Device *device, ContextId owner) {
    pthread_mutex_lock(&lock);
    for (Range *range = LIST_FIRST(&ranges), *next; range; range = next) {
        next = LIST_NEXT(range, link);
        MemoryKind kind = range->allocation.kind;
        bool stays = kind == MEMORY_VARIABLE || kind == MEMORY_MANAGED_VARIABLE ||
                     kind == MEMORY_MAPPED || (kind == MEMORY_DEVICE && range->allocation.flags);
        const Device *holder = range->allocation.is_imported
                                   ? device_at(context_device(range->allocation.context))
                                   : range->allocation.device;
        if (holder == device && !stays && (!owner || range->allocation.context == owner))
            release(range);
    }
    pthread_mutex_unlock(&lock);
}

void memory_reset(const Device *device) {
    release_all(device, NO_CONTEXT);
}

void memory_release_owned(ContextId owner) {
    release_all(device_at(context_device(owner)), owner);
}
