// The state of widening one kernel: rewriting the code of one thread as that of a gang.
//
// The new blocks are built beside the old, which are then deleted. Whatever passes from one old
// block to another goes through an alloca, and LLVM's mem2reg puts it back in registers.
#ifndef CUSIM_COMPILER_LOOPS_FORM_WIDENER_H
#define CUSIM_COMPILER_LOOPS_FORM_WIDENER_H

#include "compiler/loops_form/shapes.h"

#include <stddef.h>

// What stands for an old value. Pointers are i64 in all but a uniform value's scalar.
typedef enum Part {
    PART_SCALAR, // a uniform value, or what lane 0 has or would have of a linear or likely one
    PART_GUARD,  // of a likely one: an i1
    PART_VECTOR, // of a varying one; for others it is computed where it is needed
    PART_COUNT
} Part;

// What stands for a node of the flow.
typedef struct Station {
    BasicBlock arrival, body; // the first tests whether there are lanes, if it is deferred
    BasicBlock last;          // where the code of its instructions ends
    Value lanes;              // an alloca of those that wait to enter
} Station;

enum { MOST_MEMBERS = 16, PIECE_BYTES = CUSIM_GANG_PIECE_BYTES };

// Loads or stores that are made together; see groups.c.
typedef struct Group {
    Value members[MOST_MEMBERS]; // by their places in memory; null where no load is
    unsigned span;
    Value leader;
    unsigned leader_index;
} Group;

typedef struct Widener {
    Candidate *candidate;
    Lowering *lowering;
    LLVMBuilderRef builder;
    unsigned width;
    Flow flow;
    Shapes shapes;
    Station *stations;   // and one more, for the exit
    Map values, inboxes; // of values.c and of widen.c

    Map groups; // of their members
    List all_groups;
    uint32_t steps;       // so far
    Value noted;          // the uniform address that the desk is sure to have, or null
    unsigned written_out; // gathers and scatters
    bool copies_by_gangs;

    size_t at;    // the node being built
    Value active; // its lanes, as an i32; never none

    List cells; // allocas of by_lanes.c, those in use first
    size_t cells_taken;
} Widener;

#define BUILD(widener, operation, ...) LLVMBuild##operation((widener)->builder, __VA_ARGS__, "")
#define DESK(widener, field) desk_field(widener, offsetof(CusimGangDesk, field))

// ---- values.c ----

void value_define(Widener *widener, Value old, Part part, Value new_value);
Value scalar_of(Widener *widener, Value old);
Value lane_zero_of(Widener *widener, Value old); // the scalar, as an integer
Value guard_of(Widener *widener, Value old);
Value vector_of(Widener *widener, Value old);
Value line_of(Widener *widener, Value old);                   // the vector, if the guard holds
Value value_in_lane(Widener *widener, Value old, Value lane); // a pointer, or any uniform value
// The type of a part, or null if that value has no such part of its own.
Type type_of_part(const Widener *widener, Value old, Part part);
Value part_of(Widener *widener, Value old, Part part, Value like);

// ---- vectors.c ----

Type wide_type(const Widener *widener, Type type);
Value splat(Widener *widener, Value scalar);
Value splat_integer(Widener *widener, Type type, int64_t value);
// 0, step, 2 * step and so on.
Value lane_steps(const Widener *widener, Type type, int64_t step);
Value all_lanes(const Widener *widener);
Value has_all_lanes(Widener *widener);
// Elements first, first + step and so on. Those past the end are poison.
Value slice(Widener *widener, Value vector, unsigned first, int step, unsigned count);
// Of vectors of one type. The result may have poison after them. It overwrites `parts`.
Value concatenate(Widener *widener, Value *parts, unsigned count);
// Between an i32 and a vector of i1.
Value lanes_to_flags(Widener *widener, Value lanes);
Value flags_to_lanes(Widener *widener, Value flags);
// Works on structs too. `flags` may be one i1.
Value blend(Widener *widener, Value flags, Value chosen, Value other);
// One lane's value, in the old type.
Value lane_value(Widener *widener, Value vector, Value lane, Type type);
Value lowest_lane(Widener *widener, Value lanes);
Value count_lanes(Widener *widener, Value lanes);
// Calls an LLVM intrinsic that is overloaded on `types`, a list that ends with null.
Value call_intrinsic(Widener *widener, const char *name, Type *types, Value *arguments,
                     unsigned count);
#define INTRINSIC(widener, name, type, ...)                                     \
    call_intrinsic(widener, name, (Type[]){type, NULL}, (Value[]){__VA_ARGS__}, \
                   COUNT_OF(((Value[]){__VA_ARGS__})))

Value desk_of(const Widener *widener);
Value desk_field(Widener *widener, size_t offset);
// For lanes to be read from it one by one.
void put_on_desk(Widener *widener, Value value, Value field);
Value take_values(Widener *widener, Type type);

// ---- widen.c ----

BasicBlock new_block(Widener *widener);
void build_at(Widener *widener, BasicBlock block);
typedef enum Odds { ODDS_EVEN, ODDS_LIKELY, ODDS_UNLIKELY } Odds;
void branch(Widener *widener, Value condition, Odds odds, BasicBlock yes, BasicBlock no);

// Ways to one result, which rejoin. A way with no condition is the last.
typedef struct Ways {
    BasicBlock join, otherwise, ends[5];
    Value results[5];
    unsigned count;
} Ways;

// False if this way is never taken; otherwise the builder is now on that way.
bool way_begin(Widener *widener, Ways *ways, Value condition);
// The same, for a way that is no more likely than the rest.
bool way_begin_even(Widener *widener, Ways *ways, Value condition);
// Goes to where the next way's condition is to be computed. False if there can be no more ways.
bool way_resume(Widener *widener, const Ways *ways);
// `result` may be null.
void way_end(Widener *widener, Ways *ways, Value result);
Value ways_join(Widener *widener, Ways *ways);

// The lanes that are deferred now.
Value other_lanes(Widener *widener);
// After a call that may have split the gang, and left it `kept`. Returns the active lanes.
Value keep_lanes(Widener *widener, Value kept);
// Tells the runtime of the active lanes, after they have changed or other gangs have run.
void note_active(Widener *widener);

// ---- One kind of instruction each ----

// operations.c. The first returns null if there is no vector form.
Value vector_operation(Widener *widener, Value old, Value (*vector)(void *context, Value old),
                       void *context);
void widen_operation(Widener *widener, Value old);

// prefetch.c. For an address that steps evenly.
void prefetch_ahead(Widener *widener, Value address);

// halves.c
Value convert_halves(Widener *widener, Value call, Value operand);

// conditions.c. Of the active lanes, those for which an old i1 is true.
Value lanes_where(Widener *widener, Value condition);
// A quick test that it comes out so in every lane. It may say no even then, or always.
Value surely_all(Widener *widener, Value condition, bool outcome);

// linear.c
void widen_linear(Widener *widener, Value old);

// groups.c
void groups_find(Widener *widener, BasicBlock block);

// members.c. A piece has `pitch` members. The second overwrites them.
void separate_members(Widener *widener, Value pieces, unsigned pitch, Value *members);
Value interleave_members(Widener *widener, unsigned pitch, Value *members);

// accesses.c
void widen_access(Widener *widener, Value old); // a load or a store
// Whether the kernel has room for one more access to be written out lane by lane.
bool can_write_out(Widener *widener);
// So that a fault can be traced to its lane; see CusimGangDesk.
void note_access(Widener *widener, Value start, int32_t step);

// masked.c. For the active lanes it stores, or loads if `stored` is null. `address` is of lane 0,
// or with AVX-512 it may be a vector.
Value move_masked(Widener *widener, Value address, Type type, Value stored);

// scatter.c. A lane's address is `base + scale * indices[lane]`, with indices of 32 bits, or if
// `scale` is 0, `base + indices[lane]`.
typedef struct Scatter {
    Value base, indices;
    int64_t scale;
    bool is_on_chip;
} Scatter;

Scatter scatter_of(Widener *widener, Value address, int64_t offset);
// The second takes an index from where the first has put it.
void scatter_note(Widener *widener, const Scatter *scatter);
Value scatter_lane_address(Widener *widener, const Scatter *scatter, unsigned lane);
// Calls cusim_abi_gang_load or one of its kin.
void scatter_call(Widener *widener, const char *name, const Scatter *scatter, Value detail,
                  Value last);
// With AVX-512. It stores, or loads if `stored` is null.
Value scatter_move_masked(Widener *widener, const Scatter *scatter, Type type, Value stored);
// These may add a way. The second is for loads of words.
void scatter_try_run(Widener *widener, const Scatter *scatter, Type type, Value stored, Ways *ways);
void scatter_try_windows(Widener *widener, const Scatter *scatter, Type result, Ways *ways);
// Element sources[lane] of `vector`, for each active lane.
Value permute_lanes(Widener *widener, Value vector, Value sources);

// atomics.c
void widen_atomic(Widener *widener, Value call);

// fetches.c
void widen_fetch(Widener *widener, Value call);

// routines.c. Null if the function has no vector form after all.
Value call_routine(Widener *widener, Value function, Value operand);

// tables.c. Null if the load is not from a table of the intrinsics.
Value widen_lookup(Widener *widener, Value load, Value (*vector)(void *context, Value old),
                   void *context);

// meetings.c
void widen_barrier(Widener *widener, Value call);
void widen_partial_barrier(Widener *widener, Value call);
void widen_grid_barrier(Widener *widener, Value call);
void widen_poll(Widener *widener, Value mark);
void widen_step(Widener *widener, Value call);
void widen_warp_operation(Widener *widener, Value call);

// copies.c
bool can_copy_by_gangs(const Candidate *candidate);
void widen_copy(Widener *widener, Value call);

// matrices.c
void widen_matrix_call(Widener *widener, Value call);

// watches.c
void widen_watch(Widener *widener, Value mark);
void watch_meeting(Widener *widener, Value call); // a warp operation that the gang does by itself
void doubt_if(Widener *widener, Value condition); // an i1 for the whole gang

// counts.c
void widen_visit(Widener *widener, Value mark);

// by_lanes.c
void copy_once(Widener *widener, Value old);
void repeat_for_lanes(Widener *widener, Value old);
void widen_guard(Widener *widener, Value mark);

#endif
