// The fast forms that a GPU builds from the instructions in sfu.c, by its steps. So errors grow and
// domains end as they do there: __powf of a negative base is NaN.
#include "cusim/intrinsics.h"
#include "format.h"

#include <float.h>
#include <math.h>

#define LOG2_10 3.32192809488736234787
#define LOG10_2 0.30102999566398119521

float cusim_op_fast_tanf(float x) {
    return cusim_op_fast_fdividef(cusim_op_fast_sinf(x), cusim_op_fast_cosf(x));
}

// No recording gives the bits of tanh.approx.
float cusim_op_fast_tanhf(float x) {
    return cusim_op_tanhf(x);
}

float cusim_op_fast_expf(float x) {
    return cusim_op_exp2f(x * (float)M_LOG2E);
}

float cusim_op_fast_exp10f(float x) {
    return cusim_op_exp2f(x * (float)LOG2_10);
}

float cusim_op_fast_logf(float x) {
    return float_settle(cusim_op_fast_log2f(x) * (float)M_LN2);
}

float cusim_op_fast_log10f(float x) {
    return float_settle(cusim_op_fast_log2f(x) * (float)LOG10_2);
}

float cusim_op_fast_powf(float x, float y) {
    return cusim_op_exp2f(y * cusim_op_fast_log2f(x));
}

float cusim_op_fast_fdividef(float x, float y) {
    float scale = float_choose(__builtin_fabsf(y) < FLT_MIN, 0x1p24F, 1);
    return float_settle(x * scale * cusim_op_flushed_rcpf(y * scale));
}
