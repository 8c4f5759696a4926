#include "sim/queue/operation.h"

#include "sim/device/listener.h"
#include "sim/queue/task.h"

Operation *operation_create(NodeType type, Command *command) {
    Operation *operation = report_unless_allocated(malloc(sizeof *operation));
    *operation = (Operation){.type = type,
                             .device = device_current(),
                             .command = command,
                             .how = "added to a graph",
                             .references = 1};
    device_options(); // so that a listener is there to hear of it
    ANNOUNCE(operation_made, &operation->note);
    return operation;
}

void operation_release(Operation *operation) {
    if (!operation || --operation->references)
        return;
    graph_memory_release(operation->memory);
    command_destroy(operation->command);
    free(operation->details);
    free(operation->note);
    free(operation);
}

void operation_drop(Operation *operation) {
    if (!operation)
        return;
    tasks_lock();
    operation_release(operation);
    tasks_leave();
}
