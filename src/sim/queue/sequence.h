// Arrays that grow. A zeroed one is empty, and its owner frees `items`.
#ifndef CUSIM_SIM_QUEUE_SEQUENCE_H
#define CUSIM_SIM_QUEUE_SEQUENCE_H

#include "sim/report/report.h"

#include <stdlib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators
#define SEQUENCE(Item) \
    struct {           \
        Item *items;   \
        size_t count;  \
    }

#define FOR_EACH_ITEM(item, sequence)         \
    for (__auto_type item = (sequence).items; \
         (size_t)(item - (sequence).items) < (sequence).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// It has room up to the next power of two.
static inline void *sequence_make_room(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items
                               : report_unless_allocated(reallocarray(items, 2 * count + 1, size));
}

#define SEQUENCE_APPEND(sequence, ...)                                                       \
    ((sequence).items = (__typeof__((sequence).items))sequence_make_room(                    \
         (void *)(sequence).items, (sequence).count, sizeof(__typeof__(*(sequence).items))), \
     (sequence).items[(sequence).count++] = __VA_ARGS__)

#endif
