// Launching a kernel that was written in C.
#include "cusim/launch.h"

#include "cudart/api.h"
#include "sim/host/launch.h"

static CusimDim3 shape_of(Dim3 shape) {
    return (CusimDim3){shape.x, shape.y, shape.z};
}

CusimStatus cusim__submit(const CusimKernel *kernel, CusimLaunch launch, const void *arguments) {
    LaunchRequest request = {
        .kernel = kernel,
        .grid = shape_of(launch.grid),
        .block = shape_of(launch.block),
        .dynamic_shared = launch.shared_bytes,
        // The C API opts every kernel in to all the shared memory there is.
        .dynamic_shared_limit = device_architecture(device_current()).shared_per_block_opt_in,
        .cooperative = launch.cooperative,
        .packed_arguments = arguments,
        .caller = CALLER,
    };
    // The stream and the last error are the runtime API's, so that a program may mix the two.
    cudaError_t error = api_check(true);
    if (!error)
        error = api_find_own_stream(launch.stream, &request.stream);
    return (CusimStatus)api_return(error ? error : (cudaError_t)launch_submit(&request));
}

CusimStatus cusim__resident_blocks(int *count, const CusimKernel *kernel, int threads,
                                   size_t shared_bytes) {
    cudaError_t error = api_check(count && threads > 0);
    if (error)
        return (CusimStatus)api_return(error);
    bool fits = threads <= MAX_BLOCK_THREADS &&
                shared_bytes <= device_architecture(device_current()).shared_per_block_opt_in;
    size_t shared = launch_static_shared(kernel) + shared_bytes;
    unsigned each = fits ? device_blocks_per_multiprocessor(device_current(), (unsigned)threads,
                                                            shared, WHOLE_CARVEOUT)
                         : 0;
    *count = (int)(each * device_options()->multiprocessors);
    return CUSIM_OK;
}
