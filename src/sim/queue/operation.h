// What a node of a graph does. It does not change once a node has it, so copies of a graph share
// it, and to change a node is to give it another.
#ifndef CUSIM_SIM_QUEUE_OPERATION_H
#define CUSIM_SIM_QUEUE_OPERATION_H

#include "sim/queue/graph_memory.h"
#include "sim/queue/stream.h"

// The values are those of cudaGraphNodeType.
typedef enum NodeType {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_CHILD,
    NODE_EMPTY,
    NODE_WAIT,
    NODE_RECORD,
    NODE_ALLOCATE = 10,
    NODE_FREE,
    NODE_CONDITIONAL = 13,
} NodeType;

// Those of cudaGraphConditionalNodeType.
typedef enum ConditionalKind {
    CONDITIONAL_IF,
    CONDITIONAL_WHILE,
    CONDITIONAL_SWITCH
} ConditionalKind;

struct Operation {
    NodeType type;
    Device *device;
    Command *command;
    Event event;
    GraphMemory *memory; // that it allocates or frees, or that holds its condition
    ConditionalKind conditional;
    const CusimKernel *kernel; // null if its command is a library's
    bool starts_early;         // it was captured as a dependent launch
    void *details;             // the runtime API's, from malloc
    void *note;                // the listener's, from malloc
    const char *how;           // it came to be, for reports: "captured"
    unsigned references;
};

// It takes over the command, which may be null. The caller owns a reference.
Operation *operation_create(NodeType type, Command *command);

// These need the lock of task.h.
static inline Operation *operation_share(Operation *operation) {
    operation->references++;
    return operation;
}
void operation_release(Operation *operation);

// This takes it. Neither minds null.
void operation_drop(Operation *operation);

#endif
