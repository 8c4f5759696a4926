// The contract between a kernel's loops form and the engine that runs it. It is versioned with
// cusim/abi.h.
//
// The loops form runs a *gang*: up to 32 threads that are neighbours in a block, usually in one
// row, in lockstep, each in a lane of the CPU's vectors. Sets of lanes are bit masks. In every call
// below, `active` are the lanes that make the call and `others` those that have not exited but are
// at some other place in the kernel.
//
// Most kernels are cut into regions at their barriers, and the form itself takes a block's gangs
// through each region in turn. In the rest, which have CUSIM_LOOPS_WAITS, each gang has a fiber.
//
// There, if the active lanes must wait, the others must not, so the engine may *split* the gang.
// The call then returns twice, as fork does, each time with the lanes that this copy is to go on
// with.
#ifndef CUSIM_ABI_GANG_ABI_H
#define CUSIM_ABI_GANG_ABI_H

#include "cusim/abi.h"

enum {
    CUSIM_GANG_LANES = 32,
    CUSIM_GANG_BLOCK_THREADS = 1024,
    CUSIM_GANG_CUTS = 64,        // the kernel's start is the first
    CUSIM_GANG_PIECE_BYTES = 64, // the most that a lane moves at once
    CUSIM_GANG_MATRIX_SLOTS = 160,
    CUSIM_GANG_UNIFORM_REACH = 1024, // how far past a noted access of step 0 the next ones may be
    CUSIM_GANG_WINDOWS = 64,
    CUSIM_GANG_ALIGNMENT = 64,
    CUSIM_GANG_LOCALS_ALIGNMENT = 1024,
};

// Values of CusimGangDesk.access_step that no vector access has.
enum { CUSIM_GANG_SCATTERED = INT32_MIN, CUSIM_GANG_BY_ONE_LANE };

typedef struct CusimGang {
    uint32_t first_lanes;
    CusimDim3 index; // of lane 0; x is a multiple of the width, except with CUSIM_LOOPS_SPANS_ROWS
    uint32_t rank, is_in_one_row;
    // The form writes these. A gang that has ended is at cut 0.
    uint32_t cut, lanes_at_barrier;
} CusimGang;

// By lane: the arguments of cusim_abi_fetch or cusim_abi_surface after the handle, and the result.
typedef struct CusimGangFetch {
    uint32_t operands[CUSIM_FETCH_OPERANDS][CUSIM_GANG_LANES], elements[4][CUSIM_GANG_LANES];
} CusimGangFetch;

// Until this moment, a read with this base need not be announced if it lies within these bytes.
typedef struct CusimGangWindow {
    uint64_t base, start, size, until;
} CusimGangWindow;

// What a worker's gangs and the engine pass to each other. Apart from `shared`, `indices`,
// `has_split` and the votes, a field holds its value only until the next call.
typedef struct CusimGangDesk {
    char *shared; // the block's static shared memory, laid out in the order of CusimKernel.shared
    // So that a fault can be traced to its lane: where lane 0's latest access to global memory was,
    // how far it is from there to lane 1's, and the lanes that are active now.
    // If it was scattered, that is its base, and `addresses` has the rest.
    uint64_t access_address;
    int64_t access_scale;
    int32_t access_step;
    uint32_t active;
    // A gang adds to the first before a barrier, and finds the block's total in the second.
    uint32_t votes, last_votes;
    uint32_t has_split; // some gang of the block has been split

    // For regions.
    const CusimGang *gang;        // that is running
    const _Atomic uint32_t *halt; // while this is odd, the form returns at every barrier
    char *locals;                 // CusimLoopsForm.local_bytes for each gang

    // For watched accesses. The first goes up whenever a barrier opens, and its upper half whenever
    // a block begins. The second is the watcher's, and is null when a worker starts on a launch.
    uint64_t moment;
    void *note;

    _Alignas(64) union {
        uint64_t wide[CUSIM_GANG_LANES];
        int32_t index[CUSIM_GANG_LANES];
    } addresses;
    union {
        uint64_t values[CUSIM_GANG_LANES];
        uint32_t narrow_values[CUSIM_GANG_LANES];
        char pieces[CUSIM_GANG_LANES * CUSIM_GANG_PIECE_BYTES];
    };
    uint64_t expected[CUSIM_GANG_LANES];
    uint32_t members[CUSIM_GANG_LANES], offsets[CUSIM_GANG_LANES], controls[CUSIM_GANG_LANES];
    uint32_t indices[3][CUSIM_GANG_BLOCK_THREADS]; // threadIdx, by axis and rank
    const CusimSite *sites[CUSIM_GANG_CUTS];       // of the barriers, when the form returns at one
    CusimGang gangs[CUSIM_GANG_BLOCK_THREADS];
    _Alignas(64) uint32_t matrix[CUSIM_GANG_MATRIX_SLOTS][CUSIM_GANG_LANES]; // see matrix_abi.h
    _Alignas(64) CusimGangFetch fetch;

    // For the screen; see screen_abi.h. They start as zero.
    int64_t laps_left;
    CusimGangWindow windows[CUSIM_GANG_WINDOWS];
} CusimGangDesk;

// Runs gangs `first` up to `end`, from `cut` on. It returns 0 when they have ended, or a bit for
// each cut at which some wait, if they are at different barriers or it is told to halt. `saved` has
// CusimLoopsForm.saved_bytes for each gang. With CUSIM_LOOPS_MIXES_BLOCKS, all are in the row of
// the first; with CUSIM_LOOPS_WAITS, there is just one.
typedef uint64_t (*CusimGangEntry)(const void *parameters, CusimGangDesk *desk, uint64_t first,
                                   uint64_t end, uint32_t cut, void *saved);

typedef enum CusimVectors {
    CUSIM_VECTORS_BASELINE,
    CUSIM_VECTORS_AVX2,  // x86-64-v3
    CUSIM_VECTORS_AVX512 // x86-64-v4
} CusimVectors;

enum {
    CUSIM_LOOPS_WAITS = 1,         // it makes calls that let other gangs run
    CUSIM_LOOPS_KNOWS_LANES = 2,   // a thread's lane in its gang must be its lane in its warp
    CUSIM_LOOPS_CONVERGES = 4,     // and each warp must be a single gang
    CUSIM_LOOPS_MIXES_BLOCKS = 8,  // it needs nothing of its block but the index
    CUSIM_LOOPS_SPANS_ROWS = 16,   // a gang is a whole warp, even if that spans rows
    CUSIM_LOOPS_POLLS = 32,        // it might wait other than at barriers and warp operations
    CUSIM_LOOPS_STANDS_ALONE = 64, // its plain form never calls the runtime
    // It only ever adds threadIdx.x to blockIdx.x * blockDim.x, so a row may run on into the next
    // blocks, up to CUSIM_GANG_BLOCK_THREADS.
    CUSIM_LOOPS_JOINS_BLOCKS = 128,
    CUSIM_LOOPS_CALLS_POINTERS = 256,   // a lane at a time, so no function that they name may wait
    CUSIM_LOOPS_DEPENDS_ON_ORDER = 512, // of the screen form: its results may, even with no race
};

struct CusimLoopsForm {
    CusimGangEntry entry; // null if the kernel has no such form
    const char *obstacle; // then why: a clause that follows "because"
    uint32_t width;       // the most lanes in a gang
    uint32_t vectors;     // a CusimVectors
    uint32_t flags;
    uint32_t joined_row; // unless it is 0, blocks can be joined only if this is their blockDim.x
    uint64_t saved_bytes, local_bytes;
};

// Added to a CusimWarpOp, for cusim_abi_gang_warp. They keep small the code that calls it.
enum {
    CUSIM_GANG_NARROW_VALUES = 1 << 8, // `values` are packed at 4 bytes each
    CUSIM_GANG_SAME_MEMBERS = 1 << 9,  // only the first of `members` is set, and it is every lane's
    CUSIM_GANG_SAME_OFFSETS = 1 << 10,
    CUSIM_GANG_SAME_CONTROLS = 1 << 11
};

// There must be no other lanes. A null site is a barrier that matches any.
void cusim_abi_gang_barrier(CusimGangDesk *desk, uint32_t active, const CusimSite *site);
void cusim_abi_gang_grid_barrier(CusimGangDesk *desk, uint32_t active, const CusimSite *site);
void cusim_abi_gang_cluster_wait(CusimGangDesk *desk, uint32_t active, const CusimSite *site);

// These may split the gang, and the first does if there are others.
uint32_t cusim_abi_gang_part(CusimGangDesk *desk, uint32_t active, uint32_t others);
// Takes `members`, `values`, and for a shuffle `offsets` and `controls`. Results are in `values`.
uint32_t cusim_abi_gang_warp(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site, uint32_t how);
// A numbered barrier. Takes its number in `members`, its threads in `offsets` and the predicate in
// `controls`. `how` has a CusimBarrierOp. Results are in `narrow_values`.
uint32_t cusim_abi_gang_numbered_barrier(CusimGangDesk *desk, uint32_t active, uint32_t others,
                                         const CusimSite *site, uint32_t how);
// Starts each lap of a loop that is not thought to wait for other threads, but might.
uint32_t cusim_abi_gang_poll(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site);
// Starts each lap of one that is. `lap` is 0 only in the first. Unless `laps_to_prove` is 0, the
// two are as for cusim_abi_wait_loop.
uint32_t cusim_abi_gang_spin(CusimGangDesk *desk, uint32_t active, uint32_t others,
                             const CusimSite *site, uint32_t lap, uint32_t laps_to_prove);

// If `has_split`: waits for the gang's other parts that are at earlier positions, which count from
// 1 in the order of the flow. Returns the lanes of those that go on together.
uint32_t cusim_abi_gang_step(CusimGangDesk *desk, uint32_t active, uint32_t position);

// Lets the block's other gangs catch up.
void cusim_abi_gang_yield(CusimGangDesk *desk);

// A lane's address is `base + scale * addresses.index[lane]`, or if `scale` is 0,
// `base + addresses.wide[lane]`. It moves `size` bytes, which are at `pitch * lane` in `pieces`.
void cusim_abi_gang_load(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                         uint32_t size, uint32_t pitch);
void cusim_abi_gang_store(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                          uint32_t size, uint32_t pitch);
// As cusim_abi_atomic, lowest lane first. The old values replace the operands in `values`.
void cusim_abi_gang_atomic(CusimGangDesk *desk, uint32_t active, char *base, int64_t scale,
                           uint32_t how, const CusimSite *site);

// The same for the one lane that `access_address` names.
uint64_t cusim_abi_gang_lane_atomic(CusimGangDesk *desk, const CusimSite *site, uint32_t how,
                                    char *cell, uint64_t operand, uint64_t expected);

// These two take `fetch`. The addresses that the second gives are in `values`.
void cusim_abi_gang_fetch(CusimGangDesk *desk, uint32_t active, const CusimSite *site, uint32_t how,
                          uint64_t handle);
void cusim_abi_gang_surface(CusimGangDesk *desk, uint32_t active, const CusimSite *site,
                            uint32_t how, uint64_t handle);

// cp.async, in a kernel that has no other copies and never polls. The first copies `offsets` bytes,
// of which it reads `controls`, from `addresses.wide` to `values`. The last leaves `values` groups.
void cusim_abi_gang_copy_start(CusimGangDesk *desk, uint32_t active, const CusimSite *site);
void cusim_abi_gang_copy_commit(CusimGangDesk *desk, uint32_t active);
void cusim_abi_gang_copy_wait(CusimGangDesk *desk, uint32_t active);

// Makes this lane the running thread, for a call of cusim/abi.h that neither waits nor polls.
void cusim_abi_gang_enter(CusimGangDesk *desk, uint32_t lane);

// Watched accesses. A form may announce each access before it makes it, to one of two functions
// that take (desk, active, base, address, step, detail). For NAME_run, a lane's address is `address
// + step * lane`; for NAME_scatter it is as for cusim_abi_gang_load, with `step` as the scale. The
// detail has the rank of lane 0 in its top bits. If the lanes' bases may differ, they are in
// `expected`.
#define CUSIM_GANG_SEVERAL_BASES UINT64_MAX
enum { CUSIM_GANG_RANK_SHIFT = 48, CUSIM_GANG_BLOCK_SHIFT = 32 /* in a moment */ };

// Ends a launch that is only a trial; see Launch.trial_form.
_Noreturn void cusim_abi_gang_give_up(CusimGangDesk *desk);
void cusim_abi_gang_give_up_if(CusimGangDesk *desk, uint32_t condition);

// As their namesakes in cusim/abi.h, but they return at once.
uint64_t cusim_abi_gang_clock(const CusimSite *site);
void cusim_abi_gang_assert_fail(const char *condition, const char *file, uint32_t line,
                                const char *function);

#endif
