// Compiles an image, or more forms, for the runtime; abi/image_format.h has the protocol. It is
// cached under a key that covers the code, the flags, the tools and the CPU, so none goes stale.
#include "jit.h"

#include "abi/image_format.h"
#include "abi/kept_code.h"
#include "abi/vectors.h"
#include "build/compile.h"
#include "cusim/abi.h"
#include "image/unpack.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/store.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

// Eviction looks at every entry, and a program may load thousands of modules.
enum { EVICTION_PERIOD = 16 };

static JitVerdict verdict;

static void give_verdict(int status, void *unused) {
    (void)unused;
    verdict.status = status;
    if (write(JIT_VERDICT_DESCRIPTOR, &verdict, sizeof verdict) < 0)
        _exit(EXIT_USAGE);
}

static const char *name_or_default(const char *name) {
    return *name ? name : "<module>";
}

static Unpacked read_request(unsigned architecture) {
    Bytes request = file_read("/proc/self/fd/0");
    Unpacked image = unpack_image(request.data, request.size, architecture);
    if (image.problem.text)
        fail(image.problem.is_unsupported ? EXIT_UNSUPPORTED : JIT_BAD_IMAGE, "%s %s",
             *image.culprit ? image.culprit : "a module that the program loads",
             image.problem.text);
    return image;
}

static Key unit_key(const Unit *unit) {
    Key key = key_basis;
    key_add(&key, unit->bytes, unit->size);
    return key;
}

static bool file_holds(const char *path, const Unit *unit) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != (off_t)unit->size)
        return false;
    Bytes content = file_try_read(path);
    return content.size == unit->size && memcmp(content.data, unit->bytes, unit->size) == 0;
}

// Where PTX has no .loc, findings and gdb show its own lines, so it needs a file that lasts.
static const char *lasting_path(const Unit *unit, const char *cache) {
    if (unit->is_object)
        return "";
    const char *own = file_holds(unit->name, unit) ? realpath(unit->name, NULL) : NULL;
    if (own || !cache)
        return own ? own : name_or_default(unit->name);
    return store_path(cache, unit_key(unit), "ptx");
}

static void keep_text(const Unit *unit, const char *path, const char *cache) {
    if (!text_equal(path, store_path(cache, unit_key(unit), "ptx")))
        return;
    if (file_holds(path, unit))
        utimensat(AT_FDCWD, path, NULL, 0);
    else
        file_try_write(path, (Bytes){unit->bytes, unit->size}, false);
}

// The two pass arguments differently, so no call may cross from one to the other.
static bool links_ptx(Unpacked image) {
    size_t objects = 0;
    for (size_t i = 0; i < image.count; i++)
        objects += image.units[i].is_object;
    if (objects && image.count - objects > 1)
        fail(EXIT_UNSUPPORTED, "cusim does not support linking several PTX modules with the output "
                               "of cusim cc; build all the parts with one compiler");
    return image.count - objects > 1;
}

static void print_log(const char *log, const char *path, const char *name) {
    for (const char *found; (found = strstr(log, path)); log = found + strlen(path))
        fprintf(stderr, "%.*s%s", (int)(found - log), log, name);
    fputs(log, stderr);
}

static const char *make_object(const Unit *unit, const char *path, Words flags) {
    const char *object = scratch_path("module.o"), *text = scratch_path("module.ptx");
    file_write(unit->is_object ? object : text, (Bytes){unit->bytes, unit->size});
    if (unit->is_object)
        return object;
    Words command = WORDS(paths_require(paths()->lower), "--ptx", text, "--name", path, "--image",
                          "--output", object);
    words_extend(&command, flags);
    if (unit->unfused)
        words_add(&command, "--no-fmad");
    if (unit->unoptimized)
        WORDS_ADD(&command, "--no-loops", "--quick");
    const char *log = scratch_path("log"), *name = name_or_default(unit->name);
    int status = process_wait(process_start(command, log));
    print_log(file_read(log).data, path, name);
    if (status == EXIT_BUILD_FAILED || status == EXIT_UNSUPPORTED)
        exit(status == EXIT_BUILD_FAILED ? JIT_BAD_PTX : status);
    if (status)
        compile_fail_crashed("cusim-lower", name, status, "");
    return object;
}

// The fewer its segments, the more modules a process can map.
static Bytes link_objects(Words objects) {
    const char *output = scratch_path("module.so");
    Words command =
        WORDS(host_compiler(&(Request){0}, LANGUAGE_C), "-shared", "-nostartfiles",
              "-Wl,-z,noseparate-code,-z,norelro,-z,noexecstack",
              "-Wl,--defsym=" IMAGE_FIRST_SYMBOL "=__start_" IMAGE_MODULES_SECTION,
              "-Wl,--defsym=" IMAGE_END_SYMBOL "=__stop_" IMAGE_MODULES_SECTION, "-o", output);
    words_extend(&command, objects);
    WORDS_ADD(&command, paths_require(paths()->runtime), "-lm");
    setenv("LC_ALL", "C", true);
    Capture link = process_capture(command);
    if (link.succeeded)
        return file_read(output);
    bool is_programs_fault = false;
    Words lines = text_split(link.output, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *symbol = strstr(lines.items[i], "`" CUSIM_PLAIN_PREFIX);
        symbol = symbol ? symbol : strstr(lines.items[i], "`" CUSIM_VARIABLE_PREFIX);
        bool twice = strstr(lines.items[i], "multiple definition");
        if (!symbol || !(twice || strstr(lines.items[i], "undefined reference")))
            continue;
        symbol = strchr(symbol, '.') + 1;
        fprintf(stderr, "error: %.*s is %s\n", (int)strcspn(symbol, "'"), symbol,
                twice ? "defined more than once" : "used, but no part of the link defines it");
        is_programs_fault = true;
    }
    if (is_programs_fault)
        exit(JIT_BAD_PTX);
    fail(EXIT_BUILD_FAILED, "cannot link a module that the program loads: %s", link.output);
}

static Key tools_key(Words flags) {
    Key key = key_basis;
    key_add_text(&key,
                 text_format("%u %s", (unsigned)vectors_of_this_cpu(), words_join(flags, " ")));
    key_add_identity(&key, paths()->command);
    key_add_identity(&key, paths()->lower);
    return key;
}

static Key image_key(Unpacked image, Words lasting, Words flags) {
    Key key = tools_key(flags);
    for (size_t i = 0; i < image.count; i++) {
        const Unit *unit = &image.units[i];
        key_add_text(&key, text_format("%zu %d %d %s", unit->size, unit->unfused, unit->unoptimized,
                                       lasting.items[i]));
        key_add(&key, unit->bytes, unit->size);
    }
    return key;
}

static const char *find_cache(void) {
    const char *directory = store_directory();
    return directory && directory_try_create(directory, 0700) ? realpath(directory, NULL) : NULL;
}

static void begin_serving(const char *command, Words arguments) {
    if (!arguments.count || fcntl(JIT_VERDICT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0)
        fail(EXIT_USAGE, "%s is only for cusim's runtime", command);
    on_exit(give_verdict, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

// Returns the entry, or null if it could not be written.
static const char *keep_library(const char *cache, Key key, const char *entry, Bytes library) {
    if (entry && key % EVICTION_PERIOD == 0)
        store_evict(cache, STORE_LIMIT_BYTES);
    return entry && store_write(entry, library, false) ? entry : NULL;
}

static int give_library(const char *entry, Bytes library) {
    snprintf(verdict.cached, sizeof verdict.cached, "%s", entry ? entry : "");
    if (fwrite(library.data, 1, library.size, stdout) != library.size || fflush(stdout) != 0)
        fail(EXIT_BUILD_FAILED, "there is no room for the code that was compiled for a module");
    return 0;
}

int jit_serve(Words arguments) {
    begin_serving(JIT_COMMAND, arguments);
    Unpacked image = read_request((unsigned)strtoul(arguments.items[0], NULL, 10));
    Words flags = words_of(arguments.items + 1), lasting = {0}, objects = {0};
    if (links_ptx(image))
        words_add(&flags, "--rdc");
    const char *cache = find_cache();
    for (size_t i = 0; i < image.count; i++)
        words_add(&lasting, lasting_path(&image.units[i], cache));

    Key key = image_key(image, lasting, flags);
    const char *entry = cache ? store_path(cache, key, "module") : NULL;
    Bytes library = entry ? store_read(entry) : (Bytes){0};
    if (!library.data) {
        for (size_t i = 0; i < image.count; i++)
            words_add(&objects, make_object(&image.units[i], lasting.items[i], flags));
        library = link_objects(objects);
        entry = keep_library(cache, key, entry, library);
    }
    for (size_t i = 0; entry && i < image.count; i++)
        keep_text(&image.units[i], lasting.items[i], cache);
    return give_library(entry, library);
}

int jit_serve_forms(Words flags) {
    begin_serving(FORMS_COMMAND, flags);
    Bytes parts = file_read("/proc/self/fd/0");
    Key key = tools_key(flags);
    key_add(&key, parts.data, parts.size);
    const char *cache = find_cache(), *entry = cache ? store_path(cache, key, "module") : NULL;
    Bytes library = entry ? store_read(entry) : (Bytes){0};
    if (library.data)
        return give_library(entry, library);

    const char *input = scratch_path("parts"), *object = scratch_path("forms.o");
    file_write(input, parts);
    Words command = WORDS(paths_require(paths()->lower), "--kept", input, "--output", object);
    words_extend(&command, flags);
    int status = process_wait(process_start(command, NULL));
    if (status == EXIT_BUILD_FAILED || status == EXIT_UNSUPPORTED || status == EXIT_CUSIM_BUG)
        return status;
    if (status)
        compile_fail_crashed("cusim-lower", "a kernel", status, "");
    library = link_objects(WORDS(object));
    return give_library(keep_library(cache, key, entry, library), library);
}
