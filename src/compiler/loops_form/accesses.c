// Loads and stores. Each moves a *piece* for every active lane: one element, or those of a group.
// Where the addresses step evenly, or are likely to, the gang moves one run of memory. scatter.c
// has the rest.
#include "compiler/loops_form/widener.h"

typedef struct Access {
    const Group *group;
    Value address;
    int64_t size, step;
    int64_t offset; // of the piece from the address
    Type element;   // an integer, if there are several
    // In the vector that is moved, there are this many elements from one lane's piece to the next.
    unsigned pitch;
    bool is_regular; // so there are in memory too, or the step is of one element or none
    Value guard;
} Access;

// Only a wild index faults there, and noting each access would double the cost of tight loops.
static bool needs_no_note(const Widener *widener, Value address) {
    Value origin = ir_base_object(address);
    return is_on_chip(&widener->shapes, address) || LLVMIsAArgument(origin) ||
           LLVMIsACallInst(origin) || LLVMIsAConstant(address);
}

void note_access(Widener *widener, Value start, int32_t step) {
    Value stride = ir_i32(widener->lowering, (uint32_t)step);
    widener->noted = NULL;
    LLVMSetVolatile(LLVMBuildStore(widener->builder, start, DESK(widener, access_address)), true);
    LLVMSetVolatile(LLVMBuildStore(widener->builder, stride, DESK(widener, access_step)), true);
}

// Of the byte that far from lane 0's piece, as an integer.
static Value byte_at(Widener *widener, const Access *access, int64_t bytes) {
    return BUILD(widener, Add, lane_zero_of(widener, access->address),
                 ir_i64(widener->lowering, (uint64_t)(access->offset + bytes)));
}

static Value pointer_at(Widener *widener, const Access *access, int64_t bytes) {
    return BUILD(widener, IntToPtr, byte_at(widener, access, bytes), widener->lowering->pointer);
}

static void note_steps(Widener *widener, const Access *access) {
    if (!needs_no_note(widener, access->address))
        note_access(widener, byte_at(widener, access, 0), (int32_t)access->step);
}

// One note does for a run of neighbours, such as a filter's weights.
static void note_uniform(Widener *widener, Value address) {
    int64_t distance;
    if (needs_no_note(widener, address) ||
        (widener->noted &&
         address_distance(widener->lowering, widener->noted, address, &distance) && distance >= 0 &&
         distance < CUSIM_GANG_UNIFORM_REACH))
        return;
    note_access(widener, lane_zero_of(widener, address), 0);
    widener->noted = address;
}

static Access describe_access(Widener *widener, const Group *group) {
    // Beyond this, loading what lies between single elements is not worth while.
    enum { WIDEST_GAP = 8 };
    Lowering *lowering = widener->lowering;
    Type type = access_type(group->leader);
    Access access = {.group = group, .address = access_address(group->leader), .pitch = 1};
    Shape shape = shape_of(&widener->shapes, access.address);
    access.size = (int64_t)ir_size_of(lowering, type);
    access.step = shape.step;
    access.offset = -access.size * group->leader_index;
    access.guard = guard_of(widener, access.address);
    int64_t gap = access.step / access.size;
    bool is_dense = gap == group->span,
         may_skip = LLVMIsALoadInst(group->leader) && gap >= group->span &&
                    access.step <= PIECE_BYTES && gap <= (int64_t)WIDEST_GAP * group->span;
    access.is_regular = shape.kind != SHAPE_VARYING && access.step % access.size == 0 &&
                        (is_dense || may_skip || gap == 0 || (gap == -1 && group->span == 1));
    if (access.is_regular && gap > 1)
        access.pitch = (unsigned)gap;
    while (access.pitch < group->span)
        access.pitch *= 2;
    access.element = access.pitch > 1 ? ir_integer_like(lowering, type)
                                      : LLVMGetElementType(wide_type(widener, type));
    return access;
}

static Type moved_type(const Widener *widener, const Access *access) {
    return LLVMVectorType(access->element, widener->width * access->pitch);
}

// Stores, or loads if `stored` is null. So do the functions below.
static Value move(Widener *widener, Value pointer, Type type, Value stored) {
    if (!stored)
        return ir_aligned(BUILD(widener, Load2, type, pointer), 1);
    ir_aligned(LLVMBuildStore(widener->builder, stored, pointer), 1);
    return NULL;
}

// ---- Addresses that step evenly ----

// Of lanes that store to one place, the highest is last, as on the other engines.
static Value move_one_element(Widener *widener, const Access *access, Value stored) {
    Lowering *lowering = widener->lowering;
    if (stored) {
        Value above = INTRINSIC(widener, "llvm.ctlz", lowering->i32, widener->active,
                                LLVMConstAllOnes(lowering->i1));
        stored = BUILD(widener, ExtractElement, stored,
                       BUILD(widener, Sub, ir_i32(lowering, CUSIM_GANG_LANES - 1), above));
    }
    Value loaded = move(widener, pointer_at(widener, access, 0), access->element, stored);
    return loaded ? splat(widener, loaded) : NULL;
}

static Value move_run(Widener *widener, const Access *access, Value stored) {
    unsigned last = widener->width - 1, count = last * access->pitch + access->group->span;
    if (access->step > 0) {
        // Nothing past the last lane's piece may be read.
        Value loaded = move(widener, pointer_at(widener, access, 0),
                            LLVMVectorType(access->element, count), stored);
        return loaded ? slice(widener, loaded, 0, 1, widener->width * access->pitch) : NULL;
    }
    Value loaded =
        move(widener, pointer_at(widener, access, last * access->step), moved_type(widener, access),
             stored ? slice(widener, stored, last, -1, count) : NULL);
    return loaded ? slice(widener, loaded, last, -1, count) : NULL;
}

static bool can_mask(const Widener *widener, const Access *access) {
    CusimVectors vectors = widener->candidate->vectors;
    return access->pitch == 1 && (vectors == CUSIM_VECTORS_AVX512 ||
                                  (vectors == CUSIM_VECTORS_AVX2 && access->size >= 4));
}

// AVX-512's masks cost nothing, so there a whole gang needs no way of its own.
static void try_regular(Widener *widener, const Access *access, Value stored, Ways *ways) {
    bool masks = access->step == access->size && can_mask(widener, access);
    if (!access->step) {
        way_begin(widener, ways, access->guard);
        note_steps(widener, access);
        way_end(widener, ways, move_one_element(widener, access, stored));
    } else if (!masks || widener->candidate->vectors != CUSIM_VECTORS_AVX512) {
        way_begin(widener, ways, BUILD(widener, And, has_all_lanes(widener), access->guard));
        note_steps(widener, access);
        way_end(widener, ways, move_run(widener, access, stored));
    }
    if (masks && way_begin(widener, ways, access->guard)) {
        note_steps(widener, access);
        way_end(widener, ways,
                move_masked(widener, pointer_at(widener, access, 0), moved_type(widener, access),
                            stored));
    }
}

// ---- Any addresses ----

static bool has_instruction(const Widener *widener, const Access *access) {
    return widener->candidate->vectors == CUSIM_VECTORS_AVX512 && access->pitch == 1 &&
           access->size >= 4;
}

// Each adds a hundred instructions to what must be compiled. Inner loops get more.
bool can_write_out(Widener *widener) {
    enum { MOST = 12, MOST_IN_INNER_LOOPS = 40 };
    const Loop *loop = widener->flow.nodes[widener->at].loop;
    if (widener->written_out >= (loop && !loop->has_inner_loops ? MOST_IN_INNER_LOOPS : MOST))
        return false;
    widener->written_out++;
    return true;
}

static Value move_each_lane(Widener *widener, const Access *access, Value stored) {
    bool steps = shape_of(&widener->shapes, access->address).kind == SHAPE_LINEAR;
    Scatter scatter = {0};
    if (steps) {
        note_steps(widener, access);
    } else {
        scatter = scatter_of(widener, access->address, access->offset);
        scatter_note(widener, &scatter);
    }
    unsigned span = access->group->span;
    Value pieces[CUSIM_GANG_LANES], elements = LLVMGetPoison(moved_type(widener, access));
    for (unsigned lane = 0; lane < widener->width; lane++) {
        Value pointer = steps ? pointer_at(widener, access, lane * access->step)
                              : scatter_lane_address(widener, &scatter, lane);
        Value index = ir_i32(widener->lowering, lane);
        if (stored)
            move(widener, pointer, NULL,
                 span > 1 ? slice(widener, stored, lane * access->pitch, 1, span)
                          : BUILD(widener, ExtractElement, stored, index));
        else if (span > 1)
            pieces[lane] =
                slice(widener, move(widener, pointer, LLVMVectorType(access->element, span), NULL),
                      0, 1, access->pitch);
        else
            elements = BUILD(widener, InsertElement, elements,
                             move(widener, pointer, access->element, NULL), index);
    }
    return stored ? NULL : span > 1 ? concatenate(widener, pieces, widener->width) : elements;
}

static Value move_active_lanes(Widener *widener, const Access *access, Value stored) {
    Scatter scatter = scatter_of(widener, access->address, access->offset);
    if (has_instruction(widener, access))
        return scatter_move_masked(widener, &scatter, moved_type(widener, access), stored);
    if (stored)
        put_on_desk(widener, stored, DESK(widener, values));
    scatter_call(widener, stored ? "cusim_abi_gang_store" : "cusim_abi_gang_load", &scatter,
                 ir_i32(widener->lowering, (uint32_t)access->size * access->group->span),
                 ir_i32(widener->lowering, (uint32_t)access->size * access->pitch));
    return stored ? NULL : take_values(widener, moved_type(widener, access));
}

static Value move_pieces(Widener *widener, const Access *access, Value stored) {
    Ways ways = {0};
    if (access->is_regular) {
        prefetch_ahead(widener, access->address);
        try_regular(widener, access, stored, &ways);
    }
    if (shape_of(&widener->shapes, access->address).kind == SHAPE_VARYING &&
        can_mask(widener, access) && !is_looked_up(&widener->shapes, access->address)) {
        Scatter scatter = scatter_of(widener, access->address, 0);
        scatter_try_run(widener, &scatter, moved_type(widener, access), stored, &ways);
    }
    if (!stored && access->pitch == 1 && access->size == 4 &&
        LLVMGetAlignment(access->group->leader) >= 4 &&
        shape_of(&widener->shapes, access->address).kind >= SHAPE_LIKELY &&
        is_on_chip(&widener->shapes, access->address) && way_resume(widener, &ways)) {
        Scatter scatter = scatter_of(widener, access->address, 0);
        scatter_try_windows(widener, &scatter, moved_type(widener, access), &ways);
    }
    if (!access->is_regular && !(stored && has_instruction(widener, access)) &&
        can_write_out(widener)) {
        way_resume(widener, &ways);
        way_begin_even(widener, &ways, has_all_lanes(widener));
        way_end(widener, &ways, move_each_lane(widener, access, stored));
    }
    if (way_begin(widener, &ways, NULL))
        way_end(widener, &ways, move_active_lanes(widener, access, stored));
    return ways_join(widener, &ways);
}

static void load_group(Widener *widener, const Group *group) {
    Access access = describe_access(widener, group);
    Value members[PIECE_BYTES];
    separate_members(widener, move_pieces(widener, &access, NULL), access.pitch, members);
    for (unsigned i = 0; i < group->span; i++)
        if (group->members[i])
            value_define(widener, group->members[i], PART_VECTOR,
                         BUILD(widener, BitCast, members[i],
                               wide_type(widener, LLVMTypeOf(group->members[i]))));
}

static void store_group(Widener *widener, const Group *group) {
    Access access = describe_access(widener, group);
    Type type = wide_type(widener, access.element);
    Value members[MOST_MEMBERS];
    for (unsigned i = 0; i < access.pitch; i++)
        members[i] = i < group->span
                         ? BUILD(widener, BitCast,
                                 vector_of(widener, LLVMGetOperand(group->members[i], 0)), type)
                         : LLVMGetPoison(type);
    move_pieces(widener, &access, interleave_members(widener, access.pitch, members));
}

void widen_access(Widener *widener, Value old) {
    Group alone = {.leader = old, .members = {old}, .span = 1};
    const Group *group = map_get(&widener->groups, old);
    if (is_uniform(&widener->shapes, old)) {
        note_uniform(widener, access_address(old));
        copy_once(widener, old);
    } else if (!group || group->leader == old) {
        (LLVMIsALoadInst(old) ? load_group : store_group)(widener, group ? group : &alone);
    }
}
