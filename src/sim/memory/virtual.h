// Device memory whose addresses and pages the program manages apart. A piece of a reservation shows
// the pages of a store, and several pieces may show the same pages. Each unbroken run of accessible
// pieces is one Allocation, since a kernel or a copy may cross from piece to piece.
//
// A protection is PROT_NONE, PROT_READ or both that and PROT_WRITE. Bad arguments give
// STATUS_INVALID_VALUE. None of this belongs to a context, and a reset leaves it.
#ifndef CUSIM_SIM_MEMORY_VIRTUAL_H
#define CUSIM_SIM_MEMORY_VIRTUAL_H

#include "sim/device/device.h"

#include <stddef.h>

// As GPUs report it. Stores and pieces are multiples of this.
enum { VIRTUAL_GRANULE = 2 << 20 };

// An Allocation's flag: its bytes were never accessible before, nor are they at another address.
enum { MAPPED_AFRESH = 1 };

typedef unsigned long long StoreHandle;

Status virtual_reserve(size_t size, size_t alignment, char **base);
Status virtual_unreserve(char *base, size_t size);

// A store lasts until it has been released as often as it was given out, and no piece shows it.
// `flags` are the caller's own.
Status virtual_create(Device *device, size_t size, unsigned flags, bool is_shareable,
                      StoreHandle *handle);
Status virtual_describe(StoreHandle handle, unsigned *device, unsigned *flags);
Status virtual_retain(const void *address, StoreHandle *handle);
Status virtual_release(StoreHandle handle);

// The descriptor of a shareable store's file is the caller's to close, and to pass to other
// processes.
Status virtual_export(StoreHandle handle, int *descriptor);
Status virtual_import(int descriptor, StoreHandle *handle);

// The new piece is inaccessible.
Status virtual_map(char *base, size_t size, size_t offset, StoreHandle handle);

// These two take whole pieces, and the devices must be idle.
Status virtual_unmap(char *base, size_t size);
Status virtual_protect(const Device *device, char *base, size_t size, int protection);

// What all of the range allows to some device, and what an address allows to one.
Status virtual_protection(const void *start, size_t size, int *protection);
Status virtual_protection_for(const Device *device, const void *address, int *protection);

// See memory_lift_host_guard.
void virtual_lift_guard(void);

#endif
