// Accesses of the host that must wait their turn, since cells and transfers belong to the task that
// is running. Those that one instruction makes at even steps share an entry, without a lock.
#ifndef CUSIM_CHECK_RACE_HOST_LOG_H
#define CUSIM_CHECK_RACE_HOST_LOG_H

#include "check/race/transfer_set.h"

#include <pthread.h>

typedef struct HostAccess {
    Transfer rows;  // its task is the moment at which it was made
    uint64_t limit; // work from this serial on follows it
    bool frees;
} HostAccess;

typedef struct HostRun HostRun;

typedef struct HostLog {
    pthread_mutex_t lock;
    HostRun *first, *last, *first_unpublished;
    _Atomic size_t count;
} HostLog;

// Each thread holds the latest run of each instruction in `*latest`. These take one row.
bool host_log_extend(HostRun *latest, const HostAccess *access);
void host_log_add(HostLog *log, HostRun **latest, const HostAccess *access);
void host_log_let_go(HostRun *run); // which may be null

// Lowers the limit of all that it holds.
void host_log_publish(HostLog *log, uint64_t limit);

// Takes out the oldest, for as long as their limits are no higher than this one.
void host_log_drain(HostLog *log, uint64_t limit, void (*take)(const HostAccess *access));

#endif
