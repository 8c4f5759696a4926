// Executable graphs. One is a private copy of a graph, put in order. A launch makes a task for each
// node, so a node runs as it would in a stream. The body of a conditional node gets its tasks only
// once it is chosen.
//
// All but graph_exec_launch need the lock of task.h.
#ifndef CUSIM_SIM_HOST_GRAPH_EXEC_H
#define CUSIM_SIM_HOST_GRAPH_EXEC_H

#include "sim/queue/graph.h"
#include "sim/queue/task.h"

typedef struct GraphExec {
    Span handle;
    Graph *graph;
    unsigned long long flags; // the runtime API's
    bool frees_on_launch;     // what the last launch left allocated
    uintptr_t timeline;       // of the tasks that start and finish a launch
    Task *last;               // its launches follow each other
} GraphExec;

// Null if the graph has a cycle, and then `culprit` is a node that waits for it.
GraphExec *graph_exec_create(const Graph *graph, const Node **culprit);
GraphExec *graph_exec_find(const void *handle);
void graph_exec_destroy(GraphExec *exec); // its launches go on

// Its graph, which no launch that is under way has a share in.
Graph *graph_exec_edit(GraphExec *exec);
void graph_exec_release_graph(Graph *graph);

// `check` is given each operation that has a kernel, and may refuse the launch.
Status graph_exec_launch(const void *handle, Stream stream, Status (*check)(const Operation *));

#endif
