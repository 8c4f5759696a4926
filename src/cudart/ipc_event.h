// Events that several processes may record and wait for. Each is an ordinary event, which orders
// the work of this process, with a state in shared memory beside it. These functions follow the
// ordinary ones, and do nothing for any other event.
#ifndef CUSIM_CUDART_IPC_EVENT_H
#define CUSIM_CUDART_IPC_EVENT_H

#include "cudart/api.h"

Status ipc_event_create(Event event);
void ipc_event_destroy(Event event);
void ipc_events_reset(const Device *device);

// Ends the process, since other processes would not see what a graph does with it.
void ipc_event_refuse_in_graph(Event event);

Status ipc_event_record(Event event, Stream stream);
Status ipc_event_await_in(Stream stream, Event event);
Status ipc_event_query(Event event);
Status ipc_event_synchronize(Event event);

#endif
