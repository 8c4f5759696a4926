// The steps that only the screen form takes, after checked_form/screen.c.
//
// Once all is inlined, an access to a local is judged where it stands, so that the optimiser can
// still take the local out of memory. Each local gets a second half, in which a byte is all ones
// once its partner has been written. An access that cannot be traced to its local is left to the
// runtime, which knows of no such object, and so doubts it.
#include "abi/check_abi.h"
#include "abi/screen_abi.h"
#include "base/pages.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/ir/watch.h"
#include "compiler/loops_form/callees.h"
#include "compiler/threads/bases.h"

#include <stdlib.h>
#include <string.h>

// The name goes on with its size and the offset of its second half, which a parameter lacks.
#define LOCAL_NAME "cusim.local:"

enum { HALF_ALIGNMENT = 16, LARGEST_READ = 256, MOST_INSTRUCTIONS = 40000 };

// Taints and bases cross calls that are no more.
static void localize_passed(const Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    Value passed = LLVMGetNamedGlobal(lowering->device, "cusim_check_passed");
    if (!passed)
        return;
    Value own = ir_add_alloca(lowering, candidate->function, LLVMGlobalGetValueType(passed));
    FOR_EACH_INSTRUCTION(access, candidate->function) {
        int64_t offset;
        if ((!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access)) ||
            !address_distance(lowering, passed, access_address(access), &offset))
            continue;
        ir_build_before(lowering, access);
        LLVMSetOperand(access, LLVMIsAStoreInst(access) != NULL,
                       ir_at_offset(lowering, own, (uint64_t)offset));
    }
}

static void declare_local(const Candidate *candidate, Value call) {
    enum { ADDRESS = 1, SIZE };
    Lowering *lowering = candidate->lowering;
    Value local = LLVMIsAAllocaInst(LLVMGetOperand(call, ADDRESS));
    if (!local || !LLVMIsAConstantInt(LLVMGetOperand(call, SIZE))) {
        doubt_replace(lowering, call);
        return;
    }
    unsigned long size = constant_operand(call, SIZE);
    unsigned long half = ir_calls(call, "cusim_check_local") ? round_up(size, HALF_ALIGNMENT) : 0;
    if (half) {
        Value both = ir_aligned(
            ir_add_alloca(lowering, candidate->function, LLVMArrayType2(lowering->i8, 2 * half)),
            LLVMGetAlignment(local));
        LLVMReplaceAllUsesWith(local, both);
        ir_build_before(lowering, call);
        fill_build(lowering, local = both, 0, 2 * half);
    }
    char *name = format_text(LOCAL_NAME "%lu:%lu:", size, half);
    LLVMSetValueName(local, name);
    free(name);
    ir_replace(call, NULL);
}

// ---- Accesses to locals ----

typedef struct Life {
    Value local;
    Map marked_blocks, seen;
} Life;

// Whether the function that has the local can have returned, on some way to this instruction.
static bool may_have_ended(Life *life, Value instruction) {
    BasicBlock block = LLVMGetInstructionParent(instruction);
    for (Value at = instruction; at && map_get(&life->marked_blocks, block);
         at = LLVMGetPreviousInstruction(at))
        if (ir_calls_any(at, "llvm.lifetime.") &&
            LLVMGetOperand(at, LLVMGetNumArgOperands(at) - 1) == life->local)
            return ir_calls_any(at, "llvm.lifetime.end");
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(block))
        if (map_mark(&life->seen, LLVMGetUser(use)) && may_have_ended(life, LLVMGetUser(use)))
            return true;
    return false;
}

static bool may_dangle(Value local, Value mark) {
    Life life = {.local = local};
    FOR_EACH_USE(use, local)
        if (ir_calls_any(LLVMGetUser(use), "llvm.lifetime."))
            map_mark(&life.marked_blocks, LLVMGetInstructionParent(LLVMGetUser(use)));
    bool may = may_have_ended(&life, mark);
    map_free(&life.marked_blocks);
    map_free(&life.seen);
    return may;
}

typedef struct Sum {
    const Lowering *lowering;
    Value total;
} Sum;

static void add_index(void *context, Value index, int64_t scale) {
    Sum *sum = context;
    LLVMBuilderRef builder = sum->lowering->builder;
    Value wide = LLVMBuildIntCast2(builder, index, sum->lowering->i64, true, "");
    sum->total =
        LLVMBuildAdd(builder, sum->total,
                     LLVMBuildMul(builder, wide, ir_i64(sum->lowering, (uint64_t)scale), ""), "");
}

static Value offset_from(const Lowering *lowering, Value root, Value address) {
    Value start = ir_base_object(address);
    Sum sum = {lowering, start == root
                             ? ir_i64(lowering, 0)
                             : LLVMBuildSub(lowering->builder, ir_to_word(lowering, start),
                                            ir_to_word(lowering, root), "")};
    for (; address != start; address = LLVMGetOperand(address, 0))
        if (ir_is_offset(address))
            add_index(&sum,
                      ir_i64(lowering, (uint64_t)offset_visit(lowering, address, add_index, &sum)),
                      1);
    return sum.total;
}

typedef struct Watched {
    Value address;
    unsigned kind;
    uint64_t size, alignment;
} Watched;

static Watched watched_by(Value mark) {
    uint64_t detail = constant_operand(mark, WATCH_DETAIL);
    return (Watched){LLVMGetOperand(mark, WATCH_ADDRESS), detail & SCREEN_KIND,
                     (uint16_t)(detail >> SCREEN_SIZE_SHIFT),
                     (uint8_t)(detail >> SCREEN_MISALIGNMENT_SHIFT) + 1U};
}

static void doubt_unless_inside(Lowering *lowering, Watched access, Value root, uint64_t size) {
    LLVMBuilderRef builder = lowering->builder;
    Value offset = offset_from(lowering, root, access.address);
    uint64_t end = size >= access.size ? size - access.size + 1 : 0;
    Value remainder = LLVMBuildAnd(builder, offset, ir_i64(lowering, access.alignment - 1), "");
    doubt_build(lowering,
                LLVMBuildOr(builder,
                            LLVMBuildICmp(builder, LLVMIntUGE, offset, ir_i64(lowering, end), ""),
                            LLVMBuildIsNotNull(builder, remainder, ""), ""));
}

static void use_second_half(Lowering *lowering, Watched access, uint64_t half) {
    LLVMBuilderRef builder = lowering->builder;
    bool is_number = access.size <= sizeof(uint64_t) && !(access.size & (access.size - 1));
    uint64_t unit = is_number ? access.size : access.size % sizeof(int) ? 1 : sizeof(int);
    Type type = LLVMIntTypeInContext(lowering->context, 8 * (unsigned)unit);
    Value start = ir_at_offset(lowering, access.address, half), ones = LLVMConstAllOnes(type);
    if (access.kind == SCREEN_READ) {
        Value all = ones;
        for (uint64_t done = 0; done < access.size; done += unit) {
            Value part = LLVMBuildLoad2(builder, type, ir_at_offset(lowering, start, done), "");
            all =
                LLVMBuildAnd(builder, ir_aligned(part, is_number ? access.alignment : 1), all, "");
        }
        doubt_build(lowering, LLVMBuildICmp(builder, LLVMIntNE, all, ones, ""));
    } else if (is_number) {
        ir_aligned(LLVMBuildStore(builder, ones, start), access.alignment);
    } else {
        fill_build(lowering, start, UINT8_MAX, access.size);
    }
}

// That tag is the last to be added to a base.
static bool needs_a_space(Value mark) {
    Value base = LLVMGetOperand(mark, WATCH_BASE);
    return LLVMGetInstructionOpcode(base) == LLVMOr &&
           LLVMIsAConstantInt(LLVMGetOperand(base, 1)) &&
           constant_operand(base, 1) & CUSIM_BASE_SPACE;
}

static Value root_of(Lowering *lowering, Value pointer) {
    Bases bases = {.lowering = lowering};
    Value root = base_find(&bases, pointer).pointer;
    map_free_with_values(&bases.of_joins);
    return root;
}

// False if the mark is for the runtime.
static bool judge_in_place(Lowering *lowering, Value mark) {
    Watched access = watched_by(mark);
    Value root = root_of(lowering, access.address);
    ir_build_before(lowering, mark);
    if (ir_calls(root, "llvm.threadlocal.address.p0") && access.kind == SCREEN_READ) {
        doubt_unless_inside(lowering, access, root, sizeof(CusimDim3));
        ir_replace(mark, NULL);
        return true;
    }
    if (!LLVMIsAAllocaInst(root) || !ir_name_starts(root, LOCAL_NAME))
        return false;
    char *rest;
    uint64_t size = strtoul(ir_name(root) + strlen(LOCAL_NAME), &rest, 10);
    uint64_t half = strtoul(rest + 1, NULL, 10);
    if (access.kind == SCREEN_ATOMIC || needs_a_space(mark) ||
        access.alignment > LLVMGetAlignment(root) ||
        (access.kind == SCREEN_READ && access.size > LARGEST_READ) || may_dangle(root, mark)) {
        doubt_replace(lowering, mark);
        return true;
    }
    doubt_unless_inside(lowering, access, root, size);
    if (half)
        use_second_half(lowering, access, half);
    ir_replace(mark, NULL);
    return true;
}

// The one-thread checker must hear of a local's address that is stored, for whoever follows it
// later.
static bool lets_local_escape(Lowering *lowering, Value mark) {
    Value store = LLVMGetNextInstruction(mark);
    if (!LLVMIsAStoreInst(store))
        return false;
    Value value = LLVMGetOperand(store, 0);
    if (LLVMIsAPtrToIntInst(value))
        value = LLVMGetOperand(value, 0);
    return ir_is_pointer(LLVMTypeOf(value)) && LLVMIsAAllocaInst(root_of(lowering, value));
}

void screen_locals(Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    size_t size = 0;
    FOR_EACH_INSTRUCTION(call, candidate->function) {
        size++;
        if (ir_calls(call, "cusim_check_local") || ir_calls(call, "cusim_check_parameter"))
            declare_local(candidate, call);
        else if (ir_calls_any(call, CUSIM_CHECKED_PREFIX)) // it recurses, or is another file's
            doubt_replace(lowering, call);
    }
    if (size > MOST_INSTRUCTIONS) {
        candidate->obstacle = "it is too large";
        return;
    }
    localize_passed(candidate);
    // A local that leaves memory may have held the address of another.
    for (bool changed = true; changed;) {
        changed = false;
        ir_run_passes(lowering, lowering->device, "function(adce,sroa,early-cse,adce)");
        FOR_EACH_INSTRUCTION(mark, candidate->function)
            if (ir_calls(mark, SCREEN_WATCH_MARK))
                changed |= judge_in_place(lowering, mark);
    }
    FOR_EACH_INSTRUCTION(mark, candidate->function)
        if (ir_calls(mark, SCREEN_WATCH_MARK) && lets_local_escape(lowering, mark))
            doubt_replace(lowering, mark);
}

// ---- After the optimiser ----

static bool depends_on_order(Value function) {
    uint32_t class = 0;
    FOR_EACH_INSTRUCTION(call, function) {
        if (!abi_call_plays(call, ROLE_ATOMIC))
            continue;
        uint32_t own = screen_commuting_class((uint32_t)constant_operand(call, ATOMIC_HOW));
        if (!own || LLVMGetFirstUse(call) || (class && own != class))
            return true;
        class = own;
    }
    return false;
}

// A loop can wait only by reading memory. One that polls probably does, and is given less time.
static void count_laps(const Candidate *candidate) {
    enum { POLL_WEIGHT = 8 };
    Lowering *lowering = candidate->lowering;
    LoopNest nest = loop_nest_find(candidate->function);
    FOR_EACH_ITEM(const Loop *, loop, nest.loops) {
        uint64_t weight = 0;
        for (size_t i = loop->first; i < loop->end; i++)
            FOR_EACH_IN_BLOCK(mark, (BasicBlock)nest.order.items[i])
                if (ir_calls(mark, SCREEN_WATCH_MARK))
                    weight |= (constant_operand(mark, WATCH_DETAIL) & SCREEN_VOLATILE) ||
                                      watched_by(mark).kind == SCREEN_ATOMIC
                                  ? POLL_WEIGHT
                                  : 1;
        ir_build_before(lowering, loop_start(loop));
        if (weight)
            IR_CALL(lowering, LAP_MARK, lowering->void_type, ir_i64(lowering, weight));
    }
    loop_nest_free(&nest);
}

void screen_survey(Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    bool is_ordered = depends_on_order(candidate->function);
    candidate->flags |= is_ordered ? CUSIM_LOOPS_DEPENDS_ON_ORDER : 0;
    // The runtime must see each block begin.
    candidate->flags &= ~(unsigned)(CUSIM_LOOPS_MIXES_BLOCKS | CUSIM_LOOPS_STANDS_ALONE);
    Map slots = {0}; // by base
    FOR_EACH_INSTRUCTION(call, candidate->function) {
        if (ir_calls(call, SCREEN_WATCH_MARK)) {
            uint64_t detail = constant_operand(call, WATCH_DETAIL);
            uint64_t *slot = map_ensure(&slots, LLVMGetOperand(call, WATCH_BASE), sizeof *slot);
            *slot = *slot ?: slots.count;
            LLVMSetOperand(
                call, WATCH_DETAIL,
                ir_i64(lowering, detail | *slot % CUSIM_GANG_WINDOWS << SCREEN_SLOT_SHIFT));
        } else if ((ir_calls_any(call, DOUBT_MARK) && LLVMIsNull(LLVMGetOperand(call, 0))) ||
                   (ir_calls(call, ORDER_DOUBT_MARK) && !is_ordered)) {
            ir_replace(call, NULL);
        }
    }
    map_free_with_values(&slots);
    count_laps(candidate);
}
