// Reads the sheets of abi/sheet_format.h. A kernel is known by its name and its place, so one that
// ran in several processes, forms or modules is added up.
#include "profile/profile.h"

#include "support/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct Sheet {
    Bytes bytes;
    Profile *profile;
} Sheet;

static void require(bool holds) {
    if (!holds)
        fail(EXIT_UNSUPPORTED, "cannot read the program's counts: it uses the libcusim of another "
                               "release, or has written over them");
}

static const void *record_at(const Sheet *sheet, uint64_t offset, RecordKind kind, size_t size) {
    require(offset % SHEET_ALIGNMENT == 0 && offset < sheet->bytes.size);
    const RecordHead *head = (const RecordHead *)(sheet->bytes.data + offset);
    require(head->kind == kind && head->size >= size && head->size <= sheet->bytes.size - offset);
    return head;
}

static CusimSite site_of(const Sheet *sheet, SheetPlace place) {
    const TextRecord *file = record_at(sheet, place.file, RECORD_TEXT, sizeof *file),
                     *name = record_at(sheet, place.name, RECORD_TEXT, sizeof *name);
    return (CusimSite){file->text, name->text, place.line, place.column};
}

static const KernelRecord *kernel_record_at(const Sheet *sheet, uint64_t offset) {
    const KernelRecord *record = record_at(sheet, offset, RECORD_KERNEL, sizeof *record);
    return record_at(sheet, offset, RECORD_KERNEL,
                     sizeof *record + record->spot_count * sizeof(SheetSpot) +
                         record->variable_count * sizeof(SheetVariable));
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_kernels(const void *left, const void *right) {
    const CusimSite *a = &((const Kernel *)left)->site, *b = &((const Kernel *)right)->site;
    return strcmp(a->file, b->file) ?: compare_numbers(a->line, b->line) ?: strcmp(a->name, b->name);
}

static int compare_lines(const void *left, const void *right) {
    const Line *a = left, *b = right;
    return strcmp(a->file, b->file) ?: compare_numbers(a->number, b->number);
}

static int compare_accesses(const void *left, const void *right) {
    const Access *a = left, *b = right;
    return compare_numbers(a->column, b->column) ?: compare_numbers(a->flags, b->flags);
}

static int compare_shapes(const void *left, const void *right) {
    const Shape *a = left, *b = right;
    return memcmp(&a->block, &b->block, sizeof a->block)
               ?: compare_numbers(a->shared_bytes, b->shared_bytes);
}

static int compare_shapes_by_threads(const void *left, const void *right) {
    const Shape *a = left, *b = right;
    return compare_numbers(b->blocks * shape_threads(b), a->blocks * shape_threads(a))
               ?: compare_shapes(a, b);
}

// The item that equals `wanted`, which is put in its place if there is none.
static void *find_or_insert(void **items, size_t *count, const void *wanted, size_t size,
                            int (*compare)(const void *, const void *)) {
    char *found = *count ? bsearch(wanted, *items, *count, size, compare) : NULL;
    if (found)
        return found;
    *items = memory_grow(*items, *count, size);
    for (found = (char *)*items + (*count)++ * size;
         found != *items && compare(found - size, wanted) > 0; found -= size)
        memcpy(found, found - size, size);
    return memcpy(found, wanted, size);
}

#define ITEM_LIKE(wanted, items, count, compare) \
    find_or_insert((void **)&(items), &(count), wanted, sizeof *(items), compare)

static Kernel *kernel_of(const Sheet *sheet, const KernelRecord *record) {
    return ITEM_LIKE(&(Kernel){.site = site_of(sheet, record->place)}, sheet->profile->kernels,
                     sheet->profile->kernel_count, compare_kernels);
}

static void add_shape(Kernel *kernel, Shape shape) {
    Shape empty = shape;
    empty.launches = empty.blocks = 0;
    Shape *sum = ITEM_LIKE(&empty, kernel->shapes, kernel->shape_count, compare_shapes);
    // Processes come in any order.
    if (memcmp(&shape.first_grid, &sum->first_grid, sizeof shape.first_grid) < 0)
        sum->first_grid = shape.first_grid;
    sum->launches += shape.launches;
    sum->blocks += shape.blocks;
    kernel->launches += shape.launches;
}

// ---- Tallies ----

// So that the choice does not depend on which worker ran which block.
static bool is_better_sample(const Sample *a, const Sample *b) {
    return !b->request.lanes ||
           (compare_numbers(b->waste, a->waste) ?: compare_numbers(a->launch, b->launch)
                ?: compare_numbers(a->block, b->block) ?: compare_numbers(a->warp, b->warp)
                ?: memcmp(&a->request, &b->request, sizeof a->request)) < 0;
}

static void take_sample(const Sheet *sheet, const KernelRecord *kernel, const SheetSpot *spot,
                        const Sample *sample, Access *access) {
    if (!sample->request.lanes || sample->request.flags != access->flags ||
        !is_better_sample(sample, &access->sample))
        return;
    require(request_size(access->flags) && request_size(access->flags) <= SECTOR_BYTES);
    access->sample = *sample;
    access->row = spot->row;
    int64_t first = sample->request.addresses[__builtin_ctz(sample->request.lanes)];
    const SheetVariable *variables = (const SheetVariable *)(kernel->spots + kernel->spot_count);
    for (uint32_t i = 0; access->flags & REQUEST_SHARED && i < kernel->variable_count; i++) {
        if (!i || (int64_t)variables[i].gpu_offset <= first) {
            access->variable = site_of(sheet, variables[i].place);
            access->variable_offset = (int64_t)variables[i].gpu_offset;
        }
    }
}

static Access *add_traffic(Line *line, uint32_t column, uint32_t flags, Traffic traffic) {
    Access *access = ITEM_LIKE((&(Access){column, .flags = flags}), line->accesses,
                               line->access_count, compare_accesses);
    access->traffic.requests += traffic.requests;
    access->traffic.units += traffic.units;
    access->traffic.least_units += traffic.least_units;
    access->traffic.bytes += traffic.bytes;
    access->traffic.collisions += traffic.collisions;
    uint64_t *counts = line->counts.of;
    if (flags & REQUEST_SHARED) {
        counts[SHARED_REQUESTS] += traffic.requests;
        counts[WAVEFRONTS] += traffic.units;
        counts[BANK_CONFLICTS] += traffic.units - traffic.least_units;
    } else {
        counts[GLOBAL_REQUESTS] += traffic.requests;
        counts[SECTORS] += traffic.units;
        counts[LEAST_SECTORS] += traffic.least_units;
        counts[BYTES_USED] += traffic.bytes;
    }
    counts[ATOMIC_REQUESTS] += flags & REQUEST_ATOMIC ? traffic.requests : 0;
    counts[ATOMIC_COLLISIONS] += traffic.collisions;
    return access;
}

static void add_visits(Line *line, const SheetSpot *spot, Visits visits) {
    static const Count by_warps[SPOT_KIND_COUNT] = {[SPOT_INSTRUCTIONS] = WARP_STEPS,
                                                    [SPOT_BRANCH] = BRANCHES,
                                                    [SPOT_BARRIER] = BARRIERS,
                                                    [SPOT_WIDENING] = WIDENINGS};
    uint64_t *counts = line->counts.of;
    uint32_t column = spot->place.column;
    if (spot->kind >= SPOT_HALF_FLOPS)
        counts[HALF_FLOPS + spot->kind - SPOT_HALF_FLOPS] += spot->amount * visits.lanes;
    else
        counts[by_warps[spot->kind]] += spot->amount * visits.warps;
    if (spot->kind == SPOT_INSTRUCTIONS)
        counts[LANE_STEPS] += spot->amount * visits.lanes;
    if (spot->kind == SPOT_WIDENING && (!line->widening_column || column < line->widening_column))
        line->widening_column = column;
    if (spot->kind != SPOT_BRANCH || !visits.partings)
        return;
    counts[DIVERGENT_BRANCHES] += visits.partings;
    if (!line->branch_column || column < line->branch_column)
        line->branch_column = column;
}

static void add_tallies(const Sheet *sheet, uint64_t offset) {
    const TalliesRecord *record = record_at(sheet, offset, RECORD_TALLIES, sizeof *record);
    const KernelRecord *described = kernel_record_at(sheet, record->kernel);
    require(record->head.size - sizeof *record >= described->tally_bytes);
    Kernel *kernel = kernel_of(sheet, described);
    for (const SheetSpot *spot = described->spots; spot < described->spots + described->spot_count;
         spot++) {
        bool is_access = spot->kind <= SPOT_ACCESS;
        require(spot->kind < SPOT_KIND_COUNT &&
                spot->tally + (is_access ? sizeof(Requests) : sizeof(Visits)) <=
                    described->tally_bytes);
        const Requests *requests = (const Requests *)(record->tallies + spot->tally);
        const Visits *visits = (const Visits *)(record->tallies + spot->tally);
        if (is_access ? !requests->global.requests && !requests->shared.requests : !visits->warps)
            continue;
        CusimSite site = site_of(sheet, spot->place);
        Line *line = ITEM_LIKE((&(Line){site.file, .number = site.line}), kernel->lines,
                               kernel->line_count, compare_lines);
        if (!is_access)
            add_visits(line, spot, *visits);
        for (uint32_t is_shared = 0; is_access && is_shared < 2; is_shared++) {
            Traffic traffic = is_shared ? requests->shared : requests->global;
            if (traffic.requests)
                take_sample(sheet, described, spot, &requests->worst,
                            add_traffic(line, site.column,
                                        spot->amount | (is_shared ? REQUEST_SHARED : 0), traffic));
        }
    }
}

static void read_sheet(const Sheet *sheet) {
    for (uint64_t offset = 0; offset + sizeof(RecordHead) <= sheet->bytes.size;) {
        const RecordHead *head = (const RecordHead *)(sheet->bytes.data + offset);
        if (!head->size) {
            // What a killed process had begun is its last.
            offset = head->kind ? sheet->bytes.size : (offset / SHEET_CHUNK + 1) * SHEET_CHUNK;
            continue;
        }
        if (head->kind == RECORD_TALLIES) {
            add_tallies(sheet, offset);
        } else if (head->kind == RECORD_SHAPE) {
            const ShapeRecord *record = record_at(sheet, offset, RECORD_SHAPE, sizeof *record);
            add_shape(kernel_of(sheet, kernel_record_at(sheet, record->kernel)), record->shape);
        } else if (head->kind != RECORD_TEXT && kernel_record_at(sheet, offset)->is_uncounted) {
            words_add_once(&sheet->profile->uncounted,
                           site_of(sheet, kernel_record_at(sheet, offset)->place).name);
        }
        offset += head->size;
        require(offset % SHEET_ALIGNMENT == 0);
    }
}

Profile profile_read_sheets(const char *directory) {
    Profile profile = {0};
    Words names = directory_list(directory);
    for (size_t i = 0; i < names.count; i++)
        read_sheet(&(Sheet){file_read(path_join(directory, names.items[i])), &profile});
    for (Kernel *kernel = profile.kernels; kernel < profile.kernels + profile.kernel_count;
         kernel++) {
        require(kernel->shape_count);
        qsort(kernel->shapes, kernel->shape_count, sizeof(Shape), compare_shapes_by_threads);
        for (size_t i = 0; i < kernel->line_count; i++)
            for (Count count = 0; count < ALL_COUNTS; count++)
                kernel->counts.of[count] += kernel->lines[i].counts.of[count];
        kernel_advise(kernel);
    }
    return profile;
}
