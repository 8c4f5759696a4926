/* Scans over a tile or a coalesced group. An exclusive one gives its first thread T{}. */
#ifndef _COOPERATIVE_GROUPS_SCAN_H
#define _COOPERATIVE_GROUPS_SCAN_H

#ifdef __CUDA__
#include "details/combine.h"

namespace cooperative_groups {
namespace details {

template <class Group, class T> __CUSIM_DEVICE T from_previous(const Group &group, T value) {
    T previous = group.shfl_up(value, 1);
    return group.thread_rank() ? previous : T{};
}

/* For a wide tile: the total of the warps before the caller's, given each warp's running total. */
template <unsigned Size, class T, class Op> __CUSIM_DEVICE T before_warp(T in_warp, Op &op) {
    auto warps = tile_of<Size / 32>();
    T totals = running_total(warps, gather_warps<Size>(in_warp, 31), op);
    return warps.shfl(totals, rank_in_block() / 32 - 1);
}

template <class T, class Op>
__CUSIM_DEVICE T inclusive(const coalesced_group &group, T value, Op &op) {
    return running_total(group, value, op);
}
template <class T, class Op>
__CUSIM_DEVICE T exclusive(const coalesced_group &group, T value, Op &op) {
    return from_previous(group, running_total(group, value, op));
}

template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T inclusive(const tile_operations<Size, false> &, T value, Op &op) {
    return running_total(tile_of<Size>(), value, op);
}
template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T exclusive(const tile_operations<Size, false> &tile, T value, Op &op) {
    return from_previous(tile_of<Size>(), inclusive(tile, value, op));
}

template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T inclusive(const tile_operations<Size, true> &, T value, Op &op) {
    T in_warp = inclusive(tile_of<32>(), value, op);
    T before = before_warp<Size>(in_warp, op);
    return rank_in_block() % Size < 32 ? in_warp : op(in_warp, before);
}
template <unsigned Size, class T, class Op>
__CUSIM_DEVICE T exclusive(const tile_operations<Size, true> &, T value, Op &op) {
    auto warp = tile_of<32>();
    T in_warp = inclusive(warp, value, op);
    T before = before_warp<Size>(in_warp, op);
    in_warp = from_previous(warp, in_warp);
    return rank_in_block() % Size < 32 ? in_warp : lane() ? op(in_warp, before) : before;
}

/* The last thread has the group's total. All get what the atomic held before it. */
template <class Group, class Atomic, class T, class Op>
__CUSIM_DEVICE T update_by_last(const Group &group, Atomic &atomic, T total, Op &op) {
    unsigned last = group.size() - 1;
    return group.shfl(group.thread_rank() == last ? update(atomic, total, op) : total, last);
}

} // namespace details

template <class Group, class T, class Op = plus<T>>
__CUSIM_DEVICE T inclusive_scan(const Group &group, T value, Op op = {}) {
    return details::inclusive(group, value, op);
}
template <class Group, class T, class Op = plus<T>>
__CUSIM_DEVICE T exclusive_scan(const Group &group, T value, Op op = {}) {
    return details::exclusive(group, value, op);
}

/* These carry on from a cuda::atomic or atomic_ref, and leave the new total in it. */
template <class Group, class Atomic, class T, class Op = plus<T>>
__CUSIM_DEVICE T inclusive_scan_update(const Group &group, Atomic &&atomic, T value, Op op = {}) {
    T scanned = details::inclusive(group, value, op);
    return op(details::update_by_last(group, atomic, scanned, op), scanned);
}
template <class Group, class Atomic, class T, class Op = plus<T>>
__CUSIM_DEVICE T exclusive_scan_update(const Group &group, Atomic &&atomic, T value, Op op = {}) {
    T scanned = details::exclusive(group, value, op);
    T total = group.thread_rank() ? op(scanned, value) : value;
    return op(details::update_by_last(group, atomic, total, op), scanned);
}

} // namespace cooperative_groups
#endif

#endif
