// The pointer that an address was derived from, and what is known of the way from there.
#ifndef CUSIM_COMPILER_THREADS_BASES_H
#define CUSIM_COMPILER_THREADS_BASES_H

#include "compiler/ir/lowering.h"

typedef enum BaseKind {
    BASE_UNKNOWN,
    BASE_OWN, // a local, a parameter, a built-in or a constant, which cannot fault
    BASE_SHARED,
    BASE_COPY,     // of a variable; see copies.h
    BASE_VARIABLE, // one that stays among the host's
} BaseKind;

typedef struct Base {
    Value pointer; // a phi or a select, if there are several
    BaseKind kind;
    // The address is `start` plus offsets. If that is not `pointer` itself it is a phi or a select,
    // which differs from `pointer` in none of the bits below the lowest one of `steps`.
    Value start;
    uint64_t steps;
} Base;

typedef struct Bases {
    const Lowering *lowering;
    Value desk; // see guard_function
    Map of_joins;
} Bases;

Base base_find(Bases *bases, Value address);

// A power of two that divides an integer, or 0 if it is 0.
uint64_t known_factor(Value integer);

#endif
