// Turns an executable graph into tasks. They are all made under the lock, behind an entry that is
// not yet done. So none can end meanwhile, and the queue's own reference keeps each alive.
#include "sim/device/listener.h"
#include "sim/host/graph_exec.h"
#include "sim/host/launch.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/queue/operand.h"

// Where one graph's tasks go.
typedef struct Frame {
    Task *entry, *exit;
    Task *group; // that stands for them all
    bool is_in_body;
} Frame;

static void expand(const Graph *graph, Frame frame);

static Task *start(Task *task) {
    Task *reference = task;
    task_start(task);
    task_assign(&reference, NULL);
    return task;
}

static Task *create(const Operation *operation, Command *command, uintptr_t timeline, Task *group) {
    return task_create_in_graph(
        operation->device, command,
        (TaskPlace){timeline, group, operation->note, operation->how, false});
}

static Task *create_group(const Node *node, Task *outer) {
    const Operation *operation = node->operation;
    return task_create_in_graph(
        operation->device, NULL,
        (TaskPlace){node->timeline, outer, operation->note, operation->how, .is_group = true});
}

static Task *create_after_dependencies(const Node *node, Command *command, Frame frame) {
    Task *task = create(node->operation, command, node->timeline, frame.group);
    if (!node->in.count)
        task_depend(task, frame.entry);
    FOR_EACH_ITEM(edge, node->in)
        task_depend(task, edge->node->task);
    return task;
}

// ---- Conditional nodes ----

// Reads the condition, and then queues a body or lets the node end.
typedef struct Test {
    Command command;
    const Node *node;
    Task *self, *end; // the second is not yet started
} Test;

static const Graph *choose_body(const Node *node) {
    const char *word = node->operation->memory->base;
    uint32_t value;
    ANNOUNCE(operand_reached, "conditional node",
             &(Operand){"its condition", OPERAND_READ, word, sizeof value, .length = 1});
    memcpy(&value, host_guard_unguarded(word), sizeof value);
    size_t index = node->operation->conditional == CONDITIONAL_SWITCH ? value : !value;
    return index < node->inner.count ? node->inner.items[index] : NULL;
}

static void test_run(const Command *command, Device *device) {
    const Test *test = (const Test *)command;
    const Node *node = test->node;
    const Graph *body = device->fault ? NULL : choose_body(node);
    tasks_lock();
    Task *next = test->end;
    if (body && node->operation->conditional == CONDITIONAL_WHILE) {
        Test *again = command_copy(command, 0);
        next = again->self =
            create(node->operation, &again->command, node->timeline + 1, test->end);
    }
    if (body)
        expand(body, (Frame){test->self, next, test->end, .is_in_body = true});
    start(next);
    tasks_leave();
}

static Task *add_conditional(const Node *node, Frame frame) {
    Test head = {{COMMAND_GRAPH, sizeof head, test_run}, .node = node};
    Test *test = command_copy(&head.command, 0);
    test->self = create_after_dependencies(node, &test->command, frame);
    test->end = create_group(node, frame.group);
    task_depend(test->end, start(test->self));
    return test->end;
}

// ---- The other nodes ----

// The checker follows a dependent launch back along its own timeline.
static bool is_dependent(const Node *node) {
    FOR_EACH_ITEM(edge, node->in)
        if (edge->node->timeline == node->timeline &&
            edge_data_are_equal(edge->data, programmatic_edge))
            return true;
    return false;
}

static Command *command_of(const Node *node, Frame frame) {
    const Operation *operation = node->operation;
    if (operation->memory) {
        graph_memory_set_outstanding(operation->memory, operation->type == NODE_ALLOCATE);
        return graph_memory_command(operation->memory, operation->type == NODE_ALLOCATE);
    }
    if (!operation->command || node->is_disabled)
        return NULL;
    Command *command = command_copy(operation->command, 0);
    if (command->kind == COMMAND_LAUNCH)
        launch_renew(command, frame.is_in_body, is_dependent(node));
    return command;
}

// Returns the task that the node's successors wait for.
static Task *add_node(const Node *node, Frame frame) {
    const Operation *operation = node->operation;
    if (operation->type == NODE_CONDITIONAL)
        return add_conditional(node, frame);
    Task *task = create_after_dependencies(node, command_of(node, frame), frame);
    if (operation->type == NODE_WAIT)
        event_hold_back(operation->event, task);
    if (operation->type == NODE_RECORD)
        event_mark_with(operation->event, task);
    start(task);
    if (operation->type != NODE_CHILD)
        return task;
    Task *end = create_group(node, frame.group);
    expand(node->inner.items[0], (Frame){task, end, end, frame.is_in_body});
    return start(end);
}

static void expand(const Graph *graph, Frame frame) {
    task_depend(frame.exit, frame.entry);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->order[i];
        node->task = add_node(node, frame);
        if (!node->out.count)
            task_depend(frame.exit, node->task);
    }
}

// ---- A launch as a whole ----

typedef SEQUENCE(const Operation *) Conditions;

// What is learnt of a launch before any of it is queued.
typedef struct Survey {
    const GraphExec *exec;
    Status (*check)(const Operation *operation);
    uint64_t number;
    size_t allocated, freed; // so far, in bytes
    bool needs_graph;        // for as long as it runs
    Conditions conditions;
} Survey;

static Status survey_memory(Survey *survey, const Operation *operation) {
    GraphMemory *memory = operation->memory;
    if (operation->type == NODE_FREE) {
        survey->freed += memory->size;
        return memory->is_outstanding || memory->allocating_launch == survey->number
                   ? STATUS_OK
                   : STATUS_INVALID_VALUE;
    }
    memory->allocating_launch = survey->number;
    if (memory->is_outstanding)
        return survey->exec->frees_on_launch ? STATUS_OK : STATUS_INVALID_VALUE;
    survey->allocated += memory->size;
    return memory->device->graph_footprint.outstanding + survey->allocated >
                   device_memory_capacity() + survey->freed
               ? STATUS_OUT_OF_MEMORY
               : STATUS_OK;
}

static Status survey_graph(Survey *survey, const Graph *graph) {
    FOR_EACH_ITEM(condition, graph->conditions)
        SEQUENCE_APPEND(survey->conditions, *condition);
    survey->needs_graph |=
        graph->has_memory_nodes || graph->conditions.count || graph->objects.count;
    Status status = STATUS_OK;
    for (size_t i = 0; !status && i < graph->nodes.count; i++) {
        const Node *node = graph->order[i];
        const Operation *operation = node->operation;
        survey->needs_graph |= operation->memory != NULL;
        if (operation->kernel && !node->is_disabled)
            status = survey->check(operation);
        else if (operation->event && !event_exists(operation->event))
            status = STATUS_INVALID_HANDLE;
        else if (1u << operation->type & MEMORY_NODES)
            status = survey_memory(survey, operation);
        FOR_EACH_ITEM(inner, node->inner)
            status = status ?: survey_graph(survey, *inner);
    }
    return status;
}

typedef struct Finish {
    Command command;
    Graph *graph;
    Conditions conditions;
} Finish;

static void finish_run(const Command *command, Device *device) {
    (void)device;
    const Finish *finish = (const Finish *)command;
    FOR_EACH_ITEM(condition, finish->conditions)
        memory_set_dormant((*condition)->memory->base, true);
    free((void *)finish->conditions.items);
    tasks_lock();
    graph_exec_release_graph(finish->graph);
    tasks_leave();
}

static void queue_launch(GraphExec *exec, const Survey *survey, Frame frame, Device *device) {
    FOR_EACH_ITEM(each, survey->conditions) {
        Task *task =
            create(*each, graph_memory_command((*each)->memory, true), exec->timeline, frame.group);
        task_depend(task, frame.entry);
        frame.entry = start(task);
    }
    if (survey->needs_graph) {
        Finish finish = {
            {COMMAND_GRAPH, sizeof finish, finish_run}, exec->graph, survey->conditions};
        exec->graph->references++;
        frame.exit = task_create_in_graph(device, command_copy(&finish.command, 0),
                                          (TaskPlace){exec->timeline, .group = frame.group});
    }
    expand(exec->graph, frame);
    if (survey->needs_graph)
        task_depend(frame.group, start(frame.exit));
}

Status graph_exec_launch(const void *handle, Stream stream, Status (*check)(const Operation *)) {
    static uint64_t launches;
    struct StreamState *state;
    Status status = stream_enter_for_graph(stream, &state);
    if (status != STATUS_OK)
        return status;
    GraphExec *exec = graph_exec_find(handle);
    Survey survey = {exec, check, .number = ++launches};
    status = exec ? survey_graph(&survey, exec->graph) : STATUS_INVALID_VALUE;
    if (status == STATUS_OK) {
        Task *entry, *end;
        Device *device = stream_append_graph(state, &entry, &end);
        task_depend(entry, exec->last);
        task_assign(&exec->last, end);
        queue_launch(exec, &survey, (Frame){entry, end, .group = end}, device);
        start(end);
        start(entry);
    } else {
        free((void *)survey.conditions.items);
    }
    tasks_leave();
    return status;
}
