#include "compiler/ptx/module_parser.h"

#include "abi/limits.h"
#include "cusim/abi.h"

#include <stdlib.h>
#include <string.h>

// Of one function. Later passes search its blocks to a depth that this bounds.
enum { MOST_STATEMENTS = 1 << 20, ADDRESS_SIZE = 8 };

// What the host's code model can reach.
static const uint64_t largest_global = UINT64_C(1) << 31;

// ---- Initial values ----

static void append_bytes(PtxLexer *lexer, PtxVariable *variable, uint64_t bits, unsigned count) {
    if (variable->declaration.size && variable->byte_count + count > variable->declaration.size) {
        ptx_lexer_fail(lexer, "more initial values than the PTX variable %.*s holds",
                       PTX_QUOTE(variable->name));
        return;
    }
    if (variable->byte_count + count > variable->capacity) {
        variable->capacity = 2 * variable->capacity + count;
        unsigned char *bytes = allocate(variable->capacity, 1);
        if (variable->byte_count)
            memcpy(bytes, variable->bytes, variable->byte_count);
        free(variable->bytes);
        variable->bytes = bytes;
    }
    for (unsigned i = 0; i < count; i++, bits >>= 8)
        variable->bytes[variable->byte_count++] = (unsigned char)bits;
}

// f, generic(table) or generic(table)+4. Only shared addresses differ from generic ones, and those
// are no constants.
static PtxAddress parse_address(PtxLexer *lexer) {
    PtxAddress address = {.name = ptx_parse_name(lexer)};
    if (ptx_text_is(address.name, "generic") && ptx_lexer_accept(lexer, "(")) {
        address.name = ptx_parse_name(lexer);
        ptx_lexer_expect(lexer, ")");
    }
    if (ptx_lexer_sees(lexer, "+") || ptx_lexer_sees(lexer, "-"))
        address.addend = ptx_parse_integer(lexer);
    return address;
}

static void append_address(PtxLexer *lexer, PtxVariable *variable, PtxAddress address) {
    address.offset = variable->byte_count;
    list_add(&variable->addresses, memcpy(allocate(1, sizeof address), &address, sizeof address));
    append_bytes(lexer, variable, 0, ADDRESS_SIZE);
}

// An address that is not aligned comes as its eight bytes: 0xFF(f), 0xFF00(f) and so on. The first
// mask has been read.
static PtxAddress parse_address_bytes(PtxLexer *lexer, uint64_t mask, bool *is_whole) {
    PtxAddress first = {0};
    for (unsigned i = 0; i < ADDRESS_SIZE && *is_whole; i++) {
        if (i)
            mask = ptx_lexer_accept(lexer, ",") ? ptx_parse_count(lexer) : 0;
        *is_whole = mask == UINT64_C(0xff) << 8 * i && ptx_lexer_accept(lexer, "(");
        if (!*is_whole)
            break;
        PtxAddress next = parse_address(lexer);
        ptx_lexer_expect(lexer, ")");
        first = i ? first : next;
        *is_whole = ptx_text_equals(first.name, next.name) && first.addend == next.addend;
    }
    return first;
}

static void append_constant(PtxLexer *lexer, PtxVariable *variable, PtxConstant constant) {
    const PtxType *type = variable->declaration.type;
    if (constant.kind == PTX_DOUBLE_CONSTANT && strcmp(type->name, "f32") == 0) {
        float narrow = (float)constant.real;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        constant = (PtxConstant){PTX_FLOAT_CONSTANT, .bits = bits};
    }
    bool fits = ptx_constant_is_integer(constant)
                    ? type->kind != PTX_REAL && type->bits <= 64
                    : type->bits == (constant.kind == PTX_FLOAT_CONSTANT ? 32 : 64);
    if (!fits)
        ptx_lexer_fail(lexer,
                       "an initial value of the wrong type for the PTX variable "
                       "%.*s",
                       PTX_QUOTE(variable->name));
    append_bytes(lexer, variable, constant.bits, type->bits / 8);
}

static void parse_value(PtxLexer *lexer, PtxVariable *variable) {
    unsigned bits = variable->declaration.type->bits;
    bool is_whole;
    if (ptx_sees_identifier(lexer)) {
        is_whole = bits == 8 * ADDRESS_SIZE;
        append_address(lexer, variable, parse_address(lexer));
    } else {
        PtxConstant constant = ptx_parse_constant(lexer);
        if (!ptx_lexer_sees(lexer, "(")) {
            append_constant(lexer, variable, constant);
            return;
        }
        is_whole = bits == 8;
        append_address(lexer, variable, parse_address_bytes(lexer, constant.bits, &is_whole));
    }
    if (!is_whole)
        ptx_lexer_fail(lexer,
                       "part of an address in the initial value of the PTX "
                       "variable %.*s",
                       PTX_QUOTE(variable->name));
}

static void parse_initializer(PtxLexer *lexer, PtxVariable *variable) {
    bool is_list = ptx_lexer_accept(lexer, "{");
    if (ptx_lexer_sees(lexer, "{"))
        ptx_lexer_fail_lacking(lexer, "nested braces in the initial value of a PTX variable");
    do
        parse_value(lexer, variable);
    while (is_list && ptx_lexer_accept(lexer, ","));
    if (is_list)
        ptx_lexer_expect(lexer, "}");
    if (!variable->declaration.size)
        variable->declaration.size = variable->byte_count;
}

// ---- Variables ----

static PtxVariable *parse_declarator(PtxLexer *lexer, List *list, PtxVariable model) {
    PtxVariable *variable = memcpy(list_add_new(list, sizeof model), &model, sizeof model);
    variable->line = lexer->token.line;
    variable->name = ptx_parse_name(lexer);
    PtxLexer ahead = *lexer;
    if (ptx_lexer_accept(&ahead, "[") && ptx_lexer_accept(&ahead, "]")) {
        *lexer = ahead;
        variable->declaration.size = 0;
    } else {
        bool is_global = model.declaration.storage == PTX_OTHER_MEMORY;
        ptx_parse_dimensions(lexer, &variable->declaration,
                             is_global ? largest_global : PTX_LARGEST_VARIABLE);
    }
    return variable;
}

static void parse_variables(PtxLexer *lexer, PtxModule *module, PtxVariable model,
                            PtxStorage storage) {
    if (ptx_lexer_accept_word(lexer, "attribute")) {
        ptx_lexer_expect(lexer, "(");
        model.is_managed = ptx_lexer_accept_word(lexer, "managed");
        if (!model.is_managed)
            ptx_lexer_fail_expecting(lexer, ".managed");
        ptx_lexer_expect(lexer, ")");
    }
    if (ptx_list_find(ptx_text("texref samplerref surfref"), ' ', lexer->token.text) >= 0)
        ptx_lexer_fail_lacking(lexer, "texture and surface references: a PTX variable that is one");
    model.declaration = ptx_parse_element(lexer, storage);
    do {
        PtxVariable *variable = parse_declarator(lexer, &module->variables, model);
        if (model.linkage == PTX_EXTERN)
            continue;
        if (storage != PTX_SHARED_MEMORY && ptx_lexer_accept(lexer, "="))
            parse_initializer(lexer, variable);
        if (!variable->declaration.size)
            ptx_lexer_fail(lexer, "the PTX array %.*s, which has no length",
                           PTX_QUOTE(variable->name));
    } while (ptx_lexer_accept(lexer, ","));
    ptx_lexer_expect(lexer, ";");
}

// ---- Functions ----

static void parse_parameters(PtxLexer *lexer, List *parameters) {
    if (!ptx_lexer_accept(lexer, "(") || ptx_lexer_accept(lexer, ")"))
        return;
    do {
        if (ptx_lexer_accept_word(lexer, "reg"))
            ptx_lexer_fail_lacking(lexer, "PTX parameters in registers");
        if (!ptx_lexer_accept_word(lexer, "param"))
            ptx_lexer_fail_expecting(lexer, ".param");
        PtxVariable model = {.declaration = ptx_parse_element(lexer, PTX_PARAMETER)};
        // What is promised of the memory that a pointer addresses: .ptr .global .align 8
        if (ptx_lexer_accept_word(lexer, "ptr"))
            while (lexer->token.kind == PTX_TOKEN_WORD || lexer->token.kind == PTX_TOKEN_NUMBER)
                ptx_lexer_take(lexer);
        parse_declarator(lexer, parameters, model);
    } while (parameters->count < PTX_MOST_PARAMETERS && ptx_lexer_accept(lexer, ","));
    ptx_lexer_expect(lexer, ")");
}

// A directive's numbers. One that is past any block's size becomes the least that is.
static void parse_extents(PtxLexer *lexer, unsigned extents[3]) {
    unsigned axis = 0;
    do {
        uint64_t next = ptx_parse_count(lexer);
        extents[axis++] = next <= MAX_BLOCK_THREADS ? (unsigned)next : MAX_BLOCK_THREADS + 1;
    } while (axis < 3 && ptx_lexer_accept(lexer, ","));
}

static void require_block(PtxLexer *lexer, PtxFunction *function, const unsigned extents[3]) {
    function->max_threads = extents[0] * extents[1] * extents[2];
    if (!function->max_threads || function->max_threads > MAX_BLOCK_THREADS ||
        extents[2] > MAX_BLOCK_Z)
        ptx_lexer_fail(lexer, "a .reqntid that no block can have");
    else
        function->required_block = CUSIM_BLOCK_SHAPE(extents[0], extents[1], extents[2]);
}

static void require_cluster(PtxLexer *lexer, PtxFunction *function, const unsigned extents[3]) {
    if (extents[0] * extents[1] * extents[2] - 1 >= MAX_CLUSTER_BLOCKS)
        ptx_lexer_fail(lexer, "a .reqnctapercluster that no cluster can have");
    else
        function->required_cluster = CUSIM_BLOCK_SHAPE(extents[0], extents[1], extents[2]);
}

static void parse_function_directive(PtxLexer *lexer, PtxFunction *function) {
    static const char advice[] = "minnctapersm|maxnctapersm|maxnreg|noreturn";
    PtxText word = ptx_lexer_take(lexer).text;
    unsigned extents[] = {0, 1, 1};
    if (lexer->token.kind == PTX_TOKEN_NUMBER)
        parse_extents(lexer, extents);
    if (ptx_text_is(word, "pragma"))
        ptx_skip_pragma(lexer);
    else if (ptx_text_is(word, "maxntid"))
        function->max_threads = extents[0] * extents[1] * extents[2];
    else if (ptx_text_is(word, "reqntid"))
        require_block(lexer, function, extents);
    else if (ptx_text_is(word, "reqnctapercluster"))
        require_cluster(lexer, function, extents);
    else if (ptx_text_is(word, "explicitcluster"))
        function->required_cluster = function->required_cluster ?: CUSIM_ANY_CLUSTER;
    else if (ptx_text_is(word, "maxclusterrank"))
        function->max_cluster_blocks = extents[0];
    else if (ptx_list_find(ptx_text(advice), '|', word) < 0 && !function->missing)
        function->missing = format_text("the PTX directive .%.*s", PTX_QUOTE(word));
}

static void parse_function(PtxLexer *lexer, PtxModule *module, PtxLinkage linkage, bool is_kernel) {
    PtxFunction *function = list_add_new(&module->functions, sizeof *function);
    *function =
        (PtxFunction){.line = lexer->token.line, .linkage = linkage, .is_kernel = is_kernel};
    if (!is_kernel)
        parse_parameters(lexer, &function->results);
    if (function->results.count > 1)
        ptx_lexer_fail_lacking(lexer, "a PTX function with several results");
    function->name = ptx_parse_name(lexer);
    parse_parameters(lexer, &function->parameters);
    while (lexer->token.kind == PTX_TOKEN_WORD)
        parse_function_directive(lexer, function);
    function->is_defined = linkage != PTX_EXTERN && ptx_lexer_accept(lexer, "{");
    if (function->is_defined)
        function->body = ptx_parse_body(lexer, MOST_STATEMENTS);
    else
        ptx_lexer_expect(lexer, ";");
}

// ---- The module ----

// The version needs no check, since whatever is new in a later one is refused by name.
static void parse_header(PtxLexer *lexer, PtxModule *module) {
    if (ptx_text_is(lexer->token.text, "cusim"))
        ptx_lexer_fail(
            lexer,
            "what `cusim cc -ptx` writes, which is only for a program to load; give its source instead");
    if (!ptx_lexer_accept_word(lexer, "version") || lexer->token.kind != PTX_TOKEN_NUMBER)
        ptx_lexer_fail_expecting(lexer, ".version and its number");
    char *dot;
    unsigned major = (unsigned)strtoul(ptx_lexer_take(lexer).text.start, &dot, 10);
    lexer->version = 10 * major + (*dot == '.' ? (unsigned)strtoul(dot + 1, NULL, 10) : 0);
    if (!ptx_lexer_accept_word(lexer, "target"))
        ptx_lexer_fail_expecting(lexer, ".target");
    do {
        PtxText word = ptx_parse_name(lexer);
        if (word.length > 3 && strncmp(word.start, "sm_", 3) == 0)
            module->architecture = (unsigned)strtoul(word.start + 3, NULL, 10);
        else if (ptx_text_is(word, "debug"))
            module->is_debug = true;
        else if (!ptx_text_is(word, "texmode_unified") &&
                 (!ptx_text_is(word, "map_f64_to_f32") || strstr(lexer->start, ".f64")))
            ptx_lexer_fail(lexer, "the PTX target %.*s", PTX_QUOTE(word));
    } while (ptx_lexer_accept(lexer, ","));
    // Before PTX 2.3 a module could not say, and had the host's.
    if (ptx_lexer_accept_word(lexer, "address_size") ? ptx_parse_count(lexer) != 64
                                                     : lexer->version >= 23)
        ptx_lexer_fail_lacking(lexer, "PTX without .address_size 64");
}

static void parse_file(PtxLexer *lexer, PtxModule *module) {
    uint64_t number = ptx_parse_count(lexer);
    if (lexer->token.kind != PTX_TOKEN_STRING) {
        ptx_lexer_fail_expecting(lexer, "a string");
        return;
    }
    PtxText quoted = ptx_lexer_take(lexer).text;
    PtxFile *file = list_add_new(&module->files, sizeof *file);
    *file = (PtxFile){number, {quoted.start + 1, quoted.length - 2}};
    while (ptx_lexer_accept(lexer, ",")) // its time and size
        ptx_parse_count(lexer);
}

// Sections hold DWARF, of which only the labelled strings are of use.
static void parse_section(PtxLexer *lexer, PtxModule *module) {
    bool has_strings = ptx_text_is(ptx_lexer_take(lexer).text, "debug_str");
    ptx_lexer_expect(lexer, "{");
    PtxVariable *string = NULL;
    while (has_strings && lexer->token.kind != PTX_TOKEN_END && !ptx_lexer_sees(lexer, "}")) {
        if (lexer->token.kind == PTX_TOKEN_NUMBER && string) {
            append_bytes(lexer, string, ptx_parse_count(lexer), 1);
            continue;
        }
        PtxToken token = ptx_lexer_take(lexer);
        if (token.kind == PTX_TOKEN_NAME) {
            string = list_add_new(&module->strings, sizeof *string);
            string->name = token.text;
        }
    }
    ptx_lexer_skip_to(lexer, "}");
    ptx_lexer_expect(lexer, "}");
}

static PtxLinkage parse_linkage(PtxLexer *lexer) {
    if (ptx_lexer_accept_word(lexer, "visible"))
        return PTX_VISIBLE;
    if (ptx_lexer_accept_word(lexer, "weak") || ptx_lexer_accept_word(lexer, "common"))
        return PTX_WEAK;
    return ptx_lexer_accept_word(lexer, "extern") ? PTX_EXTERN : PTX_INTERNAL;
}

static void parse_definition(PtxLexer *lexer, PtxModule *module) {
    PtxVariable model = {.linkage = parse_linkage(lexer)};
    model.is_constant = ptx_lexer_accept_word(lexer, "const");
    if (model.is_constant || ptx_lexer_accept_word(lexer, "global"))
        parse_variables(lexer, module, model, PTX_OTHER_MEMORY);
    else if (ptx_lexer_accept_word(lexer, "shared"))
        parse_variables(lexer, module, model, PTX_SHARED_MEMORY);
    else if (ptx_lexer_accept_word(lexer, "entry"))
        parse_function(lexer, module, model.linkage, true);
    else if (ptx_lexer_accept_word(lexer, "func"))
        parse_function(lexer, module, model.linkage, false);
    else if (lexer->token.kind == PTX_TOKEN_WORD)
        ptx_lexer_fail_at_directive(lexer);
    else
        ptx_lexer_fail_expecting(lexer, "a directive");
}

PtxModule ptx_parse_module(const char *text) {
    PtxModule module = {0};
    PtxLexer lexer = ptx_lexer_start(text);
    module.is_compiled = strstr(text, "$L__BB"); // a fat binary keeps no comment that would say so
    module.is_upstream = strstr(text, "// Generated by LLVM NVPTX Back-End");
    parse_header(&lexer, &module);
    while (lexer.token.kind != PTX_TOKEN_END) {
        if (ptx_lexer_accept_word(&lexer, "file"))
            parse_file(&lexer, &module);
        else if (ptx_lexer_accept_word(&lexer, "section"))
            parse_section(&lexer, &module);
        else if (ptx_lexer_accept_word(&lexer, "pragma"))
            ptx_skip_pragma(&lexer);
        else
            parse_definition(&lexer, &module);
    }
    module.error = lexer.error;
    module.error_line = lexer.error_line;
    module.is_lacking = lexer.is_lacking;
    return module;
}

void ptx_module_free(PtxModule *module) {
    FOR_EACH_ITEM(PtxVariable *, variable, module->variables) {
        free(variable->bytes);
        list_free_with_items(&variable->addresses);
    }
    FOR_EACH_ITEM(PtxFunction *, function, module->functions) {
        list_free_with_items(&function->results);
        list_free_with_items(&function->parameters);
        free(function->missing);
        ptx_program_free(&function->body);
    }
    FOR_EACH_ITEM(PtxVariable *, string, module->strings)
        free(string->bytes);
    list_free_with_items(&module->strings);
    list_free_with_items(&module->variables);
    list_free_with_items(&module->functions);
    list_free_with_items(&module->files);
    free(module->error);
}
