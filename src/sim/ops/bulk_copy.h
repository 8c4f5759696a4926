// The bulk copies that need a plan: of tensors, with a reduction, or to several blocks. A plan is
// made with the program's addresses. A plain run and the checker each have a starter, which judges
// those, puts its own in their place, and queues the copy.
#ifndef CUSIM_SIM_OPS_BULK_COPY_H
#define CUSIM_SIM_OPS_BULK_COPY_H

#include "abi/tensor_map.h"
#include "sim/kernel/async_copy.h"

typedef struct BulkCopy BulkCopy;

// As for cusim_abi_copy_bulk.
struct BulkCopy {
    Thread *thread;
    uint32_t how, blocks;
    // It writes to `shared` if it has an mbarrier, and otherwise reads from there. By the time that
    // it is started, both are those of one of its blocks.
    char *shared;
    uint64_t *mbarrier;
    void (*start)(const BulkCopy *copy, CopyPlan *plan);
    void *note; // the starter's
};

typedef struct TensorPlace {
    uint32_t rank;
    int32_t coordinates[TENSOR_MOST_RANK];
    uint64_t offsets;
} TensorPlace;

// `other` is the side that `shared` is not.
void bulk_copy_range(BulkCopy copy, char *other, uint32_t size);
void bulk_copy_tensor(BulkCopy copy, const TensorMap *map, const TensorPlace *place);

static inline CopyRequest bulk_copy_request(const BulkCopy *copy, CopyPlan *plan) {
    return (CopyRequest){CUSIM_COPY_BULK, .size = plan->bytes, .read_size = plan->bytes,
                         .mbarrier = copy->mbarrier, .plan = plan};
}

// ---- For tensor_copy.c ----

// Moves `copy` on to its next block. False if none is left.
bool bulk_copy_next_block(BulkCopy *copy);
void bulk_copy_reduce(CopyPlan *plan, uint32_t reduction, bool keeps_subnormals);
void bulk_copy_start_plainly(const BulkCopy *copy, CopyPlan *plan);

#endif
