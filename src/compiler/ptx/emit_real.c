// Floating-point arithmetic in every width. The intrinsics table does the computing.
#include "compiler/ir/approximate.h"
#include "compiler/ptx/operation.h"

#include <string.h>

const char *ptx_rounding(const PtxOperation *op) {
    static const char *const suffixes[] = {"rn", "rz", "rd", "ru"};
    int position = ptx_modifier(op, "rn|rz|rm|rp|rni|rzi|rmi|rpi");
    return suffixes[position < 0 ? 0 : position % 4];
}

static Value sign_of(const PtxOperation *op, Value real) {
    return PTX_BUILD(op, And, real,
                     ptx_like(real, (int64_t)(UINT64_C(1) << (ptx_width(real) - 1))));
}

Value ptx_negate(const PtxOperation *op, Value real) {
    Type type = ptx_width(real) == 32 ? op->lowering->f32 : op->lowering->f64;
    Value negated = LLVMBuildFNeg(op->builder, LLVMBuildBitCast(op->builder, real, type, ""), "");
    return LLVMBuildBitCast(op->builder, negated, LLVMTypeOf(real), "");
}

Value ptx_magnitude(const PtxOperation *op, Value real) {
    return PTX_BUILD(op, And, real, ptx_like(real, INT64_MAX >> (64 - ptx_width(real))));
}

Value ptx_infinity(const PtxOperation *op, const PtxType *type) {
    uint64_t bits = type->bits == 64                 ? 0x7ff0000000000000
                    : type->bits == 32               ? 0x7f800000
                    : strcmp(type->name, "f16") == 0 ? 0x7c00
                                                     : 0x7f80;
    return LLVMConstInt(ptx_integer(op, type->bits), bits, false);
}

Value ptx_is_nan(const PtxOperation *op, const PtxType *type, Value real) {
    return PTX_COMPARE(op, UGT, ptx_magnitude(op, real), ptx_infinity(op, type));
}

static Value has_no_exponent(const PtxOperation *op, const PtxType *type, Value real) {
    return LLVMBuildIsNull(op->builder, PTX_BUILD(op, And, real, ptx_infinity(op, type)), "");
}

Value ptx_flush(const PtxOperation *op, const PtxType *type, Value real) {
    if (!ptx_has(op, "ftz"))
        return real;
    Value zero = sign_of(op, real);
    return ptx_select(op, has_no_exponent(op, type, real), zero, real);
}

Value ptx_saturate(const PtxOperation *op, const PtxType *type, Value real) {
    bool relu = ptx_has(op, "relu");
    if (!relu && !ptx_has(op, "sat"))
        return real;
    if (type->bits == 16)
        return ptx_row(op, &real, "%s_%s", type->name, relu ? "relu" : "sat");
    Value in[] = {real, ptx_like(real, 0)};
    if (type->bits == 32)
        return ptx_row(op, in, relu ? "fmaxf_nan" : "saturatef");
    Value one = ir_i64(op->lowering, 0x3ff0000000000000);
    return ptx_row(op, (Value[]){ptx_row(op, in, "fmax"), one}, "fmin");
}

// The row for each width. A name that ends in '_' takes a rounding.
static const struct {
    const char *opcodes, *half, *single, *wide;
    const char *approximate; // in single precision, as an instruction of the special-function unit
} rows[] = {
    {"add", "add", "fadd_", "dadd_", NULL},
    {"sub", "sub", "fsub_", "dsub_", NULL},
    {"mul", "mul", "fmul_", "dmul_", NULL},
    {"fma|mad", "fma", "fmaf_", "fma_", NULL},
    {"div", NULL, "fdiv_", "ddiv_", NULL},
    {"rcp", NULL, "frcp_", "drcp_", "cusim_op_fast_rcpf"},
    {"sqrt", NULL, "fsqrt_", "dsqrt_", "cusim_op_fast_sqrtf"},
    {"rsqrt", NULL, NULL, "rsqrt", "cusim_op_rsqrtf"},
    {"sin", NULL, NULL, NULL, "cusim_op_fast_sinf"},
    {"cos", NULL, NULL, NULL, "cusim_op_fast_cosf"},
    {"lg2", NULL, NULL, NULL, "cusim_op_fast_log2f"},
    {"ex2", "exp2", NULL, NULL, "cusim_op_exp2f"},
    {"tanh", "tanh", NULL, NULL, "cusim_op_fast_tanhf"},
    {"min", "min", "fminf", "fmin", NULL},
    {"max", "max", "fmaxf", "fmax", NULL},
    {"abs", "abs", "fabsf", "fabs", NULL},
    {"neg", "neg", NULL, NULL, NULL},
};

static Value as_float(const PtxOperation *op, Value bits) {
    return LLVMBuildBitCast(op->builder, bits, op->lowering->f32, "");
}

static Value as_bits(const PtxOperation *op, Value real) {
    return LLVMBuildBitCast(op->builder, real, op->lowering->i32, "");
}

static bool is_quotient_by_product(const PtxOperation *op) {
    return ptx_is(op, "div") && ptx_has(op, "approx|full");
}

static Value compute(const PtxOperation *op, const PtxType *type, const Value *in) {
    if (ptx_is(op, "neg") && type->bits > 16)
        return ptx_negate(op, in[0]);
    if (is_quotient_by_product(op))
        return ptx_row(op, in, "fmul_rn");
    size_t i = 0;
    while (!ptx_is(op, rows[i].opcodes))
        i++;
    if (type->bits == 32 && ptx_has(op, "approx")) {
        bool is_bare = ptx_is(op, "rcp") && ptx_has(op, "ftz");
        const char *row = is_bare ? "cusim_op_flushed_rcpf" : rows[i].approximate;
        return as_bits(op, approximate_call(op->lowering, row, as_float(op, in[0])));
    }
    const char *suffix = ptx_has(op, "NaN") ? "_nan" : "";
    if (type->bits == 16)
        return ptx_row(op, in, "%s_%s%s", type->name, rows[i].half, suffix);
    const char *name = type->bits == 32 ? rows[i].single : rows[i].wide;
    return ptx_row(op, in, "%s%s", name, name[strlen(name) - 1] == '_' ? ptx_rounding(op) : suffix);
}

static Value compute_with_xor_sign(const PtxOperation *op, const PtxType *type, const Value *in) {
    Value sign = sign_of(op, PTX_BUILD(op, Xor, in[0], in[1]));
    Value result = compute(op, type, (Value[]){ptx_magnitude(op, in[0]), ptx_magnitude(op, in[1])});
    Value with_sign = PTX_BUILD(op, Or, result, sign);
    return ptx_select(op, ptx_is_nan(op, type, result), result, with_sign);
}

// A float product is flushed before it is rounded to nearest, so none rounds up to a normal number.
static Value flush_product(const PtxOperation *op, const PtxType *type, const Value *in,
                           Value product) {
    Value is_tiny = has_no_exponent(op, type, ptx_row(op, in, "fmul_rz"));
    return ptx_select(op, is_tiny, sign_of(op, product), product);
}

static Value compute_with_modifiers(PtxOperation *op, const PtxType *type, Value *in) {
    // Two to the power of a subnormal is one in any case.
    for (unsigned i = 0; i < op->in_count && !ptx_is(op, "ex2"); i++)
        in[i] = ptx_flush(op, type, in[i]);
    Value result =
        ptx_has(op, "xorsign") ? compute_with_xor_sign(op, type, in) : compute(op, type, in);
    if ((ptx_is(op, "mul") || is_quotient_by_product(op)) && type->bits == 32 &&
        ptx_has(op, "ftz") && strcmp(ptx_rounding(op), "rn") == 0)
        result = flush_product(op, type, in, result);
    return ptx_saturate(op, type, ptx_flush(op, type, result));
}

// A constant is put in its register's place, so that it is still seen to be one once flushed.
static void prepare_approximation(PtxOperation *op) {
    Value *last = &op->in[op->in_count - 1], constant = approximate_constant(op->lowering, *last);
    *last = constant ? as_bits(op, constant) : *last;
    if (!ptx_is(op, "div"))
        return;
    Value factors[] = {as_float(op, op->in[0]), as_float(op, op->in[1])};
    approximate_quotient(op->lowering, ptx_has(op, "full") ? DIVISION_FULL : DIVISION_APPROXIMATE,
                         ptx_has(op, "ftz"), factors);
    for (unsigned i = 0; i < COUNT_OF(factors); i++)
        op->in[i] = as_bits(op, factors[i]);
}

Value ptx_emit_real(PtxOperation *op) {
    if (ptx_has(op, "approx|full") && strcmp(op->types[0]->name, "f32") == 0)
        prepare_approximation(op);
    return ptx_map_halves(op, compute_with_modifiers);
}

// It works on the upper words of its source and its result.
Value ptx_emit_coarse_reciprocal(PtxOperation *op) {
    Value upper = ir_i64(op->lowering, 0xffffffff00000000);
    Value nan = ir_i64(op->lowering, 0x7fffffff00000000);
    op->in[0] = PTX_BUILD(op, And, op->in[0], upper);
    Value result = ptx_emit_real(op), kept = PTX_BUILD(op, And, result, upper);
    return ptx_select(op, ptx_is_nan(op, op->types[0], result), nan, kept);
}

// The sign comes first, unlike in C.
Value ptx_emit_copysign(PtxOperation *op) {
    return ptx_row(op, (Value[]){op->in[1], op->in[0]}, "copysign%s",
                   op->types[0]->bits == 32 ? "f" : "");
}

// PTX counts zero as normal.
Value ptx_emit_testp(PtxOperation *op) {
    static const LLVMIntPredicate orders[] = {LLVMIntULT, LLVMIntEQ, LLVMIntULE, LLVMIntUGT};
    Value magnitude = ptx_magnitude(op, op->in[0]), infinity = ptx_infinity(op, op->types[0]);
    int position = ptx_modifier(op, "finite|infinite|number|notanumber");
    if (position >= 0)
        return LLVMBuildICmp(op->builder, orders[position], magnitude, infinity, "");
    Value is_tiny = has_no_exponent(op, op->types[0], magnitude);
    Value subnormal = PTX_BUILD(op, And, is_tiny, LLVMBuildIsNotNull(op->builder, magnitude, ""));
    if (ptx_has(op, "subnormal"))
        return subnormal;
    return PTX_BUILD(op, Xor, PTX_COMPARE(op, ULT, magnitude, infinity), subnormal);
}
