// The lexer, the constant expressions, the parser and the table's matcher, none of which need LLVM.
#include "compiler/ptx/parser.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STATEMENTS = 1000 };

static const PtxStatement *statement_at(const PtxProgram *program, size_t index) {
    ck_assert_uint_lt(index, program->statements.count);
    return program->statements.items[index];
}

#define ASSERT_TEXT(text, string) ck_assert(ptx_text_is(text, string))

static const struct {
    const char *text;
    PtxConstantKind kind;
    uint64_t bits;
} constants[] = {
    {"0", PTX_SIGNED_CONSTANT, 0},
    {"0777", PTX_SIGNED_CONSTANT, 511},
    {"0XaB", PTX_SIGNED_CONSTANT, 171},
    {"0B110U", PTX_UNSIGNED_CONSTANT, 6},
    {"9223372036854775807", PTX_SIGNED_CONSTANT, INT64_MAX},
    {"18446744073709551615", PTX_UNSIGNED_CONSTANT, UINT64_MAX},
    {"-1U", PTX_UNSIGNED_CONSTANT, UINT64_MAX},
    {"~0", PTX_UNSIGNED_CONSTANT, UINT64_MAX},
    {"10 - 3 - 2", PTX_SIGNED_CONSTANT, 5},
    {"1 | 6 ^ 3 & 2", PTX_SIGNED_CONSTANT, 5},
    {"-1 % 10", PTX_SIGNED_CONSTANT, 5},
    {"1 << 65", PTX_SIGNED_CONSTANT, 2},
    {"(1 << 63) / -1", PTX_SIGNED_CONSTANT, UINT64_C(1) << 63},
    {"(.s64)~0 >> 9", PTX_SIGNED_CONSTANT, UINT64_MAX},
    {"2 <= 2 && 3 >= 4 || 1 != 1", PTX_SIGNED_CONSTANT, 0},
    {"3 > 2 == 1", PTX_SIGNED_CONSTANT, 1},
    {"0 ? 1 : 0 ? 2 : 3U", PTX_UNSIGNED_CONSTANT, 3},
    {"WARP_SZ - 1", PTX_SIGNED_CONSTANT, 31},
    {"0f7fc00001", PTX_FLOAT_CONSTANT, 0x7fc00001},
    {"-0d3ff0000000000000", PTX_DOUBLE_CONSTANT, 0xbff0000000000000},
    {"1.5e+1 / 10. - .5", PTX_DOUBLE_CONSTANT, 0x3ff0000000000000},
    {"0.25 < 0.5", PTX_SIGNED_CONSTANT, 1},
};

START_TEST(constant_is_evaluated) {
    PtxLexer lexer = ptx_lexer_start(constants[_i].text);
    PtxConstant constant = ptx_parse_constant(&lexer);
    ck_assert_pstr_eq(lexer.error, NULL);
    ck_assert_int_eq(lexer.token.kind, PTX_TOKEN_END);
    ck_assert_int_eq(constant.kind, constants[_i].kind);
    ck_assert_uint_eq(constant.bits, constants[_i].bits);
}
END_TEST

START_TEST(statements_keep_their_parts) {
    PtxProgram program = ptx_parse("{ .reg .v2 .b32 %r<4>, t; /* two\nlines */ top: // rest\n"
                                   "@!p ld .shared::cta.v2.u32 {_, t.y}, [%r1+-8];\n"
                                   "setp.eq.and.s32 p|q, 1, %tid.x, !p; }",
                                   MOST_STATEMENTS);
    ck_assert_pstr_eq(program.error, NULL);
    static const PtxStatementKind kinds[] = {PTX_OPEN_SCOPE, PTX_DECLARATION, PTX_DECLARATION,
                                             PTX_LABEL,      PTX_INSTRUCTION, PTX_INSTRUCTION,
                                             PTX_CLOSE_SCOPE};
    static const unsigned lines[] = {1, 1, 1, 2, 3, 4, 4};
    ck_assert_uint_eq(program.statements.count, COUNT_OF(kinds));
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        ck_assert_int_eq(statement_at(&program, i)->kind, kinds[i]);
        ck_assert_uint_eq(statement_at(&program, i)->line, lines[i]);
    }
    ASSERT_TEXT(statement_at(&program, 1)->name, "%r");
    ck_assert_uint_eq(statement_at(&program, 1)->declaration.range, 4);
    ck_assert_uint_eq(statement_at(&program, 2)->declaration.range, 0);
    ck_assert_uint_eq(statement_at(&program, 2)->declaration.lanes, 2);

    const PtxInstruction *load = &statement_at(&program, 4)->instruction;
    const PtxOperand *vector = load->operands.items[0], *address = load->operands.items[1];
    ck_assert_str_eq(load->spelling, "ld.shared::cta.v2.u32");
    ck_assert(load->guard.negated && vector->kind == PTX_VECTOR && address->kind == PTX_ADDRESS);
    ASSERT_TEXT(vector->terms[1].selector, "y");
    ck_assert_int_eq((int64_t)address->terms[0].constant.bits, -8);

    const List *operands = &statement_at(&program, 5)->instruction.operands;
    const PtxOperand *pair = operands->items[0], *last = operands->items[3];
    ck_assert(pair->kind == PTX_PAIR && last->terms[0].negated);
    ptx_program_free(&program);
}
END_TEST

START_TEST(what_follows_an_address_in_its_brackets_is_an_operand) {
    PtxProgram program = ptx_parse("ld.u32 a, [b+8, c, {x, y}], d;", MOST_STATEMENTS);
    const List *operands = &statement_at(&program, 0)->instruction.operands;
    ck_assert_uint_eq(operands->count, 5);
    for (size_t i = 0; i < operands->count; i++)
        ck_assert_int_eq(((PtxOperand *)operands->items[i])->is_enclosed, i == 2 || i == 3);
    ck_assert_uint_eq(((PtxOperand *)operands->items[3])->count, 2);
    ptx_program_free(&program);
}
END_TEST

static const struct {
    const char *text, *error;
    unsigned line;
} malformed[] = {
    {"mov.u32 a, b\n", "PTX that ends where ';' should be", 1},
    {"\nmov.u32 a b;", "PTX that has 'b' where ';' should be", 2},
    {"mov.u32 a, ;", "PTX that has ';' where an operand should be", 1},
    {"ld.u32 a, [b;", "PTX that has ';' where ']' should be", 1},
    {"mov.u32 a, 09;", "PTX that has '09' where a number should be", 1},
    {"mov.u32 a, 0x;", "PTX that has '0x' where a number should be", 1},
    {"mov.f32 a, 1.0f;", "PTX that has '1.0f' where a number should be", 1},
    {"mov.f32 a, 0f3f80;", "PTX that has '0f3f80' where a number should be", 1},
    {"mov.u64 a, 18446744073709551616;",
     "PTX that has '18446744073709551616' where a number should be", 1},
    {"mov.u32 a, 1 / 0;", "a PTX constant expression that divides by zero", 1},
    {"mov.f32 a, 1.0 + 1;", "a PTX constant expression with a float where an integer belongs", 1},
    {"exit; /* open", "PTX that has '/*' where an instruction should be", 1},
    {"é", "PTX that has 'é' where an instruction should be", 1},
    {"@ 1 exit;", "PTX that has '1' where a name should be", 1},
    {".reg .u33 a;", "PTX that has '.u33' where a type should be", 1},
    {".local .pred a;", "PTX that has '.pred' where a type should be", 1},
    {"\n\n.param .u32 a;", "the PTX directive .param", 3},
    {".local .align 3 .b8 a;", "a PTX alignment that is not a power of two up to 4096", 1},
    {".local .b64 a[1 << 16][2];", "a PTX array that is empty or larger than 512 KiB", 1},
#define FOUR(text) text text text text
    {"mov.b64 a, {" FOUR(FOUR(FOUR("0,1,"))) "2};", "PTX that has ',' where '}' should be", 1},
    {"add.u32 0,1,2,3,4,5,6,7,8;", "PTX that has ',' where ';' should be", 1},
};

START_TEST(malformed_text_is_described) {
    PtxProgram program = ptx_parse(malformed[_i].text, MOST_STATEMENTS);
    ck_assert_pstr_eq(program.error, malformed[_i].error);
    ck_assert_uint_eq(program.error_line, malformed[_i].line);
    ptx_program_free(&program);
}
END_TEST

// `most` repetitions are read, and one more is refused.
static const struct {
    const char *start, *repeated, *end;
    size_t most;
    const char *error;
} limits[] = {
    {"", "{", "", 64, "PTX braces nested more than 64 deep"},
    {"mov.u32 a, ", "-", "1;", 63, "a PTX constant expression nested more than 64 deep"},
    {"mov.u32 a, ", "0?0:", "1;", 63, "a PTX constant expression nested more than 64 deep"},
    {"", "exit;", "", MOST_STATEMENTS, "PTX of more than 1000 statements"},
    {".reg .b32 a", ",a", ";", MOST_STATEMENTS - 1, "PTX of more than 1000 statements"},
    {"a", ".a", ";", 127, "a PTX instruction name of more than 255 characters"},
};

START_TEST(limit_is_kept) {
    size_t most = limits[_i].most, counts[] = {most, most + 1, 1000000};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        char *text = allocate(counts[i] + 8, 8), *end = stpcpy(text, limits[_i].start);
        for (size_t n = 0; n < counts[i]; n++)
            end = stpcpy(end, limits[_i].repeated);
        stpcpy(end, limits[_i].end);
        PtxProgram program = ptx_parse(text, MOST_STATEMENTS);
        ck_assert_pstr_eq(program.error, counts[i] > most ? limits[_i].error : NULL);
        ck_assert_uint_le(program.statements.count, MOST_STATEMENTS + 1);
        ptx_program_free(&program);
        free(text);
    }
}
END_TEST

static const struct {
    const char *spelling, *error;
} spellings[] = {
    {"atom.add.release.gpu.global.u32", NULL},
    {"shfl.b32.up.sync", NULL},
    {"frob.u32", "the PTX instruction frob.u32"},
    {"add.fast.u32", "the modifier .fast in the PTX instruction add.fast.u32"},
    {"popc.b16", "the type .b16 in the PTX instruction popc.b16"},
    {"add.sat.u32", "this combination of modifiers and types in the PTX instruction add.sat.u32"},
    {"mul.u32", "this combination of modifiers and types in the PTX instruction mul.u32"},
    {"add.rn.rz.f32",
     "this combination of modifiers and types in the PTX instruction add.rn.rz.f32"},
    {"add.u32.u32", "this combination of modifiers and types in the PTX instruction add.u32.u32"},
    {"fence.proxy.alias", "memory proxies: the PTX instruction fence.proxy.alias"},
};

START_TEST(spelling_is_matched) {
    PtxMatch match = ptx_match(spellings[_i].spelling, false);
    ck_assert_pstr_eq(match.error, spellings[_i].error);
    free(match.error);
}
END_TEST

Suite *unit_suite(void) {
    TCase *tests = tcase_create("parser");
    tcase_add_loop_test(tests, constant_is_evaluated, 0, COUNT_OF(constants));
    tcase_add_test(tests, statements_keep_their_parts);
    tcase_add_test(tests, what_follows_an_address_in_its_brackets_is_an_operand);
    tcase_add_loop_test(tests, malformed_text_is_described, 0, COUNT_OF(malformed));
    tcase_add_loop_test(tests, limit_is_kept, 0, COUNT_OF(limits));
    tcase_add_loop_test(tests, spelling_is_matched, 0, COUNT_OF(spellings));
    Suite *suite = suite_create("ptx");
    suite_add_tcase(suite, tests);
    return suite;
}
