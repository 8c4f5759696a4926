#include "sim/queue/user_object.h"

#include "sim/queue/handle.h"
#include "sim/queue/task.h"

static void *objects_by_handle;

void *user_object_create(void (*destroy)(void *data), void *data, unsigned references) {
    UserObject *object = report_unless_allocated(malloc(sizeof *object));
    *object = (UserObject){.destroy = destroy, .data = data, .own_references = references};
    return handle_issue(&objects_by_handle, &object->handle);
}

UserObject *user_object_find(const void *handle) {
    return handle_find(&objects_by_handle, handle);
}

typedef struct Destruction {
    Command command;
    UserObject object;
} Destruction;

static void destruction_run(const Command *command, Device *device) {
    (void)device;
    const UserObject *object = &((const Destruction *)command)->object;
    object->destroy(object->data);
}

void user_object_review(UserObject *object) {
    if (object->own_references || object->graph_references)
        return;
    Destruction last = {{COMMAND_HOST_FUNCTION, sizeof last, destruction_run}, *object};
    // Nothing can wait for the task, so it is on no timeline.
    Task *task =
        task_create_in_graph(device_current(), command_copy(&last.command, 0), (TaskPlace){0});
    task_start(task);
    task_assign(&task, NULL);
    handle_withdraw(&objects_by_handle, &object->handle);
    free(object);
}
