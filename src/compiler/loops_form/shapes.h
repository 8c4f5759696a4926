// How each value of a kernel varies from lane to lane of a gang. Only active lanes count.
#ifndef CUSIM_COMPILER_LOOPS_FORM_SHAPES_H
#define CUSIM_COMPILER_LOOPS_FORM_SHAPES_H

#include "compiler/loops_form/candidate.h"
#include "compiler/loops_form/flow.h"
#include "compiler/threads/bases.h"

typedef enum ShapeKind {
    SHAPE_UNIFORM, // the same in every lane, so it is kept once
    SHAPE_LINEAR,  // base + step * lane, wrapping, so only the base is kept
    SHAPE_LIKELY,  // that too whenever a guard holds, such as that the lanes share a row
    SHAPE_VARYING,
} ShapeKind;

typedef struct Shape {
    ShapeKind kind;
    int64_t step; // 0 unless it is linear or likely
} Shape;

typedef struct Shapes {
    const Candidate *candidate;
    Map of_values;
    Bases *bases;
} Shapes;

// It also finds which of the flow's nodes diverge, and so which are deferred.
Shapes shapes_find(const Candidate *candidate, Flow *flow);
void shapes_free(Shapes *shapes);

Shape shape_of(const Shapes *shapes, Value value);

static inline bool is_uniform(const Shapes *shapes, Value value) {
    return shape_of(shapes, value).kind == SHAPE_UNIFORM;
}

// The operand that a select is expected to give, if the two differ in step.
enum { SELECT_TRUE = 1, SELECT_FALSE };
unsigned likely_arm(const Shapes *shapes, Value select);

// ---- indices.c ----

// An `or` of operands with no bit in common is one too.
bool is_addition(Value value);
// Whether it is an addition, a subtraction or a scaling that the program promises not to overflow.
bool cannot_wrap(Value value, bool is_signed);
bool extends_i32(Value value); // to 64 bits

// `name` is that of a thread-local such as cusim_blockIdx. The axis is -1 unless `value` loads one.
bool names_built_in(Value pointer, const char *name);
int built_in_axis(const Lowering *lowering, Value value, const char *name);
// Whether they are blockIdx.x and blockDim.x.
bool is_block_start(const Lowering *lowering, Value a, Value b);

// Of a value that is not uniform: whether it is threadIdx.x or the lane, which never wrap.
bool is_small_index(Value value);
// Whether it is the lane plus a multiple of the gang's width.
bool is_aligned_index(const Shapes *shapes, Value value);

// Whether its lanes never straddle a point where 32 bits wrap.
bool extends_as_one(const Shapes *shapes, Value narrow);
// Whether its operand is made of such values by arithmetic that cannot wrap, as `is_signed` says.
bool extends_exactly(const Shapes *shapes, Value extension, bool *is_signed);

// Whether a wanted value is among the nearest of those that it is computed from.
typedef bool (*IsWanted)(const Shapes *shapes, Value value, Value detail);
bool is_computed_from(const Shapes *shapes, Value value, IsWanted is_wanted, Value detail);
// Whether it comes from data that each lane has loaded.
bool is_looked_up(const Shapes *shapes, Value address);

// In shared or local memory, where an index that is right is small.
bool is_on_chip(const Shapes *shapes, Value address);
// An index of that getelementptr, without its extension if it is on chip.
Value index_in(const Shapes *shapes, Value address, Value index);

#endif
