// The manual page and the bash completion are made from what --help prints, here and in each
// command. packaging/help_text.py says what form that text must have.
#include "abi/image_format.h"
#include "abi/kept_code.h"
#include "base/spelling.h"
#include "build/request.h"
#include "commands.h"
#include "jit.h"

#include <stdio.h>

static const struct {
    const char *name;
    int (*run)(Words arguments);
    const char *summary;
} commands[] = {
    {"run", command_run, "run an executable, or build sources and run them"},
    {"check", command_check, "the same, looking for bugs"},
    {"gdb", command_gdb, "the same under gdb"},
    {"profile", command_profile, "the same, counting what each line would cost a GPU"},
    {"diff", command_diff, "compare cusim's results with those of nvcc's build"},
    {"cc", command_cc, "compile and link, as nvcc does"},
    {"env", command_env, "print the exports that make build tools take cusim for the CUDA toolkit"},
    {"doctor", command_doctor, "say what was found on this machine, and what to install"},
};

// Those that the command itself reads. The program's are in src/settings/options.c.
static const struct {
    const char *name, *help;
} variables[] = {
    {"CUSIM_BASELINE", "the file that cusim profile compares with"},
    {"CUSIM_CACHE_DIR", "where built programs are kept (default: ~/.cache/cusim)"},
    {"CUSIM_GDB", "the gdb to use"},
    {"CUSIM_TOLERANCE", "the percentage by which a profile's counts may pass the baseline's"},
};

static void print_help(void) {
    puts(
        "usage: cusim COMMAND [ARGS]\n"
        "       cusim --help | --version\n\n"
        "cusim runs CUDA programs on a CPU, and says where they are wrong. It needs no GPU and no\n"
        "CUDA toolkit. `cusim COMMAND --help` gives a command's options, with examples.\n\n"
        "Commands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-8s %s\n", commands[i].name, commands[i].summary);
    puts("\nExamples:\n"
         "  cusim run reduce.cu\n"
         "  cusim check main.cu util.cpp -DN=4 -- input.txt\n"
         "  cusim cc -O2 -arch=sm_80 main.cu -o main && CUSIM_CHECK=all ./main\n\n"
         "Environment:");
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        printf("  %-18s %s\n", variables[i].name, variables[i].help);
    puts("\nThe options of `cusim run` have variables too, which work for any program that cusim\n"
         "built.\n\n"
         "Exit status:\n"
         "  1    the program does not build, or cusim diff or a baseline shows a difference\n"
         "  2    the command line is bad, or --kernel matches no launch\n"
         "  66   cusim found an error in the program\n"
         "  69   the program needs something that cusim lacks\n"
         "  70   a bug in cusim\n"
         "  124  --timeout ran out\n\n"
         "Otherwise the status is the program's own.");
}

static void warn_of_misspelt_variables(void) {
    Words names = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        words_add(&names, variables[i].name);
    spelling_warn_of_variables(names.items, names.count);
}

static const char *advice_on(const char *word) {
    if (request_is_input(word))
        return text_format("; did you mean 'cusim run %s'?", word);
    Words names = WORDS("--help", "--version");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        words_add(&names, commands[i].name);
    const char *hint = text_suggest(word, names);
    if (*hint)
        return hint;
    return *word == '-' ? "; options go after the command, as in 'cusim run --seed 7 a.cu'"
                        : "; see cusim --help";
}

static int dispatch(const char *name, Words arguments) {
    if (text_among(name, "--help -h help") && arguments.count) {
        name = arguments.items[0];
        arguments = WORDS("--help");
    }
    if (text_among(name, "--help -h help")) {
        print_help();
        return 0;
    }
    if (text_equal(name, JIT_COMMAND))
        return jit_serve(arguments);
    if (text_equal(name, FORMS_COMMAND))
        return jit_serve_forms(arguments);
    if (text_among(name, "--version -V")) {
        puts("cusim " CUSIM_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!text_equal(name, commands[i].name))
            continue;
        warn_of_misspelt_variables();
        return commands[i].run(arguments);
    }
    fail(EXIT_USAGE, "unknown command '%s'%s", name, advice_on(name));
}

int main(int argc, char **argv) {
    if (argc < 2)
        fail(EXIT_USAGE, "expected a command, such as 'cusim run program.cu'; see cusim --help");
    return dispatch(argv[1], words_of((const char *const *)argv + 2));
}
