// Stream capture. A capture adds to a graph the work of the stream that began it, and of each
// stream that has since waited for one of its events. Each such stream has a *branch*, whose
// *frontier* is the set of nodes that its next one will depend on.
#ifndef CUSIM_SIM_QUEUE_CAPTURE_H
#define CUSIM_SIM_QUEUE_CAPTURE_H

#include "sim/queue/graph.h"

#include <pthread.h>

// The values are those of cudaStreamCaptureMode.
typedef enum CaptureMode { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED } CaptureMode;

typedef struct Frontier {
    SEQUENCE(NodeHandle) nodes;
    SEQUENCE(EdgeData) data;
} Frontier;

typedef struct Capture {
    uint64_t id;
    GraphHandle graph;
    bool made_graph, is_invalid;
    CaptureMode mode;
    pthread_t thread;
    struct Branch *origin, *branches;
    Frontier dropped; // from frontiers by the program, which need not join them
    LIST_ENTRY(Capture) link;
} Capture;

// It lasts as long as its capture, even if its stream does not.
typedef struct Branch {
    Capture *capture;
    struct CaptureSeat *seat; // null once the stream is destroyed
    Frontier frontier;
    struct Branch *next;
} Branch;

// A stream's part.
typedef struct CaptureSeat {
    Device *device;
    bool is_legacy, is_blocking;
    Branch *branch; // null unless it is being captured
} CaptureSeat;

// An event's part, if it was last recorded in a capture.
typedef struct CaptureMark {
    uint64_t capture;
    Frontier frontier;
} CaptureMark;

// These need the lock of task.h, and those that fail mostly invalidate the capture.

// With a null graph it makes one.
Status capture_begin(CaptureSeat *seat, CaptureMode mode, Graph *graph, Dependencies dependencies);
// The graph is null if the capture ended in failure.
Status capture_end(CaptureSeat *seat, GraphHandle *graph);
// As the stream is destroyed.
void capture_leave(CaptureSeat *seat);

// Whether the stream may be used now, for something that can or cannot be captured.
Status capture_check_use(const CaptureSeat *seat, bool can_be_captured);
// Whether it is the legacy stream, and would wait for one that is being captured.
bool capture_blocks(const CaptureSeat *seat);

Status capture_add(Branch *branch, Operation *operation);
Status capture_change_frontier(Branch *branch, Dependencies dependencies, bool replaces);

// With a null branch, it clears the mark.
void capture_record(const Branch *branch, CaptureMark *mark);
// For a wait in which the stream or the event belongs to a capture.
Status capture_wait(CaptureSeat *seat, const CaptureMark *mark, bool has_other_mark);
// Whether the host may ask about the event.
Status capture_check_mark(const CaptureMark *mark);
// Whether the calling thread's mode lets it make a call that a capture would miss.
Status capture_check_mode(void);

// These need no lock.
bool capture_is_anywhere(void);
CaptureMode *capture_thread_mode(void);

// These take it. The first is capture_check_mode, and the second comes before a wait for a device.
Status capture_check_unsafe(void);
Status capture_check_device(const Device *device);

// Of stream.c. On success the caller holds the lock.
Status stream_enter_seat(Stream stream, CaptureSeat **seat);

#endif
