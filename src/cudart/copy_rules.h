// Copies that CUDA accepts but leaves undefined, which a checked run reports.
#ifndef CUSIM_CUDART_COPY_RULES_H
#define CUSIM_CUDART_COPY_RULES_H

#include "cudart/transfer.h"

typedef struct CopySide {
    Layout layout;
    enum cudaMemoryType type;
} CopySide;

void copy_rules_check(CopySide to, CopySide from, struct cudaExtent extent,
                      enum cudaMemcpyKind kind);

#endif
