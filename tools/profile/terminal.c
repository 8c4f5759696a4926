// A few lines for each kernel, and then the lines that waste most, in the format of findings.
#include "profile/profile.h"

#include "base/remark.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_KERNELS = 20, MOST_ADVICE = 3 };

const char *count_text(uint64_t count) {
    return count < 1000 ? text_format("%" PRIu64, count)
                        : text_format("%s,%03" PRIu64, count_text(count / 1000), count % 1000);
}

const char *ratio_text(double value) {
    return value >= 100 ? count_text((uint64_t)(value + 0.5))
                        : text_format("%.*g", value < 1 ? 2 : 3, value < 0.001 ? 0 : value);
}

static const char *counted(uint64_t count, const char *noun, const char *ending) {
    return text_format("%s %s%s", count_text(count), noun, count == 1 ? "" : ending);
}

static const char *dimensions(CusimDim3 size) {
    return text_format("(%u,%u,%u)", size.x, size.y, size.z);
}

static CusimSite shown(CusimSite site) {
    site.file = site.file && *site.file ? site.file : NULL;
    return site;
}

static void print_row(const char *label, const char *text) {
    fprintf(stderr, "  %-11s %s\n", label, text);
}

static void print_memory(const Counts *counts) {
    const uint64_t *of = counts->of;
    if (of[GLOBAL_REQUESTS])
        print_row("global",
                  text_format("%s, %s; %.0f%% of their bytes used",
                              counted(of[GLOBAL_REQUESTS], "request", "s"),
                              counted(of[SECTORS], "sector", "s"), 100 * share_used(counts)));
    if (of[SHARED_REQUESTS])
        print_row("shared", text_format("%s, %s; %s", counted(of[SHARED_REQUESTS], "request", "s"),
                                        counted(of[WAVEFRONTS], "wavefront", "s"),
                                        counted(of[BANK_CONFLICTS], "bank conflict", "s")));
    if (of[ATOMIC_REQUESTS])
        print_row("atomics", text_format("%s; %s", counted(of[ATOMIC_REQUESTS], "request", "s"),
                                         counted(of[ATOMIC_COLLISIONS], "collision", "s")));
}

static void print_work(const Counts *counts) {
    static const char *const precisions[] = {"fp16", "fp32", "fp64", "on tensor cores"};
    const uint64_t *of = counts->of;
    Words parts = WORDS(text_format("%s of 32 lanes active", ratio_text(active_lanes(counts))));
    if (of[BRANCHES])
        words_add(&parts, text_format("%s of %s divergent", count_text(of[DIVERGENT_BRANCHES]),
                                      counted(of[BRANCHES], "branch", "es")));
    if (of[BARRIERS])
        words_add(&parts, counted(of[BARRIERS], "barrier", "s"));
    if (of[WARP_STEPS])
        print_row("warps", words_join(parts, "; "));
    parts = (Words){0};
    for (size_t i = 0; i < COUNT_OF(precisions); i++)
        if (of[HALF_FLOPS + i])
            words_add(&parts, text_format("%s %s", count_text(of[HALF_FLOPS + i]), precisions[i]));
    if (parts.count)
        print_row("operations",
                  text_format("%s%s", words_join(parts, ", "),
                              of[SECTORS] ? text_format("; %s per byte",
                                                        ratio_text(operations_per_byte(counts)))
                                          : ""));
}

static void print_advice(const Advice *advice) {
    CusimSite site =
        shown((CusimSite){advice->line->file, NULL, advice->line->number, advice->column});
    remark_print(stderr, &site, REMARK_WARNING, advice->kind, advice->text);
    remark_print_excerpt(stderr, &site);
    if (advice->fix)
        remark_print(stderr, shown(advice->fix_site).file ? &advice->fix_site : &site, REMARK_NOTE,
                     NULL, advice->fix);
}

static void print_kernel(const Kernel *kernel) {
    const Shape *shape = kernel->shapes;
    CusimSite site = shown(kernel->site);
    remark_print(stderr, &site, REMARK_NOTE, NULL,
                 text_format("%s<<<%s, %s>>>, %s%s", site.name, dimensions(shape->first_grid),
                             dimensions(shape->block), counted(kernel->launches, "launch", "es"),
                             kernel->shape_count > 1
                                 ? text_format(" in %zu shapes", kernel->shape_count)
                                 : ""));
    print_memory(&kernel->counts);
    print_work(&kernel->counts);
    print_row("occupancy",
              text_format("%.0f%% at most: %s on a multiprocessor, limited by %s",
                          100 * shape_occupancy(shape),
                          counted(shape->resident_blocks, "block", "s"), shape_limit(shape)));
    for (size_t i = 0; i < kernel->advice_count && i < MOST_ADVICE; i++)
        print_advice(&kernel->advice[i]);
}

static uint64_t traffic_of(const Kernel *kernel) {
    return kernel->counts.of[SECTORS] + kernel->counts.of[WAVEFRONTS];
}

static bool is_among_busiest(const Profile *profile, const Kernel *kernel) {
    size_t busier = 0;
    for (const Kernel *other = profile->kernels; other < profile->kernels + profile->kernel_count;
         other++)
        busier += traffic_of(other) > traffic_of(kernel) ||
                  (traffic_of(other) == traffic_of(kernel) && other < kernel);
    return busier < MOST_KERNELS;
}

void profile_print(const Profile *profile) {
    size_t unshown = 0;
    for (const Kernel *kernel = profile->kernels; kernel < profile->kernels + profile->kernel_count;
         kernel++) {
        if (!is_among_busiest(profile, kernel))
            continue;
        fputc('\n', stderr);
        print_kernel(kernel);
        unshown += kernel->advice_count > MOST_ADVICE ? kernel->advice_count - MOST_ADVICE : 0;
    }
    Words rest = {0};
    if (profile->kernel_count > MOST_KERNELS)
        words_add(&rest, counted(profile->kernel_count - MOST_KERNELS, "less busy kernel", "s"));
    if (unshown)
        words_add(&rest, counted(unshown, "smaller warning", "s"));
    if (rest.count)
        fprintf(stderr, "\ncusim: --html and --json also show %s\n", words_join(rest, " and "));
}
