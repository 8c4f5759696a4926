/* nvcuda::wmma, on PTX's wmma instructions. Fragments have the hardware's sizes and layouts. */
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __CUDA__
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

template <class T, class Stored, class InMemory = Stored> struct __cusim_traits {
    typedef T element_type;
    typedef Stored storage_element_type, fill_argument_type;
    typedef InMemory __in_memory;
};

template <class T> struct helper_traits : __cusim_traits<T, T> {};
template <> struct helper_traits<precision::tf32> : __cusim_traits<precision::tf32, float> {};
#define __CUSIM_PACKED(T, Stored)                    \
    template <>                                      \
    struct helper_traits<experimental::precision::T> \
        : __cusim_traits<experimental::precision::T, Stored, void> {};
__CUSIM_PACKED(u4, unsigned)
__CUSIM_PACKED(s4, int)
__CUSIM_PACKED(b1, unsigned)

template <class T, int Size, int Stored = Size> struct __align__(8) __frag_base {
    enum { num_elements = Size };
    enum { num_storage_elements = Stored };
    typedef T element_type;
    typedef typename helper_traits<T>::storage_element_type storage_element_type;
    storage_element_type x[Stored];
};

template <class Use, int M, int N, int K, class T, class Layout = void> class fragment;

static __CUSIM_DEVICE float __float_to_tf32(float __value) {
    asm("cvt.rna.tf32.f32 %0, %0;" : "+f"(__value));
    return __value;
}

template <class T, int Size>
__CUSIM_DEVICE void fill_fragment(__frag_base<T, Size, Size> &__to,
                                  const typename helper_traits<T>::fill_argument_type &__value) {
#pragma unroll
    for (int __i = 0; __i < Size; __i++)
        __to.x[__i] = __value;
}

/* Packed elements share one word. */
template <class T, int Size, class = decltype(sizeof(char[Size - 1]))>
__CUSIM_DEVICE void fill_fragment(__frag_base<T, Size, 1> &__to,
                                  const typename helper_traits<T>::fill_argument_type &__value) {
    const unsigned __mask = (1u << 32 / Size) - 1;
    __to.x[0] = ((unsigned)__value & __mask) * (~0u / __mask);
}

/* A fragment's registers, by their number: in the text of an instruction, and as its operands. `r`
 * is for words, and `d` for doubles. */
#define __CUSIM_LIST_1(f) "{%[" #f "0]}"
#define __CUSIM_LIST_2(f) "{%[" #f "0], %[" #f "1]}"
#define __CUSIM_FOUR(f, i, j, k, l) "%[" #f #i "], %[" #f #j "], %[" #f #k "], %[" #f #l "]"
#define __CUSIM_LIST_4(f) "{" __CUSIM_FOUR(f, 0, 1, 2, 3) "}"
#define __CUSIM_LIST_8(f) "{" __CUSIM_FOUR(f, 0, 1, 2, 3) ", " __CUSIM_FOUR(f, 4, 5, 6, 7) "}"
#define __CUSIM_ONE(how, kind, f, i) [f##i] how #kind(((__cusim_register_##kind *)f.x)[i])
#define __CUSIM_EACH_1(...) __CUSIM_ONE(__VA_ARGS__, 0)
#define __CUSIM_EACH_2(...) __CUSIM_EACH_1(__VA_ARGS__), __CUSIM_ONE(__VA_ARGS__, 1)
#define __CUSIM_EACH_4(...) \
    __CUSIM_EACH_2(__VA_ARGS__), __CUSIM_ONE(__VA_ARGS__, 2), __CUSIM_ONE(__VA_ARGS__, 3)
#define __CUSIM_EACH_8(...)                                                                \
    __CUSIM_EACH_4(__VA_ARGS__), __CUSIM_ONE(__VA_ARGS__, 4), __CUSIM_ONE(__VA_ARGS__, 5), \
        __CUSIM_ONE(__VA_ARGS__, 6), __CUSIM_ONE(__VA_ARGS__, 7)
typedef unsigned __attribute__((may_alias)) __cusim_register_r;
typedef double __cusim_register_d;

#define __CUSIM_SHAPE(M, N, K) ".sync.aligned.m" #M "n" #N "k" #K

#define __CUSIM_LOAD(part, layout, M, N, K, type, kind, count)                          \
    asm volatile("wmma.load." #part                                                     \
                 "." #layout __CUSIM_SHAPE(M, N, K) "." #type " " __CUSIM_LIST_##count( \
                     __f) ", [%[__from]], %[__stride];"                                 \
                 : __CUSIM_EACH_##count("=", kind, __f)                                 \
                 : [__from] "l"(__from), [__stride] "r"(__stride)                       \
                 : "memory")

#define __CUSIM_STORE(layout, M, N, K, type, kind, count)                                          \
    asm volatile("wmma.store.d." #layout __CUSIM_SHAPE(                                            \
                     M, N, K) "." #type " [%[__to]], " __CUSIM_LIST_##count(__f) ", %[__stride];"  \
                 :                                                                                 \
                 : __CUSIM_EACH_##count("", kind, __f), [__to] "l"(__to), [__stride] "r"(__stride) \
                 : "memory")

/* `stored` elements of the storage type make `count` registers. */
#define __CUSIM_FACTOR(part, layout, M, N, K, T, type, size, stored, kind, count) \
    template <>                                                                   \
    class fragment<matrix_##part, M, N, K, T, layout##_major>                     \
        : public __frag_base<T, size, stored> {};                                 \
    static __CUSIM_DEVICE void load_matrix_sync(                                  \
        fragment<matrix_##part, M, N, K, T, layout##_major> &__f,                 \
        const helper_traits<T>::__in_memory *__from, unsigned __stride) {         \
        __CUSIM_LOAD(part, layout, M, N, K, type, kind, count);                   \
    }

#define __CUSIM_FACTORS(M, N, K, T, type, kind, a_size, a_count, b_size, b_count) \
    __CUSIM_FACTOR(a, row, M, N, K, T, type, a_size, a_size, kind, a_count)       \
    __CUSIM_FACTOR(a, col, M, N, K, T, type, a_size, a_size, kind, a_count)       \
    __CUSIM_FACTOR(b, row, M, N, K, T, type, b_size, b_size, kind, b_count)       \
    __CUSIM_FACTOR(b, col, M, N, K, T, type, b_size, b_size, kind, b_count)

#define __CUSIM_PACKED_FACTORS(K, type, size)                                           \
    __CUSIM_FACTOR(a, row, 8, 8, K, experimental::precision::type, type, size, 1, r, 1) \
    __CUSIM_FACTOR(b, col, 8, 8, K, experimental::precision::type, type, size, 1, r, 1)

#define __CUSIM_SUMS(M, N, K, T, type, kind, count)                                             \
    template <> class fragment<accumulator, M, N, K, T> : public __frag_base<T, M * N / 32> {}; \
    static __CUSIM_DEVICE void load_matrix_sync(fragment<accumulator, M, N, K, T> &__f,         \
                                                const T *__from, unsigned __stride,             \
                                                layout_t __layout) {                            \
        if (__layout == mem_row_major)                                                          \
            __CUSIM_LOAD(c, row, M, N, K, type, kind, count);                                   \
        else                                                                                    \
            __CUSIM_LOAD(c, col, M, N, K, type, kind, count);                                   \
    }                                                                                           \
    static __CUSIM_DEVICE void store_matrix_sync(T *__to,                                       \
                                                 const fragment<accumulator, M, N, K, T> &__f,  \
                                                 unsigned __stride, layout_t __layout) {        \
        if (__layout == mem_row_major)                                                          \
            __CUSIM_STORE(row, M, N, K, type, kind, count);                                     \
        else                                                                                    \
            __CUSIM_STORE(col, M, N, K, type, kind, count);                                     \
    }

/* A fragment is the same however it lay in memory. */
#define __CUSIM_MULTIPLY(M, N, K, types, kind, d_count, a_count, b_count, c_count)               \
    asm volatile("wmma.mma.row.col" __CUSIM_SHAPE(M, N, K) types                                 \
                 " " __CUSIM_LIST_##d_count(__d) ", " __CUSIM_LIST_##a_count(                    \
                     __a) ", " __CUSIM_LIST_##b_count(__b) ", " __CUSIM_LIST_##c_count(__c) ";"  \
                 : __CUSIM_EACH_##d_count("=", kind, __d)                                        \
                 : __CUSIM_EACH_##a_count("", kind, __a), __CUSIM_EACH_##b_count("", kind, __b), \
                   __CUSIM_EACH_##c_count("", kind, __c))

#define __CUSIM_OPERANDS(M, N, K, D, T, C)                                                      \
    fragment<accumulator, M, N, K, D> &__d, const fragment<matrix_a, M, N, K, T, LayoutA> &__a, \
        const fragment<matrix_b, M, N, K, T, LayoutB> &__b,                                     \
        const fragment<accumulator, M, N, K, C> &__c

#define __CUSIM_PRODUCT(M, N, K, D, T, C, ...)                         \
    template <class LayoutA, class LayoutB>                            \
    __CUSIM_DEVICE void mma_sync(__CUSIM_OPERANDS(M, N, K, D, T, C)) { \
        __CUSIM_MULTIPLY(M, N, K, __VA_ARGS__);                        \
    }

#define __CUSIM_INTEGER_PRODUCT(M, N, K, T, type, ...)                                          \
    template <class LayoutA, class LayoutB>                                                     \
    __CUSIM_DEVICE void mma_sync(__CUSIM_OPERANDS(M, N, K, int, T, int), bool __satf = false) { \
        if (__satf)                                                                             \
            __CUSIM_MULTIPLY(M, N, K, ".s32." #type "." #type ".s32.satfinite", __VA_ARGS__);   \
        else                                                                                    \
            __CUSIM_MULTIPLY(M, N, K, ".s32." #type "." #type ".s32", __VA_ARGS__);             \
    }

/* Of bytes, A has `a` registers and B has `b`. Of bf16 they have `aa` and `bb`. */
#define __CUSIM_DEPTH_16(M, N, a, b, aa, bb)                                                      \
    __CUSIM_SUMS(M, N, 16, __half, f16, r, 4)                                                     \
    __CUSIM_SUMS(M, N, 16, float, f32, r, 8)                                                      \
    __CUSIM_SUMS(M, N, 16, int, s32, r, 8)                                                        \
    __CUSIM_FACTORS(M, N, 16, __half, f16, r, 16, 8, 16, 8)                                       \
    __CUSIM_FACTORS(M, N, 16, __nv_bfloat16, bf16, r, M / 2, aa, N / 2, bb)                       \
    __CUSIM_FACTORS(M, N, 16, signed char, s8, r, M / 2, a, N / 2, b)                             \
    __CUSIM_FACTORS(M, N, 16, unsigned char, u8, r, M / 2, a, N / 2, b)                           \
    __CUSIM_PRODUCT(M, N, 16, __half, __half, __half, ".f16.f16", r, 4, 8, 8, 4)                  \
    __CUSIM_PRODUCT(M, N, 16, __half, __half, float, ".f16.f32", r, 4, 8, 8, 8)                   \
    __CUSIM_PRODUCT(M, N, 16, float, __half, __half, ".f32.f16", r, 8, 8, 8, 4)                   \
    __CUSIM_PRODUCT(M, N, 16, float, __half, float, ".f32.f32", r, 8, 8, 8, 8)                    \
    __CUSIM_PRODUCT(M, N, 16, float, __nv_bfloat16, float, ".f32.bf16.bf16.f32", r, 8, aa, bb, 8) \
    __CUSIM_INTEGER_PRODUCT(M, N, 16, signed char, s8, r, 8, a, b, 8)                             \
    __CUSIM_INTEGER_PRODUCT(M, N, 16, unsigned char, u8, r, 8, a, b, 8)

__CUSIM_DEPTH_16(16, 16, 2, 2, 4, 4)
__CUSIM_DEPTH_16(32, 8, 4, 1, 8, 2)
__CUSIM_DEPTH_16(8, 32, 1, 4, 2, 8)

__CUSIM_SUMS(16, 16, 8, float, f32, r, 8)
__CUSIM_FACTORS(16, 16, 8, precision::tf32, tf32, r, 4, 4, 4, 4)
__CUSIM_PRODUCT(16, 16, 8, float, precision::tf32, float, ".f32.tf32.tf32.f32", r, 8, 4, 4, 8)

__CUSIM_SUMS(8, 8, 4, double, f64, d, 2)
__CUSIM_FACTORS(8, 8, 4, double, f64, d, 1, 1, 1, 1)
__CUSIM_PRODUCT(8, 8, 4, double, double, double, ".f64.f64.f64.f64", d, 2, 1, 1, 2)

__CUSIM_SUMS(8, 8, 32, int, s32, r, 2)
__CUSIM_PACKED_FACTORS(32, s4, 8)
__CUSIM_PACKED_FACTORS(32, u4, 8)
__CUSIM_INTEGER_PRODUCT(8, 8, 32, experimental::precision::s4, s4, r, 2, 1, 1, 2)
__CUSIM_INTEGER_PRODUCT(8, 8, 32, experimental::precision::u4, u4, r, 2, 1, 1, 2)

__CUSIM_SUMS(8, 8, 128, int, s32, r, 2)
__CUSIM_PACKED_FACTORS(128, b1, 32)

template <class LayoutA, class LayoutB>
__CUSIM_DEVICE void bmma_sync(__CUSIM_OPERANDS(8, 8, 128, int, experimental::precision::b1, int),
                              experimental::bmmaBitOp __op = experimental::bmmaBitOpXOR,
                              experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
    if (__op == experimental::bmmaBitOpXOR)
        __CUSIM_MULTIPLY(8, 8, 128, ".xor.popc.s32.b1.b1.s32", r, 2, 1, 1, 2);
    else
        __CUSIM_MULTIPLY(8, 8, 128, ".and.popc.s32.b1.b1.s32", r, 2, 1, 1, 2);
}

} // namespace wmma
} // namespace nvcuda
#endif

#endif
