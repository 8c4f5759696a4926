#include "check/promises/cached.h"

#include "check/race/race_report.h"
#include "sim/report/symbolize.h"

// CUB and Thrust load so even where they work in place, and know that to be safe.
static bool is_programs_own(const CusimSite *site) {
    return !site->file || !symbolize_is_system_header(site->file);
}

static bool judge_record(const Record *record, uintptr_t byte, void *context) {
    const Attempt *attempt = context;
    const CheckedBlock *block = checked_block(attempt->thread);
    uint32_t rank = record_rank_at(*record, byte % WORD_SIZE);
    bool writes = touch_writes(attempt->touch);
    if (!(writes ? race_flags_of(record) & CUSIM_ACCESS_CACHED
                 : touch_writes(record_touch(*record))) ||
        record_block(*record) - block->launch->first_id >= block->launch->block_count ||
        order_of(block, rank_of(attempt->thread), record_block(*record), rank,
                 record_time(*record)) == ORDER_NONE)
        return true;
    if (!writes || is_programs_own(race_site_of(record)))
        race_report(attempt, writes ? CONFLICT_AFTER_CACHED : CONFLICT_CACHED, record, rank, byte);
    return false;
}

void cached_check(const Attempt *attempt) {
    const CheckedLaunch *launch = checked_block(attempt->thread)->launch;
    if (!attempt->object->cells || !launch->watches_races)
        return;
    attempt->object->promised_in = launch->first_id;
    race_visit(attempt->object, attempt->address, attempt->size, judge_record, (void *)attempt);
}
