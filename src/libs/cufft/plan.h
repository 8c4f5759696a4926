// Plans. One is only a description, which each execution copies.
#ifndef CUSIM_LIBS_CUFFT_PLAN_H
#define CUSIM_LIBS_CUFFT_PLAN_H

#include "cufftXt.h"
#include "libs/cufft/transform.h"
#include "libs/library.h"

typedef struct Shape {
    int rank; // 0 until the plan is made
    Array in, out;
    bool is_basic; // its real array, if any, is padded when the transform is in place
    size_t work_size;
} Shape;

typedef struct Plan {
    Shape shape;
    const Device *device;
    cudaStream_t stream;
    bool needs_work_area;
    void *work_area;
    long long properties[NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS + 1];
} Plan;

// Null, and reported, if the handle names no plan, or one that is not made though it must be.
Plan *plan_find(NativeCall call, cufftHandle handle, bool must_be_made);

// Sets the steps of the basic layout, with `line` elements from one innermost line to the next.
void array_pack(Array *array, int rank, size_t line);

#define REJECT(call, result, ...) (runtime.native_reject(call, __VA_ARGS__), result)

#endif
