// Error codes, and each host thread's last one.
#include "cudart/error.h"

#include "cudart/api.h"
#include "sim/device/device.h"
#include "sim/device/listener.h"
#include "sim/memory/memory.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct ErrorRow {
    cudaError_t code;
    const char *name, *text;
} ErrorRow;

#define UNKNOWN_TEXT "unrecognized error code"

// In one piece, so that kernels can be given it.
static const struct {
#define __CUSIM_ERROR(name, value, text) char name##_name[sizeof #name], name##_text[sizeof(text)];
#include "cusim_host/errors.def"
#undef __CUSIM_ERROR
    char unknown[sizeof UNKNOWN_TEXT];
} texts = {
#define __CUSIM_ERROR(name, value, text) #name, text,
#include "cusim_host/errors.def"
#undef __CUSIM_ERROR
    UNKNOWN_TEXT};

static const ErrorRow error_rows[] = {
#define __CUSIM_ERROR(name, value, text) {name, texts.name##_name, texts.name##_text},
#include "cusim_host/errors.def"
#undef __CUSIM_ERROR
};

static _Thread_local cudaError_t last_error;

// cudaGetLastError does not ask the device, so it shows a fault only once some call has returned
// it. The usual check after a launch therefore does not race with the kernel.
static atomic_bool fault_was_returned[CUSIM_MAX_DEVICES];

static const ErrorRow *error_find(cudaError_t code) {
    static const ErrorRow unknown = {cudaErrorUnknown, texts.unknown, texts.unknown};
    for (size_t i = 0; i < sizeof error_rows / sizeof *error_rows; i++)
        if (error_rows[i].code == code)
            return &error_rows[i];
    return &unknown;
}

static void adopt_texts(void) {
    static const CusimVariable variable = {
        .name = "error text", .address = (void *)&texts, .size = sizeof texts, .read_only = true};
    memory_adopt_variable(device_current(), &variable, variable.address);
}

const char *error_text_for_kernels(const char *text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, adopt_texts);
    return text;
}

const void **api_driver_caller(void) {
    static _Thread_local const void *caller;
    return &caller;
}

cudaError_t api_return(unsigned result) {
    if (result != cudaSuccess && result != cudaErrorNotReady && !*api_driver_caller()) {
        last_error = result;
        if (result == device_current()->fault)
            fault_was_returned[device_current()->number] = true;
    }
    return result;
}

void error_reset(void) {
    fault_was_returned[device_current()->number] = false;
    if (!*api_driver_caller())
        last_error = cudaSuccess;
}

void cusim_abi_ignored(int error) {
    // Asking for the options starts the device, which a failed first call has not done.
    if (error != cudaSuccess && error != cudaErrorNotReady &&
        error != (int)device_current()->fault && device_options()->check)
        ANNOUNCE(error_ignored, error_find(error)->name, error_find(error)->text);
}

cudaError_t cudaPeekAtLastError(void) {
    ANNOUNCE(error_read);
    const Device *device = device_current();
    return last_error || !fault_was_returned[device->number] ? last_error
                                                             : (cudaError_t)device->fault;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    return error_find(error)->name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error_find(error)->text;
}
