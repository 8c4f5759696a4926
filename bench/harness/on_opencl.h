// The host's side of on_cuda.h, for the first device of the first OpenCL platform.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define __host__
#define __device__

#define LAUNCH(kernel, grid, block, ...)               \
    do {                                               \
        static cl_kernel found = find_kernel(#kernel); \
        launch(found, grid, block, ##__VA_ARGS__);     \
    } while (0)

template <typename T> using Memory = cl_mem;

struct dim3 {
    size_t x, y;
    dim3(size_t x, size_t y = 1) : x(x), y(y) {}
};

inline void check(cl_int error) {
    if (error != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", error);
        exit(2);
    }
}

struct OpenCl {
    cl_context context;
    cl_command_queue queue;
    cl_program program;

    OpenCl() {
        cl_platform_id platform;
        cl_device_id device;
        cl_int error;
        check(clGetPlatformIDs(1, &platform, nullptr));
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
        check(error);
        queue = clCreateCommandQueue(context, device, 0, &error);
        check(error);
        // So the benchmark must be compiled by its absolute path.
        const char *source = "#include \"" __BASE_FILE__ "\"\n";
        program = clCreateProgramWithSource(context, 1, &source, nullptr, &error);
        check(error);
        error = clBuildProgram(program, 1, &device, "-w", nullptr, nullptr);
        if (error != CL_SUCCESS) {
            static char log[65536];
            clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
            fputs(log, stderr);
        }
        check(error);
    }
};

inline const OpenCl &opencl() {
    static OpenCl only;
    return only;
}

inline cl_kernel find_kernel(const char *name) {
    cl_int error;
    cl_kernel kernel = clCreateKernel(opencl().program, name, &error);
    check(error);
    return kernel;
}

// OpenCL converts nothing: each argument must have its parameter's type.
template <typename... Arguments>
void launch(cl_kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
    cl_uint index = 0;
    (check(clSetKernelArg(kernel, index++, sizeof arguments, &arguments)), ...);
    size_t local[] = {block.x, block.y}, global[] = {grid.x * block.x, grid.y * block.y};
    check(clEnqueueNDRangeKernel(opencl().queue, kernel, global[1] > 1 ? 2 : 1, nullptr, global,
                                 local, 0, nullptr, nullptr));
}

template <typename T> Memory<T> device_allocate(size_t count) {
    cl_int error;
    cl_mem memory = clCreateBuffer(opencl().context, 0, count * sizeof(T), nullptr, &error);
    check(error);
    return memory;
}

inline void device_free(cl_mem memory) {
    check(clReleaseMemObject(memory));
}

inline void device_write(cl_mem memory, const void *host, size_t bytes) {
    check(clEnqueueWriteBuffer(opencl().queue, memory, true, 0, bytes, host, 0, nullptr, nullptr));
}

inline void device_read(cl_mem memory, void *host, size_t bytes) {
    check(clEnqueueReadBuffer(opencl().queue, memory, true, 0, bytes, host, 0, nullptr, nullptr));
}

inline void device_finish() {
    check(clFinish(opencl().queue));
}
