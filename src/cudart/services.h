// What libcuda.so.1 and src/libs use of the runtime. They call through this table, so that the
// runtime need not export its insides, and so that no cudaMalloc of NVIDIA's in the same process
// can come between.
#ifndef CUSIM_CUDART_SERVICES_H
#define CUSIM_CUDART_SERVICES_H

#include "cudart/array.h"
#include "cudart/function.h"
#include "cudart/library.h"
#include "cudart/mempool.h"
#include "cudart/native.h"
#include "cudart/range.h"
#include "cudart/transfer.h"
#include "sim/host/image.h"
#include "sim/memory/virtual.h"

typedef struct Services {
#define SERVICE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
#include "cudart/services.def"
#undef SERVICE
} Services;

extern const Services runtime __asm__("cusim_abi_services");

#endif
