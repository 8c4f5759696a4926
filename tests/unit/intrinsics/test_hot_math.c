// The functions that cusim computes itself. Their worst cases are too rare for test_rows to meet,
// so this sweeps them against the C library's wider functions, which are far quicker than MPFR.
// CUSIM_TEST_STRIDE=N tries every Nth float and prints each function's worst error.
#include "cusim/intrinsics.h"
#include "intrinsics/format.h"
#include "unit.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_STRIDE = 8191 };

static uint64_t stride(void) {
    const char *asked = getenv("CUSIM_TEST_STRIDE");
    uint64_t step = asked ? strtoull(asked, NULL, 10) : USUAL_STRIDE;
    ck_assert_msg(step > 0, "CUSIM_TEST_STRIDE must be a positive number");
    return step;
}

typedef struct Worst {
    double ulps, operand;
} Worst;

// Where the rounded result is not finite, only that result will do.
static void worst_update(Worst *worst, double operand, double got, double rounded,
                         long double exact, int digits, double least_normal) {
    if (isnan(rounded) ? isnan(got) : got == rounded)
        return;
    int exponent = ilogb(fmax(fabs((double)exact), least_normal));
    double ulps = isfinite(got) && isfinite(rounded)
                      ? (double)ldexpl(fabsl(got - exact), digits - 1 - exponent)
                      : INFINITY;
    if (ulps > worst->ulps)
        *worst = (Worst){ulps, operand};
}

static void worst_update_float(Worst *worst, float operand, float got, double exact) {
    worst_update(worst, operand, got, (float)exact, exact, FLT_MANT_DIG, FLT_MIN);
}

static void worst_judge(Worst worst, const char *name, double allowed) {
    if (getenv("CUSIM_TEST_STRIDE"))
        printf("%s: %.2f ulp\n", name, worst.ulps);
    ck_assert_msg(worst.ulps < allowed, "%s(%a) is off by %g ulp", name, worst.operand, worst.ulps);
}

#define OWN(name) #name, cusim_op_##name

// An error below 1.5 ulp is at most 1 from the correctly rounded result.
static const struct {
    const char *name;
    float (*own)(float);
    double (*wide)(double);
    double ulps;
} floats[] = {
    {OWN(expf), exp, 1},     {OWN(exp10f), exp10, 1.1}, {OWN(logf), log, 1},
    {OWN(log2f), log2, 1.1}, {OWN(log10f), log10, 1},   {OWN(sinf), sin, 1.2},
    {OWN(cosf), cos, 1.2},   {OWN(tanhf), tanh, 1.1},   {OWN(erff), erf, 1.1},
};

START_TEST(float_function_keeps_its_bound) {
    Worst worst = {0};
    for (uint64_t bits = 0, step = stride(); bits <= UINT32_MAX; bits += step) {
        float x = float_from_bits(bits);
        worst_update_float(&worst, x, floats[_i].own(x), floats[_i].wide(x));
    }
    worst_judge(worst, floats[_i].name, floats[_i].ulps);
}
END_TEST

// Each exponent is chosen to give a result in range, where the logarithm's error matters most.
START_TEST(powf_keeps_its_bound) {
    Worst worst = {0};
    for (uint64_t bits = 1, step = stride(); bits < float_bits(INFINITY); bits += step) {
        float x = float_from_bits(bits);
        float y = (float)(((double)(bits % 2777) / 10 - 150) / log2((double)x));
        worst_update_float(&worst, x, cusim_op_powf(x, y), pow((double)x, (double)y));
    }
    worst_judge(worst, "powf", 0.51);
}
END_TEST

static void worst_update_double(Worst *worst, double operand, double got, long double exact) {
    worst_update(worst, operand, got, (double)exact, exact, DBL_MANT_DIG, DBL_MIN);
}

START_TEST(double_functions_keep_their_bounds) {
    Worst of_exp = {0}, of_log = {0};
    for (uint64_t i = 0, step = 4 * stride(); i <= UINT32_MAX; i += step) {
        double x = ldexp((double)(int64_t)(i * 0x9e3779b97f4a7c15), -53 - (int)(i % 13));
        double power = cusim_op_exp(x);
        worst_update_double(&of_exp, x, power, expl(x));
        power = nextafter(power * 1.1, 0);
        worst_update_double(&of_log, power, cusim_op_log(power), logl(power));
    }
    worst_judge(of_exp, "exp", 1);
    worst_judge(of_log, "log", 1);
}
END_TEST

// These lie nearest to a multiple of pi / 2, below and above where the reduction changes method.
static const float cancelling_angles[] = {0x1.921fb6p0F,  0x1.2d97c8p2F,  0x1.f9cbe2p7F,
                                          0x1.9a48dep15F, 0x1.04ccbcp19F, 0x1.47d0fep34F,
                                          0x1.f37c8ap95F};

START_TEST(sine_survives_cancellation) {
    Worst worst = {0};
    for (float x = cancelling_angles[_i]; x < 3 * cancelling_angles[_i]; x *= 2) { // NOLINT
        worst_update_float(&worst, x, cusim_op_sinf(x), sin((double)x));
        worst_update_float(&worst, x, cusim_op_cosf(x), cos((double)x));
    }
    ck_assert_double_lt(worst.ulps, 1);
}
END_TEST

START_TEST(powers_of_two_are_exact) {
    for (int n = -149; n < 128; n++) {
        float power = ldexpf(1, n);
        ck_assert_float_eq(cusim_op_log2f(power), (float)n);
        ck_assert_float_eq(cusim_op_powf(2, (float)n), power);
    }
}
END_TEST

START_TEST(whole_powers_are_exact) {
    for (int base = -100; base <= 100; base++) {
        int power = 1;
        for (int n = 0; n < 24 && abs(power) < 1 << 24; n++, power *= base)
            ck_assert_float_eq(cusim_op_powf((float)base, (float)n), (float)power);
    }
    for (int n = 0; n <= 10; n++)
        ck_assert_float_eq(cusim_op_exp10f((float)n), (float)pow(10, n));
    for (int n = -37; n <= 38; n++)
        ck_assert_float_eq(cusim_op_log10f((float)pow(10, n)), (float)n);
}
END_TEST

START_TEST(landmarks_are_exact) {
    ck_assert(cusim_op_expf(0) == 1 && cusim_op_exp(0) == 1 && cusim_op_fast_expf(0) == 1);
    ck_assert(cusim_op_logf(1) == 0 && cusim_op_log(1) == 0 && cusim_op_fast_logf(1) == 0);
    ck_assert(cusim_op_expf(1) == (float)M_E && cusim_op_exp(1) == M_E && cusim_op_log(M_E) == 1);
    ck_assert(cusim_op_cosf(0) == 1 && cusim_op_cosf((float)M_PI) == -1);
    ck_assert(cusim_op_sinf((float)M_PI_2) == 1 && cusim_op_sinf(1e-10F) == 1e-10F);
    ck_assert(cusim_op_tanhf(9.5F) == 1 && cusim_op_erff(-4) == -1);
}
END_TEST

Suite *unit_suite(void) {
    TCase *cases = tcase_create("hot math");
    tcase_add_loop_test(cases, float_function_keeps_its_bound, 0, COUNT_OF(floats));
    tcase_add_test(cases, powf_keeps_its_bound);
    tcase_add_test(cases, double_functions_keep_their_bounds);
    tcase_add_loop_test(cases, sine_survives_cancellation, 0, COUNT_OF(cancelling_angles));
    tcase_add_test(cases, powers_of_two_are_exact);
    tcase_add_test(cases, whole_powers_are_exact);
    tcase_add_test(cases, landmarks_are_exact);
    Suite *suite = suite_create("hot math");
    suite_add_tcase(suite, cases);
    return suite;
}
