#include "libs/cublas/handle.h"

#define STATUS(name, text) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, text}
static const struct {
    const char *name, *text;
} statuses[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "an allocation failed"),
    STATUS(INVALID_VALUE, "an argument has an invalid value"),
    STATUS(ARCH_MISMATCH, "the device lacks a feature that is needed"),
    STATUS(MAPPING_ERROR, "an access to device memory failed"),
    STATUS(EXECUTION_FAILED, "the work failed to run on the device"),
    STATUS(INTERNAL_ERROR, "an internal operation failed"),
    STATUS(NOT_SUPPORTED, "what was asked for is not supported"),
    STATUS(LICENSE_ERROR, "a licence is needed"),
};

static bool is_known(cublasStatus_t status) {
    return (size_t)status < sizeof statuses / sizeof *statuses && statuses[status].name;
}

const char *status_name(cublasStatus_t status) {
    return is_known(status) ? statuses[status].name : "<unknown>";
}

const char *status_text(cublasStatus_t status) {
    return is_known(status) ? statuses[status].text : "<unknown>";
}

cublasStatus_t version_part(libraryPropertyType part, int *value) {
    static const int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
    if (!value || (unsigned)part > PATCH_LEVEL)
        return CUBLAS_STATUS_INVALID_VALUE;
    *value = parts[part];
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t handle_create(cublasHandle_t *handle) {
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (runtime.api_check_visible())
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    if (!*handle)
        return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->device = runtime.device_current();
    return CUBLAS_STATUS_SUCCESS;
}

// The documentation says that it waits for the device.
cublasStatus_t handle_destroy(cublasHandle_t handle) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    runtime.cudaDeviceSynchronize();
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t handle_reject_null(NativeCall call) {
    runtime.native_reject(call, "the handle is null");
    return CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t value_reject(NativeCall call, const char *complaint) {
    runtime.native_reject(call, "%s", complaint);
    return CUBLAS_STATUS_INVALID_VALUE;
}
