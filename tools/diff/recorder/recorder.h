// The recorder lives in the program under test. The linker's --wrap sends it each call into the
// CUDA runtime, and it writes a trace: the call's error code, and for a launch, every page of
// device memory that has changed, both before the kernel and after it. It waits for each kernel,
// so launches take effect in the order in which the host made them, whatever their streams.
// The launch of a graph counts as one.
//
// It is one translation unit, for_nvcc.c or for_cusim.c, so that it adds no names to the program.
// Those two hold all that differs between the sides.
#ifndef CUSIM_DIFF_RECORDER_H
#define CUSIM_DIFF_RECORDER_H

#include "trace_format.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

#ifndef PRIVATE
#define PRIVATE
#endif

#define WEAK __attribute__((weak))

typedef enum CallKind {
    CALL_ACTS,
    CALL_WRITES, // to device memory
    CALL_ASKS,   // so cusim's headers and NVIDIA's may make different numbers of them
    CALL_POLLS,  // the same, and "not ready" only tells the time
    CALL_LAUNCHES,
} CallKind;

typedef struct Buffer Buffer;

typedef struct Call {
    const char *name;
    CallKind kind;
    const void *site;
    bool is_per_thread; // so that a null stream is the thread's own
    uint32_t allocated; // a buffer's number, or 0
    Buffer *leaving;    // what it is about to free
} Call;

// ---- writer.c. All but the first four need the lock. ----

PRIVATE _Noreturn void recorder_fail(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
PRIVATE void *recorder_resize(void *memory, size_t size);
PRIVATE void recorder_lock(void);
PRIVATE void recorder_unlock(void);

PRIVATE void trace_create(const char *path);
PRIVATE bool trace_is_open(void);
PRIVATE void trace_abandon(void);
PRIVATE void trace_finish(int exit_status);

PRIVATE void record_begin(RecordKind kind);
PRIVATE void record_bytes(const void *bytes, size_t size);
PRIVATE void record_u32(uint32_t value);
PRIVATE void record_u64(uint64_t value);
PRIVATE void record_text(const char *text);
PRIVATE void record_sized(const void *bytes, size_t size);
PRIVATE void record_end(void);
PRIVATE void record_fact(const char *name, const char *value);

// ---- buffers.c. All need the lock. ----

// Returns its number. `name` is a variable's.
PRIVATE uint32_t buffer_add(BufferKind kind, void *base, size_t size, const char *name,
                            bool host_can_read);
PRIVATE Buffer *buffer_find(const void *base);
// `owner` is what the program will free: the array, or the mipmapped one that it is a level of.
PRIVATE uint32_t buffer_add_array(void *owner, cudaArray_t array);
PRIVATE Buffer *buffer_find_array(const void *owner);
// A buffer that is hidden is not read, since another thread may be freeing it.
PRIVATE void buffer_hide(Buffer *buffer, bool hidden);
PRIVATE void buffer_remove(Buffer *buffer);
PRIVATE void buffers_remove_all(void);
// Unless `everything`, only those that are new or that the host can write directly.
PRIVATE void buffers_record_changes(bool everything);

// ---- calls.c ----

// False if this call is to pass unrecorded: it is the recorder's own, or nothing is recording.
PRIVATE bool call_enter(void);
PRIVATE cudaError_t call_leave(const Call *call, cudaError_t error);
// The lock is held from one to the other.
PRIVATE void launch_begin(const Call *call, const void *kernel, dim3 grid, dim3 block,
                          size_t shared_bytes, void **arguments);
PRIVATE void launch_end(const Call *call, cudaError_t error);

// Keeps a failure of the recorder's own out of the program's last error.
PRIVATE void own_call_begin(void);
PRIVATE cudaError_t own_call_end(cudaError_t error);
#define OWN(call) (own_call_begin(), own_call_end(call))

// ---- Each side's own ----

PRIVATE const char *side_name(void);
PRIVATE void side_start(void);       // before main
PRIVATE void side_meet_device(void); // at the first call
PRIVATE void side_finish(void);
// Of a launch or a wait for the device. It ends a recording that would be worthless.
PRIVATE void side_review_error(cudaError_t error);
// Adds those that are not buffers yet. After a reset of the device, that is all of them.
PRIVATE void side_add_variables(bool after_reset);
PRIVATE const char *side_kernel_name(const void *kernel);
PRIVATE void side_note_handle(const void *handle, const void *kernel);
PRIVATE void side_record_place(const void *site, const void *kernel);
PRIVATE void side_record_arguments(const void *kernel, void **arguments);
PRIVATE void side_record_node(const void *kernel, void **arguments);

// The reference records `value`, its own answer. cusim's side gives the reference's, if it has it.
PRIVATE int64_t side_answer(Question question, const void *kernel, uint64_t a, uint64_t b,
                            int64_t value);
PRIVATE void side_adjust_properties(void *properties);

#endif
