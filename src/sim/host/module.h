// The kernels and variables that loaded objects have registered.
#ifndef CUSIM_SIM_HOST_MODULE_H
#define CUSIM_SIM_HOST_MODULE_H

#include "cusim/abi.h"

#include <stddef.h>

// As cusim_abi_register and cusim_abi_unregister, but the first leaves the device's architecture
// alone and the second waits for no work.
void module_add(const CusimModule *module);
void module_remove(const CusimModule *module);

// Null if unknown.
const CusimKernel *module_find_kernel(const void *host_stub);
const CusimKernel *module_find_by_handle(const void *handle);
const CusimVariable *module_find_variable(const void *host_shadow);
const CusimFunction *module_find_function(const void *pointer);

// Of the __constant__ variables in the kernel's module, all of which a GPU binds for it.
size_t module_constant_bytes(const CusimKernel *kernel);

// For a call through a pointer. Fails the kernel unless that names a device function.
const CusimFunction *module_require_function(const CusimSite *site, const void *pointer);

#endif
