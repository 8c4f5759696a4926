// Finds the requests that a GPU would make for a basic block. Neighbouring accesses become one
// where their alignment is known: from their types, or in shared memory from their addresses. That
// was compared with the code that nvcc 13.0 makes for sm_90; see tests/profile/merged.cu.
#include "compiler/counting_form/counter.h"

#include "abi/matrix_abi.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/source.h"

#include <stdlib.h>
#include <string.h>

// As much of an access as its type lets a GPU move at once.
typedef struct Piece {
    Access access;
    int64_t start; // added to the terms of its run
    bool is_merged;
} Piece;

// Loads, or stores, whose addresses differ by constants, and which could all be made together.
typedef struct Run {
    Sum sum;
    Storage storage;
    bool stores;
    uint64_t alignment; // of the address that lies `aligned` past the terms
    int64_t aligned;
    List pieces;
} Run;

typedef struct Finder {
    Counter *counter;
    List runs;
    Map found;
} Finder;

static void add_access(Finder *finder, Access access) {
    *(Access *)list_add_new(map_ensure(&finder->found, access.instruction, sizeof(List)),
                            sizeof access) = access;
}

// ---- Merging ----

// A bit for each byte of the window that the piece has; 0 unless it lies within.
static uint32_t bytes_within(const Piece *piece, int64_t window, unsigned width) {
    uint64_t from = (uint64_t)piece->start - (uint64_t)window;
    unsigned size = request_size(piece->access.flags);
    return !piece->is_merged && from < width && from + size <= width ? ((1U << size) - 1) << from
                                                                     : 0;
}

// Three words are loaded as four.
static void try_to_merge(Finder *finder, const Run *run, const Piece *first, unsigned width) {
    int64_t window = first->start - (int64_t)((uint64_t)(first->start - run->aligned) % width);
    uint32_t bytes = 0;
    FOR_EACH_ITEM(const Piece *, piece, run->pieces)
        bytes |= bytes_within(piece, window, width);
    unsigned spare = !run->stores && width == WIDEST_ACCESS ? BANK_BYTES : 0;
    if (!bytes_within(first, window, width) || (unsigned)__builtin_popcount(bytes) + spare < width)
        return;
    Access whole = first->access;
    whole.offset += window - first->start;
    whole.flags = (whole.flags & ~(unsigned)REQUEST_SIZE) | width;
    add_access(finder, whole);
    FOR_EACH_ITEM(Piece *, piece, run->pieces)
        piece->is_merged |= bytes_within(piece, window, width) != 0;
}

static void finish_run(Finder *finder, Run *run) {
    bool has_bytes = false;
    FOR_EACH_ITEM(const Piece *, piece, run->pieces)
        has_bytes |= request_size(piece->access.flags) == 1;
    if (run->storage.kind == STORAGE_SHARED && run->pieces.count > 1 && !has_bytes) {
        uint64_t found = sum_alignment(finder->counter, &run->sum);
        run->aligned = found > run->alignment ? 0 : run->aligned;
        run->alignment = found > run->alignment ? found : run->alignment;
    }
    for (unsigned width = (unsigned)run->alignment; width > 1; width /= 2)
        FOR_EACH_ITEM(const Piece *, piece, run->pieces)
            if (!piece->is_merged)
                try_to_merge(finder, run, piece, width);
    FOR_EACH_ITEM(const Piece *, piece, run->pieces)
        if (!piece->is_merged)
            add_access(finder, piece->access);
    list_free_with_items(&run->pieces);
    free(run);
}

// Those that cannot be moved across an access of `next`; with none, all. Returns the run that it
// continues, or null.
static Run *finish_runs(Finder *finder, const Run *next) {
    enum { MOST_RUNS = 64, MOST_PIECES = 256 };
    Run *continued = NULL;
    size_t kept = 0, count = finder->runs.count;
    FOR_EACH_ITEM(Run *, run, finder->runs) {
        bool is_alike = next && sums_have_same_terms(&run->sum, &next->sum);
        bool conflicts = !next || (!is_alike && (run->stores || next->stores) &&
                                   storage_may_overlap(run->storage, next->storage));
        if (conflicts || count-- > MOST_RUNS || run->pieces.count >= MOST_PIECES) {
            finish_run(finder, run);
            continue;
        }
        finder->runs.items[kept++] = run;
        continued = is_alike && run->stores == next->stores ? run : continued;
    }
    finder->runs.count = kept;
    return continued;
}

static void add_bytes(Finder *finder, Value instruction, Value address, uint64_t size,
                      uint64_t alignment, bool stores) {
    Run next = {sum_of(finder->counter, address), storage_of(finder->counter, address),
                .stores = stores};
    if (next.storage.kind == STORAGE_UNCOUNTED)
        return;
    Run *run = finish_runs(finder, &next);
    if (!run)
        *(run = list_add_new(&finder->runs, sizeof next)) = next;
    alignment = alignment < WIDEST_ACCESS ? alignment : WIDEST_ACCESS;
    if (alignment > run->alignment) {
        run->alignment = alignment;
        run->aligned = next.sum.constant;
    }
    for (uint64_t done = 0, unit = alignment; done < size; done += unit) {
        while (unit > size - done)
            unit /= 2;
        Access access = {instruction, address, (int64_t)done,
                         .flags = (uint32_t)unit | (stores ? REQUEST_STORES : 0)};
        *(Piece *)list_add_new(&run->pieces, sizeof(Piece)) =
            (Piece){access, next.sum.constant + (int64_t)done, false};
    }
}

// ---- Calls ----

static void add_block_move(Finder *finder, Value call) {
    if (!LLVMIsAConstantInt(LLVMGetOperand(call, 2)))
        return; // between locals; gpu_code.c has made loops of the others
    for (int side = LLVMIsAMemSetInst(call) ? 0 : 1; side >= 0; side--)
        add_bytes(finder, call, LLVMGetOperand(call, side), constant_operand(call, 2),
                  ir_argument_alignment(call, side), side == 0);
}

static void add_atomic(Finder *finder, Value call) {
    if (!LLVMIsAConstantInt(LLVMGetOperand(call, ATOMIC_HOW)) || is_mbarrier_operation(call))
        return;
    uint64_t how = constant_operand(call, ATOMIC_HOW), op = how & 0xff;
    uint32_t size = ir_calls(call, "cusim_abi_atomic_wide")
                        ? WIDEST_ACCESS
                        : size_of_atomic((CusimAtomicType)(how >> 8 & 0xff));
    add_access(finder, (Access){call, LLVMGetOperand(call, ATOMIC_ADDRESS), 0,
                                .flags = size | (op == CUSIM_ATOMIC_LOAD    ? 0
                                                 : op == CUSIM_ATOMIC_STORE ? REQUEST_STORES
                                                                            : REQUEST_ATOMIC)});
}

static void add_element_copy(Finder *finder, Value call) {
    Value size = LLVMIsAConstantInt(LLVMGetOperand(call, COPY_SIZE));
    uint32_t flags = REQUEST_COPIES | (size ? LLVMConstIntGetZExtValue(size) : WIDEST_ACCESS);
    add_access(finder, (Access){call, LLVMGetOperand(call, COPY_FROM), 0, flags,
                                LLVMGetOperand(call, COPY_READ_SIZE)});
    add_access(finder,
               (Access){call, LLVMGetOperand(call, COPY_TO), 0, flags | REQUEST_STORES, NULL});
}

// A row of wmma's moves a tile's width at a time.
static void add_rows(Finder *finder, Value call) {
    MatrixOp op = matrix_op_of(call);
    MatrixAction action = (MatrixAction)constant_operand(call, MATRIX_ACTION);
    if (!matrix_moves(action))
        return;
    unsigned length = fragment_row_bytes(&op.a), size = TILE_ROW_BYTES * fragment_tile_words(&op.a);
    while (size > length || size > SECTOR_BYTES)
        size /= 2;
    for (unsigned offset = 0; offset < length; offset += size)
        add_access(finder, (Access){call, LLVMGetOperand(call, MATRIX_ROW), offset,
                                    .flags = size | fragment_rows(&op.a) << REQUEST_ROWS_SHIFT |
                                             (matrix_stores(action) ? REQUEST_STORES : 0)});
}

static void add_call(Finder *finder, Value call) {
    if (LLVMIsAMemIntrinsic(call)) {
        add_block_move(finder, call);
        return;
    }
    if (call_only_computes(call))
        return;
    finish_runs(finder, NULL);
    if (ir_calls_any(call, "cusim_abi_atomic"))
        add_atomic(finder, call);
    else if (ir_calls(call, "cusim_abi_copy_start") && !is_bulk_copy(call))
        add_element_copy(finder, call);
    else if (ir_calls(call, "cusim_abi_matrix"))
        add_rows(finder, call);
}

Map requests_find(Counter *counter, BasicBlock block) {
    Finder finder = {.counter = counter};
    FOR_EACH_IN_BLOCK(next, block) {
        if (LLVMIsACallInst(next)) {
            add_call(&finder, next);
        } else if (LLVMIsALoadInst(next) || LLVMIsAStoreInst(next)) {
            add_bytes(&finder, next, access_address(next),
                      LLVMStoreSizeOfType(counter->lowering->layout, access_type(next)),
                      access_alignment(next), LLVMIsAStoreInst(next));
            if (LLVMGetVolatile(next))
                finish_runs(&finder, NULL);
        }
    }
    finish_runs(&finder, NULL);
    list_free(&finder.runs);
    return finder.found;
}
