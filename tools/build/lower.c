// The last step for device code, be it CUDA C++ or PTX: cusim-lower makes an object of it.
#include "build/compile.h"

#include "support/file.h"
#include "support/paths.h"
#include "support/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char no_loops_advice[] =
    "\ncusim: note: the flag --no-loops may get past it; the kernels then run on fibers, more slowly";

void compile_fail_crashed(const char *program, const char *source, int status, const char *remedy) {
    if (status == -SIGKILL)
        fail(EXIT_BUILD_FAILED, "%s was killed while compiling %s, perhaps for lack of memory",
             program, source);
    fail(EXIT_CUSIM_BUG,
         "%s crashed while compiling %s (%s); this is a bug, and not in your code%s", program,
         source, status < 0 ? strsignal(-status) : text_format("status %d", status), remedy);
}

static bool is_precise(const Request *request, const char *given) {
    return given ? text_equal(given, "true") : !request->fast_math;
}

void compile_lower(const Request *request, const char *source, Words inputs, const char *output) {
    const char *object = scratch_path("lowered.o");
    Words command = WORDS(paths_require(paths()->lower), "--output", object);
    words_extend(&command, inputs);
    if (request->phase == PHASE_IMAGE)
        words_add(&command, "--image");
    if (request->device_debug)
        words_add(&command, "--debug");
    if (request->relocatable)
        words_add(&command, "--rdc");
    if (!is_precise(request, request->precise_division))
        words_add(&command, request->fast_math ? "--fast-division" : "--full-division");
    if (!is_precise(request, request->precise_roots))
        words_add(&command, "--fast-roots");
    if (request->libdevice)
        WORDS_ADD(&command, "--libdevice", request->libdevice);
    if (request->unchecked)
        words_add(&command, "--unchecked");
    if (request->fuse && text_equal(request->fuse, "false"))
        words_add(&command, "--no-fmad");
    if (request->flush_to_zero ? text_equal(request->flush_to_zero, "true") : request->fast_math)
        words_add(&command, "--ftz");
    if (request->architecture.number)
        WORDS_ADD(&command, "--architecture", text_format("%u", request->architecture.number));
    if (request->all_forms)
        words_add(&command, "--all-forms");
    if (request->no_loops)
        words_add(&command, "--no-loops");
    int status = process_wait(process_start(command, NULL));
    if (status == EXIT_BUILD_FAILED || status == EXIT_UNSUPPORTED)
        exit(status);
    const char *remedy = request->no_loops ? "" : no_loops_advice;
    if (status == EXIT_CUSIM_BUG)
        fail(status, "a bug in cusim stopped the build of %s%s", source, remedy);
    if (status)
        compile_fail_crashed("cusim-lower", source, status, remedy);
    file_move(object, output);
}

Words compile_ptx(const Request *request, const char *source, const char *output) {
    if (!compile_makes_object(request))
        fail(EXIT_USAGE, "-%s does not apply to %s, which is PTX", request->phase_flag, source);
    compile_lower(request, source, WORDS("--ptx", source), output);
    return WORDS(source);
}
