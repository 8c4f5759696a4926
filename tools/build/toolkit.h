// Keeps NVIDIA's toolkit out of a build, and names the parts of it that cusim lacks. Its headers
// do not describe cusim's runtime, and its libraries need a GPU.
#ifndef CUSIM_BUILD_TOOLKIT_H
#define CUSIM_BUILD_TOOLKIT_H

#include "support/text.h"

bool toolkit_owns_directory(const char *include_directory);

// Where compilers look for headers unasked.
Words toolkit_system_directories(void);

// Whether the header of that name in the directory is NVIDIA's.
bool toolkit_owns_header(const char *directory, const char *name);

// Whether it is NVIDIA's or some cusim's. `cusim cc` puts its own headers in the place of both.
bool toolkit_provides_directory(const char *include_directory);

// Whether it is bin, include, lib64 or a folder of lacking/ in some cusim's toolkit-shaped tree.
bool toolkit_is_stand_in(const char *directory);

// NVIDIA's nvcc, never cusim's stand-in: the first on PATH, else the one that CUDACXX, CUDA_HOME or
// CUDA_PATH leads to, else /usr/local/cuda's. Null if there is none.
const char *toolkit_find_nvcc(void);

// The file that --libdevice names: itself, the one in a toolkit's or a wheel's directory, or for
// "auto" the one that goes with that nvcc. Exits if there is none.
const char *toolkit_find_libdevice(const char *given);

// CPATH and its kin, and a null.
extern const char *const toolkit_include_variables[];

// Takes the directories that a toolkit provides out of those.
void toolkit_hide_from_environment(void);

// What to give the linker for an argument: itself, -lNAME for a library of which cusim has its own,
// or null if the runtime takes that library's place or cusim lacks it.
const char *toolkit_replace_library(const char *argument);

// The folder of tools/cuda/lacking that has this header, or null.
const char *toolkit_lacking_folder(const char *header);

// The toolkit's component to which a header such as "cublas_v2.h" belongs, or null.
const char *toolkit_component_of_header(const char *header);

// Exits if one of the toolkit's headers is among the files that a compilation read, the source
// first. Some systems have them on the compiler's own search path.
void toolkit_refuse_headers(Words files);

// Whether a binary holds GPU code, and none for cusim.
bool toolkit_built(const char *binary);

#endif
