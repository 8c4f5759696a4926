// --libdevice: links the user's own copy of NVIDIA's math library in place of the inexact rows of
// the intrinsics table. It comes in first of all, and is from then on like a header's code, so it
// is inlined, fused and flushed as under nvcc. Its NVVM intrinsics become inline PTX.
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each also stands for its form in single precision. The other rows have only one right result.
static const char *const inexact[] = {
    "rsqrt",         "cbrt",         "rcbrt", "exp",   "exp2",   "exp10",   "expm1",   "log",
    "log2",          "log10",        "log1p", "sin",   "cos",    "tan",     "sinpi",   "cospi",
    "asin",          "acos",         "atan",  "sinh",  "cosh",   "tanh",    "asinh",   "acosh",
    "atanh",         "atan2",        "pow",   "hypot", "rhypot", "norm3d",  "rnorm3d", "norm4d",
    "rnorm4d",       "erf",          "erfc",  "erfcx", "erfinv", "erfcinv", "normcdf", "normcdfinv",
    "lgamma",        "tgamma",       "j0",    "j1",    "y0",     "y1",      "jn",      "yn",
    "cyl_bessel_i0", "cyl_bessel_i1"};

// Functions of cusim's headers that are not one row.
static const struct {
    const char *symbol, *name;
} composed[] = {
    {"_ZL4normiPKd", "norm"},
    {"_ZL5normfiPKf", "normf"},
    {"_ZL5rnormiPKd", "rnorm"},
    {"_ZL6rnormfiPKf", "rnormf"},
    {"_ZL6sincosdPdS_", "sincos"},
    {"_ZL8sincospidPdS_", "sincospi"},
    {"_ZL9sincospiffPfS_", "sincospif"},
    {"_ZL8sincospifPfS_", "sincospif"},
};

static Value function_named(LLVMModuleRef module, const char *prefix, const char *name) {
    char *whole = format_text("%s%s", prefix, name);
    Value function = LLVMGetNamedFunction(module, whole);
    free(whole);
    return function;
}

// Makes the uses of `own`, if there is one, those of the library's function.
static void redirect(Lowering *lowering, LLVMModuleRef library, Value own, const char *name) {
    Value theirs = function_named(library, "__nv_", name);
    if (!own || !theirs || LLVMGlobalGetValueType(own) != LLVMGlobalGetValueType(theirs))
        return;
    Value declared = LLVMGetNamedFunction(lowering->device, ir_name(theirs));
    if (!declared)
        declared = LLVMAddFunction(lowering->device, ir_name(theirs), LLVMGlobalGetValueType(own));
    LLVMReplaceAllUsesWith(own, declared);
}

static void redirect_row(Lowering *lowering, LLVMModuleRef library, const char *stem,
                         bool is_single) {
    char *name = format_text("%s%s", stem, is_single ? "f" : "");
    char *generic = format_text("%s.f%d", stem, is_single ? 32 : 64);
    Value spellings[] = {function_named(lowering->device, "cusim_op_", name),
                         function_named(lowering->device, "llvm.", generic),
                         function_named(lowering->device, "", name)};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (spellings[i] && LLVMIsDeclaration(spellings[i]))
            redirect(lowering, library, spellings[i], name);
    free(generic);
    free(name);
}

static bool is_exact_row(const Lowering *lowering, const char *name) {
    for (size_t i = 0; i < COUNT_OF(inexact); i++) {
        size_t length = strlen(inexact[i]);
        if (strncmp(name, inexact[i], length) == 0 &&
            (!name[length] || strcmp(name + length, "f") == 0))
            return false;
    }
    return function_named(lowering->intrinsics, "cusim_op_", name);
}

static void keep_what_is_called(const Lowering *lowering, LLVMModuleRef library) {
    FOR_EACH_FUNCTION(function, library) {
        const char *name = ir_name(function);
        Value wanted = LLVMGetNamedFunction(lowering->device, name);
        if (!LLVMIsDeclaration(function) &&
            !(wanted && LLVMIsDeclaration(wanted) && ir_name_starts(function, "__nv_") &&
              !is_exact_row(lowering, name + strlen("__nv_"))))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    FOR_EACH_GLOBAL(table, library)
        LLVMSetGlobalConstant(table, true);
    ir_run_passes(lowering, library, "globaldce");
}

static void answer_reflection(Lowering *lowering, Value call) {
    if (!ir_calls(call, "__nvvm_reflect") && !ir_calls(call, "llvm.nvvm.reflect"))
        return;
    const LoweringOptions *options = &lowering->options;
    const char *asked = ir_string_at(LLVMGetOperand(call, 0));
    unsigned answer = !asked                                   ? 0
                      : strcmp(asked, "__CUDA_FTZ") == 0       ? options->flush_subnormals
                      : strcmp(asked, "__CUDA_PREC_SQRT") == 0 ? !options->fast_roots
                      : strcmp(asked, "__CUDA_PREC_DIV") == 0
                          ? options->division == DIVISION_ROUNDED
                      : strcmp(asked, "__CUDA_ARCH") == 0
                          ? 10 * (options->architecture ? options->architecture : 90)
                          : 0;
    ir_replace(call, ir_i32(lowering, answer));
}

// By the start of the intrinsic's name. In a statement, R is its rounding and any other modifier, Z
// its .ftz, and T the type of its first operand.
static const struct {
    const char *name, *statement;
} instructions[] = {
    {"add.", "addRZT"},
    {"mul.", "mulRZT"},
    {"fma.", "fmaRZT"},
    {"div.", "divRZT"},
    {"rcp.", "rcpRZT"},
    {"sqrt.", "sqrtRZT"},
    {"rsqrt.", "rsqrtRZT"},
    {"ex2.", "ex2RZT"},
    {"lg2.", "lg2RZT"},
    {"sin.", "sinRZT"},
    {"cos.", "cosRZT"},
    {"tanh.", "tanhRT"},
    {"fabs.", "absZT"},
    {"fmin.", "minZT"},
    {"fmax.", "maxZT"},
    {"floor.", "cvt.rmiZTT"},
    {"ceil.", "cvt.rpiZTT"},
    {"trunc.", "cvt.rziZTT"},
    {"round.", "cvt.rniZTT"},
    {"saturate.", "cvtZ.satTT"},
    {"d2f.", "cvtRZ.f32T"},
    {"d2i.lo", "mov.b64 {$0, _}, $1;"},
    {"d2i.hi", "mov.b64 {_, $0}, $1;"},
    {"lohi.i2d", "mov.b64 $0, {$1, $2};"},
    {"d2i.", "cvtRi.s32T"},
    {"d2ui.", "cvtRi.u32T"},
    {"d2ll.", "cvtRi.s64T"},
    {"d2ull.", "cvtRi.u64T"},
    {"f2i.", "cvtRiZ.s32T"},
    {"f2ui.", "cvtRiZ.u32T"},
    {"f2ll.", "cvtRiZ.s64T"},
    {"f2ull.", "cvtRiZ.u64T"},
    {"i2d.", "cvtR.f64.s32"},
    {"ui2d.", "cvtR.f64.u32"},
    {"ll2d.", "cvtR.f64.s64"},
    {"ull2d.", "cvtR.f64.u64"},
    {"i2f.", "cvtR.f32.s32"},
    {"ui2f.", "cvtR.f32.u32"},
    {"ll2f.", "cvtR.f32.s64"},
    {"ull2f.", "cvtR.f32.u64"},
    {"mulhi.i", "mul.hi.s32"},
    {"mulhi.ui", "mul.hi.u32"},
    {"mulhi.ll", "mul.hi.s64"},
    {"mulhi.ull", "mul.hi.u64"},
    {"prmt", "prmt.b32"},
};

static void write_statement(FILE *text, const Lowering *lowering, const char *pattern, Value call) {
    const char *modifiers = strchrnul(ir_name(ir_callee(call)) + strlen("llvm.nvvm."), '.');
    for (const char *at = pattern; *at; at++) {
        if (*at == 'R' && *modifiers)
            fprintf(text, ".%.*s", (int)strcspn(modifiers + 1, "."), modifiers + 1);
        else if (*at == 'Z')
            fputs(strstr(modifiers, ".ftz") ? ".ftz" : "", text);
        else if (*at == 'T')
            fprintf(text, ".f%u", ir_bits_of(lowering, LLVMTypeOf(LLVMGetOperand(call, 0))));
        else
            fputc(*at, text);
    }
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); !strchr(pattern, ';') && i <= count;
         i++)
        fprintf(text, " $%u%c", i, i < count ? ',' : ';');
}

static char constraint_for(const Lowering *lowering, Type type) {
    return type == lowering->f32   ? 'f'
           : type == lowering->f64 ? 'd'
           : type == lowering->i64 ? 'l'
                                   : 'r';
}

static void become_ptx(Lowering *lowering, Value call, const char *pattern) {
    char *statement = NULL, *constraints = NULL;
    size_t length, constraints_length;
    FILE *text = open_memstream(&statement, &length);
    write_statement(text, lowering, pattern, call);
    fclose(text);
    unsigned count = LLVMGetNumArgOperands(call);
    text = open_memstream(&constraints, &constraints_length);
    fprintf(text, "=%c", constraint_for(lowering, LLVMTypeOf(call)));
    for (unsigned i = 0; i < count; i++)
        fprintf(text, ",%c", constraint_for(lowering, LLVMTypeOf(LLVMGetOperand(call, i))));
    fclose(text);
    LLVMSetOperand(call, count,
                   LLVMGetInlineAsm(LLVMGetCalledFunctionType(call), statement, length, constraints,
                                    constraints_length, false, false, LLVMInlineAsmDialectATT,
                                    false));
    free(statement);
    free(constraints);
}

// lower_calls refuses any other by name.
static void translate_intrinsic(Lowering *lowering, Value call) {
    if (!ir_calls_any(call, "llvm.nvvm."))
        return;
    const char *name = ir_name(ir_callee(call)) + strlen("llvm.nvvm.");
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        if (strncmp(name, instructions[i].name, strlen(instructions[i].name)) == 0) {
            become_ptx(lowering, call, instructions[i].statement);
            return;
        }
    }
}

static bool has_one_use(Value value) {
    return LLVMIsAInstruction(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

// nvcc leaves a product in an earlier block than its sum's, where it loses to one beside the sum,
// if moving it would keep both its factors in registers. fuse_rule.h does not tell blocks apart.
static void round_distant_product(Lowering *lowering, Value sum) {
    for (unsigned side = 0; side < 2 && LLVMGetInstructionOpcode(sum) == LLVMFAdd; side++) {
        Value near = LLVMGetOperand(sum, side), far = LLVMGetOperand(sum, !side);
        BasicBlock block = LLVMGetInstructionParent(sum);
        if (LLVMGetInstructionOpcode(near) != LLVMFMul ||
            LLVMGetInstructionOpcode(far) != LLVMFMul || LLVMGetInstructionParent(near) != block ||
            LLVMGetInstructionParent(far) == block || !has_one_use(LLVMGetOperand(far, 0)) ||
            !has_one_use(LLVMGetOperand(far, 1)))
            continue;
        Type type = LLVMTypeOf(far);
        ir_build_before(lowering, far);
        LLVMSetOperand(sum, !side,
                       IR_CALL(lowering,
                               type == lowering->f32 ? "cusim_op_fmul_rn" : "cusim_op_dmul_rn",
                               type, LLVMGetOperand(far, 0), LLVMGetOperand(far, 1)));
    }
}

// Null, after an error, if that is not what the file holds.
static LLVMModuleRef read_library(Lowering *lowering) {
    const char *path = lowering->options.libdevice;
    LLVMMemoryBufferRef file;
    LLVMModuleRef library = NULL;
    char *problem = NULL;
    if (!LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &problem) &&
        LLVMParseIRInContext(lowering->context, file, &library, &problem))
        problem = "it is not bitcode that this LLVM can read";
    if (library && LLVMGetNamedFunction(library, "__nv_expf"))
        return library;
    fprintf(stderr, "cusim: error: cannot use %s as libdevice: %s\n", path,
            problem ? problem : "it has no __nv_expf");
    lowering->error_count++;
    return NULL;
}

void link_libdevice(Lowering *lowering) {
    LLVMModuleRef library = lowering->options.libdevice ? read_library(lowering) : NULL;
    if (!library)
        return;
    for (size_t i = 0; i < 2 * COUNT_OF(inexact); i++)
        redirect_row(lowering, library, inexact[i / 2], i % 2);
    for (size_t i = 0; i < COUNT_OF(composed); i++)
        redirect(lowering, library, LLVMGetNamedFunction(lowering->device, composed[i].symbol),
                 composed[i].name);
    LLVMSetTarget(library, LLVMGetTarget(lowering->device));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(lowering->device));
    keep_what_is_called(lowering, library);

    Lowering inside = *lowering;
    inside.device = library;
    ir_visit_instructions(&inside, answer_reflection);
    ir_run_passes(lowering, library, "function(instsimplify,simplifycfg),globaldce");
    ir_visit_instructions(&inside, translate_intrinsic);
    ir_visit_instructions(&inside, round_distant_product);
    FOR_EACH_FUNCTION(function, library)
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(lowering->device, library))
        diagnose_bug("cannot link %s", lowering->options.libdevice);
}
