// The life of a CUDA thread, and the steps that every kernel-side operation is made of:
//
//     Thread *self = thread_enter(site);
//     thread_lock(self);
//     thread_suspend(self, STATE);  // then thread_resume whoever can now go on, perhaps `self`
//     runner_park(self);            // unlocks, and returns once `self` has been resumed
#ifndef CUSIM_SIM_KERNEL_THREAD_H
#define CUSIM_SIM_KERNEL_THREAD_H

#include "sim/kernel/model.h"
#include "sim/memory/host_guard.h"
#include "sim/report/report.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// The fastest model, which is safe even under dlopen because these few bytes fit glibc's reserve.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern THREAD_LOCAL Thread *current_thread;
extern THREAD_LOCAL CusimDim3 cusim_threadIdx, cusim_blockIdx, cusim_blockDim, cusim_gridDim;
extern THREAD_LOCAL DeviceView cusim_device_view;

// Enough for the simulator and for formatting text, so that a stack never runs out in mid-update.
enum { STACK_HEADROOM = 64 << 10 };

// Runs every thread that is put on the carrier. Returns when it is woken with none.
void thread_carry(Carrier *carrier);

// Ends the calling thread from any depth.
_Noreturn void thread_escape(Thread *self);

// Fails the launch and ends the calling thread, reporting `finding` if this is the first failure.
_Noreturn void thread_fail(Thread *self, Status status, Finding *finding);

// Adds the note that names the launch, and reports.
void thread_report(const Thread *self, Finding *finding);

typedef struct ThreadName {
    char text[96];
} ThreadName;

// "block (1,0,0) thread (5,0,0)"
ThreadName thread_name_at(CusimDim3 block, CusimDim3 index);
ThreadName thread_name(const Thread *thread);

// For a debugger: names the carrier's pthread for its thread, or as idle if that is null.
void thread_name_pthread(const Carrier *carrier, const Thread *thread);

_Noreturn void thread_refuse_host_call(const CusimSite *site);
void thread_attend(Thread *self);

static inline Runner *runner_of(const Thread *thread) {
    return thread->block->runner;
}

static inline Launch *launch_of(const Thread *thread) {
    return runner_of(thread)->launch;
}

static inline uint32_t lane_of(const Thread *thread) {
    return (uint32_t)__builtin_ctz(thread->lane_bit);
}

static inline uint32_t launch_attention(Launch *launch) {
    return atomic_load_explicit(&launch->attention, memory_order_relaxed);
}

// The calling thread, for an operation that neither waits nor polls.
static inline Thread *thread_current(const CusimSite *site) {
    Thread *self = current_thread;
    if (UNLIKELY(!self))
        thread_refuse_host_call(site);
    return self;
}

static inline bool thread_stack_is_low(const Thread *self) {
    return (char *)__builtin_frame_address(0) < self->carrier->stack_low + STACK_HEADROOM;
}

// Its local memory.
static inline bool thread_stack_holds(const Thread *self, const volatile void *address) {
    return (uintptr_t)address - (uintptr_t)self->carrier->stack_low <
           (uintptr_t)(self->carrier->stack_high - self->carrier->stack_low);
}

static inline Thread *thread_enter(const CusimSite *site) {
    Thread *self = thread_current(site);
    self->site = site;
    if (UNLIKELY(launch_attention(launch_of(self)) || thread_stack_is_low(self)))
        thread_attend(self);
    return self;
}

static inline void thread_lock_even_if_stopped(Thread *self) {
    if (runner_of(self)->free_running)
        pthread_mutex_lock(&runner_of(self)->lock);
    self->carrier->inside_model = true;
}

// Then wakes the threads that were resumed under the lock. Woken any sooner, each would only run as
// far as the lock and sleep again, which doubles the cost of a barrier.
void runner_unlock(Runner *runner);

static inline void thread_unlock(Thread *self) {
    self->carrier->inside_model = false;
    if (runner_of(self)->free_running)
        runner_unlock(runner_of(self));
}

static inline void thread_lock(Thread *self) {
    thread_lock_even_if_stopped(self);
    if (UNLIKELY(runner_of(self)->stopped)) {
        thread_unlock(self);
        thread_escape(self);
    }
}

// Where the running kernel touches `address`. That faults if its device has no access to it.
static inline void *thread_reach(void *address) {
    return zone_holds(ZONE_DEVICE, address) ? (char *)address + cusim_device_view.distance
                                            : address;
}

static inline void thread_bind_launch(const Launch *launch) {
    cusim_blockDim = launch->block;
    cusim_gridDim = launch->grid;
    cusim_device_view = host_guard_view(launch->device->number);
    if (UNLIKELY(launch->debugger))
        device_show_to_debugger(launch->device);
}

static inline void thread_bind(Thread *self) {
    current_thread = self;
    cusim_threadIdx = self->index;
    cusim_blockIdx = self->block->index;
}

static inline void thread_suspend(Thread *self, ThreadState state) {
    self->state = (uint8_t)state;
    self->warp->moving &= ~self->lane_bit;
    self->block->moving--;
}

#endif
