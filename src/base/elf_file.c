#include "base/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_within(const ElfFile *file, uint64_t offset, uint64_t size) {
    return offset <= file->size && size <= file->size - offset;
}

ElfFile elf_file_open(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (ElfFile){0};
    off_t size = lseek(descriptor, 0, SEEK_END);
    const Elf64_Ehdr *header = size < (off_t)sizeof *header ? MAP_FAILED
                                                            : mmap(NULL, (size_t)size, PROT_READ,
                                                                   MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (header == MAP_FAILED)
        return (ElfFile){0};
    ElfFile file = {.bytes = (const char *)header, .size = (size_t)size};
    if (is_within(&file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr))) {
        file.sections = (const Elf64_Shdr *)(file.bytes + header->e_shoff);
        file.section_count = header->e_shnum;
    }
    return file;
}

void elf_file_close(const ElfFile *file) {
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
}

// A table that has only these names.
static ElfSymbols names_in(const ElfFile *file, size_t index) {
    if (index >= file->section_count)
        return (ElfSymbols){0};
    const Elf64_Shdr *section = &file->sections[index];
    if (!section->sh_size || !is_within(file, section->sh_offset, section->sh_size) ||
        file->bytes[section->sh_offset + section->sh_size - 1])
        return (ElfSymbols){0};
    return (ElfSymbols){.names = file->bytes + section->sh_offset, .names_size = section->sh_size};
}

// It may be the end of a longer one, which is how linkers save room.
static bool may_have(const ElfSymbols *symbols, const char *name) {
    return symbols->names && memmem(symbols->names, symbols->names_size, name, strlen(name) + 1);
}

bool elf_file_has_section(const ElfFile *file, const char *name) {
    if (!file->section_count)
        return false;
    ElfSymbols names = names_in(file, ((const Elf64_Ehdr *)file->bytes)->e_shstrndx);
    return may_have(&names, name);
}

ElfSymbols elf_file_symbols(const ElfFile *file, unsigned type) {
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_type != type || !is_within(file, section->sh_offset, section->sh_size))
            continue;
        ElfSymbols symbols = names_in(file, section->sh_link);
        symbols.items = (const Elf64_Sym *)(file->bytes + section->sh_offset);
        symbols.count = section->sh_size / sizeof(Elf64_Sym);
        return symbols;
    }
    return (ElfSymbols){0};
}

const char *elf_symbols_name(const ElfSymbols *symbols, const Elf64_Sym *symbol) {
    return symbol->st_name < symbols->names_size ? symbols->names + symbol->st_name : "";
}

const Elf64_Sym *elf_symbols_find(const ElfSymbols *symbols, const char *name) {
    size_t count = may_have(symbols, name) ? symbols->count : 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(elf_symbols_name(symbols, &symbols->items[i]), name) == 0)
            return &symbols->items[i];
    return NULL;
}
