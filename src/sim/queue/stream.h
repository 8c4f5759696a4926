// Streams and events. Work runs on background threads, in the order that CUDA promises and no
// other. A null Stream is the current device's legacy default stream. Handles are checked, never
// trusted: a stale or made-up one gives STATUS_INVALID_HANDLE. A call that waits returns the
// device's fault, if it has one, and first prints what kernels have printed.
#ifndef CUSIM_SIM_QUEUE_STREAM_H
#define CUSIM_SIM_QUEUE_STREAM_H

#include "sim/queue/command.h"

typedef struct StreamHandle *Stream;
typedef struct EventHandle *Event;
typedef struct Operation Operation;

typedef struct StreamTraits {
    bool non_blocking; // not ordered against the default stream
    int priority;      // a hint, as on a GPU; recorded only
    ContextId context;
    Device *device; // set by stream_create
} StreamTraits;

Status stream_create(Device *device, StreamTraits traits, Stream *stream);
Status stream_destroy(Stream stream); // returns at once; its work still runs
Status stream_traits(Stream stream, StreamTraits *traits);

// Queues a command from command_copy, and takes it over even if that fails. A command that tries to
// queue or to wait gets STATUS_NOT_PERMITTED.
Status stream_submit(Stream stream, Command *command);

// Runs a command in the stream's order on the calling thread, and returns the device's fault.
Status stream_run(Stream stream, const Command *command);

// The same, but after all earlier work of every device, and before all later.
Status stream_run_alone(const Command *command);

// Marks a point in the stream that follows all earlier work of every stream of these devices, and
// precedes all later.
Status stream_serialize(Stream stream, DeviceSet devices);

Status stream_wait_event(Stream stream, Event event);
Status stream_query(Stream stream); // STATUS_NOT_READY while it has work
Status stream_synchronize(Stream stream);
Status stream_synchronize_all(Device *device);

// Waits for the work of them all, and gives the current device's fault.
Status stream_synchronize_devices(DeviceSet devices);

Status event_create(bool timed, Event *event);
Status event_destroy(Event event);
Status event_record(Event event, Stream stream); // STATUS_INVALID_HANDLE on another device
Status event_query(Event event);
Status event_synchronize(Event event);
// STATUS_INVALID_HANDLE if either is untimed or was never recorded, or they are of two devices.
Status event_elapsed(Event start, Event end, float *milliseconds);

// ---- For graphs ----

// stream_submit captures launches and libraries' work, and refuses any other command in a stream
// that is being captured. For those, the caller asks first, and then describes a node.
bool stream_is_captured(Stream stream);
Status stream_capture(Stream stream, Operation *operation); // takes over the reference
Status stream_refuse_capture(Stream stream);                // for a call that cannot be captured
// Adds a node that records the event, or waits for it, each time the graph runs.
Status stream_capture_event(Stream stream, Event event, bool records);

// Until it is called again with what it returns, every stream seems to the calling thread to be
// captured, and the operation is put in `*to`. So a node is made by the call that queues its like.
Operation **stream_divert(Operation **to);

// On success the caller holds the lock of task.h, which the rest need.
Status stream_enter_for_graph(Stream stream, struct StreamState **state);
// Gives the caller two tasks to start, the second a group.
Device *stream_append_graph(struct StreamState *stream, struct Task **entry, struct Task **end);
bool event_exists(Event event);
void event_mark_with(Event event, struct Task *task);
void event_hold_back(Event event, struct Task *task); // until its latest mark

// Destroys the device's streams and events.
void stream_reset(Device *device);

#endif
