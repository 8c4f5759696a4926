// Forms that are made when a run needs them; see abi/kept_code.h. keep.c puts the device code into
// the object, and revive.c takes it from there to the point in passes.def at which it was kept.
#ifndef CUSIM_COMPILER_OBJECT_KEPT_H
#define CUSIM_COMPILER_OBJECT_KEPT_H

#include "compiler/ir/lowering.h"

// The globals by which kept bitcode describes itself.
#define KEPT_IMPORTS "cusim.kept.imports" // as CusimKeptCode.imports
#define KEPT_KERNELS "cusim.kept.kernels" // a struct for each, in the order of CusimModule.kernels
#define KEPT_OPTIONS "cusim.kept.options" // a struct

enum { KEPT_ENTRY, KEPT_SHARED_SITES, KEPT_PARAMETER_BYTES };
enum { KEPT_DEBUG, KEPT_RELOCATABLE, KEPT_FROM_PTX, KEPT_SANITIZED, KEPT_ARCHITECTURE };

// The CusimKeptCode and a kernel's CusimKernelCost, which later passes fill in, or null pointers.
Value kept_promise_code(const Lowering *lowering);
Value kept_promise_cost(Lowering *lowering, Value entry, const List *shared_sites,
                        uint64_t parameter_bytes);

typedef struct Revival {
    const char *path;    // of the parts
    unsigned part;       // that holds the kernels
    const char *kernels; // their numbers, with commas; null for the functions that pointers name
    bool checked;        // or else the loops form
} Revival;

// Sets the device module and the options, and promises the forms in a CusimMadeForms.
void kept_revive(Lowering *lowering, const Revival *revival);

// Whether the host code has a sanitizer that intercepts memcpy.
bool host_is_sanitized(const Lowering *lowering);

#endif
