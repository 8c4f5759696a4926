#include "diff/views.h"

#include <stdlib.h>

// The way from a parameter to a pointer, last step first. It is spelt out only for a new view.
typedef struct Step {
    const struct Step *previous;
    const char *name; // null for an index
} Step;

static const char *step_spell(const Step *step) {
    const char *before = step->previous ? step_spell(step->previous) : "";
    if (!step->name)
        return text_format("%s[]", before);
    return !*before ? step->name : !*step->name ? before : text_format("%s.%s", before, step->name);
}

Pair *pairs_get(Pairs *pairs, const Buffer *own) {
    for (size_t i = pairs->count; i < pairs->own->buffer_count; i++)
        *APPEND(pairs->items, pairs->count) = (Pair){.own = pairs->own->buffers[i]};
    return &pairs->items[own->number - 1];
}

void pairs_release(Pairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].views);
        free(pairs->items[i].deferred);
    }
    free(pairs->items);
}

const View *pair_view_at(const Pair *pair, uint64_t offset) {
    size_t count = pair->view_count;
    while (count > 1 && pair->views[count - 1].offset > offset)
        count--;
    return count ? &pair->views[count - 1] : NULL;
}

bool pairs_map_address(const Pairs *pairs, uint64_t own, uint64_t reference, bool may_stray) {
    for (size_t i = pairs->count; i-- > 0;) {
        const Pair *pair = &pairs->items[i];
        uint64_t offset = own - pair->own->base;
        if (pair->reference && (may_stray || offset <= pair->own->size) &&
            reference - pair->reference->base == offset)
            return true;
    }
    return false;
}

static void pair_add_view(Pair *pair, View view) {
    size_t at = 0;
    while (at < pair->view_count && pair->views[at].offset < view.offset)
        at++;
    if (at < pair->view_count && pair->views[at].offset == view.offset) {
        if (!pair->views[at].type)
            pair->views[at] = view;
    } else {
        pair->views = memory_resize(pair->views, (pair->view_count + 1) * sizeof view);
        memmove(pair->views + at + 1, pair->views + at, (pair->view_count++ - at) * sizeof view);
        pair->views[at] = view;
    }
    pair->needs_following = true;
}

// A stored pointer only describes a buffer of which nothing else is known.
static void note_pointer(Pairs *pairs, uint64_t address, const Type *target, const Step *step,
                         bool is_argument) {
    const Buffer *buffer = trace_find_buffer(pairs->own, address);
    if (!buffer || buffer->kind == BUFFER_VARIABLE)
        return;
    Pair *pair = pairs_get(pairs, buffer);
    if (pair->view_count && (!target || (!is_argument && pair->views->type)))
        return;
    if (pair->viewed_in != pairs->own->launches)
        pair->view_count = 0;
    pair->viewed_in = pairs->own->launches;
    pair_add_view(pair, (View){address - buffer->base, target, step_spell(step), false});
}

static void note_pointers_in(Pairs *pairs, const Type *type, const unsigned char *bytes,
                             const Step *step, bool is_argument) {
    if (!type->holds_pointers)
        return;
    if (type->kind == TYPE_POINTER)
        note_pointer(pairs, xxh_load(bytes, type->size), type->target, step, is_argument);
    for (uint64_t at = 0; type->kind == TYPE_ARRAY && at < type->size; at += type->target->size)
        note_pointers_in(pairs, type->target, bytes + at, &(Step){step, NULL}, is_argument);
    for (size_t i = 0; i < type->member_count; i++) {
        const Member *member = &type->members[i];
        if (member->offset + member->type->size <= type->size)
            note_pointers_in(pairs, member->type, bytes + member->offset,
                             &(Step){step, member->name}, is_argument);
    }
}

static void view_through_arguments(Pairs *pairs, const Event *launch) {
    const Type *parameters = source_info_parameters(pairs->info, launch);
    size_t at = 0;
    for (size_t i = 0; parameters && i < parameters->member_count; i++) {
        Bytes argument = launch_next_argument(launch, &at);
        const Member *parameter = &parameters->members[i];
        bool is_unnamed = !*parameter->name && launch->place.symbol;
        Step step = {NULL, is_unnamed ? text_format("parameter%zu", i + 1) : parameter->name};
        if (parameter->type && parameter->type->size == argument.size)
            note_pointers_in(pairs, parameter->type, (unsigned char *)argument.data, &step, true);
    }
}

static void buffer_forget_judgement(Buffer *buffer) {
    for (size_t i = 0; i < buffer->page_count; i++)
        buffer->pages[i].at[MOMENT_JUDGED] = 0;
    buffer->changed = true;
}

static void pair_by_role(Pairs *pairs, uint64_t own_address, uint64_t reference_address) {
    const Buffer *own = trace_find_buffer(pairs->own, own_address);
    Buffer *reference = own ? trace_find_buffer(pairs->reference, reference_address) : NULL;
    if (!reference || own->kind == BUFFER_VARIABLE || own->kind != reference->kind ||
        own->size != reference->size ||
        own_address - own->base != reference_address - reference->base)
        return;
    Pair *pair = pairs_get(pairs, own);
    for (Pair *other = pairs->items; !pair->is_settled && other < pairs->items + pairs->count;
         other++) {
        if (other == pair || other->reference != reference || other->is_settled)
            continue;
        other->reference = pair->reference;
        pair->reference = reference;
        buffer_forget_judgement(pair->own);
        buffer_forget_judgement(other->own);
    }
    pair->is_settled |= pair->reference == reference;
}

// Host compilers evaluate arguments in different orders, so buffers of one size may have been
// allocated in different orders too. What they are first passed as settles which is which.
static void pair_through_arguments(Pairs *pairs) {
    for (size_t own_position = 0, reference_position = 0;;) {
        Bytes own = launch_next_argument(&pairs->own->launch, &own_position);
        Bytes reference = launch_next_argument(&pairs->reference->launch, &reference_position);
        if (!own.data || own.size != reference.size)
            return;
        for (size_t at = 0; at + sizeof(uint64_t) <= own.size; at += sizeof(uint64_t))
            pair_by_role(pairs, xxh_load((unsigned char *)own.data + at, sizeof(uint64_t)),
                         xxh_load((unsigned char *)reference.data + at, sizeof(uint64_t)));
    }
}

// The same goes for pointers that the host stored. What a kernel stores is a result to be judged.
static void pair_through_contents(Pairs *pairs, const Pair *pair, uint64_t start, uint64_t end) {
    uint64_t own, reference;
    for (uint64_t at = start;
         pair->reference && at < end &&
         trace_read(pairs->own, pair->own, MOMENT_BEFORE, at, sizeof own, &own) &&
         trace_read(pairs->reference, pair->reference, MOMENT_BEFORE, at, sizeof own, &reference);
         at += sizeof own)
        if (own != reference)
            pair_by_role(pairs, own, reference);
}

static void view_through_contents(Pairs *pairs, const Pair *pair) {
    for (size_t i = 0; i < pair->view_count; i++) {
        View view = pair->views[i];
        if (!view.type || !view.type->holds_pointers || view.type->size > pair->own->size)
            continue;
        uint64_t end = i + 1 < pair->view_count ? pair->views[i + 1].offset : pair->own->size;
        pair_through_contents(pairs, pair, view.offset, end);
        unsigned char *element = memory_resize(NULL, view.type->size);
        Step whole = {NULL, view.name}, indexed = {&whole, NULL};
        for (uint64_t at = view.offset; at < end && trace_read(pairs->own, pair->own, MOMENT_NOW,
                                                               at, view.type->size, element);
             at += view.type->size)
            note_pointers_in(pairs, view.type, element, view.is_variable ? &whole : &indexed,
                             false);
        free(element);
    }
}

bool pairs_have_reference(const Pairs *pairs, const Buffer *reference) {
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].reference == reference)
            return true;
    return false;
}

// Static variables of one name, in several files, come in the same order on both sides.
static void pair_variable(Pairs *pairs, Pair *pair) {
    const Buffer *own = pair->own;
    for (Buffer *other = pairs->reference->first_live; other && !pair->reference;
         other = other->next_live)
        if (other->kind == BUFFER_VARIABLE && other->size == own->size &&
            source_info_variable_is(pairs->info, own, other->name) &&
            !pairs_have_reference(pairs, other))
            pair->reference = other;
    pair_add_view(pair, (View){0, source_info_variable_type(pairs->info, own), own->name, true});
}

void pairs_update(Pairs *pairs) {
    pair_through_arguments(pairs);
    const Event *launch = &pairs->own->launch;
    view_through_arguments(pairs, launch);
    for (size_t i = 0; i < launch->node_count; i++)
        view_through_arguments(pairs, &launch->nodes[i]);
    for (Buffer *own = pairs->own->first_live; own; own = own->next_live) {
        Pair *pair = pairs_get(pairs, own);
        if (own->kind == BUFFER_VARIABLE && !pair->view_count)
            pair_variable(pairs, pair);
        pair->needs_following |= own->changed;
    }
    for (bool again = true; again;) {
        again = false;
        for (Buffer *own = pairs->own->first_live; own; own = own->next_live) {
            Pair *pair = pairs_get(pairs, own);
            if (!pair->needs_following)
                continue;
            pair->needs_following = false;
            view_through_contents(pairs, pair);
            again = true;
        }
    }
}
