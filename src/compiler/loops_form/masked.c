// Loads and stores that leave out the inactive lanes.
#include "compiler/ir/versions.h"
#include "compiler/loops_form/widener.h"

#include <stdlib.h>
#include <string.h>

// AMD's CPUs take some twenty times as long over AVX2's masked store as over a plain one, so it is
// used only for a register that has both kinds of lane. The tests are within a statement of
// assembly, since so many more blocks would be slow to compile.
static void store_registers(Widener *widener, Value address, Value stored) {
    enum { REGISTER_BYTES = 32 };
    static const char statement[] = "testl $$%u, $3\n"
                                    "jz 2f\n"
                                    "testl $$%u, $4\n"
                                    "jnz 1f\n"
                                    "vmovups $1, %u($0)\n"
                                    "jmp 2f\n"
                                    "1: vmaskmovps $1, $2, %u($0)\n"
                                    "2:";
    static const char constraints[] = "r,x,x,r,r,~{memory},~{flags}";
    Lowering *lowering = widener->lowering;
    Type element = ir_integer_like(lowering, LLVMGetElementType(LLVMTypeOf(stored)));
    unsigned size = (unsigned)ir_size_of(lowering, element), lanes = REGISTER_BYTES / size;
    Value masks =
        BUILD(widener, SExt, lanes_to_flags(widener, widener->active), wide_type(widener, element));
    Value inactive = BUILD(widener, Not, widener->active);
    for (unsigned first = 0; first < widener->width; first += lanes) {
        Value operands[] = {address, slice(widener, stored, first, 1, lanes),
                            slice(widener, masks, first, 1, lanes), widener->active, inactive};
        Type types[COUNT_OF(operands)];
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            types[i] = LLVMTypeOf(operands[i]);
        Type type = LLVMFunctionType(lowering->void_type, types, COUNT_OF(types), false);
        unsigned own = ((1U << lanes) - 1) << first, offset = first * size;
        char *text = format_text(statement, own, own, offset, offset);
        Value code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints),
                                      true, false, LLVMInlineAsmDialectATT, false);
        ir_add_attribute(lowering, BUILD(widener, Call2, type, code, operands, COUNT_OF(operands)),
                         "nounwind", 0);
        free(text);
    }
}

Value move_masked(Widener *widener, Value address, Type type, Value stored) {
    static const char *const names[2][2] = {{"llvm.masked.load", "llvm.masked.store"},
                                            {"llvm.masked.gather", "llvm.masked.scatter"}};
    if (stored && widener->candidate->vectors == CUSIM_VECTORS_AVX2) {
        store_registers(widener, address, stored);
        return NULL;
    }
    Value arguments[4], *next = arguments;
    if (stored)
        *next++ = stored;
    *next++ = address;
    if (version_masked_access_takes_alignment())
        *next++ = ir_i32(widener->lowering, 1);
    *next++ = lanes_to_flags(widener, widener->active);
    if (!stored)
        *next++ = LLVMConstNull(type);
    Value result = call_intrinsic(widener, names[!ir_is_pointer(LLVMTypeOf(address))][!!stored],
                                  (Type[]){type, LLVMTypeOf(address), NULL}, arguments,
                                  (unsigned)(next - arguments));
    return stored ? NULL : result;
}
