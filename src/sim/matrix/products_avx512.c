#include "sim/matrix/products.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma")))
#define NAME products_avx512
#include "sim/matrix/products_template.h"

INLINE Words spread(Words words, int index) {
    __m512 floats = (__m512)words;
    return (Words)(index == 0   ? _mm512_permute_ps(floats, 0x00)
                   : index == 1 ? _mm512_permute_ps(floats, 0x55)
                   : index == 2 ? _mm512_permute_ps(floats, 0xaa)
                                : _mm512_permute_ps(floats, 0xff));
}

INLINE Words repeat(const void *four) {
    return (Words)_mm512_broadcast_f32x4(_mm_load_ps(four));
}

INLINE Ints greater(Ints a, Ints b) {
    return (Ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE Shorts greater_shorts(Shorts a, Shorts b) {
    return (Shorts)_mm512_max_epi16((__m512i)a, (__m512i)b);
}

INLINE bool any_negative(Ints ints) {
    return _mm512_movepi32_mask((__m512i)ints);
}

INLINE Floats widen(Words halves) {
    return (Floats)_mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)halves));
}

INLINE Words narrow(Floats floats) {
    return (Words)_mm512_cvtepu16_epi32(
        _mm512_maskz_cvtps_ph(0xffff, (__m512)floats, _MM_FROUND_TO_NEAREST_INT));
}

INLINE void turn(MatrixSlot to, const MatrixSlot from) {
    const Ints sources = {0, 8, 16, 24, 4, 12, 20, 28, 1, 9, 17, 25, 5, 13, 21, 29};
    __m512i low = _mm512_loadu_si512(from), high = _mm512_loadu_si512(from + LANES);
    _mm512_storeu_si512(to, _mm512_permutex2var_epi32(low, (__m512i)sources, high));
    _mm512_storeu_si512(to + LANES, _mm512_permutex2var_epi32(low, (__m512i)(sources + 2), high));
}
#endif
