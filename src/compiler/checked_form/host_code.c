// Gives each host function that has events a second body, which tells the checker of them, so an
// unchecked run pays one test for each call. clang has optimised the host code by now.
//
// Under -G, where a debugger must find variables in a checked run too, and in a function that
// cannot be copied, each event has a test of its own instead.
#include "compiler/checked_form/host_code.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <string.h>

static void branch_if_watched(const Lowering *lowering, BasicBlock checked, BasicBlock plain) {
    static const char name[] = "cusim_check_host_is_watched", weights[] = "branch_weights";
    Value flag = LLVMGetNamedGlobal(lowering->host, name)
                     ?: LLVMAddGlobal(lowering->host, lowering->i8, name);
    Value is_watched = LLVMBuildLoad2(lowering->builder, lowering->i8, flag, "");
    Value branch = LLVMBuildCondBr(
        lowering->builder, LLVMBuildIsNotNull(lowering->builder, is_watched, ""), checked, plain);
    Value fields[] = {LLVMMDStringInContext(lowering->context, weights, strlen(weights)),
                      ir_i32(lowering, 1), ir_i32(lowering, 1 << 20)};
    LLVMSetMetadata(branch, ir_metadata_kind(lowering, "prof"),
                    LLVMMDNodeInContext(lowering->context, fields, COUNT_OF(fields)));
}

static Value define_guarded(const Lowering *lowering, Value hook) {
    Type type = LLVMGlobalGetValueType(hook);
    Value guarded = LLVMAddFunction(lowering->host, "cusim.tell", type), arguments[3];
    ir_add_attribute(lowering, guarded, "alwaysinline", 0);
    ir_build_body(lowering, guarded);
    BasicBlock tell = LLVMAppendBasicBlockInContext(lowering->context, guarded, "");
    BasicBlock done = LLVMAppendBasicBlockInContext(lowering->context, guarded, "");
    branch_if_watched(lowering, tell, done);
    LLVMPositionBuilderAtEnd(lowering->builder, tell);
    LLVMGetParams(guarded, arguments);
    LLVMBuildCall2(lowering->builder, type, hook, arguments, COUNT_OF(arguments), "");
    LLVMBuildBr(lowering->builder, done);
    LLVMPositionBuilderAtEnd(lowering->builder, done);
    LLVMBuildRetVoid(lowering->builder);
    return guarded;
}

// Assembly may define labels.
static bool can_be_copied(Value function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (ir_is_asm(instruction) || LLVMIsAIndirectBrInst(instruction) ||
            LLVMIsACallBrInst(instruction))
            return false;
    return true;
}

// As if the function were inlined in itself. In one scope, gdb would break at only the first copy
// of a line.
static LLVMMetadataRef place_in_copy(const Lowering *lowering, LLVMMetadataRef place,
                                     Value function) {
    if (!place)
        return LLVMDIBuilderCreateDebugLocation(lowering->context, 0, 0,
                                                LLVMGetSubprogram(function), NULL);
    return LLVMDIBuilderCreateDebugLocation(
        lowering->context, LLVMDILocationGetLine(place), LLVMDILocationGetColumn(place),
        LLVMDILocationGetScope(place),
        place_in_copy(lowering, LLVMDILocationGetInlinedAt(place), function));
}

static Value copy_instruction(const Lowering *lowering, Value original, Value function) {
    if (LLVMIsAPHINode(original))
        return LLVMBuildPhi(lowering->builder, LLVMTypeOf(original), "");
    Value copy = LLVMInstructionClone(original);
    LLVMInsertIntoBuilder(lowering->builder, copy);
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(original);
    if (place && LLVMGetSubprogram(function))
        LLVMInstructionSetDebugLoc(copy, place_in_copy(lowering, place, function));
    return copy;
}

static void connect_copy(const Map *copies, Value original) {
    Value copy = map_get(copies, original);
    for (int i = 0; i < LLVMGetNumOperands(original); i++) {
        Value operand = map_get(copies, LLVMGetOperand(original, i));
        if (LLVMIsAPHINode(original)) {
            BasicBlock from = LLVMValueAsBasicBlock(
                map_get(copies, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(original, i))));
            LLVMAddIncoming(copy, &(Value){operand ?: LLVMGetOperand(original, i)}, &from, 1);
        } else if (operand) {
            LLVMSetOperand(copy, i, operand);
        }
    }
}

// Returns the first block of the copy. The two bodies share their frame.
static BasicBlock add_second_body(const Lowering *lowering, Value function) {
    BasicBlock plain = LLVMGetFirstBasicBlock(function), last = LLVMGetLastBasicBlock(function);
    BasicBlock entry = LLVMInsertBasicBlockInContext(lowering->context, plain, "");
    LLVMPositionBuilderAtEnd(lowering->builder, entry);
    LLVMSetCurrentDebugLocation2(lowering->builder, NULL);
    FOR_EACH_IN_BLOCK(instruction, plain) {
        if (LLVMIsAAllocaInst(instruction) && LLVMIsConstant(LLVMGetOperand(instruction, 0))) {
            LLVMInstructionRemoveFromParent(instruction);
            LLVMInsertIntoBuilder(lowering->builder, instruction);
        }
    }
    Map copies = {0};
    List originals = {0};
    for (BasicBlock block = entry; block != last;) {
        block = LLVMGetNextBasicBlock(block);
        BasicBlock copy = LLVMAppendBasicBlockInContext(lowering->context, function, "");
        map_put(&copies, LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(copy));
        LLVMPositionBuilderAtEnd(lowering->builder, copy);
        FOR_EACH_IN_BLOCK(instruction, block) {
            map_put(&copies, instruction, copy_instruction(lowering, instruction, function));
            list_add(&originals, instruction);
        }
    }
    FOR_EACH_ITEM(Value, original, originals)
        connect_copy(&copies, original);
    map_free(&copies);
    list_free(&originals);
    LLVMPositionBuilderAtEnd(lowering->builder, entry);
    branch_if_watched(lowering, LLVMGetNextBasicBlock(last), plain);
    return LLVMGetNextBasicBlock(last);
}

void watch_host_code(Lowering *lowering) {
    if (lowering->options.image || lowering->options.revived)
        return;
    // Where the two bodies end alike they would be merged, and lose the lines that reports name.
    LLVMParseCommandLineOptions(2, (const char *[]){"cusim-lower", "-enable-tail-merge=false"}, "");
    HostWatch watch = {.lowering = *lowering};
    watch.lowering.device = lowering->host;
    host_events_prepare(&watch);
    Type parameters[] = {lowering->i32, lowering->pointer, lowering->i64};
    Value hook = LLVMAddFunction(
        lowering->host, "cusim_check_host",
        LLVMFunctionType(lowering->void_type, parameters, COUNT_OF(parameters), false));
    ir_add_attribute(lowering, hook, "nounwind", 0);
    Value guarded = NULL;
    FOR_EACH_FUNCTION(function, lowering->host) {
        if (LLVMIsDeclaration(function) || function == guarded ||
            ir_has_attribute(function, "naked") || !host_events_exist_in(&watch, function))
            continue;
        bool is_copied = !lowering->options.debug && can_be_copied(function);
        watch.hook = is_copied ? hook : (guarded = guarded ?: define_guarded(lowering, hook));
        host_events_add(&watch, is_copied ? add_second_body(lowering, function)
                                          : LLVMGetFirstBasicBlock(function));
    }
    if (guarded)
        ir_run_passes(lowering, lowering->host, "always-inline");
    host_events_finish(&watch);
}
