#include "cudart/range.h"

#include "base/pages.h"
#include "sim/memory/virtual.h"

#include <errno.h>
#include <sys/mman.h>

// Linux has had these since 5.14, but older C libraries lack the names.
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

enum cudaMemoryType memory_type(MemoryKind kind) {
    switch (kind) {
    case MEMORY_MANAGED:
    case MEMORY_MANAGED_VARIABLE:
        return cudaMemoryTypeManaged;
    case MEMORY_PINNED:
    case MEMORY_REGISTERED:
        return cudaMemoryTypeHost;
    default:
        return cudaMemoryTypeDevice;
    }
}

// Fails if the pages' protection forbids the access. It costs little, since the copy that follows
// would fault the same pages in.
static bool pages_populate(const void *start, size_t size, Access access) {
    Pages pages = pages_around(start, size);
    int advice = access == ACCESS_WRITE ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    return madvise(pages.start, pages.size, advice) == 0;
}

// A system that cannot populate fails even on the stack.
bool range_protection_is_visible(void) {
    char on_stack = 0;
    return pages_populate(&on_stack, 1, ACCESS_WRITE);
}

bool range_is_accessible(const void *start, size_t size, Access access) {
    int saved_errno = errno;
    bool accessible = start && size <= PTRDIFF_MAX && pages_are_mapped((char *)start, size) &&
                      (pages_populate(start, size, access) || !range_protection_is_visible());
    errno = saved_errno;
    return accessible;
}

static bool allocation_holds(const Allocation *allocation, const char *start, size_t size) {
    return size <= allocation->size - (size_t)(start - allocation->base);
}

bool range_find(const void *start, size_t size, Allocation *found) {
    return memory_find(start, found) && allocation_holds(found, start, size);
}

bool range_is_managed(const void *start, size_t size) {
    Allocation found;
    if (device_options()->pageable_memory && !memory_is_reserved(start))
        return size && range_is_accessible(start, size, ACCESS_READ);
    return size && range_find(start, size, &found) &&
           memory_type(found.kind) == cudaMemoryTypeManaged;
}

bool range_classify(const void *start, size_t size, Access access, enum cudaMemoryType *type) {
    Allocation found;
    if (!memory_find(start, &found)) {
        *type = cudaMemoryTypeUnregistered;
        return !memory_is_reserved(start) && range_is_accessible(start, size, access);
    }
    *type = memory_type(found.kind);
    // The host may not use what a kernel allocated.
    if (found.kind == MEMORY_HEAP || !allocation_holds(&found, start, size))
        return false;
    int protection;
    if (found.kind == MEMORY_MAPPED && access == ACCESS_WRITE)
        return !virtual_protection(start, size, &protection) && (protection & PROT_WRITE);
    // The program may have unmapped what it registered, and a constant may be in a read-only page.
    bool adopted = found.kind == MEMORY_REGISTERED ||
                   (found.kind == MEMORY_VARIABLE && !memory_is_reserved(start));
    return !adopted || range_is_accessible(start, size, access);
}

cudaError_t location_check(struct cudaMemLocation location) {
    switch (location.type) {
    case cudaMemLocationTypeDevice:
        return api_check_device(location.id, true);
    case cudaMemLocationTypeHostNuma:
        return location.id >= 0 ? cudaSuccess : cudaErrorInvalidValue;
    case cudaMemLocationTypeHost:
    case cudaMemLocationTypeHostNumaCurrent:
        return cudaSuccess;
    default:
        return cudaErrorInvalidValue;
    }
}
