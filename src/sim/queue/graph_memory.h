// Memory that belongs to a graph: what an allocation node allocates, and the word that holds a
// condition. Its address is fixed for as long as anything names it. Except between its allocation
// and its free it is dormant (see memory.h), so each launch gets it afresh.
#ifndef CUSIM_SIM_QUEUE_GRAPH_MEMORY_H
#define CUSIM_SIM_QUEUE_GRAPH_MEMORY_H

#include "base/span.h"
#include "sim/queue/stream.h"

// A bit of the pool number in its Allocation. The rest is the set of other devices that may use it.
enum { GRAPH_POOL = 1 << 30 };

typedef struct GraphMemory {
    Span span;
    char *base;
    size_t size;
    Device *device;
    unsigned references;
    bool is_condition;

    // Of an allocation.
    bool is_outstanding;        // a launch that allocates it is queued, and no free since
    uintptr_t owner, freed_by;  // graphs' handles; the second is the last to get a free node
    uint64_t allocating_launch; // for judging a launch before it is queued

    // Of a condition.
    bool has_node, has_default;
    uint32_t default_value;
} GraphMemory;

// These need the lock of task.h. The first gives the caller a reference.
Status graph_memory_create(Device *device, DeviceSet guests, size_t size, GraphMemory **memory);
GraphMemory *graph_memory_find(const void *base);
static inline GraphMemory *graph_memory_share(GraphMemory *memory) {
    memory->references++;
    return memory;
}
void graph_memory_release(GraphMemory *memory); // which may be null

// Keeps the device's counts, as an allocation or a free is queued.
void graph_memory_set_outstanding(GraphMemory *memory, bool is_outstanding);

// Whoever queues one must keep the memory until it has run. To allocate what is allocated frees it
// first.
Command *graph_memory_command(GraphMemory *memory, bool allocates);

// These take the lock, and are for frees from outside a graph. The second waits for the device.
Status graph_memory_free_in_order(Stream stream, void *base);
Status graph_memory_free_now(void *base);

#endif
