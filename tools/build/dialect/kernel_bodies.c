#include "build/dialect/kernel_bodies.h"

#include "build/dialect/tokens.h"
#include "support/file.h"
#include "support/process.h"

#include <stdio.h>
#include <string.h>

static bool ends_its_line(const char *at) {
    at += 1 + strspn(at + 1, " \t");
    return !*at || *at == '\r' || *at == '\n' || text_starts_with(at, "//");
}

// The brace that closes the one at `at`. Null if that depends on which lines are compiled.
static const char *body_end(const char *at) {
    enum { DEEPEST = 16 };
    int depth = 0, at_condition[DEEPEST], conditions = 0;
    for (; *at; at = token_end(at)) {
        depth += (*at == '{') - (*at == '}');
        if (!depth)
            return conditions ? NULL : at;
        const char *directive = *at == '#' ? token_skip_blanks(at + 1) : "";
        if (text_starts_with(directive, "if")) {
            if (conditions == DEEPEST)
                return NULL;
            at_condition[conditions++] = depth;
        } else if (text_starts_with(directive, "el") || text_starts_with(directive, "endif")) {
            if (!conditions || at_condition[conditions - 1] != depth)
                return NULL;
            conditions -= text_starts_with(directive, "endif");
        }
    }
    return NULL;
}

Words kernel_bodies_discard(const char *source) {
    Bytes text = file_read(source), copy = {0};
    FILE *out = memory_require(open_memstream(&copy.data, &copy.size));
    const char *written = text.data;
    bool is_template = false, is_kernel = false;
    for (const char *at = text.data, *end; *at; at = end) {
        // As in __launch_bounds__(size(Shape{})), where the braces end nothing.
        const char *closing = *at == '(' && is_template ? token_closing(at, '(', ')') : NULL;
        end = token_end(closing ? closing : at);
        is_template |= token_is(at, end, "template");
        is_kernel |= token_is(at, end, "__global__") && !token_is_in_directive(text.data, at);
        const char *last = *at == '{' && is_template && is_kernel ? body_end(at) : NULL;
        if (last && ends_its_line(at) && ends_its_line(last)) {
            fprintf(out, "%.*s" DISCARDING_TEXT "%.*s}", (int)(end - written), written,
                    (int)(last - end), end);
            written = end = last;
        }
        if (strchr(";{}#", *at))
            is_template = is_kernel = false;
    }
    fwrite(written, 1, text.size - (size_t)(written - text.data), out);
    fclose(out);
    if (written == text.data || strchr(source, ';'))
        return (Words){0};
    const char *path = scratch_path("discarded");
    file_write(path, copy);
    return WORDS("-Xclang", "-remap-file", "-Xclang", text_format("%s;%s", source, path),
                 "-Wno-c++17-extensions", "-Wno-unneeded-internal-declaration");
}
