#include "run_options.h"

#include "build/flags.h"
#include "build/request.h"
#include "settings/suppressions.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SCHEDULES = 1000000 };

// Of an option that expects "a, b or c", those words. Empty for any other.
static Words choices_of(const OptionRow *row) {
    Words words = text_split(row->expected, ' '), choices = {0};
    for (size_t i = 0; row->placeholder && i < words.count; i++) {
        const char *word = text_slice(words.items[i], strchrnul(words.items[i], ','));
        if (text_equal(word, "or"))
            continue;
        if (!words_contain(words, "or") || !row->parse(&(Options){0}, word))
            return (Words){0};
        words_add(&choices, word);
    }
    return choices;
}

static bool needs_check_here(const OptionRow *row) {
    return row->traits & OPTION_NEEDS_CHECK &&
           !(row->traits & OPTION_NARROWS_PROFILE && getenv(OPTIONS_PROFILE));
}

// The heading comes before the first row, if there is one.
static void print_rows(const char *heading, bool needs_check, const char *omitted) {
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        if (needs_check_here(row) != needs_check || text_among(row->flag, omitted))
            continue;
        fputs(heading, stdout);
        heading = "";
        Words choices = choices_of(row);
        printf("  %-22s %s\n  %-22s [%s]%s\n",
               text_format("--%s %s", row->flag, row->placeholder ? row->placeholder : ""),
               row->help, "", row->variable,
               choices.count ? text_format(" {%s}", words_join(choices, " ")) : "");
    }
}

void run_options_print(const char *omitted) {
    print_rows("", false, omitted);
    if (!text_among("schedules", omitted))
        printf("  %-22s %s\n", "--schedules N",
               "try N seeds; name those that fail or change the output");
    if (!getenv(OPTIONS_PROFILE))
        print_rows("\nOptions of checked runs:\n", true, omitted);
}

// Null for a word that is no option. Exits for a near miss of one, unless nvcc knows it.
static const OptionRow *find_option(const char *word) {
    if (*word != '-')
        return NULL;
    const char *name = text_slice(word, strchrnul(word, '=')), *attached;
    Words names = {0};
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        words_add(&names, text_format("--%s", row->flag));
        if (text_equal(name, names.items[names.count - 1]))
            return row;
    }
    words_add(&names, "--schedules");
    const char *hint = text_suggest(name, names);
    if (*hint && !flag_find(word, &attached))
        fail(EXIT_USAGE, "unknown option '%s'%s", name, hint);
    return NULL;
}

static void set_option(const OptionRow *row, const char *value) {
    if (!value)
        fail(EXIT_USAGE, "--%s needs a value: %s", row->flag, row->expected);
    Options parsed = {0};
    if (!row->parse(&parsed, value))
        fail(EXIT_USAGE, "bad value '%s' for --%s; expected %s%s", value, row->flag, row->expected,
             parsed.hint);
    setenv(row->variable, value, true);
}

static unsigned parse_schedules(const char *value) {
    const char *expected = text_format("a whole number from 1 to %d", MAX_SCHEDULES);
    if (!value)
        fail(EXIT_USAGE, "--schedules needs a value: %s", expected);
    unsigned long count = strtoul(value, NULL, 10);
    if (value[strspn(value, "0123456789")] || count < 1 || count > MAX_SCHEDULES)
        fail(EXIT_USAGE, "bad value '%s' for --schedules; expected %s", value, expected);
    return (unsigned)count;
}

// `needs_check` is a flag that was given and means nothing without checks, or null.
static void read_options(Options *options, const OptionRow *needs_check) {
    const OptionRow *bad = options_read(options);
    if (bad)
        fail(EXIT_USAGE, "bad value '%s' in %s; expected %s%s", getenv(bad->variable),
             bad->variable, bad->expected, options->hint);
    if (needs_check && !options->check)
        fail(EXIT_USAGE, "--%s applies only to checked runs; use cusim check", needs_check->flag);
    if (!options->check || !options->suppressions)
        return;
    Suppressions suppressions;
    if (!suppressions_read(&suppressions, options->suppressions))
        fail(EXIT_USAGE, "%s", suppressions.problem);
    suppressions_release(&suppressions);
}

RunRequest run_options_parse(Words arguments) {
    RunRequest request = {0};
    Words *target = &request.target;
    const OptionRow *needs_check = NULL;
    unsigned suppression_files = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i], *equals = strchr(word, '=');
        if (text_equal(word, "--")) {
            words_add_all(&request.program_arguments, arguments.items + i + 1);
            break;
        }
        if (text_among(word, "--help -h")) {
            request.help = true;
            return request;
        }
        if (text_equal(word, "--schedules") || text_starts_with(word, "--schedules=")) {
            request.schedules = parse_schedules(equals ? equals + 1 : arguments.items[++i]);
            continue;
        }
        const OptionRow *row = find_option(word);
        if (row) {
            if (text_equal(row->flag, "suppressions") && suppression_files++)
                fail(EXIT_USAGE, "--suppressions takes one file; put all the rules in it");
            set_option(row, equals ? equals + 1 : row->placeholder ? arguments.items[++i] : "1");
            needs_check = needs_check_here(row) ? row : needs_check;
            continue;
        }
        if (*word != '-' && target->count && !file_exists(word) && !request_is_input(word))
            fail(EXIT_USAGE, "unexpected '%s'; the program's arguments go after --", word);
        words_extend(target, flag_take(arguments, &i));
    }
    read_options(&request.options, needs_check);
    return request;
}

Words run_options_take_own(Words arguments, Words options,
                           void (*set)(void *context, const char *option, const char *value),
                           void *context) {
    Words rest = {0};
    size_t i = 0;
    for (; i < arguments.count && !text_equal(arguments.items[i], "--"); i++) {
        const char *word = arguments.items[i], *equals = strchrnul(word, '='), *attached = NULL;
        const char *option = text_slice(word, equals);
        if (words_contain(options, option)) {
            const char *value = *equals ? equals + 1 : arguments.items[++i];
            if (!value || !*value)
                fail(EXIT_USAGE, "%s needs a value", option);
            set(context, option, value);
            continue;
        }
        const char *hint = text_suggest(option, options);
        if (text_starts_with(word, "--") && *hint && !flag_find(word, &attached))
            fail(EXIT_USAGE, "unknown option '%s'%s", option, hint);
        words_extend(&rest, flag_take(arguments, &i));
    }
    if (i < arguments.count)
        words_add_all(&rest, arguments.items + i);
    return rest;
}

void output_require_writable(const char *path, Words sources) {
    struct stat status;
    for (size_t i = 0; i < sources.count; i++)
        if (file_is_same(path, sources.items[i]))
            fail(EXIT_USAGE, "the output %s would overwrite a source of the program", path);
    if (file_exists(path) && (request_is_input(path) || text_ends_with(path, ".py")))
        fail(EXIT_USAGE, "the output %s would overwrite a source or an object", path);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        fail(EXIT_USAGE, "the output %s is not a regular file", path);
    if (access(path_directory(path), W_OK) != 0)
        fail(EXIT_USAGE, "cannot write %s: %s is not a directory that can be written to", path,
             path_directory(path));
}
