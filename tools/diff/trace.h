// Reads a trace as the run that it records: a series of calls and launches, and the device's memory
// as it stands at each. Memory stays in the file, and only the place of each page is kept.
#ifndef CUSIM_DIFF_TRACE_H
#define CUSIM_DIFF_TRACE_H

#include "diff/recorder/trace_format.h"
#include "support/file.h"
#include "support/text.h"

// A page's content at three moments.
typedef enum Moment {
    MOMENT_NOW,
    MOMENT_BEFORE, // the latest launch
    MOMENT_JUDGED, // when it was last compared
    MOMENT_COUNT
} Moment;

typedef struct Page {
    uint64_t at[MOMENT_COUNT]; // equal numbers mean equal content; 0 is none yet
} Page;

// Offsets in cusim's executable. Other traces have zeros.
typedef struct Place {
    uint64_t site;   // a call's return address, or a variable
    uint64_t symbol; // a kernel's stub, or a variable's shadow
} Place;

typedef struct Buffer {
    uint32_t number;
    BufferKind kind;
    uint64_t base, size;
    char *name; // of a variable
    Place place;
    Page *pages; // null once it is freed
    size_t page_count;
    bool freed;
    bool changed; // since its reader last cleared this
    struct Buffer *previous_live, *next_live;
} Buffer;

typedef enum EventKind {
    EVENT_CALL,
    EVENT_LAUNCH,
    EVENT_FINISH, // of the launch before it
    EVENT_END,
    EVENT_BROKEN, // the trace's `problem` says why
} EventKind;

// What it points to lasts until the trace's next event, or for a launch, for one launch more.
typedef struct Event {
    EventKind kind;
    const char *name;
    Place place;
    uint32_t code;  // a cudaError_t, or the exit status
    uint32_t fault; // of the kernel itself
    bool is_query;
    Buffer *allocated;
    uint32_t grid[3], block[3];
    uint64_t shared_bytes;
    const unsigned char *arguments;
    size_t arguments_size;
    struct Event
        *nodes; // the kernels given to graphs since the launch before, with their arguments
    size_t node_count;
} Event;

typedef struct Answer {
    uint32_t question;
    uint64_t a, b;
    int64_t value;
    char *subject;
} Answer;

typedef struct AddressRange {
    uint64_t start, end;
    bool is_file;
} AddressRange;

// The lists hold what has been read so far.
typedef struct Trace {
    const char *path;
    char *problem; // completes a sentence that starts with the path; null if there is none
    bool is_cut_short;
    Event event, launch, previous_launch;
    uint32_t launches;
    Buffer **buffers; // by number, less one
    Buffer *first_live, *last_live;
    Words facts; // names and values in turn
    Answer *answers;
    AddressRange *mappings;
    size_t buffer_count, answer_count, mapping_count;
    struct TraceFile *file;
} Trace;

// Both return a trace even if it has a problem. The second reads to the end and tests every
// checksum, which the first does not.
Trace *trace_open(const char *path);
Trace *trace_survey(const char *path);
void trace_close(Trace *trace);

// After the end or a break, it gives that event again.
const Event *trace_next(Trace *trace);

// Goes on until that launch has finished. False if it never does.
bool trace_reach(Trace *trace, uint32_t launch);

// Null if it has none of that name.
const char *trace_fact(const Trace *trace, const char *name);

// `position` starts at 0. The data is null after the last.
Bytes launch_next_argument(const Event *launch, size_t *position);

// False unless all those bytes had been recorded by then.
bool trace_read(Trace *trace, const Buffer *buffer, Moment moment, uint64_t offset, size_t size,
                void *bytes);

// The live buffer that holds `address`, or null.
Buffer *trace_find_buffer(const Trace *trace, uint64_t address);

#endif
