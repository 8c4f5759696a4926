/* The blocks of a cluster, as a group. */
#ifndef __CUSIM_CG_CLUSTER_H__
#define __CUSIM_CG_CLUSTER_H__

#include "block_and_grid.h"

namespace cooperative_groups {

class cluster_group : public thread_group {
  public:
    struct arrival_token {};

    static __CUSIM_DEVICE void sync() { details::sync_cluster(); }
    static __CUSIM_DEVICE arrival_token barrier_arrive() {
        __cluster_barrier_arrive();
        return {};
    }
    static __CUSIM_DEVICE void barrier_wait() { __cluster_barrier_wait(); }
    static __CUSIM_DEVICE void barrier_wait(arrival_token &&) { __cluster_barrier_wait(); }

    static __CUSIM_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
    static __CUSIM_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
    static __CUSIM_DEVICE unsigned num_threads() { return num_blocks() * details::block_size(); }
    static __CUSIM_DEVICE unsigned size() { return num_threads(); }
    static __CUSIM_DEVICE unsigned thread_rank() {
        return block_rank() * details::block_size() + details::rank_in_block();
    }
    static __CUSIM_DEVICE dim3 dim_blocks() { return __clusterDim(); }
    static __CUSIM_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
    static __CUSIM_DEVICE dim3 dim_threads() {
        dim3 blocks = dim_blocks();
        return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
    }
    static __CUSIM_DEVICE dim3 thread_index() {
        dim3 block = block_index();
        return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                    block.z * blockDim.z + threadIdx.z);
    }

    static __CUSIM_DEVICE unsigned query_shared_rank(const void *address) {
        return __cluster_query_shared_rank(address);
    }
    template <class Target>
    static __CUSIM_DEVICE Target *map_shared_rank(Target *address, int rank) {
        return (Target *)__cluster_map_shared_rank((const void *)address, rank);
    }

  private:
    friend struct details::access;
    __CUSIM_DEVICE cluster_group() : thread_group(Kind::cluster) {}
};

__CUSIM_DEVICE cluster_group this_cluster() {
    return details::access::make<cluster_group>();
}

} // namespace cooperative_groups

#endif
