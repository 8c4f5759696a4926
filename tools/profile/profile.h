// What a program's kernels did, by source line, and the ways of showing that.
#ifndef CUSIM_TOOL_PROFILE_PROFILE_H
#define CUSIM_TOOL_PROFILE_PROFILE_H

#include "abi/sheet_format.h"
#include "support/text.h"

#include <jansson.h>

enum { PROFILE_VERSION = 1 };

// X(constant, its name in JSON, whether a baseline holds it down)
#define PROFILE_COUNTS(X)                             \
    X(GLOBAL_REQUESTS, "global_requests", true)       \
    X(SECTORS, "sectors", true)                       \
    X(LEAST_SECTORS, "least_sectors", false)          \
    X(BYTES_USED, "bytes_used", false)                \
    X(SHARED_REQUESTS, "shared_requests", true)       \
    X(WAVEFRONTS, "wavefronts", true)                 \
    X(BANK_CONFLICTS, "bank_conflicts", true)         \
    X(ATOMIC_REQUESTS, "atomic_requests", true)       \
    X(ATOMIC_COLLISIONS, "atomic_collisions", true)   \
    X(BRANCHES, "branches", false)                    \
    X(DIVERGENT_BRANCHES, "divergent_branches", true) \
    X(BARRIERS, "barriers", true)                     \
    X(HALF_FLOPS, "flops_fp16", true)                 \
    X(FLOAT_FLOPS, "flops_fp32", true)                \
    X(DOUBLE_FLOPS, "flops_fp64", true)               \
    X(TENSOR_FLOPS, "flops_tensor", true)

typedef enum Count {
#define X(constant, name, is_held) constant,
    PROFILE_COUNTS(X)
#undef X
        PUBLIC_COUNTS,
    // These depend on LLVM's instructions, so only their ratios are shown.
    WARP_STEPS = PUBLIC_COUNTS,
    LANE_STEPS,
    WIDENINGS,
    ALL_COUNTS
} Count;

typedef struct Counts {
    uint64_t of[ALL_COUNTS];
} Counts;

// The requests of one kind that a line makes from one column, to one memory.
typedef struct Access {
    uint32_t column, flags; // a bulk copy has no size
    Traffic traffic;
    Sample sample; // it has no lanes if none was kept
    // Of the sample, if it is of shared memory.
    Row row;
    CusimSite variable; // with no name if it is dynamic
    int64_t variable_offset;
} Access;

typedef struct Line {
    const char *file; // empty if it is not known
    uint32_t number;
    uint32_t branch_column, widening_column;
    Counts counts;
    Access *accesses;
    size_t access_count;
} Line;

typedef struct Advice {
    const char *kind, *text;
    const char *fix; // or null
    const Line *line;
    uint32_t column;
    CusimSite fix_site;
    uint64_t waste; // operations of a warp that need not have been
} Advice;

typedef struct Kernel {
    CusimSite site;
    uint64_t launches;
    Counts counts;
    Shape *shapes;  // that with the most threads first
    Line *lines;    // in order
    Advice *advice; // the most wasteful first
    size_t shape_count, line_count, advice_count;
} Kernel;

typedef struct Profile {
    Kernel *kernels; // in the order of their sources
    size_t kernel_count;
    Words uncounted; // the names of kernels that have no counting form
} Profile;

static inline double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static inline double active_lanes(const Counts *counts) {
    return ratio(counts->of[LANE_STEPS], counts->of[WARP_STEPS]);
}

static inline double share_used(const Counts *counts) {
    return ratio(counts->of[BYTES_USED], counts->of[SECTORS] * SECTOR_BYTES);
}

static inline double operations_per_byte(const Counts *counts) {
    return ratio(counts->of[HALF_FLOPS] + counts->of[FLOAT_FLOPS] + counts->of[DOUBLE_FLOPS] +
                     counts->of[TENSOR_FLOPS],
                 counts->of[SECTORS] * SECTOR_BYTES);
}

static inline uint32_t shape_threads(const Shape *shape) {
    return shape->block.x * shape->block.y * shape->block.z;
}

static inline double shape_occupancy(const Shape *shape) {
    uint64_t warps = (shape_threads(shape) + WARP_SIZE - 1) / WARP_SIZE;
    return ratio(shape->resident_blocks * warps, shape->most_warps);
}

static inline const char *shape_limit(const Shape *shape) {
    return shape->limit == LIMITED_BY_THREADS  ? "threads"
           : shape->limit == LIMITED_BY_BLOCKS ? "blocks"
                                               : "shared memory";
}

// ---- sheets.c ----

// Adds up what each process left in the directory.
Profile profile_read_sheets(const char *directory);

// ---- advice.c ----

void kernel_advise(Kernel *kernel);
// "load", "atomic" and so on.
const char *access_verb(const Access *access);
// How its sample's lanes lie, in words.
const char *access_pattern(const Access *access);

// ---- padding.c ----

// The padding that would end or much reduce its conflicts, in words; or null.
const char *padding_for(const Kernel *kernel, const Access *access);

// ---- terminal.c ----

void profile_print(const Profile *profile);
// With commas.
const char *count_text(uint64_t count);
// With three digits at most, unless it is large.
const char *ratio_text(double value);

// ---- json.c ----

json_t *profile_to_json(const Profile *profile);
// Bytes that are not UTF-8 are replaced.
json_t *json_of_text(const char *text);
const char *json_to_text(const json_t *value, size_t flags);

// ---- page.c ----

const char *profile_page(const Profile *profile, const char *title);

// ---- baseline.c ----

typedef struct Baseline {
    const char *path;
    json_t *totals; // by kernel, and then by count
} Baseline;

// Exits if it is malformed.
Baseline baseline_read(const char *path);
// Says what has changed, and returns the exit status. `narrowing` is --kernel's pattern, or null.
int baseline_compare(Baseline baseline, const Profile *profile, double tolerance,
                     const char *narrowing);

#endif
