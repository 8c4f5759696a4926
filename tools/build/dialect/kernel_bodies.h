// For the host, clang instantiates the body of each kernel template, and all that it calls, only to
// throw that away. With a library such as CuTe this takes a third of the build. So the host's pass
// reads a copy of the source in which those bodies are discarded statements. No code moves.
#ifndef CUSIM_BUILD_DIALECT_KERNEL_BODIES_H
#define CUSIM_BUILD_DIALECT_KERNEL_BODIES_H

#include "support/text.h"

// What the copy has added. A message that quotes it must come from the source itself instead.
#define DISCARDING_TEXT "if constexpr (0) {"

// The flags that give clang the copy; none if there is nothing to discard.
Words kernel_bodies_discard(const char *source);

#endif
