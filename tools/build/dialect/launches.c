#include "build/dialect/launches.h"

#include "build/dialect/tokens.h"

#include <ctype.h>
#include <string.h>

static const char *before_spaces(const char *text, const char *at) {
    while (at > text && (isspace((unsigned char)at[-1]) || at[-1] == '\\'))
        at--;
    return at;
}

// The first `wanted` before the statement or the macro ends, or null.
static const char *find_ahead(const char *at, const char *wanted, const char *enders) {
    for (; *at && !strchr(enders, *at); at = *at == '\\' ? token_skip_blanks(at) : token_end(at))
        if (text_starts_with(at, wanted))
            return at;
    return NULL;
}

// After the parentheses that come next, or null.
static const char *after_parentheses(const char *at) {
    at = token_skip_blanks(at);
    at = *at == '(' ? token_closing(at, '(', ')') : NULL;
    return at ? at + 1 : NULL;
}

Extent launch_at(const char *text, const char *name) {
    bool is_in_macro = token_is_in_directive(text, name);
    const char *start = token_qualified_start(text, name);
    const char *opening = find_ahead(start, "<<<", is_in_macro ? ";{}\n" : ";{}");
    const char *closing = opening ? find_ahead(opening, ">>>", is_in_macro ? ";\n" : ";") : NULL;
    if (!closing)
        return (Extent){0};
    // As in (kernel<A, B>)<<<...>>>.
    int depth = 0;
    for (const char *at = start; at < opening; at = token_end(at))
        depth += (*at == '(') - (*at == ')');
    for (; depth < 0; depth += *--start == '(') {
        start = before_spaces(text, start);
        if (start == text || !strchr("(&*", start[-1]))
            return (Extent){0};
    }
    closing += strspn(closing, ">");
    bool has_arguments = !is_in_macro || find_ahead(closing, "(", "\n");
    return (Extent){start, has_arguments ? after_parentheses(closing) : NULL};
}

// `after` follows the word.
static const char *word_before(const char *text, const char *after) {
    const char *at = before_spaces(text, after);
    while (at > text && is_word_character(at[-1]))
        at--;
    return at;
}

static Extent words_and_parentheses(const char *start, const char *after_name) {
    const char *at = token_skip_blanks(after_name), *end = NULL;
    if (is_word_character(*at))
        at = token_end(at);
    while ((at = after_parentheses(at)))
        end = at;
    return (Extent){end ? start : NULL, end};
}

// The parenthesis that is open at `place`, or null. `commas` counts those that lie between.
static const char *open_parenthesis(const char *text, const char *place, int *commas) {
    *commas = 0;
    for (int depth = 0; place > text && !strchr(";{}", *--place);) {
        depth += (*place == ')') - (*place == '(');
        *commas += !depth && *place == ',';
        if (depth < 0)
            return place;
    }
    return NULL;
}

Extent launch_by_macro_at(const char *text, const char *place) {
    Extent name = kernel_name_at(text, place);
    Extent launch = words_and_parentheses(name.start, name.end);
    int commas;
    const char *open = launch.start ? NULL : open_parenthesis(text, place, &commas);
    return open ? words_and_parentheses(word_before(text, open), open) : launch;
}

Words macro_uses(const char *text, const char *user, const char *argument) {
    Words uses = {0};
    int index;
    const char *open = open_parenthesis(user, argument, &index);
    const char *start = open ? word_before(user, open) : NULL;
    if (!start || !is_word_character(*start))
        return uses;
    const char *head = text_format("%s(", text_slice(start, token_end(start)));
    for (const char *at = text; (at = strstr(at, head)); at++) {
        const char *keyword = word_before(text, at), *body = after_parentheses(token_end(at));
        if (!body || !token_is(keyword, token_end(keyword), "define"))
            continue;
        const char *parameter = at + strlen(head);
        for (int skipped = 0; parameter && skipped < index; skipped++)
            parameter = (parameter = find_ahead(parameter, ",", ")")) ? parameter + 1 : NULL;
        parameter = parameter ? token_skip_blanks(parameter) : "";
        const char *name = *parameter ? text_slice(parameter, token_end(parameter)) : "";
        for (; *name && (body = find_ahead(body, name, "\n")); body = token_end(body))
            if (token_is(body, token_end(body), name) && body[-1] != '#')
                words_add(&uses, body);
    }
    return uses;
}

Extent kernel_name_at(const char *text, const char *name) {
    name += strspn(name, "&( ");
    const char *end = name;
    for (const char *at = name; is_word_character(*at) || text_starts_with(at, "::");) {
        end = token_end(token_skip_blanks(at + strspn(at, ":")));
        at = token_skip_blanks(end);
        const char *closing = *at == '<' ? token_closing(at, '<', '>') : NULL;
        if (closing)
            at = token_skip_blanks(end = closing + 1);
        if (*at != ':')
            break;
    }
    return (Extent){token_qualified_start(text, name), end};
}
