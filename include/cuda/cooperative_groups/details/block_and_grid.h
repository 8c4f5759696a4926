/* The groups that a launch makes. A split barrier counts its threads only in barrier_wait. */
#ifndef __CUSIM_GROUPS_BLOCK_AND_GRID_H__
#define __CUSIM_GROUPS_BLOCK_AND_GRID_H__

#include "thread_group.h"

namespace cooperative_groups {

class thread_block : public thread_group {
  public:
    struct arrival_token {};

    static __CUSIM_DEVICE void sync() { __syncthreads(); }
    __CUSIM_DEVICE arrival_token barrier_arrive() const { return {}; }
    __CUSIM_DEVICE void barrier_wait(arrival_token &&) const { sync(); }

    static __CUSIM_DEVICE unsigned num_threads() { return details::block_size(); }
    static __CUSIM_DEVICE unsigned size() { return num_threads(); }
    static __CUSIM_DEVICE unsigned thread_rank() { return details::rank_in_block(); }
    static __CUSIM_DEVICE dim3 group_index() { return blockIdx; }
    static __CUSIM_DEVICE dim3 thread_index() { return threadIdx; }
    static __CUSIM_DEVICE dim3 dim_threads() { return blockDim; }
    static __CUSIM_DEVICE dim3 group_dim() { return blockDim; }

  private:
    friend struct details::access;
    __CUSIM_DEVICE thread_block() : thread_group(Kind::block) {}
};

class grid_group : public thread_group {
  public:
    using arrival_token = unsigned;

    __CUSIM_DEVICE bool is_valid() const { return cusim_abi_grid_is_cooperative(); }
    __CUSIM_DEVICE void sync() const { cusim_abi_grid_barrier(__CUSIM_SITE); }
    __CUSIM_DEVICE arrival_token barrier_arrive() const {
        __syncthreads();
        return 0;
    }
    __CUSIM_DEVICE void barrier_wait(arrival_token &&) const { sync(); }

    static __CUSIM_DEVICE unsigned long long num_blocks() { return details::block_count(); }
    static __CUSIM_DEVICE unsigned long long block_rank() { return details::block_rank(); }
    static __CUSIM_DEVICE unsigned long long num_threads() {
        return num_blocks() * details::block_size();
    }
    static __CUSIM_DEVICE unsigned long long size() { return num_threads(); }
    static __CUSIM_DEVICE unsigned long long thread_rank() {
        return block_rank() * details::block_size() + details::rank_in_block();
    }
    static __CUSIM_DEVICE dim3 dim_blocks() { return gridDim; }
    static __CUSIM_DEVICE dim3 group_dim() { return gridDim; }
    static __CUSIM_DEVICE dim3 block_index() { return blockIdx; }
    static __CUSIM_DEVICE dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
    static __CUSIM_DEVICE dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }

    static __CUSIM_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    static __CUSIM_DEVICE dim3 cluster_index() { return __clusterIdx(); }
    static __CUSIM_DEVICE unsigned long long num_clusters() {
        return num_blocks() / __clusterSizeInBlocks();
    }
    static __CUSIM_DEVICE unsigned long long cluster_rank() {
        dim3 count = dim_clusters(), index = cluster_index();
        return (1ull * index.z * count.y + index.y) * count.x + index.x;
    }

  private:
    friend struct details::access;
    __CUSIM_DEVICE grid_group() : thread_group(Kind::grid) {}
};

__CUSIM_DEVICE thread_block this_thread_block() {
    return details::access::make<thread_block>();
}
__CUSIM_DEVICE grid_group this_grid() {
    return details::access::make<grid_group>();
}

/* Before sm_80, programs lend this to tiles of several warps. Here those bring their own. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};
template <unsigned MaxBlockSize>
__CUSIM_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
    return this_thread_block();
}

} // namespace cooperative_groups

#endif
