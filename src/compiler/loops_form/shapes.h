// How each value of a kernel varies from lane to lane of a gang. Only active lanes count.
#ifndef CUSIM_COMPILER_LOOPS_FORM_SHAPES_H
#define CUSIM_COMPILER_LOOPS_FORM_SHAPES_H

#include "compiler/loops_form/candidate.h"
#include "compiler/loops_form/flow.h"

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
} Shapes;

// It also finds which of the flow's nodes diverge, and so which are deferred.
Shapes shapes_find(const Candidate *candidate, Flow *flow);
void shapes_free(Shapes *shapes);

Shape shape_of(const Shapes *shapes, Value value);

static inline bool is_uniform(const Shapes *shapes, Value value) {
    return shape_of(shapes, value).kind == SHAPE_UNIFORM;
}

// Of a value that is not uniform: whether it is threadIdx.x or the lane, which never wrap.
bool is_small_index(Value value);

// The operand that a select is expected to give, if the two differ in step.
enum { SELECT_TRUE = 1, SELECT_FALSE };
unsigned likely_arm(const Shapes *shapes, Value select);

// An `or` of operands with no bit in common is one too.
bool is_addition(Value instruction);

#endif
