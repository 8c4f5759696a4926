#include "support/process.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CHILDREN = 2 }; // the two passes over a CUDA source

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

static char *scratch, *scratch_alias;
static bool echoing;
static volatile sig_atomic_t children[MAX_CHILDREN];
static volatile sig_atomic_t caught_signal;

static void signal_children(int number) {
    for (size_t i = 0; i < MAX_CHILDREN; i++)
        if (children[i])
            kill(children[i], number);
}

// Removing a tree is not safe in a handler, so that is left to whoever next sees `caught_signal`.
static void on_ending_signal(int number) {
    int saved = errno;
    caught_signal = number;
    signal_children(number);
    errno = saved;
}

// A signal that was ignored, as under nohup, stays so.
static void handle_ending_signals(void (*handler)(int)) {
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action = {.sa_handler = handler}, old;
        sigaction(ending_signals[i], NULL, &old);
        if (old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}

static int reap(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return EXIT_CUSIM_BUG;
    for (size_t i = 0; i < MAX_CHILDREN; i++)
        if (children[i] == child)
            children[i] = 0;
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void scratch_forget(void) {
    scratch = scratch_alias = NULL;
    handle_ending_signals(SIG_DFL);
}

void scratch_remove(void) {
    if (!scratch)
        return;
    signal_children(SIGTERM);
    for (size_t i = 0; i < MAX_CHILDREN; i++)
        if (children[i])
            reap(children[i]);
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    scratch_forget();
    if (caught_signal)
        raise(caught_signal);
}

static const char *scratch_directory(void) {
    if (scratch)
        return scratch_alias ? scratch_alias : scratch;
    const char *parent = getenv("TMPDIR");
    if (!parent || !file_is_directory(parent))
        parent = "/tmp";
    handle_ending_signals(on_ending_signal);
    // Were it ignored, children would vanish without a status.
    signal(SIGCHLD, SIG_DFL);
    atexit(scratch_remove);
    scratch = mkdtemp(text_format("%s/cusim-XXXXXX", parent));
    if (!scratch)
        fail(EXIT_BUILD_FAILED, "cannot create a directory in %s: %s; set TMPDIR to another place",
             parent, strerror(errno));
    return scratch;
}

const char *scratch_path(const char *name) {
    static unsigned serial;
    return text_format("%s/%u-%s", scratch_directory(), ++serial, name);
}

bool scratch_holds(const char *path) {
    return scratch && text_starts_with(path, scratch_directory());
}

void scratch_name_plainly(void) {
    const char *path = scratch_directory();
    if (*path == '/' && !strpbrk(path, " \t\n'\"\\,$`;&|<>()*?[]{}#~!"))
        return;
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        fail(EXIT_BUILD_FAILED, "cannot open %s: %s", path, strerror(errno));
    scratch_alias = text_format("/proc/%d/fd/%d", getpid(), descriptor);
}

void process_echo_commands(void) {
    echoing = true;
}

// Children put their own temporary files in the scratch directory, so that those go with it.
static Words child_environment(void) {
    Words variables = WORDS(text_format("TMPDIR=%s", scratch_directory()));
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_with(*variable, "TMPDIR="))
            words_add(&variables, *variable);
    return variables;
}

pid_t process_start(Words command, const char *log) {
    return process_start_as(command.items[0], command, log);
}

pid_t process_start_as(const char *program, Words command, const char *log) {
    if (echoing)
        fprintf(stderr, "#$ %s\n", words_quote(command));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t child;
    int error = posix_spawnp(&child, program, &actions, NULL, (char *const *)command.items,
                             (char *const *)child_environment().items);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail(EXIT_BUILD_FAILED, "cannot run %s: %s", program, strerror(error));
    children[children[0] ? 1 : 0] = child;
    if (caught_signal)
        scratch_remove();
    return child;
}

int process_wait(pid_t child) {
    int status = reap(child);
    if (caught_signal)
        scratch_remove();
    return status;
}

Capture process_capture(Words command) {
    const char *log = scratch_path("log");
    bool succeeded = process_wait(process_start(command, log)) == 0;
    return (Capture){succeeded, file_read(log).data};
}

void process_run_tool(Words command) {
    int status = process_wait(process_start(command, NULL));
    if (status < 0)
        fail(EXIT_BUILD_FAILED, "%s was killed: %s", command.items[0], strsignal(-status));
    if (status > 0)
        exit(EXIT_BUILD_FAILED);
}
