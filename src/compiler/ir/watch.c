#include "compiler/ir/watch.h"

// Values of LLVM's `memory` attribute.
enum { READS_ARGUMENTS = 1, USES_OWN_MEMORY = 3 << 2 };

static Value limit_effects(const Lowering *lowering, Value call, unsigned effects) {
    ir_add_attribute(lowering, ir_callee(call), "memory", effects);
    ir_add_attribute(lowering, ir_callee(call), "nounwind", 0);
    return call;
}

Value visit_build(Lowering *lowering, uint32_t tally, Value way) {
    return limit_effects(
        lowering, IR_CALL(lowering, VISIT_MARK, lowering->void_type, ir_i32(lowering, tally), way),
        USES_OWN_MEMORY);
}

Value watch_build(Lowering *lowering, const char *mark, Value base, Value address, Value detail) {
    return limit_effects(
        lowering,
        IR_CALL(lowering, mark, lowering->void_type, base, ir_generic(lowering, address), detail),
        READS_ARGUMENTS | USES_OWN_MEMORY);
}

void doubt_build(Lowering *lowering, Value condition) {
    if (!LLVMIsNull(condition))
        limit_effects(lowering, IR_CALL(lowering, DOUBT_MARK, lowering->void_type, condition),
                      USES_OWN_MEMORY);
}

void doubt_build_of_order(Lowering *lowering, Value condition) {
    limit_effects(lowering, IR_CALL(lowering, ORDER_DOUBT_MARK, lowering->void_type, condition),
                  USES_OWN_MEMORY);
}

void doubt_replace(Lowering *lowering, Value call) {
    ir_build_before(lowering, call);
    doubt_build(lowering, LLVMConstAllOnes(lowering->i1));
    ir_replace(call, NULL);
}

void fill_build(const Lowering *lowering, Value address, unsigned byte, uint64_t size) {
    LLVMBuildMemSet(lowering->builder, address, LLVMConstInt(lowering->i8, byte, false),
                    ir_i64(lowering, size), 1);
}
