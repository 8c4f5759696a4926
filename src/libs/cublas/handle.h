#ifndef CUSIM_LIBS_CUBLAS_HANDLE_H
#define CUSIM_LIBS_CUBLAS_HANDLE_H

#include "libs/cublas/call.h"

// All but the first four are kept only to be read back.
struct cublasContext {
    const Device *device;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math;
    cublasAtomicsMode_t atomics;
    cublasEmulationStrategy_t emulation;
    int sm_count;
};

// What cuBLASLt has too.
const char *status_name(cublasStatus_t status);
const char *status_text(cublasStatus_t status);
cublasStatus_t version_part(libraryPropertyType part, int *value);
cublasStatus_t handle_create(cublasHandle_t *handle);
cublasStatus_t handle_destroy(cublasHandle_t handle);

// These two tell the checker.
cublasStatus_t handle_reject_null(NativeCall call);
cublasStatus_t value_reject(NativeCall call, const char *complaint);

#endif
