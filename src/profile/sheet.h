// Writes this process's sheet; see abi/sheet_format.h. The caller holds the profiler's lock.
#ifndef CUSIM_PROFILE_SHEET_H
#define CUSIM_PROFILE_SHEET_H

#include "abi/sheet_format.h"

#include <stddef.h>

// A zeroed record, which stays in place for good. No other may be begun until it has been ended.
void *sheet_begin(RecordKind kind, size_t size);
// Returns its offset.
uint64_t sheet_end(RecordHead *record);

// Writes the texts that it needs.
SheetPlace sheet_place(const CusimSite *site);

#endif
