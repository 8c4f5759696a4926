// Each device's copies of the variables of the loaded modules. They are made when the device first
// needs them, so that a program may still fork before it uses one.
#ifndef CUSIM_SIM_HOST_VARIABLES_H
#define CUSIM_SIM_HOST_VARIABLES_H

#include "cusim/abi.h"
#include "sim/device/device.h"

// Those of one module; null if it has none.
typedef struct Variables Variables;

Variables *variables_add(const CusimModule *module);
void variables_remove(Variables *loaded);

// Comes before the device runs a kernel.
void variables_place(Device *device);

// Gives the device's copies their initial values again. Managed variables go with the first device.
void variables_reset(Device *device);

#endif
