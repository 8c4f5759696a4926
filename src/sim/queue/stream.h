// Streams and events. Work runs on background threads, in the order that CUDA promises and no
// other. A null Stream is the current device's legacy default stream. Handles are checked, never
// trusted: a stale or made-up one gives STATUS_INVALID_HANDLE. A call that waits returns the
// device's fault, if it has one, and first prints what kernels have printed.
#ifndef CUSIM_SIM_QUEUE_STREAM_H
#define CUSIM_SIM_QUEUE_STREAM_H

#include "sim/queue/command.h"

typedef struct StreamHandle *Stream;
typedef struct EventHandle *Event;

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

// Destroys the device's streams and events.
void stream_reset(Device *device);

#endif
