// With an argument, it adds up one value too many, which only the checker notices.
#include "project.h"

#include <cstdio>

int main(int argc, char **) {
    const int count = 10;
    int *values = nullptr, *sum = nullptr;
    if (cudaMallocManaged(&values, count * sizeof(int)) || cudaMallocManaged(&sum, sizeof(int)))
        return 1;
    *sum = 0;
    for (int i = 0; i < count; i++)
        values[i] = i + 1;
    scale(values, count);
    add_up(values, count + (argc > 1), sum);
    if (cudaDeviceSynchronize())
        return 1;
    std::printf("sum %d\n", *sum);
    return cudaFree(values) || cudaFree(sum);
}
