/* The runtime API's constants and types. Names, values and layouts are those of CUDA 13.0. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include "host_defines.h"
#include "vector_types.h"

#include <limits.h>
#include <stddef.h>

enum cudaError {
#define __CUSIM_ERROR(name, value, text) name = value,
#include "cusim_host/errors.def"
#undef __CUSIM_ERROR
};
typedef enum cudaError cudaError_t;

#include "cusim_host/array_types.h"
#include "cusim_host/device_description.h"
#include "cusim_host/graph_types.h"
#include "cusim_host/launch_types.h"
#include "cusim_host/loading_types.h"
#include "cusim_host/memory_types.h"
#include "cusim_host/stream_types.h"
#include "cusim_host/unsupported_types.h"

#endif
