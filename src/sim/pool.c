#include "sim/pool.h"

#include "sim/debug.h"
#include "sim/device.h"
#include "sim/fault.h"
#include "sim/objects.h"
#include "sim/pages.h"
#include "sim/procfs.h"
#include "sim/report.h"
#include "sim/spin.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Room for the largest signal frame and for unwinding the faulting stack.
enum { SIGNAL_STACK_SIZE = 64 << 10 };

// Host functions run on workers, and expect the stack that a thread usually has.
enum { WORKER_STACK_SIZE = 8 << 20 };

typedef struct Start {
    Job job;
    void *data;
    char name[16];
} Start;

enum {
    // A shared job that ends sooner than this is not worth a wake-up, which costs about as much.
    SHORT_JOB_NANOSECONDS = 10000,
    // From a launch to the wait that follows it at once.
    HOST_ARRIVAL_NANOSECONDS = 2000,
};

typedef struct Worker {
    struct Worker *next_sleeper;
    sem_t woken;
} Worker;

// Grouped by who reads them when, since to fetch a line from another core can take 200 ns.
static struct {
    _Alignas(64) pthread_mutex_t lock;
    TAILQ_HEAD(, Order) orders;
    // Written under the lock, as is `awake`, and polled without it.
    _Atomic unsigned unclaimed;
    _Atomic unsigned seekers; // awake, or being woken, and without a job

    _Alignas(64) Worker *sleepers;
    _Atomic unsigned awake;
    _Atomic bool host_asleep;

    _Alignas(64) _Atomic unsigned spinning_hosts;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .orders = TAILQ_HEAD_INITIALIZER(pool.orders)};

static _Thread_local bool counted_as_seeker;

static void *thread_main(void *argument) {
    Start start = *(Start *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), start.name);
    fesetenv(FE_DFL_ENV);
    debug_introduce_pthread();

    // At the top of the thread's own stack, it needs no mapping and is far from an overflow.
    char signal_stack[SIGNAL_STACK_SIZE];
    stack_t previous;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &previous);
    start.job(start.data);
    sigaltstack(&previous, NULL);
    return NULL;
}

void pool_spawn(const char *name, size_t stack_size, Job job, void *data, const char *remedy) {
    Start *start = report_unless_allocated(malloc(sizeof *start));
    *start = (Start){.job = job, .data = data};
    snprintf(start->name, sizeof start->name, THREAD_NAME_PREFIX "%s", name);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (stack_size)
        pthread_attr_setguardsize(&attributes, STACK_GUARD_SIZE);
    else
        stack_size = WORKER_STACK_SIZE;
    pthread_attr_setstacksize(&attributes,
                              stack_size + SIGNAL_STACK_SIZE +
                                  round_up(objects_thread_local_bytes(), PAGE_GRANULE));
    sigset_t blocked, previous;
    sigfillset(&blocked);
    fault_remove_signals(&blocked);
    sigdelset(&blocked, SIGPROF);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, thread_main, start);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        report_fatal(EXIT_UNSUPPORTED, "this machine refuses another thread (%s); %s",
                     strerror(error), remedy);
}

static bool is_crowded(void) {
    return pool.awake + !pool.host_asleep > device_cores();
}

static void claim(Order *order, unsigned count) {
    pool.unclaimed -= count;
    order->unclaimed -= count;
    if (!order->unclaimed)
        TAILQ_REMOVE(&pool.orders, order, link);
}

// Called and returns with the lock.
static void work_on(Order *order) {
    Order taken = *order;
    claim(order, 1);
    pool.seekers--;
    counted_as_seeker = false;
    pthread_mutex_unlock(&pool.lock);
    taken.job(taken.data);
    spin_lock(&pool.lock);
    pool.seekers += !counted_as_seeker;
    if (taken.finished)
        sem_post(taken.finished);
}

static bool ends_seeking(void *unused, uint64_t waited) {
    (void)unused, (void)waited;
    return pool.unclaimed || is_crowded();
}

// Returns with the lock, which it is called with, once there is an order.
static void seek(Worker *self, SpinHistory *history) {
    for (bool patient = true; TAILQ_EMPTY(&pool.orders);) {
        if (patient && !is_crowded()) {
            pthread_mutex_unlock(&pool.lock);
            spin_until(history, ends_seeking, NULL);
            patient = !history->misses; // then another worker was quicker, or has made room
            spin_lock(&pool.lock);
            continue;
        }
        pool.seekers--;
        pool.awake--;
        self->next_sleeper = pool.sleepers;
        pool.sleepers = self;
        pthread_mutex_unlock(&pool.lock);
        semaphore_wait(&self->woken);
        patient = true;
        spin_lock(&pool.lock);
    }
}

static void worker_main(void *unused) {
    (void)unused;
    Worker self;
    SpinHistory history = {0};
    sem_init(&self.woken, 0, 0);
    spin_lock(&pool.lock);
    for (;;) {
        seek(&self, &history);
        work_on(TAILQ_FIRST(&pool.orders));
    }
}

// Sees that every order has its workers on their way.
static void staff_and_unlock(void) {
    while (pool.seekers < pool.unclaimed) {
        pool.seekers++;
        pool.awake++;
        Worker *sleeper = pool.sleepers;
        if (sleeper)
            pool.sleepers = sleeper->next_sleeper;
        pthread_mutex_unlock(&pool.lock);
        if (sleeper)
            sem_post(&sleeper->woken);
        else
            pool_spawn("worker", 0, worker_main, NULL,
                       "raise `ulimit -u` or `ulimit -v`, or use fewer --workers");
        spin_lock(&pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
}

static void lock_and_place(Order *order, unsigned count) {
    spin_lock(&pool.lock);
    if (!order->unclaimed)
        TAILQ_INSERT_TAIL(&pool.orders, order, link);
    order->unclaimed += count;
    pool.unclaimed += count;
}

void pool_run(Order *order) {
    lock_and_place(order, 1);
    staff_and_unlock();
}

void pool_note_job_ending(void) {
    spin_lock(&pool.lock);
    pool.seekers++;
    counted_as_seeker = true;
    pthread_mutex_unlock(&pool.lock);
}

static bool ends_wait_for_host(void *unused, uint64_t waited) {
    (void)unused;
    return pool.spinning_hosts || pool.host_asleep || is_crowded() ||
           waited > HOST_ARRIVAL_NANOSECONDS;
}

static bool ends_wait_for_helper(void *finished, uint64_t waited) {
    (void)waited;
    int count;
    sem_getvalue(finished, &count);
    return count > 0 || is_crowded();
}

void pool_share(Job job, void *data, unsigned count) {
    static _Thread_local SpinHistory history;
    if (count <= 1) {
        job(data);
        return;
    }
    sem_t finished;
    sem_init(&finished, 0, 0);
    Order order = {.job = job, .data = data, .finished = &finished};
    spin_until(&(SpinHistory){0}, ends_wait_for_host, NULL);
    lock_and_place(&order, count - 1);
    // A host thread that spins will wake the helpers if the job turns out not to be short.
    if (pool.spinning_hosts)
        pthread_mutex_unlock(&pool.lock);
    else
        staff_and_unlock();
    job(data);

    spin_lock(&pool.lock);
    unsigned helpers = count - 1 - order.unclaimed;
    if (order.unclaimed)
        claim(&order, order.unclaimed);
    pthread_mutex_unlock(&pool.lock);
    while (helpers--) {
        spin_until(&history, ends_wait_for_helper, &finished);
        semaphore_wait(&finished);
    }
    sem_destroy(&finished);
}

static bool ends_host_spin(void *flag, uint64_t waited) {
    return *(const _Atomic bool *)flag || is_crowded() ||
           (waited > SHORT_JOB_NANOSECONDS && pool.unclaimed > pool.seekers);
}

void pool_await_briefly(const _Atomic bool *flag) {
    static _Thread_local SpinHistory history;
    pool.spinning_hosts++;
    spin_until(&history, ends_host_spin, (void *)flag);
    pool.spinning_hosts--;
    // pool_share counts its order before it looks for a spinning host, so one of us sees the other.
    if (pool.unclaimed) {
        spin_lock(&pool.lock);
        staff_and_unlock();
    }
}

void pool_note_host_asleep(bool asleep) {
    pool.host_asleep = asleep;
}
