#include "cudart/symbol.h"

#include "cudart/nvcc_binaries.h"
#include "sim/device/listener.h"
#include "sim/host/module.h"

static cudaError_t variable_find(const void *symbol, bool valid, const CusimVariable **variable) {
    cudaError_t error = api_check(valid);
    *variable = symbol ? module_find_variable(symbol) : NULL;
    if (!*variable)
        *variable = nvcc_find_variable(symbol);
    return error || *variable ? error : cudaErrorInvalidSymbol;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    const CusimVariable *variable;
    cudaError_t error = variable_find(symbol, pointer, &variable);
    if (!error)
        *pointer = cusim_abi_locate(variable);
    return api_return(error);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    const CusimVariable *variable;
    cudaError_t error = variable_find(symbol, size, &variable);
    if (!error)
        *size = variable->size;
    return api_return(error);
}

cudaError_t symbol_locate(const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                          enum cudaMemcpyKind usual, void **address) {
    const CusimVariable *variable;
    cudaError_t error = variable_find(symbol, true, &variable);
    if (error)
        return api_return(error);
    *address = cusim_abi_locate(variable);
    if (offset > variable->size || size > variable->size - offset) {
        // Told from the variable's start if it begins outside, where another variable may lie.
        size_t start = offset < variable->size ? offset : 0;
        ANNOUNCE(transfer_refused, (char *)*address + start, offset - start + size,
                 usual == cudaMemcpyHostToDevice);
        return api_return(cudaErrorInvalidValue);
    }
    if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return api_return(cudaErrorInvalidMemcpyDirection);
    *address = (char *)*address + offset;
    return cudaSuccess;
}
