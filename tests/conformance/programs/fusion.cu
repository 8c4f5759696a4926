// Which multiply-adds fuse. Each pattern is a function of its own, so that none shares a product
// with another. Its name is what docs/conformance.md lists if cusim and nvcc differ on it.
#define SAMPLES 448
#include "sweep.cuh"

template <class T> struct Vector {
    T x, y, z;

    __device__ Vector operator*(T scale) const { return {x * scale, y * scale, z * scale}; }
    __device__ Vector operator+(const Vector &other) const {
        return {x + other.x, y + other.y, z + other.z};
    }
    __device__ void operator-=(Vector other) {
        x -= other.x;
        y -= other.y;
        z -= other.z;
    }
    __device__ T dot(Vector other) const { return x * other.x + y * other.y + z * other.z; }
};

template <class T> __device__ T times(T a, T b) {
    return a * b;
}
template <class T> __device__ T plus(T a, T b) {
    return a + b;
}
template <class T> __device__ T square(T a) {
    return times(a, a);
}
template <class T> __device__ void accumulate(T &sum, const T &term) {
    sum += term;
}
template <class T> __device__ void multiply_into(T *product, T a, T b) {
    *product = a * b;
}
template <class T> __device__ __forceinline__ T inlined_times(T a, T b) {
    return a * b;
}
template <class T> __device__ __noinline__ T distant_times(T a, T b) {
    return a * b;
}

// `n` is 1 to 3, and `memory` has room for eight values.
#define PATTERN(name) \
    template <class T> __device__ __noinline__ T name(T a, T b, T c, T d, int n, T *memory)

// clang-format off
#define PATTERNS(X)                                                                               \
    X(product_plus, return a * b + c;)                                                            \
    X(plus_product, return c + a * b;)                                                            \
    X(product_minus, return a * b - c;)                                                           \
    X(minus_product, return c - a * b;)                                                           \
    X(negated_product, return -(a * b) + c;)                                                      \
    X(negated_factor, return -a * b - c;)                                                         \
    X(compound, c += a * b; return c;)                                                            \
    X(two_products, return a * b + c * d;)                                                        \
    X(difference_of_products, return a * b - c * d;)                                              \
    X(negated_first_of_two, return -(a * b) + c * d;)                                             \
    X(later_operands_first, return c * d + a * b;)                                                \
    X(negative_constant_first, return -3 * a + c * d;)                                            \
    X(shared_squares, T p = a * a, q = b * b; *memory = p + q; return p - q + c;)                 \
    X(later_product_first, T p = a * b, q = c * d; return q + p;)                                 \
    X(three_products, return a * b + c * d + a * d;)                                              \
    X(squares, return a * a + b * b;)                                                             \
    X(same_product_twice, return a * b + a * b;)                                                  \
    X(same_product_cancels, return a * b - b * a;)                                                \
    X(chain, return a * b * c + d;)                                                               \
    X(horner, return ((a * d + b) * d + c) * d + a;)                                              \
    X(sum_then_product, return c + d + a * b;)                                                    \
    X(product_then_sum, return a * b + c + d;)                                                    \
    X(interpolation, return a + (b - a) * c;)                                                     \
    X(constant_factor, return a * T(0.1) + c;)                                                    \
    X(constant_addend, return a * b + T(0.1);)                                                    \
    X(doubling, return a * 2 + c * d;)                                                            \
    X(times_one, return a * 1 + c * d;)                                                           \
    X(constant_product, T k = T(0.1); return k * T(0.7) + c;)                                     \
    X(halving, return a / 2 + c * d;)                                                             \
    X(integer_factor, return n * a + c;)                                                          \
    X(widened_product, return T(float(a) * float(b) + double(c));)                                \
    X(absolute_product, return fabs(a * b) + c;)                                                  \
    X(explicit_addend, return fma(a, b, c * d);)                                                  \
    X(variable, T p = a * b; return p + c;)                                                       \
    X(reassigned_variable, T p = c; p = a * b; if (n > 1) return p + c; return p - d;)            \
    X(two_sums, T p = a * b; *memory = p + c; return p - d;)                                      \
    X(also_stored, T p = a * b; *memory = p; return p + c;)                                       \
    X(also_compared, T p = a * b; return p > 1 ? p + c : d;)                                      \
    X(also_multiplied, T p = a * b; return (p + c) * p;)                                          \
    X(also_in_unused_value, T p = a * b, unused = p / d; (void)unused; return p + c;)             \
    X(repeated_and_stored, *memory = a * b; return a * b + c;)                                    \
    X(stored_then_repeated, T sum = a * b + c; *memory = b * a; return sum;)                      \
    X(shared_beside_single, T p = a * b; *memory = p + a; return p + c * d;)                      \
    X(stored_beside_single, T p = a * b; *memory = p; return p + c * d;)                          \
    X(through_memory, *memory = a * b; return *memory + c;)                                       \
    X(through_volatile, volatile T p = a * b; return p + c;)                                      \
    X(in_a_branch, T p = a * b; if (n > 1) *memory = p + c; else *memory = d; return *memory;)    \
    X(chosen_product, return (n > 1 ? a * b : d) + c;)                                            \
    X(chosen_products, return (n > 1 ? a * b : a * d) + c;)                                       \
    X(chosen_sum, return n > 1 ? a * b + c : a * b - d;)                                          \
    X(across_a_barrier, T p = a * b; __syncthreads(); return p + c;)                              \
    X(sums_far_apart, T p = a * b; memory[1] = p + c;                                             \
      if (blockIdx.x % 2) { __syncthreads(); memory[n] = d; } return p + d;)                      \
    X(loop, for (int i = 0; i < n; i++) c = c * a + b; return c;)                                 \
    X(dot_product, memory[0] = a; memory[1] = b; memory[2] = d; T sum = 0;                        \
      for (int i = 0; i < n; i++) sum += memory[i] * c; return sum;)                              \
    X(product_before_loop, T p = a * b; for (int i = 0; i < n; i++) c = (c + p) / d; return c;)   \
    X(invariant_product, for (int i = 0; i < n; i++) c = (c + a * b) / d; return c;)              \
    X(invariant_sum, for (int i = 0; i < n; i++) d = d / (a * b + c); return d;)                  \
    X(invariant_beside_varying, for (int i = 0; i < n; i++) c = a * b + c * d; return c;)         \
    X(invariant_in_inner_loop, for (int i = 0; i < n; i++) { a /= d;                              \
      for (int j = 0; j < n; j++) c = (c + a * b) / d; } return c;)                               \
    X(sum_after_loop, T p; int i = 0; do { a /= d; p = a * b; } while (++i < n); return p + c;)   \
    X(carried_round_loop, T p = 0; for (int i = 0; i < n; i++) { c += p; p = c * b; } return c;)  \
    X(invariant_in_unrolled_loop, for (int i = 0; i < 3; i++) c = (c + a * b) / d; return c;)     \
    X(array, T p[2] = {a * b, a * d}; return (p[0] + c) / (p[1] - c);)                            \
    X(array_in_unrolled_loops, T p[3]; for (int i = 0; i < 3; i++) p[i] = (a + i) * b;            \
      for (int i = 0; i < 3; i++) c += p[i]; return c;)                                           \
    X(indexed_array, T p[4] = {a * b, a * d, b * d, c * d}; return p[n] + c;)                     \
    X(member, Vector<T> v; v.x = a * b; v.y = c; return v.x + v.y;)                               \
    X(copied_member, Vector<T> v = {a * b, c, d}, w = v; return w.x - w.z;)                       \
    X(reference, T p = a * b; const T &same = p; return same + c;)                                \
    X(returned_product, return times(a, b) + c;)                                                  \
    X(passed_product, return plus(a * b, c);)                                                     \
    X(returned_and_passed, return plus(times(a, b), times(c, d));)                                \
    X(returned_twice, return square(a) - c;)                                                      \
    X(returned_and_stored, T p = times(a, b); *memory = p; return p + c;)                         \
    X(passed_by_reference, accumulate(c, a * b); return c;)                                       \
    X(written_through_pointer, T p; multiply_into(&p, a, b); return p + c;)                       \
    X(lambda, auto scaled = [&](T x) { return x * b; }; return scaled(a) + c;)                    \
    X(forced_inline, return inlined_times(a, b) + c;)                                             \
    X(never_inline, return distant_times(a, b) + c;)                                              \
    X(vector_operators, Vector<T> v = {a, b, c}, w = v + v * d; return w.x / w.y / w.z;)          \
    X(vector_update, Vector<T> v = {a, b, c}; for (int i = 0; i < n; i++) v -= v * d;             \
      return v.x / v.y / v.z;)                                                                    \
    X(vector_dot, Vector<T> v = {a, b, c}, w = {b, c, d}; return v.dot(w) + d;)
// clang-format on

#define DEFINE(name, ...) \
    PATTERN(name) {       \
        __VA_ARGS__       \
    }
PATTERNS(DEFINE)

SHEET(patterns) {
    int n = 1 + u1 % 3;
#define CALL(name, ...)                            \
    SWEEP(name(f1, f2, f3, f4, n, (float *)cell)); \
    SWEEP(name(d1, d2, d3, d4, n, (double *)cell));
    PATTERNS(CALL)
}

#define SMALL_PATTERNS(a, b, c, d, Pair)         \
    SWEEP(a *b + c);                             \
    SWEEP(c - a * b);                            \
    SWEEP(c *d + a * b);                         \
    SWEEP(__hadd_sat(__hmul(a, b), c));          \
    SWEEP(Pair(a, c) * Pair(b, d) - Pair(c, a)); \
    SWEEP(__hadd2(__hmul2(Pair(a, c), Pair(b, d)), Pair(c, a)))

SHEET(small_floats) {
    SMALL_PATTERNS(h1, h2, h3, h4, __half2);
    SMALL_PATTERNS(b1, b2, b3, b4, __nv_bfloat162);
}

SHEET(stated_roundings) {
    SWEEP(__fmul_rn(f1, f2) + f3);
    SWEEP(__fadd_rn(f1 * f2, f3));
    SWEEP(__dmul_rn(d1, d2) + d3);
    SWEEP(__dadd_rn(d1 * d2, d3));
    SWEEP(__hadd_rn(h1 * h2, h3));
    SWEEP(__hmul_rn(h1, h2) + h3);
    SWEEP(__hsub_rn(b1 * b2, b3));
}
