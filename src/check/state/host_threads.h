// How the host's threads order each other. A release leaves what its thread has seen of the
// device's work under a key (see abi/host_abi.h), and a later acquire of that key picks it up.
//
// That is sound only if no synchronisation goes unseen. So if the program has code that cusim did
// not compile as CUDA, its threads count as one.
#ifndef CUSIM_CHECK_STATE_HOST_THREADS_H
#define CUSIM_CHECK_STATE_HOST_THREADS_H

#include "abi/host_abi.h"

// On the first thread. Returns whether this is a checked run.
bool host_threads_begin(void);

void host_threads_release(uintptr_t key);
void host_threads_acquire(uintptr_t key);
void host_threads_spawn(uintptr_t key);
void host_threads_start(uintptr_t key);
void host_threads_end_team(void);

#endif
