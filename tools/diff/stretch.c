#include "stretch.h"

#include <stdlib.h>

// How many calls that are still free may be passed over in search of a partner.
enum { REACH = 4096 };

static const char *name_kept(Stretch *stretch, const char *name) {
    for (size_t i = 0; i < stretch->names.count; i++)
        if (text_equal(stretch->names.items[i], name))
            return stretch->names.items[i];
    words_add(&stretch->names, text_format("%s", name));
    return stretch->names.items[stretch->names.count - 1];
}

void stretch_read(Stretch *stretch, Trace *trace, bool as_in_c) {
    stretch->count = 0;
    for (const Event *event; (event = trace_next(trace))->kind == EVENT_CALL;) {
        if (stretch->count == stretch->capacity) {
            stretch->capacity = 2 * stretch->capacity + 16;
            stretch->calls = memory_resize(stretch->calls, stretch->capacity * sizeof(StretchCall));
        }
        // In C, a copy to or from a variable is a plain copy, after a check of its size.
        bool is_plain_copy = as_in_c && text_ends_with(event->name, "Symbol");
        StretchCall *call = &stretch->calls[stretch->count++];
        *call = (StretchCall){.event = *event};
        call->is_optional =
            event->is_query ? !event->code || as_in_c : is_plain_copy && event->code;
        call->event.name =
            name_kept(stretch, is_plain_copy && !event->code ? "cudaMemcpy" : event->name);
    }
}

void stretch_release(Stretch *stretch) {
    for (size_t i = 0; i < stretch->names.count; i++)
        free((void *)stretch->names.items[i]);
    free(stretch->names.items);
    free(stretch->calls);
}

typedef enum Round { ROUND_ACTS, ROUND_LIKE_QUERIES, ROUND_OTHER_QUERIES, ROUND_COUNT } Round;

static bool is_free_in(const StretchCall *call, Round round) {
    return !call->partner && call->event.is_query == (round != ROUND_ACTS);
}

static bool calls_match(const Event *own, const Event *reference, Round round) {
    if (round == ROUND_LIKE_QUERIES && own->code != reference->code)
        return false;
    return text_equal(own->name, reference->name) &&
           (!own->allocated || !reference->allocated ||
            own->allocated->size == reference->allocated->size);
}

// The reference's free calls form a list, in their order.
static void match_round(Stretch *own, Stretch *reference, Round round, size_t *next) {
    size_t first = reference->count;
    for (size_t i = reference->count; i-- > 0;) {
        if (is_free_in(&reference->calls[i], round)) {
            next[i] = first;
            first = i;
        }
    }
    for (StretchCall *call = own->calls; call && call < own->calls + own->count; call++) {
        size_t *link = &first;
        for (int passed = 0; is_free_in(call, round) && *link < reference->count && passed < REACH;
             passed++) {
            StretchCall *other = &reference->calls[*link];
            if (calls_match(&call->event, &other->event, round)) {
                call->partner = &other->event;
                other->partner = &call->event;
                *link = next[*link];
            } else {
                link = &next[*link];
            }
        }
    }
}

void stretches_match(Stretch *own, Stretch *reference) {
    size_t *next = memory_resize(NULL, (reference->count + 1) * sizeof *next);
    for (int round = 0; round < ROUND_COUNT; round++)
        match_round(own, reference, (Round)round, next);
    free(next);
}

const Event *stretch_first_stray(const Stretch *stretch) {
    for (size_t i = 0; i < stretch->count; i++)
        if (!stretch->calls[i].partner && !stretch->calls[i].is_optional)
            return &stretch->calls[i].event;
    return NULL;
}
