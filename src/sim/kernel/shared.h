// The shared-memory allocator. A declarator is known by its site record: its source line, told
// apart by declarator and template instance. The first use in a launch fixes its offset for every
// block. Dynamic shared memory follows the static.
//
// A block's shared memory ends where its pages do, so an access beyond the allocation faults by
// itself. Below it lies the part that a GPU's system keeps.
#ifndef CUSIM_SIM_KERNEL_SHARED_H
#define CUSIM_SIM_KERNEL_SHARED_H

#include "sim/kernel/model.h"

enum {
    // As on compute capability 9.0, where the system keeps the first kilobyte; so no variable is at
    // 0.
    SHARED_RESERVED = 1024,
    SHARED_WORKSPACE_ADDRESS = 64, // see CUSIM_BLOCK_WORKSPACE
    SHARED_WORKSPACE_SIZE = 288,
    SHARED_DESCRIPTOR_REACH = 1 << 18,
    SHARED_WINDOW_SIZE = 384 << 10, // no layout is larger
    SHARED_GUARD_SIZE = 1 << 20,    // at least this much around it is unmapped
};

// Places the declarators that the compiler listed, so that their layout is the same in every run.
void shared_lay_out_known(Launch *launch);
void shared_forget_layout(Launch *launch);

// Of the pages that a block of this launch needs.
size_t shared_window_size(const Launch *launch);

// Gives a block that is about to start junk, as a GPU leaves there.
void shared_start_block(const Block *block);

uint64_t shared_fingerprint(uint64_t hash, const Block *block);

// Where the block's own shared addresses start; see cluster_origin.
static inline char *shared_origin(const Block *block) {
    return block->shared - SHARED_RESERVED;
}

static inline bool shared_holds(const Block *block, const volatile void *address) {
    return (uintptr_t)address - (uintptr_t)shared_origin(block) <
           SHARED_RESERVED + SHARED_WINDOW_SIZE;
}

#endif
