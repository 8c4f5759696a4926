// Graphs: nodes, and the edges that alone order them. An executable graph is a private copy of one
// (see sim/host/graph_exec.h). All of this needs the lock of task.h.
#ifndef CUSIM_SIM_QUEUE_GRAPH_H
#define CUSIM_SIM_QUEUE_GRAPH_H

#include "sim/queue/handle.h"
#include "sim/queue/operation.h"
#include "sim/queue/sequence.h"
#include "sim/queue/user_object.h"

typedef struct Graph Graph;
typedef struct Node Node;
typedef struct CUgraph_st *GraphHandle;
typedef struct CUgraphNode_st *NodeHandle;

// As cudaGraphEdgeData. Every edge waits for the whole node, but the checker is told of a kernel
// that a GPU could start early.
typedef struct EdgeData {
    unsigned char from_port, to_port, type, reserved[5];
} EdgeData;

static const EdgeData programmatic_edge = {.from_port = 1, .type = 1};

typedef struct GraphEdge {
    Node *node; // at the other end
    EdgeData data;
} GraphEdge;

typedef SEQUENCE(GraphEdge) GraphEdges;

// As a program gives them.
typedef struct Dependencies {
    const NodeHandle *nodes;
    const void *data; // an EdgeData for each, or null
    size_t count;
} Dependencies;

struct Node {
    Span handle;        // 0 in a private graph
    uintptr_t original; // the handle of the node that it is a copy of
    Graph *graph;
    Operation *operation;
    GraphEdges in, out;
    SEQUENCE(Graph *) inner; // its child graph, or its bodies
    GraphHandle *inner_handles;
    bool is_disabled;
    uintptr_t timeline; // in a private graph

    // For whichever walk is under way.
    Node *twin;
    struct Task *task;
    size_t mark;
};

typedef struct Retained {
    UserObject *object;
    uint64_t count;
} Retained;

struct Graph {
    Span handle;                      // 0 if it is private
    Node *owner;                      // null unless it is a child graph or a body
    SEQUENCE(Node *) nodes;           // in the order of their making
    SEQUENCE(Operation *) conditions; // each allocates its word
    SEQUENCE(Retained) objects;
    Node **order;         // of a private graph: each node comes after its dependencies
    unsigned references;  // likewise
    const void *instance; // the handle of the executable graph that was last made of it
    bool has_memory_nodes, is_being_captured;
};

enum {
    MEMORY_NODES = 1 << NODE_ALLOCATE | 1 << NODE_FREE,
    // A graph with these cannot be cloned, and has one executable graph at a time.
    UNIQUE_NODES = MEMORY_NODES | 1 << NODE_CONDITIONAL,
    // All that may run without the host's help.
    DEVICE_NODES = 1 << NODE_KERNEL | 1 << NODE_COPY | 1 << NODE_FILL | 1 << NODE_CHILD |
                   1 << NODE_EMPTY | 1 << NODE_CONDITIONAL,
};

Graph *graph_create(void);
Graph *graph_clone(const Graph *graph, bool is_private);
void graph_destroy(Graph *graph);

// Null for a stale or made-up handle.
Graph *graph_find(const void *handle);
Node *graph_find_node(const void *handle);

// The copy of `original` in a clone of its graph, or of a graph that holds that; or null.
Node *graph_find_copy(const Graph *clone, const Node *original);

// A bit for each NodeType that it holds, at any depth.
unsigned graph_types(const Graph *graph);

// Whether a node of each of these types may be put in it.
Status graph_admits(const Graph *graph, unsigned types);

// The node shares the operation. On failure nothing has changed.
Status graph_add_node(Graph *graph, Dependencies dependencies, Operation *operation, Node **node);
void graph_remove_node(Node *node);

// The node takes over a graph that has no owner.
void node_add_inner(Node *node, Graph *inner);
void node_set_operation(Node *node, Operation *operation);

EdgeData edge_data_at(const void *data, size_t index);
bool edge_data_are_equal(EdgeData a, EdgeData b);
const GraphEdge *graph_find_edge(const Node *from, const Node *to);

// Either node may be null, which is an invalid value.
Status graph_add_edge(const Graph *graph, Node *from, Node *to, EdgeData data);
void graph_remove_edge(Node *from, Node *to);

// The second is false if the graph holds too few.
void graph_retain_object(Graph *graph, UserObject *object, uint64_t count);
bool graph_release_object(Graph *graph, UserObject *object, uint64_t count);

// Gives it the conditions and user objects of another, in the place of its own.
void graph_take_holdings(Graph *graph, const Graph *from);

#endif
