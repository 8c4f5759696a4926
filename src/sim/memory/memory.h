// Every range of memory that the device knows: allocations, registered host memory and variables.
// All of it is ordinary memory of this process.
#ifndef CUSIM_SIM_MEMORY_MEMORY_H
#define CUSIM_SIM_MEMORY_MEMORY_H

#include "cusim/abi.h"
#include "sim/device/device.h"
#include "sim/memory/exchange.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum MemoryKind {
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_ARRAY, // a CUDA array
    MEMORY_HEAP,  // from malloc in a kernel
    // The rest belong to someone else, and are only adopted.
    MEMORY_MAPPED, // see virtual.h
    MEMORY_REGISTERED,
    MEMORY_VARIABLE,
    MEMORY_MANAGED_VARIABLE,
} MemoryKind;

enum { NO_POOL };

typedef struct Allocation {
    char *base;
    size_t size;
    MemoryKind kind;
    unsigned flags;                // the caller's own; of device memory, its pool's number or 0
    const CusimVariable *variable; // if it is one
    Device *device;
    ContextId context; // that was current
    uint64_t serial;   // never used twice
    bool is_dormant;
    bool is_imported; // it is another process's device memory
} Allocation;

// Aligned to 256 bytes (MEMORY_HEAP: 16). A size of 0 gives a null pointer.
Status memory_allocate(Device *device, MemoryKind kind, size_t size, unsigned flags,
                       void **pointer);

// STATUS_ALREADY_REGISTERED if the range overlaps a known one.
Status memory_adopt(MemoryKind kind, void *base, size_t size, unsigned flags);

Status memory_adopt_mapped(Device *device, void *base, size_t size, unsigned flags);
Status memory_adopt_variable(Device *device, const CusimVariable *variable, void *address);

// Zeroed pages of device memory, in which the caller adopts variables. Null if there are none.
char *memory_take_for_variables(const Device *device, size_t size);
void memory_give_back_for_variables(char *base, size_t size);

// Frees or forgets the range that starts at `base`, at once. STATUS_INVALID_VALUE if there is none
// whose kind is in `kinds`, a set of 1u << MemoryKind.
Status memory_release(void *base, unsigned kinds);

// A dormant allocation keeps its addresses, so that work which is yet to run may name them. It has
// no contents, is not in use, and to a listener is freed.
void memory_set_dormant(void *base, bool is_dormant);

// The live range that holds `address`.
bool memory_find(const void *address, Allocation *found);

// Whether `address` lies in memory that was set aside for allocations, be it live, freed or a gap.
// If so, and memory_find fails, it is a stale or stray device pointer and not a host pointer.
bool memory_is_reserved(const void *address);

// Gives another device's kernels access to one of the owner's pools, or to all its other memory,
// present and future; or takes that away. Returns whether they had it.
bool memory_open_to(const Device *owner, unsigned pool, const Device *guest, bool is_open);

// The devices that have access to an allocation. For a mapping, see peers.h.
DeviceSet memory_viewers(const void *address);

// Offers an allocation of MEMORY_DEVICE to other processes. That may have to move its pages and
// tell the listeners, which it does only if `is_alone`, as in a command that nothing runs beside.
// Otherwise it then gives STATUS_NOT_READY. `pool` is for the Offer.
Status memory_export(const void *base, uint64_t pool, bool is_alone, Ticket *ticket);

// Makes what another process offers an allocation of MEMORY_DEVICE, in a pool that has the offer's
// token or in none. In none, the current device has access if `opens_peer`, and a context that asks
// again gets the same allocation, which it must release as often.
Status memory_import(const Ticket *ticket, unsigned pool, uint64_t pool_token, bool opens_peer,
                     void **pointer);

// Whole pages that are never given back, or null.
char *memory_take_shared_window(size_t size);

// Addresses of the device's with nothing behind them, or null.
char *memory_reserve(size_t size);
void memory_unreserve(char *base);

// Counts bytes as in use, unless the device has too few left.
bool memory_charge(Device *device, size_t size);
void memory_refund(Device *device, size_t size);

// For kernels that touch device memory at the program's own addresses; see host_guard.h.
void memory_lift_host_guard(void);

size_t memory_in_use(const Device *device);

// For reports: the allocation, live or recently freed, that a faulting address most likely meant.
bool memory_find_nearest(const void *address, Allocation *found, bool *freed);

// A hash of the contents of every range.
uint64_t memory_fingerprint(void);

// These two release everything but variables, mappings and what came from a pool.
void memory_reset(const Device *device);
void memory_release_owned(ContextId owner);

#endif
