// What a thread may ask about where it runs and where an address lies.
#include "sim/device/listener.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/thread.h"
#include "sim/memory/memory.h"

char *cusim_abi_shared_origin(void) {
    return cluster_origin(thread_current(NULL)->block);
}

void *cusim_abi_variable(const CusimCopies *copies) {
    return copies->on[cusim_device_view.number];
}

int cusim_abi_is_in_space(CusimSpace space, const volatile void *address) {
    const Thread *self = thread_current(NULL);
    const Block *holder = cluster_holder(self->block, address);
    if (holder)
        return space == CUSIM_SPACE_CLUSTER ||
               (space == CUSIM_SPACE_SHARED && holder == self->block);
    if (thread_stack_holds(self, address))
        return space == CUSIM_SPACE_LOCAL;
    Allocation found;
    bool constant = memory_find((const void *)address, &found) && found.variable &&
                    found.variable->kind == CUSIM_VARIABLE_CONSTANT;
    return space == (constant ? CUSIM_SPACE_CONSTANT : CUSIM_SPACE_GLOBAL);
}

uint64_t cusim_abi_quantity(CusimQuantity quantity) {
    const Thread *self = thread_current(NULL);
    const Launch *launch = launch_of(self);
    CusimDim3 at = self->block->index;
    switch (quantity) {
    case CUSIM_MULTIPROCESSOR_ID:
        return (((uint64_t)at.z * launch->grid.y + at.y) * launch->grid.x + at.x) %
               device_options()->multiprocessors;
    case CUSIM_MULTIPROCESSOR_COUNT:
        return device_options()->multiprocessors;
    case CUSIM_WARP_SLOT_COUNT:
        return device_architecture(launch->device).threads_per_multiprocessor / WARP_SIZE;
    case CUSIM_LAUNCH_ID:
        return launch->serial + 1;
    case CUSIM_DYNAMIC_SHARED_BYTES:
        return launch->dynamic_shared;
    case CUSIM_GRID_WORKSPACE:
        return launch->cooperative ? (uintptr_t)launch->workspace : 0;
    case CUSIM_BLOCK_WORKSPACE:
        return SHARED_WORKSPACE_ADDRESS;
    default:
        return device_round_shared(launch->device, launch->static_shared + launch->dynamic_shared);
    }
}

// The launch before has always ended, so only the checker has anything to learn.
void cusim_abi_grid_dependency(const CusimSite *site, int waits) {
    Thread *self = thread_enter(site);
    ANNOUNCE(grid_dependency, self, waits);
}
