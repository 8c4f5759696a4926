#include "sim/watch/stack_sample.h"

#include "base/clock.h"
#include "base/procfs.h"
#include "sim/kernel/call_chain.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/thread.h"
#include "sim/loops/crew.h"
#include "sim/report/symbolize.h"

#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_SIGHTINGS = 4,
    // A pass over the pthreads can catch them all between two CUDA threads.
    MAX_PASSES = 16,
    PATIENCE_SECONDS = 5,
};

typedef struct Sample {
    Fault stack;
    bool has_block, has_thread;
    CusimDim3 block, thread;
    const CusimSite *latest_call; // into the simulator, or null
} Sample;

typedef struct Search {
    struct timespec deadline;
    bool gave_up;
    unsigned sighting_count, printed_count;
    const CusimSite *printed[MAX_SIGHTINGS];
} Search;

// One pthread is asked at a time.
static _Atomic long asked;
static Sample sample;
static sem_t answered;

// current_thread is stale on an idle pthread and during a switch, when the stack is not its own.
static void identify(const Thread *self) {
    // The loops engine runs many threads of a block at once.
    if (current_crew) {
        sample.block = cusim_blockIdx;
        sample.has_block = true;
        if ((current_crew->form->flags & CUSIM_LOOPS_POLLS) && current_crew->current)
            sample.latest_call = current_crew->current->site;
        return;
    }
    const char *frame = __builtin_frame_address(0);
    const Carrier *carrier = self ? self->carrier : NULL;
    if (!carrier || carrier->thread != self || self->state == THREAD_EXITED ||
        frame < carrier->stack_low || frame >= carrier->stack_high)
        return;
    sample.block = self->block->index;
    sample.thread = self->index;
    sample.latest_call = self->site;
    sample.has_block = sample.has_thread = true;
}

static void answer(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    int saved = errno;
    if (atomic_compare_exchange_strong(&asked, &(long){syscall(SYS_gettid)}, 0)) {
        sigjmp_buf escape;
        if (!sigsetjmp(escape, 0)) {
            fault_recovery = &escape;
            identify(current_thread);
            fault_record_frames(&sample.stack, context);
        }
        fault_recovery = NULL;
        sem_post(&answered);
    }
    errno = saved;
}

static bool take_sample(Search *search, long thread) {
    sample = (Sample){0};
    asked = thread;
    if (syscall(SYS_tgkill, getpid(), thread, SIGPROF) != 0)
        return false;
    search->gave_up = TEMP_FAILURE_RETRY(sem_timedwait(&answered, &search->deadline)) != 0;
    return !search->gave_up;
}

static bool is_new_line(Search *search, const CusimSite *site) {
    for (unsigned i = 0; i < search->printed_count; i++)
        if (search->printed[i]->line == site->line &&
            strcmp(search->printed[i]->file, site->file) == 0)
            return false;
    search->printed[search->printed_count++] = site;
    return true;
}

static ThreadName name_sampled(void) {
    if (sample.has_thread)
        return thread_name_at(sample.block, sample.thread);
    ThreadName name = {"a worker"};
    if (sample.has_block)
        snprintf(name.text, sizeof name.text, "block (%u,%u,%u)", sample.block.x, sample.block.y,
                 sample.block.z);
    return name;
}

static void print_sample(Search *search) {
    const CusimSite *site = fault_find_line(&sample.stack);
    const char *relation = site ? "was" : "last called the simulator";
    site = site ? site : sample.latest_call;
    if (!site || !site->file)
        return;
    search->sighting_count++;
    if (!is_new_line(search, site))
        return;
    Finding notes = {0};
    finding_add(&notes, site, "%s %s here", name_sampled().text, relation);
    fault_add_calls(&sample.stack, &notes);
    finding_print_as_notes(&notes, true);
}

static bool visit(long thread, void *data) {
    Search *search = data;
    if (thread != syscall(SYS_gettid) && take_sample(search, thread))
        print_sample(search);
    return !search->gave_up && search->sighting_count < MAX_SIGHTINGS;
}

static void print_threads(void) {
    // The first call loads the unwinder, which a signal handler must not.
    backtrace(&(void *){NULL}, 1);
    sem_init(&answered, 0, 0);
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    Search search = {.deadline =
                         clock_deadline((uint64_t)PATIENCE_SECONDS * NANOSECONDS_PER_SECOND)};
    // Threads that run say the most. Those that sleep or wait are the next best.
    for (int pass = 0; pass < MAX_PASSES && !search.gave_up && !search.sighting_count; pass++)
        procfs_visit_own_threads(pass % 4 != 3, visit, &search);
}

static void print_launch(const Launch *launch) {
    char name[REMARK_TEXT_SIZE];
    running_describe(launch, name, sizeof name);
    RunningProgress progress = running_progress(launch);
    Finding notes = {0};
    finding_add(&notes, running_launch_site(launch), "in %s, after %.1f s, with %s", name,
                progress.seconds, progress.blocks);
    finding_print_as_notes(&notes, false);
}

void stack_sample_print(LaunchList *launches) {
    if (TAILQ_EMPTY(launches))
        return;
    print_threads();
    for (const Launch *launch = TAILQ_FIRST(launches); launch; launch = TAILQ_NEXT(launch, link))
        print_launch(launch);
}
