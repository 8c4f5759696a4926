// How a kernel's threads are made into gangs: how many lanes each has, and from where.
#include "compiler/ir/loop_nest.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/shapes.h"

// ---- Kernels that see only blockIdx.x * blockDim.x + threadIdx.x ----

// The multiples of these in a value: threadIdx.x, blockIdx.x, and blockIdx.x * blockDim.x.
typedef struct Parts {
    uint64_t thread, block, start;
    bool is_bare; // it is just one of the three
} Parts;

typedef struct Joiner {
    Candidate *candidate;
    Map parts; // of the values that would change if a row ran on into the next block
    Parts sum;
    uint64_t row;
} Joiner;

static void add_parts(void *context, Value value, int64_t scale) {
    Joiner *joiner = context;
    const Parts *parts = map_get(&joiner->parts, value);
    if (parts) {
        joiner->sum.thread += parts->thread * (uint64_t)scale;
        joiner->sum.block += parts->block * (uint64_t)scale;
        joiner->sum.start += parts->start * (uint64_t)scale;
    }
}

static bool is_only_assumed(Value value) {
    FOR_EACH_USE(use, value)
        if (!ir_calls(LLVMGetUser(use), "llvm.assume"))
            return false;
    return LLVMIsAICmpInst(value);
}

static Value unextended(Value value) {
    return extends_i32(value) ? LLVMGetOperand(value, 0) : value;
}

// False if it makes other use of an operand that has parts.
static bool find_parts(Joiner *joiner, Value value) {
    const Lowering *lowering = joiner->candidate->lowering;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    Value left = LLVMGetOperand(value, 0);
    Value right = LLVMIsABinaryOperator(value) ? LLVMGetOperand(value, 1) : NULL;
    if (is_addition(value) || opcode == LLVMSub) {
        add_parts(joiner, left, 1);
        add_parts(joiner, right, opcode == LLVMSub ? -1 : 1);
    } else if (opcode == LLVMGetElementPtr) {
        add_parts(joiner, left, 1);
        offset_visit(lowering, value, add_parts, joiner);
    } else if (opcode == LLVMMul && is_block_start(lowering, unextended(left), unextended(right))) {
        joiner->sum = (Parts){.start = 1, .is_bare = true};
    } else if ((opcode == LLVMMul || opcode == LLVMShl) && LLVMIsAConstantInt(right)) {
        int64_t factor = LLVMConstIntGetSExtValue(right);
        add_parts(joiner, left,
                  opcode == LLVMMul ? factor : (int64_t)((uint64_t)1 << (factor & 63)));
    } else if (extends_i32(value)) {
        joiner->sum = *(Parts *)map_get(&joiner->parts, left);
        return joiner->sum.is_bare;
    } else {
        return is_only_assumed(value);
    }
    return true;
}

// A constant may stand for blockDim.x, which the launch must then have.
static bool is_balanced(Joiner *joiner, Parts parts) {
    if (!parts.block)
        return parts.thread == parts.start;
    uint64_t row = parts.thread ? parts.block / parts.thread : 0;
    if (parts.start || !row || row > CUSIM_GANG_BLOCK_THREADS ||
        row * parts.thread != parts.block || (joiner->row && joiner->row != row))
        return false;
    joiner->row = row;
    return true;
}

static bool follow_parts(Joiner *joiner, Value value) {
    const Lowering *lowering = joiner->candidate->lowering;
    bool has_parts = false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        Value operand = LLVMGetOperand(value, i);
        has_parts |= map_get(&joiner->parts, operand) != NULL;
        if (names_built_in(operand, "cusim_blockIdx") && !LLVMIsAGetElementPtrInst(value) &&
            built_in_axis(lowering, value, "cusim_blockIdx") < 0)
            return false;
    }
    joiner->sum = (Parts){0};
    if (built_in_axis(lowering, value, "cusim_blockIdx") == 0)
        joiner->sum = (Parts){.block = 1, .is_bare = true};
    else if (has_parts && !find_parts(joiner, value))
        return false;
    if (!is_balanced(joiner, joiner->sum))
        *(Parts *)map_ensure(&joiner->parts, value, sizeof(Parts)) = joiner->sum;
    return true;
}

static void join_blocks_if_possible(Candidate *candidate) {
    Joiner joiner = {.candidate = candidate};
    *(Parts *)map_ensure(&joiner.parts, LLVMGetParam(candidate->function, PARAMETER_X),
                         sizeof(Parts)) = (Parts){.thread = 1, .is_bare = true};
    LoopNest nest = loop_nest_find(candidate->function);
    bool can_join = true;
    FOR_EACH_ITEM(BasicBlock, block, nest.order)
        FOR_EACH_IN_BLOCK(value, block)
            can_join = can_join && follow_parts(&joiner, value);
    // A loop's phi comes before some of its operands.
    FOR_EACH_ITEM(const Loop *, loop, nest.loops)
        FOR_EACH_PHI(phi, loop->header)
            can_join = can_join && follow_parts(&joiner, phi);
    if (can_join) {
        candidate->flags |= CUSIM_LOOPS_JOINS_BLOCKS;
        candidate->joined_row = (unsigned)joiner.row;
    }
    loop_nest_free(&nest);
    map_free_with_values(&joiner.parts);
}

// ---- Width ----

// A row of a two-dimensional block is usually this long, or a multiple of it.
enum { ROW_WIDTH = 16 };

// As in row = t / 16 and column = t % 16.
static bool makes_own_rows(const Candidate *candidate) {
    FOR_EACH_USE(use, LLVMGetParam(candidate->function, PARAMETER_X)) {
        Value user = LLVMGetUser(use);
        if (LLVMGetInstructionOpcode(user) == LLVMAnd &&
            LLVMGetOperand(user, 1) == ir_i32(candidate->lowering, ROW_WIDTH - 1))
            return true;
        if (LLVMGetInstructionOpcode(user) == LLVMLShr &&
            LLVMGetOperand(user, 1) == ir_i32(candidate->lowering, __builtin_ctz(ROW_WIDTH)))
            return true;
    }
    return false;
}

// By the instructions that are in no loop within it.
static const Loop *busiest_loop(const LoopNest *nest) {
    enum { LAPS = 16 }; // that each loop is taken to make
    const Loop *busiest = NULL;
    double most = 0;
    FOR_EACH_ITEM(const Loop *, loop, nest->loops) {
        double work = 0;
        for (size_t i = loop->first; i < loop->end; i++)
            if (loop_nest_innermost(nest, nest->order.items[i]) == loop)
                FOR_EACH_IN_BLOCK(instruction, (BasicBlock)nest->order.items[i])
                    work++;
        for (const Loop *outer = loop->parent; outer; outer = outer->parent)
            work *= LAPS;
        if (work > most) {
            most = work;
            busiest = loop;
        }
    }
    return busiest;
}

// What that loop carries from lap to lap, less a couple of counters.
static uint64_t carried_bytes(const Candidate *candidate) {
    enum { COUNTERS = 2 };
    LoopNest nest = loop_nest_find(candidate->function);
    const Loop *loop = busiest_loop(&nest);
    uint64_t bytes = 0, integers = 0;
    FOR_EACH_PHI(phi, loop ? loop->header : NULL)
        if (LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMPointerTypeKind &&
            (LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMIntegerTypeKind || ++integers > COUNTERS))
            bytes += ir_size_of(candidate->lowering, LLVMTypeOf(phi));
    loop_nest_free(&nest);
    return bytes;
}

// More lanes hide more latency, for as long as a loop's values stay in registers.
static void fit_registers(Candidate *candidate) {
    enum { AVX512_ROOM = 20 * 64, OTHER_ROOM = 12 * 32 };
    bool has_avx512 = candidate->vectors == CUSIM_VECTORS_AVX512;
    uint64_t bytes = carried_bytes(candidate);
    while (candidate->width > (has_avx512 ? 16 : 8) &&
           bytes * candidate->width > (has_avx512 ? AVX512_ROOM : OTHER_ROOM))
        candidate->width /= 2;
}

static bool has_barrier(const Candidate *candidate) {
    FOR_EACH_INSTRUCTION(instruction, candidate->function)
        if (abi_call_has(instruction, CALL_WAITS))
            return true;
    return false;
}

// Usually a gang lies within one row of its block, so threadIdx.x is linear and the rest are
// uniform. But a kernel that knows its lanes needs whole warps, and if it tells rows apart, that is
// then only likely.
void choose_gangs(Candidate *candidate) {
    bool tells_rows = LLVMGetFirstUse(LLVMGetParam(candidate->function, PARAMETER_Y)) ||
                      LLVMGetFirstUse(LLVMGetParam(candidate->function, PARAMETER_Z));
    candidate->tells_rows = tells_rows;
    candidate->width = CUSIM_GANG_LANES;
    if (candidate->flags & CUSIM_LOOPS_KNOWS_LANES) {
        candidate->flags |= tells_rows ? CUSIM_LOOPS_SPANS_ROWS : 0;
        return;
    }
    if ((candidate->flags & CUSIM_LOOPS_MIXES_BLOCKS) && !has_barrier(candidate))
        join_blocks_if_possible(candidate);
    if ((tells_rows && !(candidate->flags & CUSIM_LOOPS_JOINS_BLOCKS)) || makes_own_rows(candidate))
        candidate->width = ROW_WIDTH;
    fit_registers(candidate);
}
