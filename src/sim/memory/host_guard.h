// The addresses of the device's memory, and how the host is kept out of them.
//
// They lie far from everything else, in the middle of the largest gap that the process has, so a
// stray index lands on nothing. They are not reserved, so they cost nothing under `ulimit -v`.
//
// Where the CPU has protection keys, device memory has one, which only threads that run the
// device's work may use. Otherwise, and in a checked run, which must go on after a fault, the pages
// lie in a second, open zone, and the addresses that the program knows have nothing behind them.
//
// With several devices, a plain run does the same, and after the open zone comes a view for each
// device. It shows only the pages to which that device has access, and its kernels go through it.
#ifndef CUSIM_SIM_MEMORY_HOST_GUARD_H
#define CUSIM_SIM_MEMORY_HOST_GUARD_H

#include "abi/host_guard_abi.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// In this order, each of host_guard.size bytes. Only the first is guarded.
typedef enum Zone { ZONE_DEVICE, ZONE_HOST, ZONE_SHARED, ZONE_OPEN, ZONE_FIRST_VIEW } Zone;

extern HostGuard host_guard;

// Once, before any other call.
void host_guard_create(void);

// Zeroed pages at addresses of a zone. False if the system refuses.
bool host_guard_map(char *base, size_t size);
// Puts the pages of a shared file in the place of those that were mapped, but not in any view.
bool host_guard_map_file(char *base, size_t size, int descriptor, off_t offset);
void host_guard_unmap(char *base, size_t size);
// Shows the pages of a shared mapping at these addresses of the device's zone, with its protection.
bool host_guard_alias(char *base, char *pages, size_t size);
bool host_guard_protect(char *base, size_t size, int protection);
// Sets what a device's view allows of pages that were mapped in one piece.
void host_guard_show_to(unsigned device, char *base, size_t size, int protection);
// Gives the pages' memory back, and keeps them.
void host_guard_discard(char *base, size_t size);

// Whether the calling pthread, and those that it starts, may touch device memory where the
// simulator does. A signal handler starts without that right. Returns what held before.
bool host_guard_admit(bool admitted);

// Whether this SIGSEGV is the guard's doing.
bool host_guard_has_stopped(const siginfo_t *info);

// With an open zone: lets anyone use these hidden addresses from now on.
void host_guard_lift(const void *start, size_t size);

static inline char *zone_start(Zone zone) {
    return host_guard.hidden + zone * host_guard.size;
}

static inline bool zone_holds(Zone zone, const volatile void *address) {
    return (uintptr_t)address - (uintptr_t)host_guard.hidden - zone * host_guard.size <
           host_guard.size;
}

// Where the simulator may touch what the program knows by `address`, and the reverse.
static inline void *host_guard_unguarded(const volatile void *address) {
    return zone_holds(ZONE_DEVICE, address) ? (char *)address + host_guard.distance
                                            : (void *)address;
}

char *host_guard_as_known(char *address);

static inline DeviceView host_guard_view(unsigned device) {
    return (DeviceView){device, host_guard.distance + (device + 1) * host_guard.view_step};
}

#endif
