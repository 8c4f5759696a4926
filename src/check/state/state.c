#include "check/state/state.h"

#include "base/pages.h"
#include "check/state/describe.h"
#include "sim/kernel/block.h"
#include "sim/kernel/cluster.h"

#include <stdlib.h>
#include <string.h>

uint32_t settled_block_limit = 1;

static uint32_t next_block_id = 1;
// In the order in which they began, which is that of their blocks' ids.
static CheckedLaunch **launches;
static size_t first_launch, launch_end, launch_capacity;

static CheckedBlock *spare_blocks;

bool state_forget_settled(void) {
    while (first_launch < launch_end && checked_task_is_settled(launches[first_launch]->task)) {
        timeline_drop(launches[first_launch]->task);
        free(launches[first_launch++]);
    }
    settled_block_limit =
        first_launch < launch_end ? launches[first_launch]->first_id : next_block_id;
    return first_launch == launch_end;
}

static void remember(CheckedLaunch *launch) {
    if (launch_end == launch_capacity) {
        size_t count = launch_end - first_launch;
        if (count)
            memmove(launches, launches + first_launch, count * sizeof(CheckedLaunch *));
        first_launch = 0;
        launch_end = count;
        launch_capacity = 2 * count + 16;
        launches =
            report_unless_allocated(realloc(launches, launch_capacity * sizeof(CheckedLaunch *)));
    }
    launches[launch_end++] = launch;
}

const CheckedLaunch *state_launch_of(uint32_t block_id) {
    size_t low = first_launch, high = launch_end;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(launches[middle]->first_id <= block_id ? &low : &high) = middle;
    }
    return launches[low];
}

bool state_has_launch_unordered_with(const CheckedTask *task) {
    // The newest are the likeliest. A long queue is assumed to hold one, which only costs a search.
    enum { LONGEST_SEARCH = 256 };
    for (size_t i = launch_end; i-- > first_launch;)
        if (!checked_task_precedes(launches[i]->task, task) || launch_end - i > LONGEST_SEARCH)
            return true;
    return false;
}

void state_stop_watching_races(CheckedLaunch *launch, const char *reason) {
    if (!launch->watches_races)
        return;
    launch->watches_races = false;
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_UNCHECKED_KERNEL};
    finding_add(&finding, &launch->kernel->site, "races go unchecked from here on: %s", reason);
    describe_submit(launch->launch, &finding, NULL);
}

static void trust_object(Object *object, void *unused) {
    (void)unused;
    object_define_all(object);
}

// The kernel may write any memory unseen.
static void admit_unchecked(const Launch *launch) {
    objects_visit_live(trust_object, NULL);
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_UNCHECKED_KERNEL};
    finding_add(&finding, &launch->kernel->site,
                "a C compiler built this kernel, so its memory accesses cannot be checked; to "
                "check them, build its file as CUDA: cusim check -x cu FILE");
    describe_submit(launch, &finding, NULL);
}

// The launch before it need not trigger it, since its writes may still be unseen when its blocks
// have exited. If it triggers before its own wait, what it overlaps may be running too.
static uint32_t find_first_overlapped(const CheckedTask *task) {
    for (size_t i = launch_end; task->previous && i-- > first_launch;) {
        const CheckedLaunch *before = launches[i];
        Moment moment = before->task->moment;
        if (moment.serial < task->previous && moment.timeline == task->moment.timeline)
            break;
        if (moment.serial == task->previous)
            return before->first_overlapped && before->has_triggered &&
                           !before->has_triggered_after_wait
                       ? before->first_overlapped
                       : before->first_id;
    }
    return 0;
}

bool state_shares_cluster(const CheckedBlock *block, uint32_t block_id) {
    FOR_EACH_IN_CLUSTER(member, block->block)
        if (((const CheckedBlock *)member->note)->id == block_id)
            return true;
    return false;
}

void state_begin_launch(Launch *launch) {
    const CusimKernel *kernel = launch->kernel;
    CheckedLaunch *checked = report_unless_allocated(malloc(sizeof *checked));
    *checked = (CheckedLaunch){
        .launch = launch,
        .task = checked_task_share(timeline_current()),
        .kernel = kernel,
        .grid = launch->grid,
        .block = launch->block,
        .first_id = next_block_id,
        .first_overlapped = launch->is_dependent ? find_first_overlapped(timeline_current()) : 0,
        .watches_races = true,
        .may_fence = kernel->flags & CUSIM_KERNEL_MAY_FENCE,
        .may_sync_warps = kernel->flags & CUSIM_KERNEL_MAY_SYNC_WARPS,
    };
    launch->note = checked;

    remember(checked);
    if (launch->block_count < UINT32_MAX - next_block_id) {
        checked->block_count = (uint32_t)launch->block_count;
        checked->sealed = report_unless_allocated(calloc(checked->block_count, sizeof(bool)));
        next_block_id += checked->block_count;
    } else {
        state_stop_watching_races(checked, "the program has run over four billion blocks");
    }
    if (!kernel->forms[CUSIM_FORM_CHECKED].entry)
        admit_unchecked(launch);
}

void state_end_launch(Launch *launch) {
    CheckedLaunch *checked = launch->note;
    while (checked->blocks) {
        CheckedBlock *block = checked->blocks;
        checked->blocks = block->next;
        block->next = spare_blocks;
        spare_blocks = block;
    }
    free(checked->sealed);
    checked->sealed = NULL;
    checked->launch = NULL;
}

// Private cells need no clearing between blocks, because records name their block.
void state_clear_shared(Object *object) {
    size_t size = object_size(object),
           words = (object->base % WORD_SIZE + size + WORD_SIZE - 1) / WORD_SIZE;
    memset(object->taints, 0, size);
    object->shadowed = true;
    if (object->is_private)
        return;
    cells_free_lists(object->cells, words);
    memset(object->cells, 0, words * sizeof(Cell));
}

static CheckedBlock *take_block(void) {
    CheckedBlock *checked = spare_blocks;
    if (checked) {
        spare_blocks = checked->next;
        return checked;
    }
    checked = report_unless_allocated(calloc(1, sizeof *checked));
    checked->taints = report_unless_allocated(calloc(1, SHARED_WINDOW_SIZE));
    checked->cells = report_unless_allocated(calloc(SHARED_WINDOW_SIZE / WORD_SIZE, sizeof(Cell)));
    return checked;
}

void state_begin_block(Block *block, uint64_t number) {
    CheckedLaunch *launch = block->runner->launch->note;
    CheckedBlock *checked = launch->blocks;
    while (checked && checked->block != block)
        checked = checked->next;
    if (!checked) {
        checked = take_block();
        checked->launch = launch;
        checked->block = block;
        checked->next = launch->blocks;
        launch->blocks = checked;
    }
    block->note = checked;
    checked->id = launch->first_id + (uint32_t)number;
    checked->time = checked->barrier_time = checked->fence_time = 0;
    checked->keeps_shared_records = launch->kernel->flags & CUSIM_KERNEL_MAY_COPY_IN_BULK;
    checked->has_only_barriers = !launch->may_fence && !launch->may_sync_warps;
    memset(checked->warp_times, 0, sizeof checked->warp_times);
    checked->has_passed_cluster_barrier = false;
    for (Object *shared = checked->shared; shared; shared = shared->next)
        state_clear_shared(shared);
}

void state_end_block(Block *block) {
    CheckedBlock *checked = block->note;
    CheckedLaunch *launch = checked->launch;
    if (launch->sealed)
        launch->sealed[checked->id - launch->first_id] = !checked->has_released;
}

ThreadName state_thread_name(const CheckedLaunch *launch, uint32_t block_id, uint32_t rank) {
    return thread_name_at(block_index_of(block_id - launch->first_id, launch->grid),
                          block_index_of(rank, launch->block));
}
