// One instruction on its way to LLVM, and what the emitters have to work with. Every value is an
// integer as wide as its PTX type, floats too; a vector operand is an LLVM vector of them.
#ifndef CUSIM_COMPILER_PTX_OPERATION_H
#define CUSIM_COMPILER_PTX_OPERATION_H

#include "compiler/ptx/emitter.h"

// Names a select that gives the generic form of an address, which is its first choice.
#define PTX_GENERIC_NAME "cusim.generic"

typedef struct PtxOperation {
    PtxEmitter *emitter;
    Lowering *lowering;
    LLVMBuilderRef builder;
    const PtxInstruction *instruction;
    bool is_compiled; // a compiler wrote it, and not an asm statement
    const PtxType *types[PTX_MOST_TYPES];

    // The sources in the row's order: null if left out, a pointer for an address.
    Value in[PTX_MOST_OPERANDS];
    unsigned in_count;
    Value predicate;   // set by the emitter, for the second half of d|p
    char *error;       // once set, values are zeros of the right type and the result is dropped
    bool is_malformed; // that error is no valid PTX
} PtxOperation;

// Each returns the value of the destination, or null if its rows have none.
#define PTX_INSTRUCTION(emitter, ...) Value ptx_emit_##emitter(PtxOperation *op);
#define PTX_MODULE_INSTRUCTION PTX_INSTRUCTION
#include "compiler/ptx/instructions.def"

// ---- operation.c ----

// `format` describes what is wrong with the instruction, which the message then names.
void ptx_fail(PtxOperation *op, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The position among "a|b|c" of the opcode, or of the first that is a modifier; or -1.
int ptx_opcode(const PtxOperation *op, const char *alternatives);
int ptx_modifier(const PtxOperation *op, const char *alternatives);
bool ptx_is(const PtxOperation *op, const char *opcodes);
bool ptx_has(const PtxOperation *op, const char *modifiers);
// As .v2, .v4 or .v8 says, or 1.
unsigned ptx_vector_length(const PtxOperation *op);

Type ptx_integer(const PtxOperation *op, unsigned bits);
unsigned ptx_width(Value value);
// A constant of the type of `model`.
Value ptx_like(Value model, int64_t value);
Value ptx_resize(const PtxOperation *op, Value value, unsigned bits, bool is_signed);
Value ptx_select(const PtxOperation *op, Value condition, Value if_true, Value if_false);
#define PTX_BUILD(op, Opcode, a, b) LLVMBuild##Opcode((op)->builder, a, b, "")
#define PTX_COMPARE(op, Order, a, b) LLVMBuildICmp((op)->builder, LLVMInt##Order, a, b, "")
Value ptx_extremum(const PtxOperation *op, bool larger, bool is_signed, Value a, Value b);
// Clamps a signed value that is wider than `bits` to the range of such an integer.
Value ptx_clamp(const PtxOperation *op, Value value, unsigned bits, bool is_signed);

// Part `index`, counting from the low end, and the reverse.
Value ptx_part(const PtxOperation *op, Value value, unsigned bits, unsigned index);
Value ptx_join(const PtxOperation *op, Value low, Value high);

// Applies `scalar` to the sources, or to each half of them if the first type is a pair.
Value ptx_map_halves(PtxOperation *op,
                     Value (*scalar)(PtxOperation *op, const PtxType *type, Value *in));

// Calls a row of the intrinsics table, on as many of `in` as it takes.
Value ptx_row(const PtxOperation *op, const Value *in, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Calls a function of the runtime, with the instruction as its site.
Value ptx_call_runtime(PtxOperation *op, const char *name, Type result, const Value *arguments,
                       unsigned count);
#define PTX_RUNTIME(op, name, result, ...) \
    ptx_call_runtime(op, name, result, (Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})))

// ---- emitter.c ----

// Fails the kernel unless `holds`. ptx_program_branches must know of each instruction that asks.
void ptx_require(PtxOperation *op, Value holds, const char *rule);

// What is built between these two runs only if the condition holds. Likewise.
BasicBlock ptx_begin_if(const PtxOperation *op, Value condition);
void ptx_end_if(const PtxOperation *op, BasicBlock after);

// ---- operands.c ----

// `forms` is the last column of the instruction's row.
void ptx_read_operands(PtxOperation *op, const char *forms);
void ptx_write_result(PtxOperation *op, const char *forms, Value result);
Value ptx_read_guard(PtxOperation *op);
// For the operands that a row leaves to its emitter.
Value ptx_read_operand(PtxOperation *op, const char *form, const PtxOperand *operand);
void ptx_write_operand(PtxOperation *op, const char *form, const PtxOperand *scalar, Value value);
// Empty unless the operand is a name and no more.
PtxText ptx_bare_name(const PtxOperand *operand);
Value ptx_shared_origin(const PtxOperation *op);
Value ptx_local_to_generic(const PtxOperation *op, Value address);

// ---- special_registers.c ----

// 4 for a vector, 1 for a scalar, and 0 if there is no such register.
unsigned ptx_special_lanes(PtxText name);
Value ptx_read_special(PtxOperation *op, PtxText name, unsigned lane);
const char *ptx_missing_special(PtxText name);
Value ptx_lane(const PtxOperation *op);

// ---- fusion.c ----

// Remembers the instruction if it may become part of a multiply-add. `sources` are its first two
// as they were read, and its result has just been stored.
void ptx_fusion_note(const PtxOperation *op, const Value *sources);
// Once the function is complete.
void ptx_fuse(PtxEmitter *emitter);

// ---- Between emitters ----

// Tells the checker which space the address of a load, a store or an atomic must be in.
void ptx_mark_space(const PtxOperation *op, Value access);

// After a terminator: what follows goes into a new block, which only a label can lead out of.
void ptx_continue_after_jump(const PtxOperation *op);

// Requires all the lanes of a warp to run this very instruction, as .aligned does.
void ptx_align_lanes(PtxOperation *op, bool excuses_exits);

// Shifts of any amount, which has 32 bits.
Value ptx_shift_left(const PtxOperation *op, Value value, Value amount);
Value ptx_shift_right(const PtxOperation *op, Value value, Value amount, bool is_signed);

// The suffix of the rows that round as the instruction says, by default to nearest.
const char *ptx_rounding(const PtxOperation *op);
// Makes a subnormal zero if the instruction has .ftz.
Value ptx_flush(const PtxOperation *op, const PtxType *type, Value real);
// Applies .sat and .relu.
Value ptx_saturate(const PtxOperation *op, const PtxType *type, Value real);
Value ptx_negate(const PtxOperation *op, Value real); // of 32 or 64 bits
Value ptx_magnitude(const PtxOperation *op, Value real);
Value ptx_infinity(const PtxOperation *op, const PtxType *type);
Value ptx_is_nan(const PtxOperation *op, const PtxType *type, Value real);

// The instruction's eq, lt and so on, applied to integers.
Value ptx_compare_integers(const PtxOperation *op, bool is_signed, Value a, Value b);
// Applies its .and, .or or .xor.
Value ptx_combine(const PtxOperation *op, Value a, Value b);

CusimScope ptx_scope(const PtxOperation *op);
CusimAtomicType ptx_atomic_type(const PtxType *type);
CusimAtomicOp ptx_atomic_operation(const PtxOperation *op);
// One indivisible operation on an integer or a float of `type`. Returns the old value.
Value ptx_atomic(PtxOperation *op, CusimAtomicOp how, const PtxType *type, Value address,
                 Value operand, Value expected);

#endif
