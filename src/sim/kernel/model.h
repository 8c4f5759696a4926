// The state of a running kernel.
//
// A Launch is run by one Runner for each worker. A runner holds a few resident Blocks, made of
// Warps of Threads. A Thread that has started sits on a Carrier: a pthread or a fiber. What a
// barrier, a warp operation or an exit means is written once, as changes to this state; an Engine
// only parks and wakes carriers.
//
// A runner's blocks, warps and threads are guarded by thread_lock. Under it, every live thread is
// either in its warp's `moving` set or waits in the way that its state says.
#ifndef CUSIM_SIM_KERNEL_MODEL_H
#define CUSIM_SIM_KERNEL_MODEL_H

#include "cusim/abi.h"
#include "sim/device/device.h"
#include "sim/kernel/waiters.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct Block Block;
typedef struct BlockCopies BlockCopies;
typedef struct Carrier Carrier;
typedef struct Engine Engine;
typedef struct Family Family;
typedef struct Launch Launch;
typedef struct LeftCopies LeftCopies;
typedef struct Lineage Lineage;
typedef struct Runner Runner;
typedef struct SharedStack SharedStack;
typedef struct Warp Warp;
typedef struct WarpMatrices WarpMatrices;

typedef enum ThreadState {
    THREAD_MOVING, // running, or able to
    THREAD_AT_BARRIER,
    THREAD_AT_NUMBERED_BARRIER,
    THREAD_AT_WARP_OP,
    THREAD_CONVERGING,
    THREAD_CANCELLED, // woken only to end, because the launch has failed
    THREAD_EXITED,
} ThreadState;

typedef struct Thread {
    Carrier *carrier; // null until it starts
    Block *block;
    Warp *warp;
    const CusimSite *site; // of its latest call into the simulator
    CusimDim3 index;
    uint32_t lane_bit;
    uint64_t value; // its operand in a warp operation, then its result
    uint32_t mask;  // of that operation
    uint8_t op;     // a CusimWarpOp
    uint8_t source_lane;
    uint8_t state; // a ThreadState
} Thread;

// Sets of lanes.
struct Warp {
    Thread *lanes;
    uint32_t live, moving, at_op, converging;
    uint32_t lingering;                    // lanes that were only polling when they last yielded
    uint32_t excused, detached;            // see converge.h
    uint32_t at_cluster, owe_cluster_wait; // see cluster.c
    const void *contested;
    uint32_t clock, last_review; // in polls, weighted; see progress.h
    uint32_t architecture;       // 0 until it runs a tensor-core instruction
};

typedef struct NumberedBarrier {
    uint32_t warps; // that it waits for; 0 for all
    uint32_t arrived, votes;
    uint32_t lanes[MAX_BLOCK_THREADS / WARP_SIZE];
} NumberedBarrier;

struct Block {
    Runner *runner;
    void *note; // the listener's
    CusimDim3 index;
    uint32_t live, moving;

    uint32_t arrived, votes; // at the barrier now filling
    const CusimSite *barrier_site;
    bool diverged;
    uint32_t last_arrived, last_votes; // at the one last released

    uint64_t numbered_in_use;
    BlockCopies *copies; // null until it starts an asynchronous one
    char *shared;        // its first static variable
    char *window;        // the pages around that
    size_t window_size;
    WarpMatrices *_Atomic matrices; // by warp; see matrix.c
    uint32_t cluster_rank;
    Block *cluster[MAX_CLUSTER_BLOCKS + 1]; // by rank, and then null
    LIST_ENTRY(Block) link;
    Warp warps[MAX_BLOCK_THREADS / WARP_SIZE];
    _Alignas(64) Thread threads[MAX_BLOCK_THREADS];
    NumberedBarrier numbered[CUSIM_BARRIER_NUMBERS];
};

enum { POLL_HISTORY = 16, MAX_POSITION_DEPTH = 64, FAULT_FRAMES = 8 };

// What a thread has polled lately; see progress.c.
typedef struct PollHistory {
    uint32_t streak;   // polls in a row that told it nothing new
    uint32_t revisits; // the same, but a new value in the same place does not end it; a store does
    bool lap_is_idle;  // nothing has yielded or made progress since a wait loop's lap began
    const CusimSite *site;
    const volatile void *address; // with `site`, of the latest poll that changed nothing
    const void *mbarrier;         // that it tested last
    const void *changed;          // by its latest atomic, since it last reconverged
    uint32_t slice_used;
    uint32_t count;
    uint64_t signatures[POLL_HISTORY];
} PollHistory;

// Whether a thread has come back to a state that it was in; see probe.c.
typedef struct Recurrence {
    uint32_t probe, samples, effort, sightings;
    bool proved, by_laps;
    const CusimSite *first_site;
    uint64_t first_state;
    const CusimSite *loop, *spin_site;
    uint32_t loop_iteration, loop_laps;
} Recurrence;

typedef struct Fault {
    int signal, code;
    char *address;
    bool thread_is_guessed;
    int frame_count;
    void *frames[FAULT_FRAMES]; // the faulting instruction, then return addresses
} Fault;

// See debug.h.
typedef struct CarrierDebug {
    int32_t tid; // of its pthread, under a debugger
    bool is_seat, has_started;
    uint8_t wish; // a DebugWish
    uintptr_t held_at;
} CarrierDebug;

// What only a started thread needs lives here, so that blocks are cheap to set up.
struct Carrier {
    Thread *thread;
    char *stack_low, *stack_high;
    SharedStack *shared_stack; // null if the stack is its own
    const char *parked_at;     // in its stack; only a hint, for prefetching
    bool inside_model;         // it holds its runner's lock, or would in a free-running launch
    pthread_mutex_t *held_atomic_lock;
    size_t stack_size;
    Carrier *next_idle, *next_to_wake;
    CarrierDebug debug;

    uint32_t converging_since;
    uint32_t cohort; // if it is detached
    uint32_t position_depth;
    PollHistory polls;
    uint64_t position[MAX_POSITION_DEPTH];
    Recurrence recurrence;
    Fault fault;
    sigjmp_buf escape;
};

typedef LIST_HEAD(BlockList, Block) BlockList;

struct Runner {
    Launch *launch;
    const Engine *engine;
    bool free_running; // otherwise its threads take turns, and need no lock
    bool shuffled, reverses_blocks;
    bool stopped; // the launch has failed, and nothing may wait any more

    // A ring of the threads that await their turn; if they run freely, the baton of progress.c.
    bool baton_is_out;
    Thread **ready;
    uint32_t ready_mask, ready_head, ready_tail;

    Carrier *home; // the worker itself, parked while blocks are resident
    Carrier *idle_carriers;
    uint32_t own_stacks;                   // that its carriers have
    SharedStack *shared_stack;             // for the rest
    Carrier *first_to_wake, *last_to_wake; // see runner_unlock
    BlockList resident, spare;
    uint32_t resident_count;
    uint64_t idleness; // see progress.c
    uint32_t pollers;  // an estimate of the threads that can move
    uint64_t random_state, virtual_clock;
    uint64_t starves;    // 0, or the seed that chooses which threads get few turns
    uint32_t fair_turns; // still to be drawn without regard to that

    uint32_t probe, probe_sampled, probe_proved;
    bool probe_answered;
    uint64_t probe_shared_hash;
    pthread_mutex_t lock;
    LIST_ENTRY(Runner) link; // if the launch is debugged
};

// What a runner tells sim/debug.
typedef struct DebugHooks {
    void (*runner_began)(Runner *runner);
    void (*runner_ended)(Runner *runner);
    void (*block_began)(Block *block, uint64_t number);
    void (*vacate_seat)(Carrier *seat, Carrier *next);
} DebugHooks;

enum { SHARED_BUCKETS = 32 };

typedef struct SharedEntry {
    const CusimSharedSite *site;
    size_t offset;
    struct SharedEntry *next;
} SharedEntry;

enum { ATTENTION_FAILED = 1, ATTENTION_PROBE = 2 };

// One thread's atomic, once it is made.
typedef struct TrialAtomic {
    const CusimSite *site;
    uintptr_t cell;
    uint64_t operand, old;
    uint32_t how, rank;
    bool changes;
} TrialAtomic;

struct CusimGangDesk;

struct Launch {
    // Read at every step of every thread, and seldom written.
    _Atomic uint32_t attention;
    Device *device;
    const CusimKernel *kernel;
    CusimEntry entry;
    void *note; // the listener's
    void *parameters;
    CusimDim3 grid, block;
    uint64_t block_count;
    uint32_t block_threads;
    CusimDim3 cluster; // in blocks
    uint32_t cluster_blocks;
    bool has_explicit_cluster;
    bool is_dependent; // it may start before the launch ahead of it in its stream has ended
    size_t dynamic_shared, shared_limit;
    bool cooperative, seeded;
    const DebugHooks *debugger; // null unless the launch is debugged, or built for that
    const void *caller;
    const CusimSite *python_line; // that launched it, or null
    const Lineage *lineage;       // null if the host launched it
    Family *_Atomic family;       // see host/children.h
    size_t stack_size;
    const Engine *engine;
    // If not null, the launch is only a trial of this form, and ends at the first thing to report.
    const CusimLoopsForm *trial_form;
    void (*trial_atomic)(struct CusimGangDesk *desk, const TrialAtomic *atomic); // or null
    void (*trial_doubt)(void); // if not null, it is called by a gang that gives up
    // A profiled launch runs this form, or else its `entry` on fibers; on one worker if it is
    // serial.
    const CusimLoopsForm *counting_form;
    bool is_profiled, is_serial;
    const char *loops_obstacle; // if that engine would have been chosen
    uint64_t serial;            // among the process's launches
    uint32_t capacity;          // blocks that the simulated device holds at once
    uint32_t usual_residents;   // blocks for each runner while none spins
    uint32_t most_own_stacks;   // for each runner, if the engine can share one
    uint32_t runner_count;
    uint64_t start_time; // by clock_now

    // Where each declarator lies in a block's shared memory. It only grows, under `lock`.
    SharedEntry *_Atomic shared_buckets[SHARED_BUCKETS];
    _Atomic size_t static_shared, static_shared_end; // see SharedLayout
    size_t dynamic_offset, shared_extent; // where the dynamic part starts, and where all ends

    _Alignas(64) _Atomic uint64_t next_block;
    _Atomic uint32_t resident;
    _Atomic uint64_t grid_arrivals;
    uint32_t workspace[2]; // see CUSIM_GRID_WORKSPACE
    _Atomic Status failure;
    LeftCopies *_Atomic left_copies; // see async_copy.c

    // Between the runners and the watchdog.
    _Atomic bool stalled, spun, disturbed, watches_clock;
    _Atomic uint32_t probe, probe_effort, active_runners;
    uint32_t stuck_runners; // under `lock`, with `waiters`
    Waiters waiters;

    pthread_mutex_t lock;
    TAILQ_ENTRY(Launch) link;
};

// Loops over the lanes of a set, lowest first.
#define FOR_EACH_LANE(thread, warp, set)                    \
    for (uint32_t rest_ = (set); rest_; rest_ &= rest_ - 1) \
        for (Thread *thread = &(warp)->lanes[__builtin_ctz(rest_)]; thread; (thread) = NULL)

#endif
