// What kernels do with texture and surface objects.
#ifndef CUSIM_SIM_OPS_FETCH_H
#define CUSIM_SIM_OPS_FETCH_H

#include "sim/kernel/thread.h"
#include "sim/ops/sampler.h"

// What is wrong with using the object that a handle led to, if any, for that fetch or surface
// access. It completes "calls tex2D with", and is null if nothing is.
const char *fetch_problem(const Device *device, const Texture *texture, uint32_t how);

// The calling thread's object. It fails the launch if there is a problem.
const Texture *fetch_require(const CusimSite *site, uint64_t handle, uint32_t how);

static inline CusimTexel texel_of(const uint32_t *elements) {
    return (CusimTexel){elements[0] | (uint64_t)elements[1] << 32,
                        elements[2] | (uint64_t)elements[3] << 32};
}

// The address of an access to a surface, or null unless it is aligned and within bounds. A surface
// has layers or a depth, but never both.
static inline char *surface_address(const Texels *texels, uint32_t size, uint32_t x, uint32_t y,
                                    uint32_t slice) {
    bool fits = !(x & (size - 1)) && (size_t)x + size <= texels->row_pitch && y < texels->size[1] &&
                slice < texels->size[2] * texels->layers;
    return fits ? texels->start + ((size_t)slice * texels->size[1] + y) * texels->row_pitch + x
                : NULL;
}

#endif
