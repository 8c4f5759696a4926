// An object keeps its device code as bitcode, so that the forms that it lacks can be made when a
// run needs them. This is versioned with cusim/abi.h.
#ifndef CUSIM_ABI_KEPT_CODE_H
#define CUSIM_ABI_KEPT_CODE_H

#include "cusim/abi.h"

struct CusimKeptCode {
    const void *bitcode;
    uint64_t size;
    // Where the variables are that the bitcode names, and the functions whose address it takes.
    const void *const *imports;
    const void *program; // the same for -rdc objects that may call each other; otherwise null
};

// Estimates of what a kernel takes.
struct CusimKernelCost {
    uint64_t effort;     // to compile it, in about quarters of a millisecond
    uint64_t for_thread; // instructions of its plain form
    uint64_t for_word;   // of the memory that it is given; 0 if it has no loop to walk that with
    void *note;          // the runtime's
};

// The obstacle of a loops form that can still be made.
#define DEFERRED_OBSTACLE "it has not yet run long enough to be worth compiling for that engine"

// The runtime runs `cusim FORMS_COMMAND FLAG...` as it does JIT_COMMAND. On stdin it gives *parts*:
// the size and the bitcode of one object, or of all those of a `program`. The shared object's one
// record is a CusimMadeForms.
#define FORMS_COMMAND "--compile-forms"

// It names import I of part P by a weak symbol that ends in this, and "P.I".
#define IMPORT_MARK ".import."

typedef struct CusimMadeForms {
    const CusimKernelForm *kernels; // in the order in which they were asked for
    const CusimFunction *functions;
    uint32_t function_count;
} CusimMadeForms;

#endif
