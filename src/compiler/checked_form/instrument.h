// Turns a function into its checked form; abi/check_abi.h says what that must do. Each value gets
// a taint and each pointer a base, computed beside it, and each access becomes a call.
#ifndef CUSIM_COMPILER_CHECKED_FORM_INSTRUMENT_H
#define CUSIM_COMPILER_CHECKED_FORM_INSTRUMENT_H

#include "abi/check_abi.h"
#include "compiler/ir/abi_calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/loop_nest.h"
#include "compiler/ir/marks.h"

// What promote_locals leaves: `freeze` instructions that stand for a variable's first contents, and
// for each read of it. The rest of the second name is the variable's, a colon, and SCALAR_SUFFIX if
// it has no members.
#define UNWRITTEN_NAME "cusim.unwritten"
#define READ_NAME "cusim.read:"
#define SCALAR_SUFFIX ":scalar"
// And this in the name of an address that a copy was made to or from.
#define COPIED_SUFFIX ".copied"

typedef struct Instrumenter {
    Lowering *lowering;
    Value function;
    bool is_kernel, has_wgmma; // the latter of its module
    LoopNest nest;
    Map taints, known, bases;
    Map maybe_unwritten; // values that may hold a variable's first contents
    Map replicas;        // see replicas.c
    List replaced;       // pairs of an instruction and what takes its place, if anything
    Value mark;          // of the thread's locals on entry; null if the function adds none
    Value callers;       // see CUSIM_PASSED_CALLERS
    const Map *cursors;  // of the module; see subscripts.c
    Map positions;
} Instrumenter;

// promote.c. Takes simple variables out of memory, where checking them would be slow.
void promote_locals(Lowering *lowering);
// Only locals that will surely go can be tried again, since each try marks them. SROA runs on the
// whole module, so other functions must be held. Returns whether it found any.
typedef enum Promotion { PROMOTE_POINTERS, PROMOTE_SURE, PROMOTE_ALL } Promotion;
bool promote_within(Lowering *lowering, const List *functions, Promotion promotion);
bool is_watched_local(Value instruction);
int local_name_length(Value alloca); // as the source spells it; 0 for one of clang's temporaries
void mirror_for_debuggers(Lowering *lowering, Value variable);

// flatten.c
void flatten_small_calls(Lowering *lowering);

// instrument.c
bool has_locals(Value function);
bool is_called_by_host(Value function); // a kernel, or its entry
void instrument_function(Lowering *lowering, Value function, const Map *cursors);

// taint.c. A scalar or vector's taint is an integer of whole words; an aggregate's is an aggregate.

Type taint_type(const Lowering *lowering, Type type);
Value taint_of(const Instrumenter *instrumenter, Value value);
Value base_of(const Instrumenter *instrumenter, Value pointer);
Value inexact_base(const Lowering *lowering, Value pointer);

bool keeps_bits(Value instruction); // a call such as __float_as_int
bool only_passes_on(Value value);   // that, a cast or a freeze

// Cut or padded to be the taint of that type.
Value taint_resize(const Lowering *lowering, Value taint, Type type);
// A word that is zero only if both are. Either may be any taint.
Value taint_either(const Lowering *lowering, Value a, Value b);
// The taint of a `type` that was computed from something with this one.
Value taint_computed(const Lowering *lowering, Value taint, Type type);

typedef struct AccessTraits {
    const char *name;
    uint64_t size;
    unsigned alignment, flags;
} AccessTraits;

Value access_record(Lowering *lowering, Value place, AccessTraits traits);

// Calls `handler` with a record of `place`, if the word is not zero, and gives what it returns.
Value call_unless_zero(Lowering *lowering, const char *handler, Value place, AccessTraits traits,
                       Value word);

// Calls `handler` if the word is not zero, and otherwise gives a result of zeros.
Value call_if(Lowering *lowering, Value word, const char *handler, Type result, Value *arguments,
              unsigned count);
#define CALL_IF(lowering, word, handler, result, ...)                \
    call_if(lowering, word, handler, result, (Value[]){__VA_ARGS__}, \
            COUNT_OF(((Value[]){__VA_ARGS__})))
Type pair_type(const Lowering *lowering); // of two words

// bits.c. Known bits have the type of their taint.
bool may_have_known_bits(Type type);
Value known_of(const Instrumenter *instrumenter, Value value);
void known_set(Instrumenter *instrumenter, Value value, Value known);
// Just before the runtime is given their taint, and just after it has returned one.
void known_offer(Lowering *lowering, Value known);
Value known_receive(const Lowering *lowering, Value taint);
// Null unless it only moves bytes or works on bits. It sets the known bits too.
Value taint_by_the_bit(Instrumenter *instrumenter, Value instruction);

// nans.c. Both give the taint back as it is, but for --nans. The second moves the builder.
Value taint_without_marks(const Lowering *lowering, Value word);
Value taint_with_nan_mark(Instrumenter *instrumenter, Value instruction, Value taint);

// accesses.c. The builder stands before the instruction. False if it is none of theirs.
bool instrument_access(Instrumenter *instrumenter, Value instruction);
void declare_local(Instrumenter *instrumenter, Value alloca); // this moves the builder
// Whether a compare-and-swap expects the value, which makes a stale one harmless.
bool is_guess(Value value);
bool is_only_stored(Value value); // as it is, so that no mask is built on it
Value check_address(Instrumenter *instrumenter, Value place, Value pointer); // gives tags
void replace_later(Instrumenter *instrumenter, Value instruction, Value replacement);

// subscripts.c, which says what a cursor is. The first runs on the module, once its variables are
// promoted, and maps each cursor to the type of its elements.
typedef struct Position {
    Value index, length;
} Position;

Map find_cursors(const Lowering *lowering);
Position position_nowhere(const Lowering *lowering);
// What the cursor gets from this pointer.
Position position_for(const Instrumenter *instrumenter, Value cursor, Value pointer);
void position_set(Instrumenter *instrumenter, Value cursor, Position position);
void position_complete_phi(const Instrumenter *instrumenter, Value phi);
// Adds to `excuse` the tags for the access's base. `size` is that of a copy or a fill, or null.
Value check_subscripts(const Instrumenter *instrumenter, Value access, Value pointer, Value size,
                       bool writes, Value excuse);

// overflows.c. The first runs on the module, once its variables are promoted.
void find_index_arithmetic(Lowering *lowering);
void check_index_arithmetic(const Instrumenter *instrumenter, Value operation);

// tags.c
Value base_with(const Lowering *lowering, Value base, Value tags);
Value space_tag(const Lowering *lowering, Value access, Value pointer);
void tag_kernel_parameters(Instrumenter *instrumenter);
// The first leaves `freeze` instructions, before variables are promoted. The second is false for
// any other.
void keep_promises(Lowering *lowering, Value instruction);
bool tag_passed_pointer(Instrumenter *instrumenter, Value freeze);

// fetches.c, for the calls whose role is ROLE_FETCHES.
void instrument_fetch(Instrumenter *instrumenter, Value call);

// matrices.c. Between the first two, the operands have taints that are not in flight.
void settle_operands(Instrumenter *instrumenter, Value instruction, List *saved);
void restore_operands(Instrumenter *instrumenter, List *saved);
void instrument_matrix_call(Instrumenter *instrumenter, Value call);

// replicas.c. A thread with any of a value's bits set in threadIdx.x makes no use of that value.
void find_replicas(Instrumenter *instrumenter, const List *instructions);
unsigned replica_bits(const Instrumenter *instrumenter, Value value);
Value is_replica(Lowering *lowering, unsigned bits);

// passing.c. Taints and bases across calls.
void receive_arguments(Instrumenter *instrumenter);
void instrument_device_call(Instrumenter *instrumenter, Value call);
void pass_callers(const Instrumenter *instrumenter); // to an access
void pass_result(Instrumenter *instrumenter, Value ret);

#endif
