// memmove and memset, shared among the workers when they are large. One core cannot use all of the
// memory's bandwidth, and most of a first touch goes to the system's page faults.
#ifndef CUSIM_SIM_BULK_H
#define CUSIM_SIM_BULK_H

#include <stddef.h>

void bulk_move(void *to, const void *from, size_t size);
void bulk_fill(void *to, int byte, size_t size);

#endif
