#include "commands.h"

#include "build.h"
#include "compile.h"
#include "file.h"
#include "flags.h"
#include "process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int command_cc(Words arguments) {
    Request request = request_parse(arguments);
    if (request.help) {
        puts("usage: cusim cc [FLAGS] FILE...\n\n"
             "Compiles and links as nvcc does, but for the CPU. Files are .cu, .c, .cpp, .cc or\n"
             ".cxx sources, objects and libraries. Flags mean what they mean to nvcc.\n\n"
             "Examples:\n"
             "  cusim cc -O2 -arch=sm_80 main.cu -o main\n"
             "  cusim cc -dc a.cu b.cu && cusim cc a.o b.o -o main\n"
             "  make NVCC='cusim cc'");
        flags_print_help();
        return 0;
    }
    if (request.version) {
        // Build tools read the second line, whose form is nvcc's.
        puts("cusim cc " CUSIM_VERSION ", which stands in for\n"
             "Cuda compilation tools, release " CUDA_MAJOR "." CUDA_MINOR ", V" CUDA_MAJOR
             "." CUDA_MINOR "." CUDA_BUILD);
        return 0;
    }
    const char *output = build_outputs(&request);
    if (request.phase != PHASE_RUN)
        return 0;

    Words command = {0};
    words_add(&command, path_join(".", output));
    words_extend(&command, request.run_arguments);
    scratch_remove();
    execv(command.items[0], (char *const *)command.items);
    fail(EXIT_BUILD_FAILED, "cannot run %s: %s", output, strerror(errno));
}
