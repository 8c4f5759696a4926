// What an asynchronous copy does, if that is more than to move one range of bytes.
#ifndef CUSIM_SIM_KERNEL_COPY_PLAN_H
#define CUSIM_SIM_KERNEL_COPY_PLAN_H

#include "abi/limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct CopyRun {
    char *to;
    const char *from; // null if it is filled
    size_t size;
} CopyRun;

typedef struct CopyPlan {
    // Takes the place of memcpy, unless it is null.
    void (*combine)(const struct CopyPlan *plan, const CopyRun *run);
    uint32_t reduction; // a CUSIM_ATOMIC, or 0
    bool keeps_subnormals;
    uint16_t fill; // repeated
    // What its side in global memory is a part of, or null.
    const char *global;
    uint64_t global_size;
    uint64_t bytes;            // of all the runs
    char value[WIDEST_ACCESS]; // a source that was read at once
    size_t count;
    CopyRun runs[];
} CopyPlan;

// With room for so many runs. The caller frees it.
CopyPlan *copy_plan_create(size_t most_runs);

static inline void copy_plan_add(CopyPlan *plan, char *to, const char *from, size_t size) {
    plan->runs[plan->count++] = (CopyRun){to, from, size};
    plan->bytes += size;
}

void copy_plan_land(const CopyPlan *plan);

// Reads its sources into `staged`, which has plan->bytes, and lands from there.
void copy_plan_stage(CopyPlan *plan, char *staged);

static inline char copy_fill_byte(uint16_t fill, const char *address) {
    return (char)(fill >> (uintptr_t)address % 2 * 8);
}

// A copy could land at any moment, so a thread that still needs the old bytes must not get them.
// Those that it will not change stay, as they do on a GPU. After `read_size` bytes it brings
// `fill`.
static inline void copy_spoil(char *to, const char *from, size_t read_size, size_t size,
                              uint16_t fill) {
    typedef signed char Word __attribute__((vector_size(4)));
    size_t i = 0;
    for (Word old, coming; i + sizeof old <= read_size; i += sizeof old) {
        memcpy(&old, to + i, sizeof old);
        memcpy(&coming, from + i, sizeof old);
        coming ^= old != coming;
        memcpy(to + i, &coming, sizeof old);
    }
    for (; i < size; i++) {
        char coming = i < read_size ? from[i] : copy_fill_byte(fill, to + i);
        to[i] = (char)(to[i] == coming ? coming : ~coming);
    }
}

void copy_plan_spoil(const CopyPlan *plan);

#endif
