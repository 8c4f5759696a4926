// The host leaves pinned or managed memory, uses it once it is freed, or reaches it as text.
#include "sharing.cuh"

#include <sstream>

constexpr size_t ROW = N * sizeof(int);

static void outside(int *p) {
    for (int i = 0; i < 4 * N; i++)
        p[i] = i;
    memset(p + 4 * N, 0, sink / 9);
    sink = memchr(p + 4 * N, 0, sink / 9) != nullptr;
    sink = p[4 * N - 1] + p[0];
    sink = p[4 * N];                          // BUG: out-of-bounds
    memset(p + 3 * N + 1, 0, ROW + sink / 9); // BUG: out-of-bounds
}

static void freed(size_t count) {
    int *managed, *pinned;
    cudaMallocManaged(&managed, count * sizeof(int));
    cudaMallocHost(&pinned, count * sizeof(int));
    for (int lap = 0; lap < 2; lap++) {
        sink = managed[count - 1]; // BUG: use-after-free
        if (!lap)
            cudaFree(managed);
    }
    cudaFreeHost(pinned);
    for (size_t i = 0; i < count; i++)
        pinned[i] = (int)i; // BUG: use-after-free
}

static void as_text(int *p) {
    Zeroed<int> d(N);
    char *text = (char *)p, line[99];
    std::istringstream in("1 2");
    std::ostringstream out;
    cudaMemcpyAsync(p, d, ROW, cudaMemcpyDeviceToHost, first);
    sink = snprintf(line, sizeof line, "%p", text) + snprintf(text, 0, "%d", sink);
    sink = snprintf(line, sizeof line, "%d: %s", 1, text); // BUG: race
    sink = (int)strlen(text);                              // BUG: race
    sink = strncmp(line, text, 2);                         // BUG: race
    out << text;                                           // BUG: race
    cudaStreamSynchronize(first);
    sink = (int)strlen(text);

    cudaMemcpyAsync(d, p, ROW, cudaMemcpyHostToDevice, first);
    sink = atoi(text);
    sscanf("1 2", "%d %d", p + N, p + N + 1);
    sscanf("1 2", "%d %d", p + N, p + 1); // BUG: race
    in >> p[N];
    in >> p[2];         // BUG: race
    strcpy(text, line); // BUG: race
    cudaStreamSynchronize(first);
    sink = 0;
}

// cudaFree does not wait for what uses a pool's memory.
static void freed_from_pool() {
    int *unused, *done, *busy;
    for (int **each : {&unused, &done, &busy})
        cudaMallocAsync(each, ROW, first);
    cudaFree(unused);
    fill<<<1, N, 0, first>>>(done, 1);
    cudaStreamSynchronize(first);
    fill<<<1, N, 0, first>>>(busy, 1);
    cudaFree(done);
    cudaFree(busy); // BUG: race
}

int main() {
    freed_from_pool();
    with_shared(outside);
    with_shared(as_text);
    freed(N);
    freed(1 << 22);
    return run_cases();
}
