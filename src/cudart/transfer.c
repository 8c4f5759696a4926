// Whether the host waits follows "API synchronization behavior" in CUDA's runtime API reference:
// it depends on the kinds of memory, and not only on the function's name.
#include "cudart/transfer.h"

#include "cudart/copy_rules.h"
#include "cudart/graph_capture.h"
#include "cudart/range.h"
#include "sim/device/listener.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/parallel_copy.h"
#include "sim/report/report.h"

#include <string.h>

// An asynchronous copy from pageable memory returns once its source has been staged. CUDA's
// programming guide promises that up to this size. Past it, the host waits for the copy.
enum { MAX_STAGED_BYTES = 64 << 10 };

typedef struct Transfer {
    Command command;
    Layout to, from; // a fill has no source
    struct cudaExtent extent;
    uint32_t pattern;
    char staged[]; // if it has any bytes, the source
} Transfer;

static bool extent_is_empty(struct cudaExtent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

// How far a position lies from the start. False if that overflows.
static bool layout_offset(Layout layout, size_t x, size_t y, size_t z, size_t *offset) {
    return !__builtin_mul_overflow(y, layout.row_pitch, &y) &&
           !__builtin_mul_overflow(z, layout.slice_pitch, &z) &&
           !__builtin_add_overflow(x, y, offset) && !__builtin_add_overflow(*offset, z, offset);
}

static char *layout_row(Layout layout, size_t y, size_t z) {
    return layout.start + y * layout.row_pitch + z * layout.slice_pitch;
}

static bool layout_classify(Layout layout, struct cudaExtent extent, Access access,
                            enum cudaMemoryType *type) {
    size_t span;
    if (!layout_offset(layout, extent.width, extent.height - 1, extent.depth - 1, &span))
        return false;
    if (range_classify(layout.start, span, access, type))
        return true;
    ANNOUNCE(transfer_refused, layout.start, span, access == ACCESS_WRITE);
    return false;
}

bool layout_is_within_allocation(Layout layout, struct cudaExtent extent) {
    size_t span;
    Allocation found;
    return layout_offset(layout, extent.width, extent.height - 1, extent.depth - 1, &span) &&
           range_find(layout.start, span, &found);
}

cudaError_t layout_from_pitched(struct cudaPitchedPtr memory, struct cudaPos position,
                                struct cudaExtent extent, Layout *layout) {
    *layout = (Layout){memory.ptr, memory.pitch, 0};
    if (extent_is_empty(extent))
        return cudaSuccess;
    bool has_slices = extent.depth > 1 || position.z;
    bool has_rows = has_slices || extent.height > 1 || position.y;
    if (has_rows && (memory.pitch > MAX_PITCH || extent.width > memory.pitch))
        return cudaErrorInvalidPitchValue;
    if (has_rows && position.x > memory.pitch - extent.width)
        return cudaErrorInvalidValue;
    if (has_slices && (extent.height > memory.ysize || position.y > memory.ysize - extent.height ||
                       __builtin_mul_overflow(memory.pitch, memory.ysize, &layout->slice_pitch)))
        return cudaErrorInvalidValue;
    size_t offset;
    uintptr_t end;
    if (!memory.ptr || !layout_offset(*layout, position.x, position.y, position.z, &offset) ||
        offset > PTRDIFF_MAX || __builtin_add_overflow((uintptr_t)memory.ptr, offset, &end))
        return cudaErrorInvalidValue;
    layout->start += offset;
    return cudaSuccess;
}

static void transfer_perform(const Transfer *transfer, bool in_task) {
    for (size_t z = 0; z < transfer->extent.depth; z++) {
        for (size_t y = 0; y < transfer->extent.height; y++) {
            char *row = layout_row(transfer->to, y, z);
            const char *source = transfer->from.start ? layout_row(transfer->from, y, z) : NULL;
            if (in_task)
                ANNOUNCE(transferred, row, source, transfer->pattern, transfer->extent.width);
            if (source)
                parallel_copy(host_guard_unguarded(row), host_guard_unguarded(source),
                              transfer->extent.width);
            else
                parallel_fill(host_guard_unguarded(row), transfer->pattern, transfer->extent.width);
        }
    }
}

// A free in another stream, or of a pool's memory, may overtake a transfer that is waiting.
static bool was_freed(Device *device, const void *address) {
    Allocation found;
    if (!memory_is_reserved(address) || (memory_find(address, &found) && !found.is_dormant))
        return false;
    Finding finding = {.severity = SEVERITY_ERROR, .kind = KIND_USE_AFTER_FREE};
    finding_add(&finding, NULL, "memory was freed before a queued copy or memset of it ran");
    finding_report(&finding);
    device_set_fault(device, STATUS_ILLEGAL_ADDRESS);
    return true;
}

static Layout staged_layout(const Transfer *transfer) {
    struct cudaExtent extent = transfer->extent;
    return (Layout){(char *)transfer->staged, extent.width, extent.width * extent.height};
}

static void transfer_run(const Command *command, Device *device) {
    Transfer transfer = *(const Transfer *)command;
    if (command->size > sizeof transfer)
        transfer.from = staged_layout((const Transfer *)command);
    if (!device->fault && !was_freed(device, transfer.to.start) &&
        !was_freed(device, transfer.from.start))
        transfer_perform(&transfer, true);
}

static const Command transfer_command = {COMMAND_TRANSFER, sizeof(Transfer), transfer_run};

Command *transfer_make(Layout to, Layout from, uint32_t pattern, struct cudaExtent extent) {
    Transfer transfer = {transfer_command, .to = to, .from = from, .extent = extent,
                         .pattern = pattern};
    return command_copy(&transfer.command, 0);
}

// With `staged_bytes`, the source is read now.
static cudaError_t transfer_queue(Stream stream, const Transfer *transfer, size_t staged_bytes) {
    Transfer *queued = command_copy(&transfer->command, staged_bytes);
    if (staged_bytes)
        transfer_perform(&(Transfer){.to = staged_layout(queued),
                                     .from = transfer->from,
                                     .extent = transfer->extent},
                         false);
    return (cudaError_t)stream_submit(stream, &queued->command);
}

static bool is_on_host(enum cudaMemoryType type) {
    return type == cudaMemoryTypeUnregistered || type == cudaMemoryTypeHost;
}

static bool plain_forms_always_wait(void) {
    return device_current()->settings[SETTING_FLAGS] & cudaDeviceSyncMemops;
}

static bool host_waits_for_copy(enum cudaMemoryType to, enum cudaMemoryType from,
                                enum cudaMemcpyKind kind, bool async, size_t bytes) {
    if (!async)
        return to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice ||
               plain_forms_always_wait();
    if (kind == cudaMemcpyHostToHost || (is_on_host(to) && is_on_host(from)))
        return true;
    if (from == cudaMemoryTypeUnregistered)
        return to == cudaMemoryTypeManaged || bytes > MAX_STAGED_BYTES;
    return to == cudaMemoryTypeUnregistered;
}

// With unified addressing the pointers decide where a copy goes. The direction only demands that
// the device can reach what it calls device memory.
static bool direction_fits(enum cudaMemoryType to, enum cudaMemoryType from,
                           enum cudaMemcpyKind kind) {
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    return !(to_device && to == cudaMemoryTypeUnregistered) &&
           !(from_device && from == cudaMemoryTypeUnregistered);
}

static DeviceSet owner_of(const void *address) {
    Allocation found;
    return devices_are_several() && memory_find(address, &found) &&
                   memory_type(found.kind) == cudaMemoryTypeDevice
               ? device_bit(found.device)
               : 0;
}

cudaError_t transfer_copy(Layout to, Layout from, struct cudaExtent extent,
                          enum cudaMemcpyKind kind, Ordering ordering) {
    if ((unsigned)kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    Stream stream;
    cudaError_t error = api_find_stream(ordering.stream, &stream);
    if (error || extent_is_empty(extent))
        return error;
    enum cudaMemoryType to_type, from_type;
    if (!layout_classify(from, extent, ACCESS_READ, &from_type) ||
        !layout_classify(to, extent, ACCESS_WRITE, &to_type) ||
        !direction_fits(to_type, from_type, kind))
        return cudaErrorInvalidValue;
    copy_rules_check((CopySide){to, to_type}, (CopySide){from, from_type}, extent, kind);

    Transfer transfer = {transfer_command, .to = to, .from = from, .extent = extent};
    // A graph reads even pageable memory only when it runs.
    if (ordering.async && stream_is_captured(stream))
        return graph_capture_copy(stream, &transfer.command, to, from, extent, kind);
    size_t bytes = extent.width * extent.height * extent.depth;
    DeviceSet owners = owner_of(to.start) | owner_of(from.start);
    if (from_type == cudaMemoryTypeUnregistered && to_type == cudaMemoryTypeDevice &&
        (ordering.async || !plain_forms_always_wait()) && !(owners & ~device_bit(device_current())))
        transfer.command.kind = COMMAND_STAGED_UPLOAD;
    // However it was asked for, a plain copy between two devices is in order with the work of both.
    ordering.serial |= !ordering.async && (owners & (owners - 1));
    if (ordering.serial)
        stream_serialize(stream, owners);
    error = host_waits_for_copy(to_type, from_type, kind, ordering.async, bytes)
                ? (cudaError_t)stream_run(stream, &transfer.command)
                : transfer_queue(stream, &transfer,
                                 from_type == cudaMemoryTypeUnregistered ? bytes : 0);
    return error || !ordering.serial ? error : (cudaError_t)stream_serialize(stream, owners);
}

cudaError_t transfer_fill(Layout to, uint32_t pattern, struct cudaExtent extent,
                          Ordering ordering) {
    Stream stream;
    cudaError_t error = api_find_stream(ordering.stream, &stream);
    if (error || extent_is_empty(extent))
        return error;
    enum cudaMemoryType type;
    if (!layout_classify(to, extent, ACCESS_WRITE, &type) || type == cudaMemoryTypeUnregistered)
        return cudaErrorInvalidValue;

    Transfer transfer = {transfer_command, .to = to, .extent = extent, .pattern = pattern};
    if (stream_is_captured(stream))
        return graph_capture_fill(stream, &transfer.command, to, pattern, extent);
    if (!ordering.async && (type != cudaMemoryTypeDevice || plain_forms_always_wait()))
        return (cudaError_t)stream_run(stream, &transfer.command);
    return transfer_queue(stream, &transfer, 0);
}

cudaError_t transfer_fill_elements(struct cudaMemsetParamsV2 fill, Ordering ordering) {
    size_t size = fill.elementSize;
    struct cudaExtent extent = {.height = fill.height, .depth = 1};
    if ((size != 1 && size != 2 && size != 4) || (uintptr_t)fill.dst % size ||
        (fill.height > 1 && fill.pitch % size) ||
        __builtin_mul_overflow(fill.width, size, &extent.width))
        return cudaErrorInvalidValue;
    uint32_t pattern = size == 1   ? pattern_of_byte((int)fill.value)
                       : size == 2 ? (fill.value & 0xffff) * 0x00010001
                                   : fill.value;
    Layout to;
    if (layout_from_pitched((struct cudaPitchedPtr){.ptr = fill.dst, .pitch = fill.pitch},
                            (struct cudaPos){0}, extent, &to))
        return cudaErrorInvalidValue;
    return transfer_fill(to, pattern, extent, ordering);
}
