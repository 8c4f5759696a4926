// Rules out kernels that could not be inlined, before that is tried: a tree of calls can be
// exponentially larger than its functions, and so can what an inliner makes of a cycle.
#include "compiler/loops_form/candidate.h"

// Inlining folds much away, so this is well above what obstacles.c allows afterwards.
enum { MOST_INSTRUCTIONS = 100000 };

typedef struct Tree {
    size_t size; // it stops counting past the limit
    bool is_measured, recurses;
} Tree;

// A function that is passed to another may come to be called directly, so any mention counts.
static const Tree *measure(Map *trees, Value function) {
    Tree *tree = map_get(trees, function);
    if (tree)
        return tree;
    tree = allocate(1, sizeof *tree);
    map_put(trees, function, tree);
    FOR_EACH_INSTRUCTION(instruction, function) {
        tree->size++;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            Value operand = LLVMGetOperand(instruction, i);
            if (!LLVMIsAFunction(operand) ||
                !LLVMGetEnumAttributeAtIndex(operand, LLVMAttributeFunctionIndex,
                                             ir_attribute_kind("alwaysinline")))
                continue;
            const Tree *branch = measure(trees, operand);
            tree->recurses |= branch->recurses || !branch->is_measured;
            tree->size += tree->size > MOST_INSTRUCTIONS ? 0 : branch->size;
        }
    }
    tree->is_measured = true;
    return tree;
}

void survey_call_trees(const List *candidates) {
    Map trees = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        Candidate *candidate = candidates->items[i];
        const Tree *tree = measure(&trees, candidate->function);
        if (tree->recurses)
            candidate->obstacle = "it recurses";
        else if (tree->size > MOST_INSTRUCTIONS)
            candidate->obstacle = "it is too large";
        candidate_drop_if_obstructed(candidate);
    }
    map_free_with_values(&trees);
}
