// A program's resource whose references graphs can hold. All of this needs the lock of task.h.
#ifndef CUSIM_SIM_QUEUE_USER_OBJECT_H
#define CUSIM_SIM_QUEUE_USER_OBJECT_H

#include "base/span.h"

typedef struct UserObject {
    Span handle;
    void (*destroy)(void *data);
    void *data;
    uint64_t own_references, graph_references; // the first are the program's
} UserObject;

void *user_object_create(void (*destroy)(void *data), void *data, unsigned references);
UserObject *user_object_find(const void *handle);

// After either count has fallen. If both are 0 it ends the object, whose destructor then runs on
// another thread and in no stream's order, as under CUDA.
void user_object_review(UserObject *object);

#endif
