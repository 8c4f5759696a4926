// The format that docs/profile.md describes. A new member needs no new version.
#include "profile/profile.h"

#include "base/remark.h"
#include "base/utf8.h"

#include <string.h>

json_t *json_of_text(const char *text) {
    static const char replacement[] = "\xef\xbf\xbd";
    char *valid = memory_resize(NULL, strlen(replacement) * strlen(text) + 1), *end = valid;
    while (*text) {
        int length = utf8_character_length((const unsigned char *)text);
        end = length ? mempcpy(end, text, (size_t)length) : stpcpy(end, replacement);
        text += length ? length : 1;
    }
    return memory_require(json_stringn(valid, (size_t)(end - valid)));
}

const char *json_to_text(const json_t *value, size_t flags) {
    return memory_require(json_dumps(value, flags | JSON_REAL_PRECISION(4)));
}

static json_t *json_of_path(const char *path) {
    return json_of_text(remark_path(path));
}

static json_t *with_counts(json_t *object, const Counts *counts) {
#define X(constant, name, is_held) \
    json_object_set_new(object, name, json_integer((json_int_t)counts->of[constant]));
    PROFILE_COUNTS(X)
#undef X
    json_object_set_new(object, "active_lanes", json_real(active_lanes(counts)));
    return object;
}

static json_t *json_of_sample(const Access *access) {
    const Sample *sample = &access->sample;
    json_t *addresses = json_array();
    for (int lane = 0; lane < WARP_SIZE; lane++)
        json_array_append_new(addresses, sample->request.lanes >> lane & 1
                                             ? json_integer(sample->request.addresses[lane])
                                             : json_null());
    json_t *object =
        json_pack("{ss sI si so}", "pattern", access_pattern(access), "block",
                  (json_int_t)sample->block, "warp", sample->warp, "addresses", addresses);
    if (access->flags & REQUEST_SHARED) {
        json_object_set_new(object, "variable", json_of_text(access->variable.name));
        json_object_set_new(object, "group", json_integer(request_group(&sample->request)));
    }
    return object;
}

static json_t *json_of_access(const Access *access) {
    bool is_shared = access->flags & REQUEST_SHARED;
    Traffic traffic = access->traffic;
    return json_pack("{si ss ss si sI sI sI so*}", "column", access->column, "memory",
                     is_shared ? "shared" : "global", "kind", access_verb(access), "bytes",
                     request_size(access->flags), "requests", (json_int_t)traffic.requests,
                     is_shared ? "wavefronts" : "sectors", (json_int_t)traffic.units,
                     is_shared ? "least_wavefronts" : "least_sectors",
                     (json_int_t)traffic.least_units, "worst",
                     access->sample.request.lanes ? json_of_sample(access) : NULL);
}

static json_t *json_of_line(const Line *line) {
    json_t *accesses = json_array();
    for (size_t i = 0; i < line->access_count; i++)
        json_array_append_new(accesses, json_of_access(&line->accesses[i]));
    json_t *object =
        with_counts(json_pack("{so si}", "file", json_of_path(line->file), "line", line->number),
                    &line->counts);
    json_object_set_new(object, "accesses", accesses);
    return object;
}

static json_t *json_of_shape(const Shape *shape) {
    return json_pack("{s[iii] si sI sI si sf si ss}", "block", shape->block.x, shape->block.y,
                     shape->block.z, "shared_bytes", shape->shared_bytes, "launches",
                     (json_int_t)shape->launches, "blocks", (json_int_t)shape->blocks,
                     "architecture", shape->architecture, "occupancy", shape_occupancy(shape),
                     "resident_blocks", shape->resident_blocks, "limited_by", shape_limit(shape));
}

static json_t *json_of_advice(const Advice *advice) {
    return json_pack("{ss so si si sI so so*}", "kind", advice->kind, "file",
                     json_of_path(advice->line->file), "line", advice->line->number, "column",
                     advice->column, "waste", (json_int_t)advice->waste, "message",
                     json_of_text(advice->text), "fix",
                     advice->fix ? json_of_text(advice->fix) : NULL);
}

static json_t *json_of_kernel(const Kernel *kernel) {
    json_t *shapes = json_array(), *warnings = json_array(), *lines = json_array();
    for (size_t i = 0; i < kernel->shape_count; i++)
        json_array_append_new(shapes, json_of_shape(&kernel->shapes[i]));
    for (size_t i = 0; i < kernel->advice_count; i++)
        json_array_append_new(warnings, json_of_advice(&kernel->advice[i]));
    for (size_t i = 0; i < kernel->line_count; i++)
        json_array_append_new(lines, json_of_line(&kernel->lines[i]));
    return json_pack("{so so si sI sf sf so so so so}", "name", json_of_text(kernel->site.name),
                     "file", json_of_path(kernel->site.file), "line", kernel->site.line, "launches",
                     (json_int_t)kernel->launches, "occupancy", shape_occupancy(kernel->shapes),
                     "operations_per_byte", operations_per_byte(&kernel->counts), "totals",
                     with_counts(json_object(), &kernel->counts), "shapes", shapes, "warnings",
                     warnings, "lines", lines);
}

json_t *profile_to_json(const Profile *profile) {
    json_t *kernels = json_array();
    for (size_t i = 0; i < profile->kernel_count; i++)
        json_array_append_new(kernels, memory_require(json_of_kernel(&profile->kernels[i])));
    return memory_require(json_pack("{si so}", "version", PROFILE_VERSION, "kernels", kernels));
}
