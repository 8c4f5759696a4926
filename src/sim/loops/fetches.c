// A gang's fetches from one texture, and the addresses of its accesses to one surface. A lane that
// cannot be served at once makes the call of a single thread, which may fail the launch.
#include "sim/loops/crew.h"
#include "sim/ops/fetch.h"

// Null if there is a problem. A fault in reading it is then laid to the first lane.
static const Texture *find(CusimGangDesk *desk, uint32_t active, uint32_t how, uint64_t handle) {
    const Texture *texture = texture_find(handle);
    desk->access_address = (uint32_t)__builtin_ctz(active);
    desk->access_step = CUSIM_GANG_BY_ONE_LANE;
    return fetch_problem(crew_of(desk)->block->runner->launch->device, texture, how) ? NULL
                                                                                     : texture;
}

void cusim_abi_gang_fetch(CusimGangDesk *desk, uint32_t active, const CusimSite *site, uint32_t how,
                          uint64_t handle) {
    const Texture *texture = find(desk, active, how, handle);
    CusimGangFetch *fetch = &desk->fetch;
    if (texture && sampler_fetch_for_gang(texture, how, fetch, active))
        return;
    for (; active; active &= active - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(active), operands[CUSIM_FETCH_OPERANDS],
                 elements[4];
        for (unsigned i = 0; i < CUSIM_FETCH_OPERANDS; i++)
            operands[i] = fetch->operands[i][lane];
        cusim_abi_gang_enter(desk, lane);
        sampler_fetch(fetch_require(site, handle, how), how, operands, NULL, elements);
        for (unsigned i = 0; i < 4; i++)
            fetch->elements[i][lane] = elements[i];
    }
}

void cusim_abi_gang_surface(CusimGangDesk *desk, uint32_t active, const CusimSite *site,
                            uint32_t how, uint64_t handle) {
    const Texture *surface = find(desk, active, how, handle);
    for (; active; active &= active - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(active), x = desk->fetch.operands[FETCH_X][lane];
        uint32_t y = desk->fetch.operands[FETCH_Y][lane],
                 slice = desk->fetch.operands[FETCH_Z][lane];
        void *address =
            surface ? surface_address(&surface->texels, CUSIM_FETCH_DETAIL(how), x, y, slice)
                    : NULL;
        if (UNLIKELY(!address)) {
            cusim_abi_gang_enter(desk, lane);
            address = cusim_abi_surface(site, how, handle, x, y, slice);
        }
        desk->values[lane] = (uintptr_t)address;
    }
}
