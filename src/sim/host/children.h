// Dynamic parallelism: the work that a grid queues, and the grid's own streams and events.
//
// CUDA promises a parent nothing of its children's progress, so they start only once its last
// thread has ended. They run within its task, one at a time and in the order in which they were
// queued, which every stream and event allows; each is followed by all its descendants. The tail
// stream comes last. So streams and events decide nothing here but what the listeners are told.
#ifndef CUSIM_SIM_HOST_CHILDREN_H
#define CUSIM_SIM_HOST_CHILDREN_H

#include "sim/host/launch.h"
#include "sim/kernel/model.h"

// As CUDA's handles. The null stream is the block's.
enum { CHILD_STREAM_LEGACY = 1, CHILD_STREAM_THREAD, CHILD_STREAM_TAIL, CHILD_STREAM_FORGOTTEN };

typedef enum ChildHandle { CHILD_STREAM, CHILD_EVENT } ChildHandle;

// A handle that is not the grid's own is a finding, and gives STATUS_INVALID_HANDLE.
Status children_create(Thread *self, ChildHandle kind, uintptr_t *handle);
Status children_destroy(Thread *self, ChildHandle kind, uintptr_t handle);
Status children_record(Thread *self, uintptr_t event, uintptr_t stream);
Status children_wait(Thread *self, uintptr_t stream, uintptr_t event);

// Takes over the command, even if it fails.
Status children_submit(Thread *self, uintptr_t stream, Command *command);
// The request's arguments are packed, and its own stream is not looked at.
Status children_launch(Thread *self, uintptr_t stream, const LaunchRequest *request);

// Device memory for a launch's parameters, or null. `request` is kept with it.
void *children_lend_buffer(Thread *self, size_t size, const LaunchRequest *request);
// After this the caller must release it. False if it is not one of the grid's.
bool children_reclaim_buffer(Thread *self, void *buffer, size_t *size, LaunchRequest *request);

// The thread's last error. With a `warning`, that is reported unless the thread looks.
void children_set_error(Thread *self, Status status, const char *warning);
Status children_read_error(Thread *self, bool clears);

// For when the last thread has ended. Returns null if none called any of the above.
Family *children_close(Launch *launch);
// Runs and frees those of a launch that the host made.
void children_run(Family *family);

#endif
