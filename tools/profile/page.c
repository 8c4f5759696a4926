// Fills page.html with the profile, and with the source around its lines. All of it goes in as
// JSON, and the page's script shows it only as text.
#include "profile/profile.h"

#include "base/remark.h"
#include "support/file.h"

#include <string.h>

extern const char page_text[];

enum { CONTEXT_LINES = 6, LONGEST_LINE = 400 };

// As for the compilers, a line ends with LF, CR or both.
static json_t *read_lines(const char *path) {
    json_t *lines = json_array();
    if (!file_is_regular(path) || !file_try_read(path).data)
        return lines;
    for (const char *at = file_read_text(path).data; *at;) {
        size_t length = strcspn(at, "\r\n");
        json_array_append_new(
            lines,
            json_of_text(text_slice(at, at + (length < LONGEST_LINE ? length : LONGEST_LINE))));
        at += length + (text_starts_with(at + length, "\r\n") ? 2 : at[length] != '\0');
    }
    return lines;
}

typedef struct Sources {
    json_t *whole, *shown; // by file: all its lines, and some by number
} Sources;

static void show_around(Sources sources, const char *path, uint32_t number) {
    const char *name = json_string_value(json_of_text(remark_path(path)));
    if (!json_object_get(sources.whole, name)) {
        json_object_set_new(sources.whole, name, read_lines(path));
        json_object_set_new(sources.shown, name, json_object());
    }
    const json_t *lines = json_object_get(sources.whole, name);
    for (size_t i = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
         i <= number + CONTEXT_LINES && i <= json_array_size(lines); i++)
        json_object_set(json_object_get(sources.shown, name), text_format("%zu", i),
                        json_array_get(lines, i - 1));
}

const char *profile_page(const Profile *profile, const char *title) {
    Sources sources = {json_object(), json_object()};
    for (const Kernel *kernel = profile->kernels; kernel < profile->kernels + profile->kernel_count;
         kernel++) {
        show_around(sources, kernel->site.file, kernel->site.line);
        for (size_t i = 0; i < kernel->line_count; i++)
            show_around(sources, kernel->lines[i].file, kernel->lines[i].number);
    }
    json_t *data = profile_to_json(profile);
    json_object_set_new(data, "title", json_of_text(title));
    json_object_set_new(data, "sources", sources.shown);
    // Without a "<", nothing in it can end its element.
    const char *text = words_join(text_split(json_to_text(data, JSON_COMPACT), '<'), "\\u003c");
    static const char gap[] = "@PROFILE@";
    const char *place = strstr(page_text, gap);
    return text_format("%.*s%s%s", (int)(place - page_text), page_text, text, place + strlen(gap));
}
