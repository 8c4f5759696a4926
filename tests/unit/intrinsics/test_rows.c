// Tries every row of the intrinsics table against its oracle, and fails a row that has none.
// With CUSIM_TEST_SAMPLES=N it draws N cases for each row and prints each inexact row's worst
// error.
#include "oracles.h"

#include "unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SAMPLES = 3000, SLOW_SHARE = 20, BESSEL_ORDERS = 130 };

static const char *samples_asked(void) {
    return getenv("CUSIM_TEST_SAMPLES");
}

static uint64_t sample_count(void) {
    return samples_asked() ? strtoull(samples_asked(), NULL, 10) : USUAL_SAMPLES;
}

static void case_fail(const Row *row, const uint64_t *operands, uint64_t got, uint64_t want) {
    char list[MAX_OPERANDS * 24] = "";
    for (int i = 0; i < row->operand_count; i++)
        (void)sprintf(list + strlen(list), "%s%#" PRIx64, i ? ", " : "", operands[i]);
    ck_abort_msg("%s(%s) gave %#" PRIx64 ", not %#" PRIx64, row->name, list, got, want);
}

static double as_double(Type type, uint64_t bits) {
    MPFR_DECL_INIT(value, 64);
    type_decode(type, bits, value);
    return mpfr_get_d(value, MPFR_RNDN);
}

// `is_special` is set for an exact zero or infinity, which allows no error.
static uint64_t real_expect(const Row *row, const RealOracle *oracle, const uint64_t *operands,
                            bool *is_special) {
    mpfr_t in[MAX_OPERANDS];
    mp_limb_t limbs[MAX_OPERANDS + 1];
    for (int i = 0; i < row->operand_count; i++) {
        mpfr_custom_init_set(in[i], MPFR_ZERO_KIND, 0, 64, &limbs[i]);
        type_decode(row->operands[i], operands[i], in[i]);
    }
    mpfr_t out;
    mpfr_custom_init_set(out, MPFR_ZERO_KIND, 0, row->result.precision ? row->result.precision : 64,
                         &limbs[MAX_OPERANDS]);
    int ternary = oracle->unary    ? oracle->unary(out, in[0], row->rounding)
                  : oracle->binary ? oracle->binary(out, in[0], in[1], row->rounding)
                                   : oracle->general(out, in, row);
    *is_special = !mpfr_regular_p(out) && ternary == 0;
    if (mpfr_nan_p(out) && !row->result.precision) // as PTX's cvt has it
        return row->result.width == 64 || row->operands[0].width == 64 ? type_sign_bit(row->result)
                                                                       : 0;
    return type_encode(row->result, out, ternary, row->rounding);
}

// A GPU has one NaN in the narrower formats. In double it quiets an operand's, or makes its own.
static bool nan_is_right(const Row *row, const RealOracle *oracle, const uint64_t *operands,
                         uint64_t got) {
    if (oracle->keeps_nan_bits)
        return type_is_nan(row->result, got);
    if (row->result.width < 64)
        return got == type_sign_bit(row->result) - 1;
    for (int i = 0; i < row->operand_count; i++)
        if (type_is_nan(row->operands[i], operands[i]))
            return got == (operands[i] | UINT64_C(1) << 51);
    return got == 0xfff8000000000000;
}

static double ulps_between(Type type, uint64_t a, uint64_t b) {
    uint64_t sign = type_sign_bit(type);
    if (type_is_nan(type, a) || (a & sign) != (b & sign))
        return INFINITY;
    return (double)(a > b ? a - b : b - a);
}

// The 16-bit rows are correctly rounded. The float rows are held to 1 ulp, the least of CUDA's
// bounds.
static double ulps_allowed(const Row *row, const RealOracle *oracle) {
    return oracle->ulps == 0 || row->result.width == 16 ? 0
           : row->result.width == 32                    ? 1
                                                        : oracle->ulps;
}

// Bessel functions of a higher order have their zeros beyond the order.
static bool bound_is_absolute(const Row *row, const RealOracle *oracle, const uint64_t *operands) {
    int last = row->operand_count - 1;
    double size = fabs(as_double(row->operands[last], operands[last]));
    double order = last > 0 ? as_double(row->operands[0], operands[0]) : 0;
    return oracle->is_bessel && size >= (order > 1 ? order : 8);
}

// Returns the error in ulps, or 0 where CUDA's bound is not in ulps.
static double real_case_check(const Row *row, const RealOracle *oracle, const uint64_t *operands) {
    bool is_special;
    uint64_t want = real_expect(row, oracle, operands, &is_special);
    uint64_t got = row->call(operands);
    if (type_is_nan(row->result, want) ? nan_is_right(row, oracle, operands, got) : got == want)
        return 0;
    // An 8-bit NaN from a double keeps some of its bits; the toolkit's test judges which.
    if (row->result.width == 8 && row->operands[0].width == 64 && want == 0x7f &&
        type_is_nan(row->operands[0], operands[0]) && (got & 0x7e) == 0x7e)
        return 0;
    if (type_is_nan(row->result, want) || is_special)
        case_fail(row, operands, got, want);
    if (bound_is_absolute(row, oracle, operands) &&
        fabs(as_double(row->result, got) - as_double(row->result, want)) < 5e-12)
        return 0;
    double error = ulps_between(row->result, got, want);
    if (error > ulps_allowed(row, oracle))
        case_fail(row, operands, got, want);
    return error;
}

static void real_row_check(const Row *row, const RealOracle *oracle) {
    uint64_t samples = sample_count() / (oracle->is_slow ? SLOW_SHARE : 1);
    uint64_t operands[MAX_OPERANDS];
    double worst = 0;
    for (uint64_t i = 0; row_case(row, i, samples, operands); i++) {
        if (oracle->is_bessel && row->operand_count == 2)
            operands[0] = (uint32_t)((operands[0] + 1) % BESSEL_ORDERS - 1);
        worst = fmax(worst, real_case_check(row, oracle, operands));
    }
    if (samples_asked() && oracle->ulps && row->result.width > 16)
        printf("%s: %g ulp\n", row->name, worst);
}

static void exact_row_check(const Row *row) {
    uint64_t operands[MAX_OPERANDS];
    for (uint64_t i = 0; row_case(row, i, sample_count(), operands); i++) {
        uint64_t want;
        if (!sfu_expect(row, operands, &want) && !integer_expect(row, operands, &want))
            ck_abort_msg("%s has no oracle", row->name);
        uint64_t got = row->call(operands);
        if (got != want)
            case_fail(row, operands, got, want);
    }
}

START_TEST(row_matches_its_oracle) {
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    Row row = row_at(_i);
    // The integers' abs, min and max share their stems with those of the 16-bit floats.
    bool has_real = row.result.precision || row.operands[0].precision;
    uint64_t zeros[MAX_OPERANDS] = {0};
    const RealOracle *oracle =
        has_real && !sfu_expect(&row, zeros, zeros) ? real_oracle(&row) : NULL;
    if (oracle)
        real_row_check(&row, oracle);
    else
        exact_row_check(&row);
    mpfr_free_cache();
}
END_TEST

// Values from CUDA's and PTX's documentation, which also guard the oracles' own conventions.
static const struct {
    const char *name;
    long double operands[MAX_OPERANDS];
    long double result;
} examples[] = {
    {"popc", {0xffffffff}, 32},
    {"clz", {0}, 32},
    {"clz", {0x100000}, 11},
    {"clzll", {0x10000}, 47},
    {"ffs", {INT32_MIN}, 32},
    {"ffsll", {0x1p32}, 33},
    {"brev", {0x30f0}, 0x0f0c0000},
    {"brevll", {0x000030f0000030f0}, 0x0f0c00000f0c0000},
    {"fns", {0xaaaaaaaa, 3, 1}, 3},
    {"fns", {0xaaaaaaaa, 3, -1}, 3},
    {"fns", {0xaaaaaaaa, 2, 1}, 3},
    {"fns", {0xaaaaaaaa, 2, -1}, 1},
    {"abs", {INT32_MIN}, INT32_MIN},
    {"vavgs4", {0xff01, 0}, 0xff01},
    {"vabsss2", {0x8000ffff}, 0x7fff0001},
    {"float2int_rz", {NAN}, 0},
    {"float2ull_rz", {NAN}, 0x1p63},
    {"double2int_rz", {NAN}, INT32_MIN},
    {"double2uint_rz", {NAN}, 0x1p31},
    {"fma", {1 + 0x1p-52, 1 - 0x1p-52, -1}, -0x1p-104},
    {"fmaf", {97, 172961, 0x1p-60}, 16777218},
    {"cbrt", {-8}, -2},
    {"cbrt", {27}, 3},
    {"exp10", {22}, 1e22},
    {"log10", {1000}, 3},
    {"llrint", {-2.5}, -2},
    {"round", {-2.5}, -3},
    {"ilogb", {NAN}, INT32_MIN},
    {"fminf", {0.0, -0.0}, -0.0},
    {"rhypot", {INFINITY, NAN}, 0},
    {"erfcinv", {2}, -INFINITY},
    {"normcdfinv", {-0.0}, -INFINITY},
    {"yn", {3, -0.0}, -INFINITY},
    {"round_digits", {0.5425, 3}, 0.542},
    {"round_digits", {1250, -2}, 1200},
    {"round_digits", {1e300, 12}, 1e300},
    {"round_digits", {0x1p-100, 31}, 8e-31},
    {"round_digits", {1.25e126, -126}, 1e126},
    {"round_digits", {-5, -400}, -0.0},
    {"f16_fma", {1 + 0x1p-10, 1 - 0x1p-10, -1}, -0x1p-20},
    {"f16_fma", {3, 683, 0x1p-24}, 2050},
    {"f16_from_float_rn", {65519}, 65504},
    {"f16_from_float_rn", {65520}, INFINITY},
    {"f16_from_double_rn", {2049 + 0x1p-30}, 2050},
    {"f16_ne", {NAN, 1}, 0},
    {"f16_max", {-0.0, 0.0}, 0.0},
    {"f16_rsqrt", {-0.0}, -INFINITY},
    {"bf16_fma", {7, 37, -0x1p-120}, 258},
    {"bf16_from_ll_rn", {0x1p62L + 0x1p54L + 1}, 0x1p62 + 0x1p55},
    {"fp8_e4m3_to_f16", {0x7e}, 448},
    {"fp8_e5m2_from_double_rn", {-INFINITY, 1}, 0xfb},
};

START_TEST(example_holds) {
    Row row = row_named(examples[_i].name);
    uint64_t operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < row.operand_count; i++)
        operands[i] = type_encode_nearest(row.operands[i], examples[_i].operands[i]);
    uint64_t want = type_encode_nearest(row.result, examples[_i].result);
    uint64_t got = row.call(operands);
    if (got != want)
        case_fail(&row, operands, got, want);
}
END_TEST

// r = 1 / sqrt(x) is correctly rounded if 1 lies between x times the squares of its two midpoints.
// Other binades only scale these two.
START_TEST(reciprocal_root_is_correctly_rounded_for_every_significand) {
    Row row = row_named("frsqrt_rn");
    const unsigned __int128 one = (unsigned __int128)1 << (23 + 2 * 25);
    for (uint64_t bits = 0x3f800001; bits < 0x40800000; bits++) {
        uint64_t got = row.call(&bits);
        unsigned __int128 x = ((bits & 0x7fffff) | 0x800000) << (bits >= 0x40000000);
        uint64_t doubled = 2 * (got - 0x3f000000 + 0x800000);
        if (x * (doubled - 1) * (doubled - 1) > one || x * (doubled + 1) * (doubled + 1) < one)
            ck_abort_msg("frsqrt_rn(%#" PRIx64 ") gave %#" PRIx64, bits, got);
    }
}
END_TEST

static const char *const unit_rows[] = {"flushed_rcpf", "fast_rcpf", "rsqrtf",    "fast_sqrtf",
                                        "fast_log2f",   "exp2f",     "fast_sinf", "fast_cosf"};

static void unit_case_check(const Row *row, uint64_t bits) {
    uint64_t want, got = row->call(&bits);
    sfu_expect(row, &bits, &want);
    if (got != want)
        case_fail(row, &bits, got, want);
}

// Floats of every size, and both ends of every interval, where the sums come nearest to overflow.
START_TEST(special_function_unit_follows_its_description) {
    Row row = row_named(unit_rows[_i]);
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += UINT32_MAX / sample_count() / 16 | 1)
        unit_case_check(&row, bits);
    for (uint64_t start = 0; start <= UINT32_MAX; start += 1 << 16)
        for (uint32_t step = -1; step != 2; step++)
            unit_case_check(&row, (uint32_t)(start + step));
}
END_TEST

Suite *unit_suite(void) {
    TCase *rows = tcase_create("rows");
    tcase_add_loop_test(rows, row_matches_its_oracle, 0, row_count());
    tcase_add_loop_test(rows, example_holds, 0, COUNT_OF(examples));
    tcase_add_loop_test(rows, special_function_unit_follows_its_description, 0,
                        COUNT_OF(unit_rows));
    tcase_add_test(rows, reciprocal_root_is_correctly_rounded_for_every_significand);
    Suite *suite = suite_create("intrinsics");
    suite_add_tcase(suite, rows);
    return suite;
}
