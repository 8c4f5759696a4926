#include "build/flags.h"

#include "build/architecture.h"
#include "build/toolkit.h"

#include <stdio.h>
#include <string.h>

static void *field(Request *request, const Flag *flag) {
    return (char *)request + flag->detail;
}

static void set_switch(Request *request, const Flag *flag, const char *value) {
    *(bool *)field(request, flag) = !value || text_equal(value, "true");
}

static void set_text(Request *request, const Flag *flag, const char *value) {
    *(const char **)field(request, flag) = value;
}

static void add_item(Request *request, const Flag *flag, const char *value) {
    words_add(field(request, flag), value);
}

// nvcc hands these to a shell, so one value may hold several words.
static void add_words(Request *request, const Flag *flag, const char *value) {
    words_extend(field(request, flag), text_split_quoted(value));
}

// For a flag that compilers spell as nvcc does.
static void pass_on(Request *request, const Flag *flag, const char *value) {
    const char *name = flag->short_name;
    bool joined = !value || strlen(name) == 1;
    words_add(field(request, flag),
              text_format("-%s%s%s", name, joined ? "" : "=", value ? value : ""));
}

// As under nvcc, the build stops at the earliest of the phases named: `-dc -M` only lists headers.
static void set_phase(Request *request, const Flag *flag, const char *value) {
    (void)value;
    if ((Phase)flag->detail < request->phase)
        return;
    request->phase = (Phase)flag->detail;
    request->phase_flag = flag->short_name;
}

static void set_device_compile(Request *request, const Flag *flag, const char *value) {
    set_phase(request, flag, value);
    request->relocatable = text_equal(flag->short_name, "dc");
}

static void set_dependencies(Request *request, const Flag *flag, const char *value) {
    if (flag->detail == PHASE_DEPENDENCIES)
        set_phase(request, flag, value);
    request->write_dependencies = true;
    request->omit_system_dependencies = text_starts_with(flag->short_name, "MM");
}

static void set_language(Request *request, const Flag *flag, const char *value) {
    (void)flag;
    request->forced_language = text_equal(value, "cu")  ? LANGUAGE_CUDA
                               : text_equal(value, "c") ? LANGUAGE_C
                                                        : LANGUAGE_CXX;
}

static void add_forced_include(Request *request, const Flag *flag, const char *value) {
    WORDS_ADD(field(request, flag), "-include", value);
}

static void add_linker_flags(Request *request, const Flag *flag, const char *value) {
    Words words = text_split_quoted(value);
    for (size_t i = 0; i < words.count; i++)
        WORDS_ADD(field(request, flag), "-Xlinker", words.items[i]);
}

static void add_architecture(Request *request, const Flag *flag, const char *value) {
    (void)flag;
    architecture_offer(&request->architecture, value);
}

static void add_code_specification(Request *request, const Flag *flag, const char *value) {
    const char *name = strstr(value, "arch=");
    if (!name)
        fail(EXIT_USAGE, "-gencode %s: expected the form arch=compute_90,code=sm_90", value);
    name += strlen("arch=");
    add_architecture(request, flag, text_slice(name, name + strcspn(name, ",\"' ")));
}

static void set_default_stream(Request *request, const Flag *flag, const char *value) {
    words_add(field(request, flag), text_equal(value, "per-thread")
                                        ? "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"
                                        : "-UCUDA_API_PER_THREAD_DEFAULT_STREAM");
}

static void disable_exceptions(Request *request, const Flag *flag, const char *value) {
    (void)value;
    words_add(field(request, flag), "-fno-exceptions");
}

// The remaining kinds name warnings that only nvcc has.
static void add_error_kind(Request *request, const Flag *flag, const char *value) {
    (void)flag;
    if (text_equal(value, "all-warnings"))
        words_add(&request->warning_flags, "-Werror");
    else if (text_equal(value, "reorder"))
        words_add(&request->cxx_flags, "-Werror=reorder");
    else if (text_equal(value, "deprecated-declarations"))
        words_add(&request->warning_flags, "-Werror=deprecated-declarations");
}

static void set_libdevice(Request *request, const Flag *flag, const char *value) {
    (void)flag;
    request->libdevice = toolkit_find_libdevice(value);
}

#define INTO(function, member) .apply = (function), .detail = offsetof(Request, member)
#define PHASE(function, phase) .apply = (function), .detail = (phase)
#define NO_EFFECT .apply = NULL
#define BOOLEAN .choices = "true false"

static const Flag flags[] = {
    {"compile", "c", VALUE_NONE, PHASE(set_phase, PHASE_COMPILE)},
    {"device-c", "dc", VALUE_NONE, PHASE(set_device_compile, PHASE_COMPILE)},
    {"device-w", "dw", VALUE_NONE, PHASE(set_device_compile, PHASE_COMPILE)},
    {"ptx", "ptx", VALUE_NONE, PHASE(set_phase, PHASE_IMAGE)},
    {"cubin", "cubin", VALUE_NONE, PHASE(set_phase, PHASE_IMAGE)},
    {"fatbin", "fatbin", VALUE_NONE, PHASE(set_phase, PHASE_IMAGE)},
    {"device-link", "dlink", VALUE_NONE, PHASE(set_phase, PHASE_DEVICE_LINK)},
    {"link", "link", VALUE_NONE, PHASE(set_phase, PHASE_LINK)},
    {"lib", "lib", VALUE_NONE, PHASE(set_phase, PHASE_ARCHIVE)},
    {"run", "run", VALUE_NONE, PHASE(set_phase, PHASE_RUN)},
    {"preprocess", "E", VALUE_NONE, PHASE(set_phase, PHASE_PREPROCESS)},
    {"generate-dependencies", "M", VALUE_NONE, PHASE(set_dependencies, PHASE_DEPENDENCIES)},
    {"generate-nonsystem-dependencies", "MM", VALUE_NONE,
     PHASE(set_dependencies, PHASE_DEPENDENCIES)},
    {"generate-dependencies-with-compile", "MD", VALUE_NONE, .apply = set_dependencies},
    {"generate-nonsystem-dependencies-with-compile", "MMD", VALUE_NONE, .apply = set_dependencies},
    {"dependency-output", "MF", VALUE_ONE, INTO(set_text, dependency_file)},
    {"dependency-target-name", "MT", VALUE_ONE, INTO(set_text, dependency_target)},
    {"generate-dependency-targets", "MP", VALUE_NONE, INTO(set_switch, phony_dependencies)},
    {"shared", "shared", VALUE_NONE, INTO(set_switch, shared)},
    {"output-file", "o", VALUE_ONE, INTO(set_text, output)},
    {"output-directory", "odir", VALUE_ONE, INTO(set_text, output_directory)},
    {"run-args", "run-args", VALUE_LIST, INTO(add_words, run_arguments)},
    {"x", "x", VALUE_ONE, .apply = set_language, .choices = "c c++ cu"},
    {"std", "std", VALUE_ONE, INTO(pass_on, cxx_flags), .choices = "c++03 c++11 c++14 c++17 c++20"},
    {"define-macro", "D", VALUE_LIST, INTO(pass_on, preprocessor_flags)},
    {"undefine-macro", "U", VALUE_LIST, INTO(pass_on, preprocessor_flags)},
    {"pre-include", "include", VALUE_LIST, INTO(add_forced_include, preprocessor_flags)},
    {"include-path", "I", VALUE_LIST, INTO(add_item, include_directories)},
    {"system-include", "isystem", VALUE_LIST, INTO(add_item, system_directories)},
    {"library", "l", VALUE_LIST, INTO(pass_on, link_arguments)},
    {"library-path", "L", VALUE_LIST, INTO(add_item, library_directories)},
    {"optimize", "O", VALUE_ONE, INTO(set_text, optimization), .choices = "0 1 2 3 4 5 6 7 8 9"},
    {"debug", "g", VALUE_NONE, INTO(set_switch, debug)},
    {"device-debug", "G", VALUE_NONE, INTO(set_switch, device_debug)},
    {"gpu-architecture", "arch", VALUE_ONE, .apply = add_architecture},
    {"generate-code", "gencode", VALUE_ONE, .apply = add_code_specification},
    {"relocatable-device-code", "rdc", VALUE_ONE, INTO(set_switch, relocatable), BOOLEAN},
    {"use_fast_math", "use_fast_math", VALUE_NONE, INTO(set_switch, fast_math)},
    {"ftz", "ftz", VALUE_ONE, INTO(set_text, flush_to_zero), BOOLEAN},
    {"fmad", "fmad", VALUE_ONE, INTO(set_text, fuse), BOOLEAN},
    {"prec-div", "prec-div", VALUE_ONE, INTO(set_text, precise_division), BOOLEAN},
    {"prec-sqrt", "prec-sqrt", VALUE_ONE, INTO(set_text, precise_roots), BOOLEAN},
    {"extended-lambda", "extended-lambda", VALUE_NONE, INTO(set_switch, extended_lambda)},
    {"expt-extended-lambda", "expt-extended-lambda", VALUE_NONE, INTO(set_switch, extended_lambda)},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", VALUE_NONE,
     INTO(set_switch, relaxed_constexpr)},
    {"extensible-whole-program", "ewp", VALUE_NONE, INTO(set_switch, extensible)},
    {"default-stream", "default-stream", VALUE_ONE, INTO(set_default_stream, preprocessor_flags),
     .choices = "legacy null per-thread"},
    {"no-exceptions", "noeh", VALUE_NONE, INTO(disable_exceptions, cxx_flags)},
    {"ftemplate-depth", "ftemplate-depth", VALUE_ONE, INTO(pass_on, cxx_flags)},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", VALUE_ONE, INTO(pass_on, cxx_flags)},
    {"disable-warnings", "w", VALUE_NONE, INTO(pass_on, warning_flags)},
    {"Wreorder", "Wreorder", VALUE_NONE, INTO(pass_on, cxx_flags)},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", VALUE_NONE,
     INTO(pass_on, warning_flags)},
    {"Werror", "Werror", VALUE_LIST, .apply = add_error_kind,
     .choices = "all-warnings reorder deprecated-declarations cross-execution-space-call "
                "default-stream-launch missing-launch-bounds ext-lambda-captures-this"},
    {"compiler-bindir", "ccbin", VALUE_ONE, INTO(set_text, host_compiler)},
    {"archiver-binary", "arbin", VALUE_ONE, INTO(set_text, archiver)},
    {"compiler-options", "Xcompiler", VALUE_LIST, INTO(add_words, host_flags)},
    {"linker-options", "Xlinker", VALUE_LIST, INTO(add_linker_flags, link_arguments)},
    {"archive-options", "Xarchive", VALUE_LIST, INTO(add_words, archiver_flags)},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", VALUE_NONE,
     INTO(set_switch, forward_unknown)},
    {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", VALUE_NONE,
     INTO(set_switch, forward_unknown)},
    {"forward-unknown-opts", "forward-unknown-opts", VALUE_NONE, INTO(set_switch, forward_unknown)},
    {"options-file", "optf", VALUE_LIST, INTO(add_item, options_files)},
    {"keep", "keep", VALUE_NONE, INTO(set_switch, keep)},
    {"save-temps", "save-temps", VALUE_NONE, INTO(set_switch, keep)},
    {"keep-dir", "keep-dir", VALUE_ONE, INTO(set_text, keep_directory)},
    {"verbose", "v", VALUE_NONE, INTO(set_switch, verbose)},
    {"list-gpu-code", "code-ls", VALUE_NONE, INTO(set_switch, list_codes)},
    {"list-gpu-arch", "arch-ls", VALUE_NONE, INTO(set_switch, list_architectures)},
    {"help", "h", VALUE_NONE, INTO(set_switch, help)},
    {"version", "V", VALUE_NONE, INTO(set_switch, version)},
    {"all-forms", "all-forms", VALUE_NONE, INTO(set_switch, all_forms)}, // cusim's own
    {"no-loops", "no-loops", VALUE_NONE, INTO(set_switch, no_loops)},    // cusim's own
    {"libdevice", "libdevice", VALUE_ONE, .apply = set_libdevice},       // likewise

    {"gpu-code", "code", VALUE_LIST, NO_EFFECT},
    {"machine", "m", VALUE_ONE, .choices = "64"},
    {"m64", "m64", VALUE_NONE, NO_EFFECT},
    {"generate-line-info", "lineinfo", VALUE_NONE, NO_EFFECT},
    {"cudart", "cudart", VALUE_ONE, .choices = "none shared static hybrid"},
    {"cudadevrt", "cudadevrt", VALUE_ONE, .choices = "none static"},
    {"no-device-link", "nodlink", VALUE_NONE, NO_EFFECT},
    {"ptxas-options", "Xptxas", VALUE_LIST, NO_EFFECT},
    {"nvlink-options", "Xnvlink", VALUE_LIST, NO_EFFECT},
    {"fatbin-options", "Xfatbin", VALUE_LIST, NO_EFFECT},
    {"cudafe-options", "Xcudafe", VALUE_LIST, NO_EFFECT},
    {"cicc-options", "Xcicc", VALUE_LIST, NO_EFFECT},
    {"maxrregcount", "maxrregcount", VALUE_ONE, NO_EFFECT},
    {"restrict", "restrict", VALUE_NONE, NO_EFFECT},
    {"dopt", "dopt", VALUE_ONE, NO_EFFECT},
    {"Ofast-compile", "Ofc", VALUE_ONE, NO_EFFECT},
    {"dlink-time-opt", "dlto", VALUE_NONE, NO_EFFECT},
    {"lto", "lto", VALUE_NONE, NO_EFFECT},
    {"gen-opt-lto", "gen-opt-lto", VALUE_NONE, NO_EFFECT},
    {"extra-device-vectorization", "extra-device-vectorization", VALUE_NONE, NO_EFFECT},
    {"jump-table-density", "jtd", VALUE_ONE, NO_EFFECT},
    {"device-stack-protector", "device-stack-protector", VALUE_ONE, BOOLEAN},
    {"keep-device-functions", "keep-device-functions", VALUE_NONE, NO_EFFECT},
    {"source-in-ptx", "src-in-ptx", VALUE_NONE, NO_EFFECT},
    {"no-compress", "no-compress", VALUE_NONE, NO_EFFECT},
    {"compress-mode", "compress-mode", VALUE_ONE, NO_EFFECT},
    {"resource-usage", "res-usage", VALUE_NONE, NO_EFFECT},
    {"optimization-info", "opt-info", VALUE_LIST, NO_EFFECT},
    {"static-global-template-stub", "static-global-template-stub", VALUE_ONE, BOOLEAN},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", VALUE_ONE,
     BOOLEAN},
    {"no-host-device-initializer-list", "nohdinitlist", VALUE_NONE, NO_EFFECT},
    {"no-host-device-move-forward", "nohdmoveforward", VALUE_NONE, NO_EFFECT},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", VALUE_NONE, NO_EFFECT},
    {"Wdefault-stream-launch", "Wdefault-stream-launch", VALUE_NONE, NO_EFFECT},
    {"Wmissing-launch-bounds", "Wmissing-launch-bounds", VALUE_NONE, NO_EFFECT},
    {"Wext-lambda-captures-this", "Wext-lambda-captures-this", VALUE_NONE, NO_EFFECT},
    {"diag-suppress", "diag-suppress", VALUE_LIST, NO_EFFECT},
    {"diag-warn", "diag-warn", VALUE_LIST, NO_EFFECT},
    {"diag-error", "diag-error", VALUE_LIST, NO_EFFECT},
    {"display-error-number", "err-no", VALUE_NONE, NO_EFFECT},
    {"no-display-error-number", "no-err-no", VALUE_NONE, NO_EFFECT},
    {"brief-diagnostics", "brief-diag", VALUE_ONE, BOOLEAN},
    {"threads", "t", VALUE_ONE, NO_EFFECT},
    {"split-compile", "split-compile", VALUE_ONE, NO_EFFECT},
    {"split-compile-extended", "split-compile-extended", VALUE_ONE, NO_EFFECT},
    {"jobserver", "jobserver", VALUE_NONE, NO_EFFECT},
    {"frandom-seed", "frandom-seed", VALUE_ONE, NO_EFFECT},
    {"objdir-as-tempdir", "objtemp", VALUE_NONE, NO_EFFECT},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", VALUE_NONE, NO_EFFECT},
    {"dont-use-profile", "noprof", VALUE_NONE, NO_EFFECT},
    {"use-local-env", "use-local-env", VALUE_NONE, NO_EFFECT},
    {"force-cl-env-setup", "force-cl-env-setup", VALUE_NONE, NO_EFFECT},
    {"libdevice-directory", "ldir", VALUE_ONE, NO_EFFECT},
    {"target-directory", "target-dir", VALUE_ONE, NO_EFFECT},

    {"optix-ir", "optix-ir", VALUE_NONE, .lacking = "writing code for a GPU"},
    {"ltoir", "ltoir", VALUE_NONE, .lacking = "writing code for a GPU"},
    {"relocatable-ptx", "reloc-ptx", VALUE_NONE, .lacking = "writing code for a GPU"},
    {"compile-as-tools-patch", "astoolspatch", VALUE_NONE, .lacking = "writing code for a GPU"},
    {"cuda", "cuda", VALUE_NONE, .lacking = "translating CUDA into C++ source"},
    {"entries", "e", VALUE_LIST, .lacking = "compiling only some kernels"},
    {"fdevice-syntax-only", "fdevice-syntax-only", VALUE_NONE, .lacking = "checking syntax alone"},
    {"relocatable-link", "r", VALUE_NONE, .lacking = "partial links"},
    {"host-linker-script", "hls", VALUE_ONE, .lacking = "nvcc's linker scripts"},
    {"augment-host-linker-script", "aug-hls", VALUE_NONE, .lacking = "nvcc's linker scripts"},
    {"no-align-double", "no-align-double", VALUE_NONE, .lacking = "32-bit layouts"},
    {"sanitize", "sanitize", VALUE_ONE, .lacking = "Compute Sanitizer's instrumentation"},
    {"profile", "pg", VALUE_NONE, .lacking = "profiling with gprof"},
    {"time", "time", VALUE_ONE, .lacking = "timing the compiler"},
    {"fdevice-time-trace", "fdevice-time-trace", VALUE_ONE, .lacking = "timing the compiler"},
    {"dryrun", "dryrun", VALUE_NONE, .lacking = "dry runs; -v shows each command as it runs"},
    {"clean-targets", "clean", VALUE_NONE, .lacking = "deleting a build's outputs"},
    {"input-drive-prefix", "idp", VALUE_ONE, .lacking = "Windows paths"},
    {"dependency-drive-prefix", "ddp", VALUE_ONE, .lacking = "Windows paths"},
    {"drive-prefix", "dp", VALUE_ONE, .lacking = "Windows paths"},
    {"qpp-config", "qpp-config", VALUE_ONE, .lacking = "building for QNX"},
};

const Flag *flag_find(const char *word, const char **value) {
    bool is_long = word[1] == '-';
    const char *start = word + 1 + is_long, *end = strchrnul(start, '=');
    const char *name = text_slice(start, end);
    const Flag *by_letter = NULL;
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (text_equal(name, is_long ? flag->long_name : flag->short_name)) {
            *value = *end ? end + 1 : NULL;
            return flag;
        }
        if (!is_long && flag->short_name[0] == *start && !flag->short_name[1])
            by_letter = flag;
    }
    // As in -O2 and -lm. Only a number follows -m or -t, so -march and -traditional are unknown.
    bool numeric = start[0] && start[1] >= '0' && start[1] <= '9';
    if (!by_letter || !strchr(numeric ? "DUILlOmt" : "DUILlO", *start))
        return NULL;
    *value = start + 1;
    return by_letter;
}

Words flag_take(Words words, size_t *index) {
    const char *word = words.items[*index], *attached;
    const Flag *flag = *word == '-' ? flag_find(word, &attached) : NULL;
    bool takes_next = flag && flag->value != VALUE_NONE && !attached && *index + 1 < words.count;
    return takes_next ? WORDS(word, words.items[++*index]) : WORDS(word);
}

bool flag_is_options_file(const Flag *flag) {
    return text_equal(flag->long_name, "options-file");
}

Words flag_spellings(void) {
    Words spellings = {0};
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        WORDS_ADD(&spellings, text_format("-%s", flag->short_name),
                  text_format("--%s", flag->long_name));
    return spellings;
}

void flags_print_help(void) {
    const char *previous = "";
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        const char *heading = flag->lacking ? "Refused" : flag->apply ? "Honoured" : "No effect";
        if (!text_equal(heading, previous))
            printf("\n%s:\n", heading);
        previous = heading;
        printf("  --%s, -%s", flag->long_name, flag->short_name);
        if (flag->choices)
            printf(" {%s}", flag->choices);
        else if (flag->value != VALUE_NONE)
            fputs(flag->value == VALUE_LIST ? " VALUE,..." : " VALUE", stdout);
        putchar('\n');
    }
}
