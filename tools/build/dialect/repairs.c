// An edit is followed by a #line directive and padding, so every token keeps its line and column:
// messages and findings stay exact, and later errors still refer to the text before any edit.
// Within a macro's definition only lines are kept, which is all that a finding shows of that.
#include "build/dialect/repairs.h"

#include "build/depfile.h"
#include "build/dialect/launches.h"
#include "build/dialect/source.h"
#include "build/dialect/tokens.h"
#include "support/file.h"
#include "support/process.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Replaces `length` bytes, all on one line.
typedef struct Edit {
    const char *at, *text;
    size_t length;
} Edit;

typedef struct Draft {
    const char *file, *copy; // no copy while the file needs none
    Bytes text;              // respelled
    Edit *edits;             // in the text's order
    size_t edit_count, edits_written;
} Draft;

typedef struct Place {
    Draft *draft; // null if unknown
    const char *at;
} Place;

static void draft_edit(Draft *draft, const char *at, size_t length, const char *text) {
    size_t index = 0;
    for (; index < draft->edit_count && draft->edits[index].at <= at; index++)
        if (draft->edits[index].at == at && text_equal(draft->edits[index].text, text))
            return;
    draft->edits = memory_resize(draft->edits, (draft->edit_count + 1) * sizeof(Edit));
    memmove(&draft->edits[index + 1], &draft->edits[index],
            (draft->edit_count++ - index) * sizeof(Edit));
    draft->edits[index] = (Edit){at, text, length};
}

static void draft_write(Draft *draft) {
    Words pieces = {0};
    const char *at = draft->text.data, *line_start = at;
    unsigned line = 1;
    for (size_t i = 0; i < draft->edit_count; i++) {
        const Edit *edit = &draft->edits[i];
        if (edit->at < at)
            continue; // within what another replaced
        words_add(&pieces, text_slice(at, edit->at));
        for (; at < edit->at + edit->length; at++) {
            if (*at == '\n') {
                line++;
                line_start = at + 1;
            }
        }
        bool follows_word = edit->at > draft->text.data && is_word_character(edit->at[-1]);
        WORDS_ADD(&pieces, follows_word ? " " : "", edit->text,
                  token_is_in_directive(draft->text.data, edit->at)
                      ? " "
                      : text_format("\n#line %u\n%*s", line, (int)(at - line_start), ""));
    }
    words_add(&pieces, at);
    char *text = words_join(pieces, "");
    draft->copy = scratch_path("repaired");
    file_write(draft->copy, (Bytes){text, strlen(text)});
    draft->edits_written = draft->edit_count;
}

// Of a line that starts with "FILE:LINE:COLUMN: ".
static Place place_of(const Repairs *repairs, const char *message) {
    for (size_t i = 0; i < repairs->count; i++) {
        Draft *draft = &repairs->drafts[i];
        if (!text_starts_with(message, text_format("%s:", draft->file)))
            continue;
        char *rest;
        unsigned long line = strtoul(message + strlen(draft->file) + 1, &rest, 10);
        unsigned long column = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
        const char *at = draft->text.data;
        for (; line > 1 && *at; line--)
            at += strcspn(at, "\n") + (strchr(at, '\n') != NULL);
        if (column && column <= strcspn(at, "\n"))
            return (Place){draft, at + column - 1};
    }
    return (Place){0};
}

// The first token of the statement or declaration that holds `place`.
static const char *statement_start(Place place) {
    const char *start = NULL;
    for (const char *at = place.draft->text.data; at <= place.at; at = token_end(at)) {
        if (*at == '#') {
            while (*at && (*at != '\n' || at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\')))
                at = token_end(at);
            start = NULL;
        } else if (strchr(";{}", *at)) {
            start = NULL;
        } else if (!start && !token_is_blank(at)) {
            start = at;
        }
        if (!*at)
            break;
    }
    return start;
}

// To nvcc, a function whose declarations differ in their marks is for both sides.
static void mark_for_both_sides(Place first, Place second) {
    const Place places[] = {first, second};
    if (!token_is(first.at, token_end(first.at), text_slice(second.at, token_end(second.at))))
        return;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        draft_edit(places[i].draft, token_qualified_start(places[i].draft->text.data, places[i].at),
                   0, "__host__ __device__");
}

// A specialisation has the marks of its template.
static void inherit_marks(Place specialization, Place template) {
    Words marks = {0};
    for (const char *at = statement_start(template); at && at < template.at; at = token_end(at))
        if (text_among(text_slice(at, token_end(at)), "__host__ __device__ __global__"))
            words_add(&marks, text_slice(at, token_end(at)));
    if (marks.count)
        draft_edit(specialization.draft,
                   token_qualified_start(specialization.draft->text.data, specialization.at), 0,
                   words_join(marks, " "));
}

// See __CUSIM_UNCONSTRUCTED in cusim_device/cxx.h. A declaration with an initialiser is left alone.
static void leave_unconstructed(Place place) {
    const char *start = statement_start(place), *at = start, *name = NULL;
    if (!start)
        return;
    const char *holder = text_format("__cusim_declared_%td", start - place.draft->text.data);
    Words storage_words = {0}, definitions = {0};
    bool is_shared = false, declares_place = false;
    for (int brackets = 0, angles = 0; !definitions.count || at[-1] != ';'; at = token_end(at)) {
        const char *end = token_end(at);
        brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        angles += brackets ? 0 : (*at == '<') - (*at == '>');
        if (!*at || strchr("{}#", *at) || (!brackets && *at == '='))
            return;
        if (brackets || angles)
            continue;
        if (text_among(text_slice(at, end), "__shared__ __device__ static")) {
            is_shared |= token_is(at, end, "__shared__");
            words_add(&storage_words, at);
        } else if (is_word_character(*at) && *end != '(') {
            name = at;
        } else if (name && (*at == ',' || *at == ';')) {
            declares_place |= name == place.at;
            words_add(&definitions, text_format("__CUSIM_UNCONSTRUCTED(%s, %s)", holder,
                                                text_slice(name, token_end(name))));
        }
    }
    if (!is_shared || !declares_place)
        return;
    draft_edit(place.draft, start, 0, text_format("struct %s {", holder));
    for (size_t i = 0; i < storage_words.count; i++) {
        const char *word = storage_words.items[i];
        draft_edit(place.draft, word, (size_t)(token_end(word) - word), "");
    }
    draft_edit(place.draft, at - 1, 1, text_format(";}; %s", words_join(definitions, " ")));
}

// nvcc ignores an unroll pragma that it cannot follow. It is the last one up to the error.
static void drop_unroll_pragma(Place place) {
    const char *found = NULL;
    for (const char *at = place.draft->text.data; at <= place.at; at = token_end(at))
        if (*at == '#' && fnmatch("#*pragma*unroll*", text_slice(at, strchrnul(at, '\n')), 0) == 0)
            found = at;
    if (found)
        draft_edit(place.draft, found, strcspn(found, "\n"), "");
}

// nvcc lets device code cast a pointer to a narrower integer.
static void cast_through_size_t(Place place) {
    const char *word_end = token_end(place.at);
    bool is_named = token_is(place.at, word_end, "reinterpret_cast");
    const char *end =
        is_named ? token_closing(word_end, '<', '>') : token_closing(place.at, '(', ')');
    if (!end)
        return;
    if (is_named)
        draft_edit(place.draft, place.at, (size_t)(word_end - place.at) + 1, "(");
    draft_edit(place.draft, end, 1, ")(__SIZE_TYPE__)");
}

// As in kernel<<<{2, 2}, {8, 8}>>>.
static void name_launch_shape(Place place) {
    bool in_launch = false;
    for (const char *at = place.draft->text.data; at < place.at; at = token_end(at))
        in_launch = text_starts_with(at, "<<<") || (in_launch && *at != ';');
    if (in_launch && *place.at == '{')
        draft_edit(place.draft, place.at, 0, "dim3");
}

// As in `__shared__ alignas(16) int x`. C's spelling may stand among the other specifiers.
static void respell_alignas(Place place) {
    if (token_is(place.at, token_end(place.at), "alignas"))
        draft_edit(place.draft, place.at, strlen("alignas"), "_Alignas");
}

// So that only a thread that reaches it is refused.
static void refuse_graph_launch(Place place) {
    if (token_is(place.at, token_end(place.at), "cudaGraphLaunch"))
        draft_edit(place.draft, place.at, strlen("cudaGraphLaunch"),
                   "__cusim_from_kernel<cudaError_t>{\"launching a graph from a kernel\"}");
}

#define KERNEL_REFUSED "*error: reference to __global__ function * in __*"

// A macro would put all that it holds on one line.
#define LAMBDA "__cusim_call_unseen([&]() __attribute__((always_inline)) {"

static bool wrap(Draft *draft, Extent extent, const char *before, const char *after) {
    if (extent.end) {
        draft_edit(draft, extent.start, 0, before);
        draft_edit(draft, extent.end, 0, after);
    }
    return extent.end;
}

// An error about a macro's argument alone has no note that leads into the macro.
static bool admit_in_macro(const Repairs *repairs, Place argument) {
    bool is_new = false;
    for (Draft *draft = repairs->drafts; draft < repairs->drafts + repairs->count; draft++) {
        Words uses = macro_uses(draft->text.data, argument.draft->text.data, argument.at);
        for (size_t i = 0; i < uses.count; i++)
            is_new |= wrap(draft, launch_at(draft->text.data, uses.items[i]), LAMBDA, ";})") &&
                      draft->edit_count > draft->edits_written;
    }
    return is_new;
}

// See launches.h. The error is where the outermost macro was used, and notes lead into the others.
static void admit_kernel(const Repairs *repairs, const Diagnostic *error) {
    enum { MOST_PLACES = 16 };
    Place places[MOST_PLACES] = {place_of(repairs, error->headline)};
    size_t count = 1;
    for (size_t i = 0; i < error->lines.count && count < MOST_PLACES; i++) {
        const char *line = without_colours(error->lines.items[i]);
        if (strstr(line, ": note: expanded from ") &&
            (places[count] = place_of(repairs, line)).draft)
            count++;
        else if (strstr(line, ": note: "))
            break;
    }
    bool is_split = false;
    for (size_t i = count; i-- > 0;) {
        Extent launch = launch_at(places[i].draft->text.data, places[i].at);
        if (wrap(places[i].draft, launch, LAMBDA, ";})"))
            return;
        is_split |= launch.start != NULL;
    }
    if (!is_split && admit_in_macro(repairs, places[0]))
        return;
    const char *quoted = strchr(strstr(error->headline, "error: "), '\'');
    const char *name = quoted ? text_slice(quoted + 1, token_end(quoted + 1)) : "";
    for (size_t i = 0; !is_split && i < count; i++) {
        Extent mention = kernel_name_at(places[i].draft->text.data, places[i].at);
        if (!strstr(text_slice(mention.start, mention.end), name))
            continue;
        is_split = is_word_character(*token_skip_blanks(mention.end));
        if (!is_split && wrap(places[i].draft, mention, "(*" LAMBDA "return &", ";}))"))
            return;
    }
    if (is_split)
        wrap(places->draft, launch_by_macro_at(places->draft->text.data, places->at), LAMBDA,
             ";})");
}

static const char *find_line(const Diagnostic *diagnostic, const char *pattern) {
    for (size_t i = 0; i < diagnostic->lines.count; i++) {
        const char *line = without_colours(diagnostic->lines.items[i]);
        if (fnmatch(pattern, line, 0) == 0)
            return line;
    }
    return NULL;
}

static void repair_error(const Repairs *repairs, const Diagnostic *error) {
    static const struct {
        const char *error, *note;
        void (*repair)(Place place, Place noted);
    } mismatches[] = {
        {"*error: __[hd]*__ function * cannot overload __[hd]*", "*note: previous declaration*",
         mark_for_both_sides},
        {"*error: out-of-line definition of * does not match*",
         "*note: member declaration nearly matches", mark_for_both_sides},
        {"*error: no function template matches function template specialization*",
         "*note: candidate template ignored: target attributes do not match", inherit_marks},
    };
    static const struct {
        const char *error;
        void (*repair)(Place place);
    } remedies[] = {
        {"*error: initialization is not supported for __shared__ variables*", leave_unconstructed},
        {"*error: expected a for, while, or do-while loop to follow*unroll*", drop_unroll_pragma},
        {"*error: invalid value '-*'; must be positive*", drop_unroll_pragma},
        {"*error: * directives '#pragma unroll*", drop_unroll_pragma},
        {"*error: cast from pointer to smaller type*", cast_through_size_t},
        {"*error: expected expression*", name_launch_shape},
        {"*error: *attribute*", respell_alignas},
        {"*error: reference to __host__ function 'cuda* in __[gd]*", refuse_graph_launch},
        {"*note: *call to __host__ function from __[gd]*", refuse_graph_launch},
    };
    Place place = place_of(repairs, error->headline);
    if (place.draft && (find_line(error, KERNEL_REFUSED) ||
                        find_line(error, "*note: *call to __global__ function from __*")))
        admit_kernel(repairs, error);
    if (!place.draft || find_line(error, "*note: expanded from macro*"))
        return;
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (find_line(error, remedies[i].error))
            remedies[i].repair(place);
    for (size_t i = 0; i < COUNT_OF(mismatches); i++) {
        const char *note = find_line(error, mismatches[i].note);
        Place noted = note ? place_of(repairs, note) : (Place){0};
        if (noted.draft && find_line(error, mismatches[i].error))
            mismatches[i].repair(place, noted);
    }
}

// Returns whether the file is new, and needed respelling.
static bool examine(Repairs *repairs, const char *file) {
    // A semicolon would end the first of -remap-file's two paths.
    if (strchr(file, ';'))
        return false;
    for (size_t i = 0; i < repairs->count; i++)
        if (text_equal(repairs->drafts[i].file, file))
            return false;
    const char *copy = source_respell(file);
    Bytes text = file_read(copy ? copy : file);
    // To clang a lone CR ends a line too.
    for (char *at = text.data; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
    *APPEND(repairs->drafts, repairs->count) = (Draft){.file = file, .copy = copy, .text = text};
    return copy != NULL;
}

void repairs_add_suspects(Diagnostics diagnostics, const char *depfile, Words *files) {
    bool names_kernel = false;
    for (size_t i = 0; i < diagnostics.count; i++)
        names_kernel |= find_line(&diagnostics.items[i], KERNEL_REFUSED) != NULL;
    Words included = {0};
    if (names_kernel && file_exists(depfile))
        depfile_read(depfile, &included);
    for (size_t i = 0; i < included.count; i++)
        if (!path_is_system(included.items[i]) && file_contains(included.items[i], "<<<"))
            words_add_once(files, included.items[i]);
}

bool repairs_make(Repairs *repairs, Words files, Diagnostics diagnostics) {
    bool changed = false;
    for (size_t i = 0; i < files.count; i++)
        changed |= examine(repairs, files.items[i]);
    // Respelling may have moved what the errors point at.
    if (changed)
        return true;
    for (size_t i = 0; i < diagnostics.count; i++)
        if (diagnostics.items[i].is_error)
            repair_error(repairs, &diagnostics.items[i]);
    for (size_t i = 0; i < repairs->count; i++) {
        if (repairs->drafts[i].edit_count > repairs->drafts[i].edits_written) {
            draft_write(&repairs->drafts[i]);
            changed = true;
        }
    }
    return changed;
}

Words repairs_flags(const Repairs *repairs) {
    Words flags = {0};
    for (size_t i = 0; i < repairs->count; i++)
        if (repairs->drafts[i].copy)
            WORDS_ADD(&flags, "-Xclang", "-remap-file", "-Xclang",
                      text_format("%s;%s", repairs->drafts[i].file, repairs->drafts[i].copy));
    return flags;
}
