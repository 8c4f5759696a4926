#include "sim/queue/stream.h"

#include "sim/device/listener.h"
#include "sim/queue/capture.h"
#include "sim/queue/task.h"
#include "sim/report/output.h"

#include <stdlib.h>
#include <sys/queue.h>

typedef struct StreamState {
    Span handle;
    Device *device;
    StreamTraits traits;
    bool is_ahead;
    Task *last;
    CaptureSeat seat;
    LIST_ENTRY(StreamState) link, ahead_link;
} StreamState;

typedef struct EventState {
    Span handle;
    Device *device;
    bool timed;
    Task *mark; // null until it is recorded
    CaptureMark captured;
    LIST_ENTRY(EventState) link;
} EventState;

static void *streams_by_handle, *events_by_handle;
static LIST_HEAD(, EventState) events;
static _Thread_local Operation **diversion;

static StreamState *new_stream(Device *device, StreamTraits traits) {
    StreamState *stream = report_unless_allocated(malloc(sizeof *stream));
    traits.device = device;
    *stream = (StreamState){
        .device = device, .traits = traits, .seat = {device, .is_blocking = !traits.non_blocking}};
    return stream;
}

static StreamState *default_stream(Device *device) {
    if (!device->default_stream) {
        device->default_stream = new_stream(device, (StreamTraits){0});
        device->default_stream->seat.is_legacy = true;
    }
    return device->default_stream;
}

static bool is_default(const StreamState *stream) {
    return stream == stream->device->default_stream;
}

// On success the caller holds the lock.
static Status enter_with(void *const *set, const void *handle, void **object) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    *object = !handle && set == &streams_by_handle ? default_stream(device_current())
                                                   : span_find(set, span_of(handle, 1));
    if (*object)
        return STATUS_OK;
    tasks_leave();
    return STATUS_INVALID_HANDLE;
}

static Status stream_enter(Stream stream, StreamState **state) {
    return enter_with(&streams_by_handle, stream, (void **)state);
}

static Status event_enter(Event event, EventState **state) {
    return enter_with(&events_by_handle, event, (void **)state);
}

static Status leave_with(Status status) {
    tasks_leave();
    return status;
}

// Keeps the lock only on success.
static Status leave_unless_ok(Status status) {
    return status == STATUS_OK ? status : leave_with(status);
}

static Status stream_enter_to_use(Stream stream, StreamState **state, bool can_be_captured) {
    return stream_enter(stream, state)
               ?: leave_unless_ok(capture_check_use(&(*state)->seat, can_be_captured));
}

static Status stream_enter_with_room(Stream stream, StreamState **state, bool can_be_captured) {
    Status status = stream_enter_to_use(stream, state, can_be_captured);
    // The stream may be destroyed during the wait.
    while (status == STATUS_OK && !(*state)->seat.branch && tasks_wait_for_room()) {
        tasks_leave();
        status = stream_enter_to_use(stream, state, can_be_captured);
    }
    return status;
}

static Status event_enter_to_ask(Event event, EventState **state) {
    return event_enter(event, state)
               ?: leave_unless_ok(capture_check_mark(&(*state)->captured) ?: capture_check_mode());
}

static void set_last(StreamState *stream, Task *task) {
    task_assign(&stream->last, task);
    if (stream->is_ahead || is_default(stream))
        return;
    stream->is_ahead = true;
    LIST_INSERT_HEAD(&stream->device->groups[stream->traits.non_blocking].ahead, stream,
                     ahead_link);
}

// A task that follows all work so far in the streams of that kind, or null if they have had none.
static Task *gather(Device *device, bool non_blocking) {
    StreamGroup *group = &device->groups[non_blocking];
    if (LIST_EMPTY(&group->ahead))
        return group->gathered;
    Task *marker = task_create(device, NULL, 0);
    task_depend(marker, group->gathered);
    for (StreamState *stream; (stream = LIST_FIRST(&group->ahead)); stream->is_ahead = false) {
        task_depend(marker, stream->last);
        LIST_REMOVE(stream, ahead_link);
    }
    task_assign(&group->gathered, NULL);
    task_start(group->gathered = marker);
    return marker;
}

// Makes `task` wait for all that comes before new work in `stream`.
static void order_after(Task *task, const StreamState *stream) {
    task_depend(task, stream->last);
    task_depend(task, stream->device->serializer);
    if (is_default(stream))
        task_depend(task, gather(stream->device, false));
    else if (!stream->traits.non_blocking)
        task_depend(task, default_stream(stream->device)->last);
}

static void order_after_all(Task *task, Device *device) {
    task_depend(task, device->serializer);
    task_depend(task, default_stream(device)->last);
    task_depend(task, gather(device, false));
    task_depend(task, gather(device, true));
}

static uintptr_t timeline_of(const StreamState *stream) {
    return is_default(stream) ? 1 + stream->device->number : stream->handle.first;
}

static Task *append(StreamState *stream, Command *command) {
    Task *task = task_create(stream->device, command, timeline_of(stream));
    order_after(task, stream);
    set_last(stream, task);
    return task;
}

static Status start_and_leave(Task *task) {
    task_start(task);
    task_assign(&task, NULL);
    tasks_leave();
    return STATUS_OK;
}

static Status leave_synchronized(const Device *device) {
    tasks_leave();
    output_flush();
    return device->fault;
}

// Waits for everything that `marker` depends on.
static Status wait_and_leave(const Device *device, Task *marker) {
    task_start(marker);
    task_wait(marker);
    task_assign(&marker, NULL);
    return leave_synchronized(device);
}

static Status leave_with_answer(const Device *device, bool done, Task *last) {
    if (done) {
        task_note_seen(last);
        return leave_synchronized(device);
    }
    tasks_leave();
    device_hooks.host_waits();
    return STATUS_NOT_READY;
}

Status stream_create(Device *device, StreamTraits traits, Stream *stream) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    StreamState *state = new_stream(device, traits);
    LIST_INSERT_HEAD(&device->streams, state, link);
    *stream = handle_issue(&streams_by_handle, &state->handle);
    tasks_leave();
    return STATUS_OK;
}

static void stream_free(StreamState *stream) {
    handle_withdraw(&streams_by_handle, &stream->handle);
    capture_leave(&stream->seat);
    if (stream->is_ahead)
        gather(stream->device, stream->traits.non_blocking);
    LIST_REMOVE(stream, link);
    task_assign(&stream->last, NULL);
    free(stream);
}

Status stream_destroy(Stream stream) {
    StreamState *state;
    Status status = stream ? stream_enter(stream, &state) : STATUS_INVALID_HANDLE;
    if (status != STATUS_OK)
        return status;
    stream_free(state);
    tasks_leave();
    return STATUS_OK;
}

Status stream_traits(Stream stream, StreamTraits *traits) {
    StreamState *state;
    Status status = stream_enter(stream, &state);
    if (status != STATUS_OK)
        return status;
    *traits = state->traits;
    tasks_leave();
    return STATUS_OK;
}

Status stream_enter_seat(Stream stream, CaptureSeat **seat) {
    StreamState *state;
    Status status = stream_enter(stream, &state);
    if (status == STATUS_OK)
        *seat = &state->seat;
    return status;
}

bool stream_is_captured(Stream stream) {
    StreamState *state;
    if (diversion || !capture_is_anywhere() || stream_enter(stream, &state) != STATUS_OK)
        return diversion;
    bool is_captured = state->seat.branch;
    tasks_leave();
    return is_captured;
}

Operation **stream_divert(Operation **to) {
    Operation **before = diversion;
    diversion = to;
    return before;
}

static Status capture_and_leave(StreamState *stream, Operation *operation) {
    Status status =
        stream->seat.branch ? capture_add(stream->seat.branch, operation) : STATUS_ILLEGAL_STATE;
    operation_release(operation);
    return leave_with(status);
}

Status stream_capture(Stream stream, Operation *operation) {
    if (diversion) {
        *diversion = operation;
        return STATUS_OK;
    }
    StreamState *state;
    Status status = stream_enter_to_use(stream, &state, true);
    if (status == STATUS_OK)
        return capture_and_leave(state, operation);
    operation_drop(operation);
    return status;
}

Status stream_refuse_capture(Stream stream) {
    StreamState *state;
    return stream_enter_to_use(stream, &state, false) ?: leave_with(STATUS_OK);
}

Status stream_submit(Stream stream, Command *command) {
    if (diversion)
        return stream_capture(stream, operation_create(NODE_KERNEL, command));
    StreamState *state;
    Status status = stream_enter_with_room(
        stream, &state, command->kind == COMMAND_LAUNCH || command->kind == COMMAND_LIBRARY);
    if (status != STATUS_OK) {
        command_destroy(command);
        return status;
    }
    return state->seat.branch ? capture_and_leave(state, operation_create(NODE_KERNEL, command))
                              : start_and_leave(append(state, command));
}

Status stream_enter_for_graph(Stream stream, StreamState **state) {
    return stream_enter_with_room(stream, state, false);
}

Device *stream_append_graph(StreamState *stream, Task **entry, Task **end) {
    *entry = append(stream, NULL);
    *end = task_create_in_graph(stream->device, NULL,
                                (TaskPlace){timeline_of(stream), .is_group = true});
    task_depend(*end, *entry);
    set_last(stream, *end);
    return stream->device;
}

Status stream_run(Stream stream, const Command *command) {
    StreamState *state;
    Status status = stream_enter_to_use(stream, &state, false);
    if (status != STATUS_OK)
        return status;
    const Device *device = state->device; // the stream may be destroyed during the wait
    Task *start = NULL;
    if (command->kind == COMMAND_STAGED_UPLOAD && listeners) {
        start = append(state, NULL);
        task_start(start);
    }
    Task *task = append(state, command_copy(command, 0));
    task_run_here(task);
    task_note_seen(start ?: task);
    task_assign(&start, NULL);
    task_assign(&task, NULL);
    return leave_synchronized(device);
}

static void serialize(Task *task, StreamState *state, DeviceSet devices) {
    FOR_EACH_DEVICE(device, devices | device_bit(state->device)) {
        order_after_all(task, device);
        task_assign(&device->serializer, task);
    }
    set_last(state, task);
}

Status stream_run_alone(const Command *command) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    StreamState *own = default_stream(device_current());
    Task *task = task_create(own->device, command_copy(command, 0), timeline_of(own));
    serialize(task, own, devices_all());
    task_run_here(task);
    task_note_seen(task);
    task_assign(&task, NULL);
    return leave_synchronized(own->device);
}

Status stream_serialize(Stream stream, DeviceSet devices) {
    StreamState *state;
    Status status = stream_enter_to_use(stream, &state, false);
    if (status != STATUS_OK)
        return status;
    Task *marker = task_create(state->device, NULL, timeline_of(state));
    serialize(marker, state, devices);
    return start_and_leave(marker);
}

// On success the caller holds the lock.
static Status enter_both(Stream stream, StreamState **stream_state, Event event,
                         EventState **event_state) {
    Status status = stream_enter_to_use(stream, stream_state, true);
    if (status != STATUS_OK)
        return status;
    *event_state = span_find(&events_by_handle, span_of(event, 1));
    if (*event_state)
        return STATUS_OK;
    tasks_leave();
    return STATUS_INVALID_HANDLE;
}

Status stream_capture_event(Stream stream, Event event, bool records) {
    StreamState *captured;
    EventState *state;
    Status status = enter_both(stream, &captured, event, &state);
    if (status != STATUS_OK)
        return status;
    if (!captured->seat.branch)
        return leave_with(STATUS_INVALID_VALUE);
    Operation *operation = operation_create(records ? NODE_RECORD : NODE_WAIT, NULL);
    operation->event = event;
    return capture_and_leave(captured, operation);
}

Status stream_wait_event(Stream stream, Event event) {
    StreamState *waiter;
    EventState *awaited;
    Status status = enter_both(stream, &waiter, event, &awaited);
    if (status != STATUS_OK)
        return status;
    if (waiter->seat.branch || awaited->captured.capture)
        return leave_with(capture_wait(&waiter->seat, &awaited->captured, awaited->mark));
    Task *marker = append(waiter, NULL);
    task_depend(marker, awaited->mark);
    return start_and_leave(marker);
}

Status stream_query(Stream stream) {
    StreamState *state;
    Status status = stream_enter_to_use(stream, &state, false);
    if (status != STATUS_OK)
        return status;
    Task *others = is_default(state) ? gather(state->device, false) : NULL;
    bool done = task_is_done(state->last) && task_is_done(others);
    if (done)
        task_note_seen(others);
    return leave_with_answer(state->device, done, state->last);
}

Status stream_synchronize(Stream stream) {
    StreamState *state;
    Status status = stream_enter_to_use(stream, &state, false);
    if (status != STATUS_OK)
        return status;
    Task *marker = task_create(state->device, NULL, 0);
    if (is_default(state))
        order_after(marker, state);
    else
        task_depend(marker, state->last);
    return wait_and_leave(state->device, marker);
}

Status stream_synchronize_all(Device *device) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    Task *marker = task_create(device, NULL, 0);
    order_after_all(marker, device);
    return wait_and_leave(device, marker);
}

Status stream_synchronize_devices(DeviceSet devices) {
    Device *current = device_current();
    FOR_EACH_DEVICE(device, devices & ~device_bit(current))
        stream_synchronize_all(device);
    return stream_synchronize_all(current);
}

Status event_create(bool timed, Event *event) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    EventState *state = report_unless_allocated(malloc(sizeof *state));
    *state = (EventState){.device = device_current(), .timed = timed};
    LIST_INSERT_HEAD(&events, state, link);
    *event = handle_issue(&events_by_handle, &state->handle);
    tasks_leave();
    return STATUS_OK;
}

static void event_free(EventState *state) {
    tdelete(state, &events_by_handle, span_compare);
    LIST_REMOVE(state, link);
    task_assign(&state->mark, NULL);
    capture_record(NULL, &state->captured);
    free(state);
}

Status event_destroy(Event event) {
    EventState *state;
    Status status = event_enter(event, &state);
    if (status != STATUS_OK)
        return status;
    event_free(state);
    tasks_leave();
    return STATUS_OK;
}

Status event_record(Event event, Stream stream) {
    StreamState *timeline;
    EventState *state;
    Status status = enter_both(stream, &timeline, event, &state);
    if (status != STATUS_OK)
        return status;
    if (state->device != timeline->device)
        return leave_with(STATUS_INVALID_HANDLE);
    capture_record(timeline->seat.branch, &state->captured);
    if (timeline->seat.branch)
        return leave_with(STATUS_OK);
    Task *marker = append(timeline, NULL);
    task_assign(&state->mark, marker);
    return start_and_leave(marker);
}

bool event_exists(Event event) {
    return handle_find(&events_by_handle, event);
}

void event_mark_with(Event event, Task *task) {
    EventState *state = handle_find(&events_by_handle, event);
    capture_record(NULL, &state->captured);
    task_assign(&state->mark, task);
}

void event_hold_back(Event event, Task *task) {
    task_depend(task, ((EventState *)handle_find(&events_by_handle, event))->mark);
}

Status event_query(Event event) {
    EventState *state;
    Status status = event_enter_to_ask(event, &state);
    return status != STATUS_OK
               ? status
               : leave_with_answer(state->device, task_is_done(state->mark), state->mark);
}

Status event_synchronize(Event event) {
    EventState *state;
    Status status = event_enter_to_ask(event, &state);
    if (status != STATUS_OK)
        return status;
    Task *marker = task_create(state->device, NULL, 0);
    task_depend(marker, state->mark);
    return wait_and_leave(state->device, marker);
}

static bool has_time(const EventState *event) {
    return event && event->timed && event->mark;
}

Status event_elapsed(Event start, Event end, float *milliseconds) {
    EventState *from;
    Status status = event_enter(start, &from);
    if (status != STATUS_OK)
        return status;
    const EventState *to = span_find(&events_by_handle, span_of(end, 1));
    if (to && (from->captured.capture || to->captured.capture))
        status = capture_check_mark(&from->captured) ?: capture_check_mark(&to->captured);
    else if (!has_time(from) || !has_time(to) || from->device != to->device)
        status = STATUS_INVALID_HANDLE;
    else if (!task_is_done(from->mark) || !task_is_done(to->mark))
        status = STATUS_NOT_READY;
    else
        *milliseconds =
            (float)((double)(int64_t)(task_finish_time(to->mark) - task_finish_time(from->mark)) /
                    1e6);
    if (status == STATUS_OK) {
        task_note_seen(from->mark);
        task_note_seen(to->mark);
    }
    tasks_leave();
    return status;
}

void stream_reset(Device *device) {
    if (tasks_enter() != STATUS_OK)
        return;
    for (StreamState *stream = LIST_FIRST(&device->streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        stream_free(stream);
    }
    for (EventState *event = LIST_FIRST(&events), *next; event; event = next) {
        next = LIST_NEXT(event, link);
        if (event->device == device)
            event_free(event);
    }
    tasks_leave();
}
