#include "build/cache.h"

#include "build/build.h"
#include "build/cache_inputs.h"
#include "build/cccl.h"
#include "build/compile.h"
#include "build/link.h"
#include "support/file.h"
#include "support/paths.h"
#include "support/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// What compilers and linkers take from the environment.
static const char variables[] =
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH COMPILER_PATH "
    "GCC_EXEC_PREFIX SOURCE_DATE_EPOCH CCC_OVERRIDE_OPTIONS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS";

static void key_add_file(Key *key, const char *path) {
    if (path_is_system(path) || text_equal(path_name(path), LINK_RUNTIME_NAME)) {
        key_add_identity(key, path);
        return;
    }
    Bytes content = file_try_read(path);
    key_add_text(key, text_format("%s %s %zu", path, content.data ? "has" : "lacks", content.size));
    key_add(key, content.data, content.size);
    free(content.data);
}

static Key command_key(const Request *request, Words arguments) {
    Key key = key_basis;
    const char *directory = realpath(".", NULL);
    key_add_text(&key, text_format("%s %zu", directory ? directory : "", arguments.count));
    for (size_t i = 0; i < arguments.count; i++)
        key_add_text(&key, arguments.items[i]);
    Words names = text_split(variables, ' ');
    for (size_t i = 0; i < names.count; i++) {
        const char *value = getenv(names.items[i]);
        key_add_text(&key, value ? value : "");
    }
    key_add_text(&key, words_join(cccl_flags(request), " "));
    const char *tools[] = {request->libdevice,
                           paths()->command,
                           paths()->lower,
                           paths()->clang,
                           host_compiler(request, LANGUAGE_C),
                           host_compiler(request, LANGUAGE_CXX),
                           path_find_program("as"),
                           path_find_program("ld")};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        key_add_identity(&key, tools[i] ? tools[i] : "");
    return key;
}

static Key program_key(Key key, CacheInputs inputs) {
    for (size_t i = 0; i < inputs.files.count; i++)
        key_add_file(&key, inputs.files.items[i]);
    for (size_t i = 0; i < inputs.searched.count; i++)
        if (file_exists(inputs.searched.items[i]))
            key_add_text(&key, inputs.searched.items[i]);
    return key;
}

// -1 also where the file system allows no execution.
static int open_program(const char *path) {
    return access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

// KEY.files has a path on each line, and an empty line between the two lists.
static int look_up(const char *directory, Key key) {
    char *list = store_read(store_path(directory, key, "files")).data;
    char *gap = list ? strstr(list, "\n\n") : NULL;
    if (!gap)
        return -1;
    *gap = '\0';
    CacheInputs inputs = {text_split(list, '\n'), text_split(gap + 2, '\n')};
    const char *path = store_path(directory, program_key(key, inputs), "program");
    char *program = store_read(path).data;
    int descriptor = program ? open_program(path) : -1;
    free(program);
    return descriptor;
}

static bool is_newer(struct timespec a, struct timespec b) {
    return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

// If one was saved during the build, there is no telling which version went in.
static bool unchanged_since(Words paths, bool must_exist, struct timespec start) {
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (stat(paths.items[i], &status) != 0
                ? must_exist
                : S_ISREG(status.st_mode) && is_newer(status.st_ctim, start))
            return false;
    }
    return true;
}

static int keep(const char *directory, Key key, CacheInputs inputs, const char *program,
                struct timespec start) {
    const char *path = store_path(directory, program_key(key, inputs), "program");
    char *list =
        text_format("%s\n\n%s", words_join(inputs.files, "\n"), words_join(inputs.searched, "\n"));
    bool kept =
        unchanged_since(inputs.files, true, start) &&
        unchanged_since(inputs.searched, false, start) &&
        store_write(path, file_read(program), true) &&
        store_write(store_path(directory, key, "files"), (Bytes){list, strlen(list)}, false);
    int descriptor = kept ? open_program(path) : -1;
    store_evict(directory, STORE_LIMIT_BYTES);
    return descriptor;
}

int cache_open_program(const Request *request, Words arguments) {
    const char *directory = store_directory();
    Key key = command_key(request, arguments);
    int descriptor = directory ? look_up(directory, key) : -1;
    if (descriptor >= 0)
        return descriptor;

    struct timespec start;
    clock_gettime(CLOCK_REALTIME, &start);
    Words files = {0};
    const char *program = build_program(request, &files);
    CacheInputs inputs;
    if (directory && cache_inputs_find(&inputs, request, files) &&
        directory_try_create(directory, 0700))
        descriptor = keep(directory, key, inputs, program, start);
    if (descriptor < 0)
        descriptor = open_program(program);
    if (descriptor < 0)
        fail(EXIT_BUILD_FAILED,
             "cannot run a program from the cache or from %s: %s; set CUSIM_CACHE_DIR to a "
             "directory where programs may run",
             path_directory(path_directory(program)), strerror(errno));
    return descriptor;
}
