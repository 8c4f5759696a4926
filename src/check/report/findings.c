#include "check/report/findings.h"

#include "base/hash.h"
#include "check/report/filter.h"
#include "check/report/sarif_file.h"
#include "check/report/summary.h"
#include "sim/device/device.h"
#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096 };

// What alike findings share. Its tally has no finding until one is added, or once it is withdrawn.
typedef struct PendingFinding {
    Tally tally;
    uint64_t pending_count; // since the last flush
    struct PendingFinding *next_pending;
    const struct Sighting *first;
} PendingFinding;

// One key, with what the options make of it. They may treat one place differently in two kernels.
typedef struct Sighting {
    struct Sighting *next;
    Kind kind;
    const char *kernel;
    Severity severity;
    CusimSite site, second;
    const char *text;       // tells apart findings that have neither a place nor a kernel
    PendingFinding *record; // null if it is ruled out
} Sighting;

typedef struct Withdrawal {
    struct Withdrawal *next;
    Kind kind;
    CusimSite site;
    bool is_past; // its launch has ended
} Withdrawal;

// Recursive, because running out of memory under it leads to findings_finish.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool started, finished;
static Sighting *sightings[BUCKETS];
static PendingFinding *pending, **pending_end = &pending;
static Withdrawal *withdrawals;
static Tally *tallies, **tallies_end = &tallies;
// Each severity has the limit to itself, so that warnings cannot hide why a run failed.
static unsigned print_limit, printed[SEVERITY_WARNING + 1];

__attribute__((noinline)) void cusim_debug_finding(const Finding *finding) {
    __asm__ volatile("" : : "r"(finding) : "memory");
}

static void enter(void) {
    pthread_mutex_lock(&lock);
    if (started)
        return;
    started = true;
    Options options;
    device_read_options(&options);
    print_limit = options.max_findings;
    filter_start(&options);
    summary_start(&options);
    if (options.sarif)
        sarif_file_start(options.sarif, summary_command());
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
}

// Before main, so that a bad option is refused at once and paths mean what the user meant.
__attribute__((constructor)) static void start_early(void) {
    Options options;
    options_read(&options);
    if (options.check) {
        enter();
        leave();
    }
}

// Texts are copied because they may belong to a library that is unloaded before the end.
static const char *copy_text(const char *text) {
    return text ? report_unless_allocated(strdup(text)) : NULL;
}

static CusimSite copy_site(const CusimSite *site) {
    return (CusimSite){copy_text(site->file), NULL, site->line, site->column};
}

static Finding *copy_finding(const Finding *finding) {
    Finding *copy = report_unless_allocated(malloc(sizeof *copy));
    *copy = *finding;
    copy->kernel = copy_text(finding->kernel);
    for (unsigned i = 0; i < copy->remark_count; i++)
        copy->remarks[i].site = copy_site(&finding->remarks[i].site);
    return copy;
}

static void free_finding(Finding *copy) {
    for (unsigned i = 0; i < copy->remark_count; i++)
        free((char *)copy->remarks[i].site.file);
    free((char *)copy->kernel);
    free(copy);
}

static bool is_same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool is_same_site(const CusimSite *a, const CusimSite *b) {
    return a->line == b->line && a->column == b->column && is_same_text(a->file, b->file);
}

// A race is the same race whichever of its sides came first.
static bool is_alike(const Sighting *old, FindingKey key, const char *text) {
    return old->severity == key.severity &&
           ((is_same_site(&old->site, key.site) && is_same_site(&old->second, key.second)) ||
            (is_same_site(&old->site, key.second) && is_same_site(&old->second, key.site))) &&
           old->kind == key.kind && is_same_text(old->text, text);
}

static FindingKey with_both_sites(FindingKey key) {
    static const CusimSite nowhere;
    if (current_thread)
        key.site = running_place(launch_of(current_thread), key.site);
    key.site = key.site ? key.site : &nowhere;
    key.second = key.second ? key.second : &nowhere;
    return key;
}

static Sighting **bucket_of(FindingKey key) {
    uint64_t hash =
        hash_word(key.site->line + key.second->line, 0) + key.site->column + key.second->column;
    return &sightings[hash % BUCKETS];
}

static const Finding *find_added(FindingKey key, const char *text) {
    for (const Sighting *old = *bucket_of(key); old; old = old->next)
        if (old->record && is_alike(old, key, text))
            return old->record->tally.finding;
    return NULL;
}

// Null if the options rule it out.
static PendingFinding *record_of(FindingKey key, const char *text) {
    Sighting **bucket = bucket_of(key);
    PendingFinding *record = NULL;
    for (const Sighting *old = *bucket; old; old = old->next) {
        if (!is_alike(old, key, text))
            continue;
        if (is_same_text(old->kernel, key.kernel))
            return old->record;
        record = record ? record : old->record;
    }
    if (filter_rules_out(key))
        record = NULL;
    else if (!record)
        record = report_unless_allocated(calloc(1, sizeof *record));
    Sighting *added = report_unless_allocated(malloc(sizeof *added));
    *added = (Sighting){.next = *bucket,
                        .kind = key.kind,
                        .kernel = copy_text(key.kernel),
                        .severity = key.severity,
                        .site = copy_site(key.site),
                        .second = copy_site(key.second),
                        .text = copy_text(text),
                        .record = record};
    *bucket = added;
    if (record)
        record->first = record->first ?: added;
    return record;
}

static Withdrawal *find_withdrawal(Kind kind, const CusimSite *site) {
    Withdrawal *each = withdrawals;
    while (each && !(is_same_site(&each->site, site) && each->kind == kind))
        each = each->next;
    return each;
}

static bool is_withdrawn(Kind kind, const CusimSite *site) {
    const Withdrawal *found = find_withdrawal(kind, site);
    return found && !found->is_past;
}

static void count(PendingFinding *record) {
    if (record->pending_count++)
        return;
    record->next_pending = NULL;
    *pending_end = record;
    pending_end = &record->next_pending;
}

// Returns the record that needs this finding built, or null if nothing more need be done.
static PendingFinding *count_or_want(FindingKey key, const char *text) {
    key = with_both_sites(key);
    PendingFinding *record = is_withdrawn(key.kind, key.site) ? NULL : record_of(key, text);
    if (!record || !record->tally.finding)
        return record;
    count(record);
    return NULL;
}

bool findings_count_again(FindingKey key) {
    enter();
    bool known = !count_or_want(key, NULL);
    leave();
    return known;
}

bool findings_count_known(Kind kind, const CusimSite *site) {
    const char *kernel = current_thread ? launch_of(current_thread)->kernel->site.name : NULL;
    return findings_count_again((FindingKey){kind, SEVERITY_ERROR, site, NULL, kernel}) ||
           findings_count_again((FindingKey){kind, SEVERITY_WARNING, site, NULL, kernel});
}

void findings_add(const Finding *finding, const CusimSite *second) {
    const Remark *first = &finding->remarks[0];
    FindingKey key = {finding->kind, finding->severity, &first->site, second, finding->kernel};
    bool at_once = device_is_under_debugger();
    enter();
    PendingFinding *record =
        count_or_want(key, first->site.file || finding->kernel ? NULL : first->text);
    if (record) {
        record->tally.finding = copy_finding(finding);
        count(record);
        if (at_once)
            findings_flush();
    }
    leave();
    if (record)
        cusim_debug_finding(finding);
}

const Finding *findings_find(FindingKey key) {
    enter();
    const Finding *found = find_added(with_both_sites(key), NULL);
    leave();
    return found;
}

void findings_withdraw(Kind kind, const CusimSite *site) {
    enter();
    Withdrawal *found = site ? find_withdrawal(kind, site) : NULL;
    if (found) {
        found->is_past = false;
    } else if (site) {
        Withdrawal *added = report_unless_allocated(malloc(sizeof *added));
        *added = (Withdrawal){withdrawals, kind, copy_site(site), false};
        withdrawals = added;
    }
    leave();
}

bool findings_were_withdrawn(Kind kind, const CusimSite *site) {
    enter();
    bool found = find_withdrawal(kind, site);
    leave();
    return found;
}

void findings_note_launch(const char *kernel) {
    enter();
    filter_note_launch(kernel);
    leave();
}

static void print_with_count(const Tally *tally) {
    Finding finding = *tally->finding;
    if (tally->count > 1) {
        bool after_launch = finding.kernel && finding.remark_count > 1;
        if (!after_launch)
            finding_add(&finding, NULL, "%s", "");
        char *text = finding.remarks[finding.remark_count - 1].text;
        size_t length = strlen(text);
        snprintf(text + length, REMARK_TEXT_SIZE - length, "%s%" PRIu64 " more like this",
                 length ? "; " : "", tally->count - 1);
    }
    finding_print(&finding);
}

static void publish(Tally *tally) {
    Severity severity = tally->finding->severity;
    *tallies_end = tally;
    tallies_end = &tally->next;
    if (severity == SEVERITY_ERROR)
        report_note_error();
    tally->printed = printed[severity] < print_limit;
    if (tally->printed) {
        printed[severity]++;
        print_with_count(tally);
    }
}

static bool is_outdone(const Sighting *key) {
    return key->severity == SEVERITY_WARNING &&
           find_added((FindingKey){key->kind, SEVERITY_ERROR, &key->site, &key->second, NULL},
                      key->text);
}

// Says whether it printed.
static bool settle(PendingFinding *record) {
    Tally *tally = &record->tally;
    bool is_new = !tally->count;
    if (!is_withdrawn(tally->finding->kind, &tally->finding->remarks[0].site) &&
        !is_outdone(record->first))
        tally->count += record->pending_count;
    record->pending_count = 0;
    if (!tally->count) {
        free_finding(tally->finding);
        tally->finding = NULL;
    } else if (is_new) {
        publish(tally);
    }
    return is_new && tally->printed;
}

void findings_flush(void) {
    enter();
    bool said_more = false;
    for (PendingFinding *record = pending; record; record = record->next_pending)
        said_more |= settle(record);
    pending = NULL;
    pending_end = &pending;
    for (Withdrawal *each = withdrawals; each; each = each->next)
        each->is_past = true;
    if (said_more && !finished)
        sarif_file_update(tallies, RUN_UNFINISHED);
    leave();
}

void findings_finish(void) {
    enter();
    if (!finished) {
        finished = true;
        findings_flush();
        sarif_file_update(tallies, report_is_fatal() ? RUN_STOPPED : RUN_FINISHED);
        summary_print(tallies);
        filter_finish();
    }
    leave();
}
