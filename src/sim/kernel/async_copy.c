#include "sim/kernel/async_copy.h"

#include "intrinsics/atomic.h"
#include "sim/device/listener.h"
#include "sim/kernel/cluster.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/running.h"

#include <stdlib.h>
#include <string.h>

// A block or a launch that only ever waits for reads would otherwise hold all of its output.
enum { MOST_STAGED_BYTES = 16 << 20 };

// Oldest first.
struct CopyQueue {
    CopyList started, read;
    uint64_t groups;   // committed so far
    uint64_t arrivals; // that no wait has seen
};

typedef struct ThreadCopies {
    CopyQueue queues[CUSIM_COPY_BULK + 1];
    uint64_t tested_at; // the block's serial, when it last found a phase unfinished
} ThreadCopies;

// The copies and arrivals that are yet to tell it, and those that have.
struct Mbarrier {
    uint64_t *word;
    CopyList due, told;
    uint64_t passed_at; // the block's serial, when a wait last found its phase ended
    LIST_ENTRY(Mbarrier) link;
};

struct BlockCopies {
    Launch *launch;
    uint64_t serial, landed_serial; // the latest copy's, now and when all were last made to land
    size_t staged_bytes;
    LIST_HEAD(, Mbarrier) mbarriers;
    CopyList spare;
    ThreadCopies threads[];
};

// Bulk stores whose blocks have ended. Their sources are staged.
struct LeftCopies {
    size_t staged_bytes;
    CopyList list;
};

static pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;

// ---- Landing ----

static bool is_arrival(const AsyncCopy *copy) {
    return copy->request.kind == CUSIM_COPY_ELEMENT && copy->request.mbarrier;
}

static void land(BlockCopies *copies, AsyncCopy *copy) {
    CopyRequest *request = &copy->request;
    if (UNLIKELY(request->plan)) {
        copy_plan_land(request->plan);
        free(request->plan);
        request->plan = NULL;
    } else if (!copy->has_landed && request->to) {
        if (request->read_size)
            memmove(request->to, copy->staged ? copy->staged : request->from, request->read_size);
        if (request->read_size < request->size)
            memset(request->to + request->read_size, 0, request->size - request->read_size);
    }
    copy->has_landed = true;
    if (copy->staged) {
        copies->staged_bytes -= request->read_size;
        free(copy->staged);
        copy->staged = NULL;
    }
}

static void stage(BlockCopies *copies, AsyncCopy *copy) {
    size_t size = copy->request.read_size;
    copy->was_read = true;
    if (copy->has_landed || !size)
        return;
    copy->staged = report_unless_allocated(malloc(size));
    if (copy->request.plan)
        copy_plan_stage(copy->request.plan, copy->staged);
    else
        memcpy(copy->staged, copy->request.from, size);
    copies->staged_bytes += size;
}

static Mbarrier *find_mbarrier(const BlockCopies *copies, const void *word) {
    Mbarrier *mbarrier = LIST_FIRST(&copies->mbarriers);
    while (mbarrier && mbarrier->word != word)
        mbarrier = LIST_NEXT(mbarrier, link);
    return mbarrier;
}

static uint64_t phase_of(uint64_t state) {
    return state >> CUSIM_MBARRIER_PHASE_SHIFT & 1;
}

static uint64_t current_phase(const Mbarrier *mbarrier) {
    return phase_of(__atomic_load_n(mbarrier->word, __ATOMIC_SEQ_CST));
}

static int32_t bytes_in_phase(const CopyList *list, uint64_t phase) {
    uint64_t bytes = 0;
    for (const AsyncCopy *copy = TAILQ_FIRST(list); copy; copy = TAILQ_NEXT(copy, mbarrier_link))
        bytes += copy->phase == phase ? copy->request.size : 0;
    return (int32_t)bytes;
}

MbarrierCounts async_copy_count(const Block *block, const uint64_t *word) {
    enum { COUNTS = 1 << CUSIM_MBARRIER_EXPECTED_SHIFT };
    uint64_t state = __atomic_load_n(word, __ATOMIC_SEQ_CST);
    const Mbarrier *mbarrier = block->copies ? find_mbarrier(block->copies, word) : NULL;
    uint32_t expected = (uint32_t)(state / COUNTS % COUNTS);
    int32_t bytes = mbarrier ? bytes_in_phase(&mbarrier->told, phase_of(state)) : 0;
    return (MbarrierCounts){(uint32_t)phase_of(state), expected - (uint32_t)(state % COUNTS),
                            expected, bytes,
                            bytes + (int32_t)((int64_t)state >> CUSIM_MBARRIER_BYTES_SHIFT)};
}

__attribute__((cold, noinline)) static void report_surplus(const BlockCopies *copies,
                                                           Mbarrier *mbarrier) {
    AsyncCopy *first = TAILQ_FIRST(&mbarrier->due);
    int32_t in_time = bytes_in_phase(&mbarrier->told, first->phase);
    Finding finding = {.kind = KIND_MBARRIER};
    finding_add(&finding, first->site,
                "a phase of an mbarrier ended before a copy that %s started in it had landed: the "
                "phase expected %d bytes, and its copies bring %d",
                thread_name(first->starter).text, in_time,
                in_time + bytes_in_phase(&mbarrier->due, first->phase));
    running_report(copies->launch, &finding);
    for (AsyncCopy *copy = first; copy; copy = TAILQ_NEXT(copy, mbarrier_link))
        copy->phase = current_phase(mbarrier);
}

// A phase that expects too few bytes may end while copies that were started in it are still due.
static void check_surplus(const BlockCopies *copies, Mbarrier *mbarrier) {
    const AsyncCopy *first = TAILQ_FIRST(&mbarrier->due);
    if (UNLIKELY(first && first->request.size && first->phase != current_phase(mbarrier)))
        report_surplus(copies, mbarrier);
}

// Counts off a bulk copy's bytes, or an arrival whose copies have landed.
static void tell_mbarrier(BlockCopies *copies, AsyncCopy *copy) {
    Mbarrier *mbarrier = find_mbarrier(copies, copy->request.mbarrier);
    uint64_t amounts = is_arrival(copy) ? 1 : copy->request.size << CUSIM_MBARRIER_BYTES_SHIFT, old;
    check_surplus(copies, mbarrier);
    land(copies, copy);
    do
        old = __atomic_load_n(mbarrier->word, __ATOMIC_SEQ_CST);
    while (!__sync_bool_compare_and_swap(
        mbarrier->word, old,
        atomic_combine(CUSIM_ATOMIC_COUNT_DOWN, CUSIM_TYPE_U64, true, old, amounts, 0)));
    copy->phase = phase_of(old);
    if (is_arrival(copy))
        TAILQ_REMOVE(&copy->queue->started, copy, link);
    TAILQ_REMOVE(&mbarrier->due, copy, mbarrier_link);
    TAILQ_INSERT_TAIL(&mbarrier->told, copy, mbarrier_link);
    probe_disturb(copies->launch);
}

static void land_up_to(BlockCopies *copies, CopyList *list, uint64_t serial) {
    for (AsyncCopy *copy = TAILQ_FIRST(list), *next; copy && copy->serial <= serial; copy = next) {
        next = TAILQ_NEXT(copy, link);
        (is_arrival(copy) ? tell_mbarrier : land)(copies, copy);
    }
}

static void land_first_due(BlockCopies *copies, const Mbarrier *mbarrier) {
    AsyncCopy *copy = TAILQ_FIRST(&mbarrier->due);
    if (is_arrival(copy))
        land_up_to(copies, &copy->queue->started, copy->serial);
    else
        tell_mbarrier(copies, copy);
}

void async_copy_land_all(Block *block) {
    BlockCopies *copies = block->copies;
    if (!copies || copies->landed_serial == copies->serial)
        return;
    copies->landed_serial = copies->serial;
    for (uint32_t rank = 0; rank < copies->launch->block_threads; rank++) {
        for (int kind = 0; kind <= CUSIM_COPY_BULK; kind++) {
            land_up_to(copies, &copies->threads[rank].queues[kind].read, UINT64_MAX);
            land_up_to(copies, &copies->threads[rank].queues[kind].started, UINT64_MAX);
        }
    }
    for (Mbarrier *each = LIST_FIRST(&copies->mbarriers); each; each = LIST_NEXT(each, link))
        while (!TAILQ_EMPTY(&each->due))
            land_first_due(copies, each);
    probe_disturb(copies->launch);
}

// ---- Starting ----

// As thread_lock, but a fault is still the program's, and its handler unlocks.
static void lock(Thread *self) {
    Runner *runner = runner_of(self);
    if (runner->free_running) {
        pthread_mutex_lock(&runner->lock);
        self->carrier->held_atomic_lock = &runner->lock;
    }
}

static void unlock(Thread *self) {
    if (runner_of(self)->free_running) {
        self->carrier->held_atomic_lock = NULL;
        pthread_mutex_unlock(&runner_of(self)->lock);
    }
}

static BlockCopies *make_copies(Launch *launch) {
    BlockCopies *copies = report_unless_allocated(
        calloc(1, sizeof *copies + launch->block_threads * sizeof(ThreadCopies)));
    copies->launch = launch;
    TAILQ_INIT(&copies->spare);
    for (uint32_t rank = 0; rank < launch->block_threads; rank++) {
        for (int kind = 0; kind <= CUSIM_COPY_BULK; kind++) {
            TAILQ_INIT(&copies->threads[rank].queues[kind].started);
            TAILQ_INIT(&copies->threads[rank].queues[kind].read);
        }
    }
    return copies;
}

// Until a block starts a copy its groups are empty, and need no counting.
static ThreadCopies *own_copies(const Thread *self) {
    BlockCopies *copies = self->block->copies;
    return copies ? &copies->threads[self - self->block->threads] : NULL;
}

static void add_due(BlockCopies *copies, AsyncCopy *copy, const Thread *starter) {
    Mbarrier *mbarrier = find_mbarrier(copies, copy->request.mbarrier);
    if (!mbarrier) {
        mbarrier = report_unless_allocated(calloc(1, sizeof *mbarrier));
        mbarrier->word = copy->request.mbarrier;
        TAILQ_INIT(&mbarrier->due);
        TAILQ_INIT(&mbarrier->told);
        LIST_INSERT_HEAD(&copies->mbarriers, mbarrier, link);
    }
    copy->mbarrier = mbarrier;
    copy->phase = current_phase(mbarrier);
    copy->starter = starter;
    copy->site = starter->site;
    TAILQ_INSERT_TAIL(&mbarrier->due, copy, mbarrier_link);
}

// Only a bulk copy reads shared memory, and only one in a group writes global memory. `home` is the
// block that has its mbarrier, or else the thread's own.
static inline bool has_right_spaces(const Thread *self, const Block *home, CopyRequest request) {
    bool is_bulk = request.kind == CUSIM_COPY_BULK, stores = is_bulk && !request.mbarrier;
    if (request.to && request.size &&
        (thread_stack_holds(self, request.to) || shared_holds(home, request.to) == stores))
        return false;
    return !request.read_size || request.plan ||
           (shared_holds(self->block, request.from)
                ? is_bulk
                : !stores && !thread_stack_holds(self, request.from));
}

// Inlined, since passing the request through memory costs a small copy more than the rest does.
__attribute__((always_inline)) static inline AsyncCopy *start(Thread *self, CopyRequest request) {
    if (request.kind == CUSIM_COPY_BULK)
        ANNOUNCE(bulk_copy_started, self, &request);
    Block *block = request.mbarrier ? cluster_holder(self->block, request.mbarrier) : self->block;
    if (!block || (uintptr_t)request.mbarrier % sizeof *request.mbarrier ||
        (block != self->block && request.kind != CUSIM_COPY_BULK))
        cusim_abi_misuse(self->site, "an mbarrier that is an aligned word of shared memory");
    if (UNLIKELY(!has_right_spaces(self, block, request)))
        cusim_abi_misuse(self->site, "each address in the memory space that the copy names");
    lock(self);
    if (shared_holds(block, request.to))
        copy_spoil(request.to, request.from, request.read_size, request.size, 0);
    else if (request.plan && request.mbarrier)
        copy_plan_spoil(request.plan);
    if (!block->copies)
        block->copies = make_copies(launch_of(self));
    BlockCopies *copies = block->copies;
    CopyQueue *queue = &copies->threads[self - self->block->threads].queues[request.kind];
    AsyncCopy *copy = TAILQ_FIRST(&copies->spare);
    if (copy)
        TAILQ_REMOVE(&copies->spare, copy, link);
    else
        copy = report_unless_allocated(malloc(sizeof *copy));
    copy->request = request;
    copy->queue = queue;
    copy->serial = ++copies->serial;
    copy->group = queue->groups;
    copy->staged = NULL;
    copy->has_landed = copy->was_read = false;
    if (request.mbarrier)
        add_due(copies, copy, self);
    if (!request.mbarrier || is_arrival(copy))
        TAILQ_INSERT_TAIL(&queue->started, copy, link);
    queue->arrivals += is_arrival(copy);
    if (is_arrival(copy) && copy == TAILQ_FIRST(&queue->started))
        tell_mbarrier(copies, copy);
    unlock(self);
    return copy;
}

const AsyncCopy *async_copy_start(Thread *self, CopyRequest request) {
    return start(self, request);
}

void async_copy_require_alignment(Thread *self, const void *address, uint64_t alignment,
                                  bool writes) {
    if (UNLIKELY((uintptr_t)address & (alignment - 1)))
        fault_raise_misaligned(self, writes ? "asynchronous copy to" : "asynchronous copy from",
                               address, (unsigned)alignment);
}

void async_copy_touch(const Thread *self, const char *address, uint64_t size, bool writes) {
    enum { SMALLEST_PAGE = 4096 };
    for (uint64_t at = 0; at < size;
         at += SMALLEST_PAGE - (uintptr_t)(address + at) % SMALLEST_PAGE) {
        volatile char *byte = (char *)address + at;
        if (writes && !shared_holds(self->block, byte))
            __atomic_fetch_or(byte, 0, __ATOMIC_RELAXED);
        else
            (void)*byte;
    }
}

// The compiler's guard has kept it out of host memory.
static void touch_range(Thread *self, const char *address, uint64_t size, uint64_t alignment,
                        bool writes) {
    if (size)
        async_copy_require_alignment(self, address, alignment, writes);
    async_copy_touch(self, address, size, writes);
}

void cusim_abi_copy_start(const CusimSite *site, CusimCopyKind kind, void *to, const void *from,
                          uint64_t size, uint64_t read_size, void *mbarrier) {
    Thread *self = thread_enter(site);
    uint64_t alignment = CUSIM_COPY_ALIGNMENT(kind, size);
    touch_range(self, from, read_size, alignment, false);
    touch_range(self, to, size, alignment, true);
    start(self, (CopyRequest){kind, to, from, size, read_size, mbarrier, NULL, NULL});
}

void cusim_abi_copy_arrive(const CusimSite *site, void *mbarrier) {
    async_copy_start(thread_enter(site),
                     (CopyRequest){.kind = CUSIM_COPY_ELEMENT, .mbarrier = mbarrier});
}

void cusim_abi_copy_commit(const CusimSite *site, CusimCopyKind kind) {
    Thread *self = thread_enter(site);
    lock(self);
    if (own_copies(self))
        own_copies(self)->queues[kind].groups++;
    unlock(self);
}

void cusim_abi_proxy_fence(const CusimSite *site, uint32_t spaces) {
    Thread *self = thread_enter(site);
    ANNOUNCE(proxy_fenced, self, spaces);
}

// ---- Waiting ----

CopyNeed async_copy_need(const AsyncCopy *copy) {
    if (copy->request.mbarrier && copy->serial <= copy->mbarrier->passed_at)
        return COPY_NEEDS_OWN_PHASE;
    if (copy->request.mbarrier || copy->queue->arrivals)
        return COPY_NEEDS_MBARRIER_WAIT;
    if (copy->group == copy->queue->groups)
        return COPY_NEEDS_COMMIT;
    return copy->was_read ? COPY_NEEDS_FULL_WAIT : COPY_NEEDS_GROUP_WAIT;
}

static void cover(CopyWait *wait, CopyList *list, AsyncCopy *copy) {
    TAILQ_REMOVE(list, copy, link);
    TAILQ_INSERT_TAIL(&wait->copies, copy, link);
}

static void wait_for_groups(BlockCopies *copies, CopyWait *wait, CopyList *list, uint64_t pending) {
    for (AsyncCopy *copy; (copy = TAILQ_FIRST(list));) {
        if (is_arrival(copy)) {
            tell_mbarrier(copies, copy);
        } else if (copy->queue->groups - copy->group > pending) {
            (wait->only_reads ? stage : land)(copies, copy);
            cover(wait, list, copy);
        } else {
            return;
        }
    }
}

void cusim_abi_copy_wait(const CusimSite *site, CusimCopyKind kind, uint64_t pending,
                         int only_reads) {
    Thread *self = thread_enter(site);
    lock(self);
    BlockCopies *copies = self->block->copies;
    if (copies) {
        CopyQueue *queue = &own_copies(self)->queues[kind];
        CopyWait wait = {self, NULL, only_reads, queue->arrivals > 0,
                         TAILQ_HEAD_INITIALIZER(wait.copies)};
        if (!only_reads)
            wait_for_groups(copies, &wait, &queue->read, pending);
        wait_for_groups(copies, &wait, &queue->started, pending);
        if (!TAILQ_EMPTY(&wait.copies))
            ANNOUNCE(copies_awaited, &wait);
        CopyList *next = only_reads ? &queue->read : &copies->spare;
        TAILQ_CONCAT(next, &wait.copies, link);
        if (copies->staged_bytes > MOST_STAGED_BYTES)
            async_copy_land_all(self->block);
    }
    unlock(self);
}

// The thread has seen that the phases before the current one have ended.
static void pass_mbarrier(Thread *self, BlockCopies *copies, Mbarrier *mbarrier, uint64_t phase) {
    CopyWait wait = {self, mbarrier->word, .copies = TAILQ_HEAD_INITIALIZER(wait.copies)};
    check_surplus(copies, mbarrier);
    mbarrier->passed_at = copies->serial;
    for (AsyncCopy *copy; (copy = TAILQ_FIRST(&mbarrier->told)) && copy->phase != phase;) {
        TAILQ_REMOVE(&mbarrier->told, copy, mbarrier_link);
        TAILQ_INSERT_TAIL(&wait.copies, copy, link);
        if (!is_arrival(copy))
            continue;
        wait.has_arrivals = true;
        copy->queue->arrivals--;
        CopyList *started = &copy->queue->started;
        while (!TAILQ_EMPTY(started) && TAILQ_FIRST(started)->serial < copy->serial)
            cover(&wait, started, TAILQ_FIRST(started));
    }
    if (!TAILQ_EMPTY(&wait.copies))
        ANNOUNCE(copies_awaited, &wait);
    TAILQ_CONCAT(&copies->spare, &wait.copies, link);
    if (TAILQ_EMPTY(&mbarrier->due) && TAILQ_EMPTY(&mbarrier->told)) {
        LIST_REMOVE(mbarrier, link);
        free(mbarrier);
    }
}

void cusim_abi_copy_test(const CusimSite *site, void *word, uint64_t state) {
    Thread *self = thread_current(site);
    lock(self);
    BlockCopies *copies = self->block->copies;
    Mbarrier *mbarrier = copies ? find_mbarrier(copies, word) : NULL;
    if (mbarrier) {
        uint64_t awaited = phase_of(state), *tested_at = &own_copies(self)->tested_at;
        while (current_phase(mbarrier) == awaited && !TAILQ_EMPTY(&mbarrier->due) &&
               TAILQ_FIRST(&mbarrier->due)->serial <= *tested_at)
            land_first_due(copies, mbarrier);
        if (current_phase(mbarrier) == awaited)
            *tested_at = copies->serial;
        else
            pass_mbarrier(self, copies, mbarrier, !awaited);
    }
    bool fails = shared_holds(self->block, word) && (uintptr_t)word % sizeof state == 0 &&
                 !phase_of(state ^ __atomic_load_n((uint64_t *)word, __ATOMIC_RELAXED));
    self->carrier->polls.mbarrier = fails ? word : NULL;
    unlock(self);
}

// ---- The end of a block, and of a launch ----

static void free_copy(AsyncCopy *copy) {
    free(copy->request.plan);
    free(copy->staged);
    free(copy);
}

static void free_copies(CopyList *list) {
    for (AsyncCopy *copy = TAILQ_FIRST(list), *next; copy; copy = next) {
        next = TAILQ_NEXT(copy, link);
        free_copy(copy);
    }
}

// An arrival that is due is in its thread's queue too.
static void free_mbarrier(Mbarrier *mbarrier) {
    TAILQ_CONCAT(&mbarrier->told, &mbarrier->due, mbarrier_link);
    for (AsyncCopy *copy = TAILQ_FIRST(&mbarrier->told), *next; copy; copy = next) {
        next = TAILQ_NEXT(copy, mbarrier_link);
        if (copy->has_landed || !is_arrival(copy))
            free_copy(copy);
    }
    free(mbarrier);
}

void async_copy_land_left(Launch *launch) {
    if (!launch->left_copies)
        return;
    pthread_mutex_lock(&left_lock);
    LeftCopies *left = atomic_exchange(&launch->left_copies, NULL);
    pthread_mutex_unlock(&left_lock);
    if (!left)
        return;
    for (const AsyncCopy *copy = TAILQ_FIRST(&left->list); copy; copy = TAILQ_NEXT(copy, link))
        if (copy->request.plan)
            copy_plan_land(copy->request.plan);
        else
            memcpy(copy->request.to, copy->staged, copy->request.size);
    free_copies(&left->list);
    free(left);
    probe_disturb(launch);
}

static void leave_to_launch(Launch *launch, AsyncCopy *copy) {
    pthread_mutex_lock(&left_lock);
    LeftCopies *left = launch->left_copies;
    if (!left) {
        launch->left_copies = left = report_unless_allocated(calloc(1, sizeof *left));
        TAILQ_INIT(&left->list);
    }
    TAILQ_INSERT_TAIL(&left->list, copy, link);
    bool is_full = (left->staged_bytes += copy->request.size) > MOST_STAGED_BYTES;
    pthread_mutex_unlock(&left_lock);
    if (is_full)
        async_copy_land_left(launch);
}

// The checker takes what is in memory for the values that a block has stored, so its copies land.
static void leave_stores(BlockCopies *copies, CopyList *list) {
    for (AsyncCopy *copy = TAILQ_FIRST(list), *next; copy; copy = next) {
        next = TAILQ_NEXT(copy, link);
        if (copy->request.note)
            land(copies, copy);
        if (!copy->was_read)
            stage(copies, copy);
        if (copy->staged) {
            TAILQ_REMOVE(list, copy, link);
            leave_to_launch(copies->launch, copy);
        }
    }
}

// Only a bulk group can write to memory that outlives the block.
void async_copy_end_block(Block *block) {
    BlockCopies *copies = block->copies;
    for (Mbarrier *each = LIST_FIRST(&copies->mbarriers), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        free_mbarrier(each);
    }
    for (uint32_t rank = 0; rank < copies->launch->block_threads; rank++) {
        CopyQueue *queues = copies->threads[rank].queues;
        if (!(launch_attention(copies->launch) & ATTENTION_FAILED)) {
            leave_stores(copies, &queues[CUSIM_COPY_BULK].read);
            leave_stores(copies, &queues[CUSIM_COPY_BULK].started);
        }
        for (int kind = 0; kind <= CUSIM_COPY_BULK; kind++) {
            free_copies(&queues[kind].started);
            free_copies(&queues[kind].read);
        }
    }
    free_copies(&copies->spare);
    free(copies);
    block->copies = NULL;
}
