// What one device may do with memory that may be another's. In a plain run the pages of its view
// see to that; these are for the checker, for work that is no kernel, and for explaining a fault.
#ifndef CUSIM_SIM_MEMORY_PEERS_H
#define CUSIM_SIM_MEMORY_PEERS_H

#include "sim/memory/memory.h"
#include "sim/report/report.h"

// Whether the address lies in an allocation, which it gives, where the device lacks a right that
// another device has.
bool peers_refuse(const Device *device, const void *address, bool writes, Allocation *found);

// Adds the note that says whose that allocation is, and what would give the right.
void peers_explain(Finding *finding, const Device *device, const Allocation *allocation);

// Ends the access that the device and its peers have to each other's memory, but for pools.
void peers_forget(const Device *device);

#endif
