// What the libraries share. Like libcuda.so.1, they call the runtime through its table of services;
// cudart/native.h has the calls that are meant for them.
#ifndef CUSIM_LIBS_LIBRARY_H
#define CUSIM_LIBS_LIBRARY_H

#include "cudart/services.h"

#define EXPORTED __attribute__((visibility("default")))

// In an exported function.
#define THIS_CALL ((NativeCall){__func__, .caller = __builtin_return_address(0)})

// Defines a function that a program may link to, but not call. Its header may declare it with any
// parameters.
#define LACKING(name)                                                                            \
    EXPORTED void lacking_##name(void) __asm__(#name);                                           \
    void lacking_##name(void) {                                                                  \
        runtime.native_refuse((NativeCall){#name, .caller = __builtin_return_address(0)}, NULL); \
    }

#endif
