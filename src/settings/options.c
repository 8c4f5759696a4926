#include "settings/options.h"

#include "base/quote.h"
#include "base/spelling.h"
#include "cusim/abi.h"
#include "settings/kinds.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

// Few, because programs size their work by this count.
enum { DEFAULT_MULTIPROCESSORS = 4 };
enum { DEFAULT_MAX_FINDINGS = 20 };

static bool parse_whole(const char *text, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_count(const char *text, unsigned *count) {
    uint64_t value;
    if (!parse_whole(text, &value) || value < 1 || value > 1024)
        return false;
    *count = (unsigned)value;
    return true;
}

static bool parse_engine(Options *options, const char *text) {
    static const char *const names[] = {[ENGINE_AUTO] = "auto",
                                        [ENGINE_THREADS] = "threads",
                                        [ENGINE_FIBERS] = "fibers",
                                        [ENGINE_LOOPS] = "loops"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(text, names[i]) == 0) {
            options->engine = (EngineChoice)i;
            return true;
        }
    }
    return false;
}

static bool parse_seed(Options *options, const char *text) {
    options->seeded = true;
    return parse_whole(text, &options->seed);
}

static bool parse_workers(Options *options, const char *text) {
    return parse_count(text, &options->workers);
}

static bool parse_multiprocessors(Options *options, const char *text) {
    return parse_count(text, &options->multiprocessors);
}

static bool parse_devices(Options *options, const char *text) {
    return parse_count(text, &options->devices) && options->devices <= CUSIM_MAX_DEVICES;
}

// 80, 8.0 or sm_80.
static bool parse_architecture(Options *options, const char *text) {
    char *end;
    text += strncmp(text, "sm_", 3) == 0 ? 3 : 0;
    unsigned long version = strtoul(text, &end, 10);
    if (*end == '.' && isdigit((unsigned char)end[1]) && version < 100) {
        version = version * 10 + (unsigned long)(end[1] - '0');
        end += 2;
    }
    options->architecture = (unsigned)version;
    return isdigit((unsigned char)*text) && !*end && version >= 50 && version <= 121;
}

// Not strtod, whose decimal point follows the program's locale.
static bool parse_timeout(Options *options, const char *text) {
    double seconds = 0;
    for (; isdigit((unsigned char)*text); text++)
        seconds = seconds * 10 + (*text - '0');
    if (*text == '.') {
        double place = 1;
        while (isdigit((unsigned char)*++text)) {
            place /= 10;
            seconds += (*text - '0') * place;
        }
    }
    options->timeout = seconds;
    return !*text && seconds > 0 && seconds <= 1e9;
}

// X, X,Y or X,Y,Z, which may stand in parentheses as reports print it.
static bool parse_focus(Options *options, const char *text) {
    bool enclosed = *text == '(';
    text += enclosed;
    for (int axis = 0; axis < 3; axis++, text++) {
        char *end;
        unsigned long long value = strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || value > INT32_MAX)
            return false;
        options->focus[axis] = (unsigned)value;
        text = end;
        if (*text != ',')
            return options->focused = strcmp(text, enclosed ? ")" : "") == 0;
    }
    return false;
}

static bool parse_switch(const char *text, bool *value) {
    *value = strcmp(text, "1") == 0;
    return *value || strcmp(text, "0") == 0;
}

static bool parse_verbose(Options *options, const char *text) {
    return parse_switch(text, &options->verbose);
}

static bool parse_nans(Options *options, const char *text) {
    return parse_switch(text, &options->nans);
}

static bool parse_pageable_memory(Options *options, const char *text) {
    return parse_switch(text, &options->pageable_memory);
}

static bool parse_check(Options *options, const char *text) {
    options->check = strcmp(text, "all") == 0;
    return options->check || strcmp(text, "none") == 0;
}

static char *begin_hint(Options *options, size_t *room) {
    *room = sizeof options->hint - 2;
    return stpcpy(options->hint, "; ");
}

static bool parse_only(Options *options, const char *text) {
    do {
        size_t length = strcspn(text, ",");
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        if (!kind_bit(name)) {
            size_t room;
            char *hint = begin_hint(options, &room);
            kind_explain_unknown(name, hint, room);
            return false;
        }
        options->only |= kind_bit(name);
        text += length;
    } while (*text++);
    return true;
}

static bool parse_kernel(Options *options, const char *text) {
    regex_t pattern;
    int error = regcomp(&pattern, text, OPTIONS_REGEX_FLAGS);
    if (error) {
        size_t room;
        char *hint = begin_hint(options, &room);
        regerror(error, &pattern, hint, room);
        return false;
    }
    regfree(&pattern);
    options->kernel = text;
    return *text;
}

static bool parse_suppressions(Options *options, const char *text) {
    options->suppressions = text;
    return *text;
}

static bool parse_sarif(Options *options, const char *text) {
    options->sarif = text;
    for (const char *at = text; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr("pe%", at[1]))
            return false;
    return *text;
}

static bool parse_max_findings(Options *options, const char *text) {
    uint64_t value;
    bool valid = parse_whole(text, &value) && value > 0;
    options->max_findings = value < UINT_MAX ? (unsigned)value : UINT_MAX;
    return valid;
}

const OptionRow option_rows[] = {
    {"engine", "CUSIM_ENGINE", "NAME", "auto, threads, fibers or loops",
     "what runs a CUDA thread: threads, fibers, loops or auto (the default)", parse_engine,
     OPTION_SHAPES_RUN},
    {"seed", "CUSIM_SEED", "N", "a whole number below 2^64",
     "run threads one at a time, in an order that N fixes", parse_seed, 0},
    {"workers", "CUSIM_WORKERS", "N", "a whole number from 1 to 1024",
     "blocks to run in parallel (default: the usable cores)", parse_workers, 0},
    {"devices", "CUSIM_DEVICES", "N", "a whole number from 1 to 8",
     "devices to simulate (default: 1)", parse_devices, OPTION_SHAPES_FINDINGS},
    {"multiprocessors", "CUSIM_MULTIPROCESSORS", "N", "a whole number from 1 to 1024",
     "multiprocessors of the simulated device (default: 4)", parse_multiprocessors,
     OPTION_SHAPES_FINDINGS},
    {"arch", "CUSIM_ARCH", "SM", "a compute capability from sm_50 to sm_121",
     "the device's capability, unless -arch asks for more (default: sm_90)", parse_architecture,
     OPTION_SHAPES_FINDINGS},
    {"pageable-memory", "CUSIM_PAGEABLE_MEMORY", NULL, "0 or 1",
     "simulate a GPU whose kernels can use any host memory", parse_pageable_memory,
     OPTION_SHAPES_FINDINGS},
    {"timeout", "CUSIM_TIMEOUT", "SECONDS", "a positive number of seconds",
     "stop the program after this long, with status 124", parse_timeout, OPTION_SHAPES_RUN},
    {"check", "CUSIM_CHECK", "WHAT", "all or none", "all: look for bugs, as `cusim check` does",
     parse_check, 0},
    {"focus", "CUSIM_FOCUS", "BLOCK", "a block's index: X, X,Y or X,Y,Z",
     "for a debugger: give only this block's threads pthreads", parse_focus, 0},
    {"verbose", "CUSIM_VERBOSE", NULL, "0 or 1", "describe each launch on stderr", parse_verbose,
     0},
    {"nans", "CUSIM_NANS", NULL, "0 or 1", "also report where a stored NaN or infinity was made",
     parse_nans, OPTION_NEEDS_CHECK | OPTION_SHAPES_FINDINGS},
    {"only", "CUSIM_ONLY", "KINDS", "kinds of finding, separated by commas",
     "report only these kinds, such as race,leak", parse_only,
     OPTION_NEEDS_CHECK | OPTION_SHAPES_FINDINGS},
    {"kernel", "CUSIM_KERNEL", "REGEX", "a POSIX extended regular expression",
     "report only on kernels whose name matches", parse_kernel,
     OPTION_NEEDS_CHECK | OPTION_SHAPES_FINDINGS | OPTION_NARROWS_PROFILE},
    {"suppressions", "CUSIM_SUPPRESSIONS", "FILE", "the name of a file",
     "leave out the findings that FILE lists", parse_suppressions,
     OPTION_NEEDS_CHECK | OPTION_SHAPES_FINDINGS},
    {"max-findings", "CUSIM_MAX_FINDINGS", "N", "a positive whole number",
     "errors to print at most, and warnings (default: 20)", parse_max_findings, OPTION_NEEDS_CHECK},
    {"sarif", "CUSIM_SARIF", "FILE", "the name of a file, in which % is followed by p, e or %",
     "also write findings as SARIF; %p is the process, %e its name", parse_sarif,
     OPTION_NEEDS_CHECK},
};
const size_t option_row_count = sizeof option_rows / sizeof *option_rows;

const OptionRow *options_read(Options *options) {
    *options = (Options){.devices = 1,
                         .multiprocessors = DEFAULT_MULTIPROCESSORS,
                         .max_findings = DEFAULT_MAX_FINDINGS};
    for (size_t i = 0; i < option_row_count; i++) {
        const char *text = getenv(option_rows[i].variable);
        if (text && *text && !option_rows[i].parse(options, text))
            return &option_rows[i];
    }
    options->nans &= options->check;
    options->profile = options->check ? NULL : getenv(OPTIONS_PROFILE);
    options->seeded |= options->check || options->focused;
    return NULL;
}

void options_warn_of_misspelt_variables(void) {
    const char *names[sizeof option_rows / sizeof *option_rows];
    for (size_t i = 0; i < option_row_count; i++)
        names[i] = option_rows[i].variable;
    spelling_warn_of_variables(names, option_row_count);
}

void options_write_flags(FILE *stream, unsigned traits) {
    Options options;
    options_read(&options);
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        const char *text = getenv(row->variable);
        bool applies = options.check || !(row->traits & OPTION_NEEDS_CHECK);
        if (!text || !*text || !applies || !(row->traits & traits))
            continue;
        if (row->placeholder || *text == '1')
            fprintf(stream, " --%s", row->flag);
        if (row->placeholder)
            quote_word(stream, text);
    }
}
