// The names under which nvcc's host code calls what the other files have under others.
#include "cudart/api.h"
#include "sim/report/report.h"

// With --default-stream per-thread, NVIDIA's headers give some functions a twin that cusim
// spells differently, or has no need of.
#define TWIN(name, suffix, target, parameters, arguments) \
    cudaError_t target parameters;                        \
    cudaError_t name##suffix parameters;                  \
    cudaError_t name##suffix parameters {                 \
        return target arguments;                          \
    }
#define BLOCKING(name, parameters, arguments) TWIN(name, _ptds, name##_ptsz, parameters, arguments)
#define OF_STREAM(name, parameters, ...) \
    TWIN(name, _ptsz, name, parameters, (stream ? stream : cudaStreamPerThread, __VA_ARGS__))

typedef enum cudaMemcpyKind CopyKind;

// NOLINTBEGIN(readability-redundant-declaration)
BLOCKING(cudaMemcpy, (void *to, const void *from, size_t size, CopyKind kind),
         (to, from, size, kind))
BLOCKING(cudaMemcpy2D,
         (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
          size_t height, CopyKind kind),
         (to, to_pitch, from, from_pitch, width, height, kind))
BLOCKING(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), (copy))
BLOCKING(cudaMemcpy3DPeer, (const struct cudaMemcpy3DPeerParms *copy), (copy))
BLOCKING(cudaMemcpyToSymbol,
         (const void *symbol, const void *from, size_t size, size_t offset, CopyKind kind),
         (symbol, from, size, offset, kind))
BLOCKING(cudaMemcpyFromSymbol,
         (void *to, const void *symbol, size_t size, size_t offset, CopyKind kind),
         (to, symbol, size, offset, kind))
BLOCKING(cudaMemset, (void *to, int value, size_t size), (to, value, size))
BLOCKING(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
         (to, pitch, value, width, height))
BLOCKING(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent),
         (to, value, extent))

OF_STREAM(cudaStreamGetDevice, (cudaStream_t stream, int *device), device)
OF_STREAM(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags), flags)
OF_STREAM(cudaStreamGetPriority, (cudaStream_t stream, int *priority), priority)
OF_STREAM(cudaStreamSetAttribute,
          (cudaStream_t stream, cudaStreamAttrID attr, const cudaStreamAttrValue *value), attr,
          value)

#define LAUNCH(suffix)                                                                     \
    TWIN(__cudaLaunchKernel, suffix, cudaLaunchKernel##suffix,                             \
         (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes, \
          cudaStream_t stream),                                                            \
         (kernel, grid, block, arguments, sharedBytes, stream))
LAUNCH()
LAUNCH(_ptsz)

// Those of the functions that cusim lacks end the program as these do.
#define __CUSIM_NO_CALL(name, feature) \
    TWIN(name, _ptds, name, (void), ()) TWIN(name, _ptsz, name, (void), ())
#include "cusim_host/unsupported.def"
// NOLINTEND(readability-redundant-declaration)

// A kernel's handle is its stub. Whatever is wrong with it shows at the launch.
cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *stub);
cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *stub) {
    *handle = (cudaKernel_t)stub;
    return cudaSuccess;
}

#define LACKING(name, feature)                              \
    void name(void);                                        \
    void name(void) {                                       \
        report_unsupported(CALLER, feature " (" #name ")"); \
    }
LACKING(__cudaRegisterHostVar, "host variables that device code names")
LACKING(__cudaRegisterUnifiedTable, "unified function pointers")
