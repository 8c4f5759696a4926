// All that passes between the two processes is in files in memory, so neither can block the other
// and nothing is left behind.
#include "sim/host/jit.h"

#include "sim/device/device.h"
#include "sim/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char command_path[PATH_MAX];

// Beside an installed runtime, or in the build tree.
static void find_command(void) {
    static const char *const places[] = {"cusim/cuda/bin/cusim", "../tools/cusim"};
    Dl_info info;
    char directory[PATH_MAX];
    if (dladdr(command_path, &info) && realpath(info.dli_fname, directory)) {
        *strrchr(directory, '/') = '\0';
        for (size_t i = 0; i < sizeof places / sizeof *places; i++)
            if (snprintf(command_path, PATH_MAX, "%s/%s", directory, places[i]) < PATH_MAX &&
                access(command_path, X_OK) == 0)
                return;
    }
    *command_path = '\0';
}

bool jit_is_installed(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_command);
    return *command_path;
}

// Its number is none of those that the child's will have, even if the program has closed stdin.
static int create_file(void) {
    int first = memfd_create("cusim", MFD_CLOEXEC);
    if (first < 0)
        return -1;
    int descriptor = fcntl(first, F_DUPFD_CLOEXEC, JIT_DESCRIPTOR_COUNT);
    close(first);
    return descriptor;
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(descriptor, bytes + done, size - done, (off_t)done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

// Without the last newline. Null if it is empty.
static char *read_text(int descriptor) {
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size <= 0)
        return NULL;
    char *text = report_unless_allocated(calloc((size_t)size + 1, 1));
    if (pread(descriptor, text, (size_t)size, 0) == size && text[size - 1] == '\n')
        text[size - 1] = '\0';
    return text;
}

bool jit_wants_loops(void) {
    const Options *options = device_options();
    return !device_is_under_debugger() && !options->check && !options->seeded &&
           options->engine != ENGINE_THREADS && options->engine != ENGINE_FIBERS;
}

static void add_form_flags(const char **words) {
    device_look_for_debugger();
    if (device_is_under_debugger())
        *words++ = "--debug";
    if (!device_options()->check)
        *words++ = "--unchecked";
    if (!jit_wants_loops() || (device_options()->profile && !device_options()->kernel))
        *words = "--no-loops";
}

// What is preloaded is meant for the program.
static char **child_environment(void) {
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **variables = report_unless_allocated(calloc(count + 1, sizeof *variables));
    for (size_t i = 0; i < count && environ[i]; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            variables[kept++] = environ[i];
    return variables;
}

// Returns 0, or the number of the error.
static int run_command(const char *const *words, const int descriptors[JIT_DESCRIPTOR_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < JIT_DESCRIPTOR_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    // In a group of its own it is spared the terminal's signals, which the program may survive.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    pid_t child;
    char **variables = child_environment();
    int error =
        posix_spawn(&child, command_path, &actions, &attributes, (char *const *)words, variables);
    free(variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    // If the program reaps it, or ignores SIGCHLD, this fails; but only once the child has ended.
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return error;
}

static const char error_prefix[] = "cusim: error: ";

const char *jit_error_in(const char *log) {
    return log && strncmp(log, error_prefix, strlen(error_prefix)) == 0 ? log + strlen(error_prefix)
                                                                        : NULL;
}

char *jit_run(const char **words, const void *input, size_t size, JitResult *result) {
    int descriptors[JIT_DESCRIPTOR_COUNT], error = 0;
    for (int i = 0; i < JIT_DESCRIPTOR_COUNT; i++)
        if ((descriptors[i] = create_file()) < 0)
            error = errno;
    if (!error && !write_all(descriptors[STDIN_FILENO], input, size))
        error = errno;
    words[0] = command_path;
    error = error ? error : run_command(words, descriptors);

    JitVerdict *verdict = &result->verdict;
    if (pread(descriptors[JIT_VERDICT_DESCRIPTOR], verdict, sizeof *verdict, 0) != sizeof *verdict)
        verdict->status = -1;
    char *log = read_text(descriptors[STDERR_FILENO]);
    if (error && asprintf(&log, "%scannot run %s to compile a module: %s", error_prefix,
                          command_path, strerror(error)) < 0)
        log = NULL;
    result->descriptor = descriptors[STDOUT_FILENO];
    for (int i = 0; i < JIT_DESCRIPTOR_COUNT; i++)
        if (descriptors[i] >= 0 && (i != STDOUT_FILENO || verdict->status))
            close(descriptors[i]);
    return log;
}

static _Noreturn void end_with(int status, const char *log) {
    ExitStatus ending = status == EXIT_CUSIM_BUG ? EXIT_CUSIM_BUG : EXIT_UNSUPPORTED;
    if (jit_error_in(log))
        report_fatal(ending, "%s", jit_error_in(log));
    if (log)
        fprintf(stderr, "%s\n", log);
    report_fatal(ending, "cannot compile a module that the program loads%s",
                 status < 0 ? ", since the compiler was killed" : "");
}

Status jit_compile(const void *bundle, size_t size, JitResult *result, char **log) {
    if (!jit_is_installed())
        report_fatal(EXIT_UNSUPPORTED, "loading a module needs the cusim command, which is not "
                                       "installed with this libcusim");
    char architecture[16];
    snprintf(architecture, sizeof architecture, "%u",
             device_architecture(device_current()).version);
    const char *words[7] = {NULL, JIT_COMMAND, architecture};
    add_form_flags(words + 3);
    char *text = jit_run(words, bundle, size, result);
    const JitVerdict *verdict = &result->verdict;
    if (verdict->status && verdict->status != JIT_BAD_IMAGE && verdict->status != JIT_BAD_PTX)
        end_with(verdict->status, text);
    if (log)
        *log = text;
    else
        free(text);
    return verdict->status == JIT_BAD_IMAGE ? STATUS_INVALID_IMAGE
           : verdict->status == JIT_BAD_PTX ? STATUS_INVALID_PTX
                                            : STATUS_OK;
}
