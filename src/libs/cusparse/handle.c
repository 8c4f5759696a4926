// The handle, statuses, and the matrix properties of the older API, which programs still make.
#include "libs/cusparse/descriptors.h"

void *object_create(const void *initial, size_t size) {
    return memcpy(runtime.report_unless_allocated(malloc(size)), initial, size);
}

cusparseStatus_t object_destroy(NativeCall call, const void *object, Tag tag) {
    if (!object)
        return CUSPARSE_STATUS_SUCCESS;
    REQUIRE(*(const Tag *)object == tag, "the object was never created, or is destroyed already");
    explicit_bzero((void *)object, sizeof tag);
    free((void *)object);
    return CUSPARSE_STATUS_SUCCESS;
}

EXPORTED cusparseStatus_t cusparseCreate(cusparseHandle_t *handle) {
    NativeCall call = THIS_CALL;
    REQUIRE_POINTER(handle);
    if (runtime.api_check_visible())
        return CUSPARSE_STATUS_NOT_INITIALIZED;
    *handle = object_create(
        &(struct cusparseContext){TAG_HANDLE, .device = runtime.device_current()}, sizeof **handle);
    return CUSPARSE_STATUS_SUCCESS;
}

EXPORTED cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
    return object_destroy(THIS_CALL, handle, TAG_HANDLE);
}

#define HANDLE_GETTER(name, Type, value)                                    \
    EXPORTED cusparseStatus_t name(cusparseHandle_t handle, Type *result) { \
        NativeCall call = THIS_CALL;                                        \
        REQUIRE_LIVE(handle, TAG_HANDLE);                                   \
        REQUIRE_POINTER(result);                                            \
        *result = value;                                                    \
        return CUSPARSE_STATUS_SUCCESS;                                     \
    }

HANDLE_GETTER(cusparseGetVersion, int, CUSPARSE_VERSION)
HANDLE_GETTER(cusparseGetStream, cudaStream_t, handle->stream)
HANDLE_GETTER(cusparseGetPointerMode, cusparsePointerMode_t, handle->pointer_mode)

EXPORTED cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
    NativeCall call = THIS_CALL;
    REQUIRE_LIVE(handle, TAG_HANDLE);
    handle->stream = stream;
    return CUSPARSE_STATUS_SUCCESS;
}

EXPORTED cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle,
                                                 cusparsePointerMode_t mode) {
    NativeCall call = THIS_CALL;
    REQUIRE_LIVE(handle, TAG_HANDLE);
    REQUIRE((unsigned)mode <= CUSPARSE_POINTER_MODE_DEVICE, "%d is not a pointer mode", mode);
    handle->pointer_mode = mode;
    return CUSPARSE_STATUS_SUCCESS;
}

EXPORTED cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int *value) {
    static const int numbers[] = {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH};
    NativeCall call = THIS_CALL;
    REQUIRE((unsigned)type <= PATCH_LEVEL, "%d is not a libraryPropertyType", type);
    REQUIRE_POINTER(value);
    *value = numbers[type];
    return CUSPARSE_STATUS_SUCCESS;
}

static const char *status_text(cusparseStatus_t status, bool is_name) {
#define ROW(name, text) [CUSPARSE_STATUS_##name] = {text, "CUSPARSE_STATUS_" #name}
    static const char *const texts[][2] = {
        ROW(SUCCESS, "success"),
        ROW(NOT_INITIALIZED, "initialization error"),
        ROW(ALLOC_FAILED, "out of memory"),
        ROW(INVALID_VALUE, "invalid value"),
        ROW(ARCH_MISMATCH, "architecture mismatch"),
        ROW(MAPPING_ERROR, "texture memory mapping error"),
        ROW(EXECUTION_FAILED, "kernel launch failure"),
        ROW(INTERNAL_ERROR, "internal error"),
        ROW(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"),
        ROW(ZERO_PIVOT, "zero pivot"),
        ROW(NOT_SUPPORTED, "operation not supported"),
        ROW(INSUFFICIENT_RESOURCES, "insufficient resources"),
    };
#undef ROW
    return (unsigned)status < sizeof texts / sizeof *texts ? texts[status][is_name]
                                                           : "unrecognized error code";
}

EXPORTED const char *cusparseGetErrorName(cusparseStatus_t status) {
    return status_text(status, true);
}

EXPORTED const char *cusparseGetErrorString(cusparseStatus_t status) {
    return status_text(status, false);
}

struct cusparseMatDescr {
    Tag tag;
    int Type, FillMode, DiagType, IndexBase; // as the functions spell them
};

EXPORTED cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *descrA) {
    NativeCall call = THIS_CALL;
    REQUIRE_POINTER(descrA);
    *descrA = object_create(&(struct cusparseMatDescr){.tag = TAG_PROPERTIES}, sizeof **descrA);
    return CUSPARSE_STATUS_SUCCESS;
}

EXPORTED cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t descrA) {
    return object_destroy(THIS_CALL, descrA, TAG_PROPERTIES);
}

#define PROPERTY(name, Enum, last)                                                          \
    EXPORTED cusparseStatus_t cusparseSetMat##name(cusparseMatDescr_t descrA, Enum value) { \
        NativeCall call = THIS_CALL;                                                        \
        REQUIRE_OR(CUSPARSE_STATUS_NOT_INITIALIZED, descrA, "descrA is null");              \
        REQUIRE((unsigned)value <= last, "%d is not a %s", value, #Enum);                   \
        descrA->name = value;                                                               \
        return CUSPARSE_STATUS_SUCCESS;                                                     \
    }                                                                                       \
    EXPORTED Enum cusparseGetMat##name(cusparseMatDescr_t descrA) {                         \
        return (Enum)(descrA ? descrA->name : -1);                                          \
    }

PROPERTY(Type, cusparseMatrixType_t, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
PROPERTY(FillMode, cusparseFillMode_t, CUSPARSE_FILL_MODE_UPPER)
PROPERTY(DiagType, cusparseDiagType_t, CUSPARSE_DIAG_TYPE_UNIT)
PROPERTY(IndexBase, cusparseIndexBase_t, CUSPARSE_INDEX_BASE_ONE)
