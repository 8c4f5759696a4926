// Loads, stores, atomics and copies become calls that check them and then make them.
#include "compiler/checked_form/instrument.h"

#include "abi/limits.h"

#include <stdlib.h>
#include <string.h>

// How far a value is followed to see what it is for.
enum { MAX_STEPS = 8 };

// Left unused after each local, so that a small overrun is seen even by a pointer with no base.
enum { LOCAL_GAP = 32 };

void replace_later(Instrumenter *instrumenter, Value instruction, Value replacement) {
    list_add(&instrumenter->replaced, instruction);
    list_add(&instrumenter->replaced, replacement);
}

// The built-in variables and the compiler's own storage cannot be misused.
static bool is_trusted(const Instrumenter *instrumenter, Value pointer) {
    Value root = ir_base_object(pointer);
    return ir_name_starts(instrumenter->function, CUSIM_CHECKED_PREFIX ENTRY_NAME) ||
           ir_calls(root, "llvm.threadlocal.address.p0") || ir_name_starts(root, OWN_STORAGE_NAME);
}

Value check_address(Instrumenter *instrumenter, Value place, Value pointer) {
    return call_unless_zero(instrumenter->lowering, "cusim_check_address", place, (AccessTraits){0},
                            taint_of(instrumenter, pointer));
}

// Checks how the pointer was computed, and gives its base with the tags for this access.
static Value base_for(Instrumenter *instrumenter, Value access, Value pointer, Value size,
                      bool writes, Value space) {
    Lowering *lowering = instrumenter->lowering;
    pass_callers(instrumenter);
    Value tags = check_subscripts(instrumenter, access, pointer, size, writes,
                                  check_address(instrumenter, access, pointer));
    return base_with(lowering, base_with(lowering, base_of(instrumenter, pointer), tags),
                     space ?: space_tag(lowering, access, pointer));
}

static unsigned indexed_flag(Value pointer, Type type) {
    if (!LLVMIsAGetElementPtrInst(pointer))
        return 0;
    Type element = LLVMGetGEPSourceElementType(pointer);
    for (int i = 2;
         i < LLVMGetNumOperands(pointer) && LLVMGetTypeKind(element) == LLVMArrayTypeKind; i++)
        element = LLVMGetElementType(element);
    return element == type ? CUSIM_ACCESS_INDEXED : 0;
}

static bool is_for_debuggers(Value user) {
    return LLVMIsAStoreInst(user) &&
           ir_name_starts(ir_base_object(LLVMGetOperand(user, 1)), OWN_STORAGE_NAME);
}

// Whether a volatile value is a flag. What is returned or passed on may be, and is given the
// benefit of the doubt; so is what is kept as it is in shared or local memory.
static unsigned purpose_of(const Instrumenter *instrumenter, Value value, const Loop *loop,
                           bool unchanged, int steps) {
    unsigned flags = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use && steps < MAX_STEPS;
         use = LLVMGetNextUse(use)) {
        Value user = LLVMGetUser(use);
        if (is_for_debuggers(user))
            continue;
        if (LLVMIsAReturnInst(user) || (LLVMIsATerminatorInst(user) && loop &&
                                        loop_is_left_by(&instrumenter->nest, loop, user))) {
            flags |= CUSIM_ACCESS_POLLED;
        } else if (LLVMIsAStoreInst(user)) {
            Value root = ir_base_object(LLVMGetOperand(user, 1));
            bool nearby = LLVMIsAAllocaInst(root) || ir_calls(root, "cusim_abi_shared") ||
                          (LLVMIsAArgument(root) && !instrumenter->is_kernel);
            flags |= unchanged && nearby ? CUSIM_ACCESS_TESTED : 0;
        } else if (LLVMIsATerminatorInst(user) ||
                   (LLVMIsACallInst(user) && !ir_calls_any(user, "cusim_op_") &&
                    !ir_calls(user, "cusim_abi_atomic") && !ir_calls_any(user, "llvm."))) {
            flags |= CUSIM_ACCESS_TESTED;
        } else if (!LLVMIsALoadInst(user) && !ir_calls(user, "cusim_abi_atomic")) {
            bool computes = LLVMIsABinaryOperator(user) || LLVMIsACallInst(user);
            flags |= purpose_of(instrumenter, user, loop, unchanged && !computes, steps + 1);
        }
    }
    return flags;
}

static bool reaches_expectation(Value value, int phis_left) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        if (ir_calls(user, "cusim_abi_atomic") && LLVMGetOperand(user, ATOMIC_EXPECTED) == value)
            return true;
        if (LLVMIsAPHINode(user) ? phis_left && reaches_expectation(user, phis_left - 1)
                                 : only_passes_on(user) && reaches_expectation(user, phis_left))
            return true;
    }
    return false;
}

bool is_guess(Value value) {
    return reaches_expectation(value, MAX_STEPS / 2);
}

static bool is_used(Value value) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        bool passes_on = only_passes_on(user) || LLVMIsABinaryOperator(user);
        if (passes_on ? is_used(user) : !is_for_debuggers(user))
            return true;
    }
    return false;
}

static bool ends_in_stores(Value value, int phis_left) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        bool joins = LLVMIsAPHINode(user) || LLVMIsASelectInst(user);
        if (joins || only_passes_on(user)
                ? phis_left < joins || !ends_in_stores(user, phis_left - joins)
                : !LLVMIsAStoreInst(user))
            return false;
    }
    return true;
}

bool is_only_stored(Value value) {
    return ends_in_stores(value, MAX_STEPS / 2);
}

static bool is_seen_as_struct(Value object) {
    if (LLVMIsAAllocaInst(object) && !ir_is_array(LLVMGetAllocatedType(object)))
        return true;
    FOR_EACH_USE(use, object) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user)
                ? LLVMGetTypeKind(LLVMGetGEPSourceElementType(user)) == LLVMStructTypeKind ||
                      is_seen_as_struct(user)
                : LLVMIsAAddrSpaceCastInst(user) && is_seen_as_struct(user))
            return true;
    }
    return false;
}

// Of a local or shared array of its type. Bytes, and the integers of dynamic shared memory, are
// often raw storage for structs.
static bool reads_plain_element(const Lowering *lowering, Value load) {
    Value pointer = access_address(load), root = ir_base_object(pointer);
    Type type = LLVMTypeOf(load);
    if (lowering->options.from_ptx || !indexed_flag(pointer, type) || type == lowering->i8)
        return false;
    if (ir_calls(root, "cusim_abi_dynamic_shared"))
        return type == lowering->f32 || type == lowering->f64;
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        if (!ir_is_array(LLVMGetGEPSourceElementType(pointer)))
            return false;
    return (LLVMIsAAllocaInst(root) || ir_calls(root, "cusim_abi_shared")) &&
           !is_seen_as_struct(root);
}

// An access in the making. It is made a word at a time.
typedef struct Access {
    Instrumenter *instrumenter;
    Value instruction, pointer, base;
    unsigned flags;
    bool is_reinterpreted;
    Value is_discarded; // whether this thread has no use for what it loads; or null
} Access;

// Only the first word of a volatile access may wait, or it could tear.
static Value record_for(Access *access, uint64_t offset, uint64_t size, uint64_t whole) {
    uint64_t alignment = access->is_reinterpreted ? whole : LLVMGetAlignment(access->instruction);
    while (alignment > 16 || alignment > whole || offset % alignment)
        alignment /= 2;
    Lowering *lowering = access->instrumenter->lowering;
    AccessTraits traits = {NULL, size, (unsigned)alignment, access->flags};
    Value record = access_record(lowering, access->instruction, traits);
    traits.flags |= CUSIM_ACCESS_DISCARDED;
    if (access->is_discarded)
        record = LLVMBuildSelect(lowering->builder, access->is_discarded,
                                 access_record(lowering, access->instruction, traits), record, "");
    access->flags |= CUSIM_ACCESS_CONTINUES;
    return record;
}

static Value address_at(const Access *access, uint64_t offset) {
    const Lowering *lowering = access->instrumenter->lowering;
    return ir_at_offset(lowering, ir_generic(lowering, access->pointer), offset);
}

static Value put_word(const Lowering *lowering, Value whole, Value word, uint64_t offset) {
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(whole);
    word = LLVMBuildZExtOrBitCast(builder, word, type, "");
    return offset
               ? LLVMBuildOr(builder, whole,
                             LLVMBuildShl(builder, word, LLVMConstInt(type, 8 * offset, false), ""),
                             "")
               : word;
}

static Value take_word(const Lowering *lowering, Value whole, uint64_t offset) {
    if (offset)
        whole = LLVMBuildLShr(lowering->builder, whole,
                              LLVMConstInt(LLVMTypeOf(whole), 8 * offset, false), "");
    return LLVMBuildIntCast2(lowering->builder, whole, lowering->i64, false, "");
}

static Value load_at(Access *access, Type type, uint64_t offset, Value *taint, Value *known) {
    Lowering *lowering = access->instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    *taint = *known = LLVMConstNull(taint_type(lowering, type));
    if (ir_is_aggregate(type)) {
        Value value = LLVMConstNull(type);
        for (unsigned i = 0; i < ir_member_count(type); i++) {
            Value part_taint, part_known,
                part =
                    load_at(access, ir_member_type(type, i),
                            offset + ir_member_offset(lowering, type, i), &part_taint, &part_known);
            value = LLVMBuildInsertValue(builder, value, part, i, "");
            *taint = LLVMBuildInsertValue(builder, *taint, part_taint, i, "");
            *known = LLVMBuildInsertValue(builder, *known, part_known, i, "");
        }
        return value;
    }
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    Value bits = *taint;
    for (uint64_t done = 0; done < size; done += 8) {
        Value loaded =
            IR_CALL(lowering, "cusim_check_load", pair_type(lowering),
                    record_for(access, offset + done, size - done < 8 ? size - done : 8, size),
                    access->base, address_at(access, offset + done));
        bits = put_word(lowering, bits, LLVMBuildExtractValue(builder, loaded, 0, ""), done);
        *taint = put_word(lowering, *taint, LLVMBuildExtractValue(builder, loaded, 1, ""), done);
    }
    if (may_have_known_bits(type))
        *known = known_receive(lowering, *taint);
    return ir_from_word(lowering, bits, type);
}

static void store_at(Access *access, Value value, Value taint, Value known, uint64_t offset) {
    Lowering *lowering = access->instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Type type = LLVMTypeOf(value);
    if (ir_is_aggregate(type)) {
        for (unsigned i = 0; i < ir_member_count(type); i++)
            store_at(access, LLVMBuildExtractValue(builder, value, i, ""),
                     LLVMBuildExtractValue(builder, taint, i, ""),
                     LLVMBuildExtractValue(builder, known, i, ""),
                     offset + ir_member_offset(lowering, type, i));
        return;
    }
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    Value bits = size <= 8 ? ir_to_word(lowering, value)
                           : LLVMBuildBitCast(builder, value, ir_integer_like(lowering, type), "");
    if (may_have_known_bits(type))
        known_offer(lowering, known);
    for (uint64_t done = 0; done < size; done += 8)
        IR_CALL(lowering, "cusim_check_store", lowering->void_type,
                record_for(access, offset + done, size - done < 8 ? size - done : 8, size),
                access->base, address_at(access, offset + done), take_word(lowering, bits, done),
                take_word(lowering, taint, done));
}

static Access begin_access(Instrumenter *instrumenter, Value instruction) {
    Value pointer = access_address(instruction);
    Type type = access_type(instruction);
    Value base =
        base_for(instrumenter, instruction, pointer, NULL, LLVMIsAStoreInst(instruction), NULL);
    unsigned flags =
        indexed_flag(pointer, type) | (LLVMGetVolatile(instruction) ? CUSIM_ACCESS_VOLATILE : 0);
    if (LLVMGetMetadata(instruction,
                        ir_metadata_kind(instrumenter->lowering, ATOMIC_ACCESS_METADATA)))
        flags |= CUSIM_ACCESS_ATOMIC;
    // The pieces into which SROA splits a copy, of memcpy's too, promise no alignment.
    // promote_locals marks the address of every copy.
    bool is_reinterpreted = !ir_is_aggregate(type) && !strstr(ir_name(pointer), COPIED_SUFFIX) &&
                            is_reinterpreted_element(instrumenter->lowering, pointer,
                                                     ir_size_of(instrumenter->lowering, type));
    return (Access){instrumenter, instruction, pointer, base, flags, is_reinterpreted, NULL};
}

static void instrument_load(Instrumenter *instrumenter, Value load) {
    Access access = begin_access(instrumenter, load);
    if (LLVMGetVolatile(load))
        access.flags |= purpose_of(
            instrumenter, load,
            loop_nest_innermost(&instrumenter->nest, LLVMGetInstructionParent(load)), true, 0);
    if (is_guess(load))
        access.flags |= CUSIM_ACCESS_GUESS;
    if (is_only_stored(load) && reads_plain_element(instrumenter->lowering, load))
        access.flags |= CUSIM_ACCESS_NO_PADDING;
    if (replica_bits(instrumenter, load) && LLVMGetFirstUse(load) && !LLVMGetVolatile(load))
        access.is_discarded = is_replica(instrumenter->lowering, replica_bits(instrumenter, load));
    Value taint, known, value = load_at(&access, LLVMTypeOf(load), 0, &taint, &known);
    known_set(instrumenter, load, known);
    map_put(&instrumenter->taints, load, taint);
    replace_later(instrumenter, load, value);
}

static void instrument_store(Instrumenter *instrumenter, Value store) {
    Value value = LLVMGetOperand(store, 0), pointer = LLVMGetOperand(store, 1);
    // A local in memory starts unwritten in any case. SROA splits a struct's store by member.
    Value local = strstr(ir_name(pointer), ".fca.") ? ir_base_object(pointer) : pointer;
    if (!ir_name_starts(value, UNWRITTEN_NAME) || !LLVMIsAAllocaInst(local)) {
        Access access = begin_access(instrumenter, store);
        store_at(&access, value, taint_of(instrumenter, value), known_of(instrumenter, value), 0);
    }
    replace_later(instrumenter, store, NULL);
}

static void instrument_atomic(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    Value address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    Value base = base_for(instrumenter, call, address, NULL, true, NULL);
    unsigned flags = is_used(call) ? CUSIM_ACCESS_USED : 0;
    if (LLVMIsAGetElementPtrInst(address) &&
        !ir_is_aggregate(LLVMGetGEPSourceElementType(address)) &&
        LLVMGetGEPSourceElementType(address) != lowering->i8)
        flags |= CUSIM_ACCESS_INDEXED;
    Value taint = taint_of(instrumenter, LLVMGetOperand(call, ATOMIC_OPERAND));
    if (is_guess(call))
        flags |= CUSIM_ACCESS_GUESS;
    else
        taint = taint_either(lowering, taint,
                             taint_of(instrumenter, LLVMGetOperand(call, ATOMIC_EXPECTED)));
    known_offer(lowering, known_of(instrumenter, LLVMGetOperand(call, ATOMIC_OPERAND)));
    Value loaded =
        IR_CALL(lowering, "cusim_check_atomic", pair_type(lowering),
                access_record(lowering, call, (AccessTraits){.name = "an atomic", .flags = flags}),
                base, address, LLVMGetOperand(call, ATOMIC_HOW),
                LLVMGetOperand(call, ATOMIC_OPERAND), LLVMGetOperand(call, ATOMIC_EXPECTED), taint);
    map_put(&instrumenter->taints, call, LLVMBuildExtractValue(lowering->builder, loaded, 1, ""));
    known_set(instrumenter, call, known_receive(lowering, taint_of(instrumenter, call)));
    replace_later(instrumenter, call, LLVMBuildExtractValue(lowering->builder, loaded, 0, ""));
}

static void instrument_wide_atomic(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    Value address = LLVMGetOperand(call, ATOMIC_ADDRESS);
    Value base = base_for(instrumenter, call, address, NULL, true, NULL);
    IR_CALL(lowering, "cusim_check_atomic_wide", lowering->void_type,
            access_record(lowering, call,
                          (AccessTraits){.name = "an atomic", .flags = CUSIM_ACCESS_USED}),
            base, address, LLVMGetOperand(call, ATOMIC_HOW), LLVMGetOperand(call, ATOMIC_OPERAND),
            LLVMGetOperand(call, ATOMIC_EXPECTED));
    replace_later(instrumenter, call, NULL);
}

// Both the intrinsics and the C library's functions, which return their first argument.
static void instrument_block(Instrumenter *instrumenter, Value call, bool copies) {
    Lowering *lowering = instrumenter->lowering;
    Value to = LLVMGetOperand(call, 0), second = LLVMGetOperand(call, 1),
          size = LLVMGetOperand(call, 2);
    check_address(instrumenter, call, size);
    size = ir_to_word(lowering, size);
    Value write = access_record(lowering, call, (AccessTraits){0}), none = ir_i64(lowering, 0);
    Value to_base = base_for(instrumenter, call, to, size, true, none);
    if (copies) {
        Value from_base = base_for(instrumenter, call, second, size, false, NULL);
        IR_CALL(lowering, "cusim_check_copy", lowering->void_type, write,
                is_trusted(instrumenter, to) ? none : to_base, ir_generic(lowering, to),
                access_record(lowering, call, (AccessTraits){0}),
                is_trusted(instrumenter, second) ? none : from_base, ir_generic(lowering, second),
                size);
    } else {
        IR_CALL(lowering, "cusim_check_fill", lowering->void_type, write, to_base,
                ir_generic(lowering, to),
                LLVMBuildZExtOrBitCast(lowering->builder, second, lowering->i32, ""), size);
    }
    replace_later(instrumenter, call, call);
}

static void instrument_async_copy(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    Value to = LLVMGetOperand(call, COPY_TO), from = LLVMGetOperand(call, COPY_FROM);
    for (unsigned operand = COPY_TO; operand <= COPY_READ_SIZE; operand++)
        check_address(instrumenter, call, LLVMGetOperand(call, operand));
    bool is_bulk = constant_operand(call, COPY_KIND) == CUSIM_COPY_BULK;
    AccessTraits traits = {.name = "an asynchronous copy",
                           .flags = CUSIM_ACCESS_ASYNC | (is_bulk ? CUSIM_ACCESS_BULK : 0)};
    // Only cp.async is marked, and it leads to shared memory.
    Value to_space = ir_i64(lowering, mark_of(lowering, call) ? CUSIM_BASE_SHARED : 0);
    IR_CALL(lowering, "cusim_check_copy_start", lowering->void_type,
            access_record(lowering, call, traits),
            base_with(lowering, base_of(instrumenter, to), to_space), to,
            access_record(lowering, call, traits),
            base_with(lowering, base_of(instrumenter, from), space_tag(lowering, call, from)), from,
            LLVMGetOperand(call, COPY_SIZE), LLVMGetOperand(call, COPY_READ_SIZE),
            LLVMGetOperand(call, COPY_MBARRIER));
    replace_later(instrumenter, call, NULL);
}

// The checker's function takes three places instead of the site, and then the same arguments.
static void instrument_planned_copy(Instrumenter *instrumenter, Value call, const char *name) {
    enum { PLACES = 3, MOST_ARGUMENTS = 16 };
    Lowering *lowering = instrumenter->lowering;
    bool is_bulk = !(constant_operand(call, PLANNED_HOW) & CUSIM_COPY_READS_NOW);
    AccessTraits traits = {.name = "an asynchronous copy",
                           .flags = CUSIM_ACCESS_ASYNC | (is_bulk ? CUSIM_ACCESS_BULK : 0)};
    Value arguments[MOST_ARGUMENTS] = {
        access_record(lowering, call, traits), access_record(lowering, call, traits),
        access_record(lowering, call, (AccessTraits){.name = traits.name})};
    unsigned count = PLACES;
    for (unsigned i = PLANNED_HOW; i < LLVMGetNumArgOperands(call); i++) {
        check_address(instrumenter, call, LLVMGetOperand(call, i));
        arguments[count++] = LLVMGetOperand(call, i);
    }
    ir_call(lowering, name, lowering->void_type, arguments, count);
    replace_later(instrumenter, call, NULL);
}

static bool is_named(Value callee, const char *name) {
    const char *own = ir_name(callee) + (ir_name_starts(callee, "llvm.") ? strlen("llvm.") : 0);
    return strncmp(own, name, strlen(name)) == 0 && strchr(".", own[strlen(name)]);
}

bool instrument_access(Instrumenter *instrumenter, Value instruction) {
    Value callee = ir_callee(instruction);
    if (LLVMIsALoadInst(instruction)) {
        if (!is_trusted(instrumenter, LLVMGetOperand(instruction, 0)))
            instrument_load(instrumenter, instruction);
    } else if (LLVMIsAStoreInst(instruction)) {
        if (!is_trusted(instrumenter, LLVMGetOperand(instruction, 1)))
            instrument_store(instrumenter, instruction);
    } else if (ir_calls(instruction, "cusim_abi_atomic")) {
        instrument_atomic(instrumenter, instruction);
    } else if (abi_call_plays(instruction, ROLE_FETCHES)) {
        pass_callers(instrumenter);
        instrument_fetch(instrumenter, instruction);
    } else if (ir_calls(instruction, "cusim_abi_atomic_wide")) {
        instrument_wide_atomic(instrumenter, instruction);
    } else if (ir_calls(instruction, "cusim_abi_copy_start")) {
        instrument_async_copy(instrumenter, instruction);
    } else if (abi_call_plays(instruction, ROLE_MATRIX) ||
               abi_call_plays(instruction, ROLE_MATRIX_WORD)) {
        if (abi_call_plays(instruction, ROLE_MATRIX))
            pass_callers(instrumenter);
        instrument_matrix_call(instrumenter, instruction);
    } else if (ir_calls(instruction, "cusim_abi_copy_bulk")) {
        instrument_planned_copy(instrumenter, instruction, "cusim_check_copy_bulk");
    } else if (ir_calls(instruction, "cusim_abi_copy_tensor")) {
        instrument_planned_copy(instrumenter, instruction, "cusim_check_copy_tensor");
    } else if (callee && (is_named(callee, "memcpy") || is_named(callee, "memmove") ||
                          is_named(callee, "memset"))) {
        instrument_block(instrumenter, instruction, !is_named(callee, "memset"));
    } else {
        return false;
    }
    return true;
}

void declare_local(Instrumenter *instrumenter, Value alloca) {
    Lowering *lowering = instrumenter->lowering;
    char *name = format_text("%.*s", local_name_length(alloca), ir_name(alloca));
    Value size =
        LLVMBuildMul(lowering->builder, ir_to_word(lowering, LLVMGetOperand(alloca, 0)),
                     ir_i64(lowering, ir_size_of(lowering, LLVMGetAllocatedType(alloca))), "");
    IR_CALL(lowering, "cusim_check_local", lowering->void_type,
            access_record(lowering, alloca, (AccessTraits){.name = name}), alloca, size);
    free(name);
    if (!LLVMIsAConstantInt(size))
        return;
    LLVMPositionBuilderBefore(lowering->builder, alloca);
    Value padded = LLVMBuildAlloca(
        lowering->builder, LLVMArrayType2(lowering->i8, LLVMConstIntGetZExtValue(size) + LOCAL_GAP),
        "");
    // nvcc aligns a local as its uses need, or keeps it in registers.
    unsigned alignment = LLVMGetAlignment(alloca);
    while (alignment < WIDEST_ACCESS && 2ull * alignment <= LLVMConstIntGetZExtValue(size))
        alignment *= 2;
    LLVMSetAlignment(padded, alignment);
    replace_later(instrumenter, alloca, padded);
}
