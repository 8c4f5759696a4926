#include "cudart/library.h"

#include "base/clock.h"
#include "cudart/function.h"
#include "sim/host/image.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

// A handle is never given out twice, so a stale one cannot name a new library.
enum { FIRST_HANDLE = 0x11b0000, HANDLE_STEP = 16 };

// The driver API has options that the runtime API does not name.
enum { JIT_GLOBAL_SYMBOL_COUNT = 19, JIT_OPTION_COUNT = 35 };

typedef struct Library {
    struct Library *next;
    cudaLibrary_t handle;
    ContextId owner;
    Image *image;
} Library;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Library *libraries;

// ---- Options ----

static void **jit_find(const JitOptions *options, unsigned name) {
    for (unsigned i = 0; options->are_valid && i < options->count; i++)
        if (options->names[i] == name)
            return &options->values[i];
    return NULL;
}

// A number stands in a pointer's place, and programs may leave its upper half unset.
static unsigned jit_number(const JitOptions *options, unsigned name) {
    void **value = jit_find(options, name);
    return value ? (unsigned)(uintptr_t)*value : 0;
}

JitOptions jit_begin(unsigned count, enum cudaJitOption *names, void **values) {
    JitOptions options = {count, names, values, !count || (names && values), .began = clock_now()};
    for (unsigned i = 0; options.are_valid && i < count; i++)
        options.are_valid = (unsigned)names[i] < JIT_OPTION_COUNT;
    if (jit_number(&options, JIT_GLOBAL_SYMBOL_COUNT))
        report_unsupported(CALLER, "binding device symbols to host addresses "
                                   "(CU_JIT_GLOBAL_SYMBOL_NAMES)");
    options.log_capacities[0] = jit_number(&options, cudaJitInfoLogBufferSizeBytes);
    options.log_capacities[1] = jit_number(&options, cudaJitErrorLogBufferSizeBytes);
    return options;
}

// The option that has the buffer's size follows the buffer's own.
static bool jit_write_log(const JitOptions *options, enum cudaJitOption name, size_t capacity,
                          const char *text) {
    void **buffer = jit_find(options, name);
    if (!buffer || !*buffer || !capacity)
        return false;
    snprintf(*buffer, capacity, "%s", text);
    uintptr_t written = strlen(*buffer);
    memcpy(jit_find(options, name + 1), &written, sizeof written);
    return true;
}

void jit_finish(const JitOptions *options, char *log) {
    void **time = jit_find(options, cudaJitWallTime);
    float milliseconds = (float)(clock_now() - options->began) / 1e6f;
    if (time)
        memcpy(time, &milliseconds, sizeof milliseconds);
    jit_write_log(options, cudaJitInfoLogBuffer, options->log_capacities[0], "");
    if (!jit_write_log(options, cudaJitErrorLogBuffer, options->log_capacities[1], log ?: "") &&
        log)
        fprintf(stderr, "%s\n", log);
    free(log);
}

// ---- Loading and unloading ----

void *library_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *bytes = NULL, piece[BUFSIZ];
    FILE *copy = report_unless_allocated(open_memstream(&bytes, size));
    for (size_t count; !feof(file) && !ferror(file);) {
        count = fread(piece, 1, sizeof piece, file);
        fwrite(piece, 1, count, copy);
    }
    bool failed = ferror(file) | ferror(copy);
    fclose(file);
    if (fclose(copy) == 0 && !failed)
        return bytes;
    free(bytes);
    return NULL;
}

cudaError_t library_load(cudaLibrary_t *handle, const void *bytes, const char *path,
                         const JitOptions *options, ContextId owner) {
    static uintptr_t last_handle = FIRST_HANDLE;
    cudaError_t error = api_check(handle && (bytes || path) && options->are_valid);
    if (error)
        return error;
    api_refuse_if_recorded("loading code at run time");
    ImagePart part = {bytes, 0, path};
    void *contents = bytes ? NULL : library_read_file(path, &part.size);
    if (!bytes && !contents)
        return cudaErrorFileNotFound;
    part.bytes = bytes ?: contents;
    Image *image;
    char *log = NULL;
    error = (cudaError_t)image_load_parts(&part, 1, &image, &log);
    free(contents);
    jit_finish(options, log);
    if (error)
        return error;
    Library *made = report_unless_allocated(malloc(sizeof *made));
    pthread_mutex_lock(&lock);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced
    *handle = (cudaLibrary_t)(last_handle += HANDLE_STEP);
    *made = (Library){libraries, *handle, owner, image};
    libraries = made;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static cudaError_t load_shared(cudaLibrary_t *library, const void *bytes, const char *path,
                               JitOptions options, const enum cudaLibraryOption *names,
                               unsigned count) {
    for (unsigned i = 0; i < count; i++)
        options.are_valid &= names && (unsigned)names[i] <= cudaLibraryBinaryIsPreserved;
    return api_return(library_load(library, bytes, path, &options, NO_CONTEXT));
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jitOptions, void **jitValues, unsigned jitCount,
                                enum cudaLibraryOption *options, void **values, unsigned count) {
    (void)values;
    return load_shared(library, code, NULL, jit_begin(jitCount, jitOptions, jitValues), options,
                       count);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    enum cudaJitOption *jitOptions, void **jitValues,
                                    unsigned jitCount, enum cudaLibraryOption *options,
                                    void **values, unsigned count) {
    (void)values;
    return load_shared(library, NULL, path, jit_begin(jitCount, jitOptions, jitValues), options,
                       count);
}

// The one with that handle, or else any with that owner. False if there is none.
static bool unload_one(cudaLibrary_t handle, ContextId owner) {
    pthread_mutex_lock(&lock);
    Library **link = &libraries;
    while (*link && (owner ? (*link)->owner != owner : (*link)->handle != handle))
        link = &(*link)->next;
    Library *found = *link;
    if (found)
        *link = found->next;
    pthread_mutex_unlock(&lock);
    if (!found)
        return false;
    for (size_t i = 0; i < image_kernel_count(found->image); i++)
        function_forget(image_kernel_at(found->image, i));
    image_unload(found->image);
    free(found);
    return true;
}

void library_unload_owned(ContextId owner) {
    while (unload_one(NULL, owner)) {
    }
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    return api_return(unload_one(library, NO_CONTEXT) ? cudaSuccess
                                                      : cudaErrorInvalidResourceHandle);
}

// ---- What a library holds ----

static cudaError_t image_of(cudaLibrary_t handle, bool arguments_are_valid, const Image **image) {
    pthread_mutex_lock(&lock);
    const Library *found = libraries;
    while (found && found->handle != handle)
        found = found->next;
    *image = found ? found->image : NULL;
    pthread_mutex_unlock(&lock);
    return !*image               ? cudaErrorInvalidResourceHandle
           : arguments_are_valid ? cudaSuccess
                                 : cudaErrorInvalidValue;
}

cudaLibrary_t library_of_kernel(const void *stub) {
    cudaLibrary_t handle = NULL;
    pthread_mutex_lock(&lock);
    for (const Library *library = libraries; library && !handle; library = library->next)
        for (size_t i = 0; i < image_kernel_count(library->image); i++)
            if (image_kernel_at(library->image, i)->host_stub == stub)
                handle = library->handle;
    pthread_mutex_unlock(&lock);
    return handle;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *handle, cudaLibrary_t library, const char *name) {
    const Image *image;
    cudaError_t error = image_of(library, handle && name, &image);
    const CusimKernel *kernel = error ? NULL : image_find_kernel(image, name);
    if (!kernel)
        return api_return(error ? error : cudaErrorSymbolNotFound);
    *handle = (cudaKernel_t)kernel->host_stub;
    return cudaSuccess;
}

ContextId library_owner(cudaLibrary_t handle) {
    pthread_mutex_lock(&lock);
    const Library *library = libraries;
    while (library && library->handle != handle)
        library = library->next;
    ContextId owner = library ? library->owner : NO_CONTEXT;
    pthread_mutex_unlock(&lock);
    return owner;
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library) {
    const Image *image;
    cudaError_t error = image_of(library, count, &image);
    if (!error)
        *count = (unsigned)image_kernel_count(image);
    return api_return(error);
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *handles, unsigned count,
                                        cudaLibrary_t library) {
    const Image *image;
    cudaError_t error = image_of(library, handles || !count, &image);
    for (uint32_t i = 0; !error && i < count && i < image_kernel_count(image); i++)
        handles[i] = (cudaKernel_t)image_kernel_at(image, i)->host_stub;
    return api_return(error);
}

static cudaError_t find_variable(void **address, size_t *size, cudaLibrary_t library,
                                 const char *name, bool only_managed) {
    const Image *image;
    cudaError_t error = image_of(library, name && (address || size), &image);
    const CusimVariable *variable = error ? NULL : image_find_variable(image, name);
    if (!variable || (only_managed && variable->kind != CUSIM_VARIABLE_MANAGED))
        return api_return(error ? error : cudaErrorSymbolNotFound);
    if (address)
        *address = cusim_abi_locate(variable);
    if (size)
        *size = variable->size;
    return cudaSuccess;
}

cudaError_t cudaLibraryGetGlobal(void **address, size_t *size, cudaLibrary_t library,
                                 const char *name) {
    return find_variable(address, size, library, name, false);
}

cudaError_t cudaLibraryGetManaged(void **address, size_t *size, cudaLibrary_t library,
                                  const char *name) {
    return find_variable(address, size, library, name, true);
}
