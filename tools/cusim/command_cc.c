#include "commands.h"

#include "build/architecture.h"
#include "build/build.h"
#include "build/compile.h"
#include "build/flags.h"
#include "build/link.h"
#include "support/file.h"
#include "support/paths.h"
#include "support/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_help(void) {
    puts("usage: cusim cc [FLAGS] FILE...\n\n"
         "Compiles and links as nvcc does, but for the CPU. Files are .cu, .c, .cpp, .cc, .cxx\n"
         "or .ptx sources, objects and libraries. Flags mean what they mean to nvcc, but for\n"
         "cusim's own --no-loops, which leaves out the code that the loops engine runs,\n"
         "--all-forms, which leaves no code to be compiled when the program runs, and\n"
         "--libdevice PATH|auto, which links your copy of NVIDIA's math library.\n\n"
         "Examples:\n"
         "  cusim cc -O2 -arch=sm_80 main.cu -o main\n"
         "  cusim cc -dc a.cu b.cu && cusim cc a.o b.o -o program");
    flags_print_help();
}

// CMake knows nvcc by the second line. Meson takes all that follows the last V for the version.
static void print_version(void) {
    puts("cusim cc " CUSIM_VERSION ", which builds for a CPU and stands in for\n"
         "nvcc: NVIDIA (R) Cuda compiler driver\n"
         "Cuda compilation tools, release " CUDA_MAJOR "." CUDA_MINOR ", V" CUDA_MAJOR
         "." CUDA_MINOR "." CUDA_BUILD);
}

// Those of nvcc 13.0, in its order.
static void print_architectures(const Request *request) {
    static const unsigned numbers[] = {75, 80, 86, 87, 88, 89, 90, 100, 110, 103, 120, 121};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (request->list_architectures && request->list_codes)
            printf("arch=compute_%u,code=sm_%u\n", numbers[i], numbers[i]);
        else
            printf("%s_%u\n", request->list_codes ? "sm" : "compute", numbers[i]);
}

// In the form in which CMake reads them from nvcc. LIBRARIES must recur in the link command.
static void print_settings(const Request *request) {
    const char *tree = paths()->toolkit;
    fprintf(stderr, "#$ TOP=%s\n", tree);
    fprintf(stderr, "#$ INCLUDES=%s\n", text_quote(text_format("-I%s/include", tree)));
    fprintf(stderr, "#$ LIBRARIES=%s\n", text_quote(link_toolkit_flag()));
    fprintf(stderr, "#$ SIMULATED=-arch compute_%u\n",
            architecture_macro(request->architecture) / 10);
}

// Meson asks for `--run "PROGRAM"`, quotes and all, and nvcc then only runs it.
static const char *program_to_run(const Request *request) {
    if (request->phase != PHASE_RUN || request->sources.count != 1 || request->link_files.count)
        return NULL;
    const char *path = request->sources.items[0];
    if (*path == '"' && path[1] && text_ends_with(path, "\""))
        path = text_slice(path + 1, path + strlen(path) - 1);
    return path_find_program(path_join(".", path)) && file_is_elf(path) ? path : NULL;
}

int command_cc(Words arguments) {
    Request request = request_parse_flags(arguments);
    if (request.help || request.version) {
        (request.help ? print_help : print_version)();
        return 0;
    }
    if (request.list_architectures || request.list_codes) {
        print_architectures(&request);
        return 0;
    }
    // Before the inputs are looked at, since CMake asks with a file that does not exist.
    if (request.verbose)
        print_settings(&request);
    const char *program = program_to_run(&request);
    if (!program) {
        request_check_inputs(&request);
        program = build_outputs(&request);
    }
    if (request.phase != PHASE_RUN)
        return 0;

    Words command = WORDS(path_join(".", program));
    words_extend(&command, request.run_arguments);
    scratch_remove();
    execv(command.items[0], (char *const *)command.items);
    fail(EXIT_BUILD_FAILED, "cannot run %s: %s", program, strerror(errno));
}
