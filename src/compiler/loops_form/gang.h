// The state of widening one kernel: rewriting the code of one thread as that of a gang.
//
// The new blocks are built beside the old, which are then deleted. Whatever passes from one old
// block to another goes through an alloca, and LLVM's mem2reg puts it back in registers.
#ifndef CUSIM_COMPILER_LOOPS_FORM_GANG_H
#define CUSIM_COMPILER_LOOPS_FORM_GANG_H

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

enum { MOST_GROUPED_STORES = 4 };

typedef struct StoreGroup {
    Value members[MOST_GROUPED_STORES]; // in the order of their addresses
    unsigned count;
    Value last; // to be made
} StoreGroup;

typedef struct Gang {
    Candidate *candidate;
    Lowering *lowering;
    LLVMBuilderRef builder;
    unsigned width;
    Flow flow;
    Shapes shapes;
    Station *stations;   // and one more, for the exit
    Map values, inboxes; // of values.c and of widen.c

    // From the desk, if a gang may span rows.
    Value first_rank, is_in_one_row;

    size_t at;         // the node being built
    Value active;      // its lanes, as an i32; never none
    StoreGroup stores; // put off until the last of them, if there are any

    List cells; // allocas of by_lanes.c, those in use first
    size_t cells_taken;
} Gang;

#define BUILD(gang, operation, ...) LLVMBuild##operation((gang)->builder, __VA_ARGS__, "")
#define DESK(gang, field) desk_field(gang, offsetof(CusimGangDesk, field))

// ---- values.c ----

void value_define(Gang *gang, Value old, Part part, Value new_value);
Value scalar_of(Gang *gang, Value old);
Value lane_zero_of(Gang *gang, Value old); // the scalar, as an integer
Value guard_of(Gang *gang, Value old);
Value vector_of(Gang *gang, Value old);
Value line_of(Gang *gang, Value old); // the vector, if the guard holds
// The type of a part, or null if that value has no such part of its own.
Type type_of_part(const Gang *gang, Value old, Part part);
Value part_of(Gang *gang, Value old, Part part, Value like);

// ---- vectors.c ----

Type wide_type(const Gang *gang, Type type);
Value splat(Gang *gang, Value scalar);
Value splat_integer(Gang *gang, Type type, int64_t value);
// 0, step, 2 * step and so on.
Value lane_steps(const Gang *gang, Type type, int64_t step);
Value all_lanes(const Gang *gang);
// Between an i32 and a vector of i1.
Value lanes_to_flags(Gang *gang, Value lanes);
Value flags_to_lanes(Gang *gang, Value flags);
// Works on structs too. `flags` may be one i1.
Value blend(Gang *gang, Value flags, Value chosen, Value other);
// One lane's value, in the old type.
Value lane_value(Gang *gang, Value vector, Value lane, Type type);
Value lowest_lane(Gang *gang, Value lanes);
Value count_lanes(Gang *gang, Value lanes);
// Calls an LLVM intrinsic that is overloaded on `types`, a list that ends with null.
Value call_intrinsic(Gang *gang, const char *name, Type *types, Value *arguments, unsigned count);
#define INTRINSIC(gang, name, type, ...)                                     \
    call_intrinsic(gang, name, (Type[]){type, NULL}, (Value[]){__VA_ARGS__}, \
                   COUNT_OF(((Value[]){__VA_ARGS__})))

Value desk_of(const Gang *gang);
Value desk_field(Gang *gang, size_t offset);
void put_on_desk(Gang *gang, Value vector, Value field);
Value take_values(Gang *gang, Type type);

// ---- widen.c ----

BasicBlock new_block(Gang *gang);
void build_at(Gang *gang, BasicBlock block);
typedef enum Odds { ODDS_EVEN, ODDS_LIKELY, ODDS_UNLIKELY } Odds;
void branch(Gang *gang, Value condition, Odds odds, BasicBlock yes, BasicBlock no);

// Ways to one result, which rejoin. A way with no condition is the last.
typedef struct Ways {
    BasicBlock join, otherwise, ends[3];
    Value results[3];
    unsigned count;
} Ways;

// False if this way is never taken; otherwise the builder is now on that way.
bool way_begin(Gang *gang, Ways *ways, Value condition);
// `result` may be null.
void way_end(Gang *gang, Ways *ways, Value result);
Value ways_join(Gang *gang, Ways *ways);

// The lanes that are deferred now.
Value other_lanes(Gang *gang);
// After a call that may have split the gang, and left it `kept`. Returns the active lanes.
Value keep_lanes(Gang *gang, Value kept);
// Tells the runtime of the active lanes, after they have changed or other gangs have run.
void note_active(Gang *gang);

// ---- One kind of instruction each ----

// operations.c. The first returns null if there is no vector form.
Value vector_operation(Gang *gang, Value old, Value (*vector)(void *context, Value old),
                       void *context);
void widen_operation(Gang *gang, Value old);

// conditions.c. Of the active lanes, those for which an old i1 is true.
Value lanes_where(Gang *gang, Value condition);

// linear.c
void widen_linear(Gang *gang, Value old);

// accesses.c
void widen_load(Gang *gang, Value load);
void widen_store(Gang *gang, Value store);
void widen_atomic(Gang *gang, Value call);
// Element sources[lane] of `vector`, for each active lane.
Value permute_lanes(Gang *gang, Value vector, Value sources);

// store_groups.c. Nothing else touches memory between the members of a group.
bool store_group_find(const Gang *gang, Value first, StoreGroup *group);
Value store_group_contents(Gang *gang, const StoreGroup *group);

// meetings.c
void widen_barrier(Gang *gang, Value call);
void widen_poll(Gang *gang);
void widen_warp_operation(Gang *gang, Value call);

// by_lanes.c
void copy_once(Gang *gang, Value old);
void repeat_for_lanes(Gang *gang, Value old);

#endif
