/* Block barriers, fences and sleep. __syncthreads itself is built into clang. */
#ifndef __CUSIM_DEVICE_BARRIERS_H__
#define __CUSIM_DEVICE_BARRIERS_H__

#include "abi.h"

static __CUSIM_DEVICE int __syncthreads_count(int predicate) {
    return cusim_abi_barrier(__CUSIM_SITE, CUSIM_BARRIER_COUNT, predicate);
}
static __CUSIM_DEVICE int __syncthreads_and(int predicate) {
    return cusim_abi_barrier(__CUSIM_SITE, CUSIM_BARRIER_AND, predicate);
}
static __CUSIM_DEVICE int __syncthreads_or(int predicate) {
    return cusim_abi_barrier(__CUSIM_SITE, CUSIM_BARRIER_OR, predicate);
}

static __CUSIM_DEVICE void __barrier_sync_count(unsigned number, unsigned threads) {
    __CUSIM_REQUIRE(number < 16);
    cusim_abi_numbered_barrier(__CUSIM_SITE, CUSIM_BARRIER_SYNC, 0, number, threads);
}
static __CUSIM_DEVICE void __barrier_sync(unsigned number) {
    __barrier_sync_count(number, 0);
}

static __CUSIM_DEVICE void cudaGridDependencySynchronize() {
    cusim_abi_grid_dependency(__CUSIM_SITE, 1);
}
static __CUSIM_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {
    cusim_abi_grid_dependency(__CUSIM_SITE, 0);
}

static __CUSIM_DEVICE void __threadfence_block() {
    cusim_abi_fence(__CUSIM_SITE, CUSIM_SCOPE_BLOCK);
}
static __CUSIM_DEVICE void __threadfence() {
    cusim_abi_fence(__CUSIM_SITE, CUSIM_SCOPE_DEVICE);
}
static __CUSIM_DEVICE void __threadfence_system() {
    cusim_abi_fence(__CUSIM_SITE, CUSIM_SCOPE_SYSTEM);
}

static __CUSIM_DEVICE void __nanosleep(unsigned nanoseconds) {
    cusim_abi_sleep(__CUSIM_SITE, nanoseconds);
}

#endif
