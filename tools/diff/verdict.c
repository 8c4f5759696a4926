#include "diff/verdict.h"

#include "diff/builds.h"
#include "diff/report.h"
#include "support/file.h"
#include "support/paths.h"
#include "support/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { SEEDS_TRIED = 4 };

typedef struct Trial {
    const Subject *subject;
    const char *executable;
    Words settings;
    const char *seed; // the user's, or that of the ptx reference
    Comparison comparison;
    Recording own;
} Trial;

// Each of the three may be empty.
static Recording run_again(const Trial *trial, const char *seed, const char *skew,
                           const char *launches) {
    Words settings = {0};
    words_extend(&settings, trial->settings);
    WORDS_ADD(&settings, "CUSIM_SEED", seed, RECORD_SKEW, skew, RECORD_LAUNCHES, launches);
    return recording_make(trial->subject, trial->executable, settings);
}

static Outcome compare_run(Trial *trial, Recording own) {
    Trace *survey = trace_survey(own.path);
    if (survey->problem && !survey->is_cut_short) {
        recording_show_output(&own, "cusim");
        fail(EXIT_CUSIM_BUG, "the trace of cusim's run %s", survey->problem);
    }
    Comparison *comparison = &trial->comparison;
    if (trace_fact(survey, "clock") && !comparison->clocked[0]) {
        comparison->clocked[0] = run_again(trial, trial->seed, "", "").path;
        comparison->clocked[1] = run_again(trial, trial->seed, "1", "").path;
    }
    trial->own = own;
    comparison->paths[OWN] = own.path;
    comparison->survey = survey;
    return compare(comparison);
}

// One float sum may well come out the same a few times, so in an array its neighbours count too.
static bool runs_differ_near(Trace *const runs[2], const Difference *difference) {
    uint64_t offset = difference->offset, size = difference->type->size;
    if (difference->view.type == difference->type && type_is_real(difference->type)) {
        uint64_t left = difference->buffer.size - offset;
        size = left < TRACE_PAGE ? left : TRACE_PAGE;
    }
    return runs_differ_at(runs, difference->buffer.number, offset, size);
}

static Order try_seeds(const Trial *trial, const Difference *difference) {
    if (difference->kind != DIFFERENCE_ELEMENT || difference->was_there_before ||
        difference->type->kind == TYPE_POINTER)
        return ORDER_UNTRIED;
    const char *launches = text_format("%" PRIu32, difference->launch);
    Trace *runs[2] = {0};
    for (int seed = 0; seed < SEEDS_TRIED; seed++) {
        Trace *run = trace_open(run_again(trial, text_format("%d", seed), "", launches).path);
        unlink(run->path);
        if (!trace_reach(run, difference->launch))
            return ORDER_UNTRIED;
        runs[seed > 0] = run;
        if (seed > 0 && runs_differ_near(runs, difference))
            return ORDER_MATTERS;
        if (seed > 0)
            trace_close(run);
    }
    runs[1] = trace_open(trial->own.path);
    trace_reach(runs[1], difference->launch);
    return runs_differ_at(runs, difference->buffer.number, difference->offset,
                          difference->type->size)
               ? ORDER_SEEDS_AGREE
               : ORDER_IS_NO_CAUSE;
}

// A kernel may have several right results. The two agree if cusim has a run that gives all of the
// reference's, as the order that the ptx reference took may well do.
static Outcome judge(Trial *trial) {
    const Request *request = &trial->subject->request;
    Outcome outcome =
        compare_run(trial, recording_make(trial->subject, trial->executable, trial->settings));
    bool is_listing = trial->comparison.each;
    Order order = is_listing ? ORDER_UNTRIED : try_seeds(trial, &outcome.first);
    if (order == ORDER_MATTERS && !getenv("CUSIM_SEED")) {
        Outcome seeded = compare_run(trial, run_again(trial, trial->seed, "", ""));
        if (!seeded.first.kind || seeded.first.launch > outcome.first.launch) {
            report_difference(&trial->comparison, &outcome, order, request, true);
            printf("note: with --seed %s that launch agrees, so the verdict is on that run\n",
                   trial->seed);
            outcome = seeded;
            order = try_seeds(trial, &outcome.first);
        }
    }
    if (outcome.first.kind)
        report_difference(&trial->comparison, &outcome, order, request, false);
    return outcome;
}

int verdict_reach(const Subject *subject, const Recording *reference, const Trace *survey,
                  Rules rules, const char *list) {
    const char *architecture = trace_fact(survey, "architecture"), *seed = getenv("CUSIM_SEED");
    // The program may change its directory before it finishes its trace.
    scratch_name_plainly();
    Trial trial = {.subject = subject,
                   .executable = build_with_cusim(subject, architecture ? architecture : "90"),
                   .seed = seed ? text_format("%s", seed) : "0"};
    SourceInfo *info = source_info_read(trial.executable, paths()->headers);
    trial.settings = trace_device_settings(survey, subject, info);
    trial.comparison = (Comparison){.paths[REFERENCE] = reference->path,
                                    .info = info,
                                    .rules = rules,
                                    .kernels_in_c = subject->kernels_in_c};
    const char *draft = scratch_path("list");
    if (list) {
        trial.comparison.each = report_list_entry;
        file_require_written((trial.comparison.list = fopen(draft, "we")), list);
    }
    Outcome outcome = judge(&trial);
    if (list) {
        file_require_written(!ferror(trial.comparison.list) && fclose(trial.comparison.list) == 0,
                             list);
        file_move(draft, list);
    }

    const Trace *own = trial.comparison.survey;
    bool stopped = own->is_cut_short && status_is_cusims_own(trial.own.status);
    bool ended_oddly = outcome.first.kind >= DIFFERENCE_BREAK;
    if (ended_oddly || getenv("CUSIM_VERBOSE"))
        recording_show_output(reference, "the reference");
    bool nothing_ran = !outcome.first.kind && outcome.launches == outcome.failed_launches;
    if (ended_oddly || stopped || nothing_ran || getenv("CUSIM_VERBOSE"))
        recording_show_output(&trial.own, "cusim");
    if (trace_fact(own, FACT_LIBRARIES))
        puts(
            outcome.first.kind == DIFFERENCE_ELEMENT
                ? "note: the cause may be an earlier call of a library such as cuBLAS, whose sums may be ordered differently"
                : "warning: what a library such as cuBLAS writes is compared only if a kernel is "
                  "launched after it, and its statuses are not compared");
    if (trace_fact(own, FACT_GRAPH_MEMORY))
        puts(
            "warning: memory that a graph allocates is not compared, but only what is made from it");
    if (outcome.first.kind)
        return stopped && outcome.first.kind == DIFFERENCE_BREAK ? trial.own.status
                                                                 : EXIT_DIFFERENT;
    if (nothing_ran)
        fail(EXIT_DIFFERENT, "%s, so no memory was compared",
             outcome.launches ? "every launch fails on both sides"
                              : "the program launches no kernel");
    rules_warn_of_unused(rules);
    if (own->event.code)
        printf("warning: the program exits with %" PRIu32 " on both sides\n", own->event.code);
    report_agreement(&outcome);
    return 0;
}
