// Executing plans.
#include "libs/cufft/plan.h"

static cufftResult submit(NativeCall call, const Plan *plan, void *in, void *out, int direction) {
    const Shape *shape = &plan->shape;
    bool from_real = type_parts(shape->in.type) == 1, to_real = type_parts(shape->out.type) == 1;
    if (!in || !out)
        return REJECT(call, CUFFT_INVALID_VALUE, "%s is null", in ? "odata" : "idata");
    size_t alignment = type_size(from_real ? shape->out.type : shape->in.type);
    if (((uintptr_t)in | (uintptr_t)out) & (alignment - 1))
        return REJECT(call, CUFFT_INVALID_VALUE,
                      "%s is not aligned to a complex element, of %zu bytes",
                      (uintptr_t)in & (alignment - 1) ? "idata" : "odata", alignment);
    if (!from_real && !to_real && direction != CUFFT_FORWARD && direction != CUFFT_INVERSE)
        return REJECT(call, CUFFT_INVALID_VALUE,
                      "direction is %d, and not CUFFT_FORWARD or CUFFT_INVERSE", direction);
    if (plan->needs_work_area && !plan->work_area && shape->work_size)
        return REJECT(call, CUFFT_NO_WORKSPACE,
                      "automatic allocation is off, and the plan has been given no work area");

    Transform transform = {.rank = shape->rank,
                           .is_inverse = to_real || (!from_real && direction == CUFFT_INVERSE),
                           .in = shape->in,
                           .out = shape->out,
                           .work_area = plan->work_area,
                           .work_size = plan->work_area ? shape->work_size : 0};
    transform.in.start = in;
    transform.out.start = out;
    if (in == out && shape->is_basic && (from_real || to_real)) {
        Array *real = from_real ? &transform.in : &transform.out;
        array_pack(real, shape->rank, 2 * (real->count[shape->rank] / 2 + 1));
    }
    call.device = plan->device;
    return runtime.native_submit(call, plan->stream, false, transform_run, &transform,
                                 sizeof transform)
               ? CUFFT_EXEC_FAILED
               : CUFFT_SUCCESS;
}

EXPORTED cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction) {
    const Plan *found = plan_find(THIS_CALL, plan, true);
    return found ? submit(THIS_CALL, found, input, output, direction) : CUFFT_INVALID_PLAN;
}

static cufftResult execute(NativeCall call, cufftHandle handle, cudaDataType in_type, void *in,
                           cudaDataType out_type, void *out, int direction) {
    const Plan *plan = plan_find(call, handle, true);
    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (plan->shape.in.type != in_type || plan->shape.out.type != out_type)
        return REJECT(call, CUFFT_INVALID_VALUE, "the plan is for another type of transform");
    return submit(call, plan, in, out, direction);
}

EXPORTED cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *in, cufftComplex *out,
                                  int direction) {
    return execute(THIS_CALL, plan, CUDA_C_32F, in, CUDA_C_32F, out, direction);
}

EXPORTED cufftResult cufftExecR2C(cufftHandle plan, cufftReal *in, cufftComplex *out) {
    return execute(THIS_CALL, plan, CUDA_R_32F, in, CUDA_C_32F, out, CUFFT_FORWARD);
}

EXPORTED cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *in, cufftReal *out) {
    return execute(THIS_CALL, plan, CUDA_C_32F, in, CUDA_R_32F, out, CUFFT_INVERSE);
}

EXPORTED cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleComplex *out,
                                  int direction) {
    return execute(THIS_CALL, plan, CUDA_C_64F, in, CUDA_C_64F, out, direction);
}

EXPORTED cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *in, cufftDoubleComplex *out) {
    return execute(THIS_CALL, plan, CUDA_R_64F, in, CUDA_C_64F, out, CUFFT_FORWARD);
}

EXPORTED cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleReal *out) {
    return execute(THIS_CALL, plan, CUDA_C_64F, in, CUDA_R_64F, out, CUFFT_INVERSE);
}
