// The vectors of sampler_lanes.h, once LANES and Offset, a signed type for bytes, are defined.
#ifndef CUSIM_SIM_OPS_SAMPLER_TYPES_H
#define CUSIM_SIM_OPS_SAMPLER_TYPES_H

#include "sim/kernel/thread.h"
#include "sim/ops/sampler.h"

#define LANES_OF(Type) Type __attribute__((vector_size(LANES * sizeof(Type))))

typedef LANES_OF(int32_t) Ints;
typedef LANES_OF(uint32_t) Words;
typedef LANES_OF(uint64_t) Longs;
typedef LANES_OF(float) Floats;
typedef LANES_OF(double) Doubles;
typedef LANES_OF(Offset) Offsets;

#endif
