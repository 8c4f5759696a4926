#include "cudart/ipc_event.h"

#include "base/procfs.h"
#include "cudart/ipc.h"
#include "sim/queue/capture.h"
#include "sim/queue/task.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Recordings are numbered, and may be reached in any order unless they are this far apart.
enum { RECORDING_SLOTS = 128 };

typedef struct SharedState {
    Offer offer;
    _Atomic uint32_t changes; // a futex
    _Atomic uint64_t recordings;
    struct {
        _Atomic uint64_t reached;
        _Atomic int process;
    } slots[RECORDING_SLOTS];
} SharedState;

typedef struct SharedEvent {
    Event event;
    const Device *device;
    Ticket ticket;
    bool is_own, is_open_elsewhere;
    SharedState *state;
    _Atomic unsigned users; // the handle, and each call or command that is not done with it
    LIST_ENTRY(SharedEvent) link;
} SharedEvent;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, SharedEvent) events;
static _Atomic bool any_was_made;

// ---- Handles ----

static Status add(Event event, Ticket ticket, int descriptor, bool is_own) {
    SharedState *state = descriptor < 0 ? MAP_FAILED
                                        : mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE,
                                               MAP_SHARED, descriptor, (off_t)ticket.offset);
    if (state == MAP_FAILED) {
        event_destroy(event);
        return STATUS_OUT_OF_MEMORY;
    }
    SharedEvent *made = report_unless_allocated(malloc(sizeof *made));
    *made = (SharedEvent){event, device_current(), ticket, is_own, .state = state, .users = 1};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&events, made, link);
    pthread_mutex_unlock(&lock);
    any_was_made = true;
    return STATUS_OK;
}

// The caller must leave it.
static SharedEvent *find(Event event) {
    if (!any_was_made)
        return NULL;
    pthread_mutex_lock(&lock);
    SharedEvent *found = LIST_FIRST(&events);
    while (found && found->event != event)
        found = LIST_NEXT(found, link);
    if (found)
        found->users++;
    pthread_mutex_unlock(&lock);
    return found;
}

static void leave(SharedEvent *shared) {
    if (!shared || --shared->users)
        return;
    munmap(shared->state, sizeof *shared->state);
    if (shared->is_own && !shared->is_open_elsewhere)
        exchange_give_back((off_t)shared->ticket.offset, OFFER_BYTES);
    free(shared);
}

// One event, or else those of a device.
static void destroy(Event event, const Device *device) {
    pthread_mutex_lock(&lock);
    for (SharedEvent *shared = LIST_FIRST(&events), *next; shared; shared = next) {
        next = LIST_NEXT(shared, link);
        if (shared->event != event && shared->device != device)
            continue;
        LIST_REMOVE(shared, link);
        shared->is_open_elsewhere = shared->is_own && exchange_withdraw(&shared->ticket);
        leave(shared);
    }
    pthread_mutex_unlock(&lock);
}

void ipc_event_destroy(Event event) {
    if (any_was_made)
        destroy(event, NULL);
}

void ipc_events_reset(const Device *device) {
    destroy(NULL, device);
}

Status ipc_event_create(Event event) {
    Ticket ticket = {0};
    int descriptor = exchange_offer((Offer){.kind = OFFER_EVENT}, &ticket);
    return add(event, ticket, descriptor, true);
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event) {
    cudaError_t error = ipc_check(handle);
    SharedEvent *shared = error ? NULL : find((Event)event);
    if (!shared)
        return api_return(error ?: cudaErrorInvalidResourceHandle);
    ipc_write_handle(handle, &shared->ticket);
    leave(shared);
    return cudaSuccess;
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle) {
    Ticket ticket = ipc_read_handle(&handle);
    cudaError_t error = ipc_check(event) ?: ipc_check_foreign(&ticket);
    int descriptor = error ? -1 : exchange_accept(&ticket, OFFER_EVENT, &(Offer){0});
    if (descriptor < 0)
        return api_return(error ?: cudaErrorInvalidResourceHandle);
    Event made;
    Status status = event_create(false, &made) ?: add(made, ticket, descriptor, false);
    close(descriptor);
    if (status == STATUS_OK)
        *event = (cudaEvent_t)made;
    return api_return(status);
}

// ---- Recording and waiting ----

// One recording of an event, and the command that reaches it or waits for it.
typedef struct Recording {
    Command command;
    SharedEvent *shared;
    uint64_t number;
} Recording;

static bool is_reached(const SharedState *state, uint64_t number) {
    return state->slots[number % RECORDING_SLOTS].reached >= number;
}

static void reach(const Command *command, Device *device) {
    (void)device;
    const Recording *recording = (const Recording *)command;
    SharedState *state = recording->shared->state;
    _Atomic uint64_t *reached = &state->slots[recording->number % RECORDING_SLOTS].reached;
    for (uint64_t old = *reached;
         old < recording->number &&
         !atomic_compare_exchange_weak(reached, &old, recording->number);) {
    }
    state->changes++;
    syscall(SYS_futex, &state->changes, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
    leave(recording->shared);
}

// STATUS_NOT_READY if it may yet be reached.
static Status look_at(const SharedState *state, uint64_t number, Device *device) {
    int process = state->slots[number % RECORDING_SLOTS].process;
    bool is_abandoned = !is_reached(state, number) && process && !procfs_process_is_alive(process);
    if (is_reached(state, number) || device->fault)
        return device->fault;
    if (!is_abandoned)
        return STATUS_NOT_READY;
    Finding finding = {.kind = KIND_DEADLOCK};
    finding_add(
        &finding, NULL,
        "an event is awaited that will never be reached, since the process that recorded it has ended");
    finding_report(&finding);
    device_set_fault(device, STATUS_DEADLOCK);
    return device->fault;
}

static Status await(SharedState *state, uint64_t number, Device *device, void (*meanwhile)(void)) {
    // In a seeded run, no other task runs until this one shares its turn.
    struct timespec pause = {.tv_nsec = device_options()->seeded ? 1000000 : 20000000};
    for (;;) {
        uint32_t changes = state->changes;
        Status status = look_at(state, number, device);
        if (status != STATUS_NOT_READY)
            return status;
        syscall(SYS_futex, &state->changes, FUTEX_WAIT, changes, &pause, NULL, 0);
        meanwhile();
    }
}

static void await_in_stream(const Command *command, Device *device) {
    const Recording *recording = (const Recording *)command;
    await(recording->shared->state, recording->number, device, task_share_turn);
    leave(recording->shared);
}

// In a capture an event only stands for edges.
static SharedEvent *find_for(Event event, Stream stream) {
    return any_was_made && !stream_is_captured(stream) ? find(event) : NULL;
}

void ipc_event_refuse_in_graph(Event event) {
    if (find(event))
        report_unsupported(*api_driver_caller(), "an interprocess event as a node of a graph");
}

Status ipc_event_record(Event event, Stream stream) {
    SharedEvent *shared = find_for(event, stream);
    if (!shared)
        return STATUS_OK;
    SharedState *state = shared->state;
    uint64_t number = state->recordings;
    do // a waiter that sees the number must find its process
        state->slots[(number + 1) % RECORDING_SLOTS].process = getpid();
    while (!atomic_compare_exchange_weak(&state->recordings, &number, number + 1));
    Recording recording = {{COMMAND_SHARING, sizeof recording, reach}, shared, number + 1};
    Status status = stream_submit(stream, command_copy(&recording.command, 0));
    if (status != STATUS_OK)
        reach(&recording.command, NULL);
    return status;
}

Status ipc_event_await_in(Stream stream, Event event) {
    SharedEvent *shared = find_for(event, stream);
    if (!shared)
        return STATUS_OK;
    Recording recording = {
        {COMMAND_SHARING, sizeof recording, await_in_stream}, shared, shared->state->recordings};
    Status status = stream_submit(stream, command_copy(&recording.command, 0));
    if (status != STATUS_OK)
        leave(shared);
    return status;
}

Status ipc_event_query(Event event) {
    SharedEvent *shared = find(event);
    Status status =
        shared ? look_at(shared->state, shared->state->recordings, device_current()) : STATUS_OK;
    leave(shared);
    return status;
}

Status ipc_event_synchronize(Event event) {
    SharedEvent *shared = find(event);
    Status status = shared ? await(shared->state, shared->state->recordings, device_current(),
                                   device_hooks.host_waits)
                           : STATUS_OK;
    leave(shared);
    return status;
}
