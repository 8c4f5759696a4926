// cudaGraphDebugDotPrint: a graph in Graphviz's language.
#include "cudart/graph_api.h"
#include "cudart/native.h"

#include <inttypes.h>

typedef struct Printer {
    FILE *out;
    unsigned flags;
    size_t graphs, nodes; // how many have been numbered
} Printer;

// Within a quoted label, where Graphviz would read escapes and entities.
static void print_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', out);
        if (*text == '&')
            fputs("&amp;", out);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void print_params(const Printer *printer, const Operation *operation) {
    static const unsigned asking[NODE_CONDITIONAL + 1] = {
        [NODE_KERNEL] = cudaGraphDebugDotFlagsKernelNodeParams,
        [NODE_COPY] = cudaGraphDebugDotFlagsMemcpyNodeParams,
        [NODE_FILL] = cudaGraphDebugDotFlagsMemsetNodeParams,
        [NODE_HOST] = cudaGraphDebugDotFlagsHostNodeParams,
        [NODE_WAIT] = cudaGraphDebugDotFlagsEventNodeParams,
        [NODE_RECORD] = cudaGraphDebugDotFlagsEventNodeParams,
        [NODE_ALLOCATE] = 1 << 11, // only the driver API names these two
        [NODE_FREE] = 1 << 12,
        [NODE_CONDITIONAL] = cudaGraphDebugDotFlagsConditionalNodeParams};
    static const char *const conditionals[] = {"IF", "WHILE", "SWITCH"};
    FILE *out = printer->out;
    const NodeDetails *details = operation->details;
    if (!(printer->flags & asking[operation->type]))
        return;
    if (operation->event)
        fprintf(out, "\\nevent %p", (void *)operation->event);
    if (!details)
        return;
    const struct cudaGraphNodeParams *given = &details->given;
    const struct cudaMemcpy3DParms *copy = &given->memcpy.copyParams;
    dim3 grid = given->kernel.gridDim, block = given->kernel.blockDim;
    if (operation->type == NODE_KERNEL)
        fprintf(out, "\\n<<<(%u,%u,%u), (%u,%u,%u), %u>>>", grid.x, grid.y, grid.z, block.x,
                block.y, block.z, given->kernel.sharedMemBytes);
    else if (operation->type == NODE_COPY)
        fprintf(out, "\\n%zu x %zu x %zu\\nfrom %s %p\\nto %s %p", copy->extent.width,
                copy->extent.height, copy->extent.depth, details->from_device ? "device" : "host",
                copy->srcArray ? (void *)copy->srcArray : copy->srcPtr.ptr,
                details->to_device ? "device" : "host",
                copy->dstArray ? (void *)copy->dstArray : copy->dstPtr.ptr);
    else if (operation->type == NODE_FILL)
        fprintf(out, "\\n%zu x %zu elements of size %u\\nat %p\\nvalue %u", given->memset.width,
                given->memset.height, given->memset.elementSize, given->memset.dst,
                given->memset.value);
    else if (operation->type == NODE_HOST)
        fprintf(out, "\\nfunction %#" PRIxPTR "\\ndata %p", (uintptr_t)given->host.fn,
                given->host.userData);
    else if (operation->type == NODE_CONDITIONAL)
        fprintf(out, "\\n%s %#llx", conditionals[operation->conditional],
                given->conditional.handle);
    else
        fprintf(out, "\\n%zu bytes at %p", operation->memory->size,
                (void *)operation->memory->base);
}

static void print_node(const Printer *printer, const Node *node) {
    static const char *const names[] = {[NODE_KERNEL] = "KERNEL",
                                        [NODE_COPY] = "MEMCPY",
                                        [NODE_FILL] = "MEMSET",
                                        [NODE_HOST] = "HOST",
                                        [NODE_CHILD] = "GRAPH",
                                        [NODE_EMPTY] = "EMPTY",
                                        [NODE_WAIT] = "EVENT_WAIT",
                                        [NODE_RECORD] = "EVENT_RECORD",
                                        [NODE_ALLOCATE] = "MEM_ALLOC",
                                        [NODE_FREE] = "MEM_FREE",
                                        [NODE_CONDITIONAL] = "CONDITIONAL"};
    FILE *out = printer->out;
    const Operation *operation = node->operation;
    fprintf(out, "node_%zu [shape=box, label=\"%s", node->mark, names[operation->type]);
    const char *name = operation->kernel && graph_kernel_is_loaded(operation)
                           ? operation->kernel->site.name
                           : native_name(operation->command);
    if (name) {
        fputs("\\n", out);
        print_text(out, name);
    }
    print_params(printer, operation);
    if (operation->type == NODE_KERNEL &&
        printer->flags & cudaGraphDebugDotFlagsKernelNodeAttributes)
        fprintf(out, "\\ncooperative %d, priority %d",
                details_attribute(operation->details, cudaLaunchAttributeCooperative).cooperative,
                details_attribute(operation->details, cudaLaunchAttributePriority).priority);
    if (printer->flags & cudaGraphDebugDotFlagsHandles)
        fprintf(out, "\\nnode %p", handle_of(&node->handle));
    fputs("\"];\n", out);
}

static void print_graph(Printer *printer, const Graph *graph) {
    FILE *out = printer->out;
    fprintf(out, "subgraph cluster_%zu {\nlabel=\"", printer->graphs++);
    if (graph->owner) {
        size_t index = 0;
        while (graph->owner->inner.items[index] != graph)
            index++;
        fprintf(out, "graph %zu of node_%zu", index, graph->owner->mark);
    }
    fputs("\";\n", out);
    FOR_EACH_ITEM(node, graph->nodes) {
        (*node)->mark = printer->nodes++;
        print_node(printer, *node);
    }
    FOR_EACH_ITEM(node, graph->nodes)
        FOR_EACH_ITEM(edge, (*node)->in)
            fprintf(out, "node_%zu -> node_%zu;\n", edge->node->mark, (*node)->mark);
    fputs("}\n", out);
    FOR_EACH_ITEM(node, graph->nodes)
        FOR_EACH_ITEM(inner, (*node)->inner)
            print_graph(printer, *inner);
}

static Status render(const Graph *graph, unsigned flags, char **text) {
    if (!graph)
        return STATUS_INVALID_VALUE;
    size_t size;
    Printer printer = {report_unless_allocated(open_memstream(text, &size)),
                       .flags = flags & cudaGraphDebugDotFlagsVerbose ? ~0u : flags};
    fputs("digraph dot {\n", printer.out);
    print_graph(&printer, graph);
    fputs("}\n", printer.out);
    return fclose(printer.out) ? STATUS_OUT_OF_MEMORY : STATUS_OK;
}

// The file is opened without the lock, since that may take any time.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    char *text = NULL;
    cudaError_t error = GRAPH_CALL(path, render(graph_find(graph), flags, &text));
    if (!error && text) {
        FILE *file = fopen(path, "we");
        bool is_written = file && fputs(text, file) >= 0;
        if ((file && fclose(file)) || !is_written)
            error = cudaErrorOperatingSystem;
    }
    free(text);
    return api_return(error);
}
