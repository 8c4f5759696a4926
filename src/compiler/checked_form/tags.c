// Puts into bases the tags that say what a pointer has promised; check_abi.h lists them.
#include "compiler/checked_form/instrument.h"

#include <stdlib.h>
#include <string.h>

// Names of `freeze` instructions that pass a pointer on. The second goes on with a number for the
// call and the parameter's name, each ended by a colon.
#define CACHED_NAME "cusim.cached"
#define RESTRICT_NAME "cusim.restrict:"

Value base_with(const Lowering *lowering, Value base, Value tags) {
    if (LLVMIsNull(base) || LLVMIsNull(tags))
        return LLVMIsNull(base) ? tags : base;
    return LLVMBuildOr(lowering->builder, base, tags, "");
}

Value space_tag(const Lowering *lowering, Value access, Value pointer) {
    uint64_t mark = ir_name_starts(ir_base_object(pointer), CACHED_NAME)
                        ? MARK_CACHED
                        : mark_of(lowering, access);
    return ir_i64(lowering, mark <= MARK_CACHED ? mark << CUSIM_BASE_SPACE_SHIFT : 0);
}

// ---- Kernels ----

static bool is_pointer_parameter(Value kernel, unsigned index) {
    return ir_is_pointer(LLVMTypeOf(LLVMGetParam(kernel, index))) &&
           !ir_attribute(kernel, index + 1, "byval");
}

static bool is_restricted(Value kernel, unsigned index) {
    return LLVMGetStringAttributeAtIndex(kernel, index + 1, RESTRICT_ATTRIBUTE,
                                         strlen(RESTRICT_ATTRIBUTE));
}

void tag_kernel_parameters(Instrumenter *instrumenter) {
    Lowering *lowering = instrumenter->lowering;
    Value kernel = instrumenter->function;
    bool any = false;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        any |= is_restricted(kernel, i);
    uint64_t number = 0;
    for (unsigned i = 0; any && i < LLVMCountParams(kernel); i++) {
        if (!is_pointer_parameter(kernel, i) || ++number >= CUSIM_BASE_NUMBERS)
            continue;
        Value parameter = LLVMGetParam(kernel, i);
        uint64_t tags = number << CUSIM_BASE_PARAMETER_SHIFT |
                        (is_restricted(kernel, i) ? CUSIM_BASE_RESTRICT : 0);
        Value base = base_with(lowering, base_of(instrumenter, parameter), ir_i64(lowering, tags));
        map_put(&instrumenter->bases, parameter, base);
        IR_CALL(lowering, "cusim_check_pointer_parameter", lowering->void_type,
                access_record(lowering, kernel, (AccessTraits){.name = ir_name(parameter)}), base);
    }
}

// ---- Before variables are promoted, which would lose these marks ----

static void pass_through(Lowering *lowering, Value user, unsigned operand, const char *name) {
    LLVMSetOperand(user, operand,
                   LLVMBuildFreeze(lowering->builder, LLVMGetOperand(user, operand), name));
}

// Each call's pointers are passed on in a row.
static void keep_restricted(Lowering *lowering, Value first) {
    static unsigned calls;
    calls++;
    for (Value store = first; store; store = LLVMGetNextInstruction(store)) {
        if (store != first && mark_of(lowering, store) == MARK_FIRST_RESTRICT)
            return;
        if (store != first && mark_of(lowering, store) != MARK_RESTRICT)
            continue;
        const char *variable = ir_name(LLVMGetOperand(store, 1));
        char *name =
            format_text(RESTRICT_NAME "%u:%.*s:", calls, (int)strcspn(variable, "."), variable);
        pass_through(lowering, store, 0, name);
        free(name);
    }
}

void keep_promises(Lowering *lowering, Value instruction) {
    Mark mark = mark_of(lowering, instruction);
    if (mark == MARK_FIRST_RESTRICT) {
        ir_build_before(lowering, instruction);
        keep_restricted(lowering, instruction);
    } else if (mark == MARK_CACHED && LLVMIsAMemIntrinsic(instruction)) {
        ir_build_before(lowering, instruction);
        pass_through(lowering, instruction, 1, CACHED_NAME);
    }
}

// ---- Device functions ----

static bool may_be_written_through(Value pointer, Map *seen) {
    if (!map_mark(seen, pointer))
        return false;
    FOR_EACH_USE(use, pointer) {
        Value user = LLVMGetUser(use);
        bool derives = LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) ||
                       LLVMIsASelectInst(user) || LLVMIsAFreezeInst(user);
        bool reads = LLVMIsALoadInst(user) || LLVMIsACmpInst(user) ||
                     (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) != pointer);
        if (derives ? may_be_written_through(user, seen) : !reads)
            return true;
    }
    return false;
}

static Value address_in_base(const Instrumenter *instrumenter, Value pointer) {
    return LLVMBuildAnd(instrumenter->lowering->builder, base_of(instrumenter, pointer),
                        ir_i64(instrumenter->lowering, CUSIM_BASE_ADDRESS), "");
}

// Whether two of them were derived from one pointer, and one of those may write.
static Value may_meet(const Instrumenter *instrumenter, const List *pointers) {
    const Lowering *lowering = instrumenter->lowering;
    Value meet = LLVMConstNull(lowering->i1);
    FOR_EACH_ITEM(Value, writer, *pointers) {
        Map seen = {0};
        bool writes = may_be_written_through(writer, &seen);
        map_free(&seen);
        FOR_EACH_ITEM(Value, other, *pointers)
            if (writes && other != writer)
                meet = base_with(lowering, meet,
                                 LLVMBuildICmp(lowering->builder, LLVMIntEQ,
                                               address_in_base(instrumenter, writer),
                                               address_in_base(instrumenter, other), ""));
    }
    return meet;
}

static void tag_call(Instrumenter *instrumenter, const List *pointers, size_t name_offset) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value meet = may_meet(instrumenter, pointers);
    if (LLVMIsNull(meet))
        return;
    Value kept = LLVMBuildSelect(builder, meet, ir_i64(lowering, ~CUSIM_BASE_CALL),
                                 LLVMConstAllOnes(lowering->i64), "");
    FOR_EACH_ITEM(Value, pointer, *pointers) {
        const char *rest = ir_name(pointer) + name_offset;
        char *name = format_text("%.*s", (int)strcspn(rest, ":"), rest);
        Value tag = CALL_IF(lowering, meet, "cusim_check_restrict", lowering->i64,
                            access_record(lowering, pointer, (AccessTraits){.name = name}),
                            ir_i32(lowering, pointer_at == 0));
        free(name);
        map_put(&instrumenter->bases, pointer,
                base_with(lowering, LLVMBuildAnd(builder, base_of(instrumenter, pointer), kept, ""),
                          tag));
    }
}

bool tag_passed_pointer(Instrumenter *instrumenter, Value freeze) {
    bool is_cached = ir_name_starts(freeze, CACHED_NAME);
    if (!is_cached && !ir_name_starts(freeze, RESTRICT_NAME))
        return false;
    replace_later(instrumenter, freeze, freeze);
    if (map_get(&instrumenter->bases, freeze))
        return true;
    const char *name = ir_name(freeze);
    size_t length = is_cached ? 0 : (size_t)(strchr(name + strlen(RESTRICT_NAME), ':') + 1 - name);
    List pointers = {0};
    for (Value next = freeze; next == freeze || (length && !strncmp(ir_name(next), name, length));
         next = LLVMGetNextInstruction(next)) {
        list_add(&pointers, next);
        map_put(&instrumenter->bases, next, base_of(instrumenter, LLVMGetOperand(next, 0)));
    }
    if (pointers.count > 1)
        tag_call(instrumenter, &pointers, length);
    list_free(&pointers);
    return true;
}
