/* One thread's asynchronous copies to shared memory. */
#ifndef _CUDA_PIPELINE_PRIMITIVES_H_
#define _CUDA_PIPELINE_PRIMITIVES_H_

#include "cuda_runtime.h"

#ifdef __CUDA__
/* `size` is 4, 8 or 16, and both addresses are multiples of it. The last `zeros` bytes are not
 * read. */
static __CUSIM_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                                   size_t zeros = 0) {
    __CUSIM_REQUIRE(size == 4 || size == 8 || size == 16);
    __CUSIM_REQUIRE(zeros <= size);
    cusim_abi_copy_start(__CUSIM_SITE, CUSIM_COPY_ELEMENT, to, from, size, size - zeros, 0);
}
static __CUSIM_DEVICE void __pipeline_commit() {
    cusim_abi_copy_commit(__CUSIM_SITE, CUSIM_COPY_ELEMENT);
}
static __CUSIM_DEVICE void __pipeline_wait_prior(size_t pending) {
    cusim_abi_copy_wait(__CUSIM_SITE, CUSIM_COPY_ELEMENT, pending, 0);
}
#endif

#endif
