#include "base/pages.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

char *pages_map(size_t size, size_t guard) {
    char *start = mmap(NULL, size + 2 * guard, PROT_NONE, FLAGS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    char *base = start + guard;
    if (mprotect(base, size, PROT_READ | PROT_WRITE) != 0) {
        pages_unmap(base, size, guard);
        return NULL;
    }
    return base;
}

void pages_unmap(char *base, size_t size, size_t guard) {
    munmap(base - guard, size + 2 * guard);
}

void pages_seal(char *base, size_t size) {
    madvise(base, size, MADV_DONTNEED);
    mprotect(base, size, PROT_NONE);
}

Pages pages_around(const void *start, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)start % page;
    size_t length = size < PTRDIFF_MAX ? lead + size : PTRDIFF_MAX;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): arithmetic on a stray pointer is undefined
    return (Pages){(char *)((uintptr_t)start - lead), round_up(length, page)};
}

bool pages_are_mapped(char *start, size_t size) {
    Pages pages = pages_around(start, size);
    return msync(pages.start, pages.size, MS_ASYNC) == 0;
}

bool bytes_are_zero(const char *bytes, size_t size) {
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}
