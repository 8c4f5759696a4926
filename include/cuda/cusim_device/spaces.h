/* Which memory an address lies in, and its number there. A shared address fits in 32 bits; in the
 * other spaces, the number is the generic address itself. */
#ifndef __CUSIM_DEVICE_SPACES_H__
#define __CUSIM_DEVICE_SPACES_H__

#include "abi.h"

#include <stddef.h>

#define __CUSIM_IS_IN(name, space)                                  \
    static __CUSIM_DEVICE unsigned name(const void *address) {      \
        return cusim_abi_is_in_space(CUSIM_SPACE_##space, address); \
    }

__CUSIM_IS_IN(__isGlobal, GLOBAL)
__CUSIM_IS_IN(__isShared, SHARED)
__CUSIM_IS_IN(__isCtaShared, SHARED)
__CUSIM_IS_IN(__isClusterShared, CLUSTER)
__CUSIM_IS_IN(__isConstant, CONSTANT)
__CUSIM_IS_IN(__isLocal, LOCAL)

#define __CUSIM_NUMBER_FROM(space, origin)                                        \
    static __CUSIM_DEVICE size_t __cvta_generic_to_##space(const void *address) { \
        return (size_t)address - (size_t)(origin);                                \
    }                                                                             \
    static __CUSIM_DEVICE void *__cvta_##space##_to_generic(size_t number) {      \
        return (void *)(number + (size_t)(origin));                               \
    }

__CUSIM_NUMBER_FROM(shared, cusim_abi_shared_origin())
__CUSIM_NUMBER_FROM(global, 0)
__CUSIM_NUMBER_FROM(constant, 0)
__CUSIM_NUMBER_FROM(grid_constant, 0)
__CUSIM_NUMBER_FROM(local, 0)

#undef __CUSIM_NUMBER_FROM
#undef __CUSIM_IS_IN

#endif
