// A copy of a box, in each API's words.
#ifndef CUSIM_DRIVER_TRANSFER_H
#define CUSIM_DRIVER_TRANSFER_H

#include "driver/call.h"

Outcome copy_to_runtime(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *converted);
CUDA_MEMCPY3D copy_from_runtime(const struct cudaMemcpy3DParms *copy);

#endif
