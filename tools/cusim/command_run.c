#include "commands.h"

#include "base/procfs.h"
#include "schedules.h"
#include "settings/kinds.h"
#include "supervisor.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char run_help[] =
    "Runs a program. TARGET is an executable built by cusim or nvcc, sources and nvcc flags, which\n"
    "are built first and cached, or Python or a script of it. ARGS go to the program.\n\n"
    "Examples:\n"
    "  cusim run reduce.cu\n"
    "  cusim run --engine threads --seed 7 main.cu util.cpp -DN=4 -- input.txt\n"
    "  cusim run --timeout 60 ./main\n"
    "  cusim run python -- train.py\n"
    "  cusim run -x cu kernel.c";

static const char check_help[] =
    "Runs a program as `cusim run` does, and reports its bugs: bad accesses, uninitialised values,\n"
    "races, divergent barriers, deadlocks and leaks. An executable needs no rebuild. The status is\n"
    "66 if there was an error.\n\n"
    "Examples:\n"
    "  cusim check scan.cu\n"
    "  cusim check --only race --schedules 8 scan.cu\n"
    "  cusim check python -- -m pytest tests/\n"
    "  cusim check --kernel '^reduce' --sarif findings.sarif ./main -- input.txt";

static void print_kinds(void) {
    puts("\nKinds:");
    for (size_t i = 0; i < KIND_COUNT; i++)
        printf("  %-24s %s\n", kind_rows[i].name, kind_rows[i].description);
}

static int run_once(const Program *program, const Options *options) {
    // A debugger would not follow a child.
    if (procfs_has_debugger())
        program_become(program);
    Supervisor supervisor = supervisor_fork(RELAY_ALL);
    if (supervisor.child == 0)
        program_become(program);
    // So that a pipe's other end sees when the program closes them.
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    Ending ending = supervisor_wait(&supervisor);
    if (ending.signal)
        supervisor_die_of(ending.signal);
    supervisor_name_reporter(ending);
    return supervisor_require_match(options, ending.kernel_matched, ending.status);
}

static int run(const char *verb, const char *help, Words arguments) {
    const char *usage = text_format("usage: cusim %s [OPTIONS] TARGET [-- ARGS]", verb);
    RunRequest request = run_options_parse(arguments);
    if (request.help) {
        printf("%s\n\n%s\n\nOptions:\n", usage, help);
        run_options_print(help == check_help ? "check" : "");
        if (help == check_help)
            print_kinds();
        return 0;
    }
    if (help == check_help && !request.options.check)
        fail(EXIT_USAGE, "cusim check cannot turn checking off; use cusim run");
    if (!request.target.count)
        fail(EXIT_USAGE, "nothing to %s\n%s", verb, usage);
    Program program = program_prepare(request.target, request.program_arguments);
    return request.schedules ? schedules_try(&program, &request)
                             : run_once(&program, &request.options);
}

int command_run(Words arguments) {
    return run("run", run_help, arguments);
}

int command_check(Words arguments) {
    setenv("CUSIM_CHECK", "all", true);
    return run("check", check_help, arguments);
}
