#include "check/screen/screen.h"

#include "abi/shared_layout.h"
#include "check/promises/escapes.h"
#include "check/race/host_accesses.h"
#include "check/race/transfers.h"
#include "check/report/findings.h"
#include "check/screen/promises.h"
#include "check/screen/solitude.h"
#include "check/screen/trial.h"
#include "sim/host/launch.h"
#include "sim/kernel/running.h"
#include "sim/loops/engine_loops.h"

#include <stdlib.h>

// Shared variables beyond this many have their lessons in common.
enum { SHARED_LESSONS = 64 };

// What the screen has learnt of a kernel.
typedef struct Lessons {
    unsigned doubts;
    uint64_t launches_to_skip;
    uint64_t bit;           // its own in Shadow.stamped_by
    bool stamps_all_global; // it touches too many objects to learn of each
    struct {
        bool stamps_always;
        uint8_t halvings; // of the granule
    } shared[SHARED_LESSONS];
} Lessons;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t number;
    Launch launch;
    Lessons *lessons;
    Worker *workers;
    uint32_t worker_count;
    Shadow *shadows;
    bool has_learnt;
    Backtrace doubt; // the first, under --verbose
} trial;

// ---- For the workers ----

static View *add_view(View **list, uint64_t tags, View view) {
    View *added = report_unless_allocated(malloc(sizeof *added));
    *added = view;
    added->touched[0] = added->touched[1] = EMPTY_EXTENT;
    added->key = view.start | tags;
    added->key_mask = ~(CUSIM_BASE_INEXACT | (view.shadow ? 0 : CUSIM_BASE_SHARED));
    added->next = *list;
    return *list = added;
}

static void add_shared_view(Worker *worker, uint32_t number, size_t offset, size_t size) {
    number %= SHARED_LESSONS;
    unsigned shift = WORD_SHIFT - trial.lessons->shared[number].halvings;
    add_view(&worker->shared_views, 0,
             (View){.start = (uintptr_t)worker->desk->shared + offset,
                    .size = size,
                    .shift = shift,
                    .stamps = report_unless_allocated(calloc((size >> shift) + 1, sizeof(Stamp))),
                    .number = number,
                    .stamps_always = trial.lessons->shared[number].stamps_always});
}

static IdRange share_of_ids(uint32_t part, uint32_t parts) {
    uint32_t size = UINT32_MAX / STAMP_ID / parts * STAMP_ID, start = part * size + STAMP_ID;
    return (IdRange){.ids = {.end = (part + 1) * size}, .start = start, .next = start};
}

static uint32_t stride_for(uint32_t threads) {
    uint32_t stride = WARP_SIZE;
    while (stride < threads)
        stride *= 2;
    return stride * STAMP_ID;
}

Worker *trial_join(CusimGangDesk *desk) {
    static View nothing;
    const Launch *launch = &trial.launch;
    Worker *worker = report_unless_allocated(malloc(sizeof *worker));
    pthread_mutex_lock(&lock);
    *worker = (Worker){.desk = desk,
                       .attention = &launch->attention,
                       .is_alone = launch->runner_count == 1,
                       .loops = lane_loops_choose(),
                       .threads = launch->block_threads,
                       .stride = stride_for(launch->block_threads),
                       .turns = launch->trial_atomic ? turns_create() : NULL,
                       .global = share_of_ids(trial.worker_count++, launch->runner_count),
                       .shared = share_of_ids(0, 1),
                       .next = trial.workers};
    trial.workers = worker;
    for (size_t i = 0; i < CUSIM_GANG_WINDOWS; i++)
        worker->by_slot[i] = &nothing;
    add_shared_view(worker, 0, launch->dynamic_offset, launch->dynamic_shared);
    SharedLayout layout = {.has_gaps = true};
    for (uint32_t i = 0; i < launch->kernel->shared_count; i++) {
        const CusimSharedSite *site = launch->kernel->shared[i];
        add_shared_view(worker, i + 1,
                        shared_layout_add(&layout, site->size, site->alignment).offset, site->size);
    }
    pthread_mutex_unlock(&lock);
    return desk->note = worker;
}

// The caller holds the lock.
static _Noreturn void try_again(Worker *worker) {
    trial.has_learnt = true;
    pthread_mutex_unlock(&lock);
    cusim_abi_gang_give_up(worker->desk);
}

// Another process may touch exported memory at any time, and the host may poll its own.
static bool can_screen(const Object *object, uintptr_t base) {
    return object && object_holds(object, base, 1) && !object->claim_count &&
           !host_accesses_may_race(object, false) &&
           (object->memory == MEMORY_MANAGED || object->memory == MEMORY_MANAGED_VARIABLE ||
            (!object->always_defined &&
             (object->memory == MEMORY_DEVICE || object->memory == MEMORY_VARIABLE)));
}

static Shadow *enter_object(Object *object, uint64_t tags) {
    Shadow *shadow = shadow_of(object);
    if (shadow->trial == trial.number)
        return shadow;
    if (!object->starts_defined)
        object_make_taints(object);
    shadow->trial = trial.number;
    shadow->shift = shadow->wanted_shift;
    shadow->is_written = shadow->is_read_unstamped = shadow->has_several_tags = false;
    shadow->tags = tags;
    shadow->read = shadow->written = EMPTY_EXTENT;
    shadow->next = trial.shadows;
    return trial.shadows = shadow;
}

static int compare_views(const void *left, const void *right) {
    const View *a = left, *b = right;
    return a->key + a->size <= b->key ? -1 : a->key >= b->key + b->size;
}

View *trial_find_view(Worker *worker, uint64_t base, bool writes) {
    for (View *view = worker->shared_views; view; view = view->next)
        if (holds_base(view, base))
            return view;
    base &= ~CUSIM_BASE_INEXACT;
    View **known = tfind(&(View){.key = base, .size = 1}, &worker->by_address, compare_views);
    if (known)
        return *known;
    uint64_t tags = base & ~CUSIM_BASE_ADDRESS;
    Object *object = objects_find(base - tags);
    if (!can_screen(object, base - tags) || !promises_allow(object, tags))
        cusim_abi_gang_give_up(worker->desk);

    pthread_mutex_lock(&lock);
    Shadow *shadow = enter_object(object, tags);
    shadow->has_several_tags |= tags != shadow->tags;
    bool stamps = writes || shadow->is_written || (shadow->stamped_by & trial.lessons->bit) ||
                  (trial.lessons->stamps_all_global && !object->read_only);
    shadow->is_read_unstamped |= !stamps;
    pthread_mutex_unlock(&lock);
    View *view = add_view(&worker->global_views, tags,
                          (View){.start = object->base,
                                 .size = object_extent(object),
                                 .free_kind = stamps ? 0 : SCREEN_READ,
                                 .shift = shadow->shift,
                                 .stamps = shadow->stamps,
                                 .shadow = shadow});
    report_unless_allocated(tsearch(view, &worker->by_address, compare_views));
    return view;
}

void trial_begin_writing(Worker *worker, View *view) {
    Shadow *shadow = view->shadow;
    if (shadow->object->read_only || host_accesses_may_race(shadow->object, true))
        cusim_abi_gang_give_up(worker->desk);
    pthread_mutex_lock(&lock);
    if (shadow->is_read_unstamped) {
        shadow->stamped_by |= trial.lessons->bit;
        try_again(worker);
    }
    shadow->is_written = view->may_write = true;
    pthread_mutex_unlock(&lock);
}

void trial_need_stamps(Worker *worker, View *shared) {
    pthread_mutex_lock(&lock);
    trial.lessons->shared[shared->number].stamps_always = true;
    try_again(worker);
}

void trial_need_granule(Worker *worker, View *view, unsigned shift) {
    pthread_mutex_lock(&lock);
    if (view->shadow && shift < view->shadow->wanted_shift)
        view->shadow->wanted_shift = shift;
    if (!view->shadow && WORD_SHIFT - shift > trial.lessons->shared[view->number].halvings)
        trial.lessons->shared[view->number].halvings = (uint8_t)(WORD_SHIFT - shift);
    try_again(worker);
}

// ---- Trials ----

static void add_up_extents(void) {
    for (const Worker *worker = trial.workers; worker; worker = worker->next) {
        for (const View *view = worker->global_views; view; view = view->next) {
            extent_add(&view->shadow->read, view->touched[0]);
            extent_add(&view->shadow->written, view->touched[1]);
        }
    }
}

static void dismiss(Worker *worker) {
    tdestroy(worker->by_address, free);
    for (View *view = worker->shared_views, *next; view; view = next) {
        next = view->next;
        free(view->stamps);
        free(view);
    }
    turns_free(worker->turns);
    free(worker);
}

static void remember(const Shadow *shadow, Extent bytes, bool writes) {
    if (bytes.start < bytes.end)
        transfers_note_screened(shadow->object, shadow->object->base + bytes.start,
                                bytes.end - bytes.start, writes);
}

static void note_doubt(void) {
    pthread_mutex_lock(&lock);
    if (!trial.doubt.count)
        trial.doubt = backtrace_capture();
    pthread_mutex_unlock(&lock);
}

static bool run_trial(const Launch *launch, const CusimLoopsForm *form) {
    trial.number++;
    trial.launch = *launch;
    trial.launch.trial_form = form;
    trial.launch.seeded = form->flags & CUSIM_LOOPS_DEPENDS_ON_ORDER;
    trial.launch.trial_atomic = trial.launch.seeded ? turns_note_atomic : NULL;
    trial.launch.trial_doubt = device_options()->verbose ? note_doubt : NULL;
    trial.doubt.count = 0;
    trial.worker_count = 0;
    trial.shadows = NULL;
    trial.has_learnt = false;
    bool passed = launch_try(&trial.launch);
    add_up_extents();
    passed = passed && promises_are_kept(trial.workers) &&
             !promises_leave_shared_pointer(launch, trial.workers, trial.shadows);
    for (Worker *worker; (worker = trial.workers);) {
        trial.workers = worker->next;
        dismiss(worker);
    }
    for (Shadow *shadow = trial.shadows, *next; shadow; shadow = next) {
        next = shadow->next;
        (passed ? shadow_commit : shadow_undo)(shadow);
        if (passed) {
            remember(shadow, shadow->read, false);
            remember(shadow, shadow->written, true);
        } else if (!trial.has_learnt) {
            object_drop_screen(shadow->object); // to make room for the cells
        }
    }
    return passed;
}

static const char *find_obstacle(const Launch *launch, const ScreenForm *form, Lessons *lessons) {
    // A launch waits for the host for about as long as the one-thread checker would take.
    enum { NANOSECONDS_PER_INSTRUCTION = 4, LEAST_PATIENCE = 20000000, MOST_WORK = 2000000000 };
    const Options *options = device_options();
    if ((form->loops->flags & CUSIM_LOOPS_DEPENDS_ON_ORDER) && options->seed)
        return "the seed may change what it computes";
    if (escapes_outlive_blocks())
        return "a kernel has left a pointer to shared memory in global memory";
    const char *obstacle = loops_form_obstacle(launch, form->loops);
    if (obstacle)
        return obstacle;
    bool is_forced = options->engine == ENGINE_LOOPS;
    if (lessons->launches_to_skip && !is_forced) {
        lessons->launches_to_skip--;
        return "the screen has had doubts of it before";
    }
    double work = is_forced || form->work > MOST_WORK ? MOST_WORK : form->work;
    return solitude_await(LEAST_PATIENCE + NANOSECONDS_PER_INSTRUCTION * (uint64_t)work);
}

static bool run_trials(const Launch *launch, const CusimLoopsForm *form, Lessons *lessons) {
    enum { FEW_TRIALS = 8, MOST_TRIALS = 64 };
    trial.lessons = lessons;
    for (unsigned count = 1; !run_trial(launch, form); count++) {
        if (!trial.has_learnt || count == MOST_TRIALS)
            return false;
        lessons->stamps_all_global |= count == FEW_TRIALS;
    }
    return true;
}

static Lessons *lessons_of(ScreenForm *form) {
    static unsigned kernels;
    if (!form->note) {
        Lessons *lessons = form->note = report_unless_allocated(calloc(1, sizeof *lessons));
        lessons->bit = (uint64_t)1 << kernels++ % 64;
    }
    return form->note;
}

bool screen_pass(const Launch *launch, ScreenForm *form) {
    enum { MOST_DOUBTS = 20 };
    Lessons *lessons = lessons_of(form);
    const char *obstacle = find_obstacle(launch, form, lessons);
    char doubt[REMARK_TEXT_SIZE];
    if (!obstacle && !run_trials(launch, form->loops, lessons)) {
        // So that a kernel with a bug is not checked twice over.
        lessons->launches_to_skip = ((uint64_t)1 << 2 * lessons->doubts) - 1;
        lessons->doubts += lessons->doubts < MOST_DOUBTS;
        const CusimSite *site = trial.doubt.count ? backtrace_site(&trial.doubt) : NULL;
        if (site)
            snprintf(doubt, sizeof doubt, "the screen has doubts at %s:%u", site->file, site->line);
        obstacle = site ? doubt : "the screen has doubts";
    }
    if (device_options()->verbose) {
        char description[REMARK_TEXT_SIZE];
        running_describe(launch, description, sizeof description);
        if (obstacle)
            report_message("%s is checked a thread at a time, because %s", description, obstacle);
        else
            report_message("%s passes the screen, with %u worker%s", description,
                           trial.launch.runner_count, trial.launch.runner_count == 1 ? "" : "s");
    }
    if (obstacle)
        return false;
    findings_note_launch(launch->kernel->site.name);
    return true;
}
