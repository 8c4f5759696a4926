// The state shared by the passes that turn one file's device and host bitcode into one object, and
// the passes themselves, each in a file of its own. passes.def gives their order.
#ifndef CUSIM_COMPILER_IR_LOWERING_H
#define CUSIM_COMPILER_IR_LOWERING_H

#include "compiler/ir/containers.h"
#include "cusim/abi.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef BasicBlock;

// NVPTX's. They mean nothing to the host's code generator, so they stay on as labels.
enum { SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4 };

// In single precision: div.rn, div.full or div.approx.
typedef enum Division { DIVISION_ROUNDED, DIVISION_FULL, DIVISION_APPROXIMATE } Division;

typedef struct LoweringOptions {
    bool debug;       // -G
    bool relocatable; // -rdc
    bool fuse;        // --fmad
    bool flush_subnormals, fast_roots;
    Division division;
    const char *libdevice; // its path, or null
    bool unchecked;        // leave out the checked form
    bool nans;             // have that look for NaNs too
    bool no_loops;         // leave out the loops form
    bool all_forms;        // leave none of the others to be made at run time
    bool defers_all;       // for tests: leave all that can be
    bool revived;          // this is that time; see object/kept.h
    bool screened;         // with that, make the loops form from the checked one
    bool counted;          // with that, make the counting form
    bool sanitized;        // with that, in place of the host code
    bool from_ptx;         // see ptx/module.h
    bool quick;            // with that, spend no time on making the code fast
    bool image;            // for loading at run time; see abi/image_format.h
    unsigned architecture;
} LoweringOptions;

// A kernel or a variable that host code can name.
typedef struct HostSymbol {
    char *device_name;
    Value host;   // the stub or the shadow
    Value device; // null if the device pass left it out
    bool is_kernel, is_managed;
    unsigned max_threads, required_block, required_cluster, max_cluster_blocks;
    LLVMLinkage linkage; // that `device` is to end up with; until then it is external, to be kept
} HostSymbol;

typedef struct Lowering {
    LoweringOptions options;
    LLVMContextRef context;
    LLVMModuleRef device, host, intrinsics;
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    Type void_type, i1, i8, i16, i32, i64, f32, f64, pointer;
    Value null; // the pointer

    List host_symbols;
    List loops_candidates; // see loops_form/form.c
    Value kept_code;       // or null; see object/keep.c
    List kept_kernels;
    List counted_kernels; // see counting_form/form.c
    List imports;         // see object/revive.c
    Map strings;          // of the device module, by their uniqued metadata
    unsigned error_count;
} Lowering;

#define PASS(name, inputs) void name(Lowering *lowering);
#include "compiler/ir/passes.def"

// Whether it is __forceinline__, but inline_headers has left it for the optimiser.
bool inlining_is_postponed(Value function);

// For a copy of the device module, before its variables become declarations; see debug_info.c.
void describe_through_pointers(Lowering *copy);

// Hands a variable's description to its CusimCopies, through which a debugger then finds it.
void describe_copies(Lowering *lowering, Value variable, Value record);

// Names by which the checked form knows what earlier passes added: two comparisons that it warns
// of, and storage that it need not watch.
#define SHIFT_FITS_NAME "cusim.shift_fits"
#define DIVISOR_IS_ZERO_NAME "cusim.divisor_is_zero"
#define SETTLED_NAME "cusim.settled" // a select that only gives a NaN the GPU's bits
#define OWN_STORAGE_NAME "cusim.own"

// Annotates a __managed__ variable, which the host may name in another file or in none.
#define MANAGED_MARK "cusim.managed"

// A string attribute of each parameter that was __restrict__.
#define RESTRICT_ATTRIBUTE "cusim-restrict"

// Marks a volatile load or store that stands for an atomic one.
#define ATOMIC_ACCESS_METADATA "cusim.atomic"

// What describe_module leaves for merge_into_host: the CusimModule, and for each host symbol a
// declaration that stands in for its stub or shadow.
#define MODULE_RECORD_NAME "__cusim_module"
#define HOST_STAND_IN_FORMAT "__cusim_host.%zu"

// In the host module, and external until the device module has joined that.
#define KEPT_BITCODE_NAME "__cusim_bitcode"

// The names of the functions that unpack a kernel's parameters start with this.
#define ENTRY_NAME "__cusim_entry"

#endif
