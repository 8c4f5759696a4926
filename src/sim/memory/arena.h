// The addresses behind allocations. Small ones share slabs, as on a GPU. A large one has a mapping
// of its own with nothing around it, and its addresses are not used again until the whole zone has
// been. Bookkeeping lies elsewhere, out of a stray store's reach. The caller serialises calls.
#ifndef CUSIM_SIM_MEMORY_ARENA_H
#define CUSIM_SIM_MEMORY_ARENA_H

#include "sim/device/device.h"
#include "sim/memory/host_guard.h"

// Memory to which the same devices, its viewers, have access. It shares no page with another.
typedef struct Arena Arena;

Arena *arena_create(Zone zone, DeviceSet viewers);
DeviceSet arena_viewers(const Arena *arena);
void arena_set_viewers(Arena *arena, DeviceSet viewers);
DeviceSet arena_viewers_at(const void *address); // every device, if no arena has it

// Aligned to `size` rounded up to a power of two, or to a page. Null if the system refuses. With
// `apart`, even a small one has pages of its own and a gap on both sides, and is not soon reused.
char *arena_take(Arena *arena, size_t size, bool apart);
// Likewise apart, and with nothing mapped around it while mappings last.
char *arena_take_alone(Arena *arena, size_t size);
void arena_give_back(char *base, size_t size, bool apart);

// Moves the whole mapping that holds `base` into the file of exchange.h, during which nothing may
// touch it. Gives the offset of `base` there, which is negative if the system refuses, or until
// then.
off_t arena_export(const char *base);
off_t arena_exported_offset(const char *base);

// Shows bytes of another process's file, to the arena's viewers and to `guests`. They count as
// apart.
char *arena_import(Arena *arena, DeviceSet guests, int descriptor, off_t offset, size_t size);

// Whole pages for a block's shared memory, far from any other's. They are never given back.
char *arena_take_window(size_t size);

// Addresses in the device's zone that nothing else will be given. The caller maps and lifts them.
char *arena_reserve(size_t size);
void arena_unreserve(char *base);

// The large allocation, lately freed, whose addresses hold `address`.
bool arena_find_freed(const void *address, char **base, size_t *size);

// Lifts the host guard from all memory, present and future.
void arena_lift_guard(void);

#endif
