// Launching kernels.
#ifndef CUSIM_CUDART_LAUNCH_H
#define CUSIM_CUDART_LAUNCH_H

#include "cudart/api.h"

// The stream in `config` has been through api_name_stream.
cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *stub, void **arguments,
                              const void *caller);

// Passes on the result of queueing a launch, or under CUDA_LAUNCH_BLOCKING that of its run.
cudaError_t launch_finish(unsigned result, Stream stream);

// Keeps the contents of a <<<...>>> until the kernel's stub asks for them.
void launch_push(const cudaLaunchConfig_t *config, const void *caller);

#endif
