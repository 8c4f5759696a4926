#include "profile/sheet.h"

#include "base/hash.h"
#include "base/pages.h"
#include "sim/device/device.h"
#include "sim/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The rest of the latest mapping, and where that is in the file.
static char *next;
static size_t room, offset, begun_size;

// No descriptor is kept, since the program might close it.
static int open_sheet(void) {
    static char path[PATH_MAX];
    if (*path)
        return open(path, O_RDWR | O_CLOEXEC);
    snprintf(path, sizeof path, "%s/XXXXXX", device_options()->profile);
    return mkostemp(path, O_CLOEXEC);
}

static void extend(size_t size) {
    offset += room;
    room = round_up(size, SHEET_CHUNK);
    int file = open_sheet();
    int error = file < 0 ? errno : posix_fallocate(file, (off_t)offset, (off_t)room);
    next = error ? NULL : mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    if (error || next == MAP_FAILED)
        report_fatal(EXIT_UNSUPPORTED, "cannot keep the profile's counts in %s: %s",
                     device_options()->profile, strerror(error ? error : errno));
    close(file);
}

void *sheet_begin(RecordKind kind, size_t size) {
    begun_size = round_up(size, SHEET_ALIGNMENT);
    if (begun_size > room)
        extend(begun_size);
    ((RecordHead *)next)->kind = kind;
    return next;
}

uint64_t sheet_end(RecordHead *record) {
    __atomic_store_n(&record->size, (uint32_t)begun_size, __ATOMIC_RELEASE);
    next += begun_size;
    room -= begun_size;
    offset += begun_size;
    return offset - begun_size;
}

// Most are the names of a few files.
static uint64_t write_text(const char *text) {
    static struct {
        const TextRecord *record;
        uint64_t offset;
    } recent[64];
    size_t size = strlen(text) + 1;
    __auto_type known = &recent[hash_bytes(0, text, size) % (sizeof recent / sizeof *recent)];
    if (!known->record || strcmp(known->record->text, text) != 0) {
        TextRecord *record = sheet_begin(RECORD_TEXT, sizeof *record + size);
        memcpy(record->text, text, size);
        known->record = record;
        known->offset = sheet_end(&record->head);
    }
    return known->offset;
}

SheetPlace sheet_place(const CusimSite *site) {
    if (!next)
        write_text(""); // at offset 0
    return (SheetPlace){site->file ? write_text(site->file) : 0,
                        site->name ? write_text(site->name) : 0, site->line, site->column};
}
