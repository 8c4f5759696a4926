#include "sim/matrix/products.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define TARGET __attribute__((target("avx2,f16c,fma")))
#define NAME products_avx2
#include "sim/matrix/products_template.h"

INLINE Words spread(Words words, int index) {
    __m256i ints = (__m256i)words;
    return (Words)(index == 0   ? _mm256_shuffle_epi32(ints, 0x00)
                   : index == 1 ? _mm256_shuffle_epi32(ints, 0x55)
                   : index == 2 ? _mm256_shuffle_epi32(ints, 0xaa)
                                : _mm256_shuffle_epi32(ints, 0xff));
}

INLINE Words repeat(const void *four) {
    return (Words)_mm256_broadcastsi128_si256(_mm_load_si128(four));
}

INLINE Ints greater(Ints a, Ints b) {
    return (Ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE Shorts greater_shorts(Shorts a, Shorts b) {
    return (Shorts)_mm256_max_epi16((__m256i)a, (__m256i)b);
}

INLINE bool any_negative(Ints ints) {
    return _mm256_movemask_ps((__m256)ints);
}

INLINE Floats widen(Words halves) {
    __m256i low = (__m256i)(halves & 0xffff);
    return (Floats)_mm256_cvtph_ps(
        _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}

INLINE Words narrow(Floats floats) {
    return (Words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph((__m256)floats, _MM_FROUND_TO_NEAREST_INT));
}

// Even lines are in the low halves of the vectors, and odd ones in the high halves.
INLINE void turn(MatrixSlot to, const MatrixSlot from) {
    __m256i pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] = (__m256i)VECTOR(const Words, from[LANES * i]);
    __m256i low[] = {_mm256_unpacklo_epi32(pairs[0], pairs[1]),
                     _mm256_unpacklo_epi32(pairs[2], pairs[3])};
    __m256i high[] = {_mm256_unpackhi_epi32(pairs[0], pairs[1]),
                      _mm256_unpackhi_epi32(pairs[2], pairs[3])};
    Words *runs = (Words *)to;
    runs[0] = (Words)_mm256_unpacklo_epi64(low[0], low[1]);
    runs[1] = (Words)_mm256_unpackhi_epi64(low[0], low[1]);
    runs[2] = (Words)_mm256_unpacklo_epi64(high[0], high[1]);
    runs[3] = (Words)_mm256_unpackhi_epi64(high[0], high[1]);
}
#endif
