// Taints and known bits through the operations that masks are built and read with. Whole bytes
// are moved in line, since that is how structs are put together. The runtime works out the rest,
// and is called only if an operand is undefined.
#include "compiler/checked_form/instrument.h"

#include <string.h>

static bool is_word(Type type) {
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64 &&
           LLVMGetIntTypeWidth(type) % 8 == 0;
}

bool may_have_known_bits(Type type) {
    return ir_type_holds(type, is_word);
}

Value known_of(const Instrumenter *instrumenter, Value value) {
    Value known = map_get(&instrumenter->known, value);
    return known ? known : LLVMConstNull(taint_type(instrumenter->lowering, LLVMTypeOf(value)));
}

void known_set(Instrumenter *instrumenter, Value value, Value known) {
    if (!LLVMIsNull(known))
        map_put(&instrumenter->known, value, known);
}

Value known_receive(const Lowering *lowering, Value taint) {
    Value word = LLVMGetNamedGlobal(lowering->device, "cusim_check_known_bits");
    if (!word)
        word = LLVMAddGlobal(lowering->device, lowering->i64, "cusim_check_known_bits");
    LLVMBuilderRef builder = lowering->builder;
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, taint, ""), ir_i64(lowering, 0),
                           LLVMBuildLoad2(builder, lowering->i64, word, ""), "");
}

void known_offer(Lowering *lowering, Value known) {
    if (!LLVMIsNull(known))
        CALL_IF(lowering, known, "cusim_check_offer_bits", lowering->i64, known);
}

// ---- Moving whole bytes ----

// The instrumenter's taints, or its known bits.
static Value shadow_of(const Lowering *lowering, const Map *shadows, Value user, unsigned index) {
    Value operand = LLVMGetOperand(user, index), shadow = map_get(shadows, operand);
    return shadow ? shadow : LLVMConstNull(taint_type(lowering, LLVMTypeOf(operand)));
}

static bool has_only_whole_bytes(uint64_t mask) {
    return (mask & CUSIM_EACH_BYTE(1)) * 0xff == mask;
}

static Value joined(const Lowering *lowering, Value low, Value high) {
    return LLVMBuildOr(lowering->builder, low,
                       LLVMBuildShl(lowering->builder, high, ir_i64(lowering, 32), ""), "");
}

static Value moved_by_call(Lowering *lowering, const Map *shadows, Value call) {
    LLVMBuilderRef builder = lowering->builder;
    if (keeps_bits(call))
        return shadow_of(lowering, shadows, call, 0);
    if (ir_calls(call, "cusim_op_double2loint"))
        return taint_resize(lowering, shadow_of(lowering, shadows, call, 0), lowering->i32);
    if (ir_calls(call, "cusim_op_double2hiint"))
        return LLVMBuildLShr(builder, shadow_of(lowering, shadows, call, 0), ir_i64(lowering, 32),
                             "");
    if (ir_calls(call, "cusim_op_hiloint2double"))
        return joined(lowering, shadow_of(lowering, shadows, call, 1),
                      shadow_of(lowering, shadows, call, 0));
    if (!ir_calls(call, "cusim_op_byte_perm") || !LLVMIsAConstantInt(LLVMGetOperand(call, 2)))
        return NULL;
    Value result = ir_i64(lowering, 0);
    for (uint64_t i = 0; i < 4; i++) {
        uint64_t selector = constant_operand(call, 2) >> 4 * i & 7;
        Value byte = LLVMBuildLShr(builder, shadow_of(lowering, shadows, call, selector / 4 != 0),
                                   ir_i64(lowering, selector % 4 * 8), "");
        byte = LLVMBuildAnd(builder, byte, ir_i64(lowering, 0xff), "");
        result = LLVMBuildOr(builder, LLVMBuildShl(builder, byte, ir_i64(lowering, 8 * i), ""),
                             result, "");
    }
    return result;
}

// Null if it does more than that.
static Value moved(Lowering *lowering, const Map *shadows, Value instruction) {
    LLVMBuilderRef builder = lowering->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    Type type = LLVMTypeOf(instruction);
    if (opcode == LLVMCall)
        return moved_by_call(lowering, shadows, instruction);
    Value first = shadow_of(lowering, shadows, instruction, 0);
    Value second = LLVMIsABinaryOperator(instruction) ? LLVMGetOperand(instruction, 1) : NULL;
    bool by_constant = second && is_word(type) && LLVMIsAConstantInt(second);
    bool inserts = strstr(ir_name(instruction), ".insert"); // SROA's name
    switch (opcode) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
        return taint_resize(lowering, first, type);
    case LLVMExtractValue:
        return ir_extract_as(lowering, instruction, first);
    case LLVMInsertValue:
        return ir_insert_as(lowering, instruction, first,
                            shadow_of(lowering, shadows, instruction, 1));
    case LLVMAnd:
        if (by_constant && has_only_whole_bytes(LLVMConstIntGetZExtValue(second)))
            return LLVMBuildAnd(builder, first, ir_to_word(lowering, second), "");
        return inserts ? first : NULL;
    case LLVMOr:
        return inserts
                   ? LLVMBuildOr(builder, first, shadow_of(lowering, shadows, instruction, 1), "")
                   : NULL;
    case LLVMShl:
    case LLVMLShr:
        if (!by_constant || LLVMConstIntGetZExtValue(second) % 8)
            return NULL;
        return taint_resize(
            lowering, LLVMBuildBinOp(builder, opcode, first, ir_to_word(lowering, second), ""),
            type);
    default:
        return NULL;
    }
}

// ---- By the bit ----

// Of three words.
typedef struct Bits {
    Value value, taint, known;
} Bits;

static Bits bits_of(const Instrumenter *instrumenter, Value value) {
    return (Bits){ir_to_word(instrumenter->lowering, value), taint_of(instrumenter, value),
                  known_of(instrumenter, value)};
}

// Gives the taint. The result is what stands `skipped` bits up in that of the operation.
static Value ask_runtime(Instrumenter *instrumenter, Value instruction, uint32_t how, Bits a,
                         Bits b, unsigned skipped) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value either = LLVMBuildOr(builder, a.taint, b.taint, "");
    Value shadow =
        CALL_IF(lowering, either, "cusim_check_bits", pair_type(lowering), ir_i32(lowering, how),
                a.value, a.taint, a.known, b.value, b.taint, b.known);
    Value handler = LLVMGetNamedFunction(lowering->device, "cusim_check_bits"), parts[2];
    if (!ir_has_attribute(handler, "willreturn"))
        ir_mark_pure(lowering, handler);
    for (unsigned i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = LLVMBuildExtractValue(builder, shadow, i, "");
        if (skipped)
            parts[i] = LLVMBuildLShr(builder, parts[i], ir_i64(lowering, skipped), "");
        if (LLVMIsACallInst(instruction))
            parts[i] = taint_resize(lowering, parts[i], LLVMTypeOf(instruction));
    }
    if (is_word(LLVMTypeOf(instruction)))
        known_set(instrumenter, instruction, parts[1]);
    return parts[0];
}

static Value ask_about(Instrumenter *instrumenter, Value instruction, CusimBitOp op, Value a,
                       Value b) {
    uint32_t how = CUSIM_BITS(op, ir_size_of(instrumenter->lowering, LLVMTypeOf(a)),
                              ir_name_starts(instruction, "bf.")); // clang's, for a bit-field
    return ask_runtime(instrumenter, instruction, how, bits_of(instrumenter, a),
                       bits_of(instrumenter, b), 0);
}

// Either direction is a shift to the left, of which the upper half is kept.
static Value taint_of_funnel_shift(Instrumenter *instrumenter, Value call, const char *mode) {
    Lowering *lowering = instrumenter->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Bits low = bits_of(instrumenter, LLVMGetOperand(call, 0)),
         high = bits_of(instrumenter, LLVMGetOperand(call, 1)),
         amount = bits_of(instrumenter, LLVMGetOperand(call, 2));
    Value width = ir_i64(lowering, 32), count = amount.value;
    count = mode[1] == 'c'
                ? LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, count, width, ""),
                                  count, width, "")
                : LLVMBuildURem(builder, count, width, "");
    amount.value = mode[0] == 'r' ? LLVMBuildSub(builder, width, count, "") : count;
    Bits both = {joined(lowering, low.value, high.value), joined(lowering, low.taint, high.taint),
                 joined(lowering, low.known, high.known)};
    return ask_runtime(instrumenter, call, CUSIM_BITS(CUSIM_BITS_SHIFT_LEFT, 8, false), both,
                       amount, 32);
}

static Value unfrozen(Value value) {
    while (LLVMIsAFreezeInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool negates(Value negation, Value value) {
    return LLVMIsAInstruction(negation) && LLVMGetInstructionOpcode(negation) == LLVMSub &&
           LLVMIsNull(LLVMGetOperand(negation, 0)) &&
           unfrozen(LLVMGetOperand(negation, 1)) == unfrozen(value);
}

static bool is_retried_swap(Value value) {
    while (only_passes_on(value))
        value = LLVMGetOperand(value, 0);
    return ir_calls(value, "cusim_abi_atomic") && is_guess(value);
}

static Value taint_of_comparison(Instrumenter *instrumenter, Value comparison, Value a, Value b) {
    LLVMBuilderRef builder = instrumenter->lowering->builder;
    LLVMIntPredicate order = LLVMGetICmpPredicate(comparison);
    if (order != LLVMIntEQ && order != LLVMIntNE) {
        bool swaps = order == LLVMIntUGT || order == LLVMIntULE || order == LLVMIntSGT ||
                     order == LLVMIntSLE;
        return ask_about(instrumenter, comparison,
                         order < LLVMIntSGT ? CUSIM_BITS_LESS : CUSIM_BITS_LESS_SIGNED,
                         swaps ? b : a, swaps ? a : b);
    }
    Value taint = ask_about(instrumenter, comparison, CUSIM_BITS_EQUAL, a, b);
    if (!is_retried_swap(a) && !is_retried_swap(b))
        return taint;
    // A loop of compare-and-swap expects the garbage that it has read, whatever that is.
    Value guess = taint_of(instrumenter, is_retried_swap(a) ? b : a);
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, guess, ""), taint,
                           LLVMConstNull(LLVMTypeOf(taint)), "");
}

// Of 2, 4 or the like. Whole bytes are left out, since they would pass for a copy.
static unsigned bits_in_divisor(Value divisor) {
    uint64_t number = LLVMIsAConstantInt(divisor) ? LLVMConstIntGetZExtValue(divisor) : 0;
    unsigned bits = number && !(number & (number - 1)) ? (unsigned)__builtin_ctzll(number) : 0;
    return bits % 8 ? bits : 0;
}

static Value taint_of_call(Instrumenter *instrumenter, Value call, Value first) {
    static const char funnel[] = "cusim_op_funnelshift_";
    static const struct {
        const char *prefix;
        CusimBitOp op;
    } rows[] = {{"cusim_op_ffs", CUSIM_BITS_FIRST_ONE},
                {"cusim_op_clz", CUSIM_BITS_LEADING_ZEROS},
                {"cusim_op_brev", CUSIM_BITS_REVERSE}};
    if (ir_calls_any(call, funnel))
        return taint_of_funnel_shift(instrumenter, call, ir_name(ir_callee(call)) + strlen(funnel));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (ir_calls_any(call, rows[i].prefix))
            return ask_about(instrumenter, call, rows[i].op, first,
                             LLVMConstNull(LLVMTypeOf(first)));
    return NULL;
}

// For an instruction whose first operand is a word. Null if it does not work on bits.
static Value taint_of_bit_op(Instrumenter *instrumenter, Value instruction, Value a) {
    Value b = LLVMGetNumOperands(instruction) > 1 ? LLVMGetOperand(instruction, 1) : NULL;
    Type type = LLVMTypeOf(a);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAnd:
        if (negates(a, b) || negates(b, a)) // which keeps only the first one
            return ask_about(instrumenter, instruction, CUSIM_BITS_FIRST_ONE, negates(a, b) ? b : a,
                             LLVMConstNull(type));
        return ask_about(instrumenter, instruction, CUSIM_BITS_AND, a, b);
    case LLVMOr:
        return ask_about(instrumenter, instruction, CUSIM_BITS_OR, a, b);
    case LLVMXor:
        return ask_about(instrumenter, instruction, CUSIM_BITS_XOR, a, b);
    case LLVMShl:
        return ask_about(instrumenter, instruction, CUSIM_BITS_SHIFT_LEFT, a, b);
    case LLVMLShr:
        return ask_about(instrumenter, instruction, CUSIM_BITS_SHIFT_RIGHT, a, b);
    case LLVMAShr:
        return ask_about(instrumenter, instruction, CUSIM_BITS_SHIFT_SIGNED, a, b);
    case LLVMURem:
        return bits_in_divisor(b) ? ask_about(instrumenter, instruction, CUSIM_BITS_AND, a,
                                              LLVMConstAdd(b, LLVMConstAllOnes(type)))
                                  : NULL;
    case LLVMUDiv:
        return bits_in_divisor(b) ? ask_about(instrumenter, instruction, CUSIM_BITS_SHIFT_RIGHT, a,
                                              LLVMConstInt(type, bits_in_divisor(b), false))
                                  : NULL;
    case LLVMICmp:
        return taint_of_comparison(instrumenter, instruction, a, b);
    case LLVMCall:
        return taint_of_call(instrumenter, instruction, a);
    default:
        return NULL;
    }
}

static bool may_be_tainted(const Instrumenter *instrumenter, Value instruction) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (map_get(&instrumenter->taints, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

Value taint_by_the_bit(Instrumenter *instrumenter, Value instruction) {
    Lowering *lowering = instrumenter->lowering;
    if (!LLVMGetNumOperands(instruction))
        return NULL;
    Value first = LLVMGetOperand(instruction, 0);
    bool is_of_word = is_word(LLVMTypeOf(first)) && may_be_tainted(instrumenter, instruction);
    if (is_of_word && LLVMIsATruncInst(instruction) && LLVMTypeOf(instruction) == lowering->i1)
        return ask_about(instrumenter, instruction, CUSIM_BITS_LOWEST, first,
                         LLVMConstNull(LLVMTypeOf(first)));
    Value taint = moved(lowering, &instrumenter->taints, instruction);
    if (!taint)
        return is_of_word ? taint_of_bit_op(instrumenter, instruction, first) : NULL;
    if (LLVMIsNull(taint))
        return taint;
    bool widens_truth = LLVMIsAZExtInst(instruction) && LLVMTypeOf(first) == lowering->i1 &&
                        is_word(LLVMTypeOf(instruction));
    known_set(instrumenter, instruction,
              widens_truth ? LLVMBuildSelect(lowering->builder,
                                             LLVMBuildIsNull(lowering->builder, taint, ""),
                                             ir_i64(lowering, 0), ir_i64(lowering, 0xfe), "")
                           : moved(lowering, &instrumenter->known, instruction));
    return taint;
}
