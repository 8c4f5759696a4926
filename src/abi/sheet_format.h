// How a profiled process hands its counts to `cusim profile`. It counts straight into a *sheet*, a
// file of its own in the directory that OPTIONS_PROFILE names, so nothing is lost however it ends.
//
// A sheet is a row of records, which name earlier ones by their offsets. Where a size is 0, the
// next record is at the next multiple of SHEET_CHUNK.
#ifndef CUSIM_ABI_SHEET_FORMAT_H
#define CUSIM_ABI_SHEET_FORMAT_H

#include "abi/counting_abi.h"

enum { SHEET_CHUNK = 256 << 10, SHEET_ALIGNMENT = 64 };

// The first kind changes with the layout, since a program may have another release's runtime.
typedef enum RecordKind {
    RECORD_TEXT = CUSIM_ABI_VERSION << 16 | sizeof(Requests) << 2,
    RECORD_KERNEL,
    RECORD_SHAPE,
    RECORD_TALLIES
} RecordKind;

typedef struct RecordHead {
    uint32_t kind, size; // the size is set last
} RecordHead;

typedef struct TextRecord {
    RecordHead head;
    char text[];
} TextRecord;

typedef struct SheetPlace {
    uint64_t file, name; // TextRecords, or 0
    uint32_t line, column;
} SheetPlace;

typedef struct SheetSpot {
    SheetPlace place;
    uint32_t kind, tally, amount;
    Row row;
} SheetSpot;

// Dynamic shared memory comes last, and has no name.
typedef struct SheetVariable {
    SheetPlace place;
    uint64_t gpu_offset;
} SheetVariable;

// For each counting form that has run. Its SheetVariables follow the spots.
typedef struct KernelRecord {
    RecordHead head;
    SheetPlace place;
    uint32_t spot_count, variable_count, tally_bytes;
    uint32_t is_uncounted; // it has no counting form
    SheetSpot spots[];
} KernelRecord;

typedef enum Limit { LIMITED_BY_THREADS, LIMITED_BY_BLOCKS, LIMITED_BY_SHARED } Limit;

// The launches of a kernel that had the same block and shared memory.
typedef struct Shape {
    CusimDim3 first_grid, block;
    uint32_t shared_bytes, architecture;
    uint32_t resident_blocks, most_warps, limit; // of a multiprocessor
    uint64_t launches, blocks;
} Shape;

typedef struct ShapeRecord {
    RecordHead head;
    uint64_t kernel;
    struct ShapeRecord *next; // the runtime's
    Shape shape;
} ShapeRecord;

typedef struct TalliesRecord {
    RecordHead head;
    uint64_t kernel;
    struct TalliesRecord *next; // the runtime's
    _Alignas(SHEET_ALIGNMENT) char tallies[];
} TalliesRecord;

#endif
