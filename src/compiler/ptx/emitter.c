#include "compiler/ptx/operation.h"
#include "compiler/ptx/symbols.h"
#include "compiler/ptx/unit.h"

#include <stdlib.h>
#include <string.h>

static Value (*const emitters[])(PtxOperation *op) = {
#define PTX_INSTRUCTION(emitter, ...) ptx_emit_##emitter,
#define PTX_MODULE_INSTRUCTION PTX_INSTRUCTION
#include "compiler/ptx/instructions.def"
};

PtxEmitter ptx_emitter_start(Lowering *lowering, Value function) {
    PtxEmitter emitter = {.lowering = lowering, .function = function};
    ptx_scope_open(&emitter);
    return emitter;
}

void ptx_emitter_free(PtxEmitter *emitter) {
    while (emitter->scopes.count)
        ptx_scope_close(emitter);
    list_free_with_items(&emitter->symbols);
    list_free_with_items(&emitter->fusible);
    list_free(&emitter->scopes);
    map_free(&emitter->bound);
}

void ptx_refuse(PtxEmitter *emitter, unsigned line, char *problem) {
    Lowering *lowering = emitter->lowering;
    char *message = emitter->numbers_lines ? format_text("%s (line %u of the PTX)", problem, line)
                                           : format_text("%s", problem);
    IR_CALL(lowering, "cusim_abi_unsupported", lowering->void_type, lowering->null,
            ir_string(lowering, message));
    free(message);
    free(problem);
}

static BasicBlock add_block(const PtxEmitter *emitter) {
    return LLVMAppendBasicBlockInContext(emitter->lowering->context, emitter->function, "");
}

// Blocks stay in the order of the text, which is the order in which asm statements are read.
static void continue_in(const PtxEmitter *emitter, BasicBlock block) {
    LLVMBuilderRef builder = emitter->lowering->builder;
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(builder));
    LLVMPositionBuilderAtEnd(builder, block);
}

static void fall_into(const PtxEmitter *emitter, BasicBlock block) {
    LLVMBuildBr(emitter->lowering->builder, block);
    continue_in(emitter, block);
}

void ptx_continue_after_jump(const PtxOperation *op) {
    continue_in(op->emitter, add_block(op->emitter));
}

Value ptx_emit_branch(PtxOperation *op) {
    LLVMBuildBr(op->builder, LLVMValueAsBasicBlock(op->in[0]));
    ptx_continue_after_jump(op);
    return NULL;
}

BasicBlock ptx_begin_if(const PtxOperation *op, Value condition) {
    BasicBlock taken = add_block(op->emitter), after = add_block(op->emitter);
    LLVMBuildCondBr(op->builder, condition, taken, after);
    continue_in(op->emitter, taken);
    return after;
}

void ptx_end_if(const PtxOperation *op, BasicBlock after) {
    fall_into(op->emitter, after);
}

void ptx_require(PtxOperation *op, Value holds, const char *rule) {
    BasicBlock broken = add_block(op->emitter), after = add_block(op->emitter);
    LLVMBuildCondBr(op->builder, holds, after, broken);
    continue_in(op->emitter, broken);
    PTX_RUNTIME(op, "cusim_abi_misuse", op->lowering->void_type, ir_string(op->lowering, rule));
    fall_into(op->emitter, after);
}

static void emit_unguarded(PtxOperation *op) {
    PtxMatch match = ptx_match(op->instruction->spelling, op->emitter->unit);
    op->error = match.error;
    if (op->error) {
        const char *spelling = op->instruction->spelling;
        op->is_malformed = !ptx_missing_feature(spelling, true) &&
                           !ptx_opcode_is_known((PtxText){spelling, (int)strcspn(spelling, ".")});
        return;
    }
    for (unsigned i = 0; i < PTX_MOST_TYPES; i++)
        op->types[i] = match.types[i];
    const char *forms = ptx_rows[match.row].operands;
    ptx_read_operands(op, forms);
    Value sources[] = {op->in[0], op->in[1]};
    Value result = op->error ? NULL : emitters[match.row](op);
    if (!op->error)
        ptx_write_result(op, forms, result);
    if (!op->error && op->emitter->unit && emitters[match.row] == ptx_emit_real)
        ptx_fusion_note(op, sources);
}

static void emit_instruction(PtxEmitter *emitter, const PtxStatement *statement) {
    PtxOperation op = {.emitter = emitter,
                       .lowering = emitter->lowering,
                       .builder = emitter->lowering->builder,
                       .instruction = &statement->instruction,
                       .is_compiled = emitter->unit && emitter->unit->module.is_compiled &&
                                      !statement->is_inline_asm};
    Value guard = op.instruction->guard.name.length ? ptx_read_guard(&op) : NULL;
    BasicBlock after = NULL;
    if (guard && !op.error) {
        BasicBlock guarded = add_block(emitter);
        after = add_block(emitter);
        LLVMBuildCondBr(op.builder, guard, guarded, after);
        continue_in(emitter, guarded);
    }
    if (!op.error)
        emit_unguarded(&op);
    if (op.error && op.is_malformed && emitter->unit)
        ptx_unit_fail(emitter->unit, statement->line, op.error);
    else if (op.error)
        ptx_refuse(emitter, statement->line, op.error);
    if (after)
        fall_into(emitter, after);
}

// A branch may come before its label, so a scope's labels are declared when it is entered.
// `blocks` has a place for each statement.
static void declare_labels(PtxEmitter *emitter, const List *statements, size_t first,
                           BasicBlock *blocks) {
    int depth = 0;
    for (size_t i = first; i < statements->count && depth >= 0; i++) {
        const PtxStatement *statement = statements->items[i];
        depth += (statement->kind == PTX_OPEN_SCOPE) - (statement->kind == PTX_CLOSE_SCOPE);
        if (statement->kind != PTX_LABEL || depth)
            continue;
        blocks[i] = add_block(emitter);
        if (!ptx_declare_label(emitter, statement->name, blocks[i]))
            ptx_refuse(
                emitter, statement->line,
                format_text("a second PTX label %.*s in one scope", PTX_QUOTE(statement->name)));
    }
}

// What is wrong with the program's braces, given the scopes that earlier programs left open.
static char *check_braces(const PtxEmitter *emitter, const List *statements, unsigned *line) {
    size_t depth = emitter->scopes.count - 1;
    FOR_EACH_ITEM(const PtxStatement *, statement, *statements) {
        *line = statement->line;
        if (statement->kind == PTX_OPEN_SCOPE && ++depth > PTX_DEEPEST_NESTING)
            return format_text("PTX braces nested more than %d deep", PTX_DEEPEST_NESTING);
        if (statement->kind == PTX_CLOSE_SCOPE && depth-- == 0)
            return format_text("PTX that closes a brace that is not open");
    }
    return NULL;
}

static void emit_statements(PtxEmitter *emitter, const List *statements) {
    BasicBlock *blocks = allocate(statements->count, sizeof(BasicBlock));
    size_t outermost = emitter->scopes.count;
    declare_labels(emitter, statements, 0, blocks);
    for (size_t i = 0; i < statements->count; i++) {
        const PtxStatement *statement = statements->items[i];
        if (emitter->unit)
            ptx_lines_follow(emitter, statement);
        switch (statement->kind) {
        case PTX_OPEN_SCOPE:
            ptx_scope_open(emitter);
            declare_labels(emitter, statements, i + 1, blocks);
            break;
        case PTX_CLOSE_SCOPE:
            ptx_scope_close(emitter);
            if (emitter->scopes.count < outermost) {
                outermost = emitter->scopes.count;
                declare_labels(emitter, statements, i + 1, blocks);
            }
            break;
        case PTX_LABEL:
            fall_into(emitter, blocks[i]);
            break;
        case PTX_DECLARATION:
            ptx_declare(emitter, statement->name, &statement->declaration);
            break;
        case PTX_INSTRUCTION:
            emit_instruction(emitter, statement);
            break;
        case PTX_BRANCH_TARGETS:
            ptx_declare_targets(emitter, statement->name, &statement->targets);
            break;
        case PTX_SOURCE_LINE:
            break;
        }
    }
    free(blocks);
}

void ptx_emit(PtxEmitter *emitter, const PtxProgram *program) {
    emitter->program++;
    unsigned line = program->error_line;
    char *problem = program->error ? format_text("%s", program->error)
                                   : check_braces(emitter, &program->statements, &line);
    if (problem)
        ptx_refuse(emitter, line, problem);
    else
        emit_statements(emitter, &program->statements);
    map_free(&emitter->bound);
}

static bool instruction_branches(const PtxInstruction *instruction) {
    return instruction->guard.name.length || strstr(instruction->spelling, ".zero") ||
           strstr(instruction->spelling, ".bulk");
}

bool ptx_program_branches(const PtxProgram *program) {
    FOR_EACH_ITEM(const PtxStatement *, statement, program->statements)
        if (statement->kind == PTX_LABEL ||
            (statement->kind == PTX_INSTRUCTION && instruction_branches(&statement->instruction)))
            return true;
    return false;
}
