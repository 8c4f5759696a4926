// Reads a whole PTX module, without LLVM: its variables and functions. Names are not resolved here.
#ifndef CUSIM_COMPILER_PTX_MODULE_PARSER_H
#define CUSIM_COMPILER_PTX_MODULE_PARSER_H

#include "compiler/ptx/parser.h"

typedef enum PtxLinkage { PTX_INTERNAL, PTX_VISIBLE, PTX_WEAK, PTX_EXTERN } PtxLinkage;

// Eight bytes of an initial value that hold the generic address of a variable or a function.
typedef struct PtxAddress {
    uint64_t offset, addend;
    PtxText name;
} PtxAddress;

typedef struct PtxVariable {
    PtxText name;
    unsigned line;
    PtxLinkage linkage;
    PtxDeclaration declaration; // of size 0 if it has no length
    bool is_constant, is_managed;
    // The start of its initial value. The rest is zeros.
    unsigned char *bytes;
    size_t byte_count, capacity;
    List addresses; // in order
} PtxVariable;

typedef struct PtxFunction {
    PtxText name;
    unsigned line;
    PtxLinkage linkage;
    bool is_kernel, is_defined;
    List results, parameters;                      // of PtxVariable
    unsigned max_threads;                          // or 0
    unsigned required_block;                       // a CUSIM_BLOCK_SHAPE, or 0
    unsigned required_cluster, max_cluster_blocks; // as in a CusimKernel
    char *missing; // what it needs, to complete "cusim does not support"; or null
    PtxProgram body;
} PtxFunction;

typedef struct PtxFile {
    uint64_t number;
    PtxText path;
} PtxFile;

typedef struct PtxModule {
    unsigned architecture; // 90 for sm_90
    bool is_compiled;      // by LLVM or NVVM, as its labels show
    bool is_upstream;      // and by LLVM itself, as its first comment says
    bool is_debug;         // nvcc built it with -G
    List variables, files;
    List strings;   // of PtxVariable: the names that .loc refers to
    List functions; // one may be declared and then defined
    char *error;    // completes "cusim does not support"; null if the text was read
    unsigned error_line;
    bool is_lacking; // as in PtxLexer
} PtxModule;

// The module refers to `text`.
PtxModule ptx_parse_module(const char *text);
void ptx_module_free(PtxModule *module);

#endif
