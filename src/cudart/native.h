// How cuBLAS and the other libraries put work in a stream. The work is host code, which runs
// natively even in a checked run, so it must declare each piece of memory before it touches it.
// It does that as it runs, since some addresses and sizes are themselves in device memory.
#ifndef CUSIM_CUDART_NATIVE_H
#define CUSIM_CUDART_NATIVE_H

#include "cudart/api.h"
#include "sim/queue/operand.h"

#include <pthread.h>

// A call that the program has made into a library.
typedef struct NativeCall {
    const char *name;     // a literal
    const void *caller;   // a return address
    const Device *device; // of its handle, if that is tied to one
} NativeCall;

// Queues `work` with a copy of its arguments. With `waits` it returns once that has run, so the
// arguments may point to the host's memory, for results. The device's fault is an error too.
cudaError_t native_submit(NativeCall call, cudaStream_t stream, bool waits,
                          void (*work)(const void *arguments), const void *arguments, size_t size);

// Of the call that made a command, or null if no library did.
const char *native_name(const Command *command);

// Under the checker, reports an argument for which the call is about to fail.
void native_reject(NativeCall call, const char *format, ...) PRINTF_LIKE(2);

// Ends the process with EXIT_UNSUPPORTED. `feature` may be null, if it is the call as a whole.
_Noreturn void native_refuse(NativeCall call, const char *feature);

// cuBLAS and cuBLASLt are two libraries, which must agree on when the host's BLAS is in use.
typedef struct NativeBlasUse {
    pthread_mutex_t lock;
    int users, own_threads;
} NativeBlasUse;

NativeBlasUse *native_blas_use(void);

// The rest are for work that is running, on its own thread.

// Where the work may touch `operand->start`. If a kernel could not use the operand, this calls
// native_fail. An empty one is never judged.
void *native_reach(const Operand *operand);

// Reports an error, and leaves the work by a jump. Unless the run is checked, the device faults.
_Noreturn void native_fail(Kind kind, const char *format, ...) PRINTF_LIKE(2);

// Zeroed memory that lasts until the work ends.
void *native_scratch(size_t count, size_t element);

// Runs the job for each index below `count`, on the workers. A job may touch what the work has
// reached, and call nothing of this file.
void native_share(void (*job)(const void *data, size_t index), const void *data, size_t count);
unsigned native_width(void); // how many jobs run at once

#endif
