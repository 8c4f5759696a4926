// Variables, as host code names them.
#ifndef CUSIM_CUDART_SYMBOL_H
#define CUSIM_CUDART_SYMBOL_H

#include "cudart/api.h"

// Finds `size` bytes at `offset` in a variable. `usual` is the direction that involves the host.
// A failure becomes the last error.
cudaError_t symbol_locate(const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                          enum cudaMemcpyKind usual, void **address);

#endif
