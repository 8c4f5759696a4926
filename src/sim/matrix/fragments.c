#include "sim/matrix/fragments.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define FOR_EACH_LINE(line) \
    _Pragma("GCC unroll 8") for (size_t line = 0; (line) < TILE_LINES; (line)++)

typedef uint16_t Row __attribute__((vector_size(TILE_ROW_BYTES)));

ALWAYS_INLINE void transpose(Row rows[TILE_LINES]) {
    Row old[TILE_LINES];
#ifdef __SSE2__
    // Three perfect shuffles exchange the bits of an element's row with those of its column.
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        FOR_EACH_LINE(line)
        old[line] = rows[line];
        FOR_EACH_LINE(line) {
            __m128i upper = (__m128i)old[line / 2], lower = (__m128i)old[line / 2 + TILE_LINES / 2];
            rows[line] = (Row)(line % 2 ? _mm_unpackhi_epi16(upper, lower)
                                        : _mm_unpacklo_epi16(upper, lower));
        }
    }
#else
    memcpy(old, rows, sizeof old);
    FOR_EACH_LINE(line)
    FOR_EACH_LINE(column)
    rows[line][column] = old[column][line];
#endif
}

ALWAYS_INLINE void move(void *in_slot, void *in_memory, size_t size, bool stores) {
    memcpy(stores ? in_memory : in_slot, stores ? in_slot : in_memory, size);
}

ALWAYS_INLINE void move_tile(MatrixSlot slot, char *const *rows, size_t offset, bool transposes,
                             bool stores) {
    Row tile[TILE_LINES];
    FOR_EACH_LINE(line)
    memcpy(&tile[line], stores ? (char *)&slot[TILE_RUNS * line] : rows[line] + offset,
           sizeof(Row));
    if (transposes)
        transpose(tile);
    FOR_EACH_LINE(line)
    memcpy(stores ? rows[line] + offset : (char *)&slot[TILE_RUNS * line], &tile[line],
           sizeof(Row));
}

ALWAYS_INLINE void move_words(MatrixSlot *slots, size_t words, char *const *rows, size_t step,
                              bool stores) {
    for (size_t word = 0; word < words; word++)
        for (size_t lane = 0; lane < CUSIM_GANG_LANES; lane++)
            move(&slots[word][lane],
                 rows[lane / TILE_RUNS] +
                     ((step * TILE_RUNS + lane % TILE_RUNS) * words + word) * sizeof(uint32_t),
                 sizeof(uint32_t), stores);
}

// A `piece` is an element, or half of one that has two words.
ALWAYS_INLINE void move_across(const Fragment *fragment, MatrixSlot *slots, char *const *rows,
                               size_t band, size_t piece, bool stores) {
    size_t size = fragment->bits / 8;
    for (size_t byte = 0; byte < fragment->run * size; byte += piece) {
        char *const *first = rows + byte / size;
        size_t offset = band * TILE_LINES * size + byte % size;
        for (size_t lane = 0; lane < CUSIM_GANG_LANES; lane++)
            move((char *)&slots[byte / sizeof(uint32_t)][lane] + byte % sizeof(uint32_t),
                 first[lane % TILE_RUNS * fragment->run] + offset + lane / TILE_RUNS * size, piece,
                 stores);
    }
}

ALWAYS_INLINE void move_fragment(const Fragment *shared, MatrixSlot *slots, char *const *rows,
                                 bool stores) {
    const Fragment fragment = *shared; // which no store can then change
    for (size_t band = 0; band < fragment.bands; band++) {
        for (size_t step = 0; step < fragment.steps; step++) {
            MatrixSlot *tile = slots + fragment_slot(&fragment, band, step);
            char *const *along = rows + band * TILE_LINES;
            char *const *across = rows + step * TILE_RUNS * fragment.run;
            if (!fragment.lies_across && fragment_tile_words(&fragment) == 1)
                move_tile(*tile, along, step * TILE_ROW_BYTES, false, stores);
            else if (!fragment.lies_across)
                move_words(tile, fragment_tile_words(&fragment), along, step, stores);
            else if (fragment.bits == 16)
                move_tile(*tile, across, band * TILE_ROW_BYTES, true, stores);
            else if (fragment.bits == 8)
                move_across(&fragment, tile, across, band, 1, stores);
            else
                move_across(&fragment, tile, across, band, sizeof(uint32_t), stores);
        }
    }
}

void fragment_load(const Fragment *fragment, MatrixSlot *slots, char *const *rows) {
    move_fragment(fragment, slots, rows, false);
}

void fragment_store(const Fragment *fragment, MatrixSlot *slots, char *const *rows) {
    move_fragment(fragment, slots, rows, true);
}

void tile_load(MatrixSlot slot, const char *base, const uint32_t offsets[TILE_LINES],
               bool lies_across) {
    char *rows[TILE_LINES];
    FOR_EACH_LINE(line)
    rows[line] = (char *)base + offsets[line];
    move_tile(slot, rows, 0, lies_across, false);
}

void tile_transpose(MatrixSlot slot) {
    Row tile[TILE_LINES];
    memcpy(tile, slot, sizeof tile);
    transpose(tile);
    memcpy(slot, tile, sizeof tile);
}
