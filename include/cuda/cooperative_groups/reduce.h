/* Reductions over a tile or a coalesced group. */
#ifndef _COOPERATIVE_GROUPS_REDUCE_H
#define _COOPERATIVE_GROUPS_REDUCE_H

#ifdef __CUDA__
#include "details/combine.h"

namespace cooperative_groups {

namespace details {

template <class Group, class T, class Op>
__CUSIM_DEVICE T butterfly(const Group &group, T value, Op &op) {
    for (unsigned distance = group.size() / 2; distance; distance /= 2)
        value = op(value, shuffle<CUSIM_WARP_SHUFFLE_XOR>(access::lanes(group), value, distance));
    return value;
}

/* Of a group within a warp. A coalesced one may have any size and any gaps. */
template <class Group, class T, class Op>
__CUSIM_DEVICE T warp_total(const Group &group, T value, Op &op) {
    if (!__is_same(Group, coalesced_group) || group.size() == 32)
        return butterfly(group, value, op);
    return group.shfl(running_total(group, value, op), group.size() - 1);
}

/* These are one instruction, which also leaves out lanes that have exited. */
#define __CUSIM_REDUCE_AT_ONCE(Op, name)                                                     \
    template <class Group>                                                                   \
    __CUSIM_DEVICE int warp_total(const Group &group, int value, Op<int> &) {                \
        return __reduce_##name##_sync(access::lanes(group), value);                          \
    }                                                                                        \
    template <class Group>                                                                   \
    __CUSIM_DEVICE unsigned warp_total(const Group &group, unsigned value, Op<unsigned> &) { \
        return __reduce_##name##_sync(access::lanes(group), value);                          \
    }

__CUSIM_REDUCE_AT_ONCE(plus, add)
__CUSIM_REDUCE_AT_ONCE(less, min)
__CUSIM_REDUCE_AT_ONCE(greater, max)
__CUSIM_REDUCE_AT_ONCE(bit_and, and)
__CUSIM_REDUCE_AT_ONCE(bit_or, or)
__CUSIM_REDUCE_AT_ONCE(bit_xor, xor)

#undef __CUSIM_REDUCE_AT_ONCE

template <class T, class Op> __CUSIM_DEVICE T total(const coalesced_group &group, T value, Op &op) {
    return warp_total(group, value, op);
}
template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T total(const tile_operations<Size, false> &, T value, Op &op) {
    return warp_total(tile_of<Size>(), value, op);
}
template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T total(const tile_operations<Size, true> &, T value, Op &op) {
    T of_warp = gather_warps<Size>(warp_total(tile_of<32>(), value, op), 0);
    auto warps = tile_of<Size / 32>();
    return warps.shfl(warp_total(warps, of_warp, op), rank_in_block() / 32);
}

} // namespace details

template <class Group, class T, class Op>
__CUSIM_DEVICE T reduce(const Group &group, T value, Op op) {
    return details::total(group, value, op);
}

/* The result may be read once the group has synchronised. */
template <class Group, class T, class Op>
__CUSIM_DEVICE void reduce_store_async(const Group &group, T *result, T value, Op op) {
    value = cooperative_groups::reduce(group, value, op);
    if (group.thread_rank() == 0)
        *result = value;
}

/* These take a cuda::atomic or atomic_ref. */
template <class Group, class Atomic, class T, class Op>
__CUSIM_DEVICE auto reduce_store_async(const Group &group, Atomic &&result, T value, Op op)
    -> decltype(result.store(value)) {
    value = cooperative_groups::reduce(group, value, op);
    if (group.thread_rank() == 0)
        result.store(value, {});
}
template <class Group, class Atomic, class T, class Op>
__CUSIM_DEVICE void reduce_update_async(const Group &group, Atomic &&result, T value, Op op) {
    value = cooperative_groups::reduce(group, value, op);
    if (group.thread_rank() == 0)
        details::update(result, value, op);
}

} // namespace cooperative_groups
#endif

#endif
