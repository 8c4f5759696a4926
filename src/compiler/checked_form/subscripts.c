// Checks that each subscript stays in its row or its member.
//
// A pointer into a row may go anywhere in the whole array, as programs flatten those on purpose.
// One into a member must stay there, unless it is cast. So a parameter, a result or a phi that such
// a pointer can reach is a *cursor*: it travels with its position in the member.
#include "compiler/checked_form/instrument.h"

static bool is_arithmetic(Value pointer) {
    return LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 2;
}

// The type of the elements, if it is a subscript of a member; or null.
static Type member_element(const Lowering *lowering, Value pointer) {
    Mark mark = mark_of(lowering, pointer);
    return mark == MARK_MEMBER || mark == MARK_FIRST_MEMBER
               ? LLVMGetElementType(LLVMGetGEPSourceElementType(pointer))
               : NULL;
}

// ---- Cursors ----

// The parameter that a use is the argument for, if all its function's callers are known.
static Value parameter_for(LLVMUseRef use) {
    Value call = LLVMGetUser(use), callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee) || LLVMGetLinkage(callee) != LLVMInternalLinkage)
        return NULL;
    for (unsigned i = 0; i < LLVMCountParams(callee) && i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetOperandUse(call, i) == use)
            return LLVMGetParam(callee, i);
    return NULL;
}

static void spread(Map *cursors, Value pointer, Type element) {
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use), cursor = LLVMIsAPHINode(user) ?: parameter_for(use);
        if (LLVMIsAFunction(pointer)) // which stands for its result
            cursor = ir_is_callee_use(use) ? user : NULL;
        else if (LLVMIsAReturnInst(user) &&
                 LLVMGetLinkage(ir_function_of(user)) == LLVMInternalLinkage)
            cursor = ir_function_of(user);
        if (is_arithmetic(user) && LLVMGetGEPSourceElementType(user) == element)
            spread(cursors, user, element);
        if (cursor && !map_get(cursors, cursor)) {
            map_put(cursors, cursor, element);
            spread(cursors, cursor, element);
        }
    }
}

Map find_cursors(const Lowering *lowering) {
    Map cursors = {0};
    FOR_EACH_FUNCTION(function, lowering->device)
        FOR_EACH_INSTRUCTION(pointer, function)
            if (LLVMIsAGetElementPtrInst(pointer) && member_element(lowering, pointer))
                spread(&cursors, pointer, member_element(lowering, pointer));
    return cursors;
}

static Value widened(const Lowering *lowering, Value index) {
    return LLVMBuildIntCast2(lowering->builder, index, lowering->i64, true, "");
}

static Position position_in_array(const Lowering *lowering, Value subscript) {
    return (Position){
        widened(lowering, LLVMGetOperand(subscript, 2)),
        ir_i64(lowering, LLVMGetArrayLength2(LLVMGetGEPSourceElementType(subscript)))};
}

// With a null length if it is in no member of such elements.
static Position find_position(const Instrumenter *instrumenter, Value pointer, Type element) {
    enum { MOST_STEPS = 16 };
    const Lowering *lowering = instrumenter->lowering;
    Value steps[MOST_STEPS];
    unsigned count = 0;
    for (; count < MOST_STEPS && is_arithmetic(pointer) &&
           LLVMGetGEPSourceElementType(pointer) == element;
         pointer = LLVMGetOperand(pointer, 0))
        steps[count++] = LLVMGetOperand(pointer, 1);
    const Position *carried = map_get(&instrumenter->positions, pointer);
    Position position = {0};
    if (carried && map_get(instrumenter->cursors, pointer) == element)
        position = *carried;
    else if (member_element(lowering, pointer) == element)
        position = position_in_array(lowering, pointer);
    while (position.length && count)
        position.index =
            LLVMBuildAdd(lowering->builder, position.index, widened(lowering, steps[--count]), "");
    return position;
}

Position position_nowhere(const Lowering *lowering) {
    return (Position){ir_i64(lowering, 1ULL << 62), ir_i64(lowering, UINT64_MAX)};
}

Position position_for(const Instrumenter *instrumenter, Value cursor, Value pointer) {
    Position position =
        find_position(instrumenter, pointer, map_get(instrumenter->cursors, cursor));
    return position.length ? position : position_nowhere(instrumenter->lowering);
}

void position_set(Instrumenter *instrumenter, Value cursor, Position position) {
    *(Position *)map_ensure(&instrumenter->positions, cursor, sizeof position) = position;
}

void position_complete_phi(const Instrumenter *instrumenter, Value phi) {
    const Position *own = map_get(&instrumenter->positions, phi);
    Map incoming = {0}; // a block that comes twice must bring one value
    for (unsigned i = 0; own && i < LLVMCountIncoming(phi); i++) {
        BasicBlock from = LLVMGetIncomingBlock(phi, i);
        Position *position = map_ensure(&incoming, from, sizeof *position);
        ir_build_before(instrumenter->lowering, LLVMGetBasicBlockTerminator(from));
        if (!position->length)
            *position = position_for(instrumenter, phi, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(own->index, &position->index, &from, 1);
        LLVMAddIncoming(own->length, &position->length, &from, 1);
    }
    map_free_with_values(&incoming);
}

// ---- Accesses ----

// Programs move a short member and its neighbour as one vector, and reach a whole struct through
// its first member.
static bool may_span_members(const Lowering *lowering, Value pointer, Value size) {
    while (is_arithmetic(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    while (LLVMIsAFreezeInst(size))
        size = LLVMGetOperand(size, 0);
    if (!member_element(lowering, pointer))
        return true;
    uint64_t bytes = LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 0;
    Value member = LLVMIsAGetElementPtrInst(LLVMGetOperand(pointer, 0));
    uint64_t whole = member ? ir_size_of(lowering, LLVMGetGEPSourceElementType(member)) : 1;
    return bytes == 8 || bytes == 16 ||
           (mark_of(lowering, pointer) == MARK_FIRST_MEMBER && bytes >= whole);
}

// The last element of a copy or a fill, if its first is inside.
static Value last_index(const Lowering *lowering, Position first, Type element, Value size) {
    LLVMBuilderRef builder = lowering->builder;
    Value more = LLVMBuildUDiv(builder, LLVMBuildSub(builder, size, ir_i64(lowering, 1), ""),
                               ir_i64(lowering, ir_size_of(lowering, element)), "");
    return LLVMBuildSelect(builder,
                           LLVMBuildICmp(builder, LLVMIntULT, first.index, first.length, ""),
                           LLVMBuildAdd(builder, first.index, more, ""), first.index, "");
}

static Type element_at(const Instrumenter *instrumenter, Value pointer) {
    if (is_arithmetic(pointer))
        return LLVMGetGEPSourceElementType(pointer);
    return member_element(instrumenter->lowering, pointer)
               ?: map_get(instrumenter->cursors, pointer);
}

Value check_subscripts(const Instrumenter *instrumenter, Value access, Value pointer, Value size,
                       bool writes, Value excuse) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    for (Value part = pointer;; part = LLVMGetOperand(part, 0)) {
        bool is_row = mark_of(lowering, part) == MARK_ROW;
        Type element = element_at(instrumenter, part);
        Position at = is_row    ? position_in_array(lowering, part)
                      : element ? find_position(instrumenter, part, element)
                                : (Position){0};
        if (at.length && size && part == pointer && !may_span_members(lowering, part, size))
            at.index = last_index(lowering, at, element, size);
        Value outside =
            at.length ? LLVMBuildICmp(builder, LLVMIntUGE, at.index, at.length, "") : NULL;
        if (outside && !LLVMIsNull(outside)) {
            if (size)
                outside = LLVMBuildAnd(builder, outside, LLVMBuildIsNotNull(builder, size, ""), "");
            Value place =
                access_record(lowering, access, (AccessTraits){.name = writes ? "write" : "read"});
            excuse =
                base_with(lowering, excuse,
                          CALL_IF(lowering, outside,
                                  is_row ? "cusim_check_row_overrun" : "cusim_check_member_overrun",
                                  lowering->i64, place, at.index, at.length, excuse));
        }
        if (!LLVMIsAGetElementPtrInst(part) || is_arithmetic(part))
            return excuse;
    }
}
