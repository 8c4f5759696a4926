// Instructions that stay scalar: made once for the gang, or once for each active lane in turn.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"
#include "compiler/threads/guard.h"

#include <stdlib.h>

static Value insert_copy(Widener *widener, Value old, const Value *operands) {
    Value copy = LLVMInstructionClone(old);
    for (int i = 0; i < LLVMGetNumOperands(old); i++)
        LLVMSetOperand(copy, (unsigned)i, operands[i]);
    LLVMInsertIntoBuilder(widener->builder, copy);
    return copy;
}

void copy_once(Widener *widener, Value old) {
    unsigned count = (unsigned)LLVMGetNumOperands(old);
    Value *operands = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++)
        operands[i] = scalar_of(widener, LLVMGetOperand(old, i));
    value_define(widener, old, PART_SCALAR, insert_copy(widener, old, operands));
    free(operands);
}

// A vector is taken apart and put together in memory, where integers of odd sizes would be packed.
static Type cell_type(const Widener *widener, Type type) {
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return type;
    return LLVMIntTypeInContext(widener->lowering->context,
                                8 * (unsigned)ir_size_of(widener->lowering, type));
}

// They are used again for the next instruction, or a long kernel would overflow its stack.
static Value take_cells(Widener *widener, Type type) {
    enum { ALIGNMENT = 32 };
    List *all = &widener->cells;
    Type wanted = wide_type(widener, cell_type(widener, type));
    size_t found = widener->cells_taken;
    while (found < all->count && LLVMGetAllocatedType(all->items[found]) != wanted)
        found++;
    if (found == all->count)
        list_add(all, ir_add_alloca(widener->lowering, widener->candidate->function, wanted));
    Value cells = all->items[found];
    all->items[found] = all->items[widener->cells_taken];
    all->items[widener->cells_taken++] = cells;
    LLVMSetAlignment(cells, ALIGNMENT);
    LLVMSetValueName(cells, SCRATCH_NAME);
    return cells;
}

static Value cell_of(Widener *widener, Value cells, Type type, Value lane) {
    return BUILD(widener, GEP2, cell_type(widener, type), cells, &lane, 1);
}

static Value spill(Widener *widener, Value old) {
    Type type = LLVMTypeOf(old);
    Value cells = take_cells(widener, type);
    Value vector =
        BUILD(widener, ZExtOrBitCast, vector_of(widener, old), LLVMGetAllocatedType(cells));
    put_on_desk(widener, vector, cells);
    return cells;
}

static Value read_cell(Widener *widener, Value cells, Type type, Value lane) {
    return BUILD(
        widener, TruncOrBitCast,
        BUILD(widener, Load2, cell_type(widener, type), cell_of(widener, cells, type, lane)), type);
}

// Of a result, or of each member of one that is a struct.
typedef struct Results {
    Type types[MOST_RESULTS];
    Value cells[MOST_RESULTS];
    unsigned count;
} Results;

static Results add_results(Widener *widener, Value old) {
    Results results = {0};
    Type type = LLVMTypeOf(old);
    if (!LLVMGetFirstUse(old))
        return results;
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    results.count = is_struct ? LLVMCountStructElementTypes(type) : 1;
    for (unsigned i = 0; i < results.count; i++) {
        results.types[i] = is_struct ? LLVMStructGetTypeAtIndex(type, i) : type;
        results.cells[i] = take_cells(widener, results.types[i]);
    }
    return results;
}

static void write_results(Widener *widener, const Results *results, Value result, Value lane) {
    for (unsigned i = 0; i < results->count; i++) {
        Type type = results->types[i];
        Value member =
            type == LLVMTypeOf(result) ? result : BUILD(widener, ExtractValue, result, i);
        LLVMBuildStore(widener->builder,
                       BUILD(widener, ZExtOrBitCast, member, cell_type(widener, type)),
                       cell_of(widener, results->cells[i], type, lane));
    }
}

static Value read_results(Widener *widener, const Results *results, Type whole_type) {
    Value whole = LLVMGetPoison(wide_type(widener, whole_type));
    for (unsigned i = 0; i < results->count; i++) {
        Value cells = results->cells[i];
        Value member = BUILD(widener, Load2, LLVMGetAllocatedType(cells), cells);
        LLVMSetAlignment(member, LLVMGetAlignment(cells));
        member = BUILD(widener, TruncOrBitCast, member, wide_type(widener, results->types[i]));
        whole = results->types[i] == whole_type ? member
                                                : BUILD(widener, InsertValue, whole, member, i);
    }
    return whole;
}

// The runtime must know the thread, to serve it or to name it in a fault.
static bool needs_thread(Value old) {
    if (!LLVMIsACallInst(old) || ir_calls_any(old, LANE_LOOP_NAME))
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(old); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(old, i))))
            return true;
    return callee_role(old) == ROLE_SERVES;
}

// Every lane that fails an assertion prints.
static Value make_for_lane(Widener *widener, Value old, Value *operands, Value lane) {
    Lowering *lowering = widener->lowering;
    if (needs_thread(old))
        IR_CALL(lowering, "cusim_abi_gang_enter", lowering->void_type, desk_of(widener), lane);
    if (ir_calls(old, "cusim_abi_assert_fail"))
        return ir_call(lowering, "cusim_abi_gang_assert_fail", lowering->void_type, operands,
                       LLVMGetNumArgOperands(old));
    if (ir_calls(old, GUARD_MARK))
        return ir_call(lowering, "cusim_abi_access", lowering->pointer, operands, GUARD_SUSPECT);
    return insert_copy(widener, old, operands);
}

void repeat_for_lanes(Widener *widener, Value old) {
    unsigned count = (unsigned)LLVMGetNumOperands(old);
    Value *operands = allocate(count, sizeof(Value));
    for (unsigned i = 0; i < count; i++) {
        Value operand = LLVMGetOperand(old, i);
        operands[i] = is_uniform(&widener->shapes, operand) ? scalar_of(widener, operand)
                                                            : spill(widener, operand);
    }
    Results results = add_results(widener, old);

    BasicBlock before = LLVMGetInsertBlock(widener->builder), lap = new_block(widener);
    BasicBlock after = new_block(widener);
    LLVMBuildBr(widener->builder, lap);
    build_at(widener, lap);
    Value left = BUILD(widener, Phi, widener->lowering->i32), lane = lowest_lane(widener, left);
    for (unsigned i = 0; i < count; i++) {
        Value operand = LLVMGetOperand(old, i);
        if (!is_uniform(&widener->shapes, operand))
            operands[i] = read_cell(widener, operands[i], LLVMTypeOf(operand), lane);
    }
    write_results(widener, &results, make_for_lane(widener, old, operands, lane), lane);
    Value rest = BUILD(widener, And, left, BUILD(widener, Sub, left, ir_i32(widener->lowering, 1)));
    LLVMAddIncoming(left, (Value[]){widener->active, rest}, (BasicBlock[]){before, lap}, 2);
    branch(widener, BUILD(widener, IsNotNull, rest), ODDS_EVEN, lap, after);

    build_at(widener, after);
    if (results.count)
        value_define(widener, old, PART_VECTOR, read_results(widener, &results, LLVMTypeOf(old)));
    widener->cells_taken = 0;
    widener->noted = NULL;
    free(operands);
}

// Lanes that are suspect for one reason, which is then their base, are judged by the first of them.
void widen_guard(Widener *widener, Value mark) {
    Value suspect = LLVMGetOperand(mark, GUARD_SUSPECT), active = widener->active;
    bool is_alike = is_uniform(&widener->shapes, suspect);
    Value lanes = is_alike ? NULL : lanes_where(widener, suspect);
    BasicBlock rare = new_block(widener), after = new_block(widener);
    Value any = is_alike ? scalar_of(widener, suspect) : BUILD(widener, IsNotNull, lanes);
    branch(widener, BUILD(widener, Freeze, any), ODDS_UNLIKELY, rare, after);
    build_at(widener, rare);
    if (is_alike) {
        Value operands[GUARD_SUSPECT], lane = lowest_lane(widener, active);
        for (unsigned i = 0; i < GUARD_SUSPECT; i++)
            operands[i] = value_in_lane(widener, LLVMGetOperand(mark, i), lane);
        make_for_lane(widener, mark, operands, lane);
    } else {
        widener->active = lanes;
        repeat_for_lanes(widener, mark);
        widener->active = active;
    }
    LLVMBuildBr(widener->builder, after);
    build_at(widener, after);
}
