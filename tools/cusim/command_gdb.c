// gdb replaces this process, and the options reach the program through it as variables.
#include "commands.h"

#include "debugger.h"
#include "program.h"
#include "run_options.h"
#include "settings/options.h"
#include "support/file.h"
#include "support/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] = "usage: cusim gdb [OPTIONS] TARGET [-- GDB-ARGS] [--args ARGS]";

typedef struct Sections {
    Words own, gdb, program;
} Sections;

static Sections split(Words arguments) {
    Sections sections = {0};
    Words *section = &sections.own, separator = WORDS("--args");
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (section != &sections.program && text_equal(word, "--args"))
            section = &sections.program;
        else if (section == &sections.own && text_equal(word, "--"))
            section = &sections.gdb;
        else if (section == &sections.own && text_equal(word, "--check"))
            words_add(section, "--check=all");
        else if (section == &sections.own && *word == '-' && *text_suggest(word, separator))
            fail(EXIT_USAGE, "unknown option '%s'%s", word, text_suggest(word, separator));
        else
            words_add(section, word);
    }
    return sections;
}

static void print_help(void) {
    printf(
        "%s\n\n"
        "Runs TARGET under gdb, with a pthread for each CUDA thread and with the `cuda` commands.\n"
        "Sources are built with -G. The defaults are --seed 0 and --engine threads. CUSIM_GDB\n"
        "names the gdb to use. Any other gdb gets the commands with:\n  source %s\n\n"
        "Examples:\n"
        "  cusim gdb reduce.cu\n"
        "  cusim gdb --check --seed 3 scan.cu --args input.txt\n"
        "  cusim gdb python --args blur.py\n"
        "  cusim gdb --focus 2 ./main -- -ex 'break main.cu:21' -ex run\n\n"
        "Options:\n  %-22s %s\n  %-22s %s\n",
        usage, paths()->gdb_extension, "--args", "the remaining words go to the program", "--check",
        "stop at each finding of `cusim check`");
    run_options_print("check schedules");
}

static const char *find_gdb(void) {
    const char *name = debugger_name(), *path = path_find_program(name);
    if (!path)
        fail(EXIT_USAGE, "cannot find %s; install gdb, or set CUSIM_GDB to its path", name);
    return path;
}

// A program that the cache could not keep lives on as an open file of gdb's.
static const char *path_of(const Program *program) {
    if (program->descriptor < 0)
        return program->command.items[0];
    const char *link = text_format("/proc/%d/fd/%d", getpid(), program->descriptor);
    const char *path = realpath(link, NULL);
    if (path)
        return path;
    fcntl(program->descriptor, F_SETFD, 0);
    return link;
}

static bool loads_kernels_later(const Program *program) {
    const char *path = path_of(program);
    return program->preload || program->is_python || file_contains(path, "cuModuleLoad") ||
           file_contains(path, "LibraryLoad");
}

int command_gdb(Words arguments) {
    Sections sections = split(arguments);
    const char *seed = getenv("CUSIM_SEED");
    setenv("CUSIM_SEED", seed && *seed ? seed : "0", true);
    setenv("CUSIM_ENGINE", "threads", true);
    setenv(OPTIONS_GDB_IS_EXTENDED, "1", true);
    RunRequest request = run_options_parse(sections.own);
    if (request.help) {
        print_help();
        return 0;
    }
    if (!request.target.count)
        fail(EXIT_USAGE, "nothing to debug\n%s", usage);
    if (request.schedules)
        fail(EXIT_USAGE, "gdb follows one schedule; name it with --seed, not --schedules");

    const char *gdb = find_gdb();
    if (program_is_source(request.target))
        words_add_once(&request.target, "-G");
    Program program = program_prepare(request.target, (Words){0});

    Words command = WORDS(gdb, "--quiet");
    if (debugger_has_python(gdb)) {
        WORDS_ADD(&command, "--init-command", paths_require(paths()->gdb_extension));
    } else {
        fprintf(stderr,
                "cusim: warning: %s has no Python, so the `cuda` commands are missing; install a "
                "gdb that has it, or set CUSIM_GDB to one\n",
                gdb);
        WORDS_ADD(&command, "--init-eval-command", "set print thread-events off");
    }
    if (loads_kernels_later(&program))
        WORDS_ADD(&command, "--init-eval-command", "set breakpoint pending on");
    if (program.preload)
        WORDS_ADD(&command, "--init-eval-command",
                  text_format("set environment LD_PRELOAD=%s", program.preload));
    words_extend(&command, sections.gdb);
    WORDS_ADD(&command, "--args", path_of(&program));
    words_add_all(&command, program.command.items + 1);
    words_extend(&command, sections.program);
    execv(gdb, (char *const *)command.items);
    fail(EXIT_USAGE, "cannot run %s: %s", gdb, strerror(errno));
}
