// Loads, stores and atomics. Where the address is linear or likely to be, a gang with all its lanes
// makes a plain vector access, and one with fewer a masked one. All else goes to the runtime, which
// takes the lanes one by one; written out here, that would make most of the code.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/gang.h"
#include "compiler/versions.h"

// The most elements from one lane's to the next for which loading them all is worth while.
enum { WIDEST_GAP = 4 };

// An address as the runtime takes it; see cusim_abi_gang_load.
typedef struct Scatter {
    Gang *gang;
    Value base, indices;
    int64_t scale;
    int64_t outer_scale; // of the offset being taken apart
    bool is_too_complex;
    unsigned depth;
} Scatter;

static void add_to_base(Scatter *scatter, Value term, int64_t scale) {
    Gang *gang = scatter->gang;
    Value wide = BUILD(gang, IntCast2, term, gang->lowering->i64, true);
    scatter->base = BUILD(gang, Add, scatter->base,
                          BUILD(gang, Mul, wide, ir_i64(gang->lowering, (uint64_t)scale)));
}

static void set_indices(Scatter *scatter, Value indices, int64_t scale) {
    scatter->is_too_complex |= scatter->indices || !scale;
    scatter->indices = indices;
    scatter->scale = scale;
}

// The runtime's indices are signed, so unsigned ones are counted from the middle of their range.
static void add_extended(Scatter *scatter, Value extension, int64_t scale) {
    Gang *gang = scatter->gang;
    Value narrow = LLVMGetOperand(extension, 0);
    Type i32 = gang->lowering->i32;
    bool is_signed = LLVMIsASExtInst(extension);
    Value indices = BUILD(gang, IntCast2, vector_of(gang, narrow), wide_type(gang, i32), is_signed);
    if (!is_signed && LLVMTypeOf(narrow) == i32 && !LLVMGetNNeg(extension)) {
        indices = BUILD(gang, Xor, indices, splat_integer(gang, i32, INT32_MIN));
        add_to_base(scatter, ir_i64(gang->lowering, (uint64_t)1 << 31), scale);
    }
    set_indices(scatter, indices, scale);
}

static void add_term(Scatter *scatter, Value term, int64_t scale);

static int64_t times(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static void add_index(void *context, Value index, int64_t scale) {
    Scatter *scatter = context;
    int64_t outer = scatter->outer_scale;
    add_term(scatter, index, times(outer, scale));
    scatter->outer_scale = outer;
}

static void add_computed(Scatter *scatter, Value term, int64_t scale) {
    Lowering *lowering = scatter->gang->lowering;
    Value first = LLVMGetOperand(term, 0);
    if (LLVMIsAGetElementPtrInst(term)) {
        scatter->outer_scale = scale;
        int64_t offset = offset_visit(lowering, term, add_index, scatter);
        add_to_base(scatter, ir_i64(lowering, (uint64_t)offset), scale);
        add_term(scatter, first, scale);
    } else if (LLVMIsAAddrSpaceCastInst(term)) {
        add_term(scatter, first, scale);
    } else if (is_addition(term)) {
        add_term(scatter, first, scale);
        add_term(scatter, LLVMGetOperand(term, 1), scale);
    } else if ((LLVMIsASExtInst(term) || LLVMIsAZExtInst(term)) &&
               LLVMGetIntTypeWidth(LLVMTypeOf(first)) <= 32) {
        add_extended(scatter, term, scale);
    } else {
        scatter->is_too_complex = true;
    }
}

static void add_term(Scatter *scatter, Value term, int64_t scale) {
    enum { DEEPEST = 12 };
    Gang *gang = scatter->gang;
    Shape shape = shape_of(&gang->shapes, term);
    if (shape.kind == SHAPE_UNIFORM) {
        add_to_base(scatter, lane_zero_of(gang, term), scale);
    } else if (ir_size_of(gang->lowering, LLVMTypeOf(term)) != sizeof(uint64_t) ||
               scatter->is_too_complex || ++scatter->depth > DEEPEST) {
        scatter->is_too_complex = true;
    } else if (shape.kind == SHAPE_LINEAR) {
        add_to_base(scatter, lane_zero_of(gang, term), scale);
        set_indices(scatter, lane_steps(gang, gang->lowering->i32, 1), times(scale, shape.step));
    } else {
        add_computed(scatter, term, scale);
    }
}

// Calls one of the runtime's three functions. `last` may be null.
static void call_scattered(Gang *gang, const char *name, Value address, Value detail, Value last) {
    Lowering *lowering = gang->lowering;
    Scatter scatter = {.gang = gang, .base = ir_i64(lowering, 0)};
    add_term(&scatter, address, 1);
    if (!scatter.indices && !scatter.is_too_complex)
        set_indices(&scatter, LLVMConstNull(wide_type(gang, lowering->i32)), 1);
    if (scatter.is_too_complex)
        scatter = (Scatter){.base = ir_i64(lowering, 0), .indices = vector_of(gang, address)};
    put_on_desk(gang, scatter.indices, DESK(gang, addresses));
    Value arguments[] = {desk_of(gang),
                         gang->active,
                         BUILD(gang, IntToPtr, scatter.base, lowering->pointer),
                         ir_i64(lowering, (uint64_t)scatter.scale),
                         detail,
                         last};
    ir_call(lowering, name, lowering->void_type, arguments, COUNT_OF(arguments) - !last);
}

typedef struct Access {
    Value address;
    Type type;
    int64_t size, step;
    Value guard, whole; // the second if also every lane is active
} Access;

// Only a wild index faults there, and noting each access would double the cost of tight loops.
static bool is_on_chip(const Gang *gang, Value address) {
    Value origin = address_origin(address);
    return LLVMIsAAllocaInst(origin) || LLVMIsAArgument(origin) || LLVMIsACallInst(origin) ||
           (LLVMIsALoadInst(origin) && access_address(origin) == desk_of(gang));
}

static void note_access(Gang *gang, Value address, int64_t step) {
    if (is_on_chip(gang, address) || (!step && LLVMIsAConstant(address)))
        return;
    Value start = lane_zero_of(gang, address), stride = ir_i32(gang->lowering, (uint32_t)step);
    LLVMSetVolatile(LLVMBuildStore(gang->builder, start, DESK(gang, access_address)), true);
    LLVMSetVolatile(LLVMBuildStore(gang->builder, stride, DESK(gang, access_step)), true);
}

static Access describe_access(Gang *gang, Value old) {
    Access access = {.address = access_address(old), .type = access_type(old)};
    access.size = (int64_t)ir_size_of(gang->lowering, access.type);
    access.step = shape_of(&gang->shapes, access.address).step;
    access.guard = guard_of(gang, access.address);
    Value is_full = BUILD(gang, ICmp, LLVMIntEQ, gang->active, all_lanes(gang));
    access.whole =
        LLVMIsNull(access.guard) ? access.guard : BUILD(gang, And, is_full, access.guard);
    return access;
}

// Of the element that many places from lane 0's.
static Value element_address(Gang *gang, const Access *access, int64_t index) {
    Value offset = ir_i64(gang->lowering, (uint64_t)(index * access->size));
    return BUILD(gang, IntToPtr, BUILD(gang, Add, lane_zero_of(gang, access->address), offset),
                 gang->lowering->pointer);
}

static Value unaligned(Value access) {
    LLVMSetAlignment(access, 1);
    return access;
}

static Value reverse(Gang *gang, Value vector) {
    Type i32 = gang->lowering->i32;
    return BUILD(
        gang, ShuffleVector, vector, vector,
        BUILD(gang, Add, splat_integer(gang, i32, gang->width - 1), lane_steps(gang, i32, -1)));
}

// What lies between the lanes' elements can be read, but nothing past the last.
static Value load_spaced(Gang *gang, const Access *access) {
    int64_t gap = access->step / access->size, half = gang->width / 2 * gap;
    Type element = LLVMGetElementType(wide_type(gang, access->type));
    Type type = LLVMVectorType(element, (unsigned)half);
    Value low = unaligned(BUILD(gang, Load2, type, element_address(gang, access, 0)));
    Value high = unaligned(BUILD(gang, Load2, type, element_address(gang, access, half - gap + 1)));
    Value picks[CUSIM_GANG_LANES];
    for (unsigned lane = 0; lane < gang->width; lane++)
        picks[lane] =
            ir_i32(gang->lowering, (uint32_t)(lane * gap + (lane * gap < half ? 0 : gap - 1)));
    return BUILD(gang, ShuffleVector, low, high, LLVMConstVector(picks, gang->width));
}

static Value load_whole(Gang *gang, const Access *access) {
    Type type = wide_type(gang, access->type);
    note_access(gang, access->address, access->step);
    if (!access->step)
        return splat(gang,
                     unaligned(BUILD(gang, Load2, access->type, element_address(gang, access, 0))));
    if (access->step == access->size)
        return unaligned(BUILD(gang, Load2, type, element_address(gang, access, 0)));
    if (access->step > 0)
        return load_spaced(gang, access);
    Value first = element_address(gang, access, 1 - (int64_t)gang->width);
    return reverse(gang, unaligned(BUILD(gang, Load2, type, first)));
}

static bool can_mask(const Gang *gang, const Access *access) {
    CusimVectors vectors = gang->candidate->vectors;
    return access->step == access->size && (vectors == CUSIM_VECTORS_AVX512 ||
                                            (vectors == CUSIM_VECTORS_AVX2 && access->size >= 4));
}

// Stores, or loads if `stored` is null.
static Value move_masked(Gang *gang, const Access *access, Value stored) {
    Type type = wide_type(gang, access->type);
    note_access(gang, access->address, access->step);
    Value arguments[4], *next = arguments;
    if (stored)
        *next++ = stored;
    *next++ = element_address(gang, access, 0);
    if (version_masked_access_takes_alignment())
        *next++ = ir_i32(gang->lowering, 1);
    *next++ = lanes_to_flags(gang, gang->active);
    if (!stored)
        *next++ = LLVMConstNull(type);
    Value result = call_intrinsic(gang, stored ? "llvm.masked.store" : "llvm.masked.load",
                                  (Type[]){type, gang->lowering->pointer, NULL}, arguments,
                                  (unsigned)(next - arguments));
    return stored ? NULL : result;
}

void widen_load(Gang *gang, Value load) {
    if (is_uniform(&gang->shapes, load)) {
        note_access(gang, access_address(load), 0);
        copy_once(gang, load);
        return;
    }
    Access access = describe_access(gang, load);
    int64_t gap = access.step / access.size;
    bool is_regular = access.step % access.size == 0 && gap >= -1 && gap <= WIDEST_GAP;
    Ways ways = {0};
    if (is_regular && way_begin(gang, &ways, access.step ? access.whole : access.guard))
        way_end(gang, &ways, load_whole(gang, &access));
    if (can_mask(gang, &access) && way_begin(gang, &ways, access.guard))
        way_end(gang, &ways, move_masked(gang, &access, NULL));
    if (way_begin(gang, &ways, NULL)) {
        call_scattered(gang, "cusim_abi_gang_load", access.address,
                       ir_i32(gang->lowering, (uint32_t)access.size), NULL);
        way_end(gang, &ways, take_values(gang, wide_type(gang, access.type)));
    }
    value_define(gang, load, PART_VECTOR, ways_join(gang, &ways));
}

// Of lanes that store to one place, the highest is last, as on the other engines.
static Value last_value(Gang *gang, Value old) {
    Lowering *lowering = gang->lowering;
    if (is_uniform(&gang->shapes, old))
        return scalar_of(gang, old);
    Value above =
        INTRINSIC(gang, "llvm.ctlz", lowering->i32, gang->active, LLVMConstAllOnes(lowering->i1));
    return lane_value(gang, vector_of(gang, old),
                      BUILD(gang, Sub, ir_i32(lowering, CUSIM_GANG_LANES - 1), above),
                      LLVMTypeOf(old));
}

static void store_whole(Gang *gang, const Access *access, Value old) {
    Value stored = access->step ? vector_of(gang, old) : last_value(gang, old);
    note_access(gang, access->address, access->step);
    bool reversed = access->step < 0;
    Value first = element_address(gang, access, reversed ? 1 - (int64_t)gang->width : 0);
    unaligned(LLVMBuildStore(gang->builder, reversed ? reverse(gang, stored) : stored, first));
}

static void store_scattered(Gang *gang, Value store) {
    put_on_desk(gang, vector_of(gang, LLVMGetOperand(store, 0)), DESK(gang, values));
    uint64_t size = ir_size_of(gang->lowering, access_type(store));
    call_scattered(gang, "cusim_abi_gang_store", access_address(store),
                   ir_i32(gang->lowering, (uint32_t)size), NULL);
}

static void store_together(Gang *gang, const StoreGroup *group) {
    Access access = describe_access(gang, group->members[0]);
    Ways ways = {0};
    if (way_begin(gang, &ways, access.whole)) {
        Value contents = store_group_contents(gang, group);
        note_access(gang, access.address, access.step);
        unaligned(LLVMBuildStore(gang->builder, contents, element_address(gang, &access, 0)));
        way_end(gang, &ways, NULL);
    }
    if (way_begin(gang, &ways, NULL)) {
        for (unsigned i = 0; i < group->count; i++)
            store_scattered(gang, group->members[i]);
        way_end(gang, &ways, NULL);
    }
    ways_join(gang, &ways);
}

static void store_alone(Gang *gang, Value store) {
    Access access = describe_access(gang, store);
    Value old = LLVMGetOperand(store, 0);
    bool is_regular = !access.step || access.step == access.size || access.step == -access.size;
    Ways ways = {0};
    if (is_regular && way_begin(gang, &ways, access.step ? access.whole : access.guard)) {
        store_whole(gang, &access, old);
        way_end(gang, &ways, NULL);
    }
    if (can_mask(gang, &access) && way_begin(gang, &ways, access.guard))
        way_end(gang, &ways, move_masked(gang, &access, vector_of(gang, old)));
    if (way_begin(gang, &ways, NULL)) {
        store_scattered(gang, store);
        way_end(gang, &ways, NULL);
    }
    ways_join(gang, &ways);
}

void widen_store(Gang *gang, Value store) {
    StoreGroup *group = &gang->stores;
    if (!group->count && !store_group_find(gang, store, group)) {
        store_alone(gang, store);
    } else if (store == group->last) {
        store_together(gang, group);
        group->count = 0;
    }
}

void widen_atomic(Gang *gang, Value call) {
    put_on_desk(gang, vector_of(gang, LLVMGetOperand(call, ATOMIC_OPERAND)), DESK(gang, values));
    if ((constant_operand(call, ATOMIC_HOW) & 0xff) == CUSIM_ATOMIC_COMPARE_SWAP)
        put_on_desk(gang, vector_of(gang, LLVMGetOperand(call, ATOMIC_EXPECTED)),
                    DESK(gang, expected));
    call_scattered(gang, "cusim_abi_gang_atomic", LLVMGetOperand(call, ATOMIC_ADDRESS),
                   LLVMGetOperand(call, ATOMIC_HOW), LLVMGetOperand(call, CALL_SITE));
    value_define(gang, call, PART_VECTOR, take_values(gang, wide_type(gang, gang->lowering->i64)));
}

Value permute_lanes(Gang *gang, Value vector, Value sources) {
    if (LLVMIsAConstant(sources))
        return BUILD(gang, ShuffleVector, vector, vector, sources);
    Lowering *lowering = gang->lowering;
    uint64_t size = ir_size_of(lowering, LLVMGetElementType(LLVMTypeOf(vector)));
    put_on_desk(gang, vector, DESK(gang, expected));
    put_on_desk(gang, sources, DESK(gang, addresses));
    IR_CALL(lowering, "cusim_abi_gang_load", lowering->void_type, desk_of(gang), gang->active,
            DESK(gang, expected), ir_i64(lowering, size), ir_i32(lowering, (uint32_t)size));
    return take_values(gang, LLVMTypeOf(vector));
}
