// The kernels and variables that loaded objects have registered.
#ifndef CUSIM_SIM_HOST_MODULE_H
#define CUSIM_SIM_HOST_MODULE_H

#include "base/span.h"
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

// A stand-in is a shadow that the host must not touch, since kernels never see it. The checker
// hears of each as it is registered, which is before there are listeners.
const CusimVariable *module_find_stand_in(const void *inside);
extern void (*module_hears_of_stand_in)(Span span);

// Of the __constant__ variables in the kernel's module, all of which a GPU binds for it.
size_t module_constant_bytes(const CusimKernel *kernel);

// For a call through a pointer. Fails the kernel unless that names a device function.
const CusimFunction *module_require_function(const CusimSite *site, const void *pointer);

#endif
