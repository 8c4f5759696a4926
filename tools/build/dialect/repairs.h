// Where nvcc accepts what clang does not, clang reads a corrected copy of the file in its place.
// Spellings are corrected on sight (see source.h), and the rest once clang has objected to them.
//
// Only this folder rewrites the user's source, and each repair risks changing what a program means.
// So a new one needs a real program that nvcc builds and clang refuses, a row in a table of
// repair_error or a case in source.c, and a row in docs/language.md.
#ifndef CUSIM_BUILD_DIALECT_REPAIRS_H
#define CUSIM_BUILD_DIALECT_REPAIRS_H

#include "build/diagnostics.h"

typedef struct Repairs {
    struct Draft *drafts; // one for each file examined
    size_t count;
} Repairs;

// Adds the headers in which the errors may have their cause, though they do not point there.
void repairs_add_suspects(Diagnostics diagnostics, const char *depfile, Words *files);

// Examines `files` and the errors. Returns whether clang now has something new to read.
bool repairs_make(Repairs *repairs, Words files, Diagnostics diagnostics);

// The flags that give clang the copies.
Words repairs_flags(const Repairs *repairs);

#endif
