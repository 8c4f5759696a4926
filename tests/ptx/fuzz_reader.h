#ifndef CUSIM_TESTS_PTX_FUZZ_READER_H
#define CUSIM_TESTS_PTX_FUZZ_READER_H

#include <stddef.h>
#include <stdint.h>

// Aborts if the reader makes invalid code of the input.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// How many inputs were modules that the reader took.
extern unsigned fuzz_modules_read;

#endif
