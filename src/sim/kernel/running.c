#include "sim/kernel/running.h"

#include "base/clock.h"
#include "sim/kernel/lineage.h"
#include "sim/kernel/thread.h"
#include "sim/report/names.h"
#include "sim/report/status_line.h"
#include "sim/report/symbolize.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// What a launch may have with those later blocks: as many as the default device holds threads.
enum { STACKS_WHILE_SPINNING = 8192 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t room_made = PTHREAD_COND_INITIALIZER;
static LaunchList launches = TAILQ_HEAD_INITIALIZER(launches);
static _Atomic unsigned launch_count; // with those that wait for room
static uint64_t stacks_reserved[CUSIM_MAX_DEVICES], runners_reserved;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// Each device has its share, so that no launch waits for another device's, which may be spinning.
static uint64_t stack_budget(void) {
    return STACK_BUDGET / device_options()->devices;
}

static uint64_t *stacks_of(const Launch *launch) {
    return &stacks_reserved[launch->device->number];
}

bool running_lacks_stacks(const Launch *launch) {
    return launch->cooperative && launch->block_count * launch->block_threads > stack_budget();
}

static uint64_t cluster_count(const Launch *launch) {
    return launch->block_count / launch->cluster_blocks;
}

static uint64_t cluster_threads(const Launch *launch) {
    return (uint64_t)launch->cluster_blocks * launch->block_threads;
}

static uint64_t stacks_for(const Launch *launch, uint64_t runners) {
    if (running_lacks_stacks(launch))
        return 2 * runners;
    return (launch->cooperative ? cluster_count(launch) : runners) * cluster_threads(launch);
}

static uint32_t choose_runner_count(const Launch *launch) {
    if (launch->seeded || launch->is_serial)
        return 1;
    uint64_t workers = device_options()->workers;
    uint64_t count = smaller(workers - smaller(runners_reserved, workers), cluster_count(launch));
    count = smaller(count, (stack_budget() - smaller(*stacks_of(launch), stack_budget())) /
                               cluster_threads(launch));
    return count ? (uint32_t)count : 1;
}

static uint32_t choose_usual_residents(const Launch *launch) {
    if (launch->cooperative)
        return (uint32_t)((cluster_count(launch) + launch->runner_count - 1) /
                          launch->runner_count) *
               launch->cluster_blocks;
    // So that a seed also mixes the threads of different blocks.
    bool shuffled = launch->seeded && device_options()->seed;
    uint32_t wanted = shuffled ? (uint32_t)smaller(launch->capacity, 4) : 1;
    return wanted + (launch->cluster_blocks - 1) - (wanted - 1) % launch->cluster_blocks;
}

static uint32_t choose_most_own_stacks(const Launch *launch) {
    if (running_lacks_stacks(launch))
        return 0;
    uint32_t usual = launch->usual_residents * launch->block_threads;
    uint32_t while_spinning =
        STACKS_WHILE_SPINNING / device_options()->devices / launch->runner_count;
    return usual > while_spinning ? usual : while_spinning;
}

void running_add(Launch *launch) {
    pthread_mutex_lock(&lock);
    launch_count++;
    // A seeded launch holds the device's turn, without which no other could make room.
    while (!launch->seeded && *stacks_of(launch) &&
           *stacks_of(launch) + stacks_for(launch, 1) > stack_budget())
        pthread_cond_wait(&room_made, &lock);
    launch->runner_count = choose_runner_count(launch);
    launch->usual_residents = choose_usual_residents(launch);
    launch->most_own_stacks = choose_most_own_stacks(launch);
    runners_reserved += launch->runner_count;
    *stacks_of(launch) += stacks_for(launch, launch->runner_count);
    launch->start_time = clock_now();
    TAILQ_INSERT_TAIL(&launches, launch, link);
    // Another launch may have failed since this one's task began.
    if (launch->device->fault != STATUS_OK)
        running_fail(launch, launch->device->fault);
    pthread_mutex_unlock(&lock);
}

void running_remove(Launch *launch) {
    pthread_mutex_lock(&lock);
    TAILQ_REMOVE(&launches, launch, link);
    status_line_erase();
    launch_count--;
    runners_reserved -= launch->runner_count;
    *stacks_of(launch) -= stacks_for(launch, launch->runner_count);
    // A fault takes the whole device down, so that no other kernel waits for this one in vain.
    if (launch->failure != STATUS_OK && !launch->trial_form) {
        device_set_fault(launch->device, launch->failure);
        for (Launch *other = TAILQ_FIRST(&launches); other; other = TAILQ_NEXT(other, link))
            if (other->device == launch->device)
                running_fail(other, launch->failure);
    }
    pthread_cond_broadcast(&room_made);
    pthread_mutex_unlock(&lock);
}

LaunchList *running_lock(unsigned *launch_tasks) {
    pthread_mutex_lock(&lock);
    *launch_tasks = launch_count;
    return &launches;
}

void running_unlock(void) {
    pthread_mutex_unlock(&lock);
}

bool running_fail(Launch *launch, Status status) {
    Status none = STATUS_OK;
    bool first = atomic_compare_exchange_strong(&launch->failure, &none, status);
    launch->attention |= ATTENTION_FAILED;
    return first;
}

void running_describe(const Launch *launch, char *text, size_t size) {
    char shared[32] = "";
    if (launch->dynamic_shared)
        snprintf(shared, sizeof shared, ", %zu", launch->dynamic_shared);
    char device[32] = "";
    if (devices_are_several())
        snprintf(device, sizeof device, " on device %u", launch->device->number);
    const char *name = launch->kernel->site.name;
    snprintf(text, size, "%s<<<(%u,%u,%u), (%u,%u,%u)%s>>>%s", name_shorten(name ?: "kernel").text,
             launch->grid.x, launch->grid.y, launch->grid.z, launch->block.x, launch->block.y,
             launch->block.z, shared, device);
}

bool running_any(void) {
    return launch_count > 0;
}

RunningProgress running_progress(const Launch *launch) {
    RunningProgress progress = {.seconds = (double)(clock_now() - launch->start_time) / 1e9,
                                .handed_out = smaller(launch->next_block, launch->block_count)};
    snprintf(progress.blocks, sizeof progress.blocks,
             "%" PRIu64 " of %" PRIu64 " block%s handed out", progress.handed_out,
             launch->block_count, launch->block_count == 1 ? "" : "s");
    return progress;
}

const CusimSite *running_launch_site(const Launch *launch) {
    if (launch->lineage)
        return launch->lineage->launcher.site;
    const CusimSite *launched = symbolize_call(launch->caller);
    launched = launched ? launched : launch->python_line;
    return launched ? launched : &launch->kernel->site;
}

const CusimSite *running_place(const Launch *launch, const CusimSite *site) {
    if (!launch->python_line)
        return site;
    const char *suffix = site && site->file && site->line ? strrchr(site->file, '.') : ".ptx";
    return suffix && strcmp(suffix, ".ptx") == 0 ? launch->python_line : site;
}

static void add_note(const Launch *launch, const CusimSite *site, Finding *finding) {
    char description[REMARK_TEXT_SIZE];
    running_describe(launch, description, sizeof description);
    finding_add(finding, site, "in %s", description);
}

void running_add_launch_note(const Launch *launch, Finding *finding) {
    unsigned room = FINDING_MAX_REMARKS - (launch->lineage ? LINEAGE_MOST_NOTES : 1);
    if (finding->remark_count > room)
        finding->remark_count = room;
    finding->kernel = launch->kernel->site.name;
    finding->remarks[0].site = *running_place(launch, &finding->remarks[0].site);
    if (launch->lineage)
        lineage_add_notes(launch, finding);
    else
        add_note(launch, running_launch_site(launch), finding);
}

void running_report(const Launch *launch, Finding *finding) {
    if (launch->trial_form && current_thread) {
        running_fail((Launch *)launch, STATUS_LAUNCH_FAILURE);
        return;
    }
    running_add_launch_note(launch, finding);
    finding_report(finding);
}

void running_add_notes(Finding *finding) {
    pthread_mutex_lock(&lock);
    for (const Launch *launch = TAILQ_FIRST(&launches); launch; launch = TAILQ_NEXT(launch, link))
        add_note(launch, &launch->kernel->site, finding);
    pthread_mutex_unlock(&lock);
}
