/* The base of every group but a tile of several warps. It can stand for any of them. */
#ifndef __CUSIM_GROUPS_THREAD_GROUP_H__
#define __CUSIM_GROUPS_THREAD_GROUP_H__

#include "../../cuda_runtime.h"

namespace cooperative_groups {
namespace details {

constexpr unsigned whole_warp = 0xffffffff;

__CUSIM_DEVICE unsigned block_size() {
    return blockDim.x * blockDim.y * blockDim.z;
}
__CUSIM_DEVICE unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__CUSIM_DEVICE unsigned long long block_count() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z;
}
__CUSIM_DEVICE unsigned long long block_rank() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__CUSIM_DEVICE unsigned lane() {
    return rank_in_block() % 32;
}

/* How many of `lanes` lie below `bound`. */
__CUSIM_DEVICE unsigned count_below(unsigned lanes, unsigned bound) {
    return __builtin_popcount(lanes & ((1u << bound) - 1));
}

__CUSIM_DEVICE void sync_cluster() {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

enum class group_kind { lanes, block, cluster, grid };

struct access;

} // namespace details

class thread_group {
  public:
    __CUSIM_DEVICE unsigned long long num_threads() const {
        return kind == Kind::lanes     ? __builtin_popcount(members)
               : kind == Kind::block   ? details::block_size()
               : kind == Kind::cluster ? __clusterSizeInBlocks() * details::block_size()
                                       : details::block_count() * details::block_size();
    }
    __CUSIM_DEVICE unsigned long long size() const { return num_threads(); }

    __CUSIM_DEVICE unsigned long long thread_rank() const {
        unsigned rank = details::rank_in_block();
        return kind == Kind::lanes     ? details::count_below(members, rank % 32)
               : kind == Kind::block   ? rank
               : kind == Kind::cluster ? __clusterRelativeBlockRank() * details::block_size() + rank
                                       : details::block_rank() * details::block_size() + rank;
    }

    __CUSIM_DEVICE void sync() const {
        if (kind == Kind::lanes)
            __syncwarp(members);
        else if (kind == Kind::block)
            __syncthreads();
        else if (kind == Kind::cluster)
            details::sync_cluster();
        else
            cusim_abi_grid_barrier(__CUSIM_SITE);
    }

  protected:
    friend struct details::access;
    using Kind = details::group_kind;

    __CUSIM_DEVICE explicit thread_group(Kind of_kind, unsigned of_members = 0, unsigned rank = 0,
                                         unsigned count = 1)
        : kind(of_kind), members(of_members), sibling_rank(rank), sibling_count(count) {}

    Kind kind;
    unsigned members;                     /* if it lies within a warp */
    unsigned sibling_rank, sibling_count; /* among the groups that its parent was divided into */
};

/* For the functions that make groups and work on them. */
struct details::access {
    static __CUSIM_DEVICE bool is_within_warp(const thread_group &group) {
        return group.kind == group_kind::lanes;
    }
    static __CUSIM_DEVICE unsigned lanes(const thread_group &group) { return group.members; }
    template <class Group, class... Arguments>
    static __CUSIM_DEVICE Group make(Arguments... arguments) {
        return Group(arguments...);
    }
};

} // namespace cooperative_groups

#endif
