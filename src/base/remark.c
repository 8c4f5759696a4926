#include "base/remark.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char bold[] = "\033[1m", green[] = "\033[1;32m", plain[] = "\033[0m";

const char *remark_path(const char *path) {
    char directory[PATH_MAX];
    size_t length = getcwd(directory, sizeof directory) ? strlen(directory) : 0;
    bool beneath = length && strncmp(path, directory, length) == 0 && path[length] == '/';
    return beneath ? path + length + 1 : path;
}

bool stream_is_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return !(terminal && strcmp(terminal, "dumb") == 0) && isatty(fileno(stream));
}

static void set_colour(FILE *stream, const char *colour) {
    const char *refusal = getenv("NO_COLOR");
    if (!(refusal && *refusal) && stream_is_terminal(stream))
        fputs(colour, stream);
}

void remark_print_text(FILE *stream, const char *text) {
    while (*text) {
        size_t length = 0;
        while ((unsigned char)text[length] >= ' ' && text[length] != 0x7f)
            length++;
        fwrite(text, 1, length, stream);
        text += length;
        if (*text)
            fprintf(stream, "\\x%02x", *text++);
    }
}

// "FILE:LINE:COLUMN: LABEL: "
static void print_heading(FILE *stream, const CusimSite *site, const char *colour,
                          const char *label) {
    set_colour(stream, bold);
    if (!site || !site->file) {
        fputs("cusim", stream);
    } else {
        remark_print_text(stream, remark_path(site->file));
        if (site->line)
            fprintf(stream, ":%u", site->line);
        if (site->line && site->column)
            fprintf(stream, ":%u", site->column);
    }
    fputs(": ", stream);
    set_colour(stream, colour);
    fprintf(stream, "%s: ", label);
    set_colour(stream, plain);
}

// As for the compilers, a line ends with LF, CR or both. False at the end of the file.
static bool skip_line(FILE *source) {
    int byte = 0;
    while (byte != '\n' && byte != '\r' && byte != EOF)
        byte = getc_unlocked(source);
    if (byte == '\r' && (byte = getc_unlocked(source)) != '\n' && byte != EOF)
        ungetc(byte, source);
    return byte != EOF;
}

// It may run on past a CR. The caller frees it. Null if the file is gone or shorter.
static char *read_source_line(const CusimSite *site) {
    FILE *source = site->file && site->line ? fopen(site->file, "re") : NULL;
    if (!source)
        return NULL;
    uint32_t line = 1;
    while (line < site->line && skip_line(source))
        line++;
    char *text = NULL;
    size_t capacity = 0;
    bool found = line == site->line && getline(&text, &capacity, source) >= 0;
    fclose(source);
    if (found)
        return text;
    free(text);
    return NULL;
}

static uint32_t count_characters(const char *text, size_t size) {
    uint32_t count = 0;
    for (size_t i = 0; i < size && text[i]; i++)
        count += ((unsigned char)text[i] & 0xc0) != 0x80; // UTF-8 continuations take no room
    return count;
}

uint32_t remark_column_in_characters(const CusimSite *site) {
    char *text = read_source_line(site);
    uint32_t column = text ? count_characters(text, site->column) : 0;
    free(text);
    return column ? column : site->column;
}

void remark_print_excerpt(FILE *stream, const CusimSite *site) {
    enum { LONGEST_EXCERPT = 240 };
    char *text = read_source_line(site);
    size_t length = text ? strcspn(text, "\r\n") : 0;
    if (length && length <= LONGEST_EXCERPT) {
        text[length] = '\0';
        for (size_t i = 0; i < length; i++)
            if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
                text[i] = ' '; // tabs, and anything that would steer a terminal
        fprintf(stream, "%5u | %s\n", site->line, text);
        if (site->column) {
            fputs("      | ", stream);
            set_colour(stream, green);
            fprintf(stream, "%*s", (int)count_characters(text, site->column), "^");
            set_colour(stream, plain);
            fputc('\n', stream);
        }
    }
    free(text);
}

void remark_print(FILE *stream, const CusimSite *site, RemarkLabel label, const char *kind,
                  const char *text) {
    static const char *const labels[] = {"error", "warning", "note"};
    static const char *const colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};
    print_heading(stream, site, colours[label], labels[label]);
    if (kind) {
        set_colour(stream, bold);
        fprintf(stream, "%s: ", kind);
    }
    remark_print_text(stream, text);
    if (kind)
        set_colour(stream, plain);
    fputc('\n', stream);
}
