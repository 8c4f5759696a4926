#include "cudart/copy_rules.h"

#include "sim/device/listener.h"
#include "sim/host/module.h"
#include "sim/report/report.h"

static uintptr_t row_at(Layout layout, struct cudaExtent extent, size_t row) {
    return (uintptr_t)layout.start + row % extent.height * layout.row_pitch +
           row / extent.height * layout.slice_pitch;
}

// The rows of each side ascend. A copy onto itself changes nothing, in whatever order it is made.
static bool overlaps(Layout to, Layout from, struct cudaExtent extent) {
    size_t rows = extent.height * extent.depth;
    if (to.start == from.start && row_at(to, extent, rows - 1) == row_at(from, extent, rows - 1))
        return false;
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uintptr_t target = row_at(to, extent, i), source = row_at(from, extent, j);
        if (target + extent.width <= source)
            i++;
        else if (source + extent.width <= target)
            j++;
        else
            return true;
    }
    return false;
}

static void check_host_end(CopySide end, const char *role, const char *direction) {
    if (end.type != cudaMemoryTypeDevice)
        return;
    char text[REMARK_TEXT_SIZE];
    snprintf(text, sizeof text, "this copy's direction is %s, but its %s is device memory",
             direction, role);
    ANNOUNCE(call_misused, KIND_COPY_DIRECTION, text, end.layout.start);
}

static void check_for_stand_in(CopySide side) {
    const CusimVariable *variable =
        side.type == cudaMemoryTypeUnregistered ? module_find_stand_in(side.layout.start) : NULL;
    if (variable)
        ANNOUNCE(stand_in_used, variable);
}

void copy_rules_check(CopySide to, CopySide from, struct cudaExtent extent,
                      enum cudaMemcpyKind kind) {
    if (!listeners)
        return;
    check_for_stand_in(to);
    check_for_stand_in(from);
    if (kind == cudaMemcpyHostToHost) {
        bool target_is_wrong = to.type == cudaMemoryTypeDevice;
        check_host_end(target_is_wrong ? to : from, target_is_wrong ? "destination" : "source",
                       "host to host");
    } else if (kind == cudaMemcpyHostToDevice) {
        check_host_end(from, "source", "host to device");
    } else if (kind == cudaMemcpyDeviceToHost) {
        check_host_end(to, "destination", "device to host");
    }
    if (overlaps(to.layout, from.layout, extent))
        ANNOUNCE(call_misused, KIND_OVERLAPPING_COPY,
                 "this copy's source and destination overlap; copy through another buffer",
                 to.layout.start);
}
