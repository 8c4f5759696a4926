#include "diff/subject.h"

#include "build/flags.h"
#include "build/toolkit.h"
#include "diff/recorder/trace_format.h"
#include "support/file.h"
#include "support/paths.h"

#include <inttypes.h>

// ---- Flags ----

static void sort_flags(Subject *subject, Words words, bool *names_architecture) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value = NULL;
        if (*word != '-')
            continue;
        const Flag *flag = flag_find(word, &value);
        Words spelling = flag_take(words, &i);
        value = spelling.count > 1 ? spelling.items[1] : value;
        const char *name = flag ? flag->short_name : "";
        if (text_among(name, "arch gencode"))
            *names_architecture |= !text_among(value, "native all all-major");
        else if (text_equal(name, "l"))
            words_extend(&subject->libraries, spelling);
        else if (!text_among(
                     name,
                     "code I isystem include L ccbin arbin optf v no-loops all-forms libdevice"))
            words_extend(&subject->portable_flags, spelling);
    }
}

static void read_flags(Subject *subject) {
    const Request *request = &subject->request;
    bool names_architecture = false;
    sort_flags(subject, subject->target, &names_architecture);
    for (size_t i = 0; i < request->options_files.count; i++)
        sort_flags(subject, text_split_quoted(file_read_text(request->options_files.items[i]).data),
                   &names_architecture);
    if (names_architecture)
        subject->architecture =
            text_format("%u%.1s", request->architecture.number, &request->architecture.variant);

    Words meaning = {0}, given = request->preprocessor_flags;
    for (size_t i = 0; i < given.count; i++) {
        if (text_equal(given.items[i], "-include"))
            words_add(&subject->forced_includes, given.items[++i]);
        else if (text_starts_with(given.items[i], "-D") || text_starts_with(given.items[i], "-U"))
            words_add(&meaning, given.items[i]);
    }
    if (request->fast_math)
        words_add(&meaning, "-use_fast_math");
    if (request->flush_to_zero && text_equal(request->flush_to_zero, "true") != request->fast_math)
        words_add(&meaning, text_format("-ftz=%s", request->flush_to_zero));
    if (request->precise_division &&
        text_equal(request->precise_division, "true") == request->fast_math)
        words_add(&meaning, text_format("-prec-div=%s", request->precise_division));
    if (request->fuse && text_equal(request->fuse, "false"))
        words_add(&meaning, "-fmad=false");
    if (request->device_debug)
        words_add(&meaning, "-G");
    subject->meaning = words_quote(meaning);
}

// ---- Files ----

static const char *find_in(Words directories, const char *name) {
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = path_join(directories.items[i], name);
        if (file_exists(path) && !file_is_directory(path) && !path_is_system(path) &&
            !toolkit_owns_directory(directories.items[i]) &&
            !toolkit_is_stand_in(directories.items[i]))
            return path;
    }
    return NULL;
}

// `beside` is the directory to try first, or null.
static const char *find_header(const Subject *subject, const char *beside, const char *name) {
    Words directories = {0};
    if (beside)
        words_add(&directories, beside);
    words_extend(&directories, subject->request.include_directories);
    words_extend(&directories, subject->request.system_directories);
    return find_in(directories, name);
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

// Conditions are not evaluated, so the answer is the same for every compiler and every release.
static void add_file(Subject *subject, const char *path, uint64_t *digest) {
    for (size_t i = 0; i < subject->files.count; i++)
        if (file_is_same(subject->files.items[i], path))
            return;
    words_add(&subject->files, path);
    Bytes content = file_read_text(path);
    *digest = trace_checksum(*digest, content.data, content.size);
    for (const char *line = content.data; *line; line += strcspn(line, "\r\n"), line += !!*line) {
        const char *next = skip_blanks(line);
        if (*next != '#' || !text_starts_with(next = skip_blanks(next + 1), "include"))
            continue;
        next = skip_blanks(next + strlen("include"));
        if (*next != '"' && *next != '<') {
            if (!text_starts_with(next, "_next"))
                subject->computed_include = path;
            continue;
        }
        const char *name = text_slice(next + 1, next + 1 + strcspn(next + 1, "\">\r\n"));
        if (text_starts_with(name, "cusim/") && file_exists(path_join(paths()->headers, name))) {
            subject->uses_c_api = true;
            continue;
        }
        const char *header = find_header(subject, *next == '"' ? path_directory(path) : NULL, name);
        if (header)
            add_file(subject, header, digest);
    }
}

static void read_files(Subject *subject) {
    uint64_t digest = 0;
    for (size_t i = 0; i < subject->forced_includes.count; i++) {
        const char *header = find_header(subject, ".", subject->forced_includes.items[i]);
        if (header)
            add_file(subject, subject->forced_includes.items[i] = header, &digest);
    }
    Words sources = subject->request.sources;
    bool has_cuda = false;
    for (size_t i = 0; i < sources.count; i++) {
        add_file(subject, sources.items[i], &digest);
        has_cuda |= request_language(&subject->request, sources.items[i]) == LANGUAGE_CUDA;
    }
    subject->kernels_in_c = subject->uses_c_api && !has_cuda;
    subject->digest = text_format("%016" PRIx64, digest);
}

Subject subject_read(Words target, Words arguments) {
    for (size_t i = 0; i < target.count; i++)
        if (*target.items[i] != '-' && file_is_elf(target.items[i]) &&
            (!i || *target.items[i - 1] != '-'))
            fail(EXIT_USAGE, "%s is already built; cusim diff builds it twice, so give its sources",
                 target.items[i]);
    Subject subject = {.target = target, .arguments = arguments, .request = request_parse(target)};
    const Request *request = &subject.request;
    if (request->phase != PHASE_LINK || request->output || request->shared || request->keep ||
        request->write_dependencies || request->version || request->help)
        fail(EXIT_USAGE, "cusim diff builds a whole program, and takes no flags such as -c or -MD");
    if (request->link_files.count)
        fail(EXIT_USAGE, "%s is already built; cusim diff builds it twice, so give its sources",
             request->link_files.items[0]);
    for (size_t i = 0; i < request->sources.count; i++)
        if (request_language(request, request->sources.items[i]) == LANGUAGE_PTX)
            fail(EXIT_UNSUPPORTED,
                 "%s: cusim diff does not support PTX as a source; give the CUDA source",
                 request->sources.items[i]);
    read_flags(&subject);
    read_files(&subject);
    return subject;
}
