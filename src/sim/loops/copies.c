// cp.async for a whole gang at once, as it feeds most tensor-core kernels. The copies land as those
// of async_copy.h do. It serves a kernel that has no other kind and never polls, so that only a
// wait for their groups can make them land.
#include "sim/kernel/copy_plan.h"
#include "sim/kernel/shared.h"
#include "sim/loops/crew.h"

#include <stdlib.h>
#include <string.h>

enum { LANES = CUSIM_GANG_LANES, WIDEST = 16 };

typedef struct LaneCopy {
    char *to;
    const char *from;
    uint32_t group;
    uint8_t size, read_size;
} LaneCopy;

// One instruction's.
typedef struct Batch {
    uint32_t rank, lanes; // of its gang; those that are yet to land
    TAILQ_ENTRY(Batch) link;
    LaneCopy copies[LANES];
} Batch;

struct GangCopies {
    TAILQ_HEAD(BatchList, Batch) started, spare;
    uint32_t groups[MAX_BLOCK_THREADS + LANES]; // that each thread has committed
};

#define FOR_EACH_IN(lane, lanes)                                                                   \
    for (uint32_t rest_ = (lanes), lane; rest_ && ((lane) = (uint32_t)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

static GangCopies *copies_of(Crew *crew) {
    if (UNLIKELY(!crew->copies)) {
        crew->copies = report_unless_allocated(calloc(1, sizeof *crew->copies));
        TAILQ_INIT(&crew->copies->started);
        TAILQ_INIT(&crew->copies->spare);
    }
    return crew->copies;
}

void crew_drop_copies(Crew *crew) {
    TAILQ_CONCAT(&crew->copies->spare, &crew->copies->started, link);
}

void crew_free_copies(Crew *crew) {
    crew_drop_copies(crew);
    for (Batch *batch = TAILQ_FIRST(&crew->copies->spare), *next; batch; batch = next) {
        next = TAILQ_NEXT(batch, link);
        free(batch);
    }
    free(crew->copies);
}

static Batch *add_batch(GangCopies *copies) {
    Batch *batch = TAILQ_FIRST(&copies->spare);
    if (batch)
        TAILQ_REMOVE(&copies->spare, batch, link);
    else
        batch = report_unless_allocated(malloc(sizeof *batch));
    TAILQ_INSERT_TAIL(&copies->started, batch, link);
    return batch;
}

static bool is_valid(const Crew *crew, LaneCopy copy) {
    const Carrier *own = crew->current->carrier;
    const char *from = copy.read_size ? copy.from : NULL;
    return shared_holds(crew->block, copy.to) && !shared_holds(crew->block, from) &&
           !(((uintptr_t)copy.to | (uintptr_t)from) & (copy.size - 1u)) &&
           (from < own->stack_low || from >= own->stack_high);
}

// As copy_spoil.
static void spoil_widest(LaneCopy copy) {
    typedef signed char Bytes __attribute__((vector_size(WIDEST), may_alias));
    Bytes coming = *(const Bytes *)copy.from;
    *(Bytes *)copy.to = coming ^ (*(Bytes *)copy.to != coming);
}

void cusim_abi_gang_copy_start(CusimGangDesk *desk, uint32_t active, const CusimSite *site) {
    Crew *crew = crew_of(desk);
    GangCopies *copies = copies_of(crew);
    Batch *batch = add_batch(copies);
    uint32_t rank = batch->rank = crew->current->rank;
    batch->lanes = active;
    desk->access_step = CUSIM_GANG_BY_ONE_LANE;
    FOR_EACH_IN(lane, active) {
        LaneCopy copy = {((char **)desk->values)[lane], ((char **)desk->addresses.wide)[lane],
                         copies->groups[rank + lane], (uint8_t)desk->offsets[lane],
                         (uint8_t)desk->controls[lane]};
        if (UNLIKELY(!is_valid(crew, copy))) { // and then this does not return
            cusim_abi_gang_enter(desk, lane);
            cusim_abi_copy_start(site, CUSIM_COPY_ELEMENT, copy.to, copy.from, copy.size,
                                 copy.read_size, NULL);
        }
        desk->access_address = lane;
        atomic_signal_fence(memory_order_seq_cst);
        if (copy.read_size == WIDEST)
            spoil_widest(copy);
        else
            copy_spoil(copy.to, copy.from, copy.read_size, copy.size, 0);
        batch->copies[lane] = copy;
    }
}

void cusim_abi_gang_copy_commit(CusimGangDesk *desk, uint32_t active) {
    Crew *crew = crew_of(desk);
    uint32_t *groups = copies_of(crew)->groups + crew->current->rank;
    for (uint32_t lane = 0; lane < LANES; lane++)
        groups[lane] += active >> lane & 1;
}

static void land(const LaneCopy *copy) {
    if (copy->read_size == WIDEST) {
        memcpy(copy->to, copy->from, WIDEST);
        return;
    }
    if (copy->read_size)
        memcpy(copy->to, copy->from, copy->read_size);
    memset(copy->to + copy->read_size, 0, copy->size - copy->read_size);
}

void cusim_abi_gang_copy_wait(CusimGangDesk *desk, uint32_t active) {
    Crew *crew = crew_of(desk);
    GangCopies *copies = copies_of(crew);
    uint32_t rank = crew->current->rank;
    for (Batch *batch = TAILQ_FIRST(&copies->started), *next; batch && active; batch = next) {
        next = TAILQ_NEXT(batch, link);
        if (batch->rank != rank)
            continue;
        FOR_EACH_IN(lane, batch->lanes & active) {
            if (copies->groups[rank + lane] - batch->copies[lane].group > desk->values[lane]) {
                land(&batch->copies[lane]);
                batch->lanes &= ~(1u << lane);
            } else {
                active &= ~(1u << lane); // its later copies are no older
            }
        }
        if (!batch->lanes) {
            TAILQ_REMOVE(&copies->started, batch, link);
            TAILQ_INSERT_HEAD(&copies->spare, batch, link);
        }
    }
}
