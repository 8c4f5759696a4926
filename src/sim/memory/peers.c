#include "sim/memory/peers.h"

#include "sim/memory/virtual.h"

#include <sys/mman.h>

bool peers_refuse(const Device *device, const void *address, bool writes, Allocation *found) {
    if (!devices_are_several() || !memory_find(address, found))
        return false;
    if (found->kind != MEMORY_MAPPED)
        return !(memory_viewers(address) & device_bit(device));
    int own, of_any;
    return virtual_protection_for(device, address, &own) == STATUS_OK &&
           virtual_protection(address, 1, &of_any) == STATUS_OK &&
           (of_any & ~own & (writes ? PROT_WRITE : PROT_READ));
}

void peers_explain(Finding *finding, const Device *device, const Allocation *allocation) {
    unsigned own = device->number, owner = allocation->device->number;
    if (allocation->kind == MEMORY_MAPPED)
        finding_add(finding, NULL,
                    "cuMemSetAccess has not given device %u that access to the mapping", own);
    else if (allocation->kind == MEMORY_DEVICE && allocation->flags != NO_POOL)
        finding_add(finding, NULL,
                    "it is from a pool of device %u, which cudaMemPoolSetAccess has not opened to "
                    "device %u",
                    owner, own);
    else
        finding_add(finding, NULL,
                    "it is on device %u; to use it, call cudaDeviceEnablePeerAccess(%u, 0) while "
                    "device %u is current",
                    owner, owner, own);
}

void peers_forget(const Device *device) {
    FOR_EACH_DEVICE(peer, devices_all() & ~device_bit(device)) {
        memory_open_to(device, NO_POOL, peer, false);
        memory_open_to(peer, NO_POOL, device, false);
    }
}
