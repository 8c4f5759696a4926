// A benchmark is one file that is read by three compilers: CUDA's, which takes all of it; a C++
// compiler, which makes an OpenCL host of its HOST part; and, when that runs, OpenCL's, which takes
// its KERNELS part. Kernels are written in what CUDA and OpenCL C have in common, under CUDA's
// names.
#if defined(__OPENCL_VERSION__)
#define KERNELS
#include "opencl_c.h"
#elif defined(__CUDACC__)
#define KERNELS
#define HOST
#include "on_cuda.h"

#include "host.h"
#else
#define HOST
#include "on_opencl.h"

#include "host.h"
#endif
