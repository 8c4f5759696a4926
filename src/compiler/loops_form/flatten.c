// Makes each kernel one function, and optimises that as the code of one thread.
//
// The passes are chosen, and not LLVM's usual set: those that copy code along one path or merge it
// from several would change where lanes rejoin, or make a uniform value look varying.
#include "abi/limits.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/form.h"
#include "compiler/threads/localize.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

#define COMBINE "instcombine<no-verify-fixpoint>"

static const char inlining[] =
    "globaldce,"
    "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),globaldce";
static const char optimising[] = "function(lower-expect,sroa," COMBINE
                                 ",simplifycfg,loop-mssa(loop-rotate,licm),simplifycfg," COMBINE
                                 ",loop(loop-unroll-full),sroa,early-cse<memssa>," COMBINE
                                 ",simplifycfg,loop-mssa(licm),dse,adce),"
                                 "globaldce";

static void add_parameter_attribute(const Lowering *lowering, Value function, const char *name,
                                    uint64_t value) {
    LLVMAddAttributeAtIndex(
        function, PARAMETER_ARGUMENTS + 1,
        LLVMCreateEnumAttribute(lowering->context, ir_attribute_kind(name), value));
}

Value kernel_called_by(Value entry) {
    return ir_callee(
        LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(entry))));
}

static void define_function(Candidate *candidate, size_t number) {
    enum { ARGUMENTS_ALIGNMENT = 256 };
    Lowering *lowering = candidate->lowering;
    Type pointer = lowering->pointer, i32 = lowering->i32;
    Type parameters[PARAMETER_COUNT] = {pointer, pointer, i32, i32, i32, i32, i32, i32};
    char *name = format_text(LOOPS_FORM_FORMAT, number);
    Value function = candidate->function =
        LLVMAddFunction(lowering->device, name,
                        LLVMFunctionType(lowering->void_type, parameters, PARAMETER_COUNT, false));
    free(name);
    name = format_text("%s%s", lowering->options.screened ? CUSIM_CHECKED_PREFIX : "",
                       ir_name(candidate->entry));
    Value entry = LLVMGetNamedFunction(lowering->device, name);
    free(name);
    candidate->subprogram = LLVMGetSubprogram(kernel_called_by(entry));
    ir_copy_attributes(function, entry, LLVMAttributeFunctionIndex);
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    // With these, LLVM may read a parameter as early or as late as it likes.
    add_parameter_attribute(lowering, function, "noalias", 0);
    add_parameter_attribute(lowering, function, "readonly", 0);
    add_parameter_attribute(lowering, function, "align", ARGUMENTS_ALIGNMENT);
    add_parameter_attribute(lowering, function, "dereferenceable", candidate->parameter_bytes + 1);

    ir_build_body(lowering, function);
    LLVMSetLinkage(function, LLVMExternalLinkage); // until it has been linked back
    Value arguments = LLVMGetParam(function, PARAMETER_ARGUMENTS);
    LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(entry), entry, &arguments, 1, "");
    LLVMBuildRetVoid(lowering->builder);
}

// Such an intrinsic is called a lane at a time, unless it has a vector form of its own.
static bool is_kept_apart(Value intrinsic) {
    enum { MOST_INSTRUCTIONS = 400 };
    size_t size = 0;
    FOR_EACH_INSTRUCTION(instruction, intrinsic)
        if (++size > MOST_INSTRUCTIONS || !type_can_widen(LLVMTypeOf(instruction)))
            return true;
    return ir_has_attribute(intrinsic, "noinline") || converts_half_natively(intrinsic) ||
           routine_size(intrinsic);
}

static void mark_for_inlining(const Lowering *copy, Value function) {
    // Another file may replace it.
    if (LLVMGetLinkage(function) == LLVMWeakAnyLinkage)
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetComdat(function, NULL);
    bool is_users = ir_name_starts(function, CUSIM_PLAIN_PREFIX) ||
                    ir_name_starts(function, ENTRY_NAME) ||
                    (copy->options.screened && ir_name_starts(function, CUSIM_CHECKED_PREFIX));
    if (!is_users && is_kept_apart(function)) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        return;
    }
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
    ir_add_attribute(copy, function, "alwaysinline", 0);
}

void prepare_runtime_call(const Lowering *copy, Value function) {
    if (abi_call_plays(function, ROLE_POSITION)) {
        FOR_EACH_USE(use, function)
            ir_replace(LLVMGetUser(use), ir_i32(copy, 0));
    } else if (abi_call_has(function, CALL_IS_CONSTANT)) {
        ir_mark_pure(copy, function);
    } else if (abi_call_of(function)) {
        ir_add_attribute(copy, function, "convergent", 0);
    }
}

// A variable whose size only another file knows ends the list.
static bool find_shared_place(const Candidate *candidate, Value site, SharedPlace *place) {
    SharedLayout layout = {.has_gaps = candidate->lowering->options.screened};
    FOR_EACH_ITEM(Value, known, candidate->shared_sites) {
        if (!shared_site_place(&layout, known, place))
            return false;
        if (ir_name_is(site, ir_name(known)))
            return true;
    }
    return false;
}

// Returns a variable that holds threadIdx. Its bounds let LLVM simplify what is computed from it.
static Value define_thread_index(const Candidate *candidate) {
    Lowering *lowering = candidate->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value index = ir_add_alloca(lowering, candidate->function, LLVMArrayType2(lowering->i32, 3));
    for (unsigned axis = 0; axis < 3; axis++) {
        Value step = ir_i64(lowering, axis),
              value = LLVMGetParam(candidate->function, PARAMETER_X + axis);
        LLVMBuildStore(builder, value, LLVMBuildGEP2(builder, lowering->i32, index, &step, 1, ""));
    }
    Value x = LLVMGetParam(candidate->function, PARAMETER_X);
    IR_CALL(lowering, "llvm.assume", lowering->void_type,
            LLVMBuildICmp(builder, LLVMIntULT, x, ir_i32(lowering, MAX_BLOCK_XY), ""));
    return index;
}

static void resolve_addresses(const Candidate *candidate) {
    _Static_assert(offsetof(CusimGangDesk, shared) == 0, "it is loaded from the desk's address");
    Lowering *lowering = candidate->lowering;
    ir_build_in_prologue(lowering, candidate->function);
    Value index = define_thread_index(candidate);
    Value shared = LLVMBuildLoad2(lowering->builder, lowering->pointer,
                                  LLVMGetParam(candidate->function, PARAMETER_DESK), "");
    FOR_EACH_INSTRUCTION(instruction, candidate->function) {
        SharedPlace place;
        if (ir_calls(instruction, "llvm.threadlocal.address.p0") &&
            ir_name_is(LLVMGetOperand(instruction, 0), "cusim_threadIdx")) {
            ir_replace(instruction, index);
        } else if (ir_calls(instruction, "cusim_abi_shared") &&
                   find_shared_place(candidate, LLVMGetOperand(instruction, 0), &place)) {
            ir_build_before(lowering, instruction);
            ir_replace(instruction, ir_at_offset(lowering, shared, place.offset));
        }
    }
}

void flatten_candidates(Lowering *copy, const List *candidates) {
    FOR_EACH_FUNCTION(function, copy->device) {
        if (LLVMIsDeclaration(function))
            prepare_runtime_call(copy, function);
        else
            mark_for_inlining(copy, function);
    }
    for (size_t i = 0; i < candidates->count; i++)
        define_function(candidates->items[i], i);
    ir_run_passes(copy, copy->device, "globaldce,function(sroa)");
    survey_call_trees(candidates);
    ir_run_passes(copy, copy->device, inlining);
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (candidate->obstacle)
            continue;
        // The call had no line, so the kernel's lines have not become those of an inlined function.
        if (candidate->subprogram)
            LLVMSetSubprogram(candidate->function, candidate->subprogram);
        if (copy->options.screened)
            screen_locals(candidate);
        read_parameters_in_place(candidate);
        resolve_addresses(candidate);
        candidate_drop_if_obstructed(candidate);
    }
    ir_run_passes(copy, copy->device, optimising);
}
