/* Describing a texture's elements. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

template <class __T> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
    return cudaCreateChannelDesc(0, 0, 0, 0, cudaChannelFormatKindNone);
}

#define __CUSIM_CHANNELS(type, T, count)                                                     \
    template <> inline cudaChannelFormatDesc cudaCreateChannelDesc<type>() {                 \
        const int __bits = 8 * sizeof(T);                                                    \
        return cudaCreateChannelDesc(__bits, count > 1 ? __bits : 0, count > 2 ? __bits : 0, \
                                     count > 2 ? __bits : 0,                                 \
                                     (T)0.5 > 0    ? cudaChannelFormatKindFloat              \
                                     : (T) - 1 > 0 ? cudaChannelFormatKindUnsigned           \
                                                   : cudaChannelFormatKindSigned);           \
    }
#define __CUSIM_CHANNEL_FAMILY(family, T) \
    __CUSIM_CHANNELS(T, T, 1)             \
    __CUSIM_CHANNELS(family##1, T, 1)     \
    __CUSIM_CHANNELS(family##2, T, 2)     \
    __CUSIM_CHANNELS(family##4, T, 4)

__CUSIM_CHANNELS(char, char, 1)
__CUSIM_NARROW_VECTORS(__CUSIM_CHANNEL_FAMILY)

#undef __CUSIM_CHANNEL_FAMILY
#undef __CUSIM_CHANNELS

#define __CUSIM_HALVES(suffix, count)                                                 \
    inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {                \
        return cudaCreateChannelDesc(16, count > 1 ? 16 : 0, count > 2 ? 16 : 0,      \
                                     count > 2 ? 16 : 0, cudaChannelFormatKindFloat); \
    }

__CUSIM_HALVES(, 1)
__CUSIM_HALVES(1, 1)
__CUSIM_HALVES(2, 2)
__CUSIM_HALVES(4, 4)

#undef __CUSIM_HALVES

/* The normalized kinds go by sign, then by width, then by the number of channels. */
template <cudaChannelFormatKind __kind> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
    const unsigned __n = (unsigned)__kind - cudaChannelFormatKindUnsignedNormalized8X1;
    const int __bits = __n < 12 ? 8 << __n / 3 % 2 : 0;
    return cudaCreateChannelDesc(__bits, __n % 3 > 0 ? __bits : 0, __n % 3 > 1 ? __bits : 0,
                                 __n % 3 > 1 ? __bits : 0, __kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescNV12() {
    return cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindNV12);
}
}
#endif

#endif
