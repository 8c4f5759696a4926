// The real-valued rows by MPFR. What MPFR lacks is composed from its functions with bits to spare.
#include "oracles.h"

#include "cusim/intrinsics.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPARE(name) MPFR_DECL_INIT(name, 128)
#define NEAREST MPFR_RNDN
#define GENERAL(name) \
    static int name(mpfr_ptr out, mpfr_t *in, __attribute__((unused)) const Row *row)

static int reciprocal(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(out, 1, x, rounding);
}

// MPFR's own gives +infinity for -0.
static int reciprocal_root(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_zero_p(x) ? reciprocal(out, x, rounding) : mpfr_rec_sqrt(out, x, rounding);
}

static int reciprocal_cube_root(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    SPARE(root);
    mpfr_cbrt(root, x, NEAREST);
    return reciprocal(out, root, rounding);
}

static int log_gamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(out, &sign, x, rounding);
}

GENERAL(multiply_add) {
    return mpfr_fma(out, in[0], in[1], in[2], row->rounding);
}

GENERAL(norm) {
    SPARE(length);
    mpfr_set_zero(length, 1);
    for (int i = 0; i < row->operand_count; i++)
        mpfr_hypot(length, length, in[i], NEAREST);
    return row->stem[0] == 'r' ? reciprocal(out, length, NEAREST) : mpfr_set(out, length, NEAREST);
}

// Written with the plain sine, since MPFR has had sinpi only from version 4.2.
GENERAL(half_turns) {
    bool is_sine = row->stem[0] == 's';
    MPFR_DECL_INIT(turns, 256);
    MPFR_DECL_INIT(angle, 256);
    mpfr_set_ui(turns, 2, NEAREST);
    mpfr_fmod(turns, in[0], turns, NEAREST);
    mpfr_add_d(angle, turns, 0.5, NEAREST);
    if (mpfr_integer_p(is_sine ? turns : angle)) {
        mpfr_set_zero(out, is_sine && mpfr_signbit(in[0]) ? -1 : 1);
        return 0;
    }
    mpfr_const_pi(angle, NEAREST);
    mpfr_mul(angle, angle, turns, NEAREST);
    return (is_sine ? mpfr_sin : mpfr_cos)(out, angle, NEAREST);
}

static void root_of_pi(mpfr_ptr out) {
    mpfr_const_pi(out, NEAREST);
    mpfr_sqrt(out, out, NEAREST);
}

static int erfc_scaled(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    SPARE(factor);
    SPARE(tail);
    // From here the asymptotic series has one term that matters, and exp(x * x) soon overflows.
    if (mpfr_cmp_d(x, 1e9) > 0) {
        root_of_pi(factor);
        mpfr_mul(factor, factor, x, NEAREST);
        return reciprocal(out, factor, rounding);
    }
    mpfr_sqr(factor, x, NEAREST);
    mpfr_exp(factor, factor, NEAREST);
    mpfr_erfc(tail, x, NEAREST);
    return mpfr_mul(out, factor, tail, rounding);
}

// Solves erf(x) = target, or erfc(x) = target, for a target of at most 1/2. Newton's method runs
// until the step vanishes, so the first guess only has to be on the safe side.
static void error_function_solve(mpfr_ptr x, mpfr_srcptr target, bool complement) {
    SPARE(step);
    SPARE(slope);
    SPARE(scale);
    root_of_pi(scale);
    double depth = -log(mpfr_get_d(target, NEAREST));
    mpfr_set_d(x, complement ? sqrt(fmax(0, depth - log(depth + 1) - 1)) : 0, NEAREST);
    do {
        (complement ? mpfr_erfc : mpfr_erf)(step, x, NEAREST);
        mpfr_sub(step, step, target, NEAREST);
        mpfr_sqr(slope, x, NEAREST);
        mpfr_exp(slope, slope, NEAREST);
        mpfr_mul(step, step, slope, NEAREST);
        mpfr_mul(step, step, scale, NEAREST);
        mpfr_div_si(step, step, complement ? 2 : -2, NEAREST);
        mpfr_add(x, x, step, NEAREST);
    } while (mpfr_regular_p(step) && mpfr_get_exp(step) > mpfr_get_exp(x) - 48);
}

GENERAL(error_function_inverse) {
    MPFR_DECL_INIT(p, 1200); // so that 1 - p is exact
    MPFR_DECL_INIT(tail, 1200);
    SPARE(x);
    bool is_normal = row->stem[0] == 'n';
    mpfr_mul_ui(p, in[0], is_normal ? 2 : 1, NEAREST);
    if (strncmp(row->stem, "erfinv", strlen("erfinv")) != 0)
        mpfr_ui_sub(p, 1, p, NEAREST);
    int negative = is_normal ? mpfr_sgn(p) > 0 : mpfr_signbit(p);
    mpfr_abs(p, p, NEAREST);
    mpfr_ui_sub(tail, 1, p, NEAREST);

    if (mpfr_nan_p(p) || mpfr_sgn(tail) < 0)
        mpfr_set_nan(x);
    else if (mpfr_zero_p(tail))
        mpfr_set_inf(x, 1);
    else
        error_function_solve(x, mpfr_less_p(tail, p) ? tail : p, mpfr_less_p(tail, p));
    mpfr_sqrt_ui(tail, is_normal ? 2 : 1, NEAREST);
    mpfr_mul(x, x, tail, NEAREST);
    return mpfr_setsign(out, x, negative, NEAREST);
}

static int normal_cdf(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    SPARE(t);
    mpfr_sqrt_ui(t, 2, NEAREST);
    mpfr_div(t, x, t, NEAREST);
    mpfr_neg(t, t, NEAREST);
    mpfr_erfc(t, t, NEAREST);
    return mpfr_div_ui(out, t, 2, rounding);
}

// MPFR makes j(n, -infinity) +0, where an odd order should keep the sign.
GENERAL(bessel) {
    long order = row->operand_count == 2 ? mpfr_get_si(in[0], NEAREST) : row->stem[1] - '0';
    mpfr_srcptr x = in[row->operand_count - 1];
    if (order < 0) {
        mpfr_set_nan(out);
        return 0;
    }
    if (row->stem[0] == 'y')
        return mpfr_yn(out, order, x, NEAREST);
    if (mpfr_inf_p(x)) {
        mpfr_set_zero(out, order % 2 ? mpfr_sgn(x) : 1);
        return 0;
    }
    return mpfr_jn(out, order, x, NEAREST);
}

// The integral of exp(x cos t) cos(order t) over half a turn, by the midpoint rule, which is exact
// to many digits on a smooth periodic function. Small operands take the first term of the series.
GENERAL(bessel_modified) {
    enum { STEPS = 160 };
    bool is_odd = strchr(row->stem, '1');
    double x = mpfr_get_d(in[0], NEAREST);
    if (!(fabs(x) > 1e-12 && fabs(x) < 1000)) {
        mpfr_set_d(out, fabs(x) < 1 ? 1 : fabs(x) * INFINITY, NEAREST);
        SPARE(half);
        mpfr_div_ui(half, in[0], 2, NEAREST);
        return is_odd ? mpfr_mul(out, out, half, NEAREST) : 0;
    }
    SPARE(sum);
    SPARE(cosine);
    SPARE(term);
    mpfr_set_zero(sum, 1);
    for (int i = 0; i < STEPS; i++) {
        mpfr_const_pi(cosine, NEAREST);
        mpfr_mul_ui(cosine, cosine, 2 * i + 1, NEAREST);
        mpfr_div_ui(cosine, cosine, 2 * STEPS, NEAREST);
        mpfr_cos(cosine, cosine, NEAREST);
        mpfr_mul(term, cosine, in[0], NEAREST);
        mpfr_exp(term, term, NEAREST);
        if (is_odd)
            mpfr_mul(term, term, cosine, NEAREST);
        mpfr_add(sum, sum, term, NEAREST);
    }
    return mpfr_div_ui(out, sum, STEPS, NEAREST);
}

GENERAL(extreme_or_nan) {
    if (mpfr_unordered_p(in[0], in[1])) {
        mpfr_set_nan(out);
        return 0;
    }
    return (strstr(row->stem, "min") ? mpfr_min : mpfr_max)(out, in[0], in[1], NEAREST);
}

GENERAL(clamp) {
    bool is_relu = !strcmp(row->stem, "relu");
    if (mpfr_nan_p(in[0]) ? !is_relu : mpfr_sgn(in[0]) <= 0)
        return mpfr_set_ui(out, 0, NEAREST);
    return !is_relu && mpfr_cmp_ui(in[0], 1) > 0 ? mpfr_set_ui(out, 1, NEAREST)
                                                 : mpfr_set(out, in[0], NEAREST);
}

GENERAL(comparison) {
    int order = mpfr_cmp(in[0], in[1]);
    char relation[3] = {row->stem[0], row->stem[1]};
    bool holds = words_contain(order < 0   ? "lt le ne"
                               : order > 0 ? "gt ge ne"
                                           : "eq le ge",
                               relation);
    return mpfr_set_ui(out, mpfr_unordered_p(in[0], in[1]) ? row->stem[2] == 'u' : holds, NEAREST);
}

GENERAL(classification) {
    if (!strcmp(row->stem, "isnan"))
        return mpfr_set_ui(out, mpfr_nan_p(in[0]) != 0, NEAREST);
    return mpfr_set_si(out, mpfr_inf_p(in[0]) ? mpfr_sgn(in[0]) : 0, NEAREST);
}

GENERAL(scale) {
    return mpfr_mul_2si(out, in[0], mpfr_get_si(in[1], NEAREST), NEAREST);
}

GENERAL(binary_exponent) {
    if (mpfr_regular_p(in[0]))
        return mpfr_set_si(out, mpfr_get_exp(in[0]) - 1, NEAREST);
    if (mpfr_nan_p(in[0]) && row->result.precision)
        mpfr_set_nan(out);
    else
        mpfr_set_inf(out, mpfr_inf_p(in[0]) ? 1 : -1);
    return 0;
}

GENERAL(split_binary) {
    mpfr_exp_t exponent = 0;
    int ternary = mpfr_frexp(&exponent, out, in[0], NEAREST);
    return row->result.precision ? ternary
                                 : mpfr_set_si(out, mpfr_regular_p(in[0]) ? exponent : 0, NEAREST);
}

GENERAL(quotient_low_bits) {
    long quotient = 0;
    mpfr_remquo(out, &quotient, in[0], in[1], NEAREST);
    return mpfr_set_si(out, mpfr_nan_p(out) ? 0 : quotient % 8, NEAREST);
}

// A nudge far below the smallest subnormal, rounded onward.
GENERAL(next_after) {
    int side = mpfr_cmp(in[1], in[0]);
    if (side == 0)
        return mpfr_set(out, in[mpfr_nan_p(in[0]) ? 0 : 1], NEAREST);
    mpfr_rnd_t onward = side > 0 ? MPFR_RNDU : MPFR_RNDD;
    SPARE(nudge);
    mpfr_set_si_2exp(nudge, side, -2000, NEAREST);
    int ternary = mpfr_add(out, in[0], nudge, onward);
    if (mpfr_inf_p(in[0]))
        ternary = mpfr_set_si_2exp(out, -side, 2000, onward);
    type_decode(row->result, type_encode(row->result, out, ternary, onward), out);
    return 0;
}

static double power_of_ten(long exponent) {
    MPFR_DECL_INIT(power, 53);
    mpfr_set_si(power, exponent, NEAREST);
    mpfr_exp10(power, power, NEAREST);
    return mpfr_get_d(power, NEAREST);
}

// It is defined by these steps in double.
GENERAL(round_digits) {
    double x = mpfr_get_d(in[0], NEAREST);
    long digits = mpfr_get_si(in[1], NEAREST);
    double power = power_of_ten(digits > 22 ? digits - 22 : labs(digits));
    double more = digits > 22 ? 1e22 : 1;
    double scaled = digits < 0 ? x / power : x * power * more;
    if (isfinite(scaled))
        x = digits >= 0 ? rint(scaled) / more / power : rint(scaled) * (isinf(power) ? 1 : power);
    return mpfr_set_d(out, x, NEAREST);
}

// The value of an 8-bit magnitude as if the format had no special values.
static double fp8_magnitude(const Row *row, int code) {
    if (strstr(row->name, "e8m0"))
        return ldexp(1, code - 127);
    int steps = strstr(row->name, "e4m3") ? 8 : 4;
    int bias = 64 / steps - 1;
    int field = code / steps;
    return ldexp((field ? 1 : 0) + (double)(code % steps) / steps, (field ? field : 1) - bias);
}

static int fp8_largest(const Row *row) {
    return strstr(row->name, "e8m0") ? 0xfe : strstr(row->name, "e4m3") ? 0x7e : 0x7b;
}

GENERAL(fp8_decode) {
    int code = (int)mpfr_get_si(in[0], NEAREST);
    int magnitude = strstr(row->name, "e8m0") ? code : code % 128;
    double value = fp8_magnitude(row, magnitude);
    if (magnitude > fp8_largest(row))
        value = magnitude == 0x7c ? INFINITY : NAN;
    return mpfr_set_d(out, magnitude == code ? value : -value, NEAREST);
}

// Walks up the format's values for as long as the rounding says.
GENERAL(fp8_encode) {
    bool is_e8m0 = strstr(row->name, "e8m0");
    if (mpfr_nan_p(in[0]))
        return mpfr_set_ui(out, is_e8m0 ? 0xff : 0x7f, NEAREST);
    double x = fabs(mpfr_get_d(in[0], NEAREST));
    bool may_overflow = mpfr_zero_p(in[1]) && (row->rounding != MPFR_RNDZ || isinf(x));
    int code = 0;
    for (; code < fp8_largest(row) + may_overflow; code++) {
        double here = fp8_magnitude(row, code);
        double next = fp8_magnitude(row, code + 1);
        bool is_nearer = 2 * x < here + next || (2 * x == here + next && code % 2 == 0);
        if (row->rounding == MPFR_RNDU   ? x <= here
            : row->rounding == MPFR_RNDZ ? x < next
                                         : is_nearer)
            break;
    }
    return mpfr_set_ui(out, code + (!is_e8m0 && mpfr_signbit(in[0]) ? 128 : 0), NEAREST);
}

static const RealOracle oracles[] = {
    {"float2int float2uint float2ll float2ull double2int double2uint double2ll double2ull llrint",
     .unary = mpfr_rint},
    {"to_char to_uchar to_short to_ushort to_int to_uint to_ll to_ull", .unary = mpfr_rint},
    {"int2float uint2float ll2float ull2float int2double uint2double ll2double ull2double double2float",
     .unary = mpfr_set},
    {"from_float from_double from_int from_uint from_ll from_ull", .unary = mpfr_set},
    {"to_float", .unary = mpfr_set, .keeps_nan_bits = true},
    {"fp8_e4m3_to_f16 fp8_e5m2_to_f16 fp8_e8m0_to_bf16", .general = fp8_decode},
    {"fp8_e4m3_from_float fp8_e5m2_from_float fp8_e8m0_from_float", .general = fp8_encode},
    {"fp8_e4m3_from_double fp8_e5m2_from_double fp8_e8m0_from_double", .general = fp8_encode},

    {"add fadd dadd", .binary = mpfr_add},
    {"sub fsub dsub", .binary = mpfr_sub},
    {"mul fmul dmul", .binary = mpfr_mul},
    {"div fdiv ddiv", .binary = mpfr_div},
    {"rcp frcp drcp", .unary = reciprocal},
    {"sqrt fsqrt dsqrt", .unary = mpfr_sqrt},
    {"frsqrt", .unary = reciprocal_root},
    {"fma fmaf_ieee", .general = multiply_add},
    {"neg", .unary = mpfr_neg},
    {"abs", .unary = mpfr_abs},
    {"fabs", .unary = mpfr_abs, .keeps_nan_bits = true},
    {"copysign", .binary = mpfr_copysign, .keeps_nan_bits = true},
    {"floor", .unary = mpfr_rint_floor},
    {"ceil", .unary = mpfr_rint_ceil},
    {"trunc", .unary = mpfr_rint_trunc},
    {"rint nearbyint", .unary = mpfr_rint},
    {"round llround", .unary = mpfr_rint_round},
    {"round_digits", .general = round_digits, .keeps_nan_bits = true},
    {"min fmin", .binary = mpfr_min},
    {"max fmax", .binary = mpfr_max},
    {"min_nan max_nan fmin_nan fmax_nan fminf_nan fmaxf_nan", .general = extreme_or_nan},
    {"sat saturate relu", .general = clamp},
    {"eq ne lt le gt ge equ neu ltu leu gtu geu", .general = comparison},
    {"isnan isinf", .general = classification},
    {"fdim", .binary = mpfr_dim},
    {"fmod", .binary = mpfr_fmod},
    {"remainder", .binary = mpfr_remainder},
    {"remquo_quotient remquof_quotient", .general = quotient_low_bits},
    {"modf_fraction modff_fraction", .unary = mpfr_frac},
    {"frexp_fraction frexpf_fraction frexp_exponent frexpf_exponent", .general = split_binary},
    {"logb ilogb", .general = binary_exponent},
    {"ldexp scalbn", .general = scale},
    {"nextafter", .general = next_after},

    {"rsqrt", .unary = reciprocal_root, .ulps = 1},
    {"cbrt", .unary = mpfr_cbrt, .ulps = 1},
    {"rcbrt", .unary = reciprocal_cube_root, .ulps = 1},
    {"exp", .unary = mpfr_exp, .ulps = 1},
    {"exp2", .unary = mpfr_exp2, .ulps = 1},
    {"exp10", .unary = mpfr_exp10, .ulps = 1},
    {"expm1", .unary = mpfr_expm1, .ulps = 1},
    {"log", .unary = mpfr_log, .ulps = 1},
    {"log2", .unary = mpfr_log2, .ulps = 1},
    {"log10", .unary = mpfr_log10, .ulps = 1},
    {"log1p", .unary = mpfr_log1p, .ulps = 1},
    {"sin", .unary = mpfr_sin, .ulps = 2},
    {"cos", .unary = mpfr_cos, .ulps = 2},
    {"tan", .unary = mpfr_tan, .ulps = 2},
    {"asin", .unary = mpfr_asin, .ulps = 2},
    {"acos", .unary = mpfr_acos, .ulps = 2},
    {"atan", .unary = mpfr_atan, .ulps = 2},
    {"sinh", .unary = mpfr_sinh, .ulps = 2},
    {"cosh", .unary = mpfr_cosh, .ulps = 1},
    {"tanh", .unary = mpfr_tanh, .ulps = 1},
    {"asinh", .unary = mpfr_asinh, .ulps = 3},
    {"acosh", .unary = mpfr_acosh, .ulps = 3},
    {"atanh", .unary = mpfr_atanh, .ulps = 2},
    {"erf", .unary = mpfr_erf, .ulps = 2},
    {"atan2", .binary = mpfr_atan2, .ulps = 2},
    {"pow", .binary = mpfr_pow, .ulps = 2},
    {"sinpi cospi", .general = half_turns, .ulps = 2},
    {"hypot norm3d norm4d", .general = norm, .ulps = 2},
    {"rhypot rnorm3d rnorm4d", .general = norm, .ulps = 1},
    {"erfc", .unary = mpfr_erfc, .ulps = 5},
    {"erfcx", .unary = erfc_scaled, .ulps = 4},
    {"normcdf", .unary = normal_cdf, .ulps = 5},
    {"erfinv", .general = error_function_inverse, .ulps = 5, .is_slow = true},
    {"erfcinv", .general = error_function_inverse, .ulps = 6, .is_slow = true},
    {"normcdfinv", .general = error_function_inverse, .ulps = 8, .is_slow = true},
    {"lgamma", .unary = log_gamma, .ulps = 4, .is_slow = true},
    {"tgamma", .unary = mpfr_gamma, .ulps = 10, .is_slow = true},
    {"j0 j1 jn y0 y1 yn", .general = bessel, .ulps = 7, .is_bessel = true, .is_slow = true},
    {"cyl_bessel_i0 cyl_bessel_i1", .general = bessel_modified, .ulps = 6, .is_slow = true},

    {"fast_tanh", .unary = mpfr_tanh, .ulps = 1},
};

static const RealOracle *oracle_with_stem(const char *stem) {
    for (int i = 0; i < COUNT_OF(oracles); i++)
        if (words_contain(oracles[i].stems, stem))
            return &oracles[i];
    return NULL;
}

const RealOracle *real_oracle(const Row *row) {
    const RealOracle *oracle = oracle_with_stem(row->stem);
    size_t length = strlen(row->stem);
    if (oracle || row->stem[length - 1] != 'f')
        return oracle;
    char plain[sizeof row->stem] = "";
    memcpy(plain, row->stem, length - 1);
    return oracle_with_stem(plain);
}
