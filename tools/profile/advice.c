// Finds the lines that waste, and says how.
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *access_verb(const Access *access) {
    uint32_t flags = access->flags;
    bool stores = flags & REQUEST_STORES;
    if (!request_size(flags))
        return "bulk copy";
    if (flags >> REQUEST_ROWS_SHIFT)
        return stores ? "matrix store" : "matrix load";
    return flags & REQUEST_ATOMIC   ? "atomic"
           : flags & REQUEST_COPIES ? "async copy"
           : stores                 ? "store"
                                    : "load";
}

// ---- Patterns ----

// A lane's address is the first's, plus `inner` for each lane of its group and `outer` for each
// group.
typedef struct Lattice {
    int group; // 0 if the lanes are on none
    int64_t inner, outer;
} Lattice;

static Lattice fit_lattice(const Request *request, int group) {
    Lattice lattice = {.group = group};
    int first = __builtin_ctz(request->lanes);
    bool knows_inner = false, knows_outer = false;
    for (int lane = first + 1; lane < WARP_SIZE; lane++) {
        if (!(request->lanes >> lane & 1))
            continue;
        int across = lane % group - first % group, down = lane / group - first / group;
        int64_t distance = request->addresses[lane] - request->addresses[first];
        if (!down && !knows_inner)
            lattice.inner = distance / across;
        if (down && !knows_outer)
            lattice.outer = (distance - across * lattice.inner) / down;
        knows_inner = true;
        knows_outer |= down != 0;
        if (distance != across * lattice.inner + down * lattice.outer)
            return (Lattice){0};
    }
    return lattice;
}

static Lattice lattice_of(const Request *request) {
    Lattice lattice = fit_lattice(request, WARP_SIZE);
    for (int group = 2; !lattice.group && group < WARP_SIZE; group++)
        lattice = fit_lattice(request, group);
    lattice.inner = llabs(lattice.inner);
    lattice.outer = llabs(lattice.outer);
    return lattice;
}

static bool has_gaps(uint32_t lanes) {
    uint32_t packed = lanes >> __builtin_ctz(lanes);
    return packed & (packed + 1);
}

static int64_t lowest_address(const Request *request) {
    int64_t lowest = INT64_MAX;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        if (request->lanes >> lane & 1 && request->addresses[lane] < lowest)
            lowest = request->addresses[lane];
    return lowest;
}

// How far into a sector lanes start that are otherwise well placed; or 0.
static int64_t misalignment_of(const Access *access) {
    const Request *request = &access->sample.request;
    Lattice lattice = lattice_of(request);
    return lattice.group == WARP_SIZE && lattice.inner == request_size(access->flags) &&
                   !(access->flags & REQUEST_SHARED) && !has_gaps(request->lanes)
               ? lowest_address(request) & (SECTOR_BYTES - 1)
               : 0;
}

const char *access_pattern(const Access *access) {
    const Request *request = &access->sample.request;
    const char *noun = access->flags >> REQUEST_ROWS_SHIFT ? "rows" : "lanes";
    Lattice lattice = lattice_of(request);
    if (!(request->lanes & (request->lanes - 1)))
        return "one lane is active";
    if (!lattice.group)
        return text_format("%s are spread unevenly", noun);
    if (lattice.inner > request_size(access->flags))
        return text_format(
            "%s are %" PRId64 " bytes apart%s", noun, lattice.inner,
            lattice.group < WARP_SIZE ? text_format(", in groups of %d", lattice.group) : "");
    if (lattice.group < WARP_SIZE)
        return lattice.outer
                   ? text_format("groups of %d %s are %" PRId64 " bytes apart", lattice.group, noun,
                                 lattice.outer)
                   : text_format("groups of %d %s use the same addresses", lattice.group, noun);
    if (!lattice.inner)
        return text_format("%s use one address", noun);
    if (misalignment_of(access))
        return text_format("%s are consecutive, but start %" PRId64 " bytes into a sector", noun,
                           misalignment_of(access));
    return text_format("%s are consecutive%s", noun,
                       has_gaps(request->lanes) ? ", but some between are idle" : "");
}

// ---- Each kind of waste ----

typedef uint64_t (*Measure)(const Access *access);

static uint64_t needless_units(const Access *access) {
    return access->traffic.units - access->traffic.least_units;
}

static uint64_t needless_sectors(const Access *access) {
    return access->flags & REQUEST_SHARED ? 0 : needless_units(access);
}

static uint64_t conflicts(const Access *access) {
    return access->flags & REQUEST_SHARED ? needless_units(access) : 0;
}

static uint64_t collisions(const Access *access) {
    return access->traffic.collisions;
}

// The line's worst by that measure, or null. `advice` gets its place, and the whole line's waste.
static const Access *worst_access(const Line *line, Measure measure, Advice *advice) {
    const Access *worst = NULL;
    for (size_t i = 0; i < line->access_count; i++) {
        const Access *access = &line->accesses[i];
        advice->waste += measure(access);
        if (access->sample.request.lanes && measure(access) > (worst ? measure(worst) : 0))
            worst = access;
    }
    advice->column = worst ? worst->column : 0;
    return worst;
}

static const char *describe_cost(const Access *access, const char *units) {
    Traffic traffic = access->traffic;
    bool is_usual = traffic.units == traffic.requests * request_cost(&access->sample.request).units;
    return text_format("%s%s: %s %s a request%s, where %s would do", is_usual ? "" : "at worst, ",
                       access_pattern(access), ratio_text(ratio(traffic.units, traffic.requests)),
                       units, is_usual ? "" : " on average",
                       ratio_text(ratio(traffic.least_units, traffic.requests)));
}

static const char *coalescing_fix(const Access *access) {
    Lattice lattice = lattice_of(&access->sample.request);
    int64_t size = request_size(access->flags);
    if (misalignment_of(access))
        return "start each warp's part at a multiple of 32 bytes; cudaMallocPitch pads rows so";
    if (!lattice.group || access->flags >> REQUEST_ROWS_SHIFT)
        return NULL;
    if (lattice.inner <= size)
        return lattice.group < WARP_SIZE && lattice.group * size < SECTOR_BYTES
                   ? text_format("let at least %" PRId64
                                 " neighbouring lanes use neighbouring elements",
                                 SECTOR_BYTES / size)
                   : NULL;
    if (lattice.inner == WIDEST_ACCESS || lattice.inner == WIDEST_ACCESS / 2)
        return text_format("move each lane's %" PRId64 " bytes at once, as a type with that "
                           "alignment, or give each member an array of its own",
                           lattice.inner);
    return "let threadIdx.x choose neighbouring elements, or pass the data through shared memory";
}

static void advise_on_sectors(const Kernel *kernel, const Line *line, Advice *advice) {
    (void)kernel;
    const Access *access = worst_access(line, needless_sectors, advice);
    if (!access)
        return;
    advice->text = describe_cost(access, "sectors");
    advice->fix = coalescing_fix(access);
}

static void advise_on_banks(const Kernel *kernel, const Line *line, Advice *advice) {
    const Access *access = worst_access(line, conflicts, advice);
    if (!access)
        return;
    advice->text = describe_cost(access, "wavefronts");
    advice->fix = padding_for(kernel, access);
    if (access->variable.line)
        advice->fix_site = access->variable;
}

static void advise_on_atomics(const Kernel *kernel, const Line *line, Advice *advice) {
    (void)kernel;
    const Access *access = worst_access(line, collisions, advice);
    if (!access)
        return;
    Traffic traffic = access->traffic;
    uint64_t places = traffic.bytes / request_size(access->flags);
    bool has_one = places == traffic.requests;
    advice->text = text_format(
        "%s lanes update %s: %s collisions a request",
        ratio_text(ratio(places + traffic.collisions, traffic.requests)),
        has_one ? "one address"
                : text_format("%s addresses", ratio_text(ratio(places, traffic.requests))),
        ratio_text(ratio(traffic.collisions, traffic.requests)));
    if (has_one)
        advice->fix = "combine the warp's values with shuffles, and let one lane make the atomic";
}

// A test of bounds parts a few warps in any kernel.
static void advise_on_branches(const Kernel *kernel, const Line *line, Advice *advice) {
    enum { RARE = 4 };
    (void)kernel;
    const uint64_t *counts = line->counts.of;
    if (!counts[DIVERGENT_BRANCHES] || counts[DIVERGENT_BRANCHES] * RARE < counts[BRANCHES])
        return;
    advice->waste = counts[DIVERGENT_BRANCHES];
    advice->column = line->branch_column;
    advice->text =
        text_format("a warp's lanes go different ways at %s of %s branches",
                    count_text(counts[DIVERGENT_BRANCHES]), count_text(counts[BRANCHES]));
}

static void advise_on_doubles(const Kernel *kernel, const Line *line, Advice *advice) {
    (void)kernel;
    const uint64_t *counts = line->counts.of;
    if (!counts[WIDENINGS] || !counts[DOUBLE_FLOPS])
        return;
    advice->waste = counts[WIDENINGS] + counts[DOUBLE_FLOPS] / WARP_SIZE;
    advice->column = line->widening_column;
    advice->text = text_format("floats are widened, for %s operations in double precision",
                               count_text(counts[DOUBLE_FLOPS]));
    advice->fix = "unless that is meant, make the line's constants, functions and variables float";
}

static int compare_advice(const void *left, const void *right) {
    const Advice *a = left, *b = right;
    if (a->waste != b->waste)
        return a->waste > b->waste ? -1 : 1;
    return a->line != b->line ? (a->line < b->line ? -1 : 1) : strcmp(a->kind, b->kind);
}

void kernel_advise(Kernel *kernel) {
    static const struct {
        const char *kind;
        void (*advise)(const Kernel *kernel, const Line *line, Advice *advice);
    } kinds[] = {{"uncoalesced", advise_on_sectors},
                 {"bank-conflict", advise_on_banks},
                 {"atomic-collision", advise_on_atomics},
                 {"divergence", advise_on_branches},
                 {"stray-double", advise_on_doubles}};
    // Less than this share of what the kernel does is not worth a word.
    const double least_share = 0.01;
    const uint64_t *counts = kernel->counts.of;
    uint64_t all = counts[SECTORS] + counts[WAVEFRONTS] + counts[BRANCHES];
    for (const Line *line = kernel->lines; line < kernel->lines + kernel->line_count; line++) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            Advice advice = {kinds[i].kind, .line = line};
            kinds[i].advise(kernel, line, &advice);
            if (advice.text && (double)advice.waste >= least_share * (double)all)
                *APPEND(kernel->advice, kernel->advice_count) = advice;
        }
    }
    if (kernel->advice_count)
        qsort(kernel->advice, kernel->advice_count, sizeof(Advice), compare_advice);
}
