#include "build/dialect/tokens.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *after(const char *text, const char *ending) {
    const char *found = strstr(text, ending);
    return found ? found + strlen(ending) : text + strlen(text);
}

static const char *literal_end(const char *start) {
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n' && *at != '\r')
        at += text_starts_with(at, "\\\r\n") ? 3 : *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

const char *token_end(const char *start) {
    if (text_starts_with(start, "//"))
        return start + strcspn(start, "\r\n");
    if (text_starts_with(start, "/*"))
        return after(start + 2, "*/");
    if (*start == '"' || *start == '\'')
        return literal_end(start);
    const char *at = start;
    while (is_word_character(*at) || (*at == '\'' && isdigit((unsigned char)*start)))
        at++;
    if (*at == '"' && text_among(text_slice(start, at), "R LR uR UR u8R"))
        return after(at, text_format(")%s\"", text_slice(at + 1, strchrnul(at, '('))));
    return at == start ? start + 1 : at;
}

bool token_is(const char *start, const char *end, const char *word) {
    return (size_t)(end - start) == strlen(word) && text_starts_with(start, word);
}

bool token_is_blank(const char *token) {
    return isspace((unsigned char)*token) || text_starts_with(token, "//") ||
           text_starts_with(token, "/*");
}

const char *token_skip_blanks(const char *at) {
    while (token_is_blank(at) || *at == '\\')
        at = token_end(at);
    return at;
}

const char *token_closing(const char *at, char opener, char closer) {
    for (int depth = 0; *at; at = token_end(at)) {
        depth += (*at == opener) - (*at == closer);
        if (!depth)
            return *at == closer ? at : NULL;
    }
    return NULL;
}

const char *token_qualified_start(const char *text, const char *name) {
    for (;;) {
        const char *at = name;
        while (at > text && isspace((unsigned char)at[-1]))
            at--;
        if (at - text < 2 || at[-1] != ':' || at[-2] != ':')
            return name;
        name = at -= 2;
        for (int depth = 0; at > text && (depth || at[-1] == '>'); at--)
            depth += (at[-1] == '>') - (at[-1] == '<');
        for (; at > text && is_word_character(at[-1]); at--)
            name = at - 1;
    }
}

bool token_is_in_directive(const char *text, const char *at) {
    while (at > text && (at[-1] != '\n' ||
                         (at - text > 2 && (at[-2] == '\\' || text_starts_with(at - 3, "\\\r")))))
        at--;
    return at[strspn(at, " \t")] == '#';
}
