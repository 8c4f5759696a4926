// What the host code of a CUDA source tells the checker. It is versioned with cusim/abi.h.
#ifndef CUSIM_ABI_HOST_ABI_H
#define CUSIM_ABI_HOST_ABI_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

// A *key* is any number that both sides of a synchronisation know, such as a mutex's address.
typedef enum HostEvent {
    HOST_READ,
    HOST_WRITE,
    // After a volatile or atomic read, and before such a write. The address is also a key.
    HOST_POLL,
    HOST_SIGNAL,
    // The same, but they order nothing among the host's threads.
    HOST_RELAXED_POLL,
    HOST_RELAXED_SIGNAL,
    HOST_ACQUIRE,
    HOST_RELEASE,
    HOST_SPAWN, // releases, to threads that will start with that key
    HOST_START,
    HOST_END_TEAM, // in the thread that spawned an OpenMP team
    HOST_UNSEEN,   // threads may synchronise by means that cannot be followed
    HOST_FREE,     // of a block from malloc
    HOST_DELETE,   // of one from operator new
    HOST_DISCARD,  // of so many bytes
} HostEvent;

// Keys for what has no address. A thread's pthread_t is the key that it releases as it ends.
enum { HOST_KEY_FORK = 1, HOST_KEY_TEAM, HOST_KEY_FILES, HOST_KEY_OPAQUE };

// A local symbol of each object whose host code tells of these.
#define HOST_WATCHED_MARK "cusim.host_is_watched"

// Whether this is a checked run. It is fixed before the program's constructors.
extern bool cusim_check_host_is_watched;

void cusim_check_host(HostEvent event, const void *address, uint64_t size);

// They take the place of the C library's, in every run.
int cusim_check_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*run)(void *), void *argument);
int cusim_check_pthread_once(pthread_once_t *once, void (*run)(void));

#endif
