// Nothing in a trace is trusted: every size and number is tested before it is used, and what is
// kept in memory is bounded by a multiple of what has been read.
#include "diff/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECORD_HEADER = 8, CHECKSUM_SIZE = 8, SPAN_HEADER = 16, CACHED_PAGES = 61 };

// A page's place is its position in the file, or this and the byte that fills it.
static const uint64_t FILLED = (uint64_t)1 << 63;

typedef struct TraceFile {
    FILE *stream;
    uint64_t size, position, checksum;
    bool verifies, in_launch;
    Place place;
    Event coming; // has the next launch's nodes
    unsigned char record[RECORD_HEADER + TRACE_MAX_PAYLOAD];
    struct {
        uint64_t place;
        unsigned char bytes[TRACE_PAGE];
    } cache[CACHED_PAGES];
} TraceFile;

// What is left of a record's payload.
typedef struct Fields {
    const unsigned char *next, *end;
    bool overrun;
} Fields;

static uint64_t take_number(Fields *fields, size_t size) {
    fields->overrun |= (size_t)(fields->end - fields->next) < size;
    if (fields->overrun)
        return 0;
    fields->next += size;
    return xxh_load(fields->next - size, size);
}

static uint32_t take_u32(Fields *fields) {
    return (uint32_t)take_number(fields, sizeof(uint32_t));
}

static uint64_t take_u64(Fields *fields) {
    return take_number(fields, sizeof(uint64_t));
}

// Text reaches the terminal, so control characters become question marks.
static const char *take_text(Fields *fields) {
    unsigned char *text = (unsigned char *)fields->next;
    const unsigned char *end = memchr(text, 0, (size_t)(fields->end - text));
    fields->overrun |= !end;
    if (fields->overrun)
        return "";
    fields->next = end + 1;
    for (unsigned char *letter = text; *letter; letter++)
        if (*letter < ' ' || *letter == 0x7f)
            *letter = '?';
    return (const char *)text;
}

static char *copy_of(const char *text) {
    return text_format("%s", text);
}

static bool broken(Trace *trace, char *problem) {
    trace->problem = problem;
    trace->event = (Event){.kind = EVENT_BROKEN, .name = ""};
    return false;
}

static bool cut_short(Trace *trace) {
    trace->is_cut_short = true;
    return broken(trace, text_format("is cut short: it stops after %" PRIu64 " bytes and %" PRIu32
                                     " launches, without its last record",
                                     trace->file->size, trace->launches));
}

static bool damaged(Trace *trace, const char *why) {
    return broken(trace, text_format("is damaged: the record at byte %" PRIu64 " %s",
                                     trace->file->position, why));
}

static void read_header(Trace *trace) {
    enum { MAGIC_SIZE = sizeof TRACE_MAGIC - 1 };
    TraceFile *file = trace->file;
    unsigned char header[MAGIC_SIZE + sizeof(uint32_t)] = {0};
    size_t size = fread(header, 1, sizeof header, file->stream);
    uint64_t version = xxh_load(header + MAGIC_SIZE, sizeof(uint32_t));
    file->position = sizeof header;
    if (memcmp(header, TRACE_MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0)
        broken(trace, copy_of("is not a trace of cusim diff"));
    else if (size < sizeof header)
        cut_short(trace);
    else if (version > TRACE_VERSION)
        broken(trace, text_format("is newer than this cusim: it has version %" PRIu64 " of the "
                                  "format, and cusim " CUSIM_VERSION " reads up to version %d",
                                  version, TRACE_VERSION));
    else if (!version)
        broken(trace, copy_of("is damaged: its version is 0"));
}

Trace *trace_open(const char *path) {
    Trace *trace = memory_resize(NULL, sizeof *trace);
    TraceFile *file = memory_require(calloc(1, sizeof *file));
    *trace = (Trace){.path = path, .file = file};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        broken(trace, copy_of("is not a regular file"));
    } else if (!(file->stream = fopen(path, "re")) || fstat(fileno(file->stream), &status) != 0) {
        broken(trace, text_format("cannot be read: %s", strerror(errno)));
    } else {
        file->size = (uint64_t)status.st_size;
        read_header(trace);
    }
    return trace;
}

static void launch_release(Event *launch) {
    free((void *)launch->name);
    free((void *)launch->arguments);
    for (size_t i = 0; i < launch->node_count; i++)
        free((void *)launch->nodes[i].arguments);
    free(launch->nodes);
}

void trace_close(Trace *trace) {
    for (size_t i = 0; i < trace->buffer_count; i++) {
        free(trace->buffers[i]->name);
        free(trace->buffers[i]->pages);
        free(trace->buffers[i]);
    }
    for (size_t i = 0; i < trace->facts.count; i++)
        free((void *)trace->facts.items[i]);
    for (size_t i = 0; i < trace->answer_count; i++)
        free(trace->answers[i].subject);
    TraceFile *file = trace->file;
    if (file->stream)
        fclose(file->stream);
    launch_release(&file->coming);
    launch_release(&trace->launch);
    launch_release(&trace->previous_launch);
    void *blocks[] = {file,           trace->buffers,  trace->facts.items,
                      trace->answers, trace->mappings, trace->problem,
                      trace};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

// ---- Records ----

static Buffer *take_live_buffer(Trace *trace, Fields *fields) {
    uint32_t number = take_u32(fields);
    Buffer *buffer = number && number <= trace->buffer_count ? trace->buffers[number - 1] : NULL;
    return buffer && !buffer->freed ? buffer : NULL;
}

static bool read_buffer(Trace *trace, Fields *fields) {
    Buffer read = {.number = take_u32(fields), .place = trace->file->place};
    uint32_t kind = take_u32(fields);
    read.base = take_u64(fields);
    read.size = take_u64(fields);
    const char *name = take_text(fields);
    if (read.number != trace->buffer_count + 1 || kind >= BUFFER_KIND_COUNT ||
        read.size > INT64_MAX || read.size > UINT64_MAX - read.base)
        return false;
    read.kind = (BufferKind)kind;
    read.name = copy_of(name);
    read.previous_live = trace->last_live;
    Buffer *buffer = memcpy(memory_resize(NULL, sizeof read), &read, sizeof read);
    *(trace->last_live ? &trace->last_live->next_live : &trace->first_live) = buffer;
    trace->last_live = buffer;
    *APPEND(trace->buffers, trace->buffer_count) = buffer;
    return true;
}

static bool read_free(Trace *trace, Fields *fields) {
    Buffer *buffer = take_live_buffer(trace, fields);
    if (!buffer)
        return false;
    Buffer *previous = buffer->previous_live, *next = buffer->next_live;
    *(previous ? &previous->next_live : &trace->first_live) = next;
    *(next ? &next->previous_live : &trace->last_live) = previous;
    free(buffer->pages);
    buffer->pages = NULL;
    buffer->page_count = 0;
    buffer->freed = true;
    return true;
}

// A span is whole pages, and the first spans of a buffer leave no gap.
static bool read_span(Trace *trace, Fields *fields, bool is_fill) {
    Buffer *buffer = take_live_buffer(trace, fields);
    uint64_t offset = take_u64(fields), size = take_u32(fields);
    uint64_t place = is_fill ? FILLED | take_number(fields, 1)
                             : trace->file->position + RECORD_HEADER + SPAN_HEADER;
    if (!buffer || !size || size > TRACE_MAX_SPAN || offset % TRACE_PAGE ||
        offset / TRACE_PAGE > buffer->page_count || offset + size > buffer->size ||
        (size % TRACE_PAGE && offset + size != buffer->size) ||
        (uint64_t)(fields->end - fields->next) != (is_fill ? 0 : size))
        return false;
    fields->next = fields->end;
    for (uint64_t at = 0; at < size; at += TRACE_PAGE) {
        size_t index = (offset + at) / TRACE_PAGE;
        if (index == buffer->page_count)
            *APPEND(buffer->pages, buffer->page_count) = (Page){0};
        buffer->pages[index].at[MOMENT_NOW] = is_fill ? place : place + at;
    }
    buffer->changed = true;
    return true;
}

static bool read_call(Trace *trace, Fields *fields) {
    Event *event = &trace->event;
    *event = (Event){.kind = EVENT_CALL, .place = trace->file->place, .code = take_u32(fields)};
    event->is_query = take_u32(fields);
    uint32_t allocated = take_u32(fields);
    event->name = take_text(fields);
    if (allocated > trace->buffer_count)
        return false;
    event->allocated = allocated ? trace->buffers[allocated - 1] : NULL;
    if (event->allocated)
        event->allocated->place = event->place;
    return true;
}

static void take_arguments(Event *event, Fields *fields) {
    size_t size = event->arguments_size = (size_t)(fields->end - fields->next);
    event->arguments = memcpy(memory_resize(NULL, size + 1), fields->next, size);
    fields->next = fields->end;
}

static bool read_launch(Trace *trace, Fields *fields) {
    TraceFile *file = trace->file;
    Event event = {.kind = EVENT_LAUNCH,
                   .place = file->place,
                   .nodes = file->coming.nodes,
                   .node_count = file->coming.node_count};
    file->coming = (Event){0};
    for (int i = 0; i < 6; i++)
        (i < 3 ? event.grid : event.block)[i % 3] = take_u32(fields);
    event.shared_bytes = take_u64(fields);
    event.name = copy_of(take_text(fields));
    take_arguments(&event, fields);
    launch_release(&trace->previous_launch);
    trace->previous_launch = trace->launch;
    trace->launch = trace->event = event;
    for (Buffer *buffer = trace->first_live; buffer; buffer = buffer->next_live)
        for (size_t i = 0; buffer->changed && i < buffer->page_count; i++)
            buffer->pages[i].at[MOMENT_BEFORE] = buffer->pages[i].at[MOMENT_NOW];
    return ++trace->launches != 0;
}

static void read_answer(Trace *trace, Fields *fields) {
    Answer answer = {.question = take_u32(fields)};
    answer.a = take_u64(fields);
    answer.b = take_u64(fields);
    answer.value = (int64_t)take_u64(fields);
    answer.subject = copy_of(take_text(fields));
    *APPEND(trace->answers, trace->answer_count) = answer;
}

static bool read_fields(Trace *trace, uint32_t kind, Fields *fields) {
    TraceFile *file = trace->file;
    switch (kind) {
    case RECORD_FACT:
        words_add(&trace->facts, copy_of(take_text(fields)));
        words_add(&trace->facts, copy_of(take_text(fields)));
        return true;
    case RECORD_ANSWER:
        read_answer(trace, fields);
        return trace->answers[trace->answer_count - 1].question < QUESTION_C_VARIABLE;
    case RECORD_BUFFER:
        return !file->in_launch && read_buffer(trace, fields);
    case RECORD_FREE:
        return read_free(trace, fields);
    case RECORD_BYTES:
    case RECORD_FILL:
        return read_span(trace, fields, kind == RECORD_FILL);
    case RECORD_CALL:
        return !file->in_launch && read_call(trace, fields);
    case RECORD_LAUNCH:
        file->in_launch = !file->in_launch;
        return file->in_launch && read_launch(trace, fields);
    case RECORD_FINISH:
        trace->event = (Event){.kind = EVENT_FINISH, .name = "", .code = take_u32(fields)};
        trace->event.fault = take_u32(fields);
        file->in_launch = !file->in_launch;
        return !file->in_launch;
    case RECORD_END:
        trace->event = (Event){.kind = EVENT_END, .name = "", .code = take_u32(fields)};
        return !file->in_launch;
    case RECORD_PLACE:
        file->place.site = take_u64(fields);
        file->place.symbol = take_u64(fields);
        return true;
    case RECORD_NODE: {
        Event *node = APPEND(file->coming.nodes, file->coming.node_count);
        *node = (Event){.name = "", .place = file->place};
        take_arguments(node, fields);
        return true;
    }
    case RECORD_MAPPING: {
        AddressRange *mapping = APPEND(trace->mappings, trace->mapping_count);
        mapping->start = take_u64(fields);
        mapping->end = take_u64(fields);
        mapping->is_file = take_u32(fields);
        return true;
    }
    default:
        fields->next = fields->end;
        return kind >= RECORD_FIRST_OPTIONAL && kind <= RECORD_LAST_OPTIONAL;
    }
}

// Returns whether there are more records to read before the next event.
static bool read_record(Trace *trace) {
    TraceFile *file = trace->file;
    if (!fread(file->record, RECORD_HEADER, 1, file->stream))
        return cut_short(trace);
    uint32_t kind = (uint32_t)xxh_load(file->record, 4),
             size = (uint32_t)xxh_load(file->record + 4, 4);
    if (size > TRACE_MAX_PAYLOAD)
        return damaged(trace, "is longer than any can be");
    uint64_t end = file->position + RECORD_HEADER + size + CHECKSUM_SIZE, checksum;
    unsigned char *payload = file->record + RECORD_HEADER;
    size_t wanted =
        !file->verifies && kind == RECORD_BYTES && size > SPAN_HEADER ? SPAN_HEADER : size;
    if (end > file->size || fread(payload, 1, wanted, file->stream) != wanted ||
        (wanted < size && fseeko(file->stream, (off_t)(size - wanted), SEEK_CUR) != 0) ||
        !fread(&checksum, sizeof checksum, 1, file->stream))
        return cut_short(trace);
    if (file->verifies &&
        checksum != trace_checksum(file->checksum, file->record, RECORD_HEADER + size))
        return damaged(trace, "does not match its checksum");
    file->checksum = checksum;

    if (kind > RECORD_END && kind < RECORD_FIRST_OPTIONAL)
        return broken(trace,
                      text_format("is newer than this cusim: it has a record of kind %" PRIu32
                                  ", which cusim " CUSIM_VERSION " does not know",
                                  kind));
    Fields fields = {payload, payload + size, false};
    if (!read_fields(trace, kind, &fields) || fields.overrun || fields.next != fields.end)
        return damaged(trace, "makes no sense");
    if (kind == RECORD_END && end != file->size)
        return damaged(trace, "ends the trace, and yet more follows");
    file->position = end;
    return kind < RECORD_CALL || kind > RECORD_END;
}

const Event *trace_next(Trace *trace) {
    if (trace->event.kind != EVENT_END && trace->event.kind != EVENT_BROKEN)
        while (read_record(trace)) {
        }
    return &trace->event;
}

bool trace_reach(Trace *trace, uint32_t launch) {
    while (trace->launches < launch || trace->event.kind == EVENT_LAUNCH)
        if (trace_next(trace)->kind >= EVENT_END)
            return false;
    return trace->launches == launch && trace->event.kind == EVENT_FINISH;
}

Trace *trace_survey(const char *path) {
    Trace *trace = trace_open(path);
    trace->file->verifies = true;
    while (trace_next(trace)->kind < EVENT_END)
        for (Buffer *buffer = trace->first_live; trace->event.kind == EVENT_FINISH && buffer;
             buffer = buffer->next_live)
            buffer->changed = false;
    return trace;
}

const char *trace_fact(const Trace *trace, const char *name) {
    for (size_t i = 0; i + 1 < trace->facts.count; i += 2)
        if (text_equal(trace->facts.items[i], name))
            return trace->facts.items[i + 1];
    return NULL;
}

Bytes launch_next_argument(const Event *launch, size_t *position) {
    Fields fields = {launch->arguments + *position, launch->arguments + launch->arguments_size,
                     false};
    size_t size = take_u32(&fields);
    if (fields.overrun || size > (size_t)(fields.end - fields.next))
        return (Bytes){0};
    *position += sizeof(uint32_t) + size;
    return (Bytes){(char *)fields.next, size};
}

// ---- Memory ----

static const unsigned char *page_bytes(Trace *trace, uint64_t place) {
    TraceFile *file = trace->file;
    size_t slot = place % CACHED_PAGES;
    unsigned char *bytes = file->cache[slot].bytes;
    if (file->cache[slot].place == place)
        return bytes;
    if (place & FILLED)
        memset(bytes, (unsigned char)place, TRACE_PAGE);
    else if (pread(fileno(file->stream), bytes, TRACE_PAGE, (off_t)place) <= 0)
        fail(EXIT_USAGE, "%s changed while it was being read", trace->path);
    file->cache[slot].place = place;
    return bytes;
}

bool trace_read(Trace *trace, const Buffer *buffer, Moment moment, uint64_t offset, size_t size,
                void *bytes) {
    if (offset > buffer->size || size > buffer->size - offset)
        return false;
    for (size_t done = 0, piece; done < size; done += piece) {
        size_t index = (offset + done) / TRACE_PAGE, within = (offset + done) % TRACE_PAGE;
        if (index >= buffer->page_count || !buffer->pages[index].at[moment])
            return false;
        piece = size - done < TRACE_PAGE - within ? size - done : TRACE_PAGE - within;
        memcpy((char *)bytes + done, page_bytes(trace, buffer->pages[index].at[moment]) + within,
               piece);
    }
    return true;
}

Buffer *trace_find_buffer(const Trace *trace, uint64_t address) {
    Buffer *buffer = trace->last_live;
    while (buffer && address - buffer->base >= buffer->size)
        buffer = buffer->previous_live;
    return buffer;
}
