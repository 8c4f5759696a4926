/* The contract between kernel code and the runtime. Programs do not call it: the C API's macros,
 * the CUDA headers and the compiler do. Only scalars and pointers cross it, because device
 * functions keep NVPTX's convention for structs.
 *
 * Forms. An object may hold its device code in plain, checked and loops forms, which share
 * variables.
 *  - A variable's symbol is CUSIM_VARIABLE_PREFIX and its mangled name, in every form. Except for a
 *    constant table, it names the variable's CusimCopies.
 *  - A function's symbol is its form's prefix and its mangled name, so a direct call, across
 *    -rdc objects too, stays within its form.
 *  - A function pointer, in a vtable or anywhere else, always holds the plain form's address, so
 *    it may be stored by one form and called by another. A checked form finds its own callee
 *    through the CusimFunction rows of the loaded modules.
 *  - The loops form is a whole kernel, inlined. It calls no other device function.
 */
#ifndef CUSIM_ABI_H
#define CUSIM_ABI_H

#include <stdint.h>

#define CUSIM_ABI_VERSION 3

#define CUSIM_VARIABLE_PREFIX "__cusim_variable."
#define CUSIM_PLAIN_PREFIX "__cusim_plain."
#define CUSIM_CHECKED_PREFIX "__cusim_checked."

#ifdef __CUDA__
#define CUSIM_IN_KERNEL __attribute__((device))
#else
#define CUSIM_IN_KERNEL
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CusimDim3 {
    unsigned x, y, z;
} CusimDim3;

/* A place in the source, with static storage. Its address is its identity. CUDA headers pass a
 * null site, and the compiler fills in the line that called them. */
typedef struct CusimSite {
    const char *file;
    const char *name;      /* of the operation or the variable */
    uint32_t line, column; /* 0 when unknown */
} CusimSite;

/* One declarator of static shared memory, in one template instance. */
typedef struct CusimSharedSite {
    CusimSite site;
    uint64_t size, alignment;
} CusimSharedSite;

/* ---- What an object registers ---- */

typedef enum CusimForm {
    CUSIM_FORM_PLAIN,
    CUSIM_FORM_CHECKED,
    CUSIM_FORM_LOOPS,
    CUSIM_FORM_COUNT
} CusimForm;

/* Runs one thread. `parameters` is the launch's copy of the arguments, aligned to 256 bytes. */
typedef void (*CusimEntry)(const void *parameters);

typedef struct CusimParameter {
    uint32_t offset, size;
} CusimParameter;

enum {
    CUSIM_KERNEL_DEBUGGABLE = 1, /* written in C or built with -G */
    /* Unless these are set, it orders its threads only with barriers of the whole block. */
    CUSIM_KERNEL_MAY_SYNC_WARPS = 2,
    CUSIM_KERNEL_MAY_FENCE = 4, /* or use any other means */
    CUSIM_KERNEL_MAY_COPY_IN_BULK = 8,
    CUSIM_KERNEL_GUARDS_ACCESSES = 16, /* see cusim_abi_access; not if a C compiler built it */
    CUSIM_KERNEL_LISTS_SHARED = 32,    /* no shared variable can turn up that `shared` lacks */
    /* Through direct calls. Unless these are set, it still may. */
    CUSIM_KERNEL_PRINTS = 64,
    CUSIM_KERNEL_USES_HEAP = 128
};

typedef struct CusimLoopsForm CusimLoopsForm;
typedef struct CusimKeptCode CusimKeptCode;
typedef struct CusimKernelCost CusimKernelCost;

/* Null for a form that was not built. The runtime stores here those that it makes later. */
typedef union CusimKernelForm {
    CusimEntry entry; /* of the forms that run one thread */
    const CusimLoopsForm *loops;
} CusimKernelForm;

typedef struct CusimKernel {
    CusimSite site;                          /* its name as written, and its definition */
    CusimKernelForm forms[CUSIM_FORM_COUNT]; /* by CusimForm */
    const void *host_stub;                   /* what host code knows it by; null in C */
    const void *handle;                      /* what device code knows it by, or null */
    CusimKernelCost *cost;                   /* null unless its module keeps its code */
    const CusimParameter *parameters;        /* null in C */
    const CusimSharedSite *const *shared;    /* those known to be reachable; others may turn up */
    uint32_t parameter_count, parameter_bytes;
    uint32_t shared_count;
    uint32_t max_threads; /* from __launch_bounds__, or 0 */
    uint32_t local_bytes; /* of the kernel's own local variables, or 0 when unknown */
    uint32_t flags;
    uint32_t shared_alignment;   /* enough for any of its shared memory, or 0 when unknown */
    uint32_t required_block;     /* the CUSIM_BLOCK_SHAPE of PTX's .reqntid, or 0 */
    uint32_t required_cluster;   /* the same of __cluster_dims__, or CUSIM_ANY_CLUSTER, or 0 */
    uint32_t max_cluster_blocks; /* from __launch_bounds__, or 0 */
} CusimKernel;

#define CUSIM_ANY_CLUSTER 0xffffffffu /* the launch must give one */

#define CUSIM_BLOCK_SHAPE(x, y, z) ((x) | (y) << 11 | (z) << 22)

typedef enum CusimVariableKind {
    CUSIM_VARIABLE_DEVICE,
    CUSIM_VARIABLE_CONSTANT,
    CUSIM_VARIABLE_MANAGED
} CusimVariableKind;

#define CUSIM_MAX_DEVICES 8

typedef struct CusimCopies CusimCopies;

/* An initial value holds, at `offset`, an address within the original of another variable. */
typedef struct CusimRelocation {
    uint64_t offset;
    const CusimCopies *target;
} CusimRelocation;

/* Each device has its own copy of a variable, in its memory, and the original in the object is
 * only their initial value. A managed variable or a constant stays where it is instead. */
struct CusimCopies {
    const uint64_t *shown; /* for debuggers: the offset from here to the `on` that they show */
    void *on[CUSIM_MAX_DEVICES]; /* `original` until the runtime has made that copy */
    void *original;
    const CusimRelocation *relocations;
    uint32_t relocation_count;
    uint32_t alignment; /* of a copy; 0 if there are none */
};

typedef struct CusimVariable {
    const char *name;
    const void *host_shadow; /* what host code knows it by, or null */
    void *address;           /* of the original */
    uint64_t size;
    uint32_t kind;       /* a CusimVariableKind */
    uint16_t read_only;  /* declared const, so it may lie in a read-only page */
    uint16_t is_named;   /* its shadow is only its name, and not an object of its size */
    CusimCopies *copies; /* or null */
} CusimVariable;

/* A device function whose address is taken. */
typedef struct CusimFunction {
    const void *plain, *checked;
} CusimFunction;

typedef struct CusimModule {
    uint32_t abi_version;
    uint32_t architecture; /* 90 for sm_90; 0 when -arch was not given */
    uint32_t kernel_count, variable_count;
    const CusimKernel *kernels;
    const CusimVariable *variables;
    const CusimFunction *functions;
    const CusimKeptCode *kept; /* for making more forms, or null */
    uint32_t function_count;
    uint32_t pointers_may_wait; /* a call of one of `functions` may need other threads to run */
} CusimModule;

void cusim_abi_register(const CusimModule *module);
void cusim_abi_unregister(const CusimModule *module);

/* Where the calling host thread's device has the variable. */
void *cusim_abi_locate(const CusimVariable *variable);

/* Host code calls it with each result of the runtime API that it throws away. */
void cusim_abi_ignored(int error);

/* Non-zero on an x86-64 CPU that has fused multiply-add instructions. */
extern int cusim_abi_has_x86_fma;

/* ---- What a kernel calls ---- */

/* The running thread's built-in variables are the thread-local CusimDim3 objects cusim_threadIdx,
 * cusim_blockIdx, cusim_blockDim and cusim_gridDim. A CUDA thread never changes pthread. */

/* The thread's rank in its block, modulo 32. */
CUSIM_IN_KERNEL uint32_t cusim_abi_lane(void);

/* This block's storage for a declarator, and its dynamic shared memory. */
CUSIM_IN_KERNEL void *cusim_abi_shared(const CusimSharedSite *site);
CUSIM_IN_KERNEL void *cusim_abi_dynamic_shared(void);

/* The copy of the device that runs the thread. */
CUSIM_IN_KERNEL void *cusim_abi_variable(const CusimCopies *copies);

/* Where a debugger finds a shared variable of a -G build. It is thread-local. gdb works out a
 * watchpoint's address in whichever pthread it last touched, so one that has not used the variable
 * is led to the latest address that any has. */
typedef struct CusimSharedView {
    void **address; /* `latest` at first, and then &own */
    void *own;
    void **latest;
} CusimSharedView;

CUSIM_IN_KERNEL void cusim_debug_show_shared(CusimSharedView *view, void *address);

/* A 32-bit shared address is an offset from this, which is the same for a whole cluster. The bits
 * from CUSIM_CLUSTER_RANK_SHIFT up are the rank of the block whose memory it is. */
#define CUSIM_CLUSTER_RANK_SHIFT 24
CUSIM_IN_KERNEL char *cusim_abi_shared_origin(void);

typedef enum CusimSpace {
    CUSIM_SPACE_GLOBAL,
    CUSIM_SPACE_SHARED,
    CUSIM_SPACE_CONSTANT,
    CUSIM_SPACE_LOCAL,
    CUSIM_SPACE_CLUSTER /* the shared memory of any of its blocks */
} CusimSpace;

/* Whether a generic address lies in that space. */
CUSIM_IN_KERNEL int cusim_abi_is_in_space(CusimSpace space, const volatile void *address);

/* What PTX's special registers tell of the launch. */
typedef enum CusimQuantity {
    CUSIM_MULTIPROCESSOR_ID,
    CUSIM_MULTIPROCESSOR_COUNT,
    CUSIM_WARP_SLOT_COUNT,
    CUSIM_LAUNCH_ID,
    CUSIM_DYNAMIC_SHARED_BYTES,
    CUSIM_TOTAL_SHARED_BYTES,
    /* What a GPU's driver gives NVIDIA's cooperative groups, zeroed: the address of two words that
     * a cooperative launch shares, or 0; and the shared address of 288 bytes of the block's. */
    CUSIM_GRID_WORKSPACE,
    CUSIM_BLOCK_WORKSPACE
} CusimQuantity;

CUSIM_IN_KERNEL uint64_t cusim_abi_quantity(CusimQuantity quantity);

typedef enum CusimBarrierOp {
    CUSIM_BARRIER_SYNC,
    CUSIM_BARRIER_COUNT,
    CUSIM_BARRIER_AND,
    CUSIM_BARRIER_OR,
    CUSIM_BARRIER_ARRIVE /* for a numbered barrier only: counts the thread in, and goes on */
} CusimBarrierOp;

CUSIM_IN_KERNEL int cusim_abi_barrier(const CusimSite *site, CusimBarrierOp op, int predicate);
/* PTX's barriers 0 to 15, for `threads` threads in whole warps, or for the block if that is 0.
 * Threads may come to one from different places. Numbers from CUSIM_FIRST_TILE_BARRIER up are for
 * tiles of several warps. Barrier 0 of the whole block is also the one above. */
#define CUSIM_FIRST_TILE_BARRIER 16
#define CUSIM_BARRIER_NUMBERS 48
CUSIM_IN_KERNEL int cusim_abi_numbered_barrier(const CusimSite *site, CusimBarrierOp op,
                                               int predicate, uint32_t number, uint32_t threads);
CUSIM_IN_KERNEL void cusim_abi_grid_barrier(const CusimSite *site);
CUSIM_IN_KERNEL int cusim_abi_grid_is_cooperative(void);

/* Where a block stands in its cluster, and that in the grid. The first four have an axis. */
typedef enum CusimClusterFact {
    CUSIM_CLUSTER_BLOCK_INDEX,
    CUSIM_CLUSTER_SIZE,
    CUSIM_CLUSTER_INDEX,
    CUSIM_CLUSTER_COUNT,
    CUSIM_CLUSTER_BLOCK_RANK,
    CUSIM_CLUSTER_BLOCKS,
    CUSIM_CLUSTER_IS_EXPLICIT
} CusimClusterFact;

CUSIM_IN_KERNEL uint32_t cusim_abi_cluster(CusimClusterFact fact, uint32_t axis);
/* The same place in the shared memory of the block of that rank. */
CUSIM_IN_KERNEL void *cusim_abi_cluster_map(const void *address, uint32_t rank);
CUSIM_IN_KERNEL void cusim_abi_cluster_arrive(const CusimSite *site, int releases);
CUSIM_IN_KERNEL void cusim_abi_cluster_wait(const CusimSite *site);

/* griddepcontrol: waits for the launch before this one, or else lets the next one start. */
CUSIM_IN_KERNEL void cusim_abi_grid_dependency(const CusimSite *site, int waits);

typedef enum CusimWarpOp {
    CUSIM_WARP_SYNC,
    CUSIM_WARP_ALL, /* votes take 0 or 1, and the first three give 0 or 1 */
    CUSIM_WARP_ANY,
    CUSIM_WARP_UNIFORM,
    CUSIM_WARP_BALLOT,
    CUSIM_WARP_MATCH_ANY,
    CUSIM_WARP_MATCH_ALL, /* gives 0 unless all agree */
    CUSIM_WARP_ADD,       /* reductions of 32-bit values */
    CUSIM_WARP_MIN_SIGNED,
    CUSIM_WARP_MIN_UNSIGNED,
    CUSIM_WARP_MAX_SIGNED,
    CUSIM_WARP_MAX_UNSIGNED,
    CUSIM_WARP_AND,
    CUSIM_WARP_OR,
    CUSIM_WARP_XOR,
    CUSIM_WARP_SHUFFLE_INDEX,
    CUSIM_WARP_SHUFFLE_UP,
    CUSIM_WARP_SHUFFLE_DOWN,
    CUSIM_WARP_SHUFFLE_XOR
} CusimWarpOp;

/* A shuffle's `control` is operand c of PTX's shfl.sync. This makes it from CUDA's width. */
#define CUSIM_SHUFFLE_CONTROL(op, width) \
    ((32u - (uint32_t)(width)) << 8 | ((op) == CUSIM_WARP_SHUFFLE_UP ? 0u : 31u))

/* For every operation but the shuffles. */
CUSIM_IN_KERNEL uint32_t cusim_abi_warp(const CusimSite *site, CusimWarpOp op, uint32_t mask,
                                        uint64_t value);
CUSIM_IN_KERNEL uint64_t cusim_abi_shuffle(const CusimSite *site, CusimWarpOp op, uint32_t mask,
                                           uint64_t value, uint32_t offset, uint32_t control);
/* Whether that shuffle's source lane is in range for the calling lane. It does not wait. */
CUSIM_IN_KERNEL int cusim_abi_shuffle_in_range(CusimWarpOp op, uint32_t offset, uint32_t control);
CUSIM_IN_KERNEL uint32_t cusim_abi_active_mask(const CusimSite *site);

typedef enum CusimScope {
    CUSIM_SCOPE_BLOCK,
    CUSIM_SCOPE_DEVICE,
    CUSIM_SCOPE_SYSTEM,
    CUSIM_SCOPE_CLUSTER
} CusimScope;

typedef enum CusimOrder {
    CUSIM_ORDER_RELAXED,
    CUSIM_ORDER_ACQUIRE,
    CUSIM_ORDER_RELEASE,
    CUSIM_ORDER_ACQUIRE_RELEASE,
    CUSIM_ORDER_SEQUENTIAL
} CusimOrder;

typedef enum CusimAtomicOp {
    CUSIM_ATOMIC_LOAD,
    CUSIM_ATOMIC_STORE,
    CUSIM_ATOMIC_EXCHANGE,
    CUSIM_ATOMIC_COMPARE_SWAP, /* compares bits, for floats too */
    CUSIM_ATOMIC_ADD,
    CUSIM_ATOMIC_SUB,
    CUSIM_ATOMIC_AND,
    CUSIM_ATOMIC_OR,
    CUSIM_ATOMIC_XOR,
    CUSIM_ATOMIC_MIN, /* on floats, a NaN on either side leaves the cell as it is */
    CUSIM_ATOMIC_MAX,
    CUSIM_ATOMIC_NANMIN, /* a NaN operand changes nothing; a NaN cell takes the operand */
    CUSIM_ATOMIC_NANMAX,
    CUSIM_ATOMIC_INC,
    CUSIM_ATOMIC_DEC,
    CUSIM_ATOMIC_COUNT_DOWN /* subtracts from the fields of an mbarrier */
} CusimAtomicOp;

/* An mbarrier holds, from the low end: the arrivals still to come, those that each phase expects,
 * the phase's parity, and the bytes still to come. A phase ends when nothing is still to come. */
#define CUSIM_MBARRIER_EXPECTED_SHIFT 20
#define CUSIM_MBARRIER_PHASE_SHIFT 40
#define CUSIM_MBARRIER_BYTES_SHIFT 41

typedef enum CusimAtomicType {
    CUSIM_TYPE_I8,
    CUSIM_TYPE_U8,
    CUSIM_TYPE_I16,
    CUSIM_TYPE_U16,
    CUSIM_TYPE_I32,
    CUSIM_TYPE_U32,
    CUSIM_TYPE_I64,
    CUSIM_TYPE_U64,
    CUSIM_TYPE_F16,
    CUSIM_TYPE_F16X2,
    CUSIM_TYPE_F32,
    CUSIM_TYPE_F64,
    CUSIM_TYPE_BF16,
    CUSIM_TYPE_BF16X2
} CusimAtomicType;

#define CUSIM_ATOMIC(op, type, scope, order) \
    ((uint32_t)(op) | (uint32_t)(type) << 8 | (uint32_t)(scope) << 16 | (uint32_t)(order) << 24)

/* `how` comes from CUSIM_ATOMIC. Values travel as bits in the low end of a word, and the upper
 * bits of an operand are ignored. Returns the old value, zero-extended. */
CUSIM_IN_KERNEL uint64_t cusim_abi_atomic(const CusimSite *site, uint32_t how, void *address,
                                          uint64_t operand, uint64_t expected);

/* A load, store, exchange or compare-and-swap of 16 bytes; the type in `how` is ignored. `value`
 * holds the operand, and receives the old value. */
CUSIM_IN_KERNEL void cusim_abi_atomic_wide(const CusimSite *site, uint32_t how, void *address,
                                           void *value, const void *expected);

/* Fails the kernel if a GPU would fault on an access at `address`, which was derived from `base`
 * and needs that alignment. Otherwise it returns where to make the access. A GPU does not notice an
 * overrun of a variable that stays within its page; CUSIM_VARIABLE_SLACK bytes stand for that. */
#define CUSIM_VARIABLE_SLACK 65536
CUSIM_IN_KERNEL void *cusim_abi_access(const CusimSite *site, const void *base, void *address,
                                       uint32_t alignment);
/* Fails the kernel unless `pointer`, which it is about to call, names a device function. */
CUSIM_IN_KERNEL void cusim_abi_callee(const CusimSite *site, const void *pointer);

/* Called just before a volatile access, which the caller then makes itself. */
CUSIM_IN_KERNEL void cusim_abi_volatile_load(const CusimSite *site, const volatile void *address,
                                             uint64_t size);
CUSIM_IN_KERNEL void cusim_abi_volatile_store(const CusimSite *site, const volatile void *address,
                                              uint64_t size);

/* Asynchronous copies. A thread's groups of each kind are counted apart. */
typedef enum CusimCopyKind {
    CUSIM_COPY_ELEMENT, /* cp.async: up to 16 bytes, with both addresses aligned to the size */
    CUSIM_COPY_BULK     /* cp.async.bulk */
} CusimCopyKind;

#define CUSIM_COPY_ALIGNMENT(kind, size) ((kind) == CUSIM_COPY_BULK ? 16 : (size))

/* Writes `size` bytes: `read_size` from the source, and then zeros. With an `mbarrier`, a bulk copy
 * counts its bytes off there; with none, it joins the next group. */
CUSIM_IN_KERNEL void cusim_abi_copy_start(const CusimSite *site, CusimCopyKind kind, void *to,
                                          const void *from, uint64_t size, uint64_t read_size,
                                          void *mbarrier);

/* The `how` of the next two is any of these, and for a reduction its CUSIM_ATOMIC. A tensor map
 * has a type of its own. */
#define CUSIM_COPY_MULTICASTS 0x10000000u /* to each block in `blocks`, which is otherwise 1 */
#define CUSIM_COPY_READS_NOW 0x20000000u  /* st.async and red.async, whose source is a value */
#define CUSIM_COPY_IM2COL 0x40000000u

/* The bulk copies that do more than move bytes to one place. */
CUSIM_IN_KERNEL void cusim_abi_copy_bulk(const CusimSite *site, uint32_t how, void *to,
                                         const void *from, uint32_t size, void *mbarrier,
                                         uint32_t blocks);
/* Loads the box at those coordinates into `shared`, or with no `mbarrier` stores it from there.
 * `offsets` has 16 bits for each of im2col's. */
CUSIM_IN_KERNEL void cusim_abi_copy_tensor(const CusimSite *site, uint32_t how, void *shared,
                                           const void *map, uint32_t rank, void *mbarrier,
                                           uint32_t blocks, int32_t x0, int32_t x1, int32_t x2,
                                           int32_t x3, int32_t x4, uint64_t offsets);
/* fence.proxy.tensormap::generic.acquire. */
CUSIM_IN_KERNEL void cusim_abi_tensor_map_fence(const CusimSite *site, const void *map);

/* Counts one arrival off once the thread's element copies so far are complete. */
CUSIM_IN_KERNEL void cusim_abi_copy_arrive(const CusimSite *site, void *mbarrier);
/* Makes a group of the copies that are in none. */
CUSIM_IN_KERNEL void cusim_abi_copy_commit(const CusimSite *site, CusimCopyKind kind);
/* Waits for all but the latest `pending` groups: to be complete, or just to have been read. */
CUSIM_IN_KERNEL void cusim_abi_copy_wait(const CusimSite *site, CusimCopyKind kind,
                                         uint64_t pending, int only_reads);
/* Called just before an mbarrier's `word` is read, to see if the phase of `state` has ended. */
CUSIM_IN_KERNEL void cusim_abi_copy_test(const CusimSite *site, void *word, uint64_t state);
/* fence.proxy.async. `spaces` has a bit for each CusimSpace that it covers. */
CUSIM_IN_KERNEL void cusim_abi_proxy_fence(const CusimSite *site, uint32_t spaces);

/* Textures and surfaces. `how` is made of a rank, these flags, and a detail. */
enum {
    CUSIM_FETCH_LAYERED = 4,
    CUSIM_FETCH_CUBE = 8,
    CUSIM_FETCH_WHOLE = 16, /* the coordinates and the level are integers, and not floats' bits */
    CUSIM_FETCH_LEVEL = 32,
    CUSIM_FETCH_GATHER = 64,
    CUSIM_FETCH_SURFACE = 128
};

#define CUSIM_FETCH_RANK(how) ((how) & 3)
#define CUSIM_FETCH_WITH(detail) ((uint32_t)(detail) << 8)
#define CUSIM_FETCH_DETAIL(how) ((how) >> 8 & 0xff)
#define CUSIM_SURFACE_WITH(boundary_mode) ((uint32_t)(boundary_mode) << 16)
#define CUSIM_SURFACE_MODE(how) ((how) >> 16)
#define CUSIM_FETCH_OPERANDS 6

/* Four elements of 32 bits. Every target returns it in two registers. */
typedef struct CusimTexel {
    uint64_t low, high;
} CusimTexel;

/* The detail is how many channels are wanted, or which one to gather. `offsets` has a signed byte
 * for each axis. */
CUSIM_IN_KERNEL CusimTexel cusim_abi_fetch(const CusimSite *site, uint32_t how, uint64_t handle,
                                           uint32_t x, uint32_t y, uint32_t z, uint32_t layer,
                                           uint32_t level, uint32_t offsets);
/* The level of detail at a place, from its gradients. */
CUSIM_IN_KERNEL float cusim_abi_texture_level(const CusimSite *site, uint64_t handle, float x,
                                              float y, float z, float right_x, float right_y,
                                              float right_z, float down_x, float down_y,
                                              float down_z);
/* Where to make an access, whose size is the detail; or null if it is to be dropped. */
CUSIM_IN_KERNEL void *cusim_abi_surface(const CusimSite *site, uint32_t how, uint64_t handle,
                                        uint32_t x, uint32_t y, uint32_t slice);
/* The bytes of a texel that has these values. */
CUSIM_IN_KERNEL CusimTexel cusim_abi_surface_texel(const CusimSite *site, uint64_t handle,
                                                   uint32_t red, uint32_t green, uint32_t blue,
                                                   uint32_t alpha);

typedef enum CusimTextureQuery {
    CUSIM_QUERY_WIDTH,
    CUSIM_QUERY_HEIGHT,
    CUSIM_QUERY_DEPTH,
    CUSIM_QUERY_LAYERS,
    CUSIM_QUERY_LEVELS,
    CUSIM_QUERY_NORMALIZED,
    CUSIM_QUERY_FILTER,
    CUSIM_QUERY_MODE_X,
    CUSIM_QUERY_MODE_Y,
    CUSIM_QUERY_MODE_Z,
    CUSIM_QUERY_TEXEL_BYTES
} CusimTextureQuery;

/* The detail is a CusimTextureQuery, and the rank 0. */
CUSIM_IN_KERNEL uint32_t cusim_abi_texture_query(const CusimSite *site, uint32_t how,
                                                 uint64_t handle, uint32_t level);

CUSIM_IN_KERNEL void cusim_abi_fence(const CusimSite *site, CusimScope scope);
CUSIM_IN_KERNEL void cusim_abi_sleep(const CusimSite *site, uint32_t nanoseconds);
CUSIM_IN_KERNEL uint64_t cusim_abi_clock(const CusimSite *site);

/* A thread's position is a list of numbered places, each with a count of laps, that sorts in the
 * order in which a warp in lockstep would pass them. A function reads the depth on entry, and from
 * there on names each loop that it laps and each step towards something that reconverges. Passing a
 * place drops those after it. Without positions, lanes are ordered by their sites' lines. */
CUSIM_IN_KERNEL uint32_t cusim_abi_position_depth(void);
CUSIM_IN_KERNEL void cusim_abi_position_pass(uint32_t depth, uint32_t number);

/* Called at the top of a loop that only a change to the memory it polls can end. `iteration`
 * counts from the loop's entry. A change takes no more than `laps` to reach the loop's exit. */
CUSIM_IN_KERNEL void cusim_abi_wait_loop(const CusimSite *site, uint32_t iteration, uint32_t laps);

/* `arguments` holds `size` bytes: each argument after C's promotions, at its natural alignment. */
CUSIM_IN_KERNEL int cusim_abi_printf(const CusimSite *site, const char *format,
                                     const void *arguments, uint64_t size);
/* The same from a C kernel's own variable arguments. */
int cusim_abi_printf_c(const CusimSite *site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

CUSIM_IN_KERNEL void *cusim_abi_malloc(const CusimSite *site, uint64_t size);
CUSIM_IN_KERNEL void *cusim_abi_malloc_aligned(const CusimSite *site, uint64_t size,
                                               uint64_t alignment);
CUSIM_IN_KERNEL void cusim_abi_free(const CusimSite *site, void *pointer);

/* A function of the runtime API; see abi/device_calls.def. What it would store through its first
 * argument it puts at `answer`. Returns its result as a word. */
CUSIM_IN_KERNEL uint64_t cusim_abi_device_call(const CusimSite *site, uint32_t which,
                                               const void *arguments, void *answer);

CUSIM_IN_KERNEL __attribute__((noreturn)) void
cusim_abi_assert_fail(const char *condition, const char *file, uint32_t line, const char *function);
CUSIM_IN_KERNEL __attribute__((noreturn)) void cusim_abi_trap(const CusimSite *site);
/* Fails the kernel: the arguments of the operation at `site` break `rule`. */
CUSIM_IN_KERNEL __attribute__((noreturn)) void cusim_abi_misuse(const CusimSite *site,
                                                                const char *rule);
/* Ends the calling thread alone, as a return from the kernel does. */
CUSIM_IN_KERNEL __attribute__((noreturn)) void cusim_abi_exit(const CusimSite *site);
/* Ends the program with status 69, naming `feature` as something that cusim lacks. */
CUSIM_IN_KERNEL __attribute__((noreturn)) void cusim_abi_unsupported(const CusimSite *site,
                                                                     const char *feature);

#ifdef __cplusplus
}
#endif

#endif
