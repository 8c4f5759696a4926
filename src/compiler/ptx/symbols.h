// The names in scope.
#ifndef CUSIM_COMPILER_PTX_SYMBOLS_H
#define CUSIM_COMPILER_PTX_SYMBOLS_H

#include "compiler/ptx/emitter.h"
#include "compiler/ptx/module_parser.h"

typedef struct PtxSymbol {
    PtxDeclaration declaration;
    Value slots[4]; // a register's allocas, one for each lane; or the address of a variable
    const PtxFunction *function;
    const List *targets; // of brx
    BasicBlock label;
    size_t program; // that holds the label
} PtxSymbol;

void ptx_scope_open(PtxEmitter *emitter);
void ptx_scope_close(PtxEmitter *emitter);

void ptx_declare(PtxEmitter *emitter, PtxText name, const PtxDeclaration *declaration);
// For what has its storage elsewhere: a function's parameter, or a module's variable or function.
PtxSymbol *ptx_declare_at(PtxEmitter *emitter, PtxText name, const PtxDeclaration *declaration,
                          Value address);
// A register, a variable or a function, or null.
const PtxSymbol *ptx_find_symbol(PtxEmitter *emitter, PtxText name);

// False if this program has already declared it in this scope.
bool ptx_declare_label(PtxEmitter *emitter, PtxText name, BasicBlock block);
// Null unless it is this program's.
BasicBlock ptx_find_label(PtxEmitter *emitter, PtxText name);

void ptx_declare_targets(PtxEmitter *emitter, PtxText name, const List *targets);
const List *ptx_find_targets(PtxEmitter *emitter, PtxText name);

#endif
