// The sampler for a gang, eight lanes at a time in AVX2.
#include "abi/vectors.h"
#include "sim/ops/sampler.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define LANES 8
#define LANES_INLINE __attribute__((always_inline, target("avx2"))) static inline
typedef int32_t Offset;
#include "sim/ops/sampler_types.h"

LANES_INLINE bool lanes_any(Ints mask) {
    return _mm256_movemask_ps((__m256)mask);
}

// It reads the aligned words that hold them, and so stays within their pages.
LANES_INLINE Ints lanes_read(TexelReader *reader, char *start, Offsets offsets, Ints mask,
                             unsigned size, unsigned element) {
    (void)reader, (void)size, (void)element;
    __m256i words = _mm256_mask_i32gather_epi32(_mm256_setzero_si256(), thread_reach(start),
                                                (__m256i)(offsets & ~3), (__m256i)mask, 1);
    return (Ints)((Words)words >> (Words)(offsets & 3) * 8);
}

#include "sim/ops/sampler_lanes.h"

LANES_INLINE void fetch_lanes(const Texture *restrict texture, uint32_t how,
                              CusimGangFetch *restrict fetch, uint32_t lanes) {
    for (unsigned first = 0; lanes; first += LANES, lanes >>= LANES) {
        Ints active = ((int32_t)lanes & (Ints){1, 2, 4, 8, 16, 32, 64, 128}) != 0;
        if (!lanes_any(active))
            continue;
        Ints in[CUSIM_FETCH_OPERANDS], out[4];
        for (unsigned i = 0; i < CUSIM_FETCH_OPERANDS; i++)
            in[i] = (Ints)_mm256_loadu_si256((const void *)&fetch->operands[i][first]) & active;
        lanes_fetch(texture, how, in, active, NULL, out);
        for (unsigned i = 0; i < 4; i++)
            _mm256_storeu_si256((void *)&fetch->elements[i][first], (__m256i)out[i]);
    }
}

// The commonest fetches have copies of their own, from which the compiler drops the other cases.
__attribute__((target("avx2"))) static void fetch_all(const Texture *restrict texture, uint32_t how,
                                                      CusimGangFetch *restrict fetch,
                                                      uint32_t lanes) {
    enum { INDEXED = 1 | CUSIM_FETCH_WHOLE | CUSIM_FETCH_WITH(1), FLAT = 2 | CUSIM_FETCH_WITH(1) };
    const Texels *texels = &texture->texels;
    bool is_plain = !texels->levels && texels->format.channel_bytes == 4;
    bool is_flat = is_plain && how == FLAT;
    if (is_plain && how == INDEXED)
        fetch_lanes(texture, INDEXED, fetch, lanes);
    else if (is_flat && texture->settings.filterMode == cudaFilterModePoint)
        fetch_lanes(texture, FLAT, fetch, lanes); // NOLINT(bugprone-branch-clone)
    else if (is_flat && texture->settings.filterMode == cudaFilterModeLinear)
        fetch_lanes(texture, FLAT, fetch, lanes);
    else
        fetch_lanes(texture, how, fetch, lanes);
}
#endif

bool sampler_fetch_for_gang(const Texture *texture, uint32_t how, CusimGangFetch *fetch,
                            uint32_t active) {
    if (vectors_of_this_cpu() == CUSIM_VECTORS_BASELINE || texture->texels.bytes > INT32_MAX)
        return false;
#ifdef __x86_64__
    fetch_all(texture, how, fetch, active);
#else
    (void)how, (void)fetch, (void)active;
#endif
    return true;
}
