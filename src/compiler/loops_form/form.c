// Adds the loops form of every kernel that can have one, and says of the others why not. The work
// is done in a copy of the module. Runs once the intrinsics are linked in, and before the
// optimiser, whose choices suit one thread and not a gang.
#include "compiler/loops_form/form.h"

#include "abi/vectors.h"
#include "compiler/ir/linkage.h"
#include "compiler/loops_form/candidate.h"
#include "compiler/threads/guard.h"
#include "compiler/threads/late_sums.h"

#include <stdlib.h>

static Value describe(Lowering *lowering, const Candidate *candidate, Value entry) {
    return IR_STRUCT(
        lowering, entry ? entry : lowering->null,
        candidate->obstacle ? ir_string(lowering, candidate->obstacle) : lowering->null,
        ir_i32(lowering, candidate->width), ir_i32(lowering, candidate->vectors),
        ir_i32(lowering, candidate->flags), ir_i32(lowering, candidate->joined_row),
        ir_i64(lowering, candidate->saved_bytes), ir_i64(lowering, candidate->local_bytes));
}

Value loops_form_promise(Lowering *lowering, Value entry, const List *shared_sites,
                         uint64_t parameter_bytes) {
    if (lowering->options.debug || lowering->options.no_loops)
        return lowering->null;
    Candidate *candidate = list_add_new(&lowering->loops_candidates, sizeof *candidate);
    candidate->entry = entry;
    candidate->parameter_bytes = parameter_bytes;
    candidate->vectors = vectors_of_this_cpu();
    FOR_EACH_ITEM(Value, site, *shared_sites)
        list_add(&candidate->shared_sites, site);
    candidate->record = ir_constant(lowering, describe(lowering, candidate, NULL), "cusim.loops");
    return candidate->record;
}

// A table of constants stays visible, so that it can be folded.
static void leave_variables_to_original(LLVMModuleRef copy) {
    FOR_EACH_GLOBAL(global, copy) {
        Value table = LLVMIsGlobalConstant(global) &&
                              !ir_type_holds(LLVMGlobalGetValueType(global), ir_is_pointer)
                          ? LLVMGetInitializer(global)
                          : NULL;
        if (!LLVMIsDeclaration(global))
            variable_declare(global);
        if (table) {
            LLVMSetInitializer(global, table);
            LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
        }
    }
    FOR_EACH_(alias, LLVMGetFirstGlobalAlias(copy), LLVMGetNextGlobalAlias) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMPrivateLinkage);
    }
}

static void run_step(const List *candidates, void (*step)(Candidate *candidate)) {
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (!candidate->obstacle)
            step(candidate);
        candidate_drop_if_obstructed(candidate);
    }
}

static void choose_instructions(Candidate *candidate) {
    if (candidate->vectors == CUSIM_VECTORS_BASELINE)
        return;
    const Lowering *lowering = candidate->lowering;
    Value function = candidate->function;
    ir_add_string_attribute(lowering, function, "target-cpu",
                            candidate->vectors == CUSIM_VECTORS_AVX512 ? "x86-64-v4" : "x86-64-v3");
    ir_add_string_attribute(lowering, function, "prefer-vector-width", "512");
}

static void guard(Candidate *candidate) {
    Value desk = LLVMGetParam(candidate->function, PARAMETER_DESK);
    spoil_late_sums_in(candidate->lowering, candidate->function, desk);
    guard_function(candidate->lowering, candidate->function, desk);
}

// Keeps the optimiser off it, until release_loops_form.
static void hold(Candidate *candidate) {
    ir_add_attribute(candidate->lowering, candidate->function, "noinline", 0);
    ir_add_attribute(candidate->lowering, candidate->function, "optnone", 0);
}

static void dump_if_asked(const Lowering *copy) {
    if (getenv("CUSIM_TEST_DUMP_LOOPS"))
        LLVMDumpModule(copy->device);
}

// The runtime is called often enough for a jump through the PLT to show.
static void call_runtime_directly(const Lowering *copy) {
    FOR_EACH_FUNCTION(function, copy->device)
        if (ir_name_starts(function, "cusim_abi_gang_"))
            ir_add_attribute(copy, function, "nonlazybind", 0);
}

static const char finishing[] =
    "always-inline,globaldce,function(mem2reg,simplifycfg,early-cse<memssa>,jump-threading,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),loop(loop-rotate,indvars),loop-vectorize,adce,"
    "simplifycfg)";

static void build_forms(Lowering *copy, const List *candidates) {
    flatten_candidates(copy, candidates);
    defer_before_widening(copy, candidates);
    run_step(candidates, survey_calls);
    if (copy->options.screened)
        run_step(candidates, screen_survey);
    if (copy->options.counted)
        run_step(candidates, counts_survey);
    run_step(candidates, survey_lane_calls);
    leave_functions_to_original(copy);
    run_step(candidates, choose_gangs);
    run_step(candidates, choose_instructions);
    ir_run_passes(copy, copy->device, "function(lower-switch,fix-irreducible,loop-simplify)");
    run_step(candidates, survey_loops);
    if (copy->options.counted)
        run_step(candidates, counts_survey_waits);
    run_step(candidates, mark_steps);
    run_step(candidates, drop_hints);
    run_step(candidates, guard);
    run_step(candidates, pass_compounds_in_memory);
    run_step(candidates, keep_accesses_whole);
    run_step(candidates, split_accesses);
    run_step(candidates, spread_locals);
    run_step(candidates, separate_offsets);
    ir_run_passes(copy, copy->device,
                  "function(scalarizer,early-cse,loop-mssa(licm),adce,loop-simplify,lcssa)");
    run_step(candidates, survey_types);
    if (!copy->options.counted)
        run_step(candidates, offer_lane_loops);
    ir_run_passes(copy, copy->device, "function(loop-simplify,lcssa)");
    dump_if_asked(copy);
    run_step(candidates, widen);
    run_step(candidates, survey_widened);
    ir_verify(copy->device, "widening");
    ir_run_passes(copy, copy->device, "function(mem2reg,instsimplify,simplifycfg,adce)");
    run_step(candidates, make_entry);
    ir_verify(copy->device, "cutting into regions");
    inline_kept_calls(copy);
    ir_run_passes(copy, copy->device, finishing);
    call_runtime_directly(copy);
    run_step(candidates, hold);
    dump_if_asked(copy);
}

static void fill_record(Lowering *lowering, Candidate *candidate, size_t number) {
    char *name = format_text(LOOPS_FORM_FORMAT, number);
    Value entry = LLVMGetNamedFunction(lowering->device, name);
    if (entry)
        LLVMSetLinkage(entry, LLVMInternalLinkage);
    LLVMSetInitializer(candidate->record, describe(lowering, candidate, entry));
    list_free(&candidate->shared_sites);
    free(name);
}

static void leave_out_deferred(Lowering *lowering, List *candidates) {
    defer_before_flattening(lowering, candidates);
    size_t count = 0;
    FOR_EACH_ITEM(Candidate *, candidate, *candidates) {
        if (candidate->obstacle) {
            fill_record(lowering, candidate, count);
            free(candidate);
        } else {
            candidates->items[count++] = candidate;
        }
    }
    candidates->count = count;
}

void add_loops_form(Lowering *lowering) {
    List *candidates = &lowering->loops_candidates, hidden = {0};
    leave_out_deferred(lowering, candidates);
    if (!candidates->count)
        return;
    FOR_EACH_GLOBAL(global, lowering->device)
        symbol_expose(&hidden, global);
    FOR_EACH_FUNCTION(function, lowering->device)
        if (ir_name_starts(function, CUSIM_PLAIN_PREFIX))
            symbol_expose(&hidden, function);
    Lowering copy = copy_make(lowering);
    leave_variables_to_original(copy.device);
    FOR_EACH_ITEM(Candidate *, candidate, *candidates)
        candidate->lowering = &copy;

    build_forms(&copy, candidates);
    copy_link_back(lowering, &copy, &hidden);
    for (size_t i = 0; i < candidates->count; i++)
        fill_record(lowering, candidates->items[i], i);
    list_free_with_items(candidates);
}

void release_loops_form(Lowering *lowering) {
    FOR_EACH_FUNCTION(function, lowering->device)
        if (ir_name_starts(function, LOOPS_FORM_PREFIX))
            ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
}
