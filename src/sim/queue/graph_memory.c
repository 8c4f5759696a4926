#include "sim/queue/graph_memory.h"

#include "sim/device/listener.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/queue/task.h"

static void *memories_by_address;

Status graph_memory_create(Device *device, DeviceSet guests, size_t size, GraphMemory **memory) {
    void *base;
    unsigned pool = GRAPH_POOL | guests;
    Status status = memory_allocate(device, MEMORY_DEVICE, size, pool, &base);
    if (status != STATUS_OK || !base)
        return status ?: STATUS_INVALID_VALUE;
    FOR_EACH_DEVICE(guest, guests)
        memory_open_to(device, pool, guest, true);
    memory_set_dormant(base, true);
    *memory = report_unless_allocated(malloc(sizeof **memory));
    **memory = (GraphMemory){span_of(base, 1), base, size, device, .references = 1};
    report_unless_allocated(tsearch(*memory, &memories_by_address, span_compare));
    return STATUS_OK;
}

GraphMemory *graph_memory_find(const void *base) {
    return span_find(&memories_by_address, span_of(base, 1));
}

void graph_memory_release(GraphMemory *memory) {
    if (!memory || --memory->references)
        return;
    tdelete(memory, &memories_by_address, span_compare);
    memory_release(memory->base, 1u << MEMORY_DEVICE);
    free(memory);
}

static void raise_to(size_t *mark, size_t value) {
    if (*mark < value)
        *mark = value;
}

static void count_free(GraphMemory *memory) {
    memory->is_outstanding = false;
    memory->device->graph_footprint.outstanding -= memory->size;
}

// What is outstanding outlives its graph, so it holds a reference.
void graph_memory_set_outstanding(GraphMemory *memory, bool is_outstanding) {
    if (memory->is_outstanding == is_outstanding)
        return;
    if (!is_outstanding) {
        count_free(memory);
        graph_memory_release(memory);
        return;
    }
    memory->is_outstanding = true;
    GraphFootprint *footprint = &memory->device->graph_footprint;
    footprint->outstanding += graph_memory_share(memory)->size;
    raise_to(&footprint->held, footprint->outstanding);
    raise_to(&footprint->used_high, footprint->held);
    raise_to(&footprint->reserved_high, footprint->held);
}

typedef struct MemoryCommand {
    Command command;
    GraphMemory *memory;
} MemoryCommand;

static void free_run(const Command *command, Device *device) {
    (void)device;
    char *base = ((const MemoryCommand *)command)->memory->base;
    ANNOUNCE(releasing_in_order, base);
    memory_set_dormant(base, true);
}

static void allocate_run(const Command *command, Device *device) {
    const GraphMemory *memory = ((const MemoryCommand *)command)->memory;
    free_run(command, device);
    memory_set_dormant(memory->base, false);
    ANNOUNCE(allocated_in_order, memory->base);
    if (memory->has_default) {
        ANNOUNCE(transferred, memory->base, NULL, memory->default_value, memory->size);
        memcpy(host_guard_unguarded(memory->base), &memory->default_value, memory->size);
    }
}

static Command *command_for(GraphMemory *memory, void (*run)(const Command *, Device *)) {
    MemoryCommand made = {{COMMAND_GRAPH, sizeof made, run}, memory};
    return command_copy(&made.command, 0);
}

Command *graph_memory_command(GraphMemory *memory, bool allocates) {
    return command_for(memory, allocates ? allocate_run : free_run);
}

// Makes the caller the one who frees it, and gives it the reference that being outstanding held.
static Status free_claim(void *base, GraphMemory **memory) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    *memory = graph_memory_find(base);
    bool is_valid = *memory && (*memory)->is_outstanding;
    if (is_valid)
        count_free(*memory);
    tasks_leave();
    if (!is_valid)
        ANNOUNCE(release_refused, base, true);
    return is_valid ? STATUS_OK : STATUS_INVALID_VALUE;
}

static Status free_end(GraphMemory *memory, Status status) {
    tasks_lock();
    if (status != STATUS_OK)
        graph_memory_set_outstanding(memory, true);
    graph_memory_release(memory);
    tasks_leave();
    return status;
}

static void claimed_free_run(const Command *command, Device *device) {
    free_run(command, device);
    free_end(((const MemoryCommand *)command)->memory, STATUS_OK);
}

Status graph_memory_free_in_order(Stream stream, void *base) {
    GraphMemory *memory;
    Status status = free_claim(base, &memory);
    if (status != STATUS_OK)
        return status;
    status = stream_submit(stream, command_for(memory, claimed_free_run));
    return status ? free_end(memory, status) : STATUS_OK;
}

Status graph_memory_free_now(void *base) {
    GraphMemory *memory;
    Status status = free_claim(base, &memory);
    if (status != STATUS_OK)
        return status;
    status = stream_synchronize_all(memory->device);
    if (status == STATUS_OK)
        memory_set_dormant(base, true);
    return free_end(memory, status);
}
