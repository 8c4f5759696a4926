// The memory that kernels can reach. Only a hash of each page is kept, and memory is read a piece
// at a time, so the recorder needs little of its own.
#include "recorder.h"

#include <sys/queue.h>

enum { EXIT_CANNOT_READ = 70, MIXED = -1, UNCHANGED = -2 };

struct Buffer {
    TAILQ_ENTRY(Buffer) link;
    uint32_t number;
    BufferKind kind;
    char *base;
    size_t size;
    bool host_can_read, hidden;
    uint64_t *hashes; // null until it is first read
    // For a CUDA array, whose rows are recorded without gaps at an address that no memory has.
    void *owner;
    cudaArray_t array;
    struct cudaExtent extent;
};

static TAILQ_HEAD(Buffers, Buffer) buffers = TAILQ_HEAD_INITIALIZER(buffers);

PRIVATE uint32_t buffer_add(BufferKind kind, void *base, size_t size, const char *name,
                            bool host_can_read) {
    static uint32_t count;
    Buffer *buffer = recorder_resize(NULL, sizeof *buffer);
    *buffer = (Buffer){.number = ++count,
                       .kind = kind,
                       .base = base,
                       .size = size,
                       .host_can_read = host_can_read};
    TAILQ_INSERT_TAIL(&buffers, buffer, link);
    record_begin(RECORD_BUFFER);
    record_u32(buffer->number);
    record_u32(kind);
    record_u64((uintptr_t)base);
    record_u64(size);
    record_text(name);
    record_end();
    return buffer->number;
}

PRIVATE Buffer *buffer_find(const void *base) {
    Buffer *buffer = TAILQ_LAST(&buffers, Buffers);
    while (buffer && (buffer->base != base || buffer->hidden))
        buffer = TAILQ_PREV(buffer, Buffers, link);
    return buffer;
}

static cudaError_t array_copy(const Buffer *buffer, void *bytes, enum cudaMemcpyKind kind) {
    size_t height = buffer->extent.height, pitch = buffer->size / buffer->extent.depth / height;
    struct cudaPitchedPtr host = {bytes, pitch, pitch, height};
    struct cudaMemcpy3DParms copy = {.extent = buffer->extent, .kind = kind};
    *(kind == cudaMemcpyHostToDevice ? &copy.dstArray : &copy.srcArray) = buffer->array;
    *(kind == cudaMemcpyHostToDevice ? &copy.srcPtr : &copy.dstPtr) = host;
    return OWN(cudaMemcpy3D(&copy));
}

PRIVATE uint32_t buffer_add_array(void *owner, cudaArray_t array) {
    static uintptr_t next_address = UINT64_C(0x7a5c) << 48;
    struct cudaChannelFormatDesc bits;
    struct cudaExtent extent;
    unsigned flags;
    if (OWN(cudaArrayGetInfo(&bits, &extent, &flags, array)))
        return 0;
    extent.height += !extent.height;
    extent.depth += !extent.depth;
    size_t size = extent.width * extent.height * extent.depth *
                  (size_t)(bits.x + bits.y + bits.z + bits.w) / 8;
    uint32_t number = buffer_add(BUFFER_DEVICE, (void *)next_address, size, "", false);
    next_address += size + TRACE_PAGE;
    Buffer *buffer = TAILQ_LAST(&buffers, Buffers);
    buffer->owner = owner;
    buffer->array = array;
    buffer->extent = extent;
    void *fresh = memset(recorder_resize(NULL, size), TRACE_FRESH_BYTE, size);
    array_copy(buffer, fresh, cudaMemcpyHostToDevice);
    OWN(cudaStreamSynchronize(cudaStreamLegacy));
    free(fresh);
    return number;
}

PRIVATE Buffer *buffer_find_array(const void *owner) {
    Buffer *buffer = TAILQ_LAST(&buffers, Buffers);
    while (buffer && (!buffer->array || buffer->owner != owner))
        buffer = TAILQ_PREV(buffer, Buffers, link);
    return buffer;
}

PRIVATE void buffer_hide(Buffer *buffer, bool hidden) {
    buffer->hidden = hidden;
}

PRIVATE void buffer_remove(Buffer *buffer) {
    record_begin(RECORD_FREE);
    record_u32(buffer->number);
    record_end();
    TAILQ_REMOVE(&buffers, buffer, link);
    free(buffer->hashes);
    free(buffer);
}

PRIVATE void buffers_remove_all(void) {
    for (Buffer *buffer = TAILQ_FIRST(&buffers), *next; buffer; buffer = next) {
        next = TAILQ_NEXT(buffer, link);
        if (!buffer->hidden)
            buffer_remove(buffer);
    }
}

static size_t at_most(size_t size, size_t limit) {
    return size < limit ? size : limit;
}

// UNCHANGED, MIXED, or the one byte that the page is made of.
static int page_classify(uint64_t *hash, bool is_new, const unsigned char *page, size_t size) {
    uint64_t now = trace_checksum(0, page, size);
    if (!is_new && *hash == now)
        return UNCHANGED;
    *hash = now;
    return memcmp(page, page + 1, size - 1) == 0 ? *page : MIXED;
}

static void record_pages(const Buffer *buffer, int content, size_t offset,
                         const unsigned char *bytes, size_t size) {
    if (content == UNCHANGED)
        return;
    record_begin(content == MIXED ? RECORD_BYTES : RECORD_FILL);
    record_u32(buffer->number);
    record_u64(offset);
    record_u32((uint32_t)size);
    record_bytes(bytes, content == MIXED ? size : 1);
    record_end();
}

// Neighbouring pages of one class share a record.
static void span_record_changes(Buffer *buffer, bool is_new, size_t offset,
                                const unsigned char *bytes, size_t size) {
    size_t start = 0;
    int content = UNCHANGED;
    for (size_t at = 0; at < size; at += TRACE_PAGE) {
        int next = page_classify(&buffer->hashes[(offset + at) / TRACE_PAGE], is_new, bytes + at,
                                 at_most(size - at, TRACE_PAGE));
        if (next == content)
            continue;
        record_pages(buffer, content, offset + start, bytes + start, at - start);
        start = at;
        content = next;
    }
    record_pages(buffer, content, offset + start, bytes + start, size - start);
}

static cudaError_t buffer_record_changes(Buffer *buffer) {
    static unsigned char *span;
    if (!span)
        span = recorder_resize(NULL, TRACE_MAX_SPAN);
    bool is_new = !buffer->hashes;
    if (is_new)
        buffer->hashes = recorder_resize(NULL, (buffer->size / TRACE_PAGE + 1) * sizeof(uint64_t));
    char *texels = buffer->array ? recorder_resize(NULL, buffer->size) : NULL;
    cudaError_t error = texels ? array_copy(buffer, texels, cudaMemcpyDeviceToHost) : cudaSuccess;
    for (size_t offset = 0; !error && offset < buffer->size; offset += TRACE_MAX_SPAN) {
        size_t size = at_most(buffer->size - offset, TRACE_MAX_SPAN);
        if (texels || buffer->host_can_read)
            memcpy(span, (texels ? texels : buffer->base) + offset, size);
        else
            error = OWN(cudaMemcpy(span, buffer->base + offset, size, cudaMemcpyDeviceToHost));
        if (!error)
            span_record_changes(buffer, is_new, offset, span, size);
    }
    free(texels);
    return error;
}

PRIVATE void buffers_record_changes(bool everything) {
    for (Buffer *buffer = TAILQ_FIRST(&buffers), *next; buffer; buffer = next) {
        next = TAILQ_NEXT(buffer, link);
        bool may_have_changed = everything || !buffer->hashes || buffer->kind != BUFFER_DEVICE;
        cudaError_t error =
            may_have_changed && !buffer->hidden ? buffer_record_changes(buffer) : cudaSuccess;
        // nvcc registers variables that its optimiser has removed.
        if (error && buffer->kind == BUFFER_VARIABLE)
            buffer_remove(buffer);
        else if (error)
            recorder_fail(EXIT_CANNOT_READ, "cannot read an allocation of %zu bytes at %p: %s",
                          buffer->size, (void *)buffer->base, cudaGetErrorString(error));
    }
}
