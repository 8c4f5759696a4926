#include "compiler/ptx/table.h"

#include "compiler/ir/containers.h"

#include <stdint.h>
#include <string.h>

static const PtxType types[] = {
    {"pred", PTX_BITS, 1, NULL},        {"b8", PTX_BITS, 8, NULL},
    {"b16", PTX_BITS, 16, NULL},        {"b32", PTX_BITS, 32, NULL},
    {"b64", PTX_BITS, 64, NULL},        {"b128", PTX_BITS, 128, NULL},
    {"u2", PTX_UNSIGNED, 2, NULL},      {"s2", PTX_SIGNED, 2, NULL},
    {"u4", PTX_UNSIGNED, 4, NULL},      {"s4", PTX_SIGNED, 4, NULL},
    {"u8", PTX_UNSIGNED, 8, NULL},      {"s8", PTX_SIGNED, 8, NULL},
    {"u16", PTX_UNSIGNED, 16, NULL},    {"s16", PTX_SIGNED, 16, NULL},
    {"u32", PTX_UNSIGNED, 32, NULL},    {"s32", PTX_SIGNED, 32, NULL},
    {"u64", PTX_UNSIGNED, 64, NULL},    {"s64", PTX_SIGNED, 64, NULL},
    {"u16x2", PTX_UNSIGNED, 32, "u16"}, {"s16x2", PTX_SIGNED, 32, "s16"},
    {"f16", PTX_REAL, 16, NULL},        {"f16x2", PTX_REAL, 32, "f16"},
    {"bf16", PTX_REAL, 16, NULL},       {"bf16x2", PTX_REAL, 32, "bf16"},
    {"e4m3", PTX_REAL, 8, NULL},        {"e4m3x2", PTX_REAL, 16, "e4m3"},
    {"e5m2", PTX_REAL, 8, NULL},        {"e5m2x2", PTX_REAL, 16, "e5m2"},
    {"tf32", PTX_REAL, 32, NULL},       {"f32", PTX_REAL, 32, NULL},
    {"f64", PTX_REAL, 64, NULL},        {"b1", PTX_BITS, 1, NULL},
};

const PtxRow ptx_rows[] = {
#define PTX_INSTRUCTION(emitter, ...) {__VA_ARGS__},
#define PTX_MODULE_INSTRUCTION PTX_INSTRUCTION
#include "compiler/ptx/instructions.def"
};

static const struct {
    const char *words, *feature;
    bool only_inline;
} missing[] = {
#define PTX_MISSING(words, feature) {words, feature, false},
#define PTX_MISSING_INLINE(words, feature) {words, feature, true},
#include "compiler/ptx/instructions.def"
};

enum { ROW_COUNT = sizeof ptx_rows / sizeof *ptx_rows };

const PtxType *ptx_type_find(PtxText word) {
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (ptx_text_is(word, types[i].name))
            return &types[i];
    return NULL;
}

const PtxType *ptx_type_element(const PtxType *type) {
    return type->element ? ptx_type_find(ptx_text(type->element)) : type;
}

bool ptx_list_next(PtxText *list, char separator, PtxText *item) {
    if (list->length <= 0)
        return false;
    const char *end = memchr(list->start, separator, (size_t)list->length);
    *item = (PtxText){list->start, end ? (int)(end - list->start) : list->length};
    *list = (PtxText){list->start + item->length + 1, list->length - item->length - 1};
    return true;
}

int ptx_list_find(PtxText list, char separator, PtxText item) {
    PtxText next;
    for (int position = 0; ptx_list_next(&list, separator, &next); position++)
        if (ptx_text_equals(next, item))
            return position;
    return -1;
}

static bool is_among(PtxText word, PtxText alternatives) {
    return ptx_list_find(alternatives, '|', word) >= 0;
}

bool ptx_opcode_is_known(PtxText opcode) {
    for (size_t i = 0; i < ROW_COUNT; i++)
        if (is_among(opcode, ptx_text(ptx_rows[i].opcodes)))
            return true;
    return false;
}

static PtxText without_brackets(PtxText group) {
    return *group.start == '[' ? (PtxText){group.start + 1, group.length - 2} : group;
}

// In a group of one word, N stands for a number.
static bool fits_pattern(PtxText word, PtxText group) {
    const char *mark = memchr(group.start, 'N', (size_t)group.length);
    int before = mark ? (int)(mark - group.start) : 0, after = group.length - before - 1;
    int digits = word.length - before - after;
    return mark && digits > 0 && memcmp(word.start, group.start, (size_t)before) == 0 &&
           strspn(word.start + before, "0123456789") == (size_t)digits &&
           memcmp(word.start + before + digits, mark + 1, (size_t)after) == 0;
}

// The first of the groups that offers `word` and is not among those `taken`, or -1.
static int find_group(const char *groups, PtxText word, uint32_t taken) {
    PtxText rest = ptx_text(groups), group;
    for (int position = 0; ptx_list_next(&rest, ' ', &group); position++)
        if (!(taken >> position & 1) &&
            (is_among(word, without_brackets(group)) || fits_pattern(word, group)))
            return position;
    return -1;
}

// Modifiers may come in any order, and among the types.
static bool row_matches(const PtxRow *row, PtxText words, PtxMatch *match) {
    PtxText type_groups = ptx_text(row->types), word, group;
    unsigned type_count = 0;
    uint32_t taken = 0;
    *match = (PtxMatch){.row = (size_t)(row - ptx_rows)};
    while (ptx_list_next(&words, '.', &word)) {
        int position = find_group(row->modifiers, word, taken);
        if (position >= 0)
            taken |= UINT32_C(1) << position;
        else if (ptx_list_next(&type_groups, ' ', &group) && is_among(word, group))
            match->types[type_count++] = ptx_type_find(word);
        else
            return false;
    }
    for (PtxText rest = ptx_text(row->modifiers); ptx_list_next(&rest, ' ', &group); taken >>= 1)
        if (*group.start != '[' && !(taken & 1))
            return false;
    return type_groups.length <= 0;
}

static bool find_row(const char *spelling, PtxMatch *match) {
    PtxText words = ptx_text(spelling), opcode = {0};
    ptx_list_next(&words, '.', &opcode);
    for (const PtxRow *row = ptx_rows; row < ptx_rows + ROW_COUNT; row++)
        if (is_among(opcode, ptx_text(row->opcodes)) && row_matches(row, words, match))
            return true;
    return false;
}

// A row may take a word that otherwise belongs to a missing feature.
const char *ptx_missing_feature(const char *spelling, bool in_module) {
    PtxMatch match;
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        for (PtxText words = ptx_text(spelling), word; ptx_list_next(&words, '.', &word);)
            if (is_among(word, ptx_text(missing[i].words)) &&
                (missing[i].only_inline ? !in_module : !find_row(spelling, &match)))
                return missing[i].feature;
    return NULL;
}

static bool some_row_offers(PtxText opcode, PtxText word) {
    for (const PtxRow *row = ptx_rows; row < ptx_rows + ROW_COUNT; row++)
        if (is_among(opcode, ptx_text(row->opcodes)) &&
            (find_group(row->modifiers, word, 0) >= 0 || find_group(row->types, word, 0) >= 0))
            return true;
    return false;
}

static char *explain_mismatch(const char *spelling) {
    PtxText words = ptx_text(spelling), opcode = {0};
    ptx_list_next(&words, '.', &opcode);
    if (!ptx_opcode_is_known(opcode))
        return format_text("the PTX instruction %s", spelling);
    for (PtxText word; ptx_list_next(&words, '.', &word);)
        if (!some_row_offers(opcode, word))
            return format_text("the %s .%.*s in the PTX instruction %s",
                               ptx_type_find(word) ? "type" : "modifier", PTX_QUOTE(word),
                               spelling);
    return format_text("this combination of modifiers and types in the PTX instruction %s",
                       spelling);
}

PtxMatch ptx_match(const char *spelling, bool in_module) {
    const char *feature = ptx_missing_feature(spelling, in_module);
    if (feature)
        return (PtxMatch){.error = format_text("%s: the PTX instruction %s", feature, spelling)};
    PtxMatch match;
    return find_row(spelling, &match) ? match : (PtxMatch){.error = explain_mismatch(spelling)};
}
