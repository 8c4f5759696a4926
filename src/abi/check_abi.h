/* What the checked form of device code calls, besides abi.h.
 *
 * Taint. Every value travels with a word that has one byte for each of its own: 0 if that byte is
 * defined. Otherwise the low seven bits say where it came from (CUSIM_TAINT_UNWRITTEN, or a number
 * that the runtime gave to a load), and the top bit that it was computed and not just copied.
 * A byte with CUSIM_TAINT_MARK is defined, and the runtime has marked it: as part of a wgmma's
 * register that may be in flight, or under --nans of a NaN. Marks only move. In a module with wgmma
 * a taint must be settled before anything is computed from its value; under --nans it is stripped.
 *
 * Known bits. An integer also has a word of those bits that are defined though their byte is not.
 * It is zero where the taint is, and to lose it only makes more undefined.
 *
 * Base. Every pointer travels with the address that it was derived from, which names the object
 * that it may touch. CUSIM_BASE_INEXACT marks one that came from memory or from an integer, and so
 * may already have strayed. A null base for a copy is storage of the compiler's own.
 * The bits between the address and that mark are *tags*, which say what the pointer has promised.
 */
#ifndef CUSIM_ABI_CHECK_ABI_H
#define CUSIM_ABI_CHECK_ABI_H

#include "cusim/abi.h"

#define CUSIM_TAINT_UNWRITTEN 0x01u
#define CUSIM_TAINT_MARK 0x40u
#define CUSIM_TAINT_COMPUTED 0x80u
#define CUSIM_EACH_BYTE(byte) ((byte) * 0x0101010101010101ull)

enum { CUSIM_BASE_PARAMETER_SHIFT = 48, CUSIM_BASE_CALL_SHIFT = 54, CUSIM_BASE_SPACE_SHIFT = 59 };
enum { CUSIM_BASE_NUMBERS = 32 };
#define CUSIM_BASE_ADDRESS ((1ull << CUSIM_BASE_PARAMETER_SHIFT) - 1)
/* In a kernel with __restrict__ parameters: the number of the pointer parameter that it came from,
 * counting from 1, and whether that is one of them. */
#define CUSIM_BASE_PARAMETER ((CUSIM_BASE_NUMBERS - 1ull) << CUSIM_BASE_PARAMETER_SHIFT)
#define CUSIM_BASE_RESTRICT (1ull << 53)
/* What cusim_check_restrict gave. */
#define CUSIM_BASE_CALL ((CUSIM_BASE_NUMBERS - 1ull) << CUSIM_BASE_CALL_SHIFT)
/* The rest are for one access. It may need a space, or go through the read-only cache. */
#define CUSIM_BASE_SPACE (3ull << CUSIM_BASE_SPACE_SHIFT)
#define CUSIM_BASE_GLOBAL (1ull << CUSIM_BASE_SPACE_SHIFT)
#define CUSIM_BASE_SHARED (2ull << CUSIM_BASE_SPACE_SHIFT)
#define CUSIM_BASE_CACHED (3ull << CUSIM_BASE_SPACE_SHIFT)
/* Its address has been reported, so no more is said of it; and with the second it is not made. */
#define CUSIM_BASE_EXCUSED (1ull << 61)
#define CUSIM_BASE_REFUSED (1ull << 62)
#define CUSIM_BASE_INEXACT (1ull << 63)

enum {
    CUSIM_ACCESS_VOLATILE = 1,
    CUSIM_ACCESS_TESTED = 2,           /* the value only steers the program */
    CUSIM_ACCESS_POLLED = 4,           /* it decides whether a loop around the load goes on */
    CUSIM_ACCESS_USED = 8,             /* an atomic's result is not thrown away */
    CUSIM_ACCESS_INDEXED = 16,         /* it is an element of an array of its type */
    CUSIM_ACCESS_CONTINUES = 32,       /* it is a later word of a wide access, and must not wait */
    CUSIM_ACCESS_GUESS = 64,           /* a compare-and-swap, maybe this one, expects it */
    CUSIM_ACCESS_ATOMIC = 128,         /* it is volatile only for being too wide for an atomic */
    CUSIM_ACCESS_ASYNC = 256,          /* it is a side of an asynchronous copy */
    CUSIM_ACCESS_BULK = 512,           /* and that is a bulk copy */
    CUSIM_ACCESS_NEVER_AWAITED = 1024, /* the runtime's: that copy's block ended with no wait */
    CUSIM_ACCESS_DISCARDED = 2048,     /* the value has no effect, so the load cannot race */
    CUSIM_ACCESS_WGMMA = 4096,         /* the bulk copy is really an operand of wgmma */
    CUSIM_ACCESS_CACHED = 8192,        /* the runtime's: its base has had CUSIM_BASE_CACHED */
    CUSIM_ACCESS_CLUSTER = 16384,   /* the runtime's: an atomic whose narrow scope is a cluster */
    CUSIM_ACCESS_NO_PADDING = 32768 /* what it reads cannot be padding, and is only stored */
};

/* A place where the checker looks. The last four fields start as zero, and are the runtime's. */
typedef struct CusimAccess {
    CusimSite site;
    uint32_t size;
    uint16_t alignment, flags;
    uint16_t number, origin;
    uint32_t callers;
    void *object;
} CusimAccess;

/* Two registers on every supported target. */
typedef struct CusimLoaded {
    uint64_t value, taint;
} CusimLoaded;

/* These make the access if it is safe. Otherwise a load gives zero, and a store is dropped. */
CusimLoaded cusim_check_load(CusimAccess *access, uint64_t base, void *address);
void cusim_check_store(CusimAccess *access, uint64_t base, void *address, uint64_t value,
                       uint64_t taint);
CusimLoaded cusim_check_atomic(CusimAccess *access, uint64_t base, void *address, uint32_t how,
                               uint64_t operand, uint64_t expected, uint64_t taint);
void cusim_check_atomic_wide(CusimAccess *access, uint64_t base, void *address, uint32_t how,
                             void *value, const void *expected);
void cusim_check_copy(CusimAccess *write, uint64_t to_base, void *to, CusimAccess *read,
                      uint64_t from_base, void *from, uint64_t size);
void cusim_check_copy_start(CusimAccess *write, uint64_t to_base, void *to, CusimAccess *read,
                            uint64_t from_base, void *from, uint64_t size, uint64_t read_size,
                            void *mbarrier);
/* As in abi.h. `own` is the place of what the thread itself touches: the map and the mbarrier. */
void cusim_check_copy_bulk(CusimAccess *write, CusimAccess *read, CusimAccess *own, uint32_t how,
                           void *to, const void *from, uint32_t size, void *mbarrier,
                           uint32_t blocks);
void cusim_check_copy_tensor(CusimAccess *write, CusimAccess *read, CusimAccess *own, uint32_t how,
                             void *shared, const void *map, uint32_t rank, void *mbarrier,
                             uint32_t blocks, int32_t x0, int32_t x1, int32_t x2, int32_t x3,
                             int32_t x4, uint64_t offsets);
void cusim_check_fill(CusimAccess *access, uint64_t base, void *address, uint32_t byte,
                      uint64_t size);

/* In place of cusim_abi_fetch, and straight after that; and before cusim_abi_surface. */
CusimTexel cusim_check_fetch(CusimAccess *access, const CusimSite *site, uint32_t how,
                             uint64_t handle, uint32_t x, uint32_t y, uint32_t z, uint32_t layer,
                             uint32_t level, uint32_t offsets);
CusimTexel cusim_check_fetched_taint(void);
void cusim_check_surface(const CusimSite *site, uint64_t handle);

/* A function with locals in memory takes a mark on entry, declares each, and returns to the mark.
 * A kernel's struct parameter is a local that the host has filled. */
void *cusim_check_enter(void);
void cusim_check_local(CusimAccess *variable, void *address, uint64_t size);
void cusim_check_parameter(CusimAccess *variable, void *address, uint64_t size);
void cusim_check_leave(void *mark);

/* Each is called only with a word that is not zero, and returns the word to go on with; but that
 * for an address returns tags for its base. */
uint64_t cusim_check_branch(CusimAccess *place, uint64_t taint);
uint64_t cusim_check_address(CusimAccess *place, uint64_t taint);
uint64_t cusim_check_variable_read(CusimAccess *place, uint64_t taint);
uint64_t cusim_check_misaligned(CusimAccess *place, uint64_t remainder);
uint64_t cusim_check_zero_divisor(CusimAccess *place, uint64_t flag);
uint64_t cusim_check_wide_shift(CusimAccess *place, uint64_t flag);

/* These are called for what is wrong, and keep quiet if `excuse` is not zero. The first two take
 * the place's name for what it does, and return tags for its base; the third takes it for the
 * operator. */
uint64_t cusim_check_row_overrun(CusimAccess *place, int64_t index, uint64_t length,
                                 uint64_t excuse);
uint64_t cusim_check_member_overrun(CusimAccess *place, int64_t index, uint64_t length,
                                    uint64_t excuse);
uint64_t cusim_check_overflow(CusimAccess *place, int32_t left, int32_t right, uint64_t excuse);

/* A kernel begins by declaring each pointer parameter that has a number. */
void cusim_check_pointer_parameter(CusimAccess *parameter, uint64_t base);
/* A device function declares its __restrict__ parameters if two have one base. It gets tags. */
uint64_t cusim_check_restrict(CusimAccess *parameter, uint32_t is_first);

typedef struct CusimShadow {
    uint64_t taint, known;
} CusimShadow;

/* Those after EQUAL have one operand. The first three are in the order of the atomics. */
typedef enum CusimBitOp {
    CUSIM_BITS_AND,
    CUSIM_BITS_OR,
    CUSIM_BITS_XOR,
    CUSIM_BITS_SHIFT_LEFT,
    CUSIM_BITS_SHIFT_RIGHT,
    CUSIM_BITS_SHIFT_SIGNED,
    CUSIM_BITS_LESS,
    CUSIM_BITS_LESS_SIGNED,
    CUSIM_BITS_EQUAL,
    CUSIM_BITS_LOWEST,
    CUSIM_BITS_FIRST_ONE,
    CUSIM_BITS_LEADING_ZEROS,
    CUSIM_BITS_REVERSE
} CusimBitOp;

/* `only_moves` is for the code of a bit-field, which computes nothing from its neighbours. */
#define CUSIM_BITS(op, bytes, only_moves) \
    ((uint32_t)(op) | (uint32_t)(bytes) << 8 | (uint32_t)(only_moves) << 16)

/* A pure function. */
CusimShadow cusim_check_bits(uint32_t how, uint64_t left, uint64_t left_taint, uint64_t left_known,
                             uint64_t right, uint64_t right_taint, uint64_t right_known);

/* Known bits that are not zero are offered just before their taint is stored or swapped. Those of a
 * taint that the runtime has just returned are in the variable, unless that taint is zero. */
uint64_t cusim_check_offer_bits(uint64_t known);
extern uint64_t cusim_check_known_bits;

/* Under --nans, gives the taint of a defined result that is not finite. The place's name is that of
 * the function, or the operator, or empty for a conversion. reals.h has the kinds. */
uint64_t cusim_check_real(CusimAccess *place, uint32_t kinds, uint64_t marks, uint64_t result,
                          uint64_t a, uint64_t b, uint64_t c, uint64_t d);

/* Called with the value's taint before a shuffle, or an operation that pools the lanes' values, and
 * after it for the result's. */
#define CUSIM_WARP_OP_POOLS(op)                               \
    (((op) >= CUSIM_WARP_ALL && (op) <= CUSIM_WARP_BALLOT) || \
     ((op) >= CUSIM_WARP_ADD && (op) <= CUSIM_WARP_XOR))
uint64_t cusim_check_swap_lane_taint(uint64_t taint);

/* As in matrix_abi.h. `home` is where the word was loaded from, or null. */
struct MatrixOp;
void cusim_check_matrix_put(uint32_t slot, uint32_t word, uint64_t taint, void *home);
uint64_t cusim_check_matrix_taint(uint32_t slot);
void cusim_check_matrix(const CusimSite *site, uint32_t action, const struct MatrixOp *op,
                        CusimAccess *access, uint64_t base, void *row, uint64_t taint);

/* In a module with wgmma. The second comes before a store of what may be a new value. */
uint64_t cusim_check_settle(CusimAccess *place, uint64_t taint);
void cusim_check_overwrite(CusimAccess *place, void *address, uint64_t taint);

/* The checked form of the function that a pointer names. */
const void *cusim_check_callee(CusimAccess *place, const void *pointer);

/* Taints and bases on their way into or out of a call. One array serves, because checked threads
 * take turns. What does not fit counts as defined. At a call or an access, the first word is a hash
 * of the calls that led there from the kernel. */
enum { CUSIM_PASSED_CALLERS, CUSIM_PASSED_FIRST_VALUE, CUSIM_PASSED_WORDS = 256 };
extern uint64_t cusim_check_passed[CUSIM_PASSED_WORDS];

#endif
