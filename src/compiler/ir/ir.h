// Conveniences over LLVM's C API.
#ifndef CUSIM_COMPILER_IR_IR_H
#define CUSIM_COMPILER_IR_IR_H

#include "compiler/ir/lowering.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The body may delete the current item. What it inserts before that is not visited.
#define FOR_EACH_(item, first, next)                           \
    for (__typeof__(first) item = (first), item##_next = NULL; \
         (item) && (item##_next = next(item), true); (item) = item##_next)
#define FOR_EACH_FUNCTION(item, module) \
    FOR_EACH_(item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define FOR_EACH_GLOBAL(item, module) FOR_EACH_(item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define FOR_EACH_BLOCK(item, function) \
    FOR_EACH_(item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define FOR_EACH_INSTRUCTION(item, function) \
    FOR_EACH_(item, ir_first_instruction(function), ir_next_instruction)
#define FOR_EACH_IN_BLOCK(item, block) \
    FOR_EACH_(item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define FOR_EACH_PHI(phi, block)                                      \
    for (Value phi = (block) ? LLVMGetFirstInstruction(block) : NULL; \
         (phi) && LLVMIsAPHINode(phi); (phi) = LLVMGetNextInstruction(phi))
#define FOR_EACH_USE(item, value) FOR_EACH_(item, LLVMGetFirstUse(value), LLVMGetNextUse)

// Across the blocks of a function.
Value ir_first_instruction(Value function);
Value ir_next_instruction(Value instruction);
size_t ir_instruction_count(Value function);

// Calls `visit` on every instruction of the device module, as FOR_EACH_INSTRUCTION does.
void ir_visit_instructions(Lowering *lowering,
                           void (*visit)(Lowering *lowering, Value instruction));

const char *ir_name(Value value);
bool ir_name_is(Value value, const char *name);
bool ir_name_starts(Value value, const char *prefix);

// The function that `instruction` calls directly, or null.
Value ir_callee(Value instruction);
bool ir_calls(Value instruction, const char *name);
bool ir_calls_any(Value instruction, const char *prefix);
bool ir_is_asm(Value instruction);

static inline uint64_t constant_operand(Value user, unsigned index) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(user, index));
}

// Whether this use is what a call calls, as opposed to an argument or any other operand.
bool ir_is_callee_use(LLVMUseRef use);
bool ir_has_address_taken(Value function);
void ir_redirect_calls(Value from, Value to); // but no other use

// Whether it is a kernel or a variable of Lowering.host_symbols.
bool ir_is_known_to_host(const Lowering *lowering, Value symbol);

// Looks through constant casts and offsets, and through their instruction forms.
Value ir_base_object(Value pointer);

// The text of a constant string that `pointer` addresses, or null.
const char *ir_string_at(Value pointer);

// Whether it is an alloca that is only loaded and stored whole, and so a plain variable.
bool ir_is_variable(Value pointer);
// Whether an earlier instruction of its block stores through the same pointer.
bool ir_follows_store_in_its_block(Value load);

unsigned ir_space_of(Value pointer);
uint64_t ir_size_of(const Lowering *lowering, Type type);
unsigned ir_bits_of(const Lowering *lowering, Type type);
Type ir_integer_like(const Lowering *lowering, Type type); // of as many bits
bool ir_is_pointer(Type type);
bool ir_is_aggregate(Type type); // a struct or an array
// Of a struct, an array or a vector.
unsigned ir_member_count(Type type);
bool ir_type_holds(Type type, bool (*is_wanted)(Type type)); // or is, at any depth
Type ir_member_type(Type type, unsigned index);
uint64_t ir_member_offset(const Lowering *lowering, Type type, unsigned index);

Value ir_i32(const Lowering *lowering, uint32_t value);
Value ir_i64(const Lowering *lowering, uint64_t value);
Value ir_struct(const Lowering *lowering, Value *fields, unsigned count);
#define IR_STRUCT(lowering, ...) \
    ir_struct(lowering, (Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})))

Value ir_add_global(LLVMModuleRef module, Value initializer, const char *name, LLVMLinkage linkage);
// A private constant of the device module with an address of its own.
Value ir_constant(Lowering *lowering, Value initializer, const char *name);
// Such a constant that holds the elements as an array, or a null pointer if there are none.
Value ir_table(Lowering *lowering, const List *elements);
Value ir_string(Lowering *lowering, const char *text);

// New instructions go before `instruction`, on its source line.
void ir_build_before(const Lowering *lowering, Value instruction);
// They go after the function's allocas, on no line.
void ir_build_in_prologue(const Lowering *lowering, Value function);
// They go in the first block of a function that had none and now becomes internal, on no line.
void ir_build_body(const Lowering *lowering, Value function);
// Leaves the builder where it is.
Value ir_add_alloca(const Lowering *lowering, Value function, Type type);

Value ir_function_of(Value instruction);
bool ir_branches_to(BasicBlock from, BasicBlock to);

// Calls a function of the runtime or of src/intrinsics, or an LLVM intrinsic by its full name,
// declaring it if need be.
Value ir_call(Lowering *lowering, const char *name, Type result, Value *arguments, unsigned count);
#define IR_CALL(lowering, name, result, ...) \
    ir_call(lowering, name, result, (Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})))

// An empty statement of the host's, across which the optimiser moves no access. It seems to write
// `local`, unless that is null.
void ir_build_compiler_barrier(const Lowering *lowering, Value local);

// Sets the alignment of an access or an alloca, and returns that.
Value ir_aligned(Value value, uint64_t alignment);

void ir_replace_operand(Value user, Value old, Value replacement);
// Deletes `instruction`. With a null `replacement`, whatever uses it gets zero.
void ir_replace(Value instruction, Value replacement);

// Replaces it by a call that ends the program, naming the feature, if it is ever reached.
void ir_replace_with_unsupported(Lowering *lowering, Value instruction, const char *feature);

// Do to another aggregate what an extractvalue or an insertvalue, `model`, does to its own.
Value ir_extract_as(const Lowering *lowering, Value model, Value whole);
Value ir_insert_as(const Lowering *lowering, Value model, Value whole, Value member);

// A scalar's bits in the low end of an i64, as the ABI passes them, and back.
Value ir_to_word(const Lowering *lowering, Value value);
Value ir_from_word(const Lowering *lowering, Value word, Type type);

unsigned ir_attribute_kind(const char *name);
// A function's or a call's, at an attribute index; null if it has none.
LLVMAttributeRef ir_attribute(Value function_or_call, unsigned index, const char *name);
bool ir_has_attribute(Value function, const char *name);
// What a function or a call claims for an argument, counted from 0, or else 1.
uint64_t ir_argument_alignment(Value function_or_call, unsigned argument);
void ir_add_attribute(const Lowering *lowering, Value function_or_call, const char *name,
                      uint64_t value);
void ir_add_string_attribute(const Lowering *lowering, Value function, const char *key,
                             const char *value);
// Its result depends on its arguments alone, and calling it does nothing else.
void ir_mark_pure(const Lowering *lowering, Value function);
// Those that a function has at an attribute index.
void ir_copy_attributes(Value to_function_or_call, Value function, unsigned index);
// From a function or a call, at an attribute index.
void ir_remove_attribute(Value function_or_call, unsigned index, const char *name);
void ir_remove_string_attribute(Value function, const char *key);

unsigned ir_metadata_kind(const Lowering *lowering, const char *name);

// Bitcode or text. It frees the buffer.
LLVMModuleRef ir_parse(const Lowering *lowering, LLVMMemoryBufferRef buffer);

// Ends the process, blaming `pass`, if the module is invalid.
void ir_verify(LLVMModuleRef module, const char *pass);

// Runs a pipeline of LLVM's own passes.
void ir_run_passes(const Lowering *lowering, LLVMModuleRef module, const char *passes);

// ---- alignment.c ----

bool ir_is_array(Type type);
// Whether `size` bytes are reached by casting a pointer to a smaller array element, as in
// `*(int *)&bytes[i]`. clang then claims only the element's alignment, where nvcc relies on the
// type's.
bool is_reinterpreted_element(const Lowering *lowering, Value pointer, uint64_t size);
// For the destination or the source of an llvm.memcpy.
uint64_t copy_needed_alignment(const Lowering *lowering, Value copy, unsigned operand);

// ---- addresses.c ----

// Calls `visit` for each variable index of a getelementptr, and returns its constant offset.
int64_t offset_visit(const Lowering *lowering, Value address,
                     void (*visit)(void *context, Value index, int64_t scale), void *context);
// False unless they differ by a constant.
bool address_distance(const Lowering *lowering, Value from, Value to, int64_t *distance);
bool ir_is_offset(Value pointer); // a getelementptr, be it an instruction or a constant
Value access_address(Value load_or_store);
Type access_type(Value load_or_store);
unsigned access_alignment(Value load_or_store);
Value ir_generic(const Lowering *lowering, Value pointer); // in no address space
Value ir_at_offset(const Lowering *lowering, Value pointer, uint64_t bytes);

#endif
