// cuSPARSE's handle and descriptors. Queued work has copies, so they may be destroyed at any time.
#ifndef CUSIM_LIBS_CUSPARSE_DESCRIPTORS_H
#define CUSIM_LIBS_CUSPARSE_DESCRIPTORS_H

#include "cusparse.h"
#include "libs/elements.h"
#include "libs/library.h"

// Each object starts with one, which destroying it clears.
typedef enum Tag { TAG_HANDLE = 0x53700001, TAG_SPARSE, TAG_VECTOR, TAG_DENSE, TAG_PROPERTIES } Tag;

struct cusparseContext {
    Tag tag;
    const Device *device;
    cudaStream_t stream;
    cusparsePointerMode_t pointer_mode;
};

typedef struct cusparseSpMatDescr {
    Tag tag;
    cusparseFormat_t format;
    int64_t rows, cols, nnz;
    // `outer` has the offsets, or COO's rows; `inner` has the other index of each value.
    void *outer, *inner, *values;
    cusparseIndexType_t index_type;
    cusparseIndexBase_t base;
    cudaDataType type;
    int batches;
    int64_t outer_batch_step, batch_step;
    int attributes[CUSPARSE_SPMAT_DIAG_TYPE + 1];
} Sparse;

typedef struct cusparseDnMatDescr {
    Tag tag;
    int64_t rows, cols, ld;
    void *values;
    cudaDataType type;
    cusparseOrder_t order;
    int batches;
    int64_t batch_step;
} Dense;

struct cusparseDnVecDescr {
    Dense column;
};

static inline size_t index_size(cusparseIndexType_t type) {
    return (size_t)1 << type;
}

// How many elements `outer` has.
static inline int64_t sparse_outer_count(const Sparse *matrix) {
    return matrix->format == CUSPARSE_FORMAT_COO   ? matrix->nnz
           : matrix->format == CUSPARSE_FORMAT_CSR ? matrix->rows + 1
                                                   : matrix->cols + 1;
}

// These return from a function that has a NativeCall `call`, unless the arguments are as they say.
#define REQUIRE_OR(status, condition, ...)            \
    do {                                              \
        if (!(condition)) {                           \
            runtime.native_reject(call, __VA_ARGS__); \
            return status;                            \
        }                                             \
    } while (0)
#define REQUIRE(...) REQUIRE_OR(CUSPARSE_STATUS_INVALID_VALUE, __VA_ARGS__)
#define REQUIRE_POINTER(pointer) REQUIRE(pointer, "%s is null", #pointer)
#define REQUIRE_LIVE(object, tag)                        \
    REQUIRE((object) && *(const Tag *)(object) == (tag), \
            "%s was never created, or has been destroyed", #object)

// A copy on the heap.
void *object_create(const void *initial, size_t size);
cusparseStatus_t object_destroy(NativeCall call, const void *object, Tag tag);

#endif
