// cusim-lower: turns the device and the host bitcode that clang made of one CUDA file into one
// object for this machine. `cusim cc` runs it; it is a program of its own so that the command does
// not wait for LLVM to load. It also makes an object of a PTX module.
#include "abi/status.h"
#include "compiler/ir/diagnostics.h"
#include "compiler/ir/ir.h"
#include "compiler/object/kept.h"
#include "compiler/pipeline.h"
#include "compiler/ptx/module.h"
#include "compiler/ptx/table.h"

#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// src/intrinsics, as bitcode; see intrinsics_bitcode.S.
extern const char intrinsics_bitcode[], intrinsics_bitcode_end[];

typedef struct Arguments {
    const char *device, *host, *ptx, *output;
    char *passes;
    const char *name; // by which lines and errors know the PTX
    Revival revival;
    LoweringOptions options;
} Arguments;

static bool parse_arguments(int count, char **words, Arguments *arguments) {
    static const struct option flags[] = {
        {"device", required_argument, NULL, 'd'},
        {"host", required_argument, NULL, 'h'},
        {"ptx", required_argument, NULL, 'p'},
        {"name", required_argument, NULL, 'n'},
        {"image", no_argument, NULL, 'i'},
        {"output", required_argument, NULL, 'o'},
        {"architecture", required_argument, NULL, 'a'},
        {"debug", no_argument, NULL, 'G'},
        {"rdc", no_argument, NULL, 'r'},
        {"no-fmad", no_argument, NULL, 'f'},
        {"ftz", no_argument, NULL, 'z'},
        {"fast-division", no_argument, NULL, 'q'},
        {"full-division", no_argument, NULL, 'F'},
        {"fast-roots", no_argument, NULL, 'R'},
        {"libdevice", required_argument, NULL, 'L'},
        {"unchecked", no_argument, NULL, 'u'},
        {"no-loops", no_argument, NULL, 'l'},
        {"quick", no_argument, NULL, 'Q'},
        {"all-forms", no_argument, NULL, 'A'},
        {"kept", required_argument, NULL, 'k'},
        {"part", required_argument, NULL, 't'},
        {"kernels", required_argument, NULL, 'K'},
        {"checked", no_argument, NULL, 'c'},
        {"screened", no_argument, NULL, 'S'},
        {"nans", no_argument, NULL, 'N'},
        {"count-threads", no_argument, NULL, 'T'},
        {"count-gangs", no_argument, NULL, 'g'},
        {"passes", required_argument, NULL, 'P'},
        {0},
    };
    LoweringOptions *options = &arguments->options;
    Revival *revival = &arguments->revival;
    options->fuse = true;
    options->defers_all = getenv("CUSIM_TEST_DEFER_FORMS");
    for (int flag; (flag = getopt_long(count, words, "", flags, NULL)) != -1;) {
        if (flag == '?')
            return false;
        arguments->device = flag == 'd' ? optarg : arguments->device;
        arguments->host = flag == 'h' ? optarg : arguments->host;
        arguments->ptx = flag == 'p' ? optarg : arguments->ptx;
        arguments->output = flag == 'o' ? optarg : arguments->output;
        arguments->passes = flag == 'P' ? optarg : arguments->passes;
        if (flag == 'a')
            options->architecture = (unsigned)strtoul(optarg, NULL, 10);
        arguments->name = flag == 'n' ? optarg : arguments->name;
        revival->path = flag == 'k' ? optarg : revival->path;
        if (flag == 't')
            revival->part = (unsigned)strtoul(optarg, NULL, 10);
        revival->kernels = flag == 'K' ? optarg : revival->kernels;
        revival->checked |= flag == 'c';
        options->screened |= flag == 'S';
        options->nans |= flag == 'N';
        options->counted |= flag == 'T' || flag == 'g';
        options->all_forms |= flag == 'A';
        options->image |= flag == 'i';
        options->debug |= flag == 'G';
        options->relocatable |= flag == 'r';
        options->fuse &= flag != 'f';
        if (flag == 'q' || flag == 'F')
            options->division = flag == 'q' ? DIVISION_APPROXIMATE : DIVISION_FULL;
        options->fast_roots |= flag == 'R';
        options->libdevice = flag == 'L' ? optarg : options->libdevice;
        options->unchecked |= flag == 'u';
        options->no_loops |= flag == 'l' || flag == 'T';
        options->quick |= flag == 'Q';
        options->flush_subnormals |= flag == 'z';
    }
    options->from_ptx = arguments->ptx;
    return optind == count && arguments->output &&
           (arguments->ptx || revival->path
                ? !arguments->device && !arguments->host
                : arguments->device && (arguments->host || arguments->passes));
}

// It is empty if there is no path, and for this machine unless it names a target.
static LLVMModuleRef read_module(const Lowering *lowering, const char *path) {
    LLVMMemoryBufferRef file = NULL;
    char *message;
    if (path && LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message))
        diagnose_bug("cannot read %s: %s", path, message);
    LLVMModuleRef module = path ? ir_parse(lowering, file)
                                : LLVMModuleCreateWithNameInContext("ptx", lowering->context);
    if (!*LLVMGetTarget(module)) {
        LLVMSetTarget(module, LLVMGetTarget(lowering->intrinsics));
        LLVMSetDataLayout(module, LLVMGetDataLayoutStr(lowering->intrinsics));
    }
    return module;
}

// The reference of `cusim diff` runs only where it was built, so it may count on this CPU's
// multiply-add. libdevice has so many that testing for it at each would take most of the build's
// time.
static const char *features_for_ptx(void) {
    char *all = LLVMGetHostCPUFeatures();
    bool has_fma = ptx_list_find(ptx_text(all), ',', ptx_text("+fma")) >= 0;
    LLVMDisposeMessage(all);
    return has_fma ? "+fma" : "";
}

static LLVMTargetMachineRef create_machine(const char *triple, const LoweringOptions *options) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        diagnose_bug("cannot compile for %s: %s", triple, message);
    return LLVMCreateTargetMachine(target, triple, "generic",
                                   options->quick ? features_for_ptx() : "",
                                   options->quick ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
                                   LLVMRelocPIC, LLVMCodeModelDefault);
}

// Returns the exit status.
static int load_ptx(Lowering *lowering, const Arguments *arguments) {
    LLVMMemoryBufferRef file;
    char *problem;
    if (LLVMCreateMemoryBufferWithContentsOfFile(arguments->ptx, &file, &problem)) {
        fprintf(stderr, "cusim: error: cannot read %s: %s\n", arguments->ptx, problem);
        return EXIT_FAILURE;
    }
    const char *text = LLVMGetBufferStart(file); // LLVM ends it with a zero
    const char *name = arguments->name ? arguments->name : arguments->ptx;
    PtxProblem found = strlen(text) < LLVMGetBufferSize(file)
                           ? (PtxProblem){format_text("PTX that holds a zero byte"), 1, false}
                           : ptx_load_module(lowering, text, name);
    LLVMDisposeMemoryBuffer(file);
    if (!found.text)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s:%u: error: %s %s\n", name, found.line,
            found.is_lacking ? "unsupported: cusim does not support" : "cannot compile",
            found.text);
    free(found.text);
    return found.is_lacking ? EXIT_UNSUPPORTED : EXIT_FAILURE;
}

typedef struct Job {
    Lowering *lowering;
    const Arguments *arguments;
    int status;
} Job;

static void *run_job(void *data) {
    Job *job = data;
    const Arguments *arguments = job->arguments;
    job->status = arguments->passes
                      ? pipeline_run_named(job->lowering, arguments->passes, arguments->output)
                      : pipeline_run(job->lowering, arguments->output);
    return NULL;
}

// nvcc unrolls and inlines, and some passes recurse as deep as a function is long.
static void run_on_large_stack(Job *job) {
    enum { STACK_SIZE = 1 << 30 };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, run_job, job) == 0)
        pthread_join(thread, NULL);
    else
        run_job(job);
    pthread_attr_destroy(&attributes);
}

int main(int count, char **words) {
    Arguments arguments = {0};
    if (!parse_arguments(count, words, &arguments)) {
        fputs(
            "usage: cusim-lower --device BITCODE --host BITCODE --output OBJECT [--debug] [--rdc] "
            "[--no-fmad] [--ftz] [--architecture N] [--image] [--all-forms]\n"
            "       cusim-lower --ptx MODULE --output OBJECT [--name NAME] [--image] [--rdc] [--no-fmad] "
            "[--debug] [--unchecked] [--no-loops] [--quick]\n"
            "       cusim-lower --kept PARTS --output OBJECT [--part N] [--kernels N,...] [--checked]\n"
            "       cusim-lower --passes NAME,... --device IR [--host IR] --output IR\n",
            stderr);
        return EXIT_USAGE;
    }
    LLVMContextRef context = LLVMContextCreate();
    static Lowering lowering;
    lowering = (Lowering){
        .options = arguments.options,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .void_type = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i16 = LLVMInt16TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .f32 = LLVMFloatTypeInContext(context),
        .f64 = LLVMDoubleTypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
    lowering.null = LLVMConstNull(lowering.pointer);
    diagnostics_attach(&lowering);
    lowering.intrinsics = ir_parse(
        &lowering, LLVMCreateMemoryBufferWithMemoryRange(
                       intrinsics_bitcode, (size_t)(intrinsics_bitcode_end - intrinsics_bitcode),
                       "intrinsics", false));
    lowering.device = read_module(&lowering, arguments.device);
    lowering.host = read_module(&lowering, arguments.host);
    lowering.machine = create_machine(LLVMGetTarget(lowering.host), &arguments.options);
    lowering.layout = LLVMGetModuleDataLayout(lowering.host);
    Job job = {&lowering, &arguments, arguments.ptx ? load_ptx(&lowering, &arguments) : 0};
    if (arguments.revival.path)
        kept_revive(&lowering, &arguments.revival);
    if (!job.status)
        run_on_large_stack(&job);
    return job.status;
}
