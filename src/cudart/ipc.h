// What the calls that share memory and events with other processes have in common.
#ifndef CUSIM_CUDART_IPC_H
#define CUSIM_CUDART_IPC_H

#include "cudart/api.h"
#include "sim/memory/exchange.h"

// As api_check.
cudaError_t ipc_check(bool arguments_are_valid);

// A process may not open its own handles.
cudaError_t ipc_check_foreign(const Ticket *ticket);

// Each kind of handle has CUDA_IPC_HANDLE_SIZE bytes.
void ipc_write_handle(void *handle, const Ticket *ticket);
Ticket ipc_read_handle(const void *handle);

#endif
