#include "sim/watch/watchdog.h"

#include "base/clock.h"
#include "base/loaded_files.h"
#include "base/procfs.h"
#include "sim/kernel/probe.h"
#include "sim/kernel/running.h"
#include "sim/memory/memory.h"
#include "sim/queue/task.h"

// Far longer than real kernels poll without a change, even at a CPU's pace.
static const uint64_t warning_nanoseconds = 20000000000;

enum {
    // The samples that each thread gives to a first probe, and how many more to each further one.
    EFFORT_STEP = 256,
    // Bounds the pause after a probe that found the kernels working.
    LONGEST_REST_NANOSECONDS = 32 * HOST_WAIT_PERIOD_NANOSECONDS,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool probing, warned;
    uint32_t probe, effort;
    uint64_t next_tick, changes;
    uint64_t stall_start, probe_start, probe_patience;
    uint64_t rest, rest_end;
    uint64_t memory, host_activity;
} watch;

#define FOR_EACH_LAUNCH(launch, list) \
    for (Launch *launch = TAILQ_FIRST(list); launch; (launch) = TAILQ_NEXT(launch, link))

static void start_round(LaunchList *launches, uint32_t probe, uint64_t now) {
    watch.probing = true;
    watch.probe = probe;
    watch.probe_start = now;
    FOR_EACH_LAUNCH(launch, launches) {
        pthread_mutex_lock(&launch->lock);
        launch->stuck_runners = launch->waiters.group_count = 0;
        launch->probe_effort = watch.effort;
        launch->probe = probe;
        pthread_mutex_unlock(&launch->lock);
        launch->attention |= ATTENTION_PROBE;
    }
}

static void start_probe(LaunchList *launches, uint64_t now) {
    FOR_EACH_LAUNCH(launch, launches)
        launch->watches_clock = false;
    start_round(launches, (watch.probe | 1) + 1, now);
}

static void stand_down(LaunchList *launches, uint64_t now) {
    if (watch.probing) {
        watch.rest_end = now + watch.rest;
        if (watch.rest < LONGEST_REST_NANOSECONDS)
            watch.rest += HOST_WAIT_PERIOD_NANOSECONDS;
    }
    watch.probing = false;
    FOR_EACH_LAUNCH(launch, launches) {
        launch->attention &= ~(uint32_t)ATTENTION_PROBE;
        launch->stalled = launch->spun = false;
    }
}

static void watch_for_stall(LaunchList *launches, TaskCensus census, uint64_t now) {
    if (census.changes != watch.changes)
        watch.rest = watch.rest_end = 0;
    watch.changes = census.changes;
    if (now < watch.rest_end)
        return;
    FOR_EACH_LAUNCH(launch, launches) {
        if (!launch->stalled)
            return;
        launch->disturbed = false;
    }
    watch.stall_start = now;
    watch.probe_patience = 8 * (uint64_t)HOST_WAIT_PERIOD_NANOSECONDS;
    watch.effort = EFFORT_STEP;
    start_probe(launches, now);
}

static bool was_disturbed(LaunchList *launches, TaskCensus census) {
    FOR_EACH_LAUNCH(launch, launches) {
        if (launch->disturbed || !(launch->attention & ATTENTION_PROBE))
            return true;
    }
    return census.changes != watch.changes;
}

static bool all_are_stuck(LaunchList *launches) {
    bool stuck = !exchange_is_in_use(); // another process may yet release them
    FOR_EACH_LAUNCH(launch, launches) {
        pthread_mutex_lock(&launch->lock);
        stuck = stuck && launch->stuck_runners && launch->stuck_runners == launch->active_runners &&
                !launch->watches_clock;
        pthread_mutex_unlock(&launch->lock);
    }
    return stuck;
}

// The variables of a kernel in C are registered nowhere.
static uint64_t fingerprint(LaunchList *launches) {
    uint64_t hash = memory_fingerprint();
    FOR_EACH_LAUNCH(launch, launches) {
        if (!launch->kernel->host_stub)
            hash = loaded_files_fingerprint(hash, launch->kernel);
    }
    return hash;
}

static void report_deadlock(Launch *launch) {
    pthread_mutex_lock(&launch->lock);
    Waiters waiters = launch->waiters;
    pthread_mutex_unlock(&launch->lock);

    Finding finding = {0};
    waiters_explain_deadlock(&waiters, &finding);
    waiters_add_notes(&waiters, &finding);
    if (launch->next_block < launch->block_count)
        finding_add(&finding, NULL,
                    "later blocks cannot start, since the device holds %u of these at once; "
                    "--multiprocessors simulates a larger one",
                    launch->capacity);
    if (launch->family)
        finding_add(&finding, NULL, "the kernels that it launched need not start until it ends");
    running_report(launch, &finding);
    running_fail(launch, STATUS_DEADLOCK);
}

static void warn_of_stall(Launch *launch, uint64_t now) {
    if (watch.warned || !launch->spun || now - watch.stall_start < warning_nanoseconds)
        return;
    watch.warned = true;
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_DEADLOCK};
    finding_add(&finding, &launch->kernel->site,
                "threads have polled unchanging memory for %u s; they may be deadlocked, but that "
                "cannot be proved, so the kernel goes on (--timeout would end it)",
                (unsigned)(warning_nanoseconds / 1000000000));
    running_report(launch, &finding);
}

static void review_probe(LaunchList *launches, uint64_t now) {
    warn_of_stall(TAILQ_FIRST(launches), now);
    uint64_t activity;
    if (!all_are_stuck(launches)) {
        // Some thread may have been on its way into its loop; or its laps are long or slow.
        if (now - watch.probe_start > watch.probe_patience) {
            watch.probe_patience *= 2;
            watch.effort += EFFORT_STEP;
            start_probe(launches, now);
        }
    } else if (!procfs_threads_are_dormant(tasks_is_waiting, &activity)) {
        start_probe(launches, now);
    } else if (!probe_is_confirming(watch.probe)) {
        watch.host_activity = activity;
        watch.memory = fingerprint(launches);
        start_round(launches, watch.probe + 1, clock_now());
    } else {
        if (activity == watch.host_activity && fingerprint(launches) == watch.memory &&
            !was_disturbed(launches, tasks_census())) {
            FOR_EACH_LAUNCH(launch, launches)
                report_deadlock(launch);
        }
        stand_down(launches, now);
    }
}

static void tick(uint64_t now) {
    unsigned launch_tasks;
    LaunchList *launches = running_lock(&launch_tasks);
    TaskCensus census = tasks_census();
    if (TAILQ_EMPTY(launches) || census.running != launch_tasks ||
        (watch.probing && was_disturbed(launches, census)))
        stand_down(launches, now);
    else if (watch.probing)
        review_probe(launches, now);
    else
        watch_for_stall(launches, census, now);
    running_unlock();
}

void watchdog_tick(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    uint64_t now = clock_now();
    if (now >= watch.next_tick) {
        tick(now);
        // Hashing much memory takes time, and must not crowd out a kernel that is working.
        uint64_t end = clock_now();
        watch.next_tick = end + 4 * (end - now) + HOST_WAIT_PERIOD_NANOSECONDS / 2;
    }
    pthread_mutex_unlock(&lock);
}
