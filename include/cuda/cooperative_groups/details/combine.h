/* What reductions and scans share. Their order of operations, and of each
 * operation's operands, is that of the code that nvcc 13.0 makes, since rounding depends on it. */
#ifndef __CUSIM_GROUPS_COMBINE_H__
#define __CUSIM_GROUPS_COMBINE_H__

#include "../../cooperative_groups.h"
#include "operators.h"

namespace cooperative_groups {
namespace details {

template <unsigned Size> __CUSIM_DEVICE thread_block_tile<Size, thread_block> tile_of() {
    return cooperative_groups::tiled_partition<Size>(this_thread_block());
}

/* Gives every thread of a group within a warp the total up to and including itself. */
template <class Group, class T, class Op>
__CUSIM_DEVICE T running_total(const Group &group, T value, Op &op) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (distance <= group.thread_rank())
            value = op(value, earlier);
    }
    return value;
}

/* In a wide tile, gives each run of Size / 32 lanes the values that lane `sender` of the tile's
 * warps hold, in order. */
template <unsigned Size, class T> __CUSIM_DEVICE T gather_warps(T value, unsigned sender) {
    return exchange(value, across_warps{Size, sender, lane() % (Size / 32)});
}

/* Combines `value` into a cuda::atomic or atomic_ref, and returns what that held. The empty braces
 * are memory_order_relaxed, which spares every program libcu++'s headers. */
template <class Atomic, class T, class Op>
__CUSIM_DEVICE T update(Atomic &atomic, T value, Op &op) {
    T old = atomic.load({});
    while (!atomic.compare_exchange_weak(old, op(old, value), {})) {
    }
    return old;
}

} // namespace details
} // namespace cooperative_groups

#endif
