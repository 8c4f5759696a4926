// Makes the operations of nodes. A node that the program describes is made by the call that would
// queue the same work, diverted into the code for a capture. So each kind of work is checked, and
// becomes a command, in one place.
#include "cudart/function.h"
#include "cudart/graph_api.h"
#include "cudart/graph_capture.h"
#include "cudart/ipc_event.h"
#include "cudart/launch.h"
#include "cudart/range.h"
#include "sim/host/module.h"

typedef struct cudaGraphNodeParams Params;

// With `more` bytes after them.
static NodeDetails *describe(Operation *operation, Params params, size_t more) {
    NodeDetails *details = report_unless_allocated(calloc(1, sizeof *details + more));
    details->given = params;
    details->given.type = (enum cudaGraphNodeType)operation->type;
    return operation->details = details;
}

// ---- Kernels ----

bool attribute_is_for_nodes(cudaLaunchAttributeID id) {
    return id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributeCooperative ||
           id == cudaLaunchAttributeClusterDimension ||
           id == cudaLaunchAttributeClusterSchedulingPolicyPreference ||
           (id >= cudaLaunchAttributePriority &&
            id <= cudaLaunchAttributePreferredClusterDimension) ||
           id == cudaLaunchAttributeDeviceUpdatableKernelNode ||
           id == cudaLaunchAttributePreferredSharedMemoryCarveout ||
           id == cudaLaunchAttributeNvlinkUtilCentricScheduling;
}

cudaLaunchAttributeValue details_attribute(const NodeDetails *details, cudaLaunchAttributeID id) {
    for (unsigned i = details ? details->attribute_count : 0; i--;)
        if (details->attributes[i].id == id)
            return details->attributes[i].val;
    return (cudaLaunchAttributeValue){0};
}

bool graph_kernel_is_loaded(const Operation *operation) {
    const void *stub = ((const NodeDetails *)operation->details)->given.kernel.func;
    Function function;
    return module_find_kernel(stub) == operation->kernel ||
           (!function_describe(stub, &function) && function.kernel == operation->kernel);
}

cudaError_t graph_capture_launch(const LaunchRequest *request, const cudaLaunchConfig_t *config,
                                 const void *stub) {
    Operation *operation, **outer = stream_divert(&operation);
    Status status = launch_submit(request);
    stream_divert(outer);
    if (status != STATUS_OK)
        return (cudaError_t)status;
    operation->starts_early = request->is_dependent;
    const CusimKernel *kernel = operation->kernel = request->kernel;
    NodeDetails *details =
        describe(operation,
                 (Params){.kernel = {(void *)stub, config->gridDim, config->blockDim,
                                     .sharedMemBytes = (unsigned)config->dynamicSmemBytes}},
                 config->numAttrs * sizeof *config->attrs + kernel->parameter_count * sizeof stub);
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (attribute_is_for_nodes(config->attrs[i].id))
            details->attributes[details->attribute_count++] = config->attrs[i];
    void **arguments = (void **)&details->attributes[config->numAttrs];
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        arguments[i] = launch_parameters(operation->command) + kernel->parameters[i].offset;
    details->given.kernel.kernelParams = kernel->parameter_count ? arguments : NULL;
    return (cudaError_t)stream_capture(request->stream, operation);
}

static cudaError_t queue_kernel(const struct cudaKernelNodeParamsV2 *params, const NodeDetails *old,
                                const cudaLaunchAttribute *attribute, const void *caller) {
    Function function;
    cudaError_t error =
        function_find(params->func, !params->kernelParams || !params->extra, &function);
    if (error)
        return error;
    void *unpacked[function.kernel->parameter_count + 1];
    if (params->extra && !function_unpack(function.kernel, params->extra, unpacked))
        return cudaErrorInvalidValue;
    unsigned old_count = old ? old->attribute_count : 0;
    cudaLaunchAttribute attributes[old_count + 1];
    cudaLaunchConfig_t config = {params->gridDim, params->blockDim, params->sharedMemBytes,
                                 .attrs = attributes};
    for (unsigned i = 0; i < old_count; i++)
        if (!attribute || old->attributes[i].id != attribute->id)
            attributes[config.numAttrs++] = old->attributes[i];
    if (attribute)
        attributes[config.numAttrs++] = *attribute;
    return launch_configured(&config, params->func, params->extra ? unpacked : params->kernelParams,
                             caller);
}

// ---- Copies and memsets ----

static bool is_on_device(const void *address) {
    Allocation found;
    return memory_find(address, &found) && memory_type(found.kind) != cudaMemoryTypeHost;
}

static struct cudaPitchedPtr pitched_of(Layout layout, struct cudaExtent extent) {
    size_t pitch = layout.row_pitch ?: extent.width;
    return (struct cudaPitchedPtr){layout.start, pitch, extent.width,
                                   layout.slice_pitch / pitch ?: extent.height};
}

cudaError_t graph_capture_copy(Stream stream, const Command *command, Layout to, Layout from,
                               struct cudaExtent extent, enum cudaMemcpyKind kind) {
    Operation *operation = operation_create(NODE_COPY, command_copy(command, 0));
    NodeDetails *details =
        describe(operation,
                 (Params){.memcpy.copyParams = {.srcPtr = pitched_of(from, extent),
                                                .dstPtr = pitched_of(to, extent),
                                                .extent = extent,
                                                .kind = kind}},
                 0);
    details->to_device = is_on_device(to.start);
    details->from_device = is_on_device(from.start);
    return (cudaError_t)stream_capture(stream, operation);
}

cudaError_t graph_capture_fill(Stream stream, const Command *command, Layout to, uint32_t pattern,
                               struct cudaExtent extent) {
    Operation *operation = operation_create(NODE_FILL, command_copy(command, 0));
    unsigned size = pattern >> 16 != (pattern & 0xffff) ? 4
                    : pattern >> 24 != (pattern & 0xff) ? 2
                                                        : 1;
    // A node has no way to say that there are gaps between slices.
    if (extent.depth == 1 || to.slice_pitch == to.row_pitch * extent.height)
        describe(operation,
                 (Params){.memset = {to.start, to.row_pitch, pattern >> (32 - 8 * size), size,
                                     extent.width / size, extent.height * extent.depth}},
                 0)
            ->to_device = is_on_device(to.start);
    return (cudaError_t)stream_capture(stream, operation);
}

// ---- The rest ----

cudaError_t graph_capture_host(Stream stream, const Command *command, cudaHostFn_t function,
                               void *data) {
    Operation *operation = operation_create(NODE_HOST, command_copy(command, 0));
    describe(operation, (Params){.host = {function, data}}, 0);
    return (cudaError_t)stream_capture(stream, operation);
}

static Status make_allocation(struct cudaMemAllocNodeParamsV2 params, Operation **operation) {
    Device *device = device_at((unsigned)params.poolProps.location.id);
    DeviceSet guests = 0;
    for (size_t i = 0; i < params.accessDescCount; i++)
        if (params.accessDescs[i].flags == cudaMemAccessFlagsProtReadWrite)
            guests |= 1u << params.accessDescs[i].location.id;
    GraphMemory *memory;
    Status status =
        tasks_enter()
            ?: graph_api_leave(graph_memory_create(device, guests, params.bytesize, &memory));
    if (status != STATUS_OK)
        return status;
    *operation = operation_create(NODE_ALLOCATE, NULL);
    (*operation)->memory = memory;
    params.dptr = memory->base;
    size_t bytes = params.accessDescCount * sizeof *params.accessDescs;
    NodeDetails *details = describe(*operation, (Params){.alloc = params}, bytes);
    details->given.alloc.accessDescs =
        bytes ? memcpy(details->attributes, params.accessDescs, bytes) : NULL;
    return STATUS_OK;
}

cudaError_t graph_capture_allocation(Stream stream, PoolReach pool, size_t size, void **pointer) {
    struct cudaMemAccessDesc accesses[CUSIM_MAX_DEVICES];
    struct cudaMemAllocNodeParamsV2 params = {
        {cudaMemAllocationTypePinned,
         .location = {cudaMemLocationTypeDevice, (int)pool.device->number}},
        accesses,
        .bytesize = size};
    FOR_EACH_DEVICE(guest, pool.guests)
        accesses[params.accessDescCount++] = (struct cudaMemAccessDesc){
            {cudaMemLocationTypeDevice, (int)guest->number}, cudaMemAccessFlagsProtReadWrite};
    Operation *operation;
    Status status = make_allocation(params, &operation);
    if (status != STATUS_OK)
        return (cudaError_t)status;
    void *base = operation->memory->base;
    status = stream_capture(stream, operation);
    *pointer = status == STATUS_OK ? base : NULL;
    return (cudaError_t)status;
}

static cudaError_t check_access(struct cudaMemAccessDesc access) {
    if (access.flags == cudaMemAccessFlagsProtRead)
        return cudaErrorNotSupported; // as for a pool
    return access.location.type == cudaMemLocationTypeDevice ? location_check(access.location)
                                                             : cudaErrorInvalidValue;
}

static cudaError_t check_allocation(const struct cudaMemAllocNodeParamsV2 *params) {
    const struct cudaMemPoolProps *pool = &params->poolProps;
    if (pool->allocType != cudaMemAllocationTypePinned || pool->handleTypes ||
        pool->location.type != cudaMemLocationTypeDevice ||
        (params->accessDescCount && !params->accessDescs))
        return cudaErrorInvalidValue;
    cudaError_t error = location_check(pool->location);
    for (size_t i = 0; !error && i < params->accessDescCount; i++)
        error = check_access(params->accessDescs[i]);
    return error;
}

static Status make_with_memory(Params params, const void *base, Operation **operation) {
    Status status = tasks_enter();
    if (status != STATUS_OK)
        return status;
    GraphMemory *memory = graph_memory_find(base);
    if (memory) {
        *operation = operation_create((NodeType)params.type, NULL);
        (*operation)->memory = graph_memory_share(memory);
        describe(*operation, params, 0);
    }
    return graph_api_leave(memory ? STATUS_OK : STATUS_INVALID_VALUE);
}

cudaError_t graph_capture_free(Stream stream, void *pointer) {
    Operation *operation;
    Params params = {cudaGraphNodeTypeMemFree, .free = {pointer}};
    return (cudaError_t)(make_with_memory(params, pointer, &operation)
                             ?: stream_capture(stream, operation));
}

static Status make_conditional(const Params *params, Operation **operation) {
    enum { MOST_CASES = 1 << 20 };
    static const unsigned most_bodies[] = {2, 1, MOST_CASES};
    const struct cudaConditionalNodeParams *given = &params->conditional;
    if ((unsigned)given->type > cudaGraphCondTypeSwitch || !given->size ||
        given->size > most_bodies[given->type])
        return STATUS_INVALID_VALUE;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is its word's address
    Status status = make_with_memory(*params, (void *)(uintptr_t)given->handle, operation);
    if (status == STATUS_OK)
        (*operation)->conditional = (ConditionalKind)given->type;
    return status;
}

static Status make_with_event(NodeType type, cudaEvent_t event, Operation **operation) {
    ipc_event_refuse_in_graph((Event)event);
    Status status =
        tasks_enter()
            ?: graph_api_leave(event_exists((Event)event) ? STATUS_OK : STATUS_INVALID_VALUE);
    if (status == STATUS_OK) {
        *operation = operation_create(type, NULL);
        (*operation)->event = (Event)event;
    }
    return status;
}

// Those that are queued reach `operation` through the diversion.
static unsigned make(const Params *params, const NodeDetails *old,
                     const cudaLaunchAttribute *attribute, const void *caller,
                     Operation **operation) {
    switch (params->type) {
    case cudaGraphNodeTypeKernel:
        return queue_kernel(&params->kernel, old, attribute, caller);
    case cudaGraphNodeTypeMemcpy:
        return params->memcpy.flags ? cudaErrorInvalidValue
                                    : cudaMemcpy3DAsync(&params->memcpy.copyParams, NULL);
    case cudaGraphNodeTypeMemset:
        return transfer_fill_elements(params->memset, (Ordering){.async = true});
    case cudaGraphNodeTypeHost:
        return cudaLaunchHostFunc(NULL, params->host.fn, params->host.userData);
    case cudaGraphNodeTypeGraph:
    case cudaGraphNodeTypeEmpty:
        *operation = operation_create((NodeType)params->type, NULL);
        return cudaSuccess;
    case cudaGraphNodeTypeWaitEvent:
        return make_with_event(NODE_WAIT, params->eventWait.event, operation);
    case cudaGraphNodeTypeEventRecord:
        return make_with_event(NODE_RECORD, params->eventRecord.event, operation);
    case cudaGraphNodeTypeMemAlloc:
        return check_allocation(&params->alloc)
                   ?: (cudaError_t)make_allocation(params->alloc, operation);
    case cudaGraphNodeTypeMemFree:
        return make_with_memory(*params, params->free.dptr, operation);
    case cudaGraphNodeTypeConditional:
        return make_conditional(params, operation);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
        report_unsupported(caller, "graphics and external resources (a semaphore's node)");
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t operation_from_params(const Params *params, const NodeDetails *old,
                                  const cudaLaunchAttribute *attribute, const void *caller,
                                  Operation **operation) {
    *operation = NULL;
    Operation **outer = stream_divert(operation);
    cudaError_t error = make(params, old, attribute, caller, operation);
    stream_divert(outer);
    // To copy or to set no bytes queues nothing.
    if (error || !*operation)
        return error ?: cudaErrorInvalidValue;
    if ((*operation)->type == NODE_COPY || (*operation)->type == NODE_FILL)
        ((NodeDetails *)(*operation)->details)->given = *params;
    return cudaSuccess;
}
