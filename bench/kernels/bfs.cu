// Breadth-first search, with a launch for each level and a thread for each vertex. A vertex is
// claimed by compare-and-swap. An item is one edge.
#include "../harness/bench.h"

#define BLOCK 256
#define UNSEEN (-1)

#ifdef KERNELS
__global__ void bfs(int n, int level, GLOBAL const int *starts, GLOBAL const int *targets,
                    GLOBAL int *levels) {
    int vertex = GRID_X;
    if (vertex >= n || levels[vertex] != level)
        return;
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        int target = targets[edge];
        if (levels[target] == UNSEEN)
            atomicCAS(&levels[target], UNSEEN, level + 1);
    }
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(1 << 19, parse_scale(argc, argv), 1);
    auto degrees = make_input<int>(n, 1, 15);
    std::vector<int> starts(n + 1), levels(n, UNSEEN);
    for (int vertex = 0; vertex < n; vertex++)
        starts[vertex + 1] = starts[vertex] + 1 + degrees[vertex];
    auto targets = make_input<int>(starts[n], 2, n);
    levels[0] = 0;
    Buffer<int> d_starts(starts), d_targets(targets), d_levels(levels);

    std::vector<int> want = levels, queue = {0};
    for (size_t next = 0; next < queue.size(); next++) {
        int vertex = queue[next];
        for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
            if (want[targets[edge]] != UNSEEN)
                continue;
            want[targets[edge]] = want[vertex] + 1;
            queue.push_back(targets[edge]);
        }
    }

    auto reset = [&] { d_levels.write(levels); };
    double seconds = time_launches(reset, [&] {
        for (int level = 0; level <= want[queue.back()]; level++)
            LAUNCH(bfs, ceil_div(n, BLOCK), BLOCK, n, level, d_starts.memory, d_targets.memory,
                   d_levels.memory);
    });
    return report("bfs", starts[n], seconds, d_levels.read() == want);
}
#endif
