#include "check/report/sarif.h"

#include "base/remark.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

// In a message, SARIF takes {0} for a placeholder and [a](b) for a link.
static void write_string(FILE *stream, const char *text, bool is_message) {
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = utf8_character_length(at);
        if (!length)
            fputs("\\ufffd", stream);
        else if (*at == '"' || *at == '\\')
            fprintf(stream, "\\%c", *at);
        else if (*at < ' ')
            fprintf(stream, "\\u%04x", *at);
        else if (is_message && (*at == '{' || *at == '}'))
            fprintf(stream, "%c%c", *at, *at);
        else if (is_message && *at == ']' && at[1] == '(')
            fputs("] ", stream);
        else
            fwrite(at, 1, (size_t)length, stream);
        at += length ? length : 1;
    }
    fputc('"', stream);
}

static void write_message(FILE *stream, const char *name, const char *text) {
    fprintf(stream, "\"%s\": {\"text\": ", name);
    write_string(stream, text, true);
    fputc('}', stream);
}

// Leaves the string open.
static void begin_uri(FILE *stream, const char *path) {
    static const char unreserved[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    fprintf(stream, "\"uri\": \"%s", *path == '/' || !*path ? "file://" : "");
    for (; *path; path++)
        fprintf(stream, strchr(unreserved, *path) ? "%c" : "%%%02X", (unsigned char)*path);
}

static void write_place(FILE *stream, const CusimSite *site, const SarifPaths *paths) {
    char buffer[PATH_MAX];
    const char *path = sarif_paths_name(paths, site->file, buffer);
    fputs("\"physicalLocation\": {\"artifactLocation\": {", stream);
    begin_uri(stream, path);
    fputs(*path == '/' ? "\"}" : "\", \"uriBaseId\": \"SRCROOT\"}", stream);
    fprintf(stream, ", \"region\": {\"startLine\": %u", site->line ? site->line : 1);
    if (site->line && site->column)
        fprintf(stream, ", \"startColumn\": %u", remark_column_in_characters(site));
    fputs("}}", stream);
}

// GitHub refuses a whole log for one location that has no file.
static CusimSite place_of(const Finding *finding, const SarifPaths *paths) {
    for (unsigned i = 0; i < finding->remark_count; i++)
        if (finding->remarks[i].site.file)
            return finding->remarks[i].site;
    return (CusimSite){.file = paths->program};
}

static void write_location(FILE *stream, const CusimSite *site, const char *kernel,
                           const SarifPaths *paths) {
    fputs(",\n   \"locations\": [{", stream);
    write_place(stream, site, paths);
    if (kernel) {
        fputs(", \"logicalLocations\": [{\"kind\": \"function\", \"name\": ", stream);
        write_string(stream, kernel, false);
        fputs("}]", stream);
    }
    fputs("}]", stream);
}

static void write_result(FILE *stream, const Tally *tally, const SarifPaths *paths) {
    const Finding *finding = tally->finding;
    fprintf(stream,
            "\n  {\"ruleId\": \"%s\", \"level\": \"%s\", \"occurrenceCount\": %" PRIu64 ",\n   ",
            kind_rows[finding->kind].name,
            finding->severity == SEVERITY_ERROR ? "error" : "warning", tally->count);
    write_message(stream, "message", finding->remarks[0].text);
    CusimSite place = place_of(finding, paths);
    write_location(stream, &place, finding->kernel, paths);
    fputs(",\n   \"relatedLocations\": [", stream);
    for (unsigned i = 1; i < finding->remark_count; i++) {
        const Remark *note = &finding->remarks[i];
        fprintf(stream, "%s\n    {\"id\": %u, ", i > 1 ? "," : "", i);
        write_message(stream, "message", note->text);
        fputs(", ", stream);
        write_place(stream, note->site.file ? &note->site : &place, paths);
        fputc('}', stream);
    }
    fputs("]}", stream);
}

static void write_tool(FILE *stream) {
    fputs(" \"tool\": {\"driver\": {\"name\": \"cusim\", \"version\": \"" CUSIM_VERSION
          "\", \"rules\": [",
          stream);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        fprintf(stream, "%s\n  {\"id\": \"%s\", ", i ? "," : "", kind_rows[i].name);
        write_message(stream, "shortDescription", kind_rows[i].description);
        fputc('}', stream);
    }
    fputs("]}},\n", stream);
}

void sarif_write(FILE *stream, const Tally *tallies, const SarifPaths *paths, const char *id,
                 RunState state) {
    fputs("{\"$schema\": \"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
          "sarif-schema-2.1.0.json\",\n\"version\": \"2.1.0\", \"runs\": [{\n",
          stream);
    write_tool(stream);
    fputs(" \"automationDetails\": {\"id\": ", stream);
    write_string(stream, id, false);
    fputs("},\n", stream);
    if (state != RUN_UNFINISHED)
        fprintf(stream, " \"invocations\": [{\"executionSuccessful\": %s}],\n",
                state == RUN_FINISHED ? "true" : "false");
    fputs(" \"columnKind\": \"unicodeCodePoints\",\n \"originalUriBaseIds\": {\"SRCROOT\": {",
          stream);
    begin_uri(stream, paths->root);
    fputs("/\"}},\n \"results\": [", stream);
    for (const Tally *tally = tallies; tally; tally = tally->next) {
        write_result(stream, tally, paths);
        if (tally->next)
            fputc(',', stream);
    }
    fputs("]}]}\n", stream);
}
