// A shared object that the command has compiled, opened from memory.
#ifndef CUSIM_SIM_HOST_LIBRARY_H
#define CUSIM_SIM_HOST_LIBRARY_H

#include "sim/host/jit.h"

#include <stdbool.h>

typedef struct Library {
    void *handle;
    int descriptor;                        // of its file, or -1 if the cache has a copy
    const void *const *first, *const *end; // its records
} Library;

// Takes over the descriptor. If it fails, dlerror says why.
bool library_open(Library *library, const JitResult *result);

// Gives each symbol that it left undefined the address that `find` has for it, if that is not null.
void library_bind(const Library *library, const void *(*find)(const char *name, const void *data),
                  const void *data);

void library_close(const Library *library);

#endif
