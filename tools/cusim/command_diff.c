// The command line of cusim diff, and the choice of a reference. tools/diff does the work.
#include "commands.h"

#include "build/environment.h"
#include "build/flags.h"
#include "build/toolkit.h"
#include "diff/builds.h"
#include "diff/bundle.h"
#include "diff/report.h"
#include "diff/verdict.h"
#include "python.h"
#include "run_options.h"
#include "support/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: cusim diff [OPTIONS] PROGRAM [-- ARGS]\n"
    "       cusim diff record [OPTIONS] PROGRAM -o TRACE [-- ARGS]\n"
    "       cusim diff bundle [--name NAME] PROGRAMS -o DIR [-- ARGS]\n\n"
    "Builds a program with cusim and with nvcc, runs both, and names the first launch, buffer and\n"
    "element that differ, or the first call whose error code does. PROGRAM is sources and nvcc\n"
    "flags. The status is 0 if the two agree, and 1 if they do not or no kernel ran.\n\n"
    "`record` keeps the reference's run as a trace, which later stands in for it. `bundle` writes a\n"
    "folder with a script that records on any machine that has nvcc and a GPU; each source is a\n"
    "program.\n\n"
    "WHERE is KERNEL, BUFFER or KERNEL:BUFFER, with wildcards. A buffer has the name of the\n"
    "kernel's parameter, or of the variable.\n\n"
    "Examples:\n"
    "  cusim diff saxpy.cu\n"
    "  cusim diff --reference ptx --ulp softmax=4 main.cu -DN=4 -- input.txt\n"
    "  cusim diff record saxpy.cu -o saxpy.trace\n"
    "  cusim diff --reference saxpy.trace saxpy.cu\n"
    "  cusim diff bundle saxpy.cu reduce.cu -o to-record\n\n"
    "Options:\n"
    "  --reference FILE       gpu, ptx or a trace (default: gpu if there is one, else ptx) {gpu ptx}\n"
    "  --ulp [WHERE=]N        accept floats that are up to N ulps apart\n"
    "  --rtol [WHERE=]X       accept floats up to X times the reference's apart, plus --atol\n"
    "  --atol [WHERE=]X       accept floats that are up to X apart\n"
    "  --type [WHERE=]TYPE    compare as f16, bf16, f32, f64, i8 to i64, u8 to u64, or pointer\n"
    "  --ignore WHERE         do not compare it\n"
    "  --list FILE            write every difference there, one to a line\n"
    "  -o FILE                the trace of record, or the folder of bundle\n"
    "  --name NAME            for bundle: the sources are one program, with this name";

typedef struct DiffRequest {
    const char *verb; // "", "record" or "bundle"
    const char *reference, *output, *list, *name;
    Rules rules;
    RunRequest run;
} DiffRequest;

static const char *options_of(const char *verb) {
    return text_equal(verb, "record")   ? "--reference -o"
           : text_equal(verb, "bundle") ? "--name -o"
                                        : "--reference --ulp --rtol --atol --type --ignore --list";
}

static void set_option(void *context, const char *option, const char *value) {
    DiffRequest *request = context;
    if (!text_among(option, options_of(request->verb)))
        fail(EXIT_USAGE, "%s is not an option of cusim diff%s%s; see cusim diff --help", option,
             *request->verb ? " " : "", request->verb);
    if (text_equal(option, "--reference"))
        request->reference = value;
    else if (text_equal(option, "-o"))
        request->output = value;
    else if (text_equal(option, "--list"))
        request->list = value;
    else if (text_equal(option, "--name"))
        request->name = value;
    else
        rules_add(&request->rules, option, value);
}

static DiffRequest parse(Words arguments) {
    DiffRequest request = {.verb = ""};
    if (arguments.count && text_among(arguments.items[0], "record bundle")) {
        request.verb = arguments.items[0];
        arguments = words_of(arguments.items + 1);
    }
    Words options = text_split(text_format("%s --name -o", options_of("")), ' ');
    request.run = run_options_parse(run_options_take_own(arguments, options, set_option, &request));
    return request;
}

static void require_writable(const char *path, const Subject *subject, const char *reference) {
    if (reference && file_is_same(path, reference))
        fail(EXIT_USAGE, "the output %s would overwrite the reference", path);
    output_require_writable(path, subject->files);
}

static Reference choose_reference(const char *name, const char *version) {
    if (name && text_equal(name, "ptx"))
        return REFERENCE_PTX;
    if (!gpu_is_present()) {
        if (name)
            fail(EXIT_UNSUPPORTED, "there is no GPU here; use --reference ptx, or record on "
                                   "another machine with cusim diff bundle");
        return REFERENCE_PTX;
    }
    // A runtime works with any driver of its own major version or later.
    int driver = gpu_driver_version();
    if (!driver || driver / 1000 >= strtol(version, NULL, 10))
        return REFERENCE_GPU;
    const char *problem = text_format("the GPU's driver is for CUDA %d.%d, too old for nvcc %s",
                                      driver / 1000, driver % 1000 / 10, version);
    if (name)
        fail(EXIT_UNSUPPORTED, "%s; update it, use an older nvcc, or use --reference ptx", problem);
    fprintf(stderr, "cusim: warning: %s, so this uses --reference ptx\n", problem);
    return REFERENCE_PTX;
}

static Recording record_reference(const Subject *subject, const char *name) {
    const char *nvcc = toolkit_find_nvcc();
    if (!nvcc)
        fail(EXIT_UNSUPPORTED, "the reference is built by NVIDIA's nvcc, and there is none here; "
                               "give --reference a trace, which cusim diff bundle can record on "
                               "another machine");
    const char *version = nvcc_version(nvcc);
    const char *executable = build_with_nvcc(subject, nvcc, choose_reference(name, version));
    const char *seed = getenv("CUSIM_SEED");
    Words settings =
        WORDS(RECORD_FACTS, text_format("%s\nnvcc=%s", recording_facts(subject), version),
              "CUSIM_SEED", text_format("%s", seed ? seed : "0"), "CUSIM_ENGINE", "");
    return recording_make(subject, executable, settings);
}

// A run that died can still be compared up to there, but is not worth keeping.
static void require_recorded(const Recording *recording, const Trace *survey, bool whole) {
    bool stopped = status_is_cusims_own(recording->status);
    if (!survey->problem || (survey->is_cut_short && !whole && !stopped))
        return;
    recording_show_output(recording, "the reference");
    fail(stopped ? recording->status : EXIT_DIFFERENT,
         "the reference did not run to its end, so there is no trace of it");
}

static int record(const DiffRequest *request, const Subject *subject) {
    if (request->reference && !text_among(request->reference, "gpu ptx"))
        fail(EXIT_USAGE, "bad value '%s' for --reference; record takes gpu or ptx",
             request->reference);
    require_writable(request->output, subject, NULL);
    Recording recording = record_reference(subject, request->reference);
    const Trace *survey = trace_survey(recording.path);
    require_recorded(&recording, survey, true);
    report_reference(survey, NULL);
    // It is kept aside, since the failure may be the very thing to compare.
    if (survey->event.code || !trace_fact(survey, FACT_KERNEL_FINISHED)) {
        const char *aside = text_format("%s.failed", request->output);
        recording_show_output(&recording, "the reference");
        file_move(recording.path, aside);
        fail(EXIT_DIFFERENT, "%s, so %s was not written; this run's trace is %s",
             survey->event.code ? text_format("the program exited with %u", survey->event.code)
                                : "no kernel ran to its end",
             request->output, aside);
    }
    if (request->run.options.verbose)
        recording_show_output(&recording, "the reference");
    file_move(recording.path, request->output);
    printf("recorded %u launch%s in %s\n", survey->launches, survey->launches == 1 ? "" : "es",
           request->output);
    return 0;
}

static int diff(const DiffRequest *request, const Subject *subject) {
    const char *name = request->reference;
    bool is_trace = name && !text_among(name, "gpu ptx");
    if (is_trace && !file_exists(name))
        fail(EXIT_USAGE, "bad value '%s' for --reference; expected gpu, ptx or a trace's file",
             name);
    if (request->list)
        require_writable(request->list, subject, name);
    Recording recording = is_trace ? (Recording){.path = name} : record_reference(subject, name);
    const Trace *survey = trace_survey(recording.path);
    if (is_trace)
        trace_require_fit(survey, subject);
    else
        require_recorded(&recording, survey, false);
    report_reference(survey, is_trace ? name : NULL);
    return verdict_reach(subject, &recording, survey, request->rules, request->list);
}

int command_diff(Words arguments) {
    environment_restart_without_own_driver("diff", arguments);
    // They are about other runs than these.
    unsetenv("CUSIM_CHECK");
    DiffRequest request = parse(arguments);
    const RunRequest *run = &request.run;
    if (run->help) {
        puts(help);
        run_options_print(
            "check devices schedules focus nans only kernel suppressions max-findings sarif");
        return 0;
    }
    if (run->schedules || run->options.check)
        fail(EXIT_USAGE, "cusim diff takes neither --schedules nor --check; use cusim check");
    if (run->options.devices > 1)
        fail(EXIT_USAGE,
             "cusim diff compares runs on one device, so it takes no --devices or CUSIM_DEVICES");
    if (run->target.count && python_command(run->target.items[0]).count)
        fail(EXIT_USAGE, "cusim diff compares builds of CUDA C++, and cannot run Python");
    if (!run->target.count)
        fail(EXIT_USAGE, "no program was given; see cusim diff --help");
    if (*request.verb && !request.output)
        fail(EXIT_USAGE, "cusim diff %s needs -o, to say where its output goes", request.verb);
    if (text_equal(request.verb, "bundle")) {
        bundle_write(request.output, request.name, run->target, run->program_arguments);
        return 0;
    }
    Subject subject = subject_read(run->target, run->program_arguments);
    return (*request.verb ? record : diff)(&request, &subject);
}
