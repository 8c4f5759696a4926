// The steps that make the counting form. form.c gives their order.
#ifndef CUSIM_COMPILER_COUNTING_FORM_COUNTER_H
#define CUSIM_COMPILER_COUNTING_FORM_COUNTER_H

#include "abi/counting_abi.h"
#include "abi/matrix_abi.h"
#include "compiler/ir/ir.h"
#include "compiler/threads/bases.h"

typedef struct CountedKernel {
    Value record, entry, function, loops;
    List shared_sites;
} CountedKernel;

// Works on one function at a time.
typedef struct Counter {
    Lowering *lowering;
    const CountedKernel *kernel; // if the function is one
    Bases bases;
    List bulk_spots, spots; // as constants
    uint32_t tally_bytes;
    bool depends_on_order;
} Counter;

// The kernel whose function it is, or null.
const CountedKernel *counted_kernel_of(const Lowering *lowering, Value function);

// ---- dispatch.c ----

void call_pointers_directly(Lowering *lowering);

// ---- gpu_code.c ----

void optimize_as_for_gpu(Lowering *lowering);

// ---- storage.c ----

typedef enum StorageKind {
    STORAGE_UNKNOWN,
    STORAGE_UNCOUNTED, // locals, parameters and constants
    STORAGE_SHARED,
    STORAGE_GLOBAL
} StorageKind;

typedef struct Storage {
    StorageKind kind;
    Value object; // no other object of its kind overlaps it; null if it may be any
} Storage;

Storage storage_of(Counter *counter, Value address);
bool storage_may_overlap(Storage a, Storage b);
// Tells LLVM's alias analysis the same.
void storage_annotate(Counter *counter, Value function);

// ---- sums.c ----

enum { MOST_TERMS = 12 };

typedef struct Term {
    Value value;
    uint64_t mask; // of the bits that count
    int64_t scale;
} Term;

// An address or an index, as if nothing wrapped.
typedef struct Sum {
    int64_t constant;
    unsigned count;
    Term terms[MOST_TERMS];
} Sum;

Sum sum_of(const Counter *counter, Value value);
bool sums_have_same_terms(const Sum *a, const Sum *b);
// A power of two, up to WIDEST_ACCESS, that divides each term on a GPU.
uint64_t sum_alignment(const Counter *counter, const Sum *sum);

// ---- requests.c ----

// A request to be marked before `instruction`, at `offset` from `address`.
typedef struct Access {
    Value instruction, address;
    int64_t offset;
    uint32_t flags;
    Value size; // of what cp.async reads, or null
} Access;

// Maps each instruction of the block to a List of the Accesses that stand before it.
Map requests_find(Counter *counter, BasicBlock block);

// ---- work.c ----

bool call_only_computes(Value call);
bool is_bulk_copy(Value call);
bool is_mbarrier_operation(Value atomic);
MatrixOp matrix_op_of(Value call);

// Adds to each of `amounts`, by SpotKind, what one lane or one warp does in the instruction.
void work_add(const Lowering *lowering, Value instruction, uint32_t amounts[SPOT_KIND_COUNT]);

#endif
