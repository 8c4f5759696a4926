#include "sim/host/library.h"

#include "sim/device/device.h"
#include "sim/report/report.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The loader takes a name that it has seen for the file that it saw, and descriptors are reused. So
// each load spells the path in its own way, with a serial number in binary.
static void *open_file(int descriptor) {
    static _Atomic uint64_t loads;
    char path[192], *end = path + sprintf(path, "/proc/%d/fd/", getpid());
    for (uint64_t serial = loads++; serial; serial /= 2)
        end = stpcpy(end, serial % 2 ? "./" : "/");
    sprintf(end, "%d", descriptor);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool descriptors_are_scarce(int newest) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)newest > limit.rlim_cur / 2;
}

// addr2line and gdb read a library by the name that the loader has for it. That becomes the
// cache's copy, so that the descriptor can go; but a debugger has already taken note of the first.
static void release_descriptor(Library *library, const char *cached) {
    bool is_needed = !*cached || device_is_under_debugger();
    if (is_needed && !descriptors_are_scarce(library->descriptor))
        return;
    struct link_map *map;
    // The loader frees the new name. The old one stays, since another thread may be reading it.
    if (*cached && dlinfo(library->handle, RTLD_DI_LINKMAP, &map) == 0)
        map->l_name = report_unless_allocated(strdup(cached));
    close(library->descriptor);
    library->descriptor = -1;
}

bool library_open(Library *library, const JitResult *result) {
    void *handle = open_file(result->descriptor);
    if (!handle) {
        close(result->descriptor);
        return false;
    }
    *library = (Library){handle, result->descriptor, dlsym(handle, IMAGE_FIRST_SYMBOL),
                         dlsym(handle, IMAGE_END_SYMBOL)};
    if (!library->first || !library->end)
        report_fatal(EXIT_CUSIM_BUG, "the code that was compiled for a module lists no kernels");
    release_descriptor(library, result->verdict.cached);
    return true;
}

static uintptr_t dynamic_value(const struct link_map *map, int64_t tag) {
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// Some loaders have added the library's base to it already.
static const void *dynamic_table(const struct link_map *map, int64_t tag) {
    uintptr_t address = dynamic_value(map, tag);
    return (const void *)(address < map->l_addr ? address + map->l_addr : address);
}

// Every relocation by such a symbol is its address and the addend, in memory that stays writable.
void library_bind(const Library *library, const void *(*find)(const char *name, const void *data),
                  const void *data) {
    static const int64_t tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    struct link_map *map;
    dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&map);
    const Elf64_Sym *symbols = dynamic_table(map, DT_SYMTAB);
    const char *names = dynamic_table(map, DT_STRTAB);
    for (size_t table = 0; table < sizeof tables / sizeof *tables; table++) {
        const Elf64_Rela *rows = dynamic_table(map, tables[table][0]);
        for (size_t i = 0; i < dynamic_value(map, tables[table][1]) / sizeof *rows; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(rows[i].r_info)];
            const char *address =
                symbol->st_shndx == SHN_UNDEF ? find(names + symbol->st_name, data) : NULL;
            if (address)
                *(const char **)(map->l_addr + rows[i].r_offset) = address + rows[i].r_addend;
        }
    }
}

void library_close(const Library *library) {
    // The checker remembers the sites of past accesses.
    if (device_options()->check)
        return;
    dlclose(library->handle);
    if (library->descriptor >= 0)
        close(library->descriptor);
}
