// What an nvcc command line asks for.
#ifndef CUSIM_BUILD_REQUEST_H
#define CUSIM_BUILD_REQUEST_H

#include "support/text.h"

// Each takes precedence over those before it.
typedef enum Phase {
    PHASE_LINK,
    PHASE_RUN,
    PHASE_ARCHIVE,
    PHASE_DEVICE_LINK,
    PHASE_COMPILE,
    PHASE_IMAGE, // -ptx, -cubin and -fatbin, which write the same
    PHASE_PREPROCESS,
    PHASE_DEPENDENCIES,
} Phase;

typedef enum Language {
    LANGUAGE_NONE,
    LANGUAGE_CUDA,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_PTX
} Language;

typedef struct Architecture {
    unsigned number; // 90 for sm_90; 0 when none was named
    char variant;    // 'a' for sm_90a, 'f' for sm_100f, else 0
} Architecture;

typedef struct Request {
    Phase phase;
    const char *phase_flag; // the flag that chose it, or null
    bool help, version, verbose, keep, shared, forward_unknown;
    bool list_architectures, list_codes;
    const char *output, *output_directory, *keep_directory;
    const char *host_compiler, *archiver;
    Words run_arguments, archiver_flags;
    Words options_files;

    Words sources;
    Language forced_language;
    Words include_directories, system_directories;
    Words preprocessor_flags; // for every source
    Words cxx_flags;          // for CUDA and C++ sources
    Words host_flags;         // -Xcompiler: for host code, and for the link
    Words warning_flags;
    const char *optimization;
    bool debug, openmp;

    Architecture architecture;
    bool device_debug, relocatable, extensible, fast_math, extended_lambda, relaxed_constexpr;
    bool unchecked; // nothing will run the checked form, which takes most of a build
    bool all_forms; // none is left to be made at run time
    bool no_loops;  // the form that the loops engine runs is left out
    // "true", "false", or null when not given.
    const char *flush_to_zero, *fuse, *precise_division, *precise_roots;
    const char *libdevice; // the file to link in place of cusim's math functions, or null

    bool write_dependencies, omit_system_dependencies, phony_dependencies;
    const char *dependency_file, *dependency_target;

    Words link_files;
    Words link_arguments; // files, libraries and -Xlinker, in their order
    Words library_directories;
} Request;

// Exits with a message if the arguments are bad or ask for what cusim lacks.
Request request_parse(Words arguments);

// Its two halves.
Request request_parse_flags(Words arguments);
void request_check_inputs(const Request *request);

// Whether its suffix marks it as a source, an object or a library.
bool request_is_input(const char *path);

Language request_language(const Request *request, const char *source);

#endif
