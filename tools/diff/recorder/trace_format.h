// What the recorder and the reader of a trace agree on. docs/diff.md describes the format.
#ifndef CUSIM_DIFF_TRACE_FORMAT_H
#define CUSIM_DIFF_TRACE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are stored as they lie in memory");

#define TRACE_MAGIC "cusim-trace\n"

// How a recorder is told what to do.
#define RECORD_TO "CUSIM_RECORD_TO"
#define RECORD_FACTS "CUSIM_RECORD_FACTS"       // lines of NAME=VALUE, for the trace
#define RECORD_ANSWERS "CUSIM_RECORD_ANSWERS"   // a file of lines: QUESTION A B VALUE SUBJECT
#define RECORD_SKEW "CUSIM_RECORD_SKEW"         // if set, kernels see another clock
#define RECORD_LAUNCHES "CUSIM_RECORD_LAUNCHES" // cusim's run stops after this many
#define RECORD_DRAFT_SUFFIX ".part"             // until the program has ended

// The launch of a graph has this for its kernel's name, and no grid.
#define TRACE_GRAPH_NAME "cudaGraphLaunch"

#define FACT_LIBRARIES "libraries"
#define FACT_GRAPH_MEMORY "graph-memory"
// A trace without this fact has no memory to compare. record.sh searches for the name too.
#define FACT_KERNEL_FINISHED "a-kernel-finished"

enum {
    TRACE_VERSION = 1,
    TRACE_PAGE = 4096,
    TRACE_MAX_SPAN = 1 << 20, // of the memory in one record
    TRACE_MAX_PAYLOAD = TRACE_MAX_SPAN + TRACE_PAGE,
    TRACE_MAX_TEXT = 1 << 16,
    TRACE_FRESH_BYTE = 0xa5,
};

typedef enum RecordKind {
    RECORD_FACT = 1,
    RECORD_ANSWER,
    RECORD_BUFFER,
    RECORD_FREE,
    RECORD_BYTES,
    RECORD_FILL,
    RECORD_CALL,
    RECORD_LAUNCH,
    RECORD_FINISH,
    RECORD_END,
    // Later releases may add these, for what a reader can do without.
    RECORD_FIRST_OPTIONAL = 64,
    RECORD_LAST_OPTIONAL = 127,
    // Only cusim's side of a comparison has these, so they are free to change.
    RECORD_PLACE = 128, // where the next call, launch or variable is in the executable
    RECORD_MAPPING,     // a range of the process's addresses, and whether a file is there
    RECORD_NODE,        // the arguments of a graph's kernel, which give buffers their types
} RecordKind;

typedef enum BufferKind {
    BUFFER_DEVICE,
    BUFFER_MANAGED,
    BUFFER_HOST, // pinned or registered
    BUFFER_VARIABLE,
    BUFFER_KIND_COUNT
} BufferKind;

// What a program may ask of the device to size its work.
typedef enum Question {
    QUESTION_ATTRIBUTE, // A is a cudaDeviceAttr
    QUESTION_TOTAL_MEMORY,
    QUESTION_FREE_MEMORY,
    QUESTION_PITCH,          // A is the width
    QUESTION_KERNEL_THREADS, // from here on the subject is a kernel
    QUESTION_KERNEL_REGISTERS,
    QUESTION_KERNEL_BLOCKS,    // of A threads and B shared bytes, on one multiprocessor
    QUESTION_KERNEL_SHARED,    // for A blocks of B threads
    QUESTION_C_VARIABLE = 128, // never in a trace: the subject has B bytes, at A in the executable
} Question;

// Whether `symbol`, as nvcc mangles it, can be the kernel that cusim calls `name`.
static inline bool symbol_is_named(const char *symbol, const char *name) {
    int length = (int)strcspn(name, "<");
    char counted[512];
    int digits = snprintf(counted, sizeof counted, "%d", length);
    snprintf(counted + digits, sizeof counted - (size_t)digits, "%.*s", length, name);
    return strstr(symbol, strstr(symbol, "_Z") ? counted : counted + digits) != NULL;
}

// ---- XXH64. It is written out here because a bundle may need nothing but a C compiler. ----

#define XXH_1 0x9e3779b185ebca87u
#define XXH_2 0xc2b2ae3d27d4eb4fu
#define XXH_3 0x165667b19e3779f9u
#define XXH_4 0x85ebca77c2b2ae63u
#define XXH_5 0x27d4eb2f165667c5u

static inline uint64_t xxh_rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

static inline uint64_t xxh_load(const unsigned char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

static inline uint64_t xxh_round(uint64_t lane, uint64_t word) {
    return xxh_rotate(lane + word * XXH_2, 31) * XXH_1;
}

static inline uint64_t trace_checksum(uint64_t seed, const void *bytes, size_t size) {
    const unsigned char *next = bytes, *end = next + size;
    uint64_t hash = seed + XXH_5;
    if (size >= 32) {
        uint64_t lanes[4] = {seed + XXH_1 + XXH_2, seed + XXH_2, seed, seed - XXH_1};
        for (; end - next >= 32; next += 32)
            for (int i = 0; i < 4; i++)
                lanes[i] = xxh_round(lanes[i], xxh_load(next + 8 * i, 8));
        hash = xxh_rotate(lanes[0], 1) + xxh_rotate(lanes[1], 7) + xxh_rotate(lanes[2], 12) +
               xxh_rotate(lanes[3], 18);
        for (int i = 0; i < 4; i++)
            hash = (hash ^ xxh_round(0, lanes[i])) * XXH_1 + XXH_4;
    }
    hash += size;
    for (; end - next >= 8; next += 8)
        hash = xxh_rotate(hash ^ xxh_round(0, xxh_load(next, 8)), 27) * XXH_1 + XXH_4;
    for (; end - next >= 4; next += 4)
        hash = xxh_rotate(hash ^ xxh_load(next, 4) * XXH_1, 23) * XXH_2 + XXH_3;
    for (; next < end; next++)
        hash = xxh_rotate(hash ^ *next * XXH_5, 11) * XXH_1;
    hash = (hash ^ hash >> 33) * XXH_2;
    hash = (hash ^ hash >> 29) * XXH_3;
    return hash ^ hash >> 32;
}

#endif
