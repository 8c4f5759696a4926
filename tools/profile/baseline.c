// Compares a profile with an earlier one. Lines move, so kernels are compared by name, on the sums
// of their lines. A count that the baseline lacks is not compared.
#include "profile/profile.h"

#include "base/remark.h"
#include "settings/options.h"
#include "support/file.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_GROWN = 1 };

static const struct {
    const char *name;
    bool is_held;
} count_rows[] = {
#define X(constant, name, is_held) {name, is_held},
    PROFILE_COUNTS(X)
#undef X
};

// ---- Reading ----

static _Noreturn void refuse(const char *path, const char *problem) {
    remark_print(stderr, NULL, REMARK_ERROR, NULL,
                 text_format("cannot use the baseline %s: %s", path, problem));
    exit(EXIT_USAGE);
}

static const char *show(const json_t *value) {
    return !value                  ? "missing"
           : json_is_object(value) ? "an object"
           : json_is_array(value)  ? "a list"
                                   : text_format("%.40s", json_dumps(value, JSON_ENCODE_ANY));
}

static void require(const char *path, bool holds, const char *where, const json_t *value,
                    const char *expected) {
    if (!holds)
        refuse(path, text_format("%s is %s; expected %s", where, show(value), expected));
}

// Tools that know only doubles write 4 as 4.0.
static bool is_count(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < 0x1p63 &&
           number == (double)(json_int_t)number;
}

static void add_line(const char *path, const char *where, const json_t *line, json_t *totals) {
    require(path, json_is_object(line), where, line, "an object");
    bool has_count = false;
    for (Count count = 0; count < PUBLIC_COUNTS; count++) {
        const char *name = count_rows[count].name;
        const json_t *value = json_object_get(line, name);
        if (!value)
            continue;
        has_count = true;
        require(path, is_count(value), text_format("%s.%s", where, name), value,
                "a whole number that is not negative");
        json_int_t sum =
            json_is_real(value) ? (json_int_t)json_real_value(value) : json_integer_value(value);
        if (__builtin_add_overflow(sum, json_integer_value(json_object_get(totals, name)), &sum))
            refuse(path, text_format("%s.%s is too large", where, name));
        json_object_set_new(totals, name, json_integer(sum));
    }
    if (!has_count)
        refuse(path, text_format("%s has no count, such as \"sectors\"", where));
}

static json_t *totals_of(const char *path, const json_t *profile) {
    require(path, json_is_object(profile), "its content", profile,
            "the object that cusim profile --json writes");
    const json_t *version = json_object_get(profile, "version"),
                 *kernels = json_object_get(profile, "kernels"), *kernel, *line;
    if (is_count(version) && json_number_value(version) > PROFILE_VERSION)
        refuse(path,
               text_format("it has version %s, and this cusim reads version %d; upgrade cusim, "
                           "or record it again",
                           show(version), PROFILE_VERSION));
    require(path, json_number_value(version) == PROFILE_VERSION, "\"version\"", version, "1");
    require(path, json_is_array(kernels), "\"kernels\"", kernels, "a list");
    json_t *all = json_object();
    size_t i, j;
    json_array_foreach(kernels, i, kernel) {
        const char *where = text_format("kernels[%zu]", i);
        require(path, json_is_object(kernel), where, kernel, "an object");
        const json_t *name = json_object_get(kernel, "name"),
                     *lines = json_object_get(kernel, "lines");
        require(path, json_is_string(name), text_format("%s.name", where), name, "a string");
        require(path, json_is_array(lines), text_format("%s.lines", where), lines, "a list");
        if (!json_object_get(all, json_string_value(name)))
            json_object_set_new(all, json_string_value(name), json_object());
        json_t *totals = json_object_get(all, json_string_value(name));
        json_array_foreach(lines, j, line)
            add_line(path, text_format("%s.lines[%zu]", where, j), line, totals);
        for (Count count = 0; !json_array_size(lines) && count < PUBLIC_COUNTS; count++)
            if (!json_object_get(totals, count_rows[count].name))
                json_object_set_new(totals, count_rows[count].name, json_integer(0));
    }
    return all;
}

Baseline baseline_read(const char *path) {
    if (!file_exists(path) || file_is_directory(path) || access(path, R_OK) != 0)
        refuse(path, file_is_directory(path) ? strerror(EISDIR)
                     : file_exists(path)     ? strerror(errno)
                                             : "there is no such file; record one with --json");
    Bytes text = file_read_text(path);
    if (strlen(text.data) != text.size)
        refuse(path, "it has zero bytes; save it as UTF-8");
    if (!text.data[strspn(text.data, " \t\r\n")])
        refuse(path, "it is empty; record one with --json");
    json_error_t error;
    json_t *profile = json_loads(text.data, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!profile)
        refuse(path, text_format("it is not valid JSON at line %d, column %d: %s", error.line,
                                 error.column, error.text));
    Baseline baseline = {path, totals_of(path, profile)};
    if (!json_object_size(baseline.totals))
        refuse(path, "it lists no kernel");
    return baseline;
}

// ---- Comparing ----

typedef struct Comparison {
    double tolerance;
    size_t grown, fallen;
} Comparison;

static const Kernel *kernel_named(const Profile *profile, const char *name) {
    const Kernel *kernel = profile->kernels;
    while (!text_equal(json_string_value(json_of_text(kernel->site.name)), name))
        kernel++;
    return kernel;
}

static void name_busiest_line(const Kernel *kernel, Count count) {
    const Line *busiest = NULL;
    for (const Line *line = kernel->lines; line < kernel->lines + kernel->line_count; line++)
        if (*line->file && line->counts.of[count] > (busiest ? busiest->counts.of[count] : 0))
            busiest = line;
    if (busiest)
        remark_print(
            stderr, &(CusimSite){busiest->file, NULL, busiest->number, 0}, REMARK_NOTE, NULL,
            text_format("this line has the most: %s", count_text(busiest->counts.of[count])));
}

static void compare_kernel(Comparison *comparison, const Kernel *kernel, const json_t *before,
                           const json_t *now) {
    for (Count count = 0; count < PUBLIC_COUNTS; count++) {
        const char *name = count_rows[count].name;
        if (!count_rows[count].is_held || !json_object_get(before, name))
            continue;
        json_int_t old = json_integer_value(json_object_get(before, name)),
                   new = json_integer_value(json_object_get(now, name));
        double slack = (double)old * comparison->tolerance;
        comparison->fallen += 100 * (double)(old - new) > slack;
        if (100 * (double)(new - old) <= slack)
            continue;
        comparison->grown++;
        remark_print(
            stderr, *kernel->site.file ? &kernel->site : NULL, REMARK_ERROR, "regression",
            text_format("%s of %s grew from %s to %s%s", name, kernel->site.name, count_text(old),
                        count_text(new),
                        old ? text_format(", by %s%%", ratio_text(100 * ratio(new - old, old)))
                            : ""));
        name_busiest_line(kernel, count);
    }
}

static void warn(const char *text) {
    remark_print(stderr, NULL, REMARK_WARNING, NULL, text);
}

static bool is_left_out(const char *narrowing, const char *name) {
    regex_t pattern;
    if (!narrowing || regcomp(&pattern, narrowing, OPTIONS_REGEX_FLAGS) != 0)
        return false;
    bool is_out = regexec(&pattern, name, 0, NULL, 0) != 0;
    regfree(&pattern);
    return is_out;
}

int baseline_compare(Baseline baseline, const Profile *profile, double tolerance,
                     const char *narrowing) {
    json_t *totals = totals_of("that was just made", profile_to_json(profile)), *counts;
    Comparison comparison = {.tolerance = tolerance};
    size_t compared = 0;
    const char *name;
    fputc('\n', stderr);
    json_object_foreach(totals, name, counts) {
        const json_t *before = json_object_get(baseline.totals, name);
        compared += before != NULL;
        if (before)
            compare_kernel(&comparison, kernel_named(profile, name), before, counts);
        else
            warn(text_format("%s is not in the baseline, so it was not compared", name));
    }
    json_object_foreach(baseline.totals, name,
                        counts) if (!json_object_get(totals, name) && !is_left_out(narrowing, name))
        warn(text_format("%s is in the baseline, but was not launched", name));
    if (!compared)
        refuse(baseline.path, "it has none of the kernels that were launched");
    fprintf(stderr, "cusim: %s grew by more than %g%% since %s, in %zu kernel%s compared\n",
            comparison.grown
                ? text_format("%zu count%s", comparison.grown, comparison.grown == 1 ? "" : "s")
                : "no count",
            tolerance, baseline.path, compared, compared == 1 ? "" : "s");
    if (comparison.fallen && !comparison.grown)
        fprintf(stderr,
                "cusim: %zu fell; to hold that gain, record the baseline again with --json\n",
                comparison.fallen);
    return comparison.grown ? EXIT_GROWN : 0;
}
