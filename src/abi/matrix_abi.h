// What kernels call for tensor-core instructions. Only the compiler makes these calls, and they are
// versioned with cusim/abi.h.
//
// A warp has a file of numbered *slots*, each with a word for every lane. For one instruction a
// lane puts its operands into slots, meets the rest of its warp, and takes its results out.
#ifndef CUSIM_ABI_MATRIX_ABI_H
#define CUSIM_ABI_MATRIX_ABI_H

#include "abi/gang_abi.h"

#include <stdbool.h>

typedef uint32_t MatrixSlot[CUSIM_GANG_LANES];

// Where each operand starts. What is loaded, stored or transposed goes where A does.
enum {
    SLOT_A = 0,
    SLOT_B = 16,
    SLOT_A_DESCRIPTOR = 24, // in two slots, the low word first
    SLOT_B_DESCRIPTOR = 26,
    SLOT_KEEPS_SUMS = 28, // wgmma's scale-d
    SLOT_SUMS = 32,       // C, and then D
    MOST_SUM_SLOTS = 128,
    SLOT_COUNT = SLOT_SUMS + MOST_SUM_SLOTS
};
_Static_assert((int)SLOT_COUNT == (int)CUSIM_GANG_MATRIX_SLOTS, "a gang's desk has the slots");

typedef enum MatrixAction {
    MATRIX_LOAD, // wmma's
    MATRIX_STORE,
    MATRIX_LOAD_SHARED, // ldmatrix
    MATRIX_STORE_SHARED,
    MATRIX_TRANSPOSE,
    MATRIX_MULTIPLY,
    MATRIX_ALIGN, // no more than the meeting, for the other instructions that are .aligned
    MATRIX_ISSUE, // this and the rest are wgmma's
    MATRIX_FENCE,
    MATRIX_COMMIT,
    MATRIX_WAIT
} MatrixAction;

static inline bool matrix_moves(MatrixAction action) {
    return action <= MATRIX_STORE_SHARED;
}

static inline bool matrix_stores(MatrixAction action) {
    return action == MATRIX_STORE || action == MATRIX_STORE_SHARED;
}

static inline bool matrix_needs_shared(MatrixAction action) {
    return action == MATRIX_LOAD_SHARED || action == MATRIX_STORE_SHARED;
}

typedef enum MatrixType {
    MATRIX_F16,
    MATRIX_BF16,
    MATRIX_TF32,
    MATRIX_E4M3,
    MATRIX_E5M2,
    MATRIX_F32,
    MATRIX_F64,
    MATRIX_S8,
    MATRIX_U8,
    MATRIX_S4,
    MATRIX_U4,
    MATRIX_B1,
    MATRIX_S32
} MatrixType;

// How a matrix is spread over a warp. It is cut into *tiles* of 8 *lines*, which are rows of A, C
// and D but columns of B. Lane l has line l / 4 of every tile, and there the `run` elements from
// run * (l % 4) on. They fill whole words, the first element in the lowest bits.
typedef struct Fragment {
    uint8_t type, bits; // a MatrixType, and an element's width
    uint8_t run;
    uint8_t bands, steps; // tiles across the lines, and along them
    uint8_t group;        // this many bands take turns in the slots, before the next step comes
    bool lies_across;     // in memory, where a line is then a column and not a row
} Fragment;

enum { TILE_LINES = 8, TILE_RUNS = 4, TILE_ROW_BYTES = 16 };

static inline unsigned fragment_tile_words(const Fragment *fragment) {
    return fragment->run * fragment->bits / 32u;
}

static inline unsigned fragment_words(const Fragment *fragment) {
    return fragment->bands * fragment->steps * fragment_tile_words(fragment);
}

// The first slot of a tile, counted from the fragment's. A group is a power of two.
static inline unsigned fragment_slot(const Fragment *fragment, unsigned band, unsigned step) {
    unsigned turn = band & (fragment->group - 1u);
    return ((band - turn) * fragment->steps + step * fragment->group + turn) *
           fragment_tile_words(fragment);
}

// In memory.
static inline unsigned fragment_rows(const Fragment *fragment) {
    return fragment->lies_across ? fragment->steps * TILE_RUNS * fragment->run
                                 : fragment->bands * TILE_LINES;
}

static inline unsigned fragment_row_bytes(const Fragment *fragment) {
    return fragment_words(fragment) * (unsigned)sizeof(MatrixSlot) / fragment_rows(fragment);
}

enum {
    MATRIX_IS_WMMA = 1 << 0,
    MATRIX_BY_QUADS = 1 << 1, // mma.m8n8k4 of f16: four products, in layouts of its own
    MATRIX_SATURATES = 1 << 2,
    MATRIX_XORS = 1 << 3, // single bits, which are otherwise multiplied
    MATRIX_NEGATES = 1 << 4,
    MATRIX_A_IN_REGISTERS = 1 << 5,
    MATRIX_NAMES_REGISTERS = 1 << 6, // each time that it runs it has the same ones, as in a module
    MATRIX_EXCUSES_EXITS = 1 << 7,
};

// An instruction. For wgmma it has one warp's quarter of A and of the sums.
typedef struct MatrixOp {
    Fragment a, b, c, d;
    uint8_t flags;
    uint8_t alignment; // of each row in memory
    uint16_t pending;  // the groups that a wait leaves
} MatrixOp;

// `is_late` marks wgmma's sums, which a GPU reads and writes at some time before their wait.
void cusim_abi_matrix_put(uint32_t slot, uint32_t word, int is_late);
uint32_t cusim_abi_matrix_take(uint32_t slot, int is_late);

// For a load or a store, lane r gives the address of row r. Otherwise `row` is null.
void cusim_abi_matrix(const CusimSite *site, MatrixAction action, const MatrixOp *op, void *row);
void cusim_abi_wgmma(const CusimSite *site, MatrixAction action, const MatrixOp *op);

// wgmma's groups are numbered from 1.
typedef enum WgmmaGroup {
    WGMMA_OPEN, // the one that the warp has yet to commit
    WGMMA_SOUND // the last whose sums may be used
} WgmmaGroup;

uint32_t cusim_abi_wgmma_group(WgmmaGroup which);

// The loops form has the slots on its desk, and the rows in `addresses.wide`. The first of these
// may split the gang.
uint32_t cusim_abi_gang_matrix(CusimGangDesk *desk, uint32_t active, uint32_t others,
                               const CusimSite *site, MatrixAction action, const MatrixOp *op);
uint32_t cusim_abi_gang_wgmma_group(CusimGangDesk *desk, WgmmaGroup which);

#endif
