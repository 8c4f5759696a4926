// Loads, stores and atomics. Where the address is linear or likely to be, a gang with all its lanes
// makes a plain vector access, and one with fewer a masked one. All else goes to the runtime, which
// takes the lanes one by one; written out here, that would make most of the code.
#include "compiler/ir/versions.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

// The most elements from one lane's to the next for which loading them all is worth while.
enum { WIDEST_GAP = 4 };

// An address as the runtime takes it; see cusim_abi_gang_load.
typedef struct Scatter {
    Widener *widener;
    Value base, indices;
    int64_t scale;
    int64_t outer_scale; // of the offset being taken apart
    bool is_too_complex;
    unsigned depth;
} Scatter;

static void add_to_base(Scatter *scatter, Value term, int64_t scale) {
    Widener *widener = scatter->widener;
    Value wide = BUILD(widener, IntCast2, term, widener->lowering->i64, true);
    scatter->base = BUILD(widener, Add, scatter->base,
                          BUILD(widener, Mul, wide, ir_i64(widener->lowering, (uint64_t)scale)));
}

static void set_indices(Scatter *scatter, Value indices, int64_t scale) {
    scatter->is_too_complex |= scatter->indices || !scale;
    scatter->indices = indices;
    scatter->scale = scale;
}

// The runtime's indices are signed, so unsigned ones are counted from the middle of their range.
static void add_extended(Scatter *scatter, Value extension, int64_t scale) {
    Widener *widener = scatter->widener;
    Value narrow = LLVMGetOperand(extension, 0);
    Type i32 = widener->lowering->i32;
    bool is_signed = LLVMIsASExtInst(extension);
    Value indices =
        BUILD(widener, IntCast2, vector_of(widener, narrow), wide_type(widener, i32), is_signed);
    if (!is_signed && LLVMTypeOf(narrow) == i32 && !LLVMGetNNeg(extension)) {
        indices = BUILD(widener, Xor, indices, splat_integer(widener, i32, INT32_MIN));
        add_to_base(scatter, ir_i64(widener->lowering, (uint64_t)1 << 31), scale);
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
    Lowering *lowering = scatter->widener->lowering;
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
    Widener *widener = scatter->widener;
    Shape shape = shape_of(&widener->shapes, term);
    if (shape.kind == SHAPE_UNIFORM) {
        add_to_base(scatter, lane_zero_of(widener, term), scale);
    } else if (ir_size_of(widener->lowering, LLVMTypeOf(term)) != sizeof(uint64_t) ||
               scatter->is_too_complex || ++scatter->depth > DEEPEST) {
        scatter->is_too_complex = true;
    } else if (shape.kind == SHAPE_LINEAR) {
        add_to_base(scatter, lane_zero_of(widener, term), scale);
        set_indices(scatter, lane_steps(widener, widener->lowering->i32, 1),
                    times(scale, shape.step));
    } else {
        add_computed(scatter, term, scale);
    }
}

// Calls one of the runtime's three functions. `last` may be null.
static void call_scattered(Widener *widener, const char *name, Value address, Value detail,
                           Value last) {
    Lowering *lowering = widener->lowering;
    Scatter scatter = {.widener = widener, .base = ir_i64(lowering, 0)};
    add_term(&scatter, address, 1);
    if (!scatter.indices && !scatter.is_too_complex)
        set_indices(&scatter, LLVMConstNull(wide_type(widener, lowering->i32)), 1);
    if (scatter.is_too_complex)
        scatter = (Scatter){.base = ir_i64(lowering, 0), .indices = vector_of(widener, address)};
    put_on_desk(widener, scatter.indices, DESK(widener, addresses));
    Value arguments[] = {desk_of(widener),
                         widener->active,
                         BUILD(widener, IntToPtr, scatter.base, lowering->pointer),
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
static bool is_on_chip(const Widener *widener, Value address) {
    Value origin = ir_base_object(address);
    return LLVMIsAAllocaInst(origin) || LLVMIsAArgument(origin) || LLVMIsACallInst(origin) ||
           (LLVMIsALoadInst(origin) && access_address(origin) == desk_of(widener));
}

static void note_access(Widener *widener, Value address, int64_t step) {
    if (is_on_chip(widener, address) || (!step && LLVMIsAConstant(address)))
        return;
    Value start = lane_zero_of(widener, address),
          stride = ir_i32(widener->lowering, (uint32_t)step);
    LLVMSetVolatile(LLVMBuildStore(widener->builder, start, DESK(widener, access_address)), true);
    LLVMSetVolatile(LLVMBuildStore(widener->builder, stride, DESK(widener, access_step)), true);
}

static Access describe_access(Widener *widener, Value old) {
    Access access = {.address = access_address(old), .type = access_type(old)};
    access.size = (int64_t)ir_size_of(widener->lowering, access.type);
    access.step = shape_of(&widener->shapes, access.address).step;
    access.guard = guard_of(widener, access.address);
    Value is_full = BUILD(widener, ICmp, LLVMIntEQ, widener->active, all_lanes(widener));
    access.whole =
        LLVMIsNull(access.guard) ? access.guard : BUILD(widener, And, is_full, access.guard);
    return access;
}

// Of the element that many places from lane 0's.
static Value element_address(Widener *widener, const Access *access, int64_t index) {
    Value offset = ir_i64(widener->lowering, (uint64_t)(index * access->size));
    return BUILD(widener, IntToPtr,
                 BUILD(widener, Add, lane_zero_of(widener, access->address), offset),
                 widener->lowering->pointer);
}

static Value unaligned(Value access) {
    return ir_aligned(access, 1);
}

static Value reverse(Widener *widener, Value vector) {
    Type i32 = widener->lowering->i32;
    return BUILD(widener, ShuffleVector, vector, vector,
                 BUILD(widener, Add, splat_integer(widener, i32, widener->width - 1),
                       lane_steps(widener, i32, -1)));
}

// What lies between the lanes' elements can be read, but nothing past the last.
static Value load_spaced(Widener *widener, const Access *access) {
    int64_t gap = access->step / access->size, half = widener->width / 2 * gap;
    Type element = LLVMGetElementType(wide_type(widener, access->type));
    Type type = LLVMVectorType(element, (unsigned)half);
    Value low = unaligned(BUILD(widener, Load2, type, element_address(widener, access, 0)));
    Value high =
        unaligned(BUILD(widener, Load2, type, element_address(widener, access, half - gap + 1)));
    Value picks[CUSIM_GANG_LANES];
    for (unsigned lane = 0; lane < widener->width; lane++)
        picks[lane] =
            ir_i32(widener->lowering, (uint32_t)(lane * gap + (lane * gap < half ? 0 : gap - 1)));
    return BUILD(widener, ShuffleVector, low, high, LLVMConstVector(picks, widener->width));
}

static Value load_whole(Widener *widener, const Access *access) {
    Type type = wide_type(widener, access->type);
    note_access(widener, access->address, access->step);
    if (!access->step)
        return splat(widener, unaligned(BUILD(widener, Load2, access->type,
                                              element_address(widener, access, 0))));
    if (access->step == access->size)
        return unaligned(BUILD(widener, Load2, type, element_address(widener, access, 0)));
    if (access->step > 0)
        return load_spaced(widener, access);
    Value first = element_address(widener, access, 1 - (int64_t)widener->width);
    return reverse(widener, unaligned(BUILD(widener, Load2, type, first)));
}

static bool can_mask(const Widener *widener, const Access *access) {
    CusimVectors vectors = widener->candidate->vectors;
    return access->step == access->size && (vectors == CUSIM_VECTORS_AVX512 ||
                                            (vectors == CUSIM_VECTORS_AVX2 && access->size >= 4));
}

// Stores, or loads if `stored` is null.
static Value move_masked(Widener *widener, const Access *access, Value stored) {
    Type type = wide_type(widener, access->type);
    note_access(widener, access->address, access->step);
    Value arguments[4], *next = arguments;
    if (stored)
        *next++ = stored;
    *next++ = element_address(widener, access, 0);
    if (version_masked_access_takes_alignment())
        *next++ = ir_i32(widener->lowering, 1);
    *next++ = lanes_to_flags(widener, widener->active);
    if (!stored)
        *next++ = LLVMConstNull(type);
    Value result = call_intrinsic(widener, stored ? "llvm.masked.store" : "llvm.masked.load",
                                  (Type[]){type, widener->lowering->pointer, NULL}, arguments,
                                  (unsigned)(next - arguments));
    return stored ? NULL : result;
}

void widen_load(Widener *widener, Value load) {
    if (is_uniform(&widener->shapes, load)) {
        note_access(widener, access_address(load), 0);
        copy_once(widener, load);
        return;
    }
    if (widen_lookup(widener, load))
        return;
    Access access = describe_access(widener, load);
    int64_t gap = access.step / access.size;
    bool is_regular = access.step % access.size == 0 && gap >= -1 && gap <= WIDEST_GAP;
    Ways ways = {0};
    if (is_regular && way_begin(widener, &ways, access.step ? access.whole : access.guard))
        way_end(widener, &ways, load_whole(widener, &access));
    if (can_mask(widener, &access) && way_begin(widener, &ways, access.guard))
        way_end(widener, &ways, move_masked(widener, &access, NULL));
    if (way_begin(widener, &ways, NULL)) {
        call_scattered(widener, "cusim_abi_gang_load", access.address,
                       ir_i32(widener->lowering, (uint32_t)access.size), NULL);
        way_end(widener, &ways, take_values(widener, wide_type(widener, access.type)));
    }
    value_define(widener, load, PART_VECTOR, ways_join(widener, &ways));
}

// Of lanes that store to one place, the highest is last, as on the other engines.
static Value last_value(Widener *widener, Value old) {
    Lowering *lowering = widener->lowering;
    if (is_uniform(&widener->shapes, old))
        return scalar_of(widener, old);
    Value above = INTRINSIC(widener, "llvm.ctlz", lowering->i32, widener->active,
                            LLVMConstAllOnes(lowering->i1));
    return lane_value(widener, vector_of(widener, old),
                      BUILD(widener, Sub, ir_i32(lowering, CUSIM_GANG_LANES - 1), above),
                      LLVMTypeOf(old));
}

static void store_whole(Widener *widener, const Access *access, Value old) {
    Value stored = access->step ? vector_of(widener, old) : last_value(widener, old);
    note_access(widener, access->address, access->step);
    bool reversed = access->step < 0;
    Value first = element_address(widener, access, reversed ? 1 - (int64_t)widener->width : 0);
    unaligned(
        LLVMBuildStore(widener->builder, reversed ? reverse(widener, stored) : stored, first));
}

static void store_scattered(Widener *widener, Value store) {
    put_on_desk(widener, vector_of(widener, LLVMGetOperand(store, 0)), DESK(widener, values));
    uint64_t size = ir_size_of(widener->lowering, access_type(store));
    call_scattered(widener, "cusim_abi_gang_store", access_address(store),
                   ir_i32(widener->lowering, (uint32_t)size), NULL);
}

static void store_together(Widener *widener, const StoreGroup *group) {
    Access access = describe_access(widener, group->members[0]);
    Ways ways = {0};
    if (way_begin(widener, &ways, access.whole)) {
        Value contents = store_group_contents(widener, group);
        note_access(widener, access.address, access.step);
        unaligned(LLVMBuildStore(widener->builder, contents, element_address(widener, &access, 0)));
        way_end(widener, &ways, NULL);
    }
    if (way_begin(widener, &ways, NULL)) {
        for (unsigned i = 0; i < group->count; i++)
            store_scattered(widener, group->members[i]);
        way_end(widener, &ways, NULL);
    }
    ways_join(widener, &ways);
}

static void store_alone(Widener *widener, Value store) {
    Access access = describe_access(widener, store);
    Value old = LLVMGetOperand(store, 0);
    bool is_regular = !access.step || access.step == access.size || access.step == -access.size;
    Ways ways = {0};
    if (is_regular && way_begin(widener, &ways, access.step ? access.whole : access.guard)) {
        store_whole(widener, &access, old);
        way_end(widener, &ways, NULL);
    }
    if (can_mask(widener, &access) && way_begin(widener, &ways, access.guard))
        way_end(widener, &ways, move_masked(widener, &access, vector_of(widener, old)));
    if (way_begin(widener, &ways, NULL)) {
        store_scattered(widener, store);
        way_end(widener, &ways, NULL);
    }
    ways_join(widener, &ways);
}

void widen_store(Widener *widener, Value store) {
    StoreGroup *group = &widener->stores;
    if (!group->count && !store_group_find(widener, store, group)) {
        store_alone(widener, store);
    } else if (store == group->last) {
        store_together(widener, group);
        group->count = 0;
    }
}

void widen_atomic(Widener *widener, Value call) {
    put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, ATOMIC_OPERAND)),
                DESK(widener, values));
    if ((constant_operand(call, ATOMIC_HOW) & 0xff) == CUSIM_ATOMIC_COMPARE_SWAP)
        put_on_desk(widener, vector_of(widener, LLVMGetOperand(call, ATOMIC_EXPECTED)),
                    DESK(widener, expected));
    call_scattered(widener, "cusim_abi_gang_atomic", LLVMGetOperand(call, ATOMIC_ADDRESS),
                   LLVMGetOperand(call, ATOMIC_HOW), LLVMGetOperand(call, CALL_SITE));
    value_define(widener, call, PART_VECTOR,
                 take_values(widener, wide_type(widener, widener->lowering->i64)));
}

Value permute_lanes(Widener *widener, Value vector, Value sources) {
    if (LLVMIsAConstant(sources))
        return BUILD(widener, ShuffleVector, vector, vector, sources);
    Lowering *lowering = widener->lowering;
    uint64_t size = ir_size_of(lowering, LLVMGetElementType(LLVMTypeOf(vector)));
    put_on_desk(widener, vector, DESK(widener, expected));
    put_on_desk(widener, sources, DESK(widener, addresses));
    IR_CALL(lowering, "cusim_abi_gang_load", lowering->void_type, desk_of(widener), widener->active,
            DESK(widener, expected), ir_i64(lowering, size), ir_i32(lowering, (uint32_t)size));
    return take_values(widener, LLVMTypeOf(vector));
}
