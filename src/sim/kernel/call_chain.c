#include "sim/kernel/call_chain.h"

#include "sim/kernel/thread.h"
#include "sim/report/symbolize.h"

#include <execinfo.h>
#include <string.h>

enum { MAX_FRAMES = 128 };

typedef struct Call {
    const CusimSite *site;
    unsigned repeats; // by recursion
} Call;

typedef struct Chain {
    bool passed_own_line;
    unsigned count;
    Call calls[MAX_FRAMES];
} Chain;

// Debug information and site records may spell a directory differently.
static bool is_same_line(const CusimSite *a, const CusimSite *b) {
    return a->file && b->file && a->line == b->line &&
           strcmp(basename(a->file), basename(b->file)) == 0;
}

static bool names_line(const Finding *finding, const CusimSite *site) {
    for (unsigned i = 0; i < finding->remark_count; i++)
        if (is_same_line(&finding->remarks[i].site, site))
            return true;
    return false;
}

// What CUSIM_KERNEL defines to unpack the arguments of a kernel in C.
static bool is_entry(const SourceFrame *frame) {
    return strstr(frame->site.name, "cusim__enter_") != NULL;
}

static void take_frame(Chain *chain, const Finding *finding, const SourceFrame *frame) {
    if (frame->origin == ORIGIN_CUSIM_HEADER || is_entry(frame))
        return;
    // After a tail call, the innermost frame is already a caller's.
    bool is_own = !chain->passed_own_line && names_line(finding, &frame->site);
    chain->passed_own_line = true;
    if (is_own || !frame->site.line)
        return;
    if (chain->count && is_same_line(chain->calls[chain->count - 1].site, &frame->site))
        chain->calls[chain->count - 1].repeats++;
    else if (chain->count < MAX_FRAMES)
        chain->calls[chain->count++] = (Call){&frame->site, 0};
}

static void add_call(Finding *finding, const char *lead, Call call, unsigned omitted) {
    if (omitted)
        finding_add(finding, call.site, "%scalled from here, through %u more calls", lead, omitted);
    else
        finding_add(finding, call.site, "%scalled from here%s", lead,
                    call.repeats ? ", recursively" : "");
}

static void add_chain(Finding *finding, const char *lead, unsigned most,
                      void *const *return_addresses, int count) {
    Chain chain = {0};
    symbolize_ahead(return_addresses, count);
    for (int i = 0; i < count; i++)
        for (const SourceFrame *frame = symbolize_frames(return_addresses[i]); frame;
             frame = frame->inlined_into)
            take_frame(&chain, finding, frame);

    if (!chain.count || finding->remark_count + 2 > FINDING_MAX_REMARKS)
        return;
    unsigned room = FINDING_MAX_REMARKS - 1 - finding->remark_count;
    room = room < most ? room : most;
    unsigned shown = chain.count < room ? chain.count : room;
    for (unsigned i = 0; i + 1 < shown; i++)
        add_call(finding, lead, chain.calls[i], 0);
    add_call(finding, lead, chain.calls[chain.count - 1], chain.count - shown);
}

void call_chain_add(Finding *finding, void *const *return_addresses, int count) {
    add_chain(finding, "", FINDING_MAX_REMARKS, return_addresses, count);
}

void call_chain_add_other(Finding *finding, void *const *return_addresses, int count) {
    enum { MOST_NOTES = 3 };
    add_chain(finding, "that access was ", MOST_NOTES, return_addresses, count);
}

void call_chain_add_own(Finding *finding) {
    if (!current_thread)
        return;
    void *frames[MAX_FRAMES];
    call_chain_add(finding, frames, backtrace(frames, MAX_FRAMES));
}
