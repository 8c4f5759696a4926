#include "check/screen/lanes.h"

#include "abi/vectors.h"

// NOLINTNEXTLINE(readability-non-const-parameter): its twin writes them
static Swept sweep_none(Stamp *stamps, uint32_t active, const Ids *ids, uint32_t own, uint32_t kind,
                        unsigned spread) {
    (void)stamps, (void)ids, (void)own, (void)kind, (void)spread;
    return (Swept){.left = active};
}

static Extremes find_extremes(const int32_t *indices, uint32_t active) {
    Extremes found = {INT32_MAX, INT32_MIN};
    for (; active; active &= active - 1) {
        int32_t index = indices[__builtin_ctz(active)];
        found.least = index < found.least ? index : found.least;
        found.most = index > found.most ? index : found.most;
    }
    return found;
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define FOR_EACH_PART(first) \
    _Pragma("GCC unroll 4") for (uint32_t first = 0; (first) < CUSIM_GANG_LANES; (first) += PART)

enum { PART = 8, WHOLE_PART = (1 << PART) - 1 };

// A comparison gives all ones or zero in each.
typedef uint32_t Words __attribute__((vector_size(PART * sizeof(uint32_t))));

AVX2 static inline Words flags_of(uint32_t bits) {
    const Words each = {1, 2, 4, 8, 16, 32, 64, 128};
    return (Words)((each & bits) == each);
}

AVX2 static inline uint32_t bits_of(Words flags) {
    return (uint32_t)_mm256_movemask_ps((__m256)flags);
}

AVX2 static inline Words choose(Words flags, Words chosen, Words other) {
    return (Words)_mm256_blendv_ps((__m256)other, (__m256)chosen, (__m256)flags);
}

AVX2 static Swept sweep_avx2(Stamp *stamps, uint32_t active, const Ids *ids, uint32_t first_own,
                             uint32_t kind, unsigned spread) {
    const Words places = {0, 1, 2, 3, 4, 5, 6, 7};
    uint32_t writes = kind == SCREEN_WRITE ? STAMP_OWN : 0, block = ids->block;
    uint32_t earlier_ids = ids->interval - block, fresh = 0, done = 0;
    FOR_EACH_PART(first) {
        uint32_t here = active >> first & WHOLE_PART;
        if (!here)
            continue;
        __m256i *at = (__m256i *)(stamps + first);
        Words old =
            (Words)(here == WHOLE_PART ? _mm256_loadu_si256(at)
                                       : _mm256_maskload_epi32((int *)at, (__m256i)flags_of(here)));
        Words own = first_own + ((places + first) >> spread) * STAMP_ID;
        Words stamp = own | kind | writes, is_known = (Words)(old == 0);
        fresh |= bits_of(is_known) << first;
        if (bits_of(is_known) != WHOLE_PART) {
            Words clash = (Words)((old & SCREEN_KIND) != (writes ? 0 : kind)) & ~is_known;
            Words is_own = (Words)((old ^ own) < STAMP_OTHER_LANES);
            stamp = choose(is_own, old | (clash & (STAMP_OWN | SCREEN_WRITE)),
                           stamp | ((old | clash) & STAMP_BLOCKS_OWN));
            is_known |= is_own | (Words)(old - block < earlier_ids);
        }
        here &= bits_of(is_known);
        if (here == WHOLE_PART)
            _mm256_storeu_si256(at, (__m256i)stamp);
        else
            _mm256_maskstore_epi32((int *)at, (__m256i)flags_of(here), (__m256i)stamp);
        done |= here << first;
    }
    return (Swept){fresh & active, active & ~done};
}

AVX2 static Extremes find_extremes_avx2(const int32_t *indices, uint32_t active) {
    __m256i any = _mm256_set1_epi32(indices[__builtin_ctz(active)]), least = any, most = any;
    FOR_EACH_PART(first) {
        Words part = (Words)_mm256_loadu_si256((const __m256i *)(indices + first));
        part = choose(flags_of(active >> first), part, (Words)any);
        least = _mm256_min_epi32(least, (__m256i)part);
        most = _mm256_max_epi32(most, (__m256i)part);
    }
    // The complement turns the order round, so each half can hold one of the two.
    __m256i both = _mm256_min_epi32(_mm256_permute2x128_si256(least, ~most, 0x20),
                                    _mm256_permute2x128_si256(least, ~most, 0x31));
    both = _mm256_min_epi32(both, _mm256_shuffle_epi32(both, _MM_SHUFFLE(1, 0, 3, 2)));
    both = _mm256_min_epi32(both, _mm256_shuffle_epi32(both, _MM_SHUFFLE(2, 3, 0, 1)));
    return (Extremes){_mm256_extract_epi32(both, 0), ~_mm256_extract_epi32(both, PART / 2)};
}
#endif

LaneLoops lane_loops_choose(void) {
#ifdef __x86_64__
    if (vectors_of_this_cpu() != CUSIM_VECTORS_BASELINE)
        return (LaneLoops){sweep_avx2, find_extremes_avx2};
#endif
    return (LaneLoops){sweep_none, find_extremes};
}
