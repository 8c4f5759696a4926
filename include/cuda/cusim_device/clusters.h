/* Thread block clusters. */
#ifndef __CUSIM_DEVICE_CLUSTERS_H__
#define __CUSIM_DEVICE_CLUSTERS_H__

#include "../vector_types.h"
#include "spaces.h"

#define __CUSIM_CLUSTER_VECTOR(name, fact)                                  \
    static __CUSIM_DEVICE dim3 name() {                                     \
        return dim3(cusim_abi_cluster(fact, 0), cusim_abi_cluster(fact, 1), \
                    cusim_abi_cluster(fact, 2));                            \
    }

__CUSIM_CLUSTER_VECTOR(__clusterRelativeBlockIdx, CUSIM_CLUSTER_BLOCK_INDEX)
__CUSIM_CLUSTER_VECTOR(__clusterDim, CUSIM_CLUSTER_SIZE)
__CUSIM_CLUSTER_VECTOR(__clusterIdx, CUSIM_CLUSTER_INDEX)
__CUSIM_CLUSTER_VECTOR(__clusterGridDimInClusters, CUSIM_CLUSTER_COUNT)

#undef __CUSIM_CLUSTER_VECTOR

static __CUSIM_DEVICE unsigned __clusterRelativeBlockRank() {
    return cusim_abi_cluster(CUSIM_CLUSTER_BLOCK_RANK, 0);
}
static __CUSIM_DEVICE unsigned __clusterSizeInBlocks() {
    return cusim_abi_cluster(CUSIM_CLUSTER_BLOCKS, 0);
}
static __CUSIM_DEVICE unsigned __clusterDimIsSpecified() {
    return cusim_abi_cluster(CUSIM_CLUSTER_IS_EXPLICIT, 0);
}

static __CUSIM_DEVICE void *__cluster_map_shared_rank(const void *address, unsigned rank) {
    return cusim_abi_cluster_map(address, rank);
}
static __CUSIM_DEVICE unsigned __cluster_query_shared_rank(const void *address) {
    return (unsigned)__cvta_generic_to_shared(address) >> CUSIM_CLUSTER_RANK_SHIFT;
}
static __CUSIM_DEVICE uint2 __cluster_map_shared_multicast(const void *address, unsigned blocks) {
    uint2 both = {(unsigned)__cvta_generic_to_shared(address), blocks};
    return both;
}

static __CUSIM_DEVICE void __cluster_barrier_arrive() {
    cusim_abi_cluster_arrive(__CUSIM_SITE, 1);
}
static __CUSIM_DEVICE void __cluster_barrier_arrive_relaxed() {
    cusim_abi_cluster_arrive(__CUSIM_SITE, 0);
}
static __CUSIM_DEVICE void __cluster_barrier_wait() {
    cusim_abi_cluster_wait(__CUSIM_SITE);
}
static __CUSIM_DEVICE void __threadfence_cluster() {
    cusim_abi_fence(__CUSIM_SITE, CUSIM_SCOPE_CLUSTER);
}

#endif
