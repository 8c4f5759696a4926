// Zeroed memory from the system, between inaccessible guards. Pages cost nothing until touched.
#ifndef CUSIM_BASE_PAGES_H
#define CUSIM_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

// Sizes and guards are multiples of this, the largest page size of a supported system.
enum { PAGE_GRANULE = 64 << 10 };

static inline size_t round_up(size_t value, size_t step) {
    return (value + step - 1) / step * step;
}

// The whole pages that hold a range, whose address may be anything.
typedef struct Pages {
    char *start;
    size_t size;
} Pages;

Pages pages_around(const void *start, size_t size);

// Null if the system refuses.
char *pages_map(size_t size, size_t guard);
void pages_unmap(char *base, size_t size, size_t guard);

// Gives the memory back but keeps its addresses, which then fault.
void pages_seal(char *base, size_t size);

bool pages_are_mapped(char *start, size_t size);

bool bytes_are_zero(const char *bytes, size_t size);

#endif
