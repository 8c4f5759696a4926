// cusim's libcudart.so.13. To a program that links NVIDIA's shared runtime it is only a name, which
// leads to libcusim. Where a file holds the static runtime, this starts each function of that with
// a jump to libcusim's, before the file's constructors call any. None of NVIDIA's then runs.
#include "abi/status.h"
#include "base/elf_file.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A function may be smaller than a jump, but the next starts no nearer.
enum { FUNCTION_ALIGNMENT = 16 };

static _Noreturn void refuse(const char *path, const char *problem, const char *detail) {
    fprintf(stderr, "cusim: error: %s %s%s\n", path, problem, detail);
    _exit(EXIT_UNSUPPORTED);
}

static void write_jump(const char *path, char *function, const void *target) {
#if defined(__x86_64__)
    struct __attribute__((packed)) {
        unsigned char code[6];
        const void *target;
    } jump = {{0xff, 0x25}, target}; // jmp *0(%rip)
#else
    struct {
        uint32_t code[2];
        const void *target;
    } jump = {{0x58000050, 0xd61f0200}, target}; // ldr x16, .+8; br x16
#endif
    _Static_assert(sizeof jump <= FUNCTION_ALIGNMENT, "it must fit");
    char *page = function - (uintptr_t)function % (uintptr_t)getpagesize();
    size_t size = (size_t)(function - page) + sizeof jump;
    if (mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        refuse(path, "has a CUDA runtime that cusim may not replace: ", strerror(errno));
    memcpy(function, &jump, sizeof jump);
    if (mprotect(page, size, PROT_READ | PROT_EXEC) != 0)
        refuse(path, "has a CUDA runtime that cusim may not replace: ", strerror(errno));
    __builtin___clear_cache(function, function + sizeof jump);
}

// One that libcusim has no name for stays, and is refused when it asks for NVIDIA's driver.
static void redirect(const char *path, const struct link_map *loaded, const ElfSymbols *symbols) {
    // This also runs its constructors, if the loader has not come to them.
    void *runtime = dlopen("libcusim.so.0", RTLD_NOW);
    if (!runtime)
        refuse(path, "needs cusim's runtime: ", dlerror());
    for (const Elf64_Sym *symbol = symbols->items; symbol < symbols->items + symbols->count;
         symbol++) {
        const char *name = elf_symbols_name(symbols, symbol);
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
            strncmp(name + strspn(name, "_"), "cuda", strlen("cuda")) != 0)
            continue;
        const void *target = dlsym(runtime, name);
        if (!target)
            continue;
        if (symbol->st_size < FUNCTION_ALIGNMENT && symbol->st_value % FUNCTION_ALIGNMENT)
            refuse(path, "has a CUDA runtime in which cusim cannot replace ", name);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        write_jump(path, (char *)(loaded->l_addr + symbol->st_value), target);
    }
    dlerror();
}

static bool defines(const ElfSymbols *symbols, const char *name) {
    const Elf64_Sym *symbol = elf_symbols_find(symbols, name);
    return symbol && symbol->st_shndx != SHN_UNDEF;
}

// A library's runtime that cannot be replaced may never be used. If it is, it asks for the driver.
static void refuse_executable(const ElfFile *file, bool has_symbols) {
    ElfSymbols dynamic = elf_file_symbols(file, SHT_DYNSYM);
    if (has_symbols)
        refuse(program_invocation_name, "holds NVIDIA's static runtime of a CUDA before 13, ",
               "which cusim cannot replace; build it with CUDA 13, or with cusim cc");
    if (elf_file_has_section(file, ".nvFatBinSegment") &&
        !elf_symbols_find(&dynamic, "__cudaRegisterFatBinary"))
        refuse(program_invocation_name, "holds NVIDIA's static runtime and is stripped, ",
               "so cusim cannot replace that runtime; leave it unstripped, or build it with "
               "-cudart shared or with cusim cc");
}

static void replace_in(const struct link_map *loaded) {
    bool is_executable = !*loaded->l_name;
    ElfFile file = elf_file_open(is_executable ? "/proc/self/exe" : loaded->l_name);
    ElfSymbols symbols = elf_file_symbols(&file, SHT_SYMTAB);
    bool has_runtime = defines(&symbols, "__cudaRegisterFatBinary");
    // CUDA 13 added the first, and libcusim has the second. Older runtimes have other signatures.
    if (has_runtime && defines(&symbols, "cudaMemDiscardBatchAsync") &&
        !defines(&symbols, "cusim_abi_register"))
        redirect(is_executable ? program_invocation_name : loaded->l_name, loaded, &symbols);
    else if (is_executable)
        refuse_executable(&file, has_runtime);
    elf_file_close(&file);
}

// The start-up code of every library calls this, if it exists, before the library's constructors.
// It is meant for gprof, and the only such hook that needs no auditing interface.
void __gmon_start__(void);
void __gmon_start__(void) {
    int saved = errno;
    Dl_info info;
    struct link_map *loaded;
    if (dladdr1(__builtin_return_address(0), &info, (void **)&loaded, RTLD_DL_LINKMAP) &&
        *loaded->l_name)
        replace_in(loaded);
    errno = saved;
}

// An executable may have that function itself.
__attribute__((constructor)) static void replace_in_executable(void) {
    int saved = errno;
    replace_in(_r_debug.r_map);
    errno = saved;
}
