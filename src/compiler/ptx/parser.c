#include "compiler/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

// The longest in the table has about 100.
enum { LONGEST_SPELLING = 255 };

typedef struct Parser {
    PtxLexer lexer;
    List statements;
    size_t most_statements;
    unsigned depth;
    bool in_module, in_inline_asm;
} Parser;

static PtxStatement *add_statement(Parser *parser, PtxStatementKind kind, unsigned line) {
    if (parser->statements.count == parser->most_statements)
        ptx_lexer_fail(&parser->lexer, "PTX of more than %zu statements", parser->most_statements);
    PtxStatement *statement = list_add_new(&parser->statements, sizeof *statement);
    statement->kind = kind;
    statement->line = line;
    statement->is_inline_asm = parser->in_inline_asm;
    return statement;
}

PtxText ptx_parse_name(PtxLexer *lexer) {
    if (!ptx_sees_identifier(lexer))
        ptx_lexer_fail_expecting(lexer, "a name");
    return ptx_lexer_take(lexer).text;
}

static bool sees_negated_name(const PtxLexer *lexer) {
    PtxLexer ahead = *lexer;
    return ptx_lexer_accept(&ahead, "!") && ptx_sees_identifier(&ahead);
}

static PtxTerm parse_term(PtxLexer *lexer) {
    PtxTerm term = {.negated = sees_negated_name(lexer) && ptx_lexer_accept(lexer, "!")};
    if (!ptx_sees_identifier(lexer)) {
        if (lexer->token.kind != PTX_TOKEN_NUMBER && lexer->token.kind != PTX_TOKEN_NAME &&
            (lexer->token.kind != PTX_TOKEN_SYMBOL || !strchr("+-!~(", *lexer->token.text.start)))
            ptx_lexer_fail_expecting(lexer, "an operand");
        term.constant = ptx_parse_constant(lexer);
        return term;
    }
    term.name = ptx_parse_name(lexer);
    if (lexer->token.kind == PTX_TOKEN_WORD)
        term.selector = ptx_lexer_take(lexer).text;
    if (ptx_lexer_sees(lexer, "+"))
        term.constant.bits = ptx_parse_integer(lexer);
    return term;
}

static void parse_operand(PtxLexer *lexer, PtxOperand *operand) {
    operand->kind = ptx_lexer_accept(lexer, "[")   ? PTX_ADDRESS
                    : ptx_lexer_accept(lexer, "{") ? PTX_VECTOR
                                                   : PTX_SCALAR;
    operand->terms[operand->count++] = parse_term(lexer);
    if (operand->kind == PTX_VECTOR) {
        while (operand->count < PTX_MOST_ELEMENTS && ptx_lexer_accept(lexer, ","))
            operand->terms[operand->count++] = parse_term(lexer);
        for (; operand->count < PTX_MOST_REGISTERS && ptx_lexer_accept(lexer, ",");
             operand->count++)
            *(PtxTerm *)list_add_new(&operand->more, sizeof(PtxTerm)) = parse_term(lexer);
        ptx_lexer_expect(lexer, "}");
        if (ptx_lexer_accept(lexer, "|"))
            operand->predicate = parse_term(lexer);
    } else if (operand->kind == PTX_SCALAR && ptx_lexer_accept(lexer, "|")) {
        operand->kind = PTX_PAIR;
        operand->terms[operand->count++] = parse_term(lexer);
    }
}

// Blanks may come before each dot.
static char *parse_spelling(PtxLexer *lexer, PtxText opcode) {
    char spelling[LONGEST_SPELLING + 2];
    int length = 0;
    for (PtxText word = opcode;; word = ptx_lexer_take(lexer).text) {
        if (length + word.length > LONGEST_SPELLING) {
            ptx_lexer_fail(lexer, "a PTX instruction name of more than %d characters",
                           LONGEST_SPELLING);
            break;
        }
        memcpy(spelling + length, word.start, (size_t)word.length);
        length += word.length;
        if (lexer->token.kind != PTX_TOKEN_WORD)
            break;
        spelling[length++] = '.';
    }
    spelling[length] = '\0';
    // Up to PTX 3.1, ptxas takes a missing rounding here for .rn.
    if (lexer->version && lexer->version <= 31 && strncmp(spelling, "mad.", 4) == 0 &&
        strstr(spelling, ".f32") && !strstr(spelling, ".r"))
        return format_text("mad.rn%s", spelling + strlen("mad"));
    return format_text("%s", spelling);
}

// What follows an address within its brackets becomes further operands.
static void add_operand(PtxLexer *lexer, PtxInstruction *instruction) {
    PtxOperand *operand = list_add_new(&instruction->operands, sizeof *operand);
    parse_operand(lexer, operand);
    if (operand->kind != PTX_ADDRESS)
        return;
    while (instruction->operands.count < PTX_MOST_OPERANDS && ptx_lexer_accept(lexer, ",")) {
        operand = list_add_new(&instruction->operands, sizeof *operand);
        operand->is_enclosed = true;
        parse_operand(lexer, operand);
    }
    ptx_lexer_expect(lexer, "]");
}

// From after the opening parenthesis.
static void parse_call_list(PtxLexer *lexer, PtxInstruction *instruction) {
    if (ptx_lexer_accept(lexer, ")"))
        return;
    do
        add_operand(lexer, instruction);
    while (instruction->operands.count < PTX_MOST_PARAMETERS && ptx_lexer_accept(lexer, ","));
    ptx_lexer_expect(lexer, ")");
}

// The prototype or the list of targets that ends an indirect call only helps ptxas.
static void parse_call(PtxLexer *lexer, PtxInstruction *instruction) {
    if (ptx_lexer_accept(lexer, "(")) {
        parse_call_list(lexer, instruction);
        ptx_lexer_expect(lexer, ",");
    }
    instruction->result_count = instruction->operands.count;
    add_operand(lexer, instruction);
    bool has_more = ptx_lexer_accept(lexer, ",");
    if (has_more && ptx_lexer_accept(lexer, "(")) {
        parse_call_list(lexer, instruction);
        has_more = ptx_lexer_accept(lexer, ",");
    }
    if (has_more)
        ptx_parse_name(lexer);
}

static void parse_instruction(Parser *parser, unsigned line, PtxTerm guard, PtxText opcode) {
    PtxLexer *lexer = &parser->lexer;
    PtxInstruction *instruction = &add_statement(parser, PTX_INSTRUCTION, line)->instruction;
    instruction->guard = guard;
    instruction->spelling = parse_spelling(lexer, opcode);
    // It will be refused by name, and its operands may have a syntax of their own.
    if (ptx_missing_feature(instruction->spelling, parser->in_module) ||
        !ptx_opcode_is_known(opcode)) {
        ptx_lexer_skip_to(lexer, ";");
    } else if (ptx_text_is(opcode, "call")) {
        parse_call(lexer, instruction);
    } else if (lexer->token.kind != PTX_TOKEN_END && !ptx_lexer_sees(lexer, ";")) {
        do
            add_operand(lexer, instruction);
        while (instruction->operands.count < PTX_MOST_OPERANDS && ptx_lexer_accept(lexer, ","));
    }
    ptx_lexer_expect(lexer, ";");
}

void ptx_parse_dimensions(PtxLexer *lexer, PtxDeclaration *declaration, uint64_t largest) {
    while (ptx_lexer_accept(lexer, "[")) {
        uint64_t count = ptx_parse_integer(lexer);
        if (!count || count > largest / declaration->size)
            ptx_lexer_fail(lexer, "a PTX array that is empty or larger than %llu KiB",
                           (unsigned long long)largest >> 10);
        else
            declaration->size *= count;
        ptx_lexer_expect(lexer, "]");
    }
}

PtxDeclaration ptx_parse_element(PtxLexer *lexer, PtxStorage storage) {
    uint64_t alignment = ptx_lexer_accept_word(lexer, "align") ? ptx_parse_count(lexer) : 1;
    if (!alignment || alignment & (alignment - 1) || alignment > PTX_LARGEST_ALIGNMENT)
        ptx_lexer_fail(lexer, "a PTX alignment that is not a power of two up to %d",
                       PTX_LARGEST_ALIGNMENT);
    unsigned lanes = ptx_lexer_accept_word(lexer, "v2")   ? 2
                     : ptx_lexer_accept_word(lexer, "v4") ? 4
                                                          : 1;
    const PtxType *type =
        lexer->token.kind == PTX_TOKEN_WORD ? ptx_type_find(lexer->token.text) : NULL;
    if (!type || (type->bits < 8 && (type->bits > 1 || storage != PTX_REGISTER))) {
        ptx_lexer_fail_expecting(lexer, "a type");
        type = ptx_type_find(ptx_text("b8"));
    }
    ptx_lexer_take(lexer);
    unsigned size = lanes * type->bits / 8;
    return (PtxDeclaration){storage, type, lanes, .size = size,
                            .alignment = alignment > size ? (unsigned)alignment : size};
}

static void parse_declaration(Parser *parser, PtxStorage storage) {
    PtxLexer *lexer = &parser->lexer;
    PtxDeclaration element = ptx_parse_element(lexer, storage);
    if (lexer->error)
        return;
    do {
        PtxStatement *statement = add_statement(parser, PTX_DECLARATION, lexer->token.line);
        statement->name = ptx_parse_name(lexer);
        statement->declaration = element;
        if (storage != PTX_REGISTER) {
            ptx_parse_dimensions(lexer, &statement->declaration, PTX_LARGEST_VARIABLE);
        } else if (ptx_lexer_accept(lexer, "<")) {
            statement->declaration.range = ptx_parse_count(lexer);
            ptx_lexer_expect(lexer, ">");
        }
    } while (ptx_lexer_accept(lexer, ","));
    ptx_lexer_expect(lexer, ";");
}

void ptx_skip_pragma(PtxLexer *lexer) {
    do {
        if (lexer->token.kind != PTX_TOKEN_STRING)
            ptx_lexer_fail_expecting(lexer, "a string");
        ptx_lexer_take(lexer);
    } while (ptx_lexer_accept(lexer, ","));
    ptx_lexer_expect(lexer, ";");
}

static PtxPlace parse_place(PtxLexer *lexer) {
    PtxPlace place = {.file = ptx_parse_count(lexer)};
    place.line = ptx_parse_count(lexer);
    place.column = ptx_parse_count(lexer);
    return place;
}

// .loc 1 5 65, function_name label+4, inlined_at 1 12 2
static void parse_source_line(Parser *parser) {
    PtxLexer *lexer = &parser->lexer;
    PtxStatement *statement = add_statement(parser, PTX_SOURCE_LINE, lexer->token.line);
    statement->source_line.place = parse_place(lexer);
    while (ptx_lexer_accept(lexer, ",")) {
        statement->source_line.is_inlined = true;
        if (ptx_text_is(ptx_parse_name(lexer), "inlined_at")) {
            statement->source_line.call = parse_place(lexer);
            continue;
        }
        statement->source_line.function = ptx_lexer_take(lexer).text;
        if (ptx_lexer_accept(lexer, "+"))
            ptx_parse_count(lexer);
    }
}

static void parse_directive(Parser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (ptx_lexer_accept_word(lexer, "reg"))
        parse_declaration(parser, PTX_REGISTER);
    else if (ptx_lexer_accept_word(lexer, "local"))
        parse_declaration(parser, PTX_LOCAL_MEMORY);
    else if (ptx_lexer_accept_word(lexer, "shared"))
        parse_declaration(parser, PTX_SHARED_MEMORY);
    else if (ptx_lexer_accept_word(lexer, "pragma"))
        ptx_skip_pragma(lexer);
    else if (parser->in_module && ptx_lexer_accept_word(lexer, "param"))
        parse_declaration(parser, PTX_PARAMETER);
    else if (parser->in_module && ptx_lexer_accept_word(lexer, "loc"))
        parse_source_line(parser);
    else
        ptx_lexer_fail_at_directive(lexer);
}

// What a name and a colon introduce.
static void parse_labelled(Parser *parser, PtxText name, unsigned line) {
    PtxLexer *lexer = &parser->lexer;
    if (parser->in_module && ptx_lexer_accept_word(lexer, "branchtargets")) {
        PtxStatement *statement = add_statement(parser, PTX_BRANCH_TARGETS, line);
        statement->name = name;
        do {
            PtxText *target = list_add_new(&statement->targets, sizeof *target);
            *target = ptx_parse_name(lexer);
        } while (ptx_lexer_accept(lexer, ","));
        ptx_lexer_expect(lexer, ";");
    } else if (parser->in_module && (ptx_lexer_accept_word(lexer, "callprototype") ||
                                     ptx_lexer_accept_word(lexer, "calltargets"))) {
        ptx_lexer_skip_to(lexer, ";");
    } else {
        add_statement(parser, PTX_LABEL, line)->name = name;
    }
}

static void parse_statement(Parser *parser) {
    PtxLexer *lexer = &parser->lexer;
    unsigned line = lexer->token.line;
    parser->in_inline_asm = lexer->token.is_inline_asm;
    if (ptx_lexer_accept(lexer, "{")) {
        add_statement(parser, PTX_OPEN_SCOPE, line);
        if (++parser->depth > PTX_DEEPEST_NESTING)
            ptx_lexer_fail(lexer, "PTX braces nested more than %d deep", PTX_DEEPEST_NESTING);
    } else if (ptx_lexer_accept(lexer, "}")) {
        add_statement(parser, PTX_CLOSE_SCOPE, line);
        parser->depth -= parser->depth > 0;
    } else if (lexer->token.kind == PTX_TOKEN_WORD) {
        parse_directive(parser);
    } else if (ptx_lexer_accept(lexer, "@")) {
        PtxTerm guard = {.negated = ptx_lexer_accept(lexer, "!")};
        guard.name = ptx_parse_name(lexer);
        parse_instruction(parser, line, guard, ptx_parse_name(lexer));
    } else if (ptx_sees_identifier(lexer)) {
        PtxText name = ptx_parse_name(lexer);
        if (ptx_lexer_accept(lexer, ":"))
            parse_labelled(parser, name, line);
        else
            parse_instruction(parser, line, (PtxTerm){0}, name);
    } else if (!ptx_lexer_accept(lexer, ";")) {
        ptx_lexer_fail_expecting(lexer, "an instruction");
    }
}

PtxProgram ptx_parse(const char *text, size_t most_statements) {
    Parser parser = {.lexer = ptx_lexer_start(text), .most_statements = most_statements};
    while (parser.lexer.token.kind != PTX_TOKEN_END)
        parse_statement(&parser);
    return (PtxProgram){parser.statements, parser.lexer.error, parser.lexer.error_line};
}

PtxProgram ptx_parse_body(PtxLexer *lexer, size_t most_statements) {
    Parser parser = {.lexer = *lexer, .most_statements = most_statements, .in_module = true};
    while (parser.lexer.token.kind != PTX_TOKEN_END &&
           (parser.depth || !ptx_lexer_sees(&parser.lexer, "}")))
        parse_statement(&parser);
    *lexer = parser.lexer;
    ptx_lexer_expect(lexer, "}");
    return (PtxProgram){.statements = parser.statements};
}

void ptx_program_free(PtxProgram *program) {
    FOR_EACH_ITEM(PtxStatement *, statement, program->statements) {
        if (statement->kind == PTX_INSTRUCTION) {
            FOR_EACH_ITEM(PtxOperand *, operand, statement->instruction.operands)
                list_free_with_items(&operand->more);
            list_free_with_items(&statement->instruction.operands);
            free(statement->instruction.spelling);
        } else if (statement->kind == PTX_BRANCH_TARGETS) {
            list_free_with_items(&statement->targets);
        }
    }
    list_free_with_items(&program->statements);
    free(program->error);
}
