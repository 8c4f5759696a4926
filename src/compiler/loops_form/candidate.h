// A kernel on its way to its loops form, and the steps that take it there. Each step is a file;
// form.c gives their order.
#ifndef CUSIM_COMPILER_LOOPS_FORM_CANDIDATE_H
#define CUSIM_COMPILER_LOOPS_FORM_CANDIDATE_H

#include "abi/gang_abi.h"
#include "compiler/ir/ir.h"

// Those of the kernel until make_entry. All but the first two are from a CusimGang.
enum {
    PARAMETER_ARGUMENTS,
    PARAMETER_DESK,
    PARAMETER_LANES,
    PARAMETER_X,
    PARAMETER_Y,
    PARAMETER_Z,
    PARAMETER_RANK,
    PARAMETER_IS_IN_ONE_ROW,
    PARAMETER_COUNT
};

typedef struct Candidate {
    // In the object's own module.
    Value record, entry;
    List shared_sites;
    uint64_t parameter_bytes;

    // A copy of that module, and there the kernel. It is the code of one thread, whose threadIdx is
    // in its parameters; then that of a gang; and at last a CusimGangEntry.
    Lowering *lowering;
    Value function;
    LLVMMetadataRef subprogram; // the kernel's

    const char *obstacle; // once there is one, no step runs
    unsigned width, flags, joined_row;
    uint64_t saved_bytes, local_bytes;
    CusimVectors vectors;
    bool tells_rows; // it reads threadIdx.y or z
    bool has_votes;
    bool needs_fibers; // a gang may have to wait other than at a barrier with all its lanes
} Candidate;

// The name of the form of kernel N.
#define LOOPS_FORM_PREFIX "__cusim_loops."
#define LOOPS_FORM_FORMAT LOOPS_FORM_PREFIX "%zu"

// In the code of one thread, these stand for cusim_abi_gang_poll, _spin and _step. The first two
// have the arguments that follow `others`.
#define POLL_MARK "cusim.poll"
#define SPIN_MARK "cusim.spin"
#define STEP_MARK "cusim.step"

// Starts the names of lane_calls.c's functions.
#define THUNK_NAME "cusim.thunk"

// A function of lane_loops.c, and the most members of what it returns.
#define LANE_LOOP_NAME "cusim.lane_loop"
enum { MOST_RESULTS = 16 };

// An alloca that holds nothing from one instruction of the kernel to the next.
#define SCRATCH_NAME "scratch"

static inline void candidate_drop_if_obstructed(Candidate *candidate) {
    if (candidate->obstacle && candidate->function) {
        LLVMDeleteFunction(candidate->function);
        candidate->function = NULL;
    }
}

// budget.c: which are left to be made at run time.
void defer_before_flattening(const Lowering *lowering, const List *candidates);
void defer_before_widening(const Lowering *copy, const List *candidates);

// call_trees.c
void survey_call_trees(const List *candidates);

// lane_calls.c
void survey_lane_calls(Candidate *candidate);
void leave_functions_to_original(const Lowering *copy);
void pass_compounds_in_memory(Candidate *candidate);

// parameters.c
void read_parameters_in_place(const Candidate *candidate);

// flatten.c: one optimised function for each candidate, with all inlined that can be.
void flatten_candidates(Lowering *copy, const List *candidates);

// obstacles.c: what rules a kernel out, and the flags of one that is not.
void survey_calls(Candidate *candidate);
void survey_types(Candidate *candidate);
void survey_widened(Candidate *candidate);
bool type_can_widen(Type type);

// screen.c: for the screen form, before it is optimised and after survey_calls.
void screen_locals(Candidate *candidate);
void screen_survey(Candidate *candidate);

// watches.c: makes a mark into a call for one lane of the gang whose first rank is given.
void watch_for_lane(Lowering *lowering, Value mark, Value desk, Value lane, Value rank);

// counts.c: for the counting form, after survey_calls and after survey_loops.
void counts_survey(Candidate *candidate);
void counts_survey_waits(Candidate *candidate);

// gangs.c
void choose_gangs(Candidate *candidate);

// spins.c
void survey_loops(Candidate *candidate);
void drop_hints(Candidate *candidate);

// steps.c
void mark_steps(Candidate *candidate);

// whole_accesses.c
void keep_accesses_whole(Candidate *candidate);

// locals.c
void spread_locals(Candidate *candidate);

// scalars.c: loads and stores of one number at a time, in place of larger ones.
void split_accesses(Candidate *candidate);
// Whether a memset, memcpy or memmove can become a few accesses of `unit` bytes, and doing it.
bool block_move_can_split(Value call, unsigned unit);
void block_move_split(Lowering *lowering, Value call, unsigned unit);

// halves.c
bool converts_half_natively(Value function);

// routines.c. The size is 0 unless the function is one of those.
size_t routine_size(Value function);
// After widening: those calls, and the ones that convert halves.
void inline_kept_calls(const Lowering *copy);

// offsets.c
void separate_offsets(Candidate *candidate);

// lane_loops.c
void offer_lane_loops(Candidate *candidate);

// widen.c
void widen(Candidate *candidate);

// regions.c
void make_entry(Candidate *candidate);

#endif
