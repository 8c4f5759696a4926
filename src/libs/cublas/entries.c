// The exported routines, each made from its row of cublas_calls.def.
#include "libs/cublas/handle.h"

typedef uint16_t __half, __nv_bfloat16;

#define TYPE_void TYPE_UNSAID
#define TYPE_int CUDA_R_32I
#define TYPE_int64_t CUDA_R_64I
#define TYPE___half CUDA_R_16F
#define TYPE___nv_bfloat16 CUDA_R_16BF
#define TYPE_float CUDA_R_32F
#define TYPE_double CUDA_R_64F
#define TYPE_cuComplex CUDA_C_32F
#define TYPE_cuDoubleComplex CUDA_C_64F

#define PARAMETER(kind, T, what) , __CUSIM_BLAS_TYPE##kind(T) what##kind

// NOLINTBEGIN(bugprone-macro-parentheses): these are members
#define TAKE(kind, T, what) TAKE##kind(call.what, what##kind, TYPE_##T);
#define TAKE_is(field, value, element) field = value
#define TAKE_in(field, value, element) field.start = value, field.type = element
#define TAKE_out TAKE_in
#define TAKE_ins(field, value, element) TAKE_in(field, value, element), field.is_list = true
#define TAKE_outs TAKE_ins
#define TAKE_ld(field, value, element) field.ld = value
#define TAKE_stride(field, value, element) field.stride = value
#define TAKE_type(field, value, element) field.type = value
// NOLINTEND(bugprone-macro-parentheses)

__attribute__((noinline)) static cublasStatus_t finish(Call *call, cublasHandle_t handle,
                                                       Plan *plan) {
    if (!handle)
        return handle_reject_null(call->origin);
    call->stream = handle->stream;
    call->origin.device = handle->device;
    call->scalars_are_on_device = handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    call->math = handle->math;
    return call_finish(call, plan);
}

#define __CUSIM_BLAS_CALL(name, symbol, plan, signature, Int, T, R)                        \
    EXPORTED cublasStatus_t entry_##symbol(                                                \
        cublasHandle_t signature(__CUSIM_BLAS_TYPE, Int, T, R)) __asm__(#symbol);          \
    cublasStatus_t entry_##symbol(cublasHandle_t handle signature(PARAMETER, Int, T, R)) { \
        Call call;                                                                         \
        call_begin(&call, (NativeCall){#name, .caller = __builtin_return_address(0)});     \
        signature(TAKE, Int, T, R) return finish(&call, handle, plan);                     \
    }
#include "cusim_host/cublas_calls.def"

#define __CUSIM_LACKING LACKING
#include "cusim_host/cublas_lacking.def"
