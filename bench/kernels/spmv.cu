// A sparse matrix in CSR form times a vector, with a thread for each row. Most rows are short, and
// one in 32 is long. An item is one entry of the matrix.
#include "../harness/bench.h"

#define BLOCK 128

#ifdef KERNELS
__global__ void spmv(int rows, GLOBAL const int *starts, GLOBAL const int *columns,
                     GLOBAL const float *values, GLOBAL const float *x, GLOBAL float *y) {
    int row = GRID_X;
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}
#endif

#ifdef HOST
constexpr int PASSES = 8;

int main(int argc, char **argv) {
    int rows = scaled(1 << 17, parse_scale(argc, argv), 1);
    auto draws = make_input<int>(rows, 1, 32 * 256);
    std::vector<int> starts(rows + 1);
    for (int row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 1 + draws[row] / 32 % (draws[row] % 32 ? 32 : 256);
    int entries = starts[rows];
    auto columns = make_input<int>(entries, 2, rows);
    auto values = make_input<float>(entries, 3, 16), x = make_input<float>(rows, 4, 16);
    Buffer<int> d_starts(starts), d_columns(columns);
    Buffer<float> d_values(values), d_x(x), d_y(rows);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(spmv, ceil_div(rows, BLOCK), BLOCK, rows, d_starts.memory, d_columns.memory,
                   d_values.memory, d_x.memory, d_y.memory);
    });

    std::vector<float> want(rows);
    for (int row = 0; row < rows; row++)
        for (int i = starts[row]; i < starts[row + 1]; i++)
            want[row] += values[i] * x[columns[i]];
    return report("spmv", 1LL * PASSES * entries, seconds, d_y.read() == want);
}
#endif
