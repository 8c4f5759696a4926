// Where device memory lies, for code that tests a pointer without calling the runtime. It is
// versioned with cusim/abi.h, and fixed before any kernel runs.
#ifndef CUSIM_ABI_HOST_GUARD_ABI_H
#define CUSIM_ABI_HOST_GUARD_ABI_H

#include <stddef.h>

typedef struct HostGuard {
    // The program knows device memory by the `size` addresses from `hidden`, where the host faults.
    // The simulator touches it `distance` further on, which may be 0.
    char *hidden;
    size_t size, distance;
    // How far from `hidden` a kernel may go without asking. What is not allocated faults by itself.
    size_t allowed;
    size_t view_step; // from `distance` to that of the first device's kernels, and on to the next
} HostGuard;

#define HOST_GUARD_SYMBOL "cusim_abi_host_guard"

// What the running thread knows of its device. It is thread-local, as the built-in variables are.
typedef struct DeviceView {
    size_t number;
    size_t distance; // at which it touches device memory
} DeviceView;

#define DEVICE_VIEW_SYMBOL "cusim_device_view"

#endif
