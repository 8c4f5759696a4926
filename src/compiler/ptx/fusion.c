// ptxas may fuse a `mul` and an `add` or `sub` that have no rounding modifier, and nvcc leaves
// a*b - c to it. In a module they fuse by one rule, taken from the machine code that ptxas 13.0
// writes for sm_90: a product is fused into the sums that use it, if nothing else uses it, they lie
// in its basic block, they flush as it does, and it can have all of them. It is followed through
// `mov` and `neg`. Of two products in one sum, that with fewer uses comes first, and then the left.
#include "compiler/ptx/operation.h"

#include <stdlib.h>

// Bounds the work on a long chain of copies.
enum { MOST_STEPS = 8 };

typedef enum Kind { PRODUCT, SUM, DIFFERENCE, NEGATION } Kind;

typedef struct Fusible {
    Kind kind;
    const PtxType *type;
    bool flushes, saturates, is_taken;
    Value sources[2], store;
    size_t position;
} Fusible;

typedef struct Use {
    Fusible *sum;
    unsigned side;
    bool negated;
} Use;

typedef struct Candidate {
    const Fusible *product;
    List uses;
} Candidate;

void ptx_fusion_note(const PtxOperation *op, const Value *sources) {
    // An approximate quotient has by now become the product of `in`.
    int kind = ptx_is(op, "div") ? PRODUCT : ptx_opcode(op, "mul|add|sub|neg");
    sources = ptx_is(op, "div") ? op->in : sources;
    Value last = LLVMGetLastInstruction(LLVMGetInsertBlock(op->builder));
    const PtxOperand *destination = op->instruction->operands.items[0];
    if (kind < 0 || ptx_has(op, "rn|rz|rm|rp") || ptx_text_is(destination->terms[0].name, "_"))
        return;
    Fusible *fusible = list_add_new(&op->emitter->fusible, sizeof *fusible);
    *fusible = (Fusible){.kind = (Kind)kind,
                         .type = op->types[0],
                         .flushes = ptx_has(op, "ftz"),
                         .saturates = ptx_has(op, "sat"),
                         .sources = {sources[0], sources[1]},
                         .store = last,
                         .position = op->emitter->fusible.count - 1};
}

// The loads that see what `store` wrote. False if any outside its block may.
static bool find_readers(Value store, List *loads) {
    Value slot = LLVMGetOperand(store, 1);
    size_t unseen = 0;
    FOR_EACH_USE(use, slot)
        unseen += LLVMIsALoadInst(LLVMGetUser(use)) != NULL;
    for (Value next = LLVMGetNextInstruction(store); next && unseen;
         next = LLVMGetNextInstruction(next)) {
        if (LLVMIsAStoreInst(next) && LLVMGetOperand(next, 1) == slot)
            return true;
        if (LLVMIsALoadInst(next) && LLVMGetOperand(next, 0) == slot) {
            list_add(loads, next);
            unseen--;
        }
    }
    bool are_all = true;
    FOR_EACH_USE(use, slot)
        if (unseen && LLVMIsALoadInst(LLVMGetUser(use)))
            are_all = are_all && ir_follows_store_in_its_block(LLVMGetUser(use));
    return are_all;
}

// The store of a `mov` that reads this load, or null.
static Value copy_of(Value load) {
    LLVMUseRef use = LLVMGetFirstUse(load);
    Value store = use && !LLVMGetNextUse(use) ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
    return store && ir_is_variable(LLVMGetOperand(store, 1)) ? store : NULL;
}

// `readers` leads from a load to the Fusible that it is a source of.
static bool find_uses(const Map *readers, Candidate *candidate, Value store, bool negated,
                      unsigned steps) {
    List loads = {0};
    bool fusible = steps < MOST_STEPS && find_readers(store, &loads);
    for (size_t i = 0; fusible && i < loads.count; i++) {
        Value load = loads.items[i];
        Fusible *reader = map_get(readers, load);
        if (!reader) {
            fusible =
                copy_of(load) && find_uses(readers, candidate, copy_of(load), negated, steps + 1);
        } else if (reader->kind == PRODUCT || reader->type != candidate->product->type ||
                   reader->flushes != candidate->product->flushes) {
            fusible = false;
        } else if (reader->kind == NEGATION) {
            fusible = find_uses(readers, candidate, reader->store, !negated, steps + 1);
        } else {
            Use *use = list_add_new(&candidate->uses, sizeof *use);
            *use = (Use){reader, reader->sources[1] == load, negated};
        }
    }
    list_free(&loads);
    return fusible;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    const Use *first = a->uses.items[0], *second = b->uses.items[0];
    if (a->uses.count != b->uses.count)
        return a->uses.count < b->uses.count ? -1 : 1;
    if (first->sum != second->sum)
        return first->sum->position < second->sum->position ? -1 : 1;
    return (int)first->side - (int)second->side;
}

// A sum that uses it twice is taken by the time of the second use.
static bool take_sums(const Candidate *candidate) {
    size_t taken = 0;
    for (; taken < candidate->uses.count; taken++) {
        Fusible *sum = ((const Use *)candidate->uses.items[taken])->sum;
        if (sum->is_taken)
            break;
        sum->is_taken = true;
    }
    bool has_all = taken == candidate->uses.count;
    while (!has_all && taken-- > 0)
        ((const Use *)candidate->uses.items[taken])->sum->is_taken = false;
    return has_all;
}

static Value negate_if(const PtxOperation *op, bool condition, Value real) {
    if (condition && ptx_type_element(op->types[0])->bits > 16)
        return ptx_negate(op, real);
    uint64_t sign = UINT64_C(1) << (ptx_type_element(op->types[0])->bits - 1);
    uint64_t signs = sign | UINT64_C(1) << (op->types[0]->bits - 1);
    return condition ? PTX_BUILD(op, Xor, real, ptx_like(real, (int64_t)signs)) : real;
}

static void fuse_into(PtxEmitter *emitter, const Fusible *product, const Use *use) {
    const Fusible *sum = use->sum;
    PtxInstruction fma = {.spelling = format_text("fma.rn%s%s", sum->flushes ? ".ftz" : "",
                                                  sum->saturates ? ".sat" : "")};
    PtxOperation op = {.emitter = emitter,
                       .lowering = emitter->lowering,
                       .builder = emitter->lowering->builder,
                       .instruction = &fma,
                       .types = {sum->type},
                       .in_count = 3};
    ir_build_before(op.lowering, sum->store);
    bool subtracts = sum->kind == DIFFERENCE;
    op.in[0] = negate_if(&op, use->negated != (subtracts && use->side == 1), product->sources[0]);
    op.in[1] = product->sources[1];
    op.in[2] = negate_if(&op, subtracts && use->side == 0, sum->sources[1 - use->side]);
    LLVMSetOperand(sum->store, 0, ptx_emit_real(&op));
    free(fma.spelling);
}

void ptx_fuse(PtxEmitter *emitter) {
    const List *all = &emitter->fusible;
    Map readers = {0};
    FOR_EACH_ITEM(Fusible *, fusible, *all)
        for (unsigned side = 0; side < 2 && fusible->sources[side]; side++)
            map_put(&readers, fusible->sources[side], fusible);
    Candidate *candidates = allocate(all->count, sizeof *candidates);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        Candidate next = {.product = all->items[i]};
        if (next.product->kind == PRODUCT && !next.product->saturates &&
            find_uses(&readers, &next, next.product->store, false, 0) && next.uses.count)
            candidates[count++] = next;
        else
            list_free_with_items(&next.uses);
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        if (take_sums(candidate))
            for (size_t i = 0; i < candidate->uses.count; i++)
                fuse_into(emitter, candidate->product, candidate->uses.items[i]);
        list_free_with_items(&candidate->uses);
    }
    free(candidates);
    map_free(&readers);
}
