#include "project.h"

__device__ int factor() {
    return FACTOR;
}
