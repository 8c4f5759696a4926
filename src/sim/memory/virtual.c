#include "sim/memory/virtual.h"

#include "base/pages.h"
#include "base/shared_file.h"
#include "base/span.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/report/report.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Store {
    Span handle; // a number that is never given out twice
    Device *device;
    int descriptor; // of its file, if it is shareable, or -1
    char *pages;
    size_t size;
    unsigned flags, holders, piece_count;
    bool was_mapped_again;
} Store;

typedef struct Piece {
    struct Piece *next; // by address
    char *base;
    size_t size;
    Store *store;
    int protections[CUSIM_MAX_DEVICES];
    int protection; // all of those together
    bool was_accessible;
} Piece;

typedef struct Reservation {
    Span span;
    char *room; // as the arena knows it
} Reservation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *stores, *reservations;
static Piece *pieces;
static bool guard_is_lifted;

static Status unlock_with(bool valid) {
    pthread_mutex_unlock(&lock);
    return valid ? STATUS_OK : STATUS_INVALID_VALUE;
}

static char *end_of(const Piece *piece) {
    return piece->base + piece->size;
}

// The link to the first piece that ends after the address.
static Piece **link_from(const void *address) {
    Piece **link = &pieces;
    while (*link && (uintptr_t)end_of(*link) <= (uintptr_t)address)
        link = &(*link)->next;
    return link;
}

// The first of the pieces that cover the range, or null if it has a hole or, with `exactly`, if
// they reach beyond it.
static Piece *cover(const char *start, size_t size, bool exactly) {
    Piece *first = *link_from(start), *last = first;
    if (!first || !size || (uintptr_t)first->base > (uintptr_t)start)
        return NULL;
    while ((size_t)(end_of(last) - start) < size) {
        if (!last->next || last->next->base != end_of(last))
            return NULL;
        last = last->next;
    }
    return !exactly || (first->base == start && end_of(last) == start + size) ? first : NULL;
}

// ---- Reservations ----

Status virtual_reserve(size_t size, size_t alignment, char **base) {
    if (!device_claim())
        return STATUS_FORKED;
    if (!size || size % (size_t)sysconf(_SC_PAGESIZE) || (alignment & (alignment - 1)))
        return STATUS_INVALID_VALUE;
    alignment = alignment > VIRTUAL_GRANULE ? alignment : VIRTUAL_GRANULE;
    char *room = size < host_guard.size && alignment < host_guard.size
                     ? memory_reserve(size + alignment)
                     : NULL;
    if (!room)
        return STATUS_OUT_OF_MEMORY;
    *base = room + (round_up((uintptr_t)room, alignment) - (uintptr_t)room);
    Reservation *made = report_unless_allocated(malloc(sizeof *made));
    *made = (Reservation){span_of(*base, size), room};
    pthread_mutex_lock(&lock);
    report_unless_allocated(tsearch(made, &reservations, span_compare));
    return unlock_with(true);
}

Status virtual_unreserve(char *base, size_t size) {
    pthread_mutex_lock(&lock);
    Span span = span_of(base, size);
    Reservation *found = span_find(&reservations, span_of(base, 1));
    const Piece *next = *link_from(base);
    if (!found || found->span.first != span.first || found->span.last != span.last ||
        (next && (uintptr_t)next->base <= span.last))
        return unlock_with(false);
    tdelete(found, &reservations, span_compare);
    memory_unreserve(found->room);
    free(found);
    return unlock_with(true);
}

// ---- Stores ----

static Store *store_find(StoreHandle handle) {
    Store *store = span_find(&stores, (Span){handle, handle});
    return store && store->holders ? store : NULL;
}

static void store_free_if_unused(Store *store) {
    if (store->holders || store->piece_count)
        return;
    tdelete(store, &stores, span_compare);
    munmap(store->pages, store->size);
    if (store->descriptor >= 0)
        close(store->descriptor);
    memory_refund(store->device, store->size);
    free(store);
}

// It takes over the descriptor, unless it fails.
static Status store_add(Device *device, size_t size, unsigned flags, int descriptor,
                        StoreHandle *handle) {
    static StoreHandle last_handle;
    if (!device_claim())
        return STATUS_FORKED;
    if (!size || size % VIRTUAL_GRANULE)
        return STATUS_INVALID_VALUE;
    if (!memory_charge(device, size))
        return STATUS_OUT_OF_MEMORY;
    bool is_shareable = descriptor >= 0;
    char *pages =
        mmap(NULL, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE | (is_shareable ? 0 : MAP_ANONYMOUS),
             descriptor, 0);
    if (pages == MAP_FAILED) {
        memory_refund(device, size);
        return STATUS_OUT_OF_MEMORY;
    }
    Store *made = report_unless_allocated(malloc(sizeof *made));
    pthread_mutex_lock(&lock);
    *handle = ++last_handle;
    *made = (Store){{*handle, *handle},
                    device,
                    descriptor,
                    pages,
                    size,
                    flags,
                    .holders = 1,
                    .was_mapped_again = is_shareable};
    report_unless_allocated(tsearch(made, &stores, span_compare));
    return unlock_with(true);
}

static Status store_add_shared(Device *device, size_t size, unsigned flags, int descriptor,
                               StoreHandle *handle) {
    if (descriptor < 0)
        return STATUS_OUT_OF_MEMORY;
    Status status = store_add(device, size, flags, descriptor, handle);
    if (status != STATUS_OK)
        close(descriptor);
    return status;
}

// A store's file is labelled with its device's installed number, and its flags.
#define STORE_LABEL "memory"

Status virtual_create(Device *device, size_t size, unsigned flags, bool is_shareable,
                      StoreHandle *handle) {
    if (!is_shareable)
        return store_add(device, size, flags, -1, handle);
    Label label = {STORE_LABEL, device->installed, flags};
    return store_add_shared(device, size, flags, shared_file_create(label, (off_t)size), handle);
}

Status virtual_export(StoreHandle handle, int *descriptor) {
    pthread_mutex_lock(&lock);
    const Store *store = store_find(handle);
    if (!store || store->descriptor < 0)
        return unlock_with(false);
    *descriptor = fcntl(store->descriptor, F_DUPFD_CLOEXEC, 0);
    pthread_mutex_unlock(&lock);
    exchange_note_use();
    return *descriptor < 0 ? STATUS_OUT_OF_MEMORY : STATUS_OK;
}

Status virtual_import(int descriptor, StoreHandle *handle) {
    Label label = {.kind = STORE_LABEL};
    struct stat about;
    if (!shared_file_read_label(descriptor, &label) || fstat(descriptor, &about) != 0)
        return STATUS_INVALID_VALUE;
    exchange_note_use();
    return store_add_shared(device_installed_as((unsigned)label.first) ?: device_current(),
                            (size_t)about.st_size, (unsigned)label.second,
                            fcntl(descriptor, F_DUPFD_CLOEXEC, 0), handle);
}

Status virtual_describe(StoreHandle handle, unsigned *device, unsigned *flags) {
    pthread_mutex_lock(&lock);
    const Store *store = store_find(handle);
    *device = store ? store->device->number : 0;
    *flags = store ? store->flags : 0;
    return unlock_with(store);
}

Status virtual_retain(const void *address, StoreHandle *handle) {
    pthread_mutex_lock(&lock);
    const Piece *piece = cover(address, 1, false);
    if (piece) {
        piece->store->holders++;
        *handle = piece->store->handle.first;
    }
    return unlock_with(piece);
}

Status virtual_release(StoreHandle handle) {
    pthread_mutex_lock(&lock);
    Store *store = store_find(handle);
    if (!store)
        return unlock_with(false);
    store->holders--;
    store_free_if_unused(store);
    return unlock_with(true);
}

// ---- Pieces ----

static void forget_run_of(const Piece *piece) {
    Allocation found;
    if (memory_find(piece->base, &found))
        memory_release(found.base, 1u << MEMORY_MAPPED);
}

// Makes the run that starts with `first` an Allocation unless it is one, and gives its last piece.
static Piece *announce_run(Piece *first) {
    Piece *last = first;
    bool is_new = true, is_shared = false;
    for (;; last = last->next) {
        is_new &= !last->was_accessible;
        is_shared |= last->store->was_mapped_again;
        last->was_accessible = true;
        if (!last->next || last->next->base != end_of(last) || !last->next->protection)
            break;
    }
    size_t size = (size_t)(end_of(last) - first->base);
    Allocation found;
    if (memory_find(first->base, &found) && found.size == size && !(is_shared && found.flags))
        return last;
    for (const Piece *piece = first; piece != last->next; piece = piece->next)
        forget_run_of(piece);
    memory_adopt_mapped(first->store->device, first->base, size,
                        is_new && !is_shared ? MAPPED_AFRESH : 0);
    return last;
}

static void announce_runs(void) {
    for (Piece *piece = pieces; piece; piece = piece->next)
        if (piece->protection)
            piece = announce_run(piece);
}

Status virtual_map(char *base, size_t size, size_t offset, StoreHandle handle) {
    pthread_mutex_lock(&lock);
    Store *store = store_find(handle);
    const Reservation *reservation = span_find(&reservations, span_of(base, 1));
    Piece **link = link_from(base);
    if (!store || !reservation || !size || ((uintptr_t)base | size | offset) % VIRTUAL_GRANULE ||
        size > store->size || offset > store->size - size ||
        size - 1 > reservation->span.last - (uintptr_t)base ||
        (*link && (uintptr_t)(*link)->base < (uintptr_t)base + size))
        return unlock_with(false);
    if (!host_guard_alias(base, store->pages + offset, size)) {
        pthread_mutex_unlock(&lock);
        return STATUS_OUT_OF_MEMORY;
    }
    Piece *made = report_unless_allocated(malloc(sizeof *made));
    *made = (Piece){*link, base, size, .store = store};
    *link = made;
    store->was_mapped_again |= store->piece_count++ > 0;
    return unlock_with(true);
}

Status virtual_unmap(char *base, size_t size) {
    pthread_mutex_lock(&lock);
    if (!cover(base, size, true))
        return unlock_with(false);
    for (Piece **link = link_from(base); *link && (*link)->base < base + size;) {
        Piece *piece = *link;
        *link = piece->next;
        forget_run_of(piece);
        host_guard_unmap(piece->base, piece->size);
        // What was written there will show wherever it is mapped next.
        piece->store->was_mapped_again |= piece->was_accessible;
        piece->store->piece_count--;
        store_free_if_unused(piece->store);
        free(piece);
    }
    announce_runs();
    return unlock_with(true);
}

Status virtual_protect(const Device *device, char *base, size_t size, int protection) {
    pthread_mutex_lock(&lock);
    Piece *piece = cover(base, size, true);
    if (!piece || (protection && (protection | PROT_WRITE) != (PROT_READ | PROT_WRITE)))
        return unlock_with(false);
    for (; piece && piece->base < base + size; piece = piece->next) {
        piece->protections[device->number] = protection;
        piece->protection = PROT_NONE;
        FOR_EACH_DEVICE(any, devices_all())
            piece->protection |= piece->protections[any->number];
        if (!piece->protection)
            forget_run_of(piece);
        if (!host_guard_protect(piece->base, piece->size, piece->protection))
            report_unless_allocated(NULL);
        host_guard_show_to(device->number, piece->base, piece->size, protection);
        if (guard_is_lifted)
            host_guard_lift(piece->base, piece->size);
    }
    announce_runs();
    return unlock_with(true);
}

Status virtual_protection(const void *start, size_t size, int *protection) {
    pthread_mutex_lock(&lock);
    const Piece *first = cover(start, size, false);
    *protection = PROT_READ | PROT_WRITE;
    for (const Piece *piece = first; piece && piece->base < (const char *)start + size;
         piece = piece->next)
        *protection &= piece->protection;
    return unlock_with(first);
}

Status virtual_protection_for(const Device *device, const void *address, int *protection) {
    pthread_mutex_lock(&lock);
    const Piece *piece = cover(address, 1, false);
    *protection = piece ? piece->protections[device->number] : PROT_NONE;
    return unlock_with(piece);
}

void virtual_lift_guard(void) {
    pthread_mutex_lock(&lock);
    for (const Piece *piece = pieces; piece && !guard_is_lifted; piece = piece->next)
        host_guard_lift(piece->base, piece->size);
    guard_is_lifted = true;
    pthread_mutex_unlock(&lock);
}
