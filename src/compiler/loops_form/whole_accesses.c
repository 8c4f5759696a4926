// A volatile vector may be a flag and its value, as in CUB's scans, so another worker must never
// see half of one. Those of up to 8 bytes become integers, and a lane moves 16 bytes by a call.
// Runs before split_accesses.
#include "compiler/loops_form/candidate.h"

enum { WIDEST_BYTES = 16 };

static Value make_access(const Lowering *lowering, Type type, Value address, Value stored) {
    Value access = stored ? LLVMBuildStore(lowering->builder, stored, address)
                          : LLVMBuildLoad2(lowering->builder, type, address, "");
    LLVMSetVolatile(access, true);
    return ir_aligned(access, 1); // the guard has seen to its alignment
}

// Takes or gives the bytes as two words. Moves the builder.
static Value define_mover(Lowering *lowering, bool stores) {
    const char *name = stores ? "cusim.store_whole" : "cusim.load_whole";
    Value function = LLVMGetNamedFunction(lowering->device, name);
    if (function)
        return function;
    LLVMBuilderRef builder = lowering->builder;
    Type parameters[] = {lowering->pointer, lowering->i64, lowering->i64};
    Type pair = LLVMStructTypeInContext(lowering->context, parameters + 1, 2, false);
    Type vector = LLVMVectorType(lowering->i64, 2);
    function = LLVMAddFunction(
        lowering->device, name,
        LLVMFunctionType(stores ? lowering->void_type : pair, parameters, stores ? 3 : 1, false));
    ir_build_body(lowering, function);
    Value address = LLVMGetParam(function, 0);
    Value loaded = stores ? NULL : make_access(lowering, vector, address, NULL);
    Value whole = LLVMGetPoison(stores ? vector : pair);
    for (unsigned i = 0; i < 2; i++) {
        Value index = ir_i32(lowering, i);
        whole =
            stores
                ? LLVMBuildInsertElement(builder, whole, LLVMGetParam(function, 1 + i), index, "")
                : LLVMBuildInsertValue(builder, whole,
                                       LLVMBuildExtractElement(builder, loaded, index, ""), i, "");
    }
    if (stores)
        make_access(lowering, vector, address, whole);
    LLVMBuildRet(builder, stores ? NULL : whole);
    return function;
}

static Value call_mover(Lowering *lowering, Value access, Value stored) {
    LLVMBuilderRef builder = lowering->builder;
    Value mover = define_mover(lowering, stored), operands[3] = {access_address(access)};
    Type vector = LLVMVectorType(lowering->i64, 2);
    ir_build_before(lowering, access);
    Value words = stored ? LLVMBuildBitCast(builder, stored, vector, "") : LLVMGetPoison(vector);
    for (unsigned i = 0; stored && i < 2; i++)
        operands[1 + i] = LLVMBuildExtractElement(builder, words, ir_i32(lowering, i), "");
    Value call =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(mover), mover, operands, stored ? 3 : 1, "");
    for (unsigned i = 0; !stored && i < 2; i++)
        words = LLVMBuildInsertElement(builder, words, LLVMBuildExtractValue(builder, call, i, ""),
                                       ir_i32(lowering, i), "");
    return words;
}

static void keep_whole(Lowering *lowering, Value access) {
    Type type = access_type(access);
    unsigned bits = ir_bits_of(lowering, type);
    if (bits & (bits - 1) || bits > 8 * WIDEST_BYTES)
        return;
    Value stored = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : NULL, moved;
    if (bits == 8 * WIDEST_BYTES) {
        moved = call_mover(lowering, access, stored);
    } else {
        Type whole = ir_integer_like(lowering, type);
        ir_build_before(lowering, access);
        moved = make_access(lowering, whole, access_address(access),
                            stored ? LLVMBuildBitCast(lowering->builder, stored, whole, "") : NULL);
    }
    ir_replace(access, stored ? NULL : LLVMBuildBitCast(lowering->builder, moved, type, ""));
}

// Kernels that wait for nothing also read their plain data past the cache, which looks the same.
void keep_accesses_whole(Candidate *candidate) {
    unsigned ordered = ir_metadata_kind(candidate->lowering, ATOMIC_ACCESS_METADATA);
    FOR_EACH_INSTRUCTION(access, candidate->function)
        if ((LLVMIsALoadInst(access) || LLVMIsAStoreInst(access)) && LLVMGetVolatile(access) &&
            LLVMGetTypeKind(access_type(access)) == LLVMVectorTypeKind &&
            ((candidate->flags & CUSIM_LOOPS_POLLS) || LLVMGetMetadata(access, ordered)))
            keep_whole(candidate->lowering, access);
}
