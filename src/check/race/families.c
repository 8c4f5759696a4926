#include "check/race/families.h"

#include "check/race/order.h"

#include <stdlib.h>

void families_queue(void **note, void **parent_note, Thread *thread, void *before_in_stream) {
    static uint64_t count;
    CheckedTask *parent = *parent_note = checked_block(thread)->launch->task;
    CheckedTask *task = *note = report_unless_allocated(calloc(1, sizeof *task));
    const CheckedTask *before = before_in_stream;
    task->references = 1;
    task->parent = parent;
    task->root = parent->root ?: parent;
    task->number = ++count;
    task->moment =
        (Moment){before ? before->moment.timeline : ~task->number, parent->moment.serial};
    task->how = "launched";
    task->queued.python_line = thread->site;
    vector_clock_join(&task->known, parent->known);
    order_hand_down(thread, &task->known);
}

void families_follow(void *note, void *earlier) {
    CheckedTask *task = note, *other = earlier;
    vector_clock_join(&task->known, other->known);
    vector_clock_raise(&task->known, checked_task_key(other), 1);
}

// Clocks share their nodes, so only the task whose turn it is may let go of one.
void families_end(void *note) {
    CheckedTask *task = note;
    vector_clock_clear(&task->known);
    if (task->root)
        timeline_drop(task);
}

const char *families_explain(const CheckedTask *earlier, const CheckedTask *later) {
    while (later && later != earlier)
        later = later->parent;
    return later ? "in a parent kernel; a child follows only what its launching thread did before "
                   "the launch, or waited for at a barrier"
                 : NULL;
}
