#include "check/promises/footprints.h"

#include "base/hash.h"
#include "base/span.h"
#include "sim/report/report.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 4096, MOST_SITES = 3 }; // the latter for each pointer, reading or writing

typedef struct Print {
    Use use;
    uint32_t count;
    uint64_t *bits; // null once all are set
    struct Print *next;
} Print;

typedef struct Chunk {
    Span span;
    Print *prints;
} Chunk;

static Chunk *chunk_at(Footprints *footprints, uintptr_t start) {
    Chunk **recent = &footprints->recent[hash_word(0, start / CHUNK_SIZE) % FOOTPRINT_SLOTS];
    Span span = {start, start + CHUNK_SIZE - 1};
    if (!*recent || (*recent)->span.first != start)
        *recent = span_find(&footprints->chunks, span);
    if (!*recent) {
        *recent = report_unless_allocated(malloc(sizeof **recent));
        **recent = (Chunk){.span = span};
        report_unless_allocated(tsearch(*recent, &footprints->chunks, span_compare));
    }
    return *recent;
}

static Print *print_for(Chunk *chunk, Use use) {
    unsigned sites = 0;
    Print **at = &chunk->prints;
    for (; *at; at = &(*at)->next) {
        if ((*at)->use.pointer != use.pointer || (*at)->use.writes != use.writes)
            continue;
        if ((*at)->use.site == use.site || !(*at)->use.site)
            return *at;
        sites++;
    }
    use.site = sites < MOST_SITES ? use.site : NULL;
    *at = report_unless_allocated(malloc(sizeof **at));
    **at = (Print){use, .bits = report_unless_allocated(calloc(1, CHUNK_SIZE / 8))};
    return *at;
}

static bool clash(Use a, Use b) {
    return a.pointer != b.pointer && (a.writes || b.writes) && (a.is_restricted || b.is_restricted);
}

static const Use *add_word(Chunk *chunk, Use use, size_t word, uint64_t bytes) {
    Print *own = print_for(chunk, use);
    if (own->bits) {
        own->count += (uint32_t)__builtin_popcountll(bytes & ~own->bits[word]);
        own->bits[word] |= bytes;
    }
    if (own->bits && own->count == CHUNK_SIZE) {
        free(own->bits);
        own->bits = NULL;
    }
    for (const Print *other = chunk->prints; other; other = other->next)
        if (clash(use, other->use) && (!other->bits || other->bits[word] & bytes))
            return &other->use;
    return NULL;
}

const Use *footprints_add(Footprints *footprints, Use use, uintptr_t address, size_t size) {
    const Use *found = NULL;
    for (size_t part; size; address += part, size -= part) {
        size_t offset = address % CHUNK_SIZE, bit = offset % 64;
        part = size < 64 - bit ? size : 64 - bit;
        const Use *other = add_word(chunk_at(footprints, address - offset), use, offset / 64,
                                    UINT64_MAX >> (64 - part) << bit);
        found = found ?: other;
    }
    return found;
}

static void free_chunk(void *chunk) {
    for (Print *print = ((Chunk *)chunk)->prints, *next; print; print = next) {
        next = print->next;
        free(print->bits);
        free(print);
    }
    free(chunk);
}

void footprints_clear(Footprints *footprints) {
    tdestroy(footprints->chunks, free_chunk);
    *footprints = (Footprints){0};
}
