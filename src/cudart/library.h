// Code that the program loads while it runs. The driver API's modules are libraries too.
#ifndef CUSIM_CUDART_LIBRARY_H
#define CUSIM_CUDART_LIBRARY_H

#include "cudart/api.h"

// The options of one compilation. Those that tune machine code mean nothing here.
typedef struct JitOptions {
    unsigned count;
    enum cudaJitOption *names;
    void **values;
    bool are_valid;
    size_t log_capacities[2]; // of information and of errors; the values become what was written
    uint64_t began;
} JitOptions;

JitOptions jit_begin(unsigned count, enum cudaJitOption *names, void **values);

// Fills in the options that are results, and frees the log, which may be null. A program that gave
// no buffer for errors would learn only a code, so then the log is printed.
void jit_finish(const JitOptions *options, char *log);

// From `bytes`, or else from the file. A library has NO_CONTEXT for its owner.
cudaError_t library_load(cudaLibrary_t *handle, const void *bytes, const char *path,
                         const JitOptions *options, ContextId owner);
void library_unload_owned(ContextId owner);

// Null if no library has it.
cudaLibrary_t library_of_kernel(const void *stub);
ContextId library_owner(cudaLibrary_t handle);

// With a zero byte after it, for the caller to free. Null if it cannot be read.
void *library_read_file(const char *path, size_t *size);

#endif
