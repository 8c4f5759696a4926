/* cuRAND's device API. Its functions also serve host code. */
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "curand.h"
#include "cusim_random/distributions.h"
#include "cusim_random/engines.h"
#include "cusim_random/lacking.h"

typedef curandStateXORWOW curandState, curandState_t;

#define __CUSIM_DRAW static __CUSIM_HOST_DEVICE

/* ---- Seeding, skipping and words ---- */

#define __CUSIM_ENGINE(State, engine)                                                      \
    __CUSIM_DRAW void curand_init(unsigned long long seed, unsigned long long subsequence, \
                                  unsigned long long offset, State *state) {               \
        __cusim_##engine##_seed(state, seed);                                              \
        __cusim_##engine##_skip(state, subsequence, offset);                               \
    }                                                                                      \
    __CUSIM_DRAW void skipahead(unsigned long long draws, State *state) {                  \
        __cusim_##engine##_skip(state, 0, draws);                                          \
    }
__CUSIM_ENGINE(curandStateXORWOW, xorwow)
__CUSIM_ENGINE(curandStateMRG32k3a, mrg)
__CUSIM_ENGINE(curandStatePhilox4_32_10, philox)
#undef __CUSIM_ENGINE

__CUSIM_DRAW void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) {
    __cusim_xorwow_skip(state, count, 0);
}
__CUSIM_DRAW void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) {
    __cusim_philox_skip(state, count, 0);
}
__CUSIM_DRAW void skipahead_sequence(unsigned long long count, curandStateMRG32k3a *state) {
    __cusim_mrg_leap(state, count, __CUSIM_MRG_SEQUENCE);
}
__CUSIM_DRAW void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a *state) {
    __cusim_mrg_leap(state, count, __CUSIM_MRG_SUBSEQUENCE);
}

__CUSIM_DRAW unsigned curand(curandStateXORWOW *state) {
    return __cusim_xorwow_next(state);
}
__CUSIM_DRAW unsigned curand(curandStateMRG32k3a *state) {
    return __cusim_mrg_word(__cusim_mrg_next(state));
}
__CUSIM_DRAW unsigned curand(curandStatePhilox4_32_10 *state) {
    return __cusim_philox_next(state);
}
__CUSIM_DRAW uint4 curand4(curandStatePhilox4_32_10 *state) {
    return __cusim_philox_next4(state);
}

/* ---- Uniform ---- */

__CUSIM_DRAW float curand_uniform(curandStateXORWOW *state) {
    return _curand_uniform(curand(state));
}
__CUSIM_DRAW float curand_uniform(curandStatePhilox4_32_10 *state) {
    return _curand_uniform(curand(state));
}
__CUSIM_DRAW float curand_uniform(curandStateMRG32k3a *state) {
    return (float)__cusim_mrg_uniform(__cusim_mrg_next(state));
}
__CUSIM_DRAW float4 _curand_uniform4(uint4 words) {
    return {_curand_uniform(words.x), _curand_uniform(words.y), _curand_uniform(words.z),
            _curand_uniform(words.w)};
}
__CUSIM_DRAW float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    return _curand_uniform4(curand4(state));
}

__CUSIM_DRAW double curand_uniform_double(curandStateXORWOW *state) {
    unsigned low = curand(state);
    return _curand_uniform_double_hq(low, curand(state));
}
__CUSIM_DRAW double curand_uniform_double(curandStatePhilox4_32_10 *state) {
    return _curand_uniform_double(curand(state));
}
__CUSIM_DRAW double curand_uniform_double(curandStateMRG32k3a *state) {
    return __cusim_mrg_uniform(__cusim_mrg_next(state));
}
__CUSIM_DRAW double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    uint4 words = curand4(state);
    return {_curand_uniform_double_hq(words.x, words.y),
            _curand_uniform_double_hq(words.z, words.w)};
}
__CUSIM_DRAW double4 curand_uniform4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
    return {first.x, first.y, second.x, second.y};
}

/* ---- Normal and log-normal, two or four at a time ---- */

#define __CUSIM_FROM_WORDS(State)                        \
    __CUSIM_DRAW float2 curand_normal2(State *state) {   \
        unsigned first = curand(state);                  \
        return _curand_box_muller(first, curand(state)); \
    }
__CUSIM_FROM_WORDS(curandStateXORWOW)
__CUSIM_FROM_WORDS(curandStatePhilox4_32_10)
#undef __CUSIM_FROM_WORDS
__CUSIM_DRAW float2 curand_normal2(curandStateMRG32k3a *state) {
    unsigned first = __cusim_mrg_next(state);
    return __cusim_mrg_normals(first, __cusim_mrg_next(state));
}
__CUSIM_DRAW float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    uint4 words = curand4(state);
    float2 first = _curand_box_muller(words.x, words.y);
    float2 second = _curand_box_muller(words.z, words.w);
    return {first.x, first.y, second.x, second.y};
}

#define __CUSIM_FROM_UNIFORMS(State)                                        \
    __CUSIM_DRAW double2 curand_normal2_double(State *state) {              \
        double first = curand_uniform_double(state);                        \
        return __cusim_double_normals(first, curand_uniform_double(state)); \
    }
__CUSIM_FROM_UNIFORMS(curandStateXORWOW)
__CUSIM_FROM_UNIFORMS(curandStateMRG32k3a)
#undef __CUSIM_FROM_UNIFORMS
__CUSIM_DRAW double2 curand_normal2_double(curandStatePhilox4_32_10 *state) {
    double2 uniforms = curand_uniform2_double(state);
    return __cusim_double_normals(uniforms.x, uniforms.y);
}
__CUSIM_DRAW double4 curand_normal4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
    return {first.x, first.y, second.x, second.y};
}

/* `suffix` is what the names of the type's functions end in, and `exp` its exponential. */
#define __CUSIM_NORMALS(State, Real, suffix, exp)                                                \
    __CUSIM_DRAW Real##2 curand_log_normal2##suffix(State *state, Real mean, Real deviation) {   \
        Real##2 pair = curand_normal2##suffix(state);                                            \
        return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};                 \
    }                                                                                            \
    __CUSIM_DRAW Real curand_normal##suffix(State *state) {                                      \
        __CUSIM_ONE_OF_TWO(1, Real, suffix, curand_normal2##suffix(state));                      \
    }                                                                                            \
    __CUSIM_DRAW Real curand_log_normal##suffix(State *state, Real mean, Real deviation) {       \
        __CUSIM_ONE_OF_TWO(2, Real, suffix, curand_log_normal2##suffix(state, mean, deviation)); \
    }
#define __CUSIM_ONE_OF_TWO(kind, Real, suffix, draw)           \
    bool is_left_over = state->boxmuller_flag##suffix == kind; \
    state->boxmuller_flag##suffix = is_left_over ? 0 : kind;   \
    if (is_left_over)                                          \
        return state->boxmuller_extra##suffix;                 \
    Real##2 pair = draw;                                       \
    state->boxmuller_extra##suffix = pair.y;                   \
    return pair.x

__CUSIM_NORMALS(curandStateXORWOW, float, , expf)
__CUSIM_NORMALS(curandStateXORWOW, double, _double, exp)
__CUSIM_NORMALS(curandStateMRG32k3a, float, , expf)
__CUSIM_NORMALS(curandStateMRG32k3a, double, _double, exp)
__CUSIM_NORMALS(curandStatePhilox4_32_10, float, , expf)
__CUSIM_NORMALS(curandStatePhilox4_32_10, double, _double, exp)
#undef __CUSIM_ONE_OF_TWO
#undef __CUSIM_NORMALS

__CUSIM_DRAW float4 curand_log_normal4(curandStatePhilox4_32_10 *state, float mean,
                                       float deviation) {
    float4 normals = curand_normal4(state);
    return {expf(mean + deviation * normals.x), expf(mean + deviation * normals.y),
            expf(mean + deviation * normals.z), expf(mean + deviation * normals.w)};
}
__CUSIM_DRAW double4 curand_log_normal4_double(curandStatePhilox4_32_10 *state, double mean,
                                               double deviation) {
    double2 first = curand_log_normal2_double(state, mean, deviation);
    double2 second = curand_log_normal2_double(state, mean, deviation);
    return {first.x, first.y, second.x, second.y};
}

/* ---- Poisson ---- */

enum { __CUSIM_POISSON_PRODUCT_BELOW = 64, __CUSIM_POISSON_EXACT_UP_TO = 4000 };

/* Hormann's transformed rejection, from "The transformed rejection method for generating Poisson
 * random variables" (1993). */
template <class __State> __CUSIM_DRAW unsigned __cusim_poisson_reject(__State *state, double mean) {
    double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
    for (;;) {
        double u = curand_uniform(state) - 0.5, v = curand_uniform(state), edge = 0.5 - fabs(u);
        double value = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
            return (unsigned)value;
        if (value >= 0 && (edge >= 0.013 || v <= edge) &&
            log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)) <=
                value * log(mean) - mean - lgamma(value + 1))
            return (unsigned)value;
    }
}

template <class __State> __CUSIM_DRAW unsigned __cusim_poisson(__State *state, double mean) {
    if (mean > __CUSIM_POISSON_EXACT_UP_TO)
        return __cusim_poisson_of_normal(mean, curand_normal_double(state));
    if (mean >= __CUSIM_POISSON_PRODUCT_BELOW)
        return __cusim_poisson_reject(state, mean);
    unsigned count = 0;
    for (float product = expf((float)mean); (product *= curand_uniform(state)) > 1;)
        count++;
    return count;
}

#define __CUSIM_COUNTS(State)                                                                 \
    __CUSIM_DRAW unsigned curand_poisson(State *state, double mean) {                         \
        return __cusim_poisson(state, mean);                                                  \
    }                                                                                         \
    __CUSIM_DRAW unsigned curand_discrete(State *state, curandDiscreteDistribution_t table) { \
        return table->mean < __CUSIM_POISSON_NORMAL_FROM                                      \
                   ? __cusim_poisson_of_word(table, curand(state))                            \
                   : __cusim_poisson_of_normal(table->mean, curand_normal_double(state));     \
    }
__CUSIM_COUNTS(curandStateXORWOW)
__CUSIM_COUNTS(curandStateMRG32k3a)
__CUSIM_COUNTS(curandStatePhilox4_32_10)
#undef __CUSIM_COUNTS

__CUSIM_DRAW uint4 __cusim_poisson_of_normals(curandStatePhilox4_32_10 *state, double mean) {
    double4 normals = curand_normal4_double(state);
    return {__cusim_poisson_of_normal(mean, normals.x), __cusim_poisson_of_normal(mean, normals.y),
            __cusim_poisson_of_normal(mean, normals.z), __cusim_poisson_of_normal(mean, normals.w)};
}

__CUSIM_DRAW uint4 curand_poisson4(curandStatePhilox4_32_10 *state, double mean) {
    if (mean > __CUSIM_POISSON_EXACT_UP_TO)
        return __cusim_poisson_of_normals(state, mean);
    uint4 counts = {0, 0, 0, 0};
    for (int i = 0; i < 4; i++)
        counts = {counts.y, counts.z, counts.w, curand_poisson(state, mean)};
    return counts;
}

__CUSIM_DRAW uint4 curand_discrete4(curandStatePhilox4_32_10 *state,
                                    curandDiscreteDistribution_t table) {
    if (table->mean >= __CUSIM_POISSON_NORMAL_FROM)
        return __cusim_poisson_of_normals(state, table->mean);
    uint4 words = curand4(state);
    return {__cusim_poisson_of_word(table, words.x), __cusim_poisson_of_word(table, words.y),
            __cusim_poisson_of_word(table, words.z), __cusim_poisson_of_word(table, words.w)};
}

#undef __CUSIM_DRAW

#endif
