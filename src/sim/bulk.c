#include "sim/bulk.h"

#include "sim/device.h"
#include "sim/pool.h"

#include <stdatomic.h>
#include <string.h>

enum {
    // A huge page, so that no two workers fault on the same one. It outlasts a wake-up too.
    PIECE_SIZE = 2 << 20,
    // More only queue for the memory.
    MOST_WORKERS = 8,
};

typedef struct Bulk {
    char *to;
    const char *from; // null for a fill
    int byte;
    size_t size;
    _Atomic size_t pieces_taken;
} Bulk;

static void write_range(const Bulk *bulk, size_t start, size_t end) {
    if (bulk->from)
        memmove(bulk->to + start, bulk->from + start, end - start);
    else
        memset(bulk->to + start, bulk->byte, end - start);
}

static void write_pieces(void *data) {
    Bulk *bulk = data;
    size_t lead = (uintptr_t)bulk->to % PIECE_SIZE;
    for (size_t start; (start = bulk->pieces_taken++ * PIECE_SIZE) < lead + bulk->size;) {
        size_t end = start + PIECE_SIZE - lead;
        write_range(bulk, start ? start - lead : 0, end < bulk->size ? end : bulk->size);
    }
}

static bool overlaps(const Bulk *bulk) {
    uintptr_t to = (uintptr_t)bulk->to, from = (uintptr_t)bulk->from;
    return bulk->from && (to < from ? from - to : to - from) < bulk->size;
}

static void write_all(Bulk *bulk) {
    size_t count = bulk->size / PIECE_SIZE;
    if (count < 2 || overlaps(bulk) || device_options()->seeded) {
        write_range(bulk, 0, bulk->size);
        return;
    }
    // So that a bad pointer or size crashes the thread that gave it.
    write_range(bulk, 0, 1);
    write_range(bulk, bulk->size - 1, bulk->size);
    unsigned workers = device_options()->workers;
    workers = workers < MOST_WORKERS ? workers : MOST_WORKERS;
    pool_share(write_pieces, bulk, count < workers ? (unsigned)count : workers);
}

void bulk_move(void *to, const void *from, size_t size) {
    write_all(&(Bulk){.to = to, .from = from, .size = size});
}

void bulk_fill(void *to, int byte, size_t size) {
    write_all(&(Bulk){.to = to, .byte = byte, .size = size});
}
