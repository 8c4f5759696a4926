// Captured calls of the libraries do nothing until the graph runs, and then run each time.
#include "common.cuh"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

static void libraries() {
    struct Data {
        cufftComplex signal[2] = {{1, 0}, {2, 0}};
        float x[2] = {1, 2}, y[2] = {}, values[2] = {3, 5}, random[2] = {};
        int offsets[3] = {0, 1, 2}, columns[2] = {1, 0};
    } *data;
    OK(cudaMallocManaged(&data, sizeof *data));
    *data = Data();
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cufftHandle plan;
    curandGenerator_t generator;
    REQUIRE(!cublasCreate(&blas) && !cusparseCreate(&sparse) &&
            !cufftPlan1d(&plan, 2, CUFFT_C2C, 1));
    REQUIRE(!curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    REQUIRE(!cusparseCreateCsr(&a, 2, 2, 2, data->offsets, data->columns, data->values,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_32F));
    REQUIRE(!cusparseCreateDnVec(&x, 2, data->x, CUDA_R_32F) &&
            !cusparseCreateDnVec(&y, 2, data->y, CUDA_R_32F));
    float two = 2, one = 1, sum;
    void *buffer = zeroed(1024);
    cudaGraphExec_t exec = instantiate(capture([&](cudaStream_t stream) {
        REQUIRE(!cublasSetStream(blas, stream) && !cusparseSetStream(sparse, stream));
        REQUIRE(!cufftSetStream(plan, stream) && !curandSetStream(generator, stream));
        REQUIRE(!cublasSscal(blas, 2, &two, data->x, 1));
        REQUIRE(!cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &one, y,
                              CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
        REQUIRE(!cufftExecC2C(plan, data->signal, data->signal, CUFFT_FORWARD));
        REQUIRE(!curandGenerateUniform(generator, data->random, 2));
    }));
    two = 100; // the host's scalars were read at the capture
    OK(cudaDeviceSynchronize());
    REQUIRE(data->x[0] == 1 && data->random[0] == 0);
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaDeviceSynchronize());
    float first = data->random[0];
    REQUIRE(!curandDestroyGenerator(generator)); // the graph keeps what it needs
    OK(cudaGraphLaunch(exec, 0));
    OK(cudaDeviceSynchronize());
    REQUIRE(data->x[1] == 8 && data->y[0] == 36 && data->y[1] == 30);
    REQUIRE(data->signal[0].x == 2 && data->signal[1].x == 4);
    REQUIRE(first > 0 && data->random[0] > 0 && data->random[0] != first);

    // A result in the host's memory needs a wait.
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REQUIRE(!cublasSetStream(blas, stream));
    REQUIRE(cublasSasum(blas, 2, data->x, 1, &sum) == CUBLAS_STATUS_EXECUTION_FAILED);
    FAILS(StreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
}

int main(int argc, char **argv) {
    CASE(libraries)
}
