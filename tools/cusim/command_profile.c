#include "commands.h"

#include "base/remark.h"
#include "profile/profile.h"
#include "program.h"
#include "run_options.h"
#include "supervisor.h"
#include "support/file.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: cusim profile [OPTIONS] TARGET [-- ARGS]";
static const char help[] =
    "Runs a program as `cusim run` does, and counts what its kernels would cost a GPU, by source\n"
    "line: sectors of global memory, bank conflicts, divergent branches, colliding atomics and\n"
    "floating-point operations. It predicts no times. The status is 1 if a count has grown past\n"
    "the baseline's.\n\n"
    "Examples:\n"
    "  cusim profile transpose.cu\n"
    "  cusim profile --kernel '^gemm' --html profile.html ./main -- 1024\n"
    "  cusim profile --json baseline.json train.py\n"
    "  cusim profile --baseline baseline.json train.py\n\n"
    "Options:\n"
    "  --html FILE            also write a page with the source and pictures of warps\n"
    "  --json FILE            also write all the counts as JSON\n"
    "  --baseline FILE        compare with what --json wrote earlier\n"
    "                         [CUSIM_BASELINE]\n"
    "  --tolerance PERCENT    how far a count may grow (default: 1)\n"
    "                         [CUSIM_TOLERANCE]";

enum { HTML, JSON, BASELINE, TOLERANCE, OWN_OPTIONS };
static const char *const own_options[] = {"--html", "--json", "--baseline", "--tolerance", NULL};

static void set_option(void *values, const char *option, const char *value) {
    size_t index = 0;
    while (!text_equal(option, own_options[index]))
        index++;
    ((const char **)values)[index] = value;
}

static const char *given_or(const char *value, const char *variable) {
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

static double parse_tolerance(const char *text) {
    char *end;
    double percent = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || (*end && !text_equal(end, "%")))
        fail(EXIT_USAGE, "bad tolerance '%s'; expected a percentage, such as 0 or 2.5", text);
    return percent;
}

static void check_outputs(const char *const values[], Words target) {
    for (size_t output = HTML; output <= JSON; output++) {
        if (!values[output])
            continue;
        if (!text_starts_with(values[output], "/dev/"))
            output_require_writable(values[output], target);
        if (output == HTML && values[BASELINE] && file_is_same(values[HTML], values[BASELINE]))
            fail(EXIT_USAGE, "the output %s would overwrite the baseline", values[HTML]);
    }
    if (values[HTML] && values[JSON] && text_equal(values[HTML], values[JSON]))
        fail(EXIT_USAGE, "--html and --json both name %s", values[HTML]);
}

static void write_text(const char *path, const char *text) {
    file_write(path, (Bytes){(char *)text, strlen(text)});
}

static Ending run(const Program *program, Profile *profile) {
    const char *sheets = scratch_path("sheets");
    file_require_written(directory_try_create(sheets, 0700), sheets);
    setenv(OPTIONS_PROFILE, memory_require(realpath(sheets, NULL)), true);
    Supervisor supervisor = supervisor_fork(RELAY_ALL);
    if (supervisor.child == 0) {
        scratch_forget();
        program_become(program);
    }
    Ending ending = supervisor_wait(&supervisor);
    *profile = profile_read_sheets(sheets);
    scratch_remove();
    // What was sent to the program meanwhile is not to end the report, but what comes now is.
    sigset_t pending;
    while (!sigpending(&pending) && sigtimedwait(&pending, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &supervisor.old_mask, NULL);
    return ending;
}

static void explain_gaps(const Profile *profile, const Options *options, Ending ending) {
    for (size_t i = 0; i < profile->uncounted.count; i++)
        remark_print(
            stderr, NULL, REMARK_WARNING, NULL,
            text_format("%s was not profiled, since a C compiler built it; build it as CUDA",
                        profile->uncounted.items[i]));
    if (profile->kernel_count && ending.status)
        fprintf(stderr,
                "cusim: warning: the program ended with status %d, so the counts may be of "
                "only a part of it\n",
                ending.status);
    if (profile->kernel_count)
        return;
    if (options->kernel && !ending.kernel_matched)
        fprintf(stderr,
                "cusim: error: --kernel %s matches no kernel that was launched, so nothing "
                "was profiled; --verbose names each launch\n",
                text_quote(options->kernel));
    else
        fputs("cusim: error: no kernel was profiled\n", stderr);
}

int command_profile(Words arguments) {
    const char *values[OWN_OPTIONS] = {0};
    // A job may check all its other steps.
    unsetenv("CUSIM_CHECK");
    setenv(OPTIONS_PROFILE, "", true);
    RunRequest request = run_options_parse(
        run_options_take_own(arguments, words_of(own_options), set_option, (void *)values));
    if (request.help) {
        printf("%s\n\n%s\n", usage, help);
        run_options_print("check focus schedules");
        return 0;
    }
    if (!request.target.count)
        fail(EXIT_USAGE, "nothing to profile\n%s", usage);
    if (request.options.check || request.schedules)
        fail(EXIT_USAGE, "--check and --schedules do not apply to a profile; use cusim check");
    values[BASELINE] = given_or(values[BASELINE], "CUSIM_BASELINE");
    if (values[TOLERANCE] && !values[BASELINE])
        fail(EXIT_USAGE, "--tolerance needs --baseline");
    double tolerance = parse_tolerance(given_or(values[TOLERANCE], "CUSIM_TOLERANCE") ?: "1");
    check_outputs(values, request.target);
    Baseline baseline = values[BASELINE] ? baseline_read(values[BASELINE]) : (Baseline){0};

    Program program = program_prepare(request.target, request.program_arguments);
    Profile profile;
    Ending ending = run(&program, &profile);
    profile_print(&profile);
    explain_gaps(&profile, &request.options, ending);
    int status = profile.kernel_count ? 0 : EXIT_USAGE;
    // A failed or worse run must not replace the baseline.
    bool keeps_json = baseline.path && values[JSON] && file_is_same(values[JSON], baseline.path);
    if (!status && values[HTML])
        write_text(values[HTML], profile_page(&profile, words_join(request.target, " ")));
    if (!status && baseline.path && !ending.status)
        status = baseline_compare(baseline, &profile, tolerance, request.options.kernel);
    if (profile.kernel_count && values[JSON] && !(keeps_json && (status || ending.status)))
        write_text(values[JSON],
                   text_format("%s\n", json_to_text(profile_to_json(&profile), JSON_INDENT(1))));
    if (ending.signal)
        supervisor_die_of(ending.signal);
    supervisor_name_reporter(ending);
    return ending.status ? ending.status : status;
}
