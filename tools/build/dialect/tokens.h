// Just enough of C++'s lexical rules to find places in a source that clang is about to read.
// They serve this folder alone; see repairs.h.
#ifndef CUSIM_BUILD_DIALECT_TOKENS_H
#define CUSIM_BUILD_DIALECT_TOKENS_H

#include <stdbool.h>

bool is_word_character(char c);

// The end of the comment, literal, word, number or other character at `start`.
const char *token_end(const char *start);

bool token_is(const char *start, const char *end, const char *word);

// White space or a comment.
bool token_is_blank(const char *token);

// Passes over those, and the backslashes that continue a macro.
const char *token_skip_blanks(const char *at);

// The bracket that closes the one at `at`, or null.
const char *token_closing(const char *at, char opener, char closer);

// Where `Outer<T>::name` starts, given where `name` does.
const char *token_qualified_start(const char *text, const char *name);

bool token_is_in_directive(const char *text, const char *at);

#endif
