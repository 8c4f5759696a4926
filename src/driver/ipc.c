// Sharing allocations, events and pools with other processes. Both APIs have the same handles.
#include "driver/call.h"

Outcome on_cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    return runtime.cudaIpcGetMemHandle((cudaIpcMemHandle_t *)handle, as_pointer(address));
}

Outcome on_cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    cudaIpcMemHandle_t same;
    memcpy(&same, &handle, sizeof same);
    return runtime.cudaIpcOpenMemHandle((void **)address, same, flags);
}

Outcome on_cuIpcCloseMemHandle(CUdeviceptr address) {
    return runtime.cudaIpcCloseMemHandle(as_pointer(address));
}

Outcome on_cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event) {
    return runtime.cudaIpcGetEventHandle((cudaIpcEventHandle_t *)handle, event);
}

Outcome on_cuIpcOpenEventHandle(CUevent *event, CUipcEventHandle handle) {
    cudaIpcEventHandle_t same;
    memcpy(&same, &handle, sizeof same);
    return runtime.cudaIpcOpenEventHandle(event, same);
}

Outcome on_cuMemPoolExportToShareableHandle(void *descriptor, CUmemoryPool pool,
                                            CUmemAllocationHandleType type,
                                            unsigned long long flags) {
    return runtime.cudaMemPoolExportToShareableHandle(
        descriptor, pool, (enum cudaMemAllocationHandleType)type, flags != 0);
}

Outcome on_cuMemPoolImportFromShareableHandle(CUmemoryPool *pool, void *descriptor,
                                              CUmemAllocationHandleType type,
                                              unsigned long long flags) {
    return runtime.cudaMemPoolImportFromShareableHandle(
        pool, descriptor, (enum cudaMemAllocationHandleType)type, flags != 0);
}

Outcome on_cuMemPoolExportPointer(CUmemPoolPtrExportData *handle, CUdeviceptr address) {
    return runtime.cudaMemPoolExportPointer((struct cudaMemPoolPtrExportData *)handle,
                                            as_pointer(address));
}

Outcome on_cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool pool,
                                  CUmemPoolPtrExportData *handle) {
    return runtime.cudaMemPoolImportPointer((void **)address, pool,
                                            (struct cudaMemPoolPtrExportData *)handle);
}
