/* For a C++ compiler that is run directly, and so is not told of cusim_cccl. */
#include "../../cusim_cccl/cuda/__driver/driver_api.h"
