#include "compare.h"

#include <inttypes.h>
#include <stdlib.h>

// What NVIDIA's runtime answers to the destructors of static objects, depending on their order.
enum { ERROR_RUNTIME_UNLOADING = 4 };

const char *error_name(uint64_t code) {
    static const struct {
        uint64_t code;
        const char *name;
    } rows[] = {
#define __CUSIM_ERROR(name, value, text) {value, #name},
#include "cusim_host/errors.def"
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].code == code)
            return rows[i].name;
    return "an unknown error";
}

static const char *shape_of(const Event *launch) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    return text_format("<<<(%u,%u,%u), (%u,%u,%u)%s>>>", grid[0], grid[1], grid[2], block[0],
                       block[1], block[2],
                       launch->shared_bytes ? text_format(", %" PRIu64, launch->shared_bytes) : "");
}

Difference comparer_describe(const Comparer *comparer, DifferenceKind kind, bool in_launch) {
    const Trace *own = comparer->pairs.own;
    return (Difference){
        .kind = kind,
        .launch = own->launches,
        .in_launch = in_launch,
        .kernel = text_format("%s", *own->launch.name ? own->launch.name : "an unknown kernel"),
        .shape = shape_of(&own->launch),
        .site = in_launch ? own->launch.place.site : own->event.place.site,
    };
}

void comparer_report(Comparer *comparer, const Difference *difference) {
    if (!comparer->outcome.first.kind)
        comparer->outcome.first = *difference;
    if (comparer->given->each)
        comparer->given->each(comparer->given, difference);
}

static void compare_codes(Comparer *comparer, DifferenceKind kind, const char *function,
                          uint32_t own, uint32_t reference) {
    if (own == reference || (kind == DIFFERENCE_CODE && reference == ERROR_RUNTIME_UNLOADING))
        return;
    Difference difference =
        comparer_describe(comparer, kind, comparer->pairs.own->event.kind == EVENT_FINISH);
    difference.bits[OWN] = own;
    difference.bits[REFERENCE] = reference;
    difference.deeds[OWN] = difference.deeds[REFERENCE] = text_format("%s", function);
    comparer_report(comparer, &difference);
}

static const char *deed_of(const Event *event) {
    if (event->kind == EVENT_END)
        return text_format("exits with status %" PRIu32, event->code);
    if (event->kind == EVENT_LAUNCH)
        return text_format("launches %s%s", event->name, shape_of(event));
    if (event->kind == EVENT_BROKEN)
        return "dies";
    if (event->kind == EVENT_FINISH)
        return "finishes the launch";
    if (event->allocated)
        return text_format("calls %s for %" PRIu64 " bytes", event->name, event->allocated->size);
    return text_format("calls %s%s%s", event->name, event->code ? ", which returns " : "",
                       event->code ? error_name(event->code) : "");
}

static void part_ways(Comparer *comparer, const Event *own, const Event *reference) {
    bool died = own->kind == EVENT_BROKEN || reference->kind == EVENT_BROKEN;
    const Trace *trace = comparer->pairs.own;
    Difference difference = comparer_describe(comparer, died ? DIFFERENCE_BREAK : DIFFERENCE_PATH,
                                              trace->launches > comparer->outcome.launches);
    difference.deeds[OWN] = deed_of(own);
    difference.deeds[REFERENCE] = deed_of(reference);
    comparer_report(comparer, &difference);
}

// In C, a copy to or from a variable is a plain copy, after a check of its size.
static bool is_copy_of_symbol(const Comparer *comparer, const Event *reference) {
    return comparer->given->kernels_in_c && reference->kind == EVENT_CALL &&
           text_ends_with(reference->name, "Symbol");
}

static bool events_match(const Comparer *comparer, const Event *own, const Event *reference) {
    if (own->kind != reference->kind || own->kind == EVENT_BROKEN)
        return false;
    if (own->kind == EVENT_LAUNCH)
        return memcmp(own->grid, reference->grid, sizeof own->grid) == 0 &&
               memcmp(own->block, reference->block, sizeof own->block) == 0 &&
               own->shared_bytes == reference->shared_bytes &&
               (!*own->name || !*reference->name || text_equal(own->name, reference->name) ||
                symbol_is_named(reference->name, own->name));
    if (own->allocated && reference->allocated &&
        own->allocated->size != reference->allocated->size)
        return false;
    return text_equal(own->name, reference->name) ||
           (is_copy_of_symbol(comparer, reference) && !reference->code &&
            text_equal(own->name, "cudaMemcpy"));
}

// Inline functions in the two sets of headers ask the device different questions.
static bool needs_no_match(const Comparer *comparer, const Event *event, bool is_reference) {
    if (is_reference && comparer->given->kernels_in_c &&
        (event->is_query || (event->code && is_copy_of_symbol(comparer, event))))
        return true;
    return event->is_query && !event->code;
}

static void compare_events(Comparer *comparer, const Event *own, const Event *reference) {
    if (own->kind == EVENT_CALL) {
        comparer->outcome.calls++;
        if (own->allocated)
            pairs_get(&comparer->pairs, own->allocated)->reference = reference->allocated;
        compare_codes(comparer, DIFFERENCE_CODE, own->name, own->code, reference->code);
    } else if (own->kind == EVENT_FINISH) {
        comparer->outcome.launches++;
        compare_codes(comparer, DIFFERENCE_CODE, "cudaLaunchKernel", own->code, reference->code);
        if (!own->code && !reference->code)
            compare_codes(comparer, DIFFERENCE_CODE, "kernel", own->fault, reference->fault);
        if (!own->code && !reference->code && !own->fault && !reference->fault)
            compare_memory(comparer);
    } else if (own->kind == EVENT_END) {
        compare_deferred(comparer);
        compare_codes(comparer, DIFFERENCE_EXIT, "", own->code, reference->code);
    }
}

static void compare_runs(Comparer *comparer) {
    Trace *own_trace = comparer->pairs.own, *reference_trace = comparer->pairs.reference;
    const Event *own = trace_next(own_trace), *reference = trace_next(reference_trace);
    while (comparer->given->each || !comparer->outcome.first.kind) {
        if (events_match(comparer, own, reference)) {
            compare_events(comparer, own, reference);
            if (own->kind == EVENT_END)
                return;
            trace_next(own_trace);
            trace_next(reference_trace);
        } else if (needs_no_match(comparer, reference, true)) {
            trace_next(reference_trace);
        } else if (needs_no_match(comparer, own, false)) {
            trace_next(own_trace);
        } else {
            compare_deferred(comparer);
            part_ways(comparer, own, reference);
            return;
        }
    }
}

Outcome compare(const Comparison *comparison) {
    Comparer comparer = {.given = comparison,
                         .pairs = {.own = trace_open(comparison->paths[OWN]),
                                   .reference = trace_open(comparison->paths[REFERENCE]),
                                   .info = comparison->info}};
    for (size_t i = 0; i < COUNT_OF(comparer.clocked) && comparison->clocked[i]; i++)
        comparer.clocked[i] = trace_open(comparison->clocked[i]);
    compare_runs(&comparer);
    for (size_t i = 0; i < COUNT_OF(comparer.clocked) && comparer.clocked[i]; i++)
        trace_close(comparer.clocked[i]);
    pairs_release(&comparer.pairs);
    trace_close(comparer.pairs.own);
    trace_close(comparer.pairs.reference);
    return comparer.outcome;
}
