#include "diff/compare.h"

#include "diff/call_matching.h"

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
    if (launch->name && text_equal(launch->name, TRACE_GRAPH_NAME))
        return "";
    const uint32_t *grid = launch->grid, *block = launch->block;
    return text_format("<<<(%u,%u,%u), (%u,%u,%u)%s>>>", grid[0], grid[1], grid[2], block[0],
                       block[1], block[2],
                       launch->shared_bytes ? text_format(", %" PRIu64, launch->shared_bytes) : "");
}

Difference comparer_describe(const Comparer *comparer, DifferenceKind kind, const Event *call) {
    const Trace *own = comparer->pairs.own;
    // Calls are compared once the launch after them has been read.
    bool is_ahead = call && own->launches > comparer->outcome.launches;
    const Event *launch = is_ahead ? &own->previous_launch : &own->launch;
    return (Difference){
        .kind = kind,
        .launch = own->launches - is_ahead,
        .in_launch = !call,
        .kernel =
            text_format("%s", launch->name && *launch->name ? launch->name : "an unknown kernel"),
        .shape = shape_of(launch),
        .site = (call ? call : launch)->place.site,
    };
}

void comparer_report(Comparer *comparer, const Difference *difference) {
    if (!comparer->outcome.first.kind)
        comparer->outcome.first = *difference;
    if (comparer->given->each)
        comparer->given->each(comparer->given, difference);
}

// An impossible grid or block has the first code from CUDA 13 on. It has the second in the C API,
// in older CUDA, and in what the ptx reference of cusim 0.1 recorded.
static bool is_other_code_for_shape(const Comparer *comparer, uint32_t own, uint32_t reference) {
    enum { ERROR_INVALID_VALUE = 1, ERROR_INVALID_CONFIGURATION = 9 };
    if (own == ERROR_INVALID_CONFIGURATION)
        return reference == ERROR_INVALID_VALUE;
    if (own != ERROR_INVALID_VALUE || reference != ERROR_INVALID_CONFIGURATION)
        return false;
    const char *runtime = trace_fact(comparer->pairs.reference, "runtime");
    bool is_from_gpu = trace_fact(comparer->pairs.reference, "driver");
    return !is_from_gpu || !runtime || strtol(runtime, NULL, 10) < 13;
}

// `call` is null for a launch.
static void compare_codes(Comparer *comparer, const Event *call, const char *function, uint32_t own,
                          uint32_t reference) {
    bool is_exit = call && call->kind == EVENT_END;
    if (own == reference || (!is_exit && (reference == ERROR_RUNTIME_UNLOADING ||
                                          is_other_code_for_shape(comparer, own, reference))))
        return;
    Difference difference =
        comparer_describe(comparer, is_exit ? DIFFERENCE_EXIT : DIFFERENCE_CODE, call);
    difference.bits[OWN] = own;
    difference.bits[REFERENCE] = reference;
    difference.actions[OWN] = difference.actions[REFERENCE] = text_format("%s", function);
    comparer_report(comparer, &difference);
}

static const char *action_of(const Event *event) {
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
    compare_deferred(comparer);
    bool died = own->kind == EVENT_BROKEN || reference->kind == EVENT_BROKEN;
    bool in_launch =
        own->kind != EVENT_CALL && comparer->pairs.own->launches > comparer->outcome.launches;
    Difference difference = comparer_describe(comparer, died ? DIFFERENCE_BREAK : DIFFERENCE_PATH,
                                              in_launch ? NULL : own);
    Event named = *reference;
    if (own->kind == EVENT_LAUNCH && named.kind == EVENT_LAUNCH &&
        symbol_is_named(named.name, own->name))
        named.name = own->name;
    difference.actions[OWN] = action_of(own);
    difference.actions[REFERENCE] = action_of(&named);
    comparer_report(comparer, &difference);
}

static bool launches_match(const Event *own, const Event *reference) {
    return memcmp(own->grid, reference->grid, sizeof own->grid) == 0 &&
           memcmp(own->block, reference->block, sizeof own->block) == 0 &&
           own->shared_bytes == reference->shared_bytes &&
           (!*own->name || !*reference->name || text_equal(own->name, reference->name) ||
            symbol_is_named(reference->name, own->name));
}

// Up to the next launch or the end. False if the two have parted ways.
static bool compare_calls(Comparer *comparer, CallSequence sequences[SIDE_COUNT]) {
    calls_read(&sequences[OWN], comparer->pairs.own, false);
    calls_read(&sequences[REFERENCE], comparer->pairs.reference, comparer->given->kernels_in_c);
    calls_pair_up(&sequences[OWN], &sequences[REFERENCE]);
    const Event *strays[SIDE_COUNT] = {NULL, calls_first_stray(&sequences[REFERENCE])};
    for (size_t i = 0; i < sequences[OWN].count && !strays[OWN]; i++) {
        const MatchedCall *call = &sequences[OWN].calls[i];
        const Event *own = &call->event;
        if (!call->partner) {
            strays[OWN] = call->is_optional ? NULL : own;
            continue;
        }
        comparer->outcome.calls++;
        if (own->allocated)
            pairs_get(&comparer->pairs, own->allocated)->reference = call->partner->allocated;
        compare_codes(comparer, own, own->name, own->code, call->partner->code);
    }
    if (strays[OWN] || strays[REFERENCE])
        part_ways(comparer, strays[OWN] ? strays[OWN] : &comparer->pairs.own->event,
                  strays[REFERENCE] ? strays[REFERENCE] : &comparer->pairs.reference->event);
    return !strays[OWN] && !strays[REFERENCE];
}

// False if there is nothing after it to compare.
static bool compare_launch(Comparer *comparer) {
    const Event *own = &comparer->pairs.own->event, *reference = &comparer->pairs.reference->event;
    if (own->kind == EVENT_END && reference->kind == EVENT_END) {
        compare_deferred(comparer);
        compare_codes(comparer, own, "", own->code, reference->code);
        return false;
    }
    if (own->kind == EVENT_LAUNCH && reference->kind == EVENT_LAUNCH &&
        launches_match(own, reference)) {
        trace_next(comparer->pairs.own);
        trace_next(comparer->pairs.reference);
    }
    if (own->kind != EVENT_FINISH || reference->kind != EVENT_FINISH) {
        part_ways(comparer, own, reference);
        return false;
    }
    comparer->outcome.launches++;
    compare_codes(comparer, NULL, "cudaLaunchKernel", own->code, reference->code);
    if (!own->code && !reference->code)
        compare_codes(comparer, NULL, "kernel", own->fault, reference->fault);
    if (!own->code && !reference->code && !own->fault && !reference->fault)
        compare_memory(comparer);
    else
        comparer->outcome.failed_launches++;
    return true;
}

static bool wants_more(const Comparer *comparer) {
    return comparer->given->each || !comparer->outcome.first.kind;
}

static void compare_runs(Comparer *comparer) {
    CallSequence sequences[SIDE_COUNT] = {0};
    while (compare_calls(comparer, sequences) && wants_more(comparer) && compare_launch(comparer) &&
           wants_more(comparer)) {
    }
    calls_release(&sequences[OWN]);
    calls_release(&sequences[REFERENCE]);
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
