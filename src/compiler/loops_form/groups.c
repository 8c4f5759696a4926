// Loads or stores of neighbouring elements in each lane, such as a float4's members or an unrolled
// a[i], a[i + 1]. One by one each would be a gather; together they move a piece of memory for each
// lane. A group of loads is made at its first, and one of stores at its last.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/widener.h"

#include <stdlib.h>

// How a 32-bit term counts in the 64-bit sum. In shared and local memory, any small sum is right.
typedef enum Extension { WRAPS, SIGNED, NOT_NEGATIVE, UNSIGNED } Extension;

enum { MOST_TERMS = 12, DEEPEST = 12, FARTHEST = 128 };

// An access, with its address as a constant plus multiples of other values.
typedef struct Place {
    const Widener *widener;
    Value access;
    int64_t size, offset;
    struct Term {
        Value value;
        int64_t scale;
        bool is_unsigned;
    } terms[MOST_TERMS];
    unsigned count, depth;
    bool is_on_chip, is_global;
} Place;

static void add_term(Place *place, Value value, uint64_t scale, Extension extension);

static void add_index(void *place, Value index, int64_t scale) {
    add_term(place, index, (uint64_t)scale, WRAPS);
}

static bool add_operation(Place *place, Value value, uint64_t scale, Extension extension) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (!is_addition(value) && opcode != LLVMMul && opcode != LLVMShl)
        return false;
    if (extension == NOT_NEGATIVE && (opcode == LLVMMul || !cannot_wrap(value, false)))
        extension = SIGNED;
    if (extension != WRAPS && !cannot_wrap(value, extension == SIGNED))
        return false;
    Value right = LLVMGetOperand(value, 1);
    if (is_addition(value))
        add_term(place, right, scale, extension);
    else if (!LLVMIsAConstantInt(right) || LLVMConstIntGetSExtValue(right) < 0)
        return false;
    else if (opcode == LLVMMul)
        scale *= LLVMConstIntGetZExtValue(right);
    else
        scale <<= LLVMConstIntGetZExtValue(right) % 64;
    add_term(place, LLVMGetOperand(value, 0), scale, extension);
    return true;
}

static bool add_parts(Place *place, Value value, uint64_t scale, Extension extension) {
    const Lowering *lowering = place->widener->lowering;
    if (LLVMIsAGetElementPtrInst(value)) {
        int64_t offset = offset_visit(lowering, value, add_index, place);
        place->offset += offset;
    } else if (extends_i32(value)) {
        extension = place->is_on_chip        ? WRAPS
                    : LLVMIsASExtInst(value) ? SIGNED
                    : LLVMGetNNeg(value)     ? NOT_NEGATIVE
                                             : UNSIGNED;
    } else if (!LLVMIsAAddrSpaceCastInst(value)) {
        return add_operation(place, value, scale, extension);
    }
    add_term(place, LLVMGetOperand(value, 0), scale, extension);
    return true;
}

static void add_term(Place *place, Value value, uint64_t scale, Extension extension) {
    if (LLVMIsAConstantInt(value)) {
        uint64_t number = extension == UNSIGNED ? LLVMConstIntGetZExtValue(value)
                                                : (uint64_t)LLVMConstIntGetSExtValue(value);
        place->offset = (int64_t)((uint64_t)place->offset + number * scale);
        return;
    }
    bool has_parts = ++place->depth <= DEEPEST && place->count <= MOST_TERMS &&
                     add_parts(place, value, scale, extension);
    place->depth--;
    if (!has_parts && place->count++ < MOST_TERMS)
        place->terms[place->count - 1] =
            (struct Term){value, (int64_t)scale, extension == UNSIGNED};
}

static void find_place(const Widener *widener, Value access, Place *place) {
    Value address = access_address(access), origin = ir_base_object(address);
    *place = (Place){
        .widener = widener,
        .access = access,
        .size = (int64_t)ir_size_of(widener->lowering, access_type(access)),
        .is_on_chip = is_on_chip(&widener->shapes, address),
        .is_global = LLVMIsALoadInst(origin) &&
                     ir_base_object(access_address(origin)) ==
                         LLVMGetParam(widener->candidate->function, PARAMETER_ARGUMENTS),
    };
    add_term(place, address, 1, WRAPS);
}

static bool differ_by_constant(const Place *a, const Place *b) {
    if (a->count != b->count || a->count > MOST_TERMS)
        return false;
    unsigned matched = 0;
    for (const struct Term *term = a->terms; term < a->terms + a->count; term++) {
        unsigned i = 0;
        while (i < b->count &&
               (matched >> i & 1 || b->terms[i].value != term->value ||
                b->terms[i].scale != term->scale || b->terms[i].is_unsigned != term->is_unsigned))
            i++;
        matched |= 1U << i;
    }
    return matched == (1U << a->count) - 1;
}

// Whether one thread may make them in either order.
static bool commute(const Place *a, const Place *b) {
    if ((LLVMIsALoadInst(a->access) && LLVMIsALoadInst(b->access)) ||
        (a->is_on_chip && b->is_global) || (a->is_global && b->is_on_chip))
        return true;
    return differ_by_constant(a, b) &&
           (b->offset - a->offset >= a->size || a->offset - b->offset >= b->size);
}

// A run of accesses with no volatile one between them, and no call that could touch memory.
typedef struct Run {
    Widener *widener;
    Place *places;
    size_t count;
} Run;

// Whether the access at `from` can be made at `to`.
static bool can_move(const Run *run, size_t from, size_t to) {
    for (size_t at = from; at != to;) {
        at = from < to ? at + 1 : at - 1;
        if (!commute(&run->places[from], &run->places[at]))
            return false;
    }
    return true;
}

// The most elements that a piece may span, or 0 if the access is better made alone.
static int64_t room_for(const Run *run, const Place *place) {
    Shape shape = shape_of(&run->widener->shapes, access_address(place->access));
    int64_t bytes = shape.kind == SHAPE_VARYING ? PIECE_BYTES : llabs(shape.step);
    int64_t room = (bytes < PIECE_BYTES ? bytes : PIECE_BYTES) / place->size;
    return room < MOST_MEMBERS ? room : MOST_MEMBERS;
}

// The members that could join the leader, by their distance from it in elements.
typedef struct Neighbours {
    Value at[2 * MOST_MEMBERS];
    int lowest, highest;
} Neighbours;

static void find_neighbours(const Run *run, size_t leader, int64_t room, Neighbours *found) {
    const Place *lead = &run->places[leader];
    bool loads = LLVMIsALoadInst(lead->access);
    Value *members = found->at + MOST_MEMBERS;
    members[0] = lead->access;
    for (size_t step = 1; step <= FARTHEST && step <= (loads ? run->count - 1 - leader : leader);
         step++) {
        size_t at = loads ? leader + step : leader - step;
        const Place *other = &run->places[at];
        int64_t distance = other->offset - lead->offset, index = distance / lead->size;
        if (!LLVMIsALoadInst(other->access) == loads || other->size != lead->size ||
            distance % lead->size || index >= found->lowest + room ||
            index <= found->highest - room || members[index] ||
            map_get(&run->widener->groups, other->access) || !differ_by_constant(lead, other) ||
            !can_move(run, at, leader))
            continue;
        members[index] = other->access;
        found->lowest = index < found->lowest ? (int)index : found->lowest;
        found->highest = index > found->highest ? (int)index : found->highest;
    }
}

static void lead_group(const Run *run, size_t leader) {
    Place *lead = &run->places[leader];
    int64_t room = room_for(run, lead);
    if (room < 2 || map_get(&run->widener->groups, lead->access))
        return;
    Neighbours found = {0};
    find_neighbours(run, leader, room, &found);
    Value *members = found.at + MOST_MEMBERS;
    // What lies between the members may be read, but not written.
    for (int i = found.lowest; LLVMIsAStoreInst(lead->access) && i <= found.highest; i++) {
        if (!members[i] && i < 0)
            found.lowest = i + 1;
        else if (!members[i])
            found.highest = i - 1;
    }
    if (found.lowest == found.highest)
        return;
    Group *group = list_add_new(&run->widener->all_groups, sizeof *group);
    *group = (Group){.leader = lead->access,
                     .leader_index = (unsigned)-found.lowest,
                     .span = (unsigned)(found.highest - found.lowest + 1)};
    for (unsigned i = 0; i < group->span; i++)
        if ((group->members[i] = members[found.lowest + (int)i]))
            map_put(&run->widener->groups, group->members[i], group);
    // A store that would move down past it must now be apart from every member.
    lead->offset += found.lowest * lead->size;
    lead->size *= group->span;
}

static void end_run(Run *run) {
    for (size_t i = 0; i < run->count; i++)
        if (LLVMIsALoadInst(run->places[i].access))
            lead_group(run, i);
    for (size_t i = run->count; i-- > 0;)
        if (LLVMIsAStoreInst(run->places[i].access))
            lead_group(run, i);
    run->count = 0;
}

static bool may_touch_memory(Value call) {
    Value callee = ir_callee(call);
    return callee_role(call) != ROLE_GUARD && !abi_call_has(call, CALL_IS_CONSTANT) &&
           (!callee || !LLVMGetIntrinsicID(callee) || LLVMIsAMemIntrinsic(call));
}

void groups_find(Widener *widener, BasicBlock block) {
    size_t accesses = 0;
    FOR_EACH_IN_BLOCK(next, block)
        accesses += LLVMIsALoadInst(next) || LLVMIsAStoreInst(next);
    Run run = {widener, allocate(accesses, sizeof(Place)), 0};
    FOR_EACH_IN_BLOCK(next, block) {
        bool is_access = LLVMIsALoadInst(next) || LLVMIsAStoreInst(next);
        if (is_access && !LLVMGetVolatile(next))
            find_place(widener, next, &run.places[run.count++]);
        else if (is_access || LLVMIsATerminatorInst(next) ||
                 (LLVMIsACallInst(next) && may_touch_memory(next)))
            end_run(&run);
    }
    free(run.places);
}
