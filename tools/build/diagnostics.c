#include "build/diagnostics.h"

#include "build/cccl.h"
#include "build/toolkit.h"
#include "configuration.h"
#include "support/file.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char unsupported_phrase[] = "cusim does not support";
static const char include_prefix[] = "In file included from ";
static const char no_wait_in_kernels[] =
    "since CUDA 12 a kernel cannot wait for its children: launch the code that needs their results "
    "as a kernel of its own, into cudaStreamTailLaunch";
static const char no_such_nvml[] =
    "if nvml.h is included, cusim does not support this part of NVML; supported.md lists its calls";

static const struct {
    const char *pattern, *note;
} advice[] = {
    {"*initialization is not supported for __shared__ variables*",
     "nvcc never runs the constructor of a __shared__ variable, and clang wants it empty: give the "
     "type a default constructor that does nothing, or declare aligned bytes and cast them"},
    {"*__ function * cannot overload __*",
     "nvcc merges the __host__ and __device__ marks of a function's declarations, and clang does "
     "not: write the same marks on each declaration and on the definition"},
    {"*__shared__ variable * cannot be 'extern'*",
     "dynamic shared memory is an extern array with no length, and without -rdc=true nvcc takes "
     "this one as static: remove either the length or `extern`"},
    {"*invalid % escape in inline assembly*",
     "clang wants a register's % doubled in an asm statement with operands: write %%laneid"},
    {"*reference to __global__ function * in __*",
     "cusim does not support a launch in device code that is spelled in this way; write the "
     "kernel's name, <<<...>>> and the arguments together, in a file"},
    {"*kernel launch from __device__ or __global__ function*", "as under nvcc, add -rdc=true"},
    {"*reference to __host__ function 'cudaDeviceSynchronize'*", no_wait_in_kernels},
    {"*no matching function for call to 'cudaDeviceSynchronize'*", no_wait_in_kernels},
    {"*undeclared identifier 'nvml[A-Z]*", no_such_nvml},
    {"*unknown type name *nvml[A-Z]*", no_such_nvml},
    {"*nvml[A-Z]* was not declared*", no_such_nvml},
    {"*implicit declaration of function *nvml[A-Z]*", no_such_nvml},
    {"*byte order mark detected*", "save that file as UTF-8"},
    {"*stray *\\\\377* in program", // gcc's words for the same
     "that byte is not UTF-8, and may be the byte order mark of UTF-16: save that file as UTF-8"},
    {"*'omp.h' file not found*",
     "OpenMP in a CUDA source needs clang's OpenMP runtime: install " OPENMP_PACKAGE},
    {"*'sanitizer/*.h' file not found*",
     "a CUDA source gets the sanitizers' headers from clang: install " SANITIZER_PACKAGE},
};

Words diagnostics_flags(void) {
    Words flags = {0};
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    if (isatty(STDERR_FILENO) && terminal && !text_equal(terminal, "dumb") &&
        !(no_color && *no_color))
        words_add(&flags, "-fdiagnostics-color=always");
    return flags;
}

const char *without_colours(const char *line) {
    char *plain = text_format("%s", line), *out = plain;
    for (const char *in = line; *in; in++) {
        if (*in != '\033')
            *out++ = *in;
        else if (!*(in += strcspn(in, "mK")))
            break;
    }
    *out = '\0';
    return plain;
}

static bool is_quoted_source(const char *line) {
    return line[strspn(line, " 0123456789")] == '|';
}

static bool has_label(const char *line, const char *label) {
    return !is_quoted_source(line) &&
           (text_starts_with(line, label) || strstr(line, text_format(": %s", label)));
}

// gcc shortens all but the first line of a chain.
static bool continues_includes(const char *line) {
    return *line == ' ' && text_starts_with(line + strspn(line, " "), "from ");
}

static Diagnostic *append(Diagnostics *diagnostics, Diagnostic diagnostic) {
    *APPEND(diagnostics->items, diagnostics->count) = diagnostic;
    return &diagnostics->items[diagnostics->count - 1];
}

Diagnostics diagnostics_read(const char *log) {
    Diagnostics diagnostics = {0};
    Diagnostic *current = append(&diagnostics, (Diagnostic){.headline = ""});
    Words lines = text_split(file_read(log).data, '\n'), includes = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = without_colours(lines.items[i]);
        if ((!*line && i + 1 == lines.count) || fnmatch("[0-9]* generated*.", line, 0) == 0)
            continue;
        words_add(&includes, lines.items[i]);
        if (text_starts_with(line, include_prefix) || continues_includes(line))
            continue;
        bool is_warning = has_label(line, "warning: ");
        if (is_warning || has_label(line, "error: ") || has_label(line, "fatal error: "))
            current = append(&diagnostics, (Diagnostic){.headline = line, .is_error = !is_warning});
        words_extend(&current->lines, includes);
        includes.count = 0;
    }
    return diagnostics;
}

Diagnostics diagnostics_merge(Diagnostics first, Diagnostics second) {
    Diagnostics merged = {0};
    size_t next = 0; // in `second`
    for (size_t i = 0; i < first.count; i++) {
        size_t twin = next;
        while (twin < second.count &&
               !text_equal(second.items[twin].headline, first.items[i].headline))
            twin++;
        if (twin < second.count) {
            while (next < twin)
                append(&merged, second.items[next++]);
            next++;
        }
        bool only_second_speaks = twin < second.count && !first.items[i].lines.count;
        append(&merged, only_second_speaks ? second.items[twin] : first.items[i]);
    }
    while (next < second.count)
        append(&merged, second.items[next++]);
    return merged;
}

// What precedes ":LINE:COLUMN:" or ":LINE:", or null.
static const char *file_of(const char *line) {
    if (text_starts_with(line, include_prefix))
        line += strlen(include_prefix);
    else if (continues_includes(line))
        line = strstr(line, "from ") + strlen("from ");
    for (const char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t length = strspn(colon, ":,0123456789");
        if (length > 2 && strchr(":,", colon[length - 1]) &&
            (colon[length] == ' ' || !colon[length]))
            return text_slice(line, colon);
    }
    return NULL;
}

Words diagnostics_files(Diagnostics diagnostics, const char *source) {
    Words files = WORDS(source);
    for (size_t i = 0; i < diagnostics.count; i++) {
        const Diagnostic *diagnostic = &diagnostics.items[i];
        for (size_t j = 0; diagnostic->is_error && j < diagnostic->lines.count; j++) {
            const char *file = file_of(without_colours(diagnostic->lines.items[j]));
            if (file && file_exists(file) && !file_is_directory(file))
                words_add_once(&files, file);
        }
    }
    return files;
}

// In clang's words or gcc's.
static const char *missing_header(const char *headline) {
    const char *start = strstr(headline, "error: ");
    if (!start)
        return NULL;
    start += strlen("error: ");
    const char *end = strstr(start, *start == '\'' ? "' file not found" : ": No such file");
    return end ? text_slice(start + (*start == '\''), end) : NULL;
}

bool diagnostics_supply_header(Diagnostics diagnostics, Words *flags) {
    for (size_t i = 0; i < diagnostics.count; i++) {
        const char *header = missing_header(diagnostics.items[i].headline);
        const char *folder = header ? toolkit_lacking_folder(header) : NULL;
        if (folder && !words_contain(*flags, folder)) {
            WORDS_ADD(flags, "-isystem", folder);
            return true;
        }
    }
    return false;
}

static const char *note_for(const char *headline) {
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (fnmatch(advice[i].pattern, headline, 0) == 0)
            return advice[i].note;
    const char *header = missing_header(headline);
    if (!header)
        return NULL;
    const char *component = toolkit_component_of_header(header);
    return component ? text_format("%s %s (%s)", unsupported_phrase, component, header)
                     : cccl_advice(header);
}

int diagnostics_print(Diagnostics diagnostics) {
    int status = EXIT_BUILD_FAILED;
    Words notes = {0};
    for (size_t i = 0; i < diagnostics.count; i++) {
        const Diagnostic *diagnostic = &diagnostics.items[i];
        Words lines = {0};
        words_extend(&lines, diagnostic->lines);
        const char *note = diagnostic->is_error ? note_for(diagnostic->headline) : NULL;
        if (note && !words_contain(notes, note)) {
            words_add(&notes, note);
            words_add(&lines, text_format("cusim: note: %s", note));
        }
        for (size_t j = 0; j < lines.count; j++) {
            fprintf(stderr, "%s\n", lines.items[j]);
            const char *line = without_colours(lines.items[j]);
            if (diagnostic->is_error && !is_quoted_source(line) && strstr(line, unsupported_phrase))
                status = EXIT_UNSUPPORTED;
        }
    }
    return status;
}
