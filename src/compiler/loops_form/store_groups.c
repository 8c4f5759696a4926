// Stores that together write a whole struct in each lane, such as a float4. One by one each would
// be scattered; together they fill a run of memory.
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/gang.h"

static bool touches_memory(Value instruction) {
    Value callee = ir_callee(instruction);
    bool is_arithmetic = callee && LLVMGetIntrinsicID(callee) && !LLVMIsAMemIntrinsic(instruction);
    return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
           LLVMIsATerminatorInst(instruction) || (LLVMIsACallInst(instruction) && !is_arithmetic);
}

bool store_group_find(const Gang *gang, Value first, StoreGroup *group) {
    const Lowering *lowering = gang->lowering;
    int64_t size = (int64_t)ir_size_of(lowering, access_type(first));
    int64_t step = shape_of(&gang->shapes, access_address(first)).step, count = step / size;
    if (step % size || count < 2 || count > MOST_GROUPED_STORES)
        return false;

    // Any of them may come first, so there is room on both sides of it.
    Value places[2 * MOST_GROUPED_STORES] = {0}, store = first;
    int64_t lowest = count;
    for (int64_t found = 0; found < count; found++) {
        int64_t distance;
        if (!LLVMIsAStoreInst(store) || (int64_t)ir_size_of(lowering, access_type(store)) != size ||
            !address_distance(lowering, access_address(first), access_address(store), &distance) ||
            distance % size || distance <= -step || distance >= step)
            return false;
        int64_t place = count + distance / size;
        places[place] = group->last = store;
        lowest = place < lowest ? place : lowest;
        do
            store = LLVMGetNextInstruction(store);
        while (!touches_memory(store));
    }
    for (int64_t i = 0; i < count; i++)
        if (!(group->members[i] = places[lowest + i]))
            return false;
    group->count = (unsigned)count;
    return true;
}

static Value member_bits(Gang *gang, const StoreGroup *group, unsigned member) {
    Value stored = LLVMGetOperand(group->members[member < group->count ? member : 0], 0);
    unsigned bits = 8 * (unsigned)ir_size_of(gang->lowering, LLVMTypeOf(stored));
    return BUILD(gang, BitCast, vector_of(gang, stored),
                 wide_type(gang, LLVMIntTypeInContext(gang->lowering->context, bits)));
}

static Value concatenate(Gang *gang, Value low, Value high) {
    Value picks[2 * CUSIM_GANG_LANES];
    for (unsigned i = 0; i < 2 * gang->width; i++)
        picks[i] = ir_i32(gang->lowering, i);
    return BUILD(gang, ShuffleVector, low, high, LLVMConstVector(picks, 2 * gang->width));
}

Value store_group_contents(Gang *gang, const StoreGroup *group) {
    _Static_assert(MOST_GROUPED_STORES == 4, "the members are joined in two pairs");
    Value members[MOST_GROUPED_STORES], picks[MOST_GROUPED_STORES * CUSIM_GANG_LANES];
    for (unsigned i = 0; i < MOST_GROUPED_STORES; i++)
        members[i] = member_bits(gang, group, i);
    for (unsigned i = 0; i < group->count * gang->width; i++)
        picks[i] = ir_i32(gang->lowering, i % group->count * gang->width + i / group->count);
    Value low = concatenate(gang, members[0], members[1]);
    return BUILD(gang, ShuffleVector, low, concatenate(gang, members[2], members[3]),
                 LLVMConstVector(picks, group->count * gang->width));
}
