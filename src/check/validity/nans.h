// --nans. A NaN or an infinity that an operation made has a mark in the taint of its top byte,
// which names that operation and goes wherever the byte does.
#ifndef CUSIM_CHECK_VALIDITY_NANS_H
#define CUSIM_CHECK_VALIDITY_NANS_H

#include "abi/reals.h"
#include "check/state/state.h"

// In global memory a mark becomes the first of these, so that one cause gives one finding.
enum { NAN_REPORTED = CUSIM_TAINT_MARK, FIRST_NAN_MARK };

// Whether the run has --nans.
extern bool nans_are_sought;

double nans_decode(RealKind kind, uint64_t bits);

// An operation's name is a function's, an operator, or empty for a conversion.
typedef struct RealOperation {
    const CusimSite *site;
    const char *name;
    RealKind kind;
    unsigned count;
    double result, operands[MOST_REAL_OPERANDS];
} RealOperation;

#define MATRIX_PRODUCT_NAME "matrices"

// The mark for what it has made.
uint8_t nans_originate(const Thread *thread, const RealOperation *operation);

// The greatest, so one that is yet to be reported if there is any; or 0.
uint8_t nans_mark_in(uint64_t taint);

// Reports these marks, and gives what global memory keeps of them.
uint64_t nans_reach_global(const Thread *thread, const CusimSite *store, uint64_t marks);

// The marks of what an atomic leaves in its cell, from those of the cell and of the operand.
typedef struct MarkedWord {
    uint64_t bits, marks;
} MarkedWord;

uint64_t nans_follow_atomic(const Thread *thread, const CusimSite *site, uint32_t how,
                            MarkedWord old, MarkedWord operand, uint64_t result);

#endif
