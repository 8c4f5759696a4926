#include "abi/host_abi.h"
#include "compiler/checked_form/host_code.h"

#include <fnmatch.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// ---- Library functions ----

typedef struct Source {
    enum { FROM_NUMBER, FROM_ARGUMENT, FROM_POINTEE, FROM_RESULT, FROM_TRUTH, FROM_FORMATTED } from;
    unsigned number;
} Source;

typedef struct Row {
    const char *names;
    bool is_after;
    HostEvent event;
    Source address, size, count;
} Row;

// clang-format off
#define ARGUMENT(index) {FROM_ARGUMENT, index}
#define HELD_BY(index) {FROM_POINTEE, index} // the first word of what it points to, before the call
#define FORMATTED {FROM_FORMATTED, 0} // each pointer after a format
#define KEY(name) {FROM_NUMBER, HOST_KEY_##name}
#define ONE {FROM_NUMBER, 1}
#define ONE_UNLESS_ZERO(index) {FROM_TRUTH, index}
#define RESULT {FROM_RESULT, 0}
// clang-format on

static const Row table[] = {
#define BEFORE(names, ...) {"@(" names ")", false, __VA_ARGS__},
#define AFTER(names, ...) {"@(" names ")", true, __VA_ARGS__},
#include "compiler/checked_form/host_calls.def"
};

static bool matches(Value function, const char *patterns) {
    return fnmatch(patterns, ir_name(function), FNM_EXTMATCH) == 0;
}

// A program may declare a function of its own under such a name.
static bool can_supply(Value function, Source source) {
    if (source.from == FROM_NUMBER)
        return true;
    if (source.from == FROM_FORMATTED)
        return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) && LLVMCountParams(function);
    if (source.from != FROM_RESULT && source.number >= LLVMCountParams(function))
        return false;
    Type type = source.from == FROM_RESULT ? LLVMGetReturnType(LLVMGlobalGetValueType(function))
                                           : LLVMTypeOf(LLVMGetParam(function, source.number));
    return ir_is_pointer(type) ||
           (source.from != FROM_POINTEE && LLVMGetTypeKind(type) == LLVMIntegerTypeKind);
}

static Value define_wrapper(const Lowering *lowering, Value function) {
    Type type = LLVMGlobalGetValueType(function);
    char *name = format_text("cusim.%s", ir_name(function));
    Value wrapper = LLVMAddFunction(lowering->host, name, type);
    free(name);
    ir_build_body(lowering, wrapper);
    LLVMSetLinkage(wrapper, LLVMLinkOnceODRLinkage); // so that it has one address
    Value *arguments = allocate(LLVMCountParams(wrapper), sizeof(Value));
    LLVMGetParams(wrapper, arguments);
    Value call =
        LLVMBuildCall2(lowering->builder, type, function, arguments, LLVMCountParams(wrapper), "");
    free(arguments);
    LLVMBuildRet(lowering->builder, LLVMGetReturnType(type) == lowering->void_type ? NULL : call);
    return wrapper;
}

// Nothing can be put after an invoke, nor around a call through a pointer.
static void wrap_other_uses(const Lowering *lowering, Value function) {
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ||
        LLVMGetLinkage(function) != LLVMExternalLinkage)
        return;
    List users = {0};
    FOR_EACH_USE(use, function) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user) && !(LLVMIsACallInst(user) && ir_is_callee_use(use)))
            list_add(&users, user);
    }
    Value wrapper = users.count ? define_wrapper(lowering, function) : NULL;
    FOR_EACH_ITEM(Value, user, users)
        ir_replace_operand(user, function, wrapper);
    list_free(&users);
}

static void prepare_declaration(HostWatch *watch, Value function) {
    watch->registers_memory |= matches(function, "@(cudaHostRegister|cuMemHostRegister*)");
    if (matches(function, "pthread_@(create|once)")) {
        char *name = format_text("cusim_check_%s", ir_name(function));
        LLVMSetValueName2(function, name, strlen(name));
        free(name);
    }
    for (const Row *row = table; row < table + COUNT_OF(table); row++)
        if (matches(function, row->names) && can_supply(function, row->address) &&
            can_supply(function, row->size) && can_supply(function, row->count))
            list_add(map_ensure(&watch->rows, function, sizeof(List)), (void *)row);
    if (map_get(&watch->rows, function))
        wrap_other_uses(&watch->lowering, function);
}

void host_events_prepare(HostWatch *watch) {
    FOR_EACH_ITEM(HostSymbol *, symbol, watch->lowering.host_symbols)
        if (!symbol->is_kernel && symbol->host)
            map_put(&watch->shadows, symbol->host, symbol);
    FOR_EACH_FUNCTION(function, watch->lowering.host) {
        if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function))
            prepare_declaration(watch, function);
        FOR_EACH_INSTRUCTION(instruction, function)
            watch->has_fences |= LLVMIsAFenceInst(instruction) != NULL;
    }
}

void host_events_finish(HostWatch *watch) {
    static const char mark[] = ".set " HOST_WATCHED_MARK ", 1\n";
    LLVMAppendModuleInlineAsm(watch->lowering.host, mark, strlen(mark));
    FOR_EACH_FUNCTION(function, watch->lowering.host)
        if (map_get(&watch->rows, function))
            list_free(map_get(&watch->rows, function));
    map_free_with_values(&watch->rows);
    map_free(&watch->shadows);
}

// ---- Telling ----

// The optimiser leaves no line on what it has merged or moved, so that takes a neighbour's.
static void build_beside(const Lowering *lowering, Value instruction, bool is_after) {
    enum { FARTHEST = 16 };
    ir_build_before(lowering, is_after ? LLVMGetNextInstruction(instruction) : instruction);
    Value model = instruction;
    for (int i = 0; i < FARTHEST && model && !LLVMGetDebugLocLine(model); i++)
        model = LLVMGetNextInstruction(model);
    LLVMSetCurrentDebugLocation2(
        lowering->builder,
        LLVMInstructionGetDebugLoc(model && LLVMGetDebugLocLine(model) ? model : instruction));
}

static void tell(HostWatch *watch, HostEvent event, Value address, Value size) {
    Lowering *lowering = &watch->lowering;
    if (!ir_is_pointer(LLVMTypeOf(address)))
        address = LLVMBuildIntToPtr(lowering->builder, address, lowering->pointer, "");
    LLVMBuildCall2(lowering->builder, LLVMGlobalGetValueType(watch->hook), watch->hook,
                   (Value[]){ir_i32(lowering, event), address, size}, 3, "");
}

static void tell_key(HostWatch *watch, HostEvent event, unsigned key) {
    tell(watch, event, ir_i64(&watch->lowering, key), ir_i64(&watch->lowering, 0));
}

// Whether the device may know the memory, or the host should not.
static bool is_worth_watching(const HostWatch *watch, Value pointer) {
    Value base = ir_base_object(pointer);
    if (!ir_is_pointer(LLVMTypeOf(pointer)) || ir_space_of(pointer))
        return false;
    if (LLVMIsAAllocaInst(base))
        return watch->registers_memory && !ir_is_variable(base);
    return !LLVMIsAGlobalVariable(base) ||
           (!LLVMIsGlobalConstant(base) &&
            (watch->registers_memory || LLVMIsDeclaration(base) || map_get(&watch->shadows, base)));
}

static bool is_access(HostEvent event) {
    return event == HOST_READ || event == HOST_WRITE;
}

// The next argument from `index` on that the row's event is about, or else -1. A format is trusted
// to follow its pointers unless it has %p, or a precision that may be zero.
static int next_operand(const HostWatch *watch, const Row *row, Value call, int index) {
    int first = (int)row->address.number, end = first + 1;
    if (row->address.from == FROM_FORMATTED) {
        first = (int)LLVMCountParams(ir_callee(call));
        const char *format = ir_string_at(LLVMGetOperand(call, first - 1));
        end = format && fnmatch("*%*([-#0-9])@(p|.[0*]s)*", format, FNM_EXTMATCH) != 0
                  ? (int)LLVMGetNumArgOperands(call)
                  : 0;
    }
    for (index = index > first ? index : first; index < end; index++)
        if (!is_access(row->event) || is_worth_watching(watch, LLVMGetOperand(call, index)))
            return index;
    return -1;
}

static Value supply(const Lowering *lowering, Value call, Source source) {
    if (source.from == FROM_NUMBER)
        return ir_i64(lowering, source.number);
    Value value = source.from == FROM_RESULT ? call : LLVMGetOperand(call, source.number);
    if (source.from == FROM_TRUTH)
        return LLVMBuildZExt(lowering->builder, LLVMBuildIsNotNull(lowering->builder, value, ""),
                             lowering->i64, "");
    return source.from == FROM_POINTEE
               ? LLVMBuildLoad2(lowering->builder, lowering->pointer, value, "")
               : value;
}

static void add_for_call(HostWatch *watch, Value call, const List *rows) {
    const Lowering *lowering = &watch->lowering;
    FOR_EACH_ITEM(const Row *, row, *rows) {
        for (int i = -1; (i = next_operand(watch, row, call, i + 1)) >= 0;) {
            build_beside(lowering, call, false);
            Value address = supply(lowering, call, (Source){row->address.from, (unsigned)i});
            build_beside(lowering, call, row->is_after);
            Value size = LLVMBuildMul(lowering->builder,
                                      ir_to_word(lowering, supply(lowering, call, row->size)),
                                      ir_to_word(lowering, supply(lowering, call, row->count)), "");
            tell(watch, row->event, address, size);
        }
    }
}

// The vectoriser reads every second element by loading them all and dropping half.
static uint64_t lanes_used(Value load) {
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(load));
    uint64_t used = 0;
    FOR_EACH_USE(use, load) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1))) {
            used |= (uint64_t)1 << constant_operand(user, 1) % 64;
            continue;
        }
        if (!LLVMIsAShuffleVectorInst(user))
            return UINT64_MAX;
        int first = LLVMGetOperandUse(user, 0) == use ? 0 : count;
        for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++) {
            int lane = LLVMGetMaskValue(user, i) - first;
            used |= lane >= 0 && lane < count ? (uint64_t)1 << lane : 0;
        }
    }
    return used;
}

static void add_for_plain_access(HostWatch *watch, Value access) {
    const Lowering *lowering = &watch->lowering;
    Type type = access_type(access);
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, type);
    HostEvent event = LLVMIsALoadInst(access) ? HOST_READ : HOST_WRITE;
    unsigned count = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
    uint64_t used = event == HOST_READ && count && count <= 64 && size % count == 0
                        ? lanes_used(access)
                        : UINT64_MAX;
    build_beside(lowering, access, false);
    if ((unsigned)__builtin_popcountll(used) >= count || used == UINT64_MAX) {
        tell(watch, event, access_address(access), ir_i64(lowering, size));
        return;
    }
    for (size /= count; used; used &= used - 1)
        tell(watch, event,
             ir_at_offset(lowering, access_address(access), (unsigned)__builtin_ctzll(used) * size),
             ir_i64(lowering, size));
}

// Of a volatile or an atomic access, or else null.
static Value flag_address(Value instruction) {
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
        return LLVMGetOperand(instruction, 0);
    bool is_flag = (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
                   (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction));
    return is_flag && !ir_space_of(access_address(instruction)) &&
                   !ir_is_variable(access_address(instruction))
               ? access_address(instruction)
               : NULL;
}

// Which fence goes with which relaxed atomic is not worked out.
static void add_for_flag(HostWatch *watch, Value access) {
    const Lowering *lowering = &watch->lowering;
    LLVMAtomicOrdering order = LLVMIsAAtomicCmpXchgInst(access)
                                   ? LLVMGetCmpXchgSuccessOrdering(access)
                                   : LLVMGetOrdering(access);
    bool is_relaxed = order == LLVMAtomicOrderingMonotonic && !watch->has_fences;
    if (!LLVMIsALoadInst(access)) {
        build_beside(lowering, access, false);
        tell(watch, is_relaxed ? HOST_RELAXED_SIGNAL : HOST_SIGNAL, flag_address(access),
             ir_i64(lowering, 1));
    }
    if (!LLVMIsAStoreInst(access)) {
        build_beside(lowering, access, true);
        tell(watch, is_relaxed ? HOST_RELAXED_POLL : HOST_POLL, flag_address(access),
             ir_i64(lowering, 1));
    }
}

// Assembly that is given memory may be a lock.
static bool is_opaque(Value instruction) {
    if (!LLVMIsACallInst(instruction) || !ir_is_asm(instruction))
        return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(instruction), &length);
    for (unsigned i = 0; length && *text && i < LLVMGetNumArgOperands(instruction); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return true;
    return false;
}

static const List *rows_of(const HostWatch *watch, Value instruction) {
    Value callee = LLVMIsACallInst(instruction) ? ir_callee(instruction) : NULL;
    return callee && LLVMGetCalledFunctionType(instruction) == LLVMGlobalGetValueType(callee) &&
                   LLVMGetTailCallKind(instruction) != LLVMTailCallKindMustTail
               ? map_get(&watch->rows, callee)
               : NULL;
}

static bool has_events(const HostWatch *watch, Value instruction) {
    const List *rows = rows_of(watch, instruction);
    for (size_t i = 0; rows && i < rows->count; i++)
        if (next_operand(watch, rows->items[i], instruction, 0) >= 0)
            return true;
    return flag_address(instruction) || is_opaque(instruction) ||
           ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
            is_worth_watching(watch, access_address(instruction)));
}

static void add_for_instruction(HostWatch *watch, Value instruction) {
    if (rows_of(watch, instruction)) {
        add_for_call(watch, instruction, rows_of(watch, instruction));
    } else if (flag_address(instruction)) {
        add_for_flag(watch, instruction);
    } else if (is_opaque(instruction)) {
        build_beside(&watch->lowering, instruction, false);
        tell_key(watch, HOST_RELEASE, HOST_KEY_OPAQUE);
        build_beside(&watch->lowering, instruction, true);
        tell_key(watch, HOST_ACQUIRE, HOST_KEY_OPAQUE);
    } else {
        add_for_plain_access(watch, instruction);
    }
}

// ---- Functions that a library calls on another thread ----

typedef enum Role { ROLE_NONE, ROLE_THREAD, ROLE_TEAM_MEMBER, ROLE_TEAM_TASK } Role;

static Role role_of(Value function) {
    if (ir_name_starts(function, "_ZNSt6thread11_State_impl"))
        return matches(function, "*6_M_runEv") ? ROLE_THREAD : ROLE_NONE;
    FOR_EACH_USE(use, function) {
        Value callee =
            LLVMGetLinkage(function) == LLVMInternalLinkage ? ir_callee(LLVMGetUser(use)) : NULL;
        if (callee && ir_name_starts(callee, "__kmpc_"))
            return ir_name_starts(callee, "__kmpc_fork_") ? ROLE_TEAM_MEMBER : ROLE_TEAM_TASK;
    }
    return ROLE_NONE;
}

bool host_events_exist_in(HostWatch *watch, Value function) {
    FOR_EACH_INSTRUCTION(instruction, function)
        if (has_events(watch, instruction))
            return true;
    return role_of(function) != ROLE_NONE;
}

void host_events_add(HostWatch *watch, BasicBlock first) {
    const Lowering *lowering = &watch->lowering;
    Value function = LLVMGetBasicBlockParent(first);
    Role role = role_of(function);
    List found = {0};
    for (Value at = LLVMGetFirstInstruction(first); at; at = ir_next_instruction(at))
        if (has_events(watch, at) || (role >= ROLE_TEAM_MEMBER && LLVMIsAReturnInst(at)))
            list_add(&found, at);
    Value start = LLVMGetFirstInstruction(first);
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    build_beside(lowering, start, false);
    if (role == ROLE_THREAD)
        tell(watch, HOST_START, LLVMGetParam(function, 0), ir_i64(lowering, 0));
    else if (role != ROLE_NONE)
        tell_key(watch, HOST_START, role == ROLE_TEAM_MEMBER ? HOST_KEY_FORK : HOST_KEY_TEAM);
    FOR_EACH_ITEM(Value, instruction, found) {
        if (LLVMIsAReturnInst(instruction)) {
            ir_build_before(lowering, instruction);
            tell_key(watch, HOST_RELEASE, HOST_KEY_TEAM);
        } else {
            add_for_instruction(watch, instruction);
        }
    }
    list_free(&found);
}
