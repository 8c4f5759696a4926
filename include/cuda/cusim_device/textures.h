/* Fetches from texture objects, and accesses to surface objects. */
#ifndef __CUSIM_DEVICE_TEXTURES_H__
#define __CUSIM_DEVICE_TEXTURES_H__

#include "../surface_types.h"
#include "../texture_types.h"
#include "abi.h"

#if __cplusplus >= 201103L

/* A result is a number, or a vector of two or four. */
template <class T> decltype(T::x) __cusim_channel_of(int);
template <class T> T __cusim_channel_of(...);

template <class T, class E = decltype(__cusim_channel_of<T>(0)), unsigned = sizeof(T) / sizeof(E)>
struct __cusim_texel;

#define __CUSIM_TEXEL(count, ...)                                                             \
    template <class T, class E> struct __cusim_texel<T, E, count> {                           \
        static_assert(sizeof(E) <= 4, "a texture's channels have at most 32 bits");           \
        enum { __channels = count };                                                          \
        static __CUSIM_DEVICE T __make(unsigned long long __low, unsigned long long __high) { \
            return (void)__high, T{__VA_ARGS__};                                              \
        }                                                                                     \
    };
#define __CUSIM_TWO(word) __cusim_from_word<E>(word), __cusim_from_word<E>(word >> 32)

__CUSIM_TEXEL(1, __cusim_from_word<E>(__low))
__CUSIM_TEXEL(2, __CUSIM_TWO(__low))
__CUSIM_TEXEL(4, __CUSIM_TWO(__low), __CUSIM_TWO(__high))

#define __CUSIM_LIST(...) __VA_ARGS__
#define __CUSIM_BITS(real) __builtin_bit_cast(unsigned, (float)(real))
#define __CUSIM_CHANNELS CUSIM_FETCH_WITH(__cusim_texel<T>::__channels)

/* The form that returns the result, and that which stores it. `before` is a statement. */
#define __CUSIM_FETCH_FORMS(name, parameters, before, how, ...)                           \
    template <class T>                                                                    \
    static __CUSIM_DEVICE T name(cudaTextureObject_t __object, __CUSIM_LIST parameters) { \
        before;                                                                           \
        CusimTexel __got = cusim_abi_fetch(__CUSIM_SITE, how, __object, __VA_ARGS__, 0);  \
        return __cusim_texel<T>::__make(__got.low, __got.high);                           \
    }                                                                                     \
    template <class T>                                                                    \
    static __CUSIM_DEVICE void name(T *__to, cudaTextureObject_t __object,                \
                                    __CUSIM_LIST parameters) {                            \
        before;                                                                           \
        CusimTexel __got = cusim_abi_fetch(__CUSIM_SITE, how, __object, __VA_ARGS__, 0);  \
        *__to = __cusim_texel<T>::__make(__got.low, __got.high);                          \
    }

/* The plain fetch, and those with a level and with gradients. `more` follows their parameters. */
#define __CUSIM_FETCHES(name, how, parameters, x, y, z, layer, Gradient, AXES, more, before)    \
    __CUSIM_FETCH_FORMS(name, (__CUSIM_LIST parameters __CUSIM_LIST more), before,              \
                        (how) | __CUSIM_CHANNELS, __CUSIM_BITS(x), __CUSIM_BITS(y),             \
                        __CUSIM_BITS(z), layer, 0)                                              \
    __CUSIM_FETCH_FORMS(name##Lod, (__CUSIM_LIST parameters, float __level __CUSIM_LIST more),  \
                        before, (how) | CUSIM_FETCH_LEVEL | __CUSIM_CHANNELS, __CUSIM_BITS(x),  \
                        __CUSIM_BITS(y), __CUSIM_BITS(z), layer, __CUSIM_BITS(__level))         \
    __CUSIM_FETCH_FORMS(                                                                        \
        name##Grad,                                                                             \
        (__CUSIM_LIST parameters, Gradient __right, Gradient __down __CUSIM_LIST more), before, \
        (how) | CUSIM_FETCH_LEVEL | __CUSIM_CHANNELS, __CUSIM_BITS(x), __CUSIM_BITS(y),         \
        __CUSIM_BITS(z), layer,                                                                 \
        __CUSIM_BITS(cusim_abi_texture_level(__CUSIM_SITE, __object, x, y, z, AXES(__right),    \
                                             AXES(__down))))

/* Some can also say whether the texels are resident, which they always are. */
#define __CUSIM_SPARSE_FETCHES(...)    \
    __CUSIM_FETCHES(__VA_ARGS__, (), ) \
    __CUSIM_FETCHES(__VA_ARGS__, (, bool *__resident), *__resident = true)

#define __CUSIM_AXES_1(v) v, 0, 0
#define __CUSIM_AXES_2(v) v.x, v.y, 0
#define __CUSIM_AXES_3(v) v.x, v.y, v.z

__CUSIM_FETCH_FORMS(tex1Dfetch, (int __x), , 1 | CUSIM_FETCH_WHOLE | __CUSIM_CHANNELS, __x, 0, 0, 0,
                    0)
__CUSIM_FETCHES(tex1D, 1, (float __x), __x, 0, 0, 0, float, __CUSIM_AXES_1, (), )
__CUSIM_FETCHES(tex1DLayered, 1 | CUSIM_FETCH_LAYERED, (float __x, int __layer), __x, 0, 0, __layer,
                float, __CUSIM_AXES_1, (), )
__CUSIM_SPARSE_FETCHES(tex2D, 2, (float __x, float __y), __x, __y, 0, 0, float2, __CUSIM_AXES_2)
__CUSIM_SPARSE_FETCHES(tex2DLayered, 2 | CUSIM_FETCH_LAYERED, (float __x, float __y, int __layer),
                       __x, __y, 0, __layer, float2, __CUSIM_AXES_2)
__CUSIM_SPARSE_FETCHES(tex3D, 3, (float __x, float __y, float __z), __x, __y, __z, 0, float4,
                       __CUSIM_AXES_3)
__CUSIM_FETCHES(texCubemap, 2 | CUSIM_FETCH_CUBE, (float __x, float __y, float __z), __x, __y, __z,
                0, float4, __CUSIM_AXES_3, (), )
__CUSIM_FETCHES(texCubemapLayered, 2 | CUSIM_FETCH_CUBE | CUSIM_FETCH_LAYERED,
                (float __x, float __y, float __z, int __layer), __x, __y, __z, __layer, float4,
                __CUSIM_AXES_3, (), )

#define __CUSIM_GATHER(before, ...)                                               \
    __CUSIM_FETCH_FORMS(tex2Dgather, (float __x, float __y, __VA_ARGS__), before, \
                        2 | CUSIM_FETCH_GATHER | CUSIM_FETCH_WITH(__channel & 3), \
                        __CUSIM_BITS(__x), __CUSIM_BITS(__y), 0, 0, 0)

__CUSIM_GATHER(, int __channel = 0)
__CUSIM_GATHER(*__resident = true, bool *__resident, int __channel = 0)

#define __CUSIM_SURFACE_AT(how, y, slice)                                                        \
    T *__at = (T *)cusim_abi_surface(__CUSIM_SITE,                                               \
                                     (how) | CUSIM_FETCH_SURFACE | CUSIM_FETCH_WITH(sizeof(T)) | \
                                         CUSIM_SURFACE_WITH(__mode),                             \
                                     __object, __x, y, slice);                                   \
    static_assert(sizeof(T) <= 16 && !(sizeof(T) & (sizeof(T) - 1)),                             \
                  "an access to a surface has 1, 2, 4, 8 or 16 bytes")

#define __CUSIM_SURFACE(name, how, y, slice, ...)                                                  \
    template <class T>                                                                             \
    static __CUSIM_DEVICE T name##read(cudaSurfaceObject_t __object, __VA_ARGS__,                  \
                                       cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) {    \
        __CUSIM_SURFACE_AT(how, y, slice);                                                         \
        return __mode != cudaBoundaryModeZero || __at ? *__at : T();                               \
    }                                                                                              \
    template <class T>                                                                             \
    static __CUSIM_DEVICE void name##read(T *__to, cudaSurfaceObject_t __object, __VA_ARGS__,      \
                                          cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap) { \
        __CUSIM_SURFACE_AT(how, y, slice);                                                         \
        *__to = __mode != cudaBoundaryModeZero || __at ? *__at : T();                              \
    }                                                                                              \
    template <class T>                                                                             \
    static __CUSIM_DEVICE void name##write(T __value, cudaSurfaceObject_t __object, __VA_ARGS__,   \
                                           cudaSurfaceBoundaryMode __mode =                        \
                                               cudaBoundaryModeTrap) {                             \
        __CUSIM_SURFACE_AT(how, y, slice);                                                         \
        if (__mode != cudaBoundaryModeZero || __at)                                                \
            *__at = __value;                                                                       \
    }

__CUSIM_SURFACE(surf1D, 0, 0, 0, int __x)
__CUSIM_SURFACE(surf2D, 0, __y, 0, int __x, int __y)
__CUSIM_SURFACE(surf3D, 0, __y, __z, int __x, int __y, int __z)
__CUSIM_SURFACE(surf1DLayered, CUSIM_FETCH_LAYERED, 0, __layer, int __x, int __layer)
__CUSIM_SURFACE(surf2DLayered, CUSIM_FETCH_LAYERED, __y, __layer, int __x, int __y, int __layer)
__CUSIM_SURFACE(surfCubemap, CUSIM_FETCH_LAYERED, __y, __face, int __x, int __y, int __face)
__CUSIM_SURFACE(surfCubemapLayered, CUSIM_FETCH_LAYERED, __y, __face, int __x, int __y, int __face)

#undef __CUSIM_SURFACE
#undef __CUSIM_SURFACE_AT
#undef __CUSIM_GATHER
#undef __CUSIM_AXES_3
#undef __CUSIM_AXES_2
#undef __CUSIM_AXES_1
#undef __CUSIM_SPARSE_FETCHES
#undef __CUSIM_FETCHES
#undef __CUSIM_FETCH_FORMS
#undef __CUSIM_CHANNELS
#undef __CUSIM_BITS
#undef __CUSIM_LIST
#undef __CUSIM_TWO
#undef __CUSIM_TEXEL

#endif
#endif
