#include "libs/cublas/blas.h"

#include "abi/host_blas.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>

static void *library;
static int (*get_threads)(void);
static void (*set_threads)(int);

void *blas_find(const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        runtime.native_refuse((NativeCall){.name = name}, "an OpenBLAS that lacks this function");
    return function;
}

// It starts a thread for each further core that the loading thread may use.
static void load(NativeCall call) {
    cpu_set_t usable, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    bool is_confined = sched_getaffinity(0, sizeof usable, &usable) == 0 &&
                       sched_setaffinity(0, sizeof one, &one) == 0;
    library = dlopen(HOST_BLAS_LIBRARY, RTLD_LAZY);
    if (is_confined)
        sched_setaffinity(0, sizeof usable, &usable);
    if (!library) {
        char text[REMARK_TEXT_SIZE];
        snprintf(text, sizeof text, "cuBLAS without OpenBLAS; install " HOST_BLAS_PACKAGE ": %s",
                 dlerror());
        runtime.native_refuse(call, text);
    }
    *(void **)&get_threads = blas_find("openblas_get_num_threads");
    *(void **)&set_threads = blas_find("openblas_set_num_threads");
}

// A program that uses OpenBLAS itself gets its threads back afterwards.
void blas_enter(NativeCall call) {
    NativeBlasUse *use = runtime.native_blas_use();
    pthread_mutex_lock(&use->lock);
    if (!library)
        load(call);
    if (!use->users++ && (use->own_threads = get_threads()) > 1)
        set_threads(1);
    pthread_mutex_unlock(&use->lock);
}

void blas_leave(void) {
    NativeBlasUse *use = runtime.native_blas_use();
    pthread_mutex_lock(&use->lock);
    if (!--use->users && use->own_threads > 1)
        set_threads(use->own_threads);
    pthread_mutex_unlock(&use->lock);
}
