// The sections and symbols of a file that the loader has accepted. It reads neither, so they may
// still be missing or wrong.
#ifndef CUSIM_BASE_ELF_FILE_H
#define CUSIM_BASE_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ElfFile {
    const char *bytes;
    size_t size;
    const Elf64_Shdr *sections;
    size_t section_count;
} ElfFile;

typedef struct ElfSymbols {
    const Elf64_Sym *items;
    size_t count;
    const char *names;
    size_t names_size;
} ElfSymbols;

// It has no sections if it cannot be read.
ElfFile elf_file_open(const char *path);
void elf_file_close(const ElfFile *file);

bool elf_file_has_section(const ElfFile *file, const char *name);

// `type` is SHT_SYMTAB or SHT_DYNSYM.
ElfSymbols elf_file_symbols(const ElfFile *file, unsigned type);

const char *elf_symbols_name(const ElfSymbols *symbols, const Elf64_Sym *symbol);
const Elf64_Sym *elf_symbols_find(const ElfSymbols *symbols, const char *name);

#endif
