#include "compiler/pipeline.h"

#include "abi/status.h"
#include "compiler/ir/ir.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FOR_CUDA = 1, FOR_PTX = 2, FOR_BOTH = FOR_CUDA | FOR_PTX, FOR_REVIVED = 4 };

typedef struct Pass {
    const char *name;
    void (*run)(Lowering *lowering);
    unsigned inputs;
} Pass;

static const Pass passes[] = {
#define PASS(name, inputs) {#name, name, inputs},
#include "compiler/ir/passes.def"
    {0},
};

static void note_time(const char *step) {
    static clock_t last;
    if (!getenv("CUSIM_TEST_TIME_PASSES"))
        return;
    fprintf(stderr, "%8.3f s  %s\n", (double)(clock() - last) / CLOCKS_PER_SEC, step);
    last = clock();
}

static bool run_pass(Lowering *lowering, const Pass *pass, bool verify) {
    pass->run(lowering);
    note_time(pass->name);
    if (verify && !lowering->error_count)
        ir_verify(lowering->device, pass->name);
    return !lowering->error_count;
}

static int fail_to_write(const char *output, const char *message) {
    fprintf(stderr, "cusim: error: cannot write %s: %s\n", output, message);
    return EXIT_FAILURE;
}

int pipeline_run(Lowering *lowering, const char *output) {
    unsigned input = lowering->options.from_ptx ? FOR_PTX : FOR_CUDA;
    const Pass *pass = passes;
    if (lowering->options.revived) {
        input |= FOR_REVIVED;
        while (pass++->run != keep_code) {
        }
    }
    for (; pass->run; pass++) {
        // The optimiser takes valid input on trust, so what goes into it is always verified.
        bool verify = pass[1].run == link_intrinsics || getenv("CUSIM_TEST_VERIFY_IR");
        if (pass->inputs & input && !run_pass(lowering, pass, verify))
            return EXIT_FAILURE;
    }
    char *message;
    if (LLVMTargetMachineEmitToFile(lowering->machine, lowering->host, output, LLVMObjectFile,
                                    &message))
        return fail_to_write(output, message);
    note_time("machine code");
    return lowering->error_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

int pipeline_run_named(Lowering *lowering, char *names, const char *output) {
    for (const char *name; (name = strsep(&names, ","));) {
        const Pass *pass = passes;
        while (pass->run && strcmp(pass->name, name) != 0)
            pass++;
        if (!pass->run) {
            fprintf(stderr, "cusim: error: there is no pass named '%s'\n", name);
            return EXIT_USAGE;
        }
        if (!run_pass(lowering, pass, true))
            return EXIT_FAILURE;
    }
    char *message;
    if (LLVMPrintModuleToFile(lowering->device, output, &message))
        return fail_to_write(output, message);
    return EXIT_SUCCESS;
}
