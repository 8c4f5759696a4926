// The vector instructions of the running CPU. The compiler builds for them and the runtime checks.
#ifndef CUSIM_SIM_VECTORS_H
#define CUSIM_SIM_VECTORS_H

#include "sim/loops/gang_abi.h"

CusimVectors vectors_of_this_cpu(void);

#endif
