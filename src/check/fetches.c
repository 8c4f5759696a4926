// Each texel that has weight in a fetch is read as by a load. Besides, the object must not have
// been destroyed, and the launch must not have written the texel.
#include "check/fetches.h"

#include "check/race/race_report.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "check/validity/bits.h"
#include "check/validity/locate.h"
#include "sim/ops/fetch.h"

#include <stdlib.h>

typedef struct Destruction {
    uint64_t serial; // of the first task to be queued after it
    Backtrace trace;
} Destruction;

void fetches_note_destruction(void **note) {
    Destruction *destruction = report_unless_allocated(malloc(sizeof *destruction));
    *destruction = (Destruction){timeline_next_serial(), backtrace_capture()};
    __atomic_store_n(note, destruction, __ATOMIC_RELEASE);
}

// Work that was queued while the object was alive may still use it.
static void check_alive(const CusimSite *site, const Texture *texture) {
    const Thread *self = current_thread;
    const Destruction *destruction = __atomic_load_n(&texture->note, __ATOMIC_ACQUIRE);
    if (!destruction || checked_block(self)->launch->task->moment.serial < destruction->serial ||
        describe_is_repeat(self, KIND_USE_AFTER_FREE, site))
        return;
    Finding finding = {.kind = KIND_USE_AFTER_FREE};
    finding_add(&finding, site, "%s calls %s with a %s object that has been destroyed",
                thread_name(self).text, site->name, texture->is_surface ? "surface" : "texture");
    finding_add(&finding, backtrace_site(&destruction->trace), "destroyed here");
    describe_submit_in_kernel(self, &finding, NULL);
}

void cusim_check_surface(const CusimSite *site, uint64_t handle) {
    check_alive(site, fetch_require(site, handle, CUSIM_FETCH_SURFACE));
}

// The fetch that is being made. Checked threads take turns, and none waits within a fetch.
static struct {
    CusimAccess *access;
    const Texture *texture;
    Object *object;
    bool is_stale;
    uint32_t taints[4];
} fetch;

static bool judge_record(const Record *record, uintptr_t byte, void *unused) {
    (void)unused;
    const Thread *self = current_thread;
    const CheckedLaunch *launch = checked_block(self)->launch;
    if (!touch_writes(record_touch(*record)) ||
        record_block(*record) - launch->first_id >= launch->block_count)
        return true;
    fetch.is_stale = true;
    const CusimSite *site = &fetch.access->site, *write = race_site_of(record);
    if (findings_count_again(
            (FindingKey){KIND_STALE_FETCH, SEVERITY_ERROR, site, write, launch->kernel->site.name}))
        return false;
    Subject subject = subject_of(fetch.object, fetch.access, byte, fetch.access->size);
    Finding finding = {.kind = KIND_STALE_FETCH};
    finding_add(&finding, site, "texture fetch of %s by %s", describe_subject(&subject).text,
                thread_name(self).text);
    finding_add(
        &finding, write,
        "written by %s in the same launch; nothing makes the texture cache see that",
        state_thread_name(launch, record_block(*record), record_rank_at(*record, byte % WORD_SIZE))
            .text);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(self, &finding, write);
    return false;
}

static uint32_t read_channel(TexelReader *reader, char *address, unsigned size, unsigned element) {
    (void)reader;
    CusimAccess *access = fetch.access;
    uint64_t base = (uintptr_t)fetch.texture->texels.start;
    access->size = size;
    access->flags = fetch.texture->texels.format.channels == 1 ? CUSIM_ACCESS_INDEXED : 0;
    fetch.object = locate(current_thread, access, base, (uintptr_t)address, size, false);
    if (!fetch.object)
        return 0;
    fetch.is_stale = false;
    if (fetch.object->cells && checked_block(current_thread)->launch->watches_races)
        race_visit(fetch.object, (uintptr_t)address, size, judge_record, NULL);
    if (fetch.is_stale) // so that it is not also called a race
        access->flags |= CUSIM_ACCESS_DISCARDED;
    CusimLoaded loaded = cusim_check_load(access, base, address);
    loaded.taint = taint_without_marks(loaded.taint);
    if (loaded.taint)
        fetch.taints[element] =
            (uint32_t)CUSIM_EACH_BYTE(loaded.taint >> (__builtin_ctzll(loaded.taint) & ~7) & 0xff);
    return (uint32_t)loaded.value;
}

CusimTexel cusim_check_fetch(CusimAccess *access, const CusimSite *site, uint32_t how,
                             uint64_t handle, uint32_t x, uint32_t y, uint32_t z, uint32_t layer,
                             uint32_t level, uint32_t offsets) {
    const Texture *texture = fetch_require(site, handle, how);
    check_alive(site, texture);
    fetch = (__typeof__(fetch)){.access = access, .texture = texture};
    uint32_t elements[4];
    sampler_fetch(texture, how, (uint32_t[]){x, y, z, layer, level, offsets},
                  &(TexelReader){read_channel}, elements);
    bool computes = texture->texels.format.is_normalized ||
                    (sampler_blends(texture) && !(how & (CUSIM_FETCH_WHOLE | CUSIM_FETCH_GATHER)));
    for (unsigned i = 0; i < 4 && computes; i++)
        fetch.taints[i] |= fetch.taints[i] ? (uint32_t)CUSIM_EACH_BYTE(CUSIM_TAINT_COMPUTED) : 0;
    return texel_of(elements);
}

CusimTexel cusim_check_fetched_taint(void) {
    return texel_of(fetch.taints);
}
