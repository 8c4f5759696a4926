// What the simulator announces. A listener, such as the checker, never changes what the program
// does. A checked run is always seeded, so events of tasks and kernels come one at a time. Those
// marked "any thread" come from host threads too, at any moment.
#ifndef CUSIM_SIM_DEVICE_LISTENER_H
#define CUSIM_SIM_DEVICE_LISTENER_H

#include "cusim/abi.h"
#include "settings/kinds.h"
#include "settings/options.h"

typedef struct Allocation Allocation;
typedef struct Block Block;
typedef struct Command Command;
typedef struct CopyRequest CopyRequest;
typedef struct CopyWait CopyWait;
typedef struct Fault Fault;
typedef struct Finding Finding;
typedef struct Launch Launch;
typedef struct MatrixMeeting MatrixMeeting;
typedef struct Operand Operand;
typedef struct TaskPlace TaskPlace;
typedef struct Thread Thread;
typedef struct Warp Warp;

// Any event may be null.
typedef struct Listener {
    struct Listener *next;
    // As the device starts. It hears the rest only if this returns true.
    bool (*start)(const Options *options);

    // Any thread.
    void (*allocated)(const Allocation *allocation);
    void (*released)(const Allocation *allocation);
    void (*releasing_at_once)(void *base); // a pool's memory, with no wait for the device
    void (*release_refused)(const void *pointer, bool is_queued); // to be freed already
    void (*operation_made)(void **note); // for a node of a graph; the simulator frees the note
    void (*transfer_refused)(const void *start, size_t size, bool writes);
    void (*texture_destroyed)(void **note); // or a surface object; the note is from malloc
    void (*call_misused)(Kind kind, const char *text, const void *memory);
    void (*stand_in_used)(const CusimVariable *variable); // see sim/host/module.h
    // In a signal handler, after which the access is tried again.
    void (*host_faulted)(void *address, const Fault *fault);
    void (*error_ignored)(const char *name, const char *meaning);
    void (*error_read)(void);
    // By its own wish; abruptly if no destructor has run, or if its status says that it failed.
    void (*process_ending)(bool abruptly);

    // Any thread, under the lock of task.h. Tasks with one non-zero `timeline` follow each other.
    // A task has room for one note, as a launch and a block do, which is the checker's.
    void (*task_created)(void **note, uintptr_t timeline, bool has_work);
    void (*task_created_in_graph)(void **note, const TaskPlace *place, void *group, bool has_work);
    void (*task_depends)(void *note, void *earlier);
    void (*task_queued)(void *note, const Command *command); // after its last dependency
    // A host thread will queue nothing until it is done; or if it is null, until much else is.
    void (*task_awaited)(void *note);
    void (*task_began)(void *note, const Command *command); // or took its turn again
    void (*task_ended)(void *note);
    void (*task_seen_by_host)(void *note);
    void (*task_dropped)(void *note);

    // From within a task. `from` is null for a fill with parallel_fill's `pattern`.
    void (*transferred)(void *to, const void *from, uint32_t pattern, size_t size);
    void (*allocated_in_order)(void *base);
    void (*exported)(const Allocation *allocation); // other processes may write it from now on
    void (*releasing_in_order)(void *base);
    void (*operand_reached)(const char *call, const Operand *operand);
    void (*allocation_named)(Finding *finding, const void *base); // for notes on it

    // Work that a kernel queues; see host/children.h. Its note lasts until it is said to have
    // ended, and so does that of the host's launch. To follow is to come after all its descendants
    // too.
    void (*child_queued)(void **note, void **parent_note, Thread *thread, void *before_in_stream);
    void (*child_follows)(void *note, void *earlier);
    void (*child_began)(void *note);
    void (*child_ended)(void *note);
    // The finding holds if this word of a child's arguments is defined.
    void (*suspect_passed)(Thread *thread, const void *word, Finding *finding);

    void (*launch_began)(Launch *launch);
    void (*launch_ended)(Launch *launch);
    void (*worker_began)(Launch *launch); // its part in the launch, on its own pthread
    void (*worker_ended)(Launch *launch);
    void (*block_began)(Block *block, uint64_t number);
    void (*block_ended)(Block *block);
    void (*block_met)(Block *block);                          // at a barrier of all its threads
    void (*thread_arrived)(Thread *thread, uint32_t barrier); // at a numbered barrier
    void (*barrier_filled)(Block *block, uint32_t barrier);   // before its waiters are resumed
    void (*grid_reached)(Block *block, uint64_t round);
    void (*grid_passed)(Block *block, uint64_t round);
    void (*cluster_reached)(Thread *thread, bool releases);
    void (*cluster_met)(Block *block); // any of its blocks, once all their threads have reached it
    void (*cluster_passed)(Thread *thread);
    void (*block_exited)(Block *block); // of a larger cluster, whose blocks all end together
    void (*grid_dependency)(Thread *thread, bool waits);
    void (*tensor_map_fenced)(Thread *thread, const void *map);
    void (*lanes_met)(Warp *warp, uint32_t lanes, CusimWarpOp op);
    void (*printed)(Thread *thread, const void *start, size_t size); // an argument of printf
    void (*fenced)(Thread *thread, CusimScope scope);
    void (*proxy_fenced)(Thread *thread, uint32_t spaces);
    void (*bulk_copy_started)(const Thread *thread, const CopyRequest *request);
    void (*copies_awaited)(const CopyWait *wait);
    void (*matrix_began)(const MatrixMeeting *meeting);
    void (*matrix_ended)(const MatrixMeeting *meeting);
    void (*products_awaited)(Warp *warpgroup); // a wait has covered some groups of wgmma
} Listener;

// Those that listen. It is set once the device has started.
extern const Listener *listeners;

// Called from a constructor, before anything else.
void listener_offer(Listener *listener);
void listeners_start(const Options *options);

#define ANNOUNCE(event, ...)                                                    \
    for (const Listener *each_ = listeners; __builtin_expect(each_ != NULL, 0); \
         each_ = each_->next)                                                   \
    each_->event ? each_->event(__VA_ARGS__) : (void)0

#endif
