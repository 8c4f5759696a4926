#include "diff/report.h"

#include <inttypes.h>
#include <math.h>

static const char *const side_names[SIDE_COUNT] = {"cusim", "reference"};

static const char *fact(const Trace *trace, const char *name) {
    const char *value = trace_fact(trace, name);
    return value ? value : "unknown";
}

static const char *counted(uint64_t count, const char *one, const char *several) {
    return text_format("%" PRIu64 " %s", count, count == 1 ? one : several);
}

void report_reference(const Trace *reference, const char *path) {
    printf("reference: %s", path ? text_format("trace %s, recorded from ", path) : "");
    const char *nvcc = fact(reference, "nvcc"), *architecture = fact(reference, "architecture");
    const char *release = trace_fact(reference, "driver-release");
    if (text_equal(fact(reference, "reference"), "gpu"))
        printf("gpu (%s, driver %sfor CUDA %s; built by nvcc %s for sm_%s)\n",
               fact(reference, "device"), release ? text_format("%s ", release) : "",
               fact(reference, "driver"), nvcc, architecture);
    else
        printf("ptx (nvcc %s's PTX%s, run on the CPU; this is not hardware)\n", nvcc,
               trace_fact(reference, "architecture") ? text_format(" for compute_%s", architecture)
                                                     : "");
    fflush(stdout);
}

static const char *place_of(const Comparison *comparison, uint64_t site) {
    const char *line = source_info_line_of_call(comparison->info, site);
    return line ? text_format("%s: ", line) : "";
}

// "17.position[2]", or with brackets, "[17].position[2]".
static const char *element_path(const Difference *difference, bool brackets) {
    const View *view = &difference->view;
    int64_t size = (int64_t)(view->type ? view->type->size : difference->type->size);
    int64_t distance = (int64_t)(difference->offset - view->offset);
    uint64_t within = (uint64_t)((distance % size + size) % size);
    const char *path = view->is_variable && view->type && brackets
                           ? ""
                           : text_format(brackets ? "[%" PRId64 "]" : "%" PRId64,
                                         (distance - (int64_t)within) / size);
    if (view->type)
        type_find_scalar(view->type, &within, &path);
    return path;
}

static const char *moment_of(const Difference *difference) {
    if (!difference->launch)
        return "before the first launch";
    return text_format("%s launch %" PRIu32 ", %s%s", difference->in_launch ? "in" : "after",
                       difference->launch, difference->kernel, difference->shape);
}

static void print_values(const Difference *difference) {
    const Type *type = difference->type;
    const char *values[SIDE_COUNT];
    int width = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        values[side] = type->kind == TYPE_POINTER ? difference->pointees[side]
                                                  : scalar_format(type, difference->bits[side]);
        if ((int)strlen(values[side]) > width)
            width = (int)strlen(values[side]);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        printf("    %-9s  %-*s  0x%0*" PRIx64 "\n", side_names[side], width, values[side],
               2 * (int)type->size, difference->bits[side]);
    if (!type_is_real(type))
        return;
    double own = real_value(type, difference->bits[OWN]);
    double reference = real_value(type, difference->bits[REFERENCE]);
    if (isnan(own) || isnan(reference))
        return;
    uint64_t ulps = real_ulps_between(type, difference->bits[OWN], difference->bits[REFERENCE]);
    printf("    %s apart", counted(ulps, "ulp", "ulps"));
    if (isfinite(own) && isfinite(reference) && reference != 0)
        printf(", a relative difference of %.2g", fabs((own - reference) / reference));
    putchar('\n');
}

static bool is_fresh(const Difference *difference, int side) {
    uint64_t fresh = 0;
    memset(&fresh, TRACE_FRESH_BYTE, difference->type->size);
    return difference->bits[side] == fresh;
}

// Null unless the two are close.
static const char *likely_cause(const Difference *difference, const Request *request) {
    const Type *type = difference->type;
    const uint64_t *bits = difference->bits;
    double own = real_value(type, bits[OWN]), reference = real_value(type, bits[REFERENCE]);
    uint64_t ulps = real_ulps_between(type, bits[OWN], bits[REFERENCE]);
    if (!isfinite(own) || !isfinite(reference))
        return NULL;
    if (!ulps)
        return "the sign of a zero, which fmin, fmax and fused multiply-adds may give either way; "
               "any tolerance accepts it";
    if ((own == 0 && real_is_subnormal(type, bits[REFERENCE])) ||
        (reference == 0 && real_is_subnormal(type, bits[OWN])))
        return "a subnormal number that one side flushes to zero, as -ftz=true and the fast math "
               "functions do; --atol accepts it";
    double closeness = type->size == 8 ? 1e-10 : type->size == 4 ? 1e-4 : 2e-2;
    if (ulps > 4 && fabs(own - reference) > closeness * fabs(reference))
        return NULL;
    if (request->fast_math)
        return "-use_fast_math, under which nvcc may rearrange divisions and square roots";
    if (request->fuse && text_equal(request->fuse, "false"))
        return "a math function, which CUDA does not require to be correctly rounded";
    return "a multiply-add that only one side fuses, or a math function that rounds differently; -fmad=false rules out the first";
}

static void explain_element(const Outcome *outcome, Order order, const Request *request) {
    const Difference *difference = &outcome->first;
    const char *cause = type_is_real(difference->type) ? likely_cause(difference, request) : NULL;
    if (difference->was_there_before) {
        puts(
            "note: it differed before this launch, so the host or a copy wrote it, not the kernel");
    } else if (order == ORDER_MATTERS) {
        printf(
            "note: %s is order-dependent: cusim's own result here changes with the seed, as with "
            "float atomics or a race, so neither side is to blame\n",
            difference->kernel);
    } else if (order == ORDER_SEEDS_AGREE) {
        puts(
            "note: cusim gives another result under every seed that was tried, so either the kernel "
            "has a race, which cusim check finds, or cusim's engines disagree, which is a bug in "
            "cusim");
    } else if (is_fresh(difference, OWN) || is_fresh(difference, REFERENCE)) {
        printf("note: %s seems never to have written it: fresh memory is filled with %#x\n",
               is_fresh(difference, OWN) ? "cusim" : "the reference", TRACE_FRESH_BYTE);
    } else if (cause) {
        printf("note: the likely cause is %s\n", cause);
    }
    if (order == ORDER_IS_NO_CAUSE)
        puts("note: cusim's result is the same under other seeds");
    if (outcome->tolerated)
        puts("note: differences that were tolerated up to here may have grown into this one");
    if (!difference->view.type)
        printf("note: its type is unknown; --type %s=f32, for one, compares it as floats\n",
               difference->view.name);
}

static void print_element(const Comparison *comparison, const Outcome *outcome) {
    static const char *const kinds[BUFFER_KIND_COUNT] = {"device memory", "managed memory",
                                                         "the host's memory", "a variable"};
    const Difference *difference = &outcome->first;
    const Buffer *buffer = &difference->buffer;
    printf("launch %" PRIu32 ", %s%s: %s%s (%s) differs\n", difference->launch, difference->kernel,
           difference->shape, difference->view.name, element_path(difference, true),
           difference->type->name);
    print_values(difference);
    const char *place =
        buffer->kind == BUFFER_VARIABLE ? "" : place_of(comparison, buffer->place.site);
    printf("%snote: that is byte %" PRIu64 " of %" PRIu64 " in %s%s", place, difference->offset,
           buffer->size, kinds[buffer->kind], *place ? " from here" : "");
    if (outcome->in_its_buffer)
        printf(", where %s", counted(outcome->in_its_buffer, "element differs", "elements differ"));
    if (outcome->in_its_buffer > 1 && outcome->widest_in_its_buffer)
        printf(", by up to %s", counted(outcome->widest_in_its_buffer, "ulp", "ulps"));
    if (outcome->other_buffers)
        printf("; %s too",
               counted(outcome->other_buffers, "other buffer differs", "other buffers differ"));
    putchar('\n');
}

static void print_codes(const Difference *difference) {
    const char *function = difference->actions[OWN];
    if (!difference->in_launch)
        printf("%s returns different codes, %s\n", function, moment_of(difference));
    else
        printf("launch %" PRIu32 ", %s%s: the %s with different codes\n", difference->launch,
               difference->kernel, difference->shape,
               text_equal(function, "kernel") ? "kernel ends" : "launch returns");
    for (int side = 0; side < SIDE_COUNT; side++)
        printf("    %-9s  %s (%" PRIu64 ")\n", side_names[side], error_name(difference->bits[side]),
               difference->bits[side]);
}

static const char *describe_end(const Difference *difference) {
    if (difference->kind == DIFFERENCE_EXIT)
        return text_format("the program exits with %" PRIu64 " under cusim, and with %" PRIu64
                           " on the reference",
                           difference->bits[OWN], difference->bits[REFERENCE]);
    return text_format("the runs part ways %s: cusim's %s, and the reference's %s",
                       moment_of(difference), difference->actions[OWN],
                       difference->actions[REFERENCE]);
}

void report_difference(const Comparison *comparison, const Outcome *outcome, Order order,
                       const Request *request, bool is_warning) {
    const Difference *difference = &outcome->first;
    printf("%s%s: difference: ", place_of(comparison, difference->site),
           is_warning ? "warning" : "error");
    if (difference->kind == DIFFERENCE_ELEMENT) {
        print_element(comparison, outcome);
        explain_element(outcome, order, request);
    } else if (difference->kind == DIFFERENCE_CODE) {
        print_codes(difference);
    } else {
        puts(describe_end(difference));
    }
    if (trace_fact(comparison->survey, "threads"))
        puts("note: several host threads call CUDA, and their calls are compared in the order in "
             "which they happened to come");
}

void report_agreement(const Outcome *outcome) {
    if (outcome->failed_launches)
        printf("warning: %s on both sides, and memory is not compared after one that does\n",
               counted(outcome->failed_launches, "launch fails", "launches fail"));
    if (outcome->unmatched)
        printf(
            "warning: a kernel changes %s, which is not compared, since only one side records it\n",
            outcome->unmatched);
    Words passed = {0};
    if (outcome->passed_nans)
        words_add(&passed, "the bits of NaNs");
    if (outcome->passed_padding)
        words_add(&passed, "the padding of structs");
    if (outcome->passed_addresses)
        words_add(&passed, "addresses outside any buffer");
    if (passed.count)
        printf("note: these differ, and do not count: %s\n", words_join(passed, ", "));
    if (outcome->ignored)
        printf("note: --ignore hid %s\n", counted(outcome->ignored, "difference", "differences"));
    if (outcome->timed)
        printf("note: %s left out\n", counted(outcome->timed, "value that comes from a clock was",
                                              "values that come from a clock were"));
    printf("cusim agrees with the reference on %s and %s, ",
           counted(outcome->launches, "launch", "launches"),
           counted(outcome->calls, "other call", "other calls"));
    if (outcome->tolerated)
        printf("within the tolerance: %s, by up to %s\n",
               counted(outcome->tolerated, "value differs", "values differ"),
               counted(outcome->widest_tolerated, "ulp", "ulps"));
    else
        puts(outcome->ignored || outcome->timed ? "otherwise bit for bit" : "bit for bit");
}

void report_list_entry(const Comparison *comparison, const Difference *difference) {
    const uint64_t *bits = difference->bits;
    if (difference->kind == DIFFERENCE_ELEMENT) {
        fprintf(comparison->list,
                "element\t%" PRIu32 "\t%s\t%s\t%s\t0x%" PRIx64 "\t0x%" PRIx64 "\n",
                difference->launch, difference->kernel, difference->view.name,
                element_path(difference, false), bits[OWN], bits[REFERENCE]);
    } else if (difference->kind == DIFFERENCE_CODE) {
        const char *line = source_info_line_of_call(comparison->info, difference->site);
        fprintf(comparison->list, "call\t%" PRIu32 "\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\n",
                difference->launch, difference->actions[OWN], line ? line : "?:0", bits[OWN],
                bits[REFERENCE]);
    } else {
        fprintf(comparison->list, "stop\t%" PRIu32 "\t%s\n", difference->launch,
                describe_end(difference));
    }
}
