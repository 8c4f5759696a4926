// Sharing allocations and pools with other processes.
#include "cudart/ipc.h"

#include "base/shared_file.h"
#include "cudart/mempool.h"

#include <unistd.h>

cudaError_t ipc_check(bool arguments_are_valid) {
    api_refuse_if_recorded("sharing between processes");
    return api_check(arguments_are_valid);
}

cudaError_t ipc_check_foreign(const Ticket *ticket) {
    return ticket->process == getpid() ? cudaErrorDeviceUninitialized : cudaSuccess;
}

void ipc_write_handle(void *handle, const Ticket *ticket) {
    _Static_assert(sizeof *ticket <= CUDA_IPC_HANDLE_SIZE, "it must fit");
    memcpy(memset(handle, 0, CUDA_IPC_HANDLE_SIZE), ticket, sizeof *ticket);
}

Ticket ipc_read_handle(const void *handle) {
    Ticket ticket;
    memcpy(&ticket, handle, sizeof ticket);
    return ticket;
}

// ---- Allocations ----

typedef struct Export {
    const void *base;
    uint64_t pool;
    Ticket ticket;
    Status status;
} Export;

typedef struct ExportCommand {
    Command command;
    Export *export;
} ExportCommand;

static void export_alone(const Command *command, Device *device) {
    (void)device;
    Export *export = ((const ExportCommand *)command)->export;
    export->status = memory_export(export->base, export->pool, true, &export->ticket);
}

static cudaError_t export_allocation(void *handle, const void *base, uint64_t pool) {
    Export export = {base, pool, .status = STATUS_OK};
    Status status = memory_export(base, pool, false, &export.ticket);
    if (status == STATUS_NOT_READY) {
        ExportCommand request = {{COMMAND_SHARING, sizeof request, export_alone}, &export};
        status = stream_run_alone(&request.command) ?: export.status;
    }
    if (status == STATUS_OK)
        ipc_write_handle(handle, &export.ticket);
    return (cudaError_t)status;
}

// Any address in an allocation stands for the whole of it.
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer) {
    Allocation found = {0};
    cudaError_t error = ipc_check(handle && memory_find(pointer, &found) && found.flags == NO_POOL);
    return api_return(error ?: export_allocation(handle, found.base, 0));
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags) {
    Ticket ticket = ipc_read_handle(&handle);
    return api_return(ipc_check(pointer && flags_are_within(flags, cudaIpcMemLazyEnablePeerAccess))
                      ?: ipc_check_foreign(&ticket) ?: (cudaError_t)memory_import(&ticket, NO_POOL, 0, flags, pointer));
}

cudaError_t cudaIpcCloseMemHandle(void *pointer) {
    Allocation found;
    cudaError_t error =
        ipc_check(memory_find(pointer, &found) && found.is_imported && found.flags == NO_POOL);
    if (error)
        return api_return(error);
    Status waited = stream_synchronize_devices(memory_viewers(pointer));
    return api_return(waited ?: memory_release(pointer, 1u << MEMORY_DEVICE));
}

// ---- Pools. A shareable handle is an empty file, labelled with the pool's token and device. ----

#define POOL_LABEL "pool"

cudaError_t cudaMemPoolExportToShareableHandle(void *descriptor, cudaMemPool_t pool,
                                               enum cudaMemAllocationHandleType type,
                                               unsigned flags) {
    PoolIdentity identity;
    cudaError_t error =
        ipc_check(descriptor && type == cudaMemHandleTypePosixFileDescriptor && !flags)
            ?: mempool_identify(pool, &identity);
    if (error || !identity.token || identity.is_imported)
        return api_return(error ?: cudaErrorInvalidValue);
    int made =
        shared_file_create((Label){POOL_LABEL, identity.token, identity.device->installed}, 0);
    if (made < 0)
        return api_return(cudaErrorMemoryAllocation);
    *(int *)descriptor = made;
    return cudaSuccess;
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *descriptor,
                                                 enum cudaMemAllocationHandleType type,
                                                 unsigned flags) {
    Label label = {.kind = POOL_LABEL};
    cudaError_t error = ipc_check(pool && type == cudaMemHandleTypePosixFileDescriptor && !flags &&
                                  shared_file_read_label((int)(intptr_t)descriptor, &label));
    if (error)
        return api_return(error);
    Device *device = device_installed_as((unsigned)label.second);
    if (!device)
        return api_return(cudaErrorInvalidDevice);
    *pool = mempool_create((PoolIdentity){device, label.first, true}, 0);
    return cudaSuccess;
}

cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *handle, void *pointer) {
    Allocation found = {0};
    PoolIdentity identity;
    cudaError_t error = ipc_check(handle && memory_find(pointer, &found) && found.base == pointer)
                            ?: mempool_identify(mempool_of(&found), &identity);
    if (error || !identity.token)
        return api_return(error ?: cudaErrorInvalidValue);
    return api_return(export_allocation(handle, pointer, identity.token));
}

cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t pool,
                                     struct cudaMemPoolPtrExportData *handle) {
    PoolIdentity identity;
    cudaError_t error = ipc_check(pointer && handle) ?: mempool_identify(pool, &identity);
    if (error || !identity.is_imported)
        return api_return(error ?: cudaErrorInvalidValue);
    Ticket ticket = ipc_read_handle(handle);
    Status status =
        memory_import(&ticket, (unsigned)(uintptr_t)pool, identity.token, false, pointer);
    return api_return(status == STATUS_INVALID_HANDLE ? STATUS_INVALID_VALUE : status);
}
