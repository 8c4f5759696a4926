/* nvcc's __nv_atomic built-ins, which take a memory order and a scope. */
#ifndef __CUSIM_DEVICE_ATOMIC_BUILTINS_H__
#define __CUSIM_DEVICE_ATOMIC_BUILTINS_H__

#include "atomics.h"

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

static __CUSIM_DEVICE CusimScope __cusim_scope(int scope) {
    return scope == __NV_THREAD_SCOPE_SYSTEM    ? CUSIM_SCOPE_SYSTEM
           : scope == __NV_THREAD_SCOPE_DEVICE  ? CUSIM_SCOPE_DEVICE
           : scope == __NV_THREAD_SCOPE_CLUSTER ? CUSIM_SCOPE_CLUSTER
                                                : CUSIM_SCOPE_BLOCK;
}
/* The two lists agree, but that consume is acquire. */
static __CUSIM_DEVICE CusimOrder __cusim_order(int order) {
    return (CusimOrder)(order - (order > __NV_ATOMIC_CONSUME));
}

/* What a cell of type T holds. It takes no part in deduction, so an operand is converted to it.
 */
template <class T> struct __cusim_cell {
    typedef T type;
};
template <class T> struct __cusim_cell<const T> : __cusim_cell<T> {};
template <class T> struct __cusim_cell<volatile T> : __cusim_cell<T> {};
template <class T> struct __cusim_cell<const volatile T> : __cusim_cell<T> {};
template <class T> using __cusim_value = typename __cusim_cell<T>::type;

template <class T, bool Wide = sizeof(T) == 16> struct __cusim_atomic_builtin {
    static __CUSIM_DEVICE T apply(uint32_t how, const volatile void *address, T value, T expected) {
        constexpr CusimAtomicType type =
            __is_floating_point(T)
                ? (sizeof(T) == 4 ? CUSIM_TYPE_F32 : CUSIM_TYPE_F64)
                : (CusimAtomicType)(CUSIM_TYPE_I8 + 2 * __builtin_ctz(sizeof(T)) + !__is_signed(T));
        return __cusim_from_word<T>(cusim_abi_atomic(
            (const CusimSite *)"an atomic built-in", how | CUSIM_ATOMIC(0, type, 0, 0),
            (void *)address, __cusim_to_word(value), __cusim_to_word(expected)));
    }
};
template <class T> struct __cusim_atomic_builtin<T, true> {
    static __CUSIM_DEVICE T apply(uint32_t how, const volatile void *address, T value, T expected) {
        return __cusim_atomic_wide(how, address, value, expected);
    }
};

#define __CUSIM_ORDER_AND_SCOPE int order, int scope = __NV_THREAD_SCOPE_SYSTEM
#define __CUSIM_APPLY(op, value, expected)                                                       \
    __cusim_atomic_builtin<__cusim_value<T>>::apply(                                             \
        CUSIM_ATOMIC(CUSIM_ATOMIC_##op, 0, __cusim_scope(scope), __cusim_order(order)), address, \
        value, expected)

#define __CUSIM_ARITHMETIC(name, op, on_floats)                                                  \
    template <class T>                                                                           \
    __CUSIM_DEVICE __cusim_value<T> __nv_atomic_fetch_##name(T *address, __cusim_value<T> value, \
                                                             __CUSIM_ORDER_AND_SCOPE) {          \
        static_assert((sizeof(T) == 4 || sizeof(T) == 8) &&                                      \
                          (__is_integral(T) || (on_floats && __is_floating_point(T))),           \
                      "__nv_atomic_" #name " does not take this type");                          \
        /* As under nvcc, which shows in the sign of a zero. */                                  \
        if (CUSIM_ATOMIC_##op == CUSIM_ATOMIC_SUB && __is_floating_point(T))                     \
            return __CUSIM_APPLY(ADD, 0 - value, value);                                         \
        return __CUSIM_APPLY(op, value, value);                                                  \
    }                                                                                            \
    template <class T>                                                                           \
    __CUSIM_DEVICE void __nv_atomic_##name(T *address, __cusim_value<T> value,                   \
                                           __CUSIM_ORDER_AND_SCOPE) {                            \
        __nv_atomic_fetch_##name(address, value, order, scope);                                  \
    }

__CUSIM_ARITHMETIC(add, ADD, true)
__CUSIM_ARITHMETIC(sub, SUB, true)
__CUSIM_ARITHMETIC(min, MIN, false)
__CUSIM_ARITHMETIC(max, MAX, false)
__CUSIM_ARITHMETIC(and, AND, false)
__CUSIM_ARITHMETIC(or, OR, false)
__CUSIM_ARITHMETIC(xor, XOR, false)

template <class T>
__CUSIM_DEVICE __cusim_value<T> __nv_atomic_load_n(T *address, __CUSIM_ORDER_AND_SCOPE) {
    auto unused =
        __builtin_bit_cast(__cusim_value<T>, (typename __cusim_unsigned<sizeof(T)>::type)0);
    return __CUSIM_APPLY(LOAD, unused, unused);
}
template <class T>
__CUSIM_DEVICE void __nv_atomic_store_n(T *address, __cusim_value<T> value,
                                        __CUSIM_ORDER_AND_SCOPE) {
    __CUSIM_APPLY(STORE, value, value);
}
template <class T>
__CUSIM_DEVICE __cusim_value<T> __nv_atomic_exchange_n(T *address, __cusim_value<T> value,
                                                       __CUSIM_ORDER_AND_SCOPE) {
    return __CUSIM_APPLY(EXCHANGE, value, value);
}

/* As under nvcc, it is never weak, and has one order that serves for both outcomes. */
template <class T>
__CUSIM_DEVICE bool
__nv_atomic_compare_exchange_n(T *address, __cusim_value<T> *expected, __cusim_value<T> value, bool,
                               int order, int failure_order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
    if (order == __NV_ATOMIC_RELEASE && failure_order != __NV_ATOMIC_RELAXED)
        order = __NV_ATOMIC_ACQ_REL;
    order = order < failure_order ? failure_order : order;
    typedef typename __cusim_unsigned<sizeof(T)>::type Bits;
    __cusim_value<T> old = __CUSIM_APPLY(COMPARE_SWAP, value, *expected);
    bool swapped = __builtin_bit_cast(Bits, old) == __builtin_bit_cast(Bits, *expected);
    if (!swapped)
        *expected = old;
    return swapped;
}

/* The same four, with their values in memory. */
template <class T>
__CUSIM_DEVICE void __nv_atomic_load(T *address, __cusim_value<T> *result,
                                     __CUSIM_ORDER_AND_SCOPE) {
    *result = __nv_atomic_load_n(address, order, scope);
}
template <class T>
__CUSIM_DEVICE void __nv_atomic_store(T *address, const __cusim_value<T> *value,
                                      __CUSIM_ORDER_AND_SCOPE) {
    __nv_atomic_store_n(address, *value, order, scope);
}
template <class T>
__CUSIM_DEVICE void __nv_atomic_exchange(T *address, const __cusim_value<T> *value,
                                         __cusim_value<T> *result, __CUSIM_ORDER_AND_SCOPE) {
    *result = __nv_atomic_exchange_n(address, *value, order, scope);
}
template <class T>
__CUSIM_DEVICE bool __nv_atomic_compare_exchange(T *address, __cusim_value<T> *expected,
                                                 const __cusim_value<T> *value, bool weak,
                                                 int success_order, __CUSIM_ORDER_AND_SCOPE) {
    return __nv_atomic_compare_exchange_n(address, expected, *value, weak, success_order, order,
                                          scope);
}

static __CUSIM_DEVICE void __nv_atomic_thread_fence(__CUSIM_ORDER_AND_SCOPE) {
    if (order != __NV_ATOMIC_RELAXED)
        cusim_abi_fence(__CUSIM_SITE, __cusim_scope(scope));
}

#undef __CUSIM_ARITHMETIC
#undef __CUSIM_APPLY
#undef __CUSIM_ORDER_AND_SCOPE

#endif
