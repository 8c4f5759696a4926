// Kernels as host code knows them, with the attributes that it has set.
#ifndef CUSIM_CUDART_FUNCTION_H
#define CUSIM_CUDART_FUNCTION_H

#include "cudart/api.h"
#include "cusim/abi.h"

enum { REGISTERS_PER_MULTIPROCESSOR = 64 << 10 };

typedef struct Function {
    const CusimKernel *kernel;
    int architecture; // that it was compiled for, by which CUB's host code chooses its tiles
    size_t static_shared, max_dynamic_shared;
    int max_threads;
    int carveout;
    CusimDim3 cluster; // that it needs, or all zeros
    bool allows_large_cluster;
    enum cudaFuncCache cache_config; // its own, or else the device's
} Function;

cudaError_t function_describe(const void *stub, Function *function);

// Like api_check, and then finds the kernel.
static inline cudaError_t function_find(const void *stub, bool arguments_are_valid,
                                        Function *function) {
    cudaError_t error = api_check(arguments_are_valid);
    return error ? error : function_describe(stub, function);
}

// Points at each parameter in the buffer that a launch's `extra` describes, if that holds them all.
bool function_unpack(const CusimKernel *kernel, void *const *extra, void **arguments);

// The cluster that a launch asks for, or else that which the kernel needs. False if they differ.
bool function_choose_cluster(const Function *function, const cudaLaunchConfig_t *config,
                             CusimDim3 *cluster);

// Forgets the attributes of one kernel, or with null of all.
void function_forget(const CusimKernel *kernel);

#endif
