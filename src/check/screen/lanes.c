// Each loop is written once, for the C compiler to vectorise for each set of instructions.
#include "abi/vectors.h"
#include "check/screen/stamp.h"

#define INLINE __attribute__((always_inline)) static inline

INLINE uint32_t stamp_window(Stamp *restrict stamps, Sweep sweep, uint32_t from) {
    uint32_t outcome = 0;
    for (uint32_t i = 0; i < WINDOW; i++) {
        uint32_t lane = (from + i) >> sweep.spread;
        uint32_t is_on = -(sweep.active >> lane % CUSIM_GANG_LANES & (lane < CUSIM_GANG_LANES));
        Stamp old = stamps[i];
        Stamp stamp = stamp_after(old, sweep.ids, sweep.own + lane * STAMP_ID, sweep.kind);
        outcome |= ((uint32_t)(old == 0) << i | (uint32_t)(stamp == STAMP_RACE) << WINDOW) & is_on;
        stamps[i] = (stamp & is_on) | (old & ~is_on);
    }
    return outcome;
}

// An idle lane counts as the first active one.
#define FIND_EXTREMES(Number)                                                              \
    Number first = numbers[__builtin_ctz(active)], least = first, most = first, bits = 0;  \
    for (uint32_t lane = 0; lane < CUSIM_GANG_LANES; lane++) {                             \
        Number number = first ^ ((first ^ numbers[lane]) & -(Number)(active >> lane & 1)); \
        least = number < least ? number : least;                                           \
        most = number > most ? number : most;                                              \
        bits |= number;                                                                    \
    }                                                                                      \
    return (Extremes) {                                                                    \
        least, most, (uint64_t)bits                                                        \
    }

#define DEFINE_LOOPS(name, ...)                                                                   \
    __attribute__((__VA_ARGS__)) static uint32_t name##_window(Stamp *stamps, const Sweep *sweep, \
                                                               uint32_t from) {                   \
        return stamp_window(stamps, *sweep, from);                                                \
    }                                                                                             \
    __attribute__((__VA_ARGS__)) static Extremes name##_narrow(const int32_t *numbers,            \
                                                               uint32_t active) {                 \
        FIND_EXTREMES(int32_t);                                                                   \
    }                                                                                             \
    __attribute__((__VA_ARGS__)) static Extremes name##_wide(const int64_t *numbers,              \
                                                             uint32_t active) {                   \
        FIND_EXTREMES(int64_t);                                                                   \
    }                                                                                             \
    static const LaneLoops name = {name##_window, name##_narrow, name##_wide}

DEFINE_LOOPS(baseline, noinline);
#ifdef __x86_64__
DEFINE_LOOPS(avx2, target("avx2"));
DEFINE_LOOPS(avx512, target("avx512f,avx512bw,avx512dq,avx512vl"));
#endif

LaneLoops lane_loops_choose(void) {
#ifdef __x86_64__
    if (vectors_of_this_cpu() != CUSIM_VECTORS_BASELINE)
        return vectors_of_this_cpu() == CUSIM_VECTORS_AVX512 ? avx512 : avx2;
#endif
    return baseline;
}
