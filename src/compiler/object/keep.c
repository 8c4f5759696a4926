// Keeps the device code in the object, with a table of what a form that is made from it must share
// with the plain one, and tells the runtime what each kernel costs.
#include "compiler/object/kept.h"

#include "abi/kept_code.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/device_calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/loops_form/form.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>

// The checked form of so few instructions takes about as long as starting the compiler again.
enum { MOST_CHECKED_AHEAD = 2500 };

typedef struct KeptKernel {
    Value entry, row, cost;
} KeptKernel;

static size_t module_size(LLVMModuleRef module) {
    size_t size = 0;
    FOR_EACH_FUNCTION(function, module)
        size += ir_instruction_count(function);
    return size;
}

static bool defers_checked_form(const Lowering *lowering) {
    const LoweringOptions *options = &lowering->options;
    if (options->all_forms || options->unchecked)
        return false;
    // Files that call each other must agree. The parts of a loaded module are built together.
    if (options->relocatable)
        return !(options->image && options->from_ptx);
    return !options->quick &&
           (options->defers_all || module_size(lowering->device) > MOST_CHECKED_AHEAD);
}

// Runs before describe_module.
void plan_forms(Lowering *lowering) {
    LoweringOptions *options = &lowering->options;
    options->unchecked |= defers_checked_form(lowering);
    if (options->quick && !options->image && !options->relocatable) // `cusim diff`'s reference
        return;
    Value none = lowering->null;
    lowering->kept_code = ir_constant(
        lowering, IR_STRUCT(lowering, none, ir_i64(lowering, 0), none, none), "cusim.kept");
}

Value kept_promise_code(const Lowering *lowering) {
    return lowering->kept_code ? lowering->kept_code : lowering->null;
}

static Value cost_record(const Lowering *lowering, uint64_t effort, uint64_t for_thread,
                         uint64_t for_word) {
    return IR_STRUCT(lowering, ir_i64(lowering, effort), ir_i64(lowering, for_thread),
                     ir_i64(lowering, for_word), lowering->null);
}

static Value array_of_pointers(const Lowering *lowering, const List *symbols) {
    List pointers = {0};
    FOR_EACH_ITEM(Value, symbol, *symbols)
        list_add(&pointers, LLVMConstPointerCast(symbol, lowering->pointer));
    Value array = LLVMConstArray2(lowering->pointer, (Value *)pointers.items, pointers.count);
    list_free(&pointers);
    return array;
}

Value kept_promise_cost(Lowering *lowering, Value entry, const List *shared_sites,
                        uint64_t parameter_bytes) {
    if (!lowering->kept_code)
        return lowering->null;
    KeptKernel *kernel = list_add_new(&lowering->kept_kernels, sizeof *kernel);
    kernel->entry = entry;
    kernel->row = IR_STRUCT(lowering, entry, array_of_pointers(lowering, shared_sites),
                            ir_i64(lowering, parameter_bytes));
    kernel->cost = ir_add_global(lowering->device, cost_record(lowering, 0, 0, 0), "cusim.cost",
                                 LLVMPrivateLinkage);
    return kernel->cost;
}

// A form may have its own of these: no site's address is compared across forms. A handle's is.
static bool is_copied(Value global) {
    return (ir_name_starts(global, "cusim.") && LLVMIsGlobalConstant(global) &&
            !ir_name_starts(global, KERNEL_HANDLE_PREFIX)) ||
           ir_name_starts(global, OWN_STORAGE_NAME) || ir_space_of(global) == SPACE_SHARED;
}

static bool is_named_by_code(Value value) {
    FOR_EACH_USE(use, value) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user) ||
            ((!LLVMIsAGlobalValue(user) || is_copied(user)) && is_named_by_code(user)))
            return true;
    }
    return false;
}

static bool is_runtimes(Value symbol) {
    return LLVMIsDeclaration(symbol) && ir_name_starts(symbol, "cusim_");
}

static Value list_imports(const Lowering *lowering) {
    List imports = {0};
    // A debugger may ask for any variable.
    FOR_EACH_GLOBAL(global, lowering->device)
        if (!is_copied(global) && !is_runtimes(global) &&
            (is_named_by_code(global) ||
             (ir_name_starts(global, CUSIM_VARIABLE_PREFIX) && !LLVMIsDeclaration(global))))
            list_add(&imports, global);
    FOR_EACH_FUNCTION(function, lowering->device)
        if (ir_has_address_taken(function) && !is_runtimes(function) &&
            !ir_name_starts(function, ENTRY_NAME) &&
            !ir_name_starts(function, CUSIM_CHECKED_PREFIX))
            list_add(&imports, function);
    Value array = array_of_pointers(lowering, &imports);
    list_free(&imports);
    return array;
}

// The linker makes one of it for each executable or library, which is as far as calls reach. None
// crosses between PTX and CUDA C++.
static Value program_mark(const Lowering *lowering) {
    if (!lowering->options.relocatable)
        return lowering->null;
    const char *name = lowering->options.from_ptx ? "__cusim_program.ptx" : "__cusim_program";
    Value mark =
        ir_add_global(lowering->host, LLVMConstNull(lowering->i8), name, LLVMWeakODRLinkage);
    LLVMSetVisibility(mark, LLVMHiddenVisibility);
    LLVMSetComdat(mark, LLVMGetOrInsertComdat(lowering->host, name));
    mark = LLVMAddGlobal(lowering->device, lowering->i8, name);
    LLVMSetVisibility(mark, LLVMHiddenVisibility);
    return mark;
}

static LLVMMemoryBufferRef write_bitcode(Lowering *lowering, Value imports) {
    const LoweringOptions *options = &lowering->options;
    List rows = {0};
    FOR_EACH_ITEM(const KeptKernel *, kernel, lowering->kept_kernels)
        list_add(&rows, kernel->row);
    Value settings = IR_STRUCT(
        lowering, ir_i32(lowering, options->debug), ir_i32(lowering, options->relocatable),
        ir_i32(lowering, options->from_ptx), ir_i32(lowering, host_is_sanitized(lowering)),
        ir_i32(lowering, options->architecture));
    Value notes[] = {
        ir_constant(lowering, imports, KEPT_IMPORTS),
        ir_constant(lowering, ir_struct(lowering, (Value *)rows.items, (unsigned)rows.count),
                    KEPT_KERNELS),
        ir_constant(lowering, settings, KEPT_OPTIONS),
    };
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(lowering->device);
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        LLVMDeleteGlobal(notes[i]);
    list_free(&rows);
    return bitcode;
}

// Runs after describe_module, and before the forms go their own ways.
void keep_code(Lowering *lowering) {
    if (!lowering->options.debug)
        ir_run_passes(lowering, lowering->device, "strip-nonlinetable-debuginfo");
    if (!lowering->kept_code)
        return;
    Value imports = list_imports(lowering);
    LLVMMemoryBufferRef bitcode = write_bitcode(lowering, imports);
    size_t size = LLVMGetBufferSize(bitcode);
    // In the host module it is not copied with the device's.
    Value bytes =
        LLVMConstStringInContext2(lowering->context, LLVMGetBufferStart(bitcode), size, true);
    LLVMSetGlobalConstant(
        ir_add_global(lowering->host, bytes, KEPT_BITCODE_NAME, LLVMExternalLinkage), true);
    LLVMSetInitializer(
        lowering->kept_code,
        IR_STRUCT(lowering, LLVMAddGlobal(lowering->device, lowering->i8, KEPT_BITCODE_NAME),
                  ir_i64(lowering, size), ir_constant(lowering, imports, "cusim.table"),
                  program_mark(lowering)));
    LLVMDisposeMemoryBuffer(bitcode);
}

// Of a function, with all that it calls.
typedef struct Weight {
    uint64_t size, effort, work;
    bool has_loop;
} Weight;

enum {
    ASSUMED_LAPS = 16,
    DEEPEST_COUNTED = 3,
    SWITCH_WORK = 60, // to start a thread, or to go on to another
    HEAVIEST = 1 << 30,
};

static uint64_t capped(uint64_t count) {
    return count < HEAVIEST ? count : HEAVIEST;
}

static void weigh(CallGraph *graph, CallNode *node) {
    Weight weight = {.has_loop = node->recurses};
    LoopNest nest = loop_nest_find(node->function);
    FOR_EACH_ITEM(BasicBlock, block, nest.order) {
        uint64_t laps = 1;
        unsigned depth = 0;
        for (const Loop *loop = loop_nest_innermost(&nest, block);
             loop && depth++ < DEEPEST_COUNTED; loop = loop->parent)
            laps *= ASSUMED_LAPS;
        FOR_EACH_IN_BLOCK(instruction, block) {
            Value callee = ir_callee(instruction);
            Weight inner = callee ? *(Weight *)call_graph_summary(graph, callee) : (Weight){0};
            inner.work += abi_call_has(instruction, CALL_WAITS) ? SWITCH_WORK : 1;
            weight.size = capped(weight.size + inner.size + 1);
            weight.effort = capped(weight.effort + inner.effort + widening_effort(instruction));
            weight.work = capped(weight.work + laps * inner.work);
            weight.has_loop |= inner.has_loop || laps > 1;
        }
    }
    loop_nest_free(&nest);
    *(Weight *)node->summary = weight;
}

// Runs after optimize, when the loops that are left are those that take time.
void weigh_kernels(Lowering *lowering) {
    enum { ACCESSES_IN_KERNEL = 4 };
    CallGraph graph = {.summary_size = sizeof(Weight)};
    FOR_EACH_ITEM(const KeptKernel *, kernel, lowering->kept_kernels)
        call_graph_node(&graph, kernel->entry);
    FOR_EACH_ITEM(CallNode *, node, graph.callees_first)
        weigh(&graph, node);
    FOR_EACH_ITEM(const KeptKernel *, kernel, lowering->kept_kernels) {
        const Weight *weight = call_graph_summary(&graph, kernel->entry);
        LLVMSetInitializer(kernel->cost,
                           cost_record(lowering, weight->effort, weight->work + SWITCH_WORK,
                                       weight->has_loop ? weight->size / ACCESSES_IN_KERNEL : 0));
    }
    call_graph_free(&graph);
    list_free_with_items(&lowering->kept_kernels);
}
