#include "sim/host/children.h"

#include "base/span.h"
#include "base/spin.h"
#include "sim/device/listener.h"
#include "sim/kernel/lineage.h"
#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/queue/task.h"
#include "sim/report/names.h"

enum {
    // Each level takes a frame of a worker's stack. The default limit on launches comes sooner.
    MAX_DEPTH = 4096,
    EVENTS_FOR_EACH_LAUNCH = 2,
    TAILS_IN_A_TURN = 4096,
    // Not from the host's count, which runs ahead by chance: a seed must give the same each time.
    SERIALS_FOR_EACH_TREE = 1000000000,
};

// With no command, it is the point at which an event is recorded or awaited.
typedef struct Work {
    Command *command;
    Launcher launcher;
    struct Work *after[2]; // in its stream, and the event that it awaits
    void *note;            // the listener's
    STAILQ_ENTRY(Work) link;
} Work;

typedef STAILQ_HEAD(WorkList, Work) WorkList;

// The key of an Entry has its kind in the top bits.
typedef enum KeyKind { KEY_BUFFER, KEY_THREAD, KEY_BLOCK, KEY_HANDLE } KeyKind;
enum { KEY_SHIFT = 60 };

typedef struct Entry {
    Span key;
    Work *last; // in a stream, or where an event was recorded
    Status error;
    const char *warning;
    const CusimSite *failed_at;
    size_t buffer_size;
    LaunchRequest request;
} Entry;

// What all the descendants of one launch of the host's share.
typedef struct Tree {
    Device *device;
    uint64_t serial;        // of the latest launch to begin
    uint64_t handles;       // given out so far
    size_t pending, events; // as cudaLimitDevRuntimePendingLaunchCount counts them
    unsigned depth;
} Tree;

// One grid's. Only one grid of a tree runs at a time, so the lock guards the tree too.
struct Family {
    pthread_mutex_t lock;
    Tree *tree, own_tree;
    void *entries;
    WorkList queued, tails;
    size_t events;
    void *note; // the listener's, of the grid
    Ancestry ancestry;
    Family *outer; // whose tail launches come next
};

// How a child's threads find their tree.
typedef struct Descent {
    Lineage lineage;
    Tree *tree;
} Descent;

// ---- While the grid runs ----

static Family *create_family(Launch *launch) {
    Family *family = report_unless_allocated(malloc(sizeof *family)), *other = NULL;
    *family = (Family){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .tree = launch->lineage ? ((const Descent *)launch->lineage)->tree : &family->own_tree,
        .own_tree = {launch->device, .serial = (launch->serial + 1) * SERIALS_FOR_EACH_TREE},
    };
    STAILQ_INIT(&family->queued);
    STAILQ_INIT(&family->tails);
    if (atomic_compare_exchange_strong(&launch->family, &other, family))
        return family;
    free(family);
    return other;
}

static Family *enter(const Thread *self) {
    Family *family = launch_of(self)->family ?: create_family(launch_of(self));
    spin_lock(&family->lock);
    return family;
}

static Status leave(Family *family, Status status) {
    pthread_mutex_unlock(&family->lock);
    return status;
}

static uintptr_t make_key(KeyKind kind, uint64_t number) {
    return (uintptr_t)kind << KEY_SHIFT | number % ((uintptr_t)1 << KEY_SHIFT);
}

static uintptr_t key_of(const Thread *self, KeyKind kind) {
    CusimDim3 at = self->block->index, grid = launch_of(self)->grid;
    uint64_t block = ((uint64_t)at.z * grid.y + at.y) * grid.x + at.x;
    uint64_t rank = kind == KEY_THREAD ? (uint64_t)(self - self->block->threads) : 0;
    return make_key(kind, block * MAX_BLOCK_THREADS + rank);
}

static Entry *find_entry(const Family *family, uintptr_t key) {
    return span_find(&family->entries, (Span){key, key});
}

static Entry *require_entry(Family *family, uintptr_t key) {
    Entry *entry = find_entry(family, key);
    if (entry)
        return entry;
    entry = report_unless_allocated(malloc(sizeof *entry));
    *entry = (Entry){.key = {key, key}};
    report_unless_allocated(tsearch(entry, &family->entries, span_compare));
    return entry;
}

static void remove_entry(Family *family, Entry *entry) {
    tdelete(entry, &family->entries, span_compare);
    free(entry);
}

static Entry *find_handle(const Family *family, ChildHandle kind, uintptr_t handle) {
    return handle >> KEY_SHIFT == KEY_HANDLE + kind ? find_entry(family, handle) : NULL;
}

static Status leave_refusing(Family *family, const Thread *self, ChildHandle kind) {
    leave(family, STATUS_OK);
    Finding finding = {.kind = KIND_INVALID_ARGUMENT};
    if (!finding_is_known(finding.kind, self->site)) {
        finding_add(&finding, self->site,
                    "%s uses %s that its grid did not create, or has destroyed; those of the host "
                    "and of other grids are not valid in it",
                    thread_name(self).text, kind == CHILD_STREAM ? "a stream" : "an event");
        thread_report(self, &finding);
    }
    return STATUS_INVALID_HANDLE;
}

Status children_create(Thread *self, ChildHandle kind, uintptr_t *handle) {
    Family *family = enter(self);
    Tree *tree = family->tree;
    if (kind == CHILD_EVENT) {
        if (tree->events / EVENTS_FOR_EACH_LAUNCH >=
            tree->device->settings[SETTING_PENDING_LAUNCHES])
            return leave(family, STATUS_OUT_OF_MEMORY);
        tree->events++;
        family->events++;
    }
    // With the grid's serial in it, so that one left over from another is not taken for this.
    *handle = make_key(KEY_HANDLE + kind, tree->serial << 32 | (uint32_t)++tree->handles);
    require_entry(family, *handle);
    return leave(family, STATUS_OK);
}

Status children_destroy(Thread *self, ChildHandle kind, uintptr_t handle) {
    Family *family = enter(self);
    Entry *entry = find_handle(family, kind, handle);
    if (!entry)
        return leave_refusing(family, self, kind);
    remove_entry(family, entry);
    return leave(family, STATUS_OK);
}

static bool keeps_no_order(uintptr_t stream) {
    return stream == CHILD_STREAM_TAIL || stream == CHILD_STREAM_FORGOTTEN;
}

static Entry *find_stream(Family *family, const Thread *self, uintptr_t stream) {
    if (stream > CHILD_STREAM_THREAD)
        return find_handle(family, CHILD_STREAM, stream);
    return require_entry(family,
                         key_of(self, stream == CHILD_STREAM_THREAD ? KEY_THREAD : KEY_BLOCK));
}

static Work *append(Family *family, Thread *self, Entry *stream, WorkList *list, Command *command) {
    Work *work = report_unless_allocated(malloc(sizeof *work));
    *work = (Work){.command = command, .launcher = {self->site, self->block->index, self->index}};
    if (stream) {
        work->after[0] = stream->last;
        stream->last = work;
    }
    STAILQ_INSERT_TAIL(list, work, link);
    ANNOUNCE(child_queued, &work->note, &family->note, self,
             work->after[0] ? work->after[0]->note : NULL);
    return work;
}

static Status mark(Thread *self, uintptr_t stream, uintptr_t event, bool records) {
    if (keeps_no_order(stream))
        return STATUS_INVALID_VALUE;
    Family *family = enter(self);
    Entry *in = find_stream(family, self, stream), *of = find_handle(family, CHILD_EVENT, event);
    if (!in || !of)
        return leave_refusing(family, self, in ? CHILD_EVENT : CHILD_STREAM);
    Work *point = append(family, self, in, &family->queued, NULL);
    if (records)
        of->last = point;
    else
        point->after[1] = of->last;
    return leave(family, STATUS_OK);
}

Status children_record(Thread *self, uintptr_t event, uintptr_t stream) {
    return mark(self, stream, event, true);
}

Status children_wait(Thread *self, uintptr_t stream, uintptr_t event) {
    return mark(self, stream, event, false);
}

static Status submit(Thread *self, uintptr_t stream, Command *command) {
    Family *family = enter(self);
    Tree *tree = family->tree;
    Entry *in = keeps_no_order(stream) ? NULL : find_stream(family, self, stream);
    if (!in && !keeps_no_order(stream))
        return leave_refusing(family, self, CHILD_STREAM);
    if (tree->pending >= tree->device->settings[SETTING_PENDING_LAUNCHES])
        return leave(family, STATUS_TOO_MANY_PENDING);
    if (tree->depth >= MAX_DEPTH)
        return leave(family, STATUS_TOO_DEEP);
    tree->pending++;
    append(family, self, in, stream == CHILD_STREAM_TAIL ? &family->tails : &family->queued,
           command);
    return leave(family, STATUS_OK);
}

Status children_submit(Thread *self, uintptr_t stream, Command *command) {
    Status status = submit(self, stream, command);
    if (status != STATUS_OK)
        command_destroy(command);
    return status;
}

// A word of a struct may be stale padding, which only a listener can tell.
static void inspect_word(Thread *self, const LaunchRequest *request, uint32_t index,
                         size_t offset) {
    const char *word = (const char *)request->packed_arguments + offset;
    const void *pointer;
    memcpy(&pointer, word, sizeof pointer);
    bool is_local = thread_stack_holds(self, pointer);
    bool is_member = request->kernel->parameters[index].size != sizeof pointer;
    if (!is_local && !zone_holds(ZONE_SHARED, pointer))
        return;
    Finding finding = {.kind = KIND_INVALID_ADDRESS_SPACE};
    finding_add(&finding, self->site,
                "%s passes a pointer to %s memory %s argument %u of %.600s; a child can reach only "
                "global and constant memory",
                thread_name(self).text, is_local ? "local" : "shared", is_member ? "within" : "as",
                index + 1, name_shorten(request->kernel->site.name).text);
    if (is_member)
        ANNOUNCE(suspect_passed, self, word, &finding);
    else if (!finding_is_known(finding.kind, self->site))
        thread_report(self, &finding);
}

Status children_launch(Thread *self, uintptr_t stream, const LaunchRequest *request) {
    Command *command;
    Status status = launch_prepare(launch_of(self)->device, request, &command);
    if (status != STATUS_OK)
        return status;
    for (uint32_t i = 0; i < request->kernel->parameter_count; i++) {
        CusimParameter parameter = request->kernel->parameters[i];
        for (size_t at = 0;
             parameter.offset % sizeof(void *) == 0 && at + sizeof(void *) <= parameter.size;
             at += sizeof(void *))
            inspect_word(self, request, i, parameter.offset + at);
    }
    return children_submit(self, stream, command);
}

void *children_lend_buffer(Thread *self, size_t size, const LaunchRequest *request) {
    void *buffer;
    if (memory_allocate(launch_of(self)->device, MEMORY_DEVICE, size ?: 1, 0, &buffer) != STATUS_OK)
        return NULL;
    Family *family = enter(self);
    Entry *entry = require_entry(family, (uintptr_t)buffer);
    entry->buffer_size = size;
    entry->request = *request;
    entry->request.packed_arguments = buffer;
    leave(family, STATUS_OK);
    return buffer;
}

bool children_reclaim_buffer(Thread *self, void *buffer, size_t *size, LaunchRequest *request) {
    Family *family = enter(self);
    Entry *entry = find_entry(family, make_key(KEY_BUFFER, (uintptr_t)buffer));
    if (entry) {
        *size = entry->buffer_size;
        *request = entry->request;
        remove_entry(family, entry);
    }
    return leave(family, entry ? STATUS_OK : STATUS_INVALID_VALUE) == STATUS_OK;
}

void children_set_error(Thread *self, Status status, const char *warning) {
    Family *family = enter(self);
    Entry *entry = require_entry(family, key_of(self, KEY_THREAD));
    entry->error = status;
    if (warning && !entry->warning) {
        entry->warning = warning;
        entry->failed_at = self->site;
    }
    leave(family, STATUS_OK);
}

Status children_read_error(Thread *self, bool clears) {
    if (!launch_of(self)->family)
        return STATUS_OK;
    Family *family = enter(self);
    Entry *entry = find_entry(family, key_of(self, KEY_THREAD));
    Status status = entry ? entry->error : STATUS_OK;
    if (entry) {
        entry->warning = NULL;
        entry->error = clears ? STATUS_OK : status;
    }
    return leave(family, status);
}

// ---- Once it has ended ----

static void close_entry(const Entry *entry, const Launch *launch) {
    if (entry->request.packed_arguments)
        memory_release((void *)entry->request.packed_arguments, 1u << MEMORY_DEVICE);
    if (!entry->warning || launch->failure != STATUS_OK ||
        finding_is_known(KIND_UNCHECKED_ERROR, entry->failed_at))
        return;
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_UNCHECKED_ERROR};
    finding_add(&finding, entry->failed_at, "this failed (%s), and its thread never looked",
                entry->warning);
    running_report(launch, &finding);
}

Family *children_close(Launch *launch) {
    Family *family = launch->family;
    if (!family)
        return NULL;
    while (family->entries) {
        Entry *entry = *(Entry **)family->entries;
        close_entry(entry, launch);
        remove_entry(family, entry);
    }
    lineage_extend(launch, &family->ancestry);
    return family;
}

// Returns its own children, who have yet to run. Not inlined, to keep the recursion's frames small.
__attribute__((noinline)) static Family *perform(const Family *family, Work *work) {
    Tree *tree = family->tree;
    ANNOUNCE(child_began, work->note);
    if (work->command->kind != COMMAND_LAUNCH) {
        work->command->run(work->command, tree->device);
        return NULL;
    }
    Descent descent = {{work->launcher, family->ancestry}, tree};
    return launch_run_grid(work->command, tree->device, &descent.lineage, ++tree->serial);
}

static void end_work(Work *work) {
    ANNOUNCE(child_ended, work->note);
    command_destroy(work->command);
    free(work);
}

static void run_tails(Family *family);

static void run_queued(Family *family) {
    Tree *tree = family->tree;
    for (Work *work = STAILQ_FIRST(&family->queued); work; work = STAILQ_NEXT(work, link)) {
        for (int i = 0; i < 2; i++)
            if (work->after[i])
                ANNOUNCE(child_follows, work->note, work->after[i]->note);
        if (!work->command)
            continue;
        tree->depth++;
        Family *own = perform(family, work);
        if (own) {
            run_queued(own);
            run_tails(own);
        }
        tree->depth--;
        tree->pending--;
    }
    for (Work *work = STAILQ_FIRST(&family->queued), *next; work; work = next) {
        next = STAILQ_NEXT(work, link);
        ANNOUNCE(child_follows, family->note, work->note);
        end_work(work);
    }
    tree->events -= family->events;
}

// Frees the family once it has no more tail launches, and returns the first that has.
static Family *skip_spent(Family *family) {
    while (family && STAILQ_EMPTY(&family->tails)) {
        Family *outer = family->outer;
        pthread_mutex_destroy(&family->lock);
        free(family);
        family = outer;
    }
    return family;
}

// A tail launch's own tail launches come right after it, as if its parent had made them. So a
// kernel can relaunch itself any number of times, and nothing piles up.
static void run_tails(Family *family) {
    unsigned count = 0;
    void *owner = family->note;
    Tree *tree = family->tree;
    for (family = skip_spent(family); family; family = skip_spent(family)) {
        Work *work = STAILQ_FIRST(&family->tails);
        STAILQ_REMOVE_HEAD(&family->tails, link);
        // A kernel that keeps relaunching itself may be waiting for other work.
        if (++count % TAILS_IN_A_TURN == 0 && device_options()->seeded)
            task_share_turn();
        ANNOUNCE(child_follows, work->note, owner);
        Family *own = perform(family, work);
        if (own) {
            own->outer = skip_spent(family);
            family = own;
            run_queued(own);
        }
        tree->pending--;
        ANNOUNCE(child_follows, owner, work->note);
        end_work(work);
    }
}

void children_run(Family *family) {
    Tree tree = family->own_tree;
    void *note = family->note;
    family->tree = &tree;
    run_queued(family);
    run_tails(family);
    if (note)
        ANNOUNCE(child_ended, note);
}
