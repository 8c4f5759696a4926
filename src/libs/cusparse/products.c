// cusparseSpMV and cusparseSpMM: their arguments, and the sizes of their buffers.
#include "libs/cusparse/multiply.h"

#include <inttypes.h>

// For the algorithms that NVIDIA's manual says need a buffer. It is not 0, so that a program which
// forgets the buffer or shares it between streams fails here too.
enum { BUFFER_SIZE = 256 };

typedef struct Algorithm {
    int spmv, spmm;
    bool is_for_coo, spmv_needs_buffer, spmm_needs_buffer;
} Algorithm;

// The first for a format is its default.
static const Algorithm ALGORITHMS[] = {
    {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG1, false, true, true},
    {CUSPARSE_SPMV_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG2, false, true, false},
    {-1, CUSPARSE_SPMM_CSR_ALG3, false, false, true},
    {CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMM_COO_ALG1, true, false, false},
    {CUSPARSE_SPMV_COO_ALG2, CUSPARSE_SPMM_COO_ALG2, true, true, true},
    {-1, CUSPARSE_SPMM_COO_ALG3, true, false, false},
    {-1, CUSPARSE_SPMM_COO_ALG4, true, false, false},
};

static const struct {
    cudaDataType a, b, c, compute;
    bool is_for_vectors_only;
} TYPES[] = {
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, false},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, false},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, false},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, false},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, false},
    {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, false},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, false},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, false},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, false},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, false},
    {CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F, false},
    {CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF, CUDA_C_32F, false},
    {CUDA_R_32F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, true},
    {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, true},
    {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, true},
};

// The arguments that the calls share.
typedef struct Request {
    NativeCall call;
    bool is_vector;
    cusparseHandle_t handle;
    cusparseOperation_t op_a, op_b;
    const void *alpha, *beta;
    const Sparse *a;
    const Dense *b, *c;
    cudaDataType compute;
    int algorithm;
} Request;

static bool has_types(const Request *request) {
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (TYPES[i].a == request->a->type && TYPES[i].b == request->b->type &&
            TYPES[i].c == request->c->type && TYPES[i].compute == request->compute)
            return request->is_vector || !TYPES[i].is_for_vectors_only;
    return false;
}

static const Algorithm *find_algorithm(const Request *request) {
    for (size_t i = 0; i < sizeof ALGORITHMS / sizeof *ALGORITHMS; i++) {
        int number = request->is_vector ? ALGORITHMS[i].spmv : ALGORITHMS[i].spmm;
        if (ALGORITHMS[i].is_for_coo == (request->a->format == CUSPARSE_FORMAT_COO) && number > 0 &&
            (!request->algorithm || request->algorithm == number))
            return &ALGORITHMS[i];
    }
    return NULL;
}

static Dense transposed(Dense matrix) {
    int64_t rows = matrix.rows;
    matrix.rows = matrix.cols;
    matrix.cols = rows;
    matrix.order = matrix.order == CUSPARSE_ORDER_ROW ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
    return matrix;
}

static cusparseStatus_t check_sizes(NativeCall call, const Product *product) {
    const Sparse *a = &product->a;
    const Dense *b = &product->b, *c = &product->c;
    int64_t rows = product->transposes_a ? a->cols : a->rows;
    int64_t cols = product->transposes_a ? a->rows : a->cols;
    bool fit = b->rows == cols && c->rows == rows && b->cols == c->cols;
#define BY "%" PRId64 " by %" PRId64
    if (c->tag == TAG_VECTOR)
        REQUIRE(fit, "op(matA) is " BY ", but vecX has %" PRId64 " elements and vecY %" PRId64,
                rows, cols, b->rows, c->rows);
    REQUIRE(fit, "op(matA) is " BY ", op(matB) " BY " and matC " BY, rows, cols, b->rows, b->cols,
            c->rows, c->cols);
#undef BY
    REQUIRE((a->batches == 1 || a->batches == c->batches) &&
                (b->batches == 1 || b->batches == c->batches),
            "the batch counts are %d, %d and %d", a->batches, b->batches, c->batches);
    REQUIRE(c->batches == 1 || c->batch_step, "matC has a batch stride of 0");
    return CUSPARSE_STATUS_SUCCESS;
}

static cusparseStatus_t describe(const Request *request, Product *product) {
    NativeCall call = request->call;
    cusparseHandle_t handle = request->handle;
    const void *matA = request->a, *alpha = request->alpha, *beta = request->beta;
    const void *vecX = request->b, *vecY = request->c, *matB = vecX, *matC = vecY;
    REQUIRE_LIVE(handle, TAG_HANDLE);
    REQUIRE_LIVE(matA, TAG_SPARSE);
    if (request->is_vector) {
        REQUIRE_LIVE(vecX, TAG_VECTOR);
        REQUIRE_LIVE(vecY, TAG_VECTOR);
    } else {
        REQUIRE_LIVE(matB, TAG_DENSE);
        REQUIRE_LIVE(matC, TAG_DENSE);
    }
    REQUIRE_POINTER(alpha);
    REQUIRE_POINTER(beta);
    REQUIRE((unsigned)request->op_a <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE &&
                (unsigned)request->op_b <= CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
            "an operation is not a cusparseOperation_t");
    REQUIRE_OR(CUSPARSE_STATUS_NOT_SUPPORTED, request->a->index_type != CUSPARSE_INDEX_16U,
               "matA has 16-bit indices");
    REQUIRE_OR(CUSPARSE_STATUS_NOT_SUPPORTED, has_types(request),
               "cuSPARSE has no product with those types of values and that computeType");
    const Algorithm *algorithm = find_algorithm(request);
    REQUIRE_OR(CUSPARSE_STATUS_NOT_SUPPORTED, algorithm, "alg is not one for the format of matA");
    bool needs_buffer =
        request->is_vector ? algorithm->spmv_needs_buffer : algorithm->spmm_needs_buffer;
    *product = (Product){
        .a = *request->a,
        .b = request->op_b ? transposed(*request->b) : *request->b,
        .c = *request->c,
        .transposes_a = request->op_a != CUSPARSE_OPERATION_NON_TRANSPOSE,
        .conjugates_a = request->op_a == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
        .conjugates_b = request->op_b == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE,
        .scalar_type = request->compute,
        .buffer_size = needs_buffer && request->a->nnz ? BUFFER_SIZE : 0,
    };
    return check_sizes(call, product);
}

static cusparseStatus_t give_buffer_size(Request request, size_t *bufferSize) {
    NativeCall call = request.call;
    REQUIRE_POINTER(bufferSize);
    Product product;
    cusparseStatus_t status = describe(&request, &product);
    if (!status)
        *bufferSize = product.buffer_size;
    return status;
}

static bool is_device_memory(const void *pointer) {
    Allocation found;
    return runtime.memory_find(pointer, &found) &&
           runtime.memory_type(found.kind) == cudaMemoryTypeDevice;
}

static cusparseStatus_t multiply(Request request, void *buffer) {
    NativeCall call = request.call;
    Product product;
    cusparseStatus_t status = describe(&request, &product);
    if (status || !product.c.rows || !product.c.cols)
        return status;
    product.buffer = buffer;
    if (request.handle->pointer_mode == CUSPARSE_POINTER_MODE_DEVICE) {
        product.device_alpha = request.alpha;
        product.device_beta = request.beta;
    } else {
        REQUIRE(!is_device_memory(request.alpha) && !is_device_memory(request.beta),
                "alpha or beta is in device memory, but the pointer mode is the host's");
        product.alpha = number_load(request.compute, request.alpha, 0);
        product.beta = number_load(request.compute, request.beta, 0);
    }
    call.device = request.handle->device;
    return runtime.native_submit(call, request.handle->stream, false, multiply_run, &product,
                                 sizeof product)
               ? CUSPARSE_STATUS_EXECUTION_FAILED
               : CUSPARSE_STATUS_SUCCESS;
}

// Preprocessing only saves time on a GPU, so it only checks the arguments here.
#define CALLS(name, request, ...)                                            \
    EXPORTED cusparseStatus_t name(__VA_ARGS__, void *buffer) {              \
        return multiply(request, buffer);                                    \
    }                                                                        \
    EXPORTED cusparseStatus_t name##_bufferSize(__VA_ARGS__, size_t *size) { \
        return give_buffer_size(request, size);                              \
    }                                                                        \
    EXPORTED cusparseStatus_t name##_preprocess(__VA_ARGS__, void *buffer) { \
        (void)buffer;                                                        \
        return give_buffer_size(request, &(size_t){0});                      \
    }

CALLS(cusparseSpMV,
      ((Request){THIS_CALL, true, handle, opA, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, beta, matA,
                 (const Dense *)vecX, (const Dense *)vecY, computeType, alg}),
      cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha, const Sparse *matA,
      cusparseConstDnVecDescr_t vecX, const void *beta, cusparseDnVecDescr_t vecY,
      cudaDataType computeType, cusparseSpMVAlg_t alg)
CALLS(cusparseSpMM,
      ((Request){THIS_CALL, false, handle, opA, opB, alpha, beta, matA, matB, matC, computeType,
                 alg}),
      cusparseHandle_t handle, cusparseOperation_t opA, cusparseOperation_t opB, const void *alpha,
      const Sparse *matA, const Dense *matB, const void *beta, Dense *matC,
      cudaDataType computeType, cusparseSpMMAlg_t alg)
