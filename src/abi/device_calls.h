// What cusim_abi_device_call takes, for each row of device_calls.def.
#ifndef CUSIM_ABI_DEVICE_CALLS_H
#define CUSIM_ABI_DEVICE_CALLS_H

#include "cuda_runtime_api.h"
#include "cusim/abi.h"

typedef enum DeviceCall {
#define DEVICE_CALL(name, answer_size, members) DEVICE_CALL_##name,
#include "abi/device_calls.def"
} DeviceCall;

// Added to the call if a null stream means the thread's own.
enum { DEVICE_CALL_PER_THREAD = 1 << 8 };

#define DEVICE_CALL(name, answer_size, members) \
    typedef struct name##Arguments {            \
        members                                 \
    } name##Arguments;
#include "abi/device_calls.def"

#endif
