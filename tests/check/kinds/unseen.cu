// Threads that order each other in code which the checker does not see.
#include "sharing.cuh"

void run_on_another_thread(void (*work)(int *), int *p);

int main() {
    with_shared([](int *p) {
        run_on_another_thread(
            [](int *p) { fill<<<1, N, 0, first>>>(p, ++p[0]), cudaStreamSynchronize(first); }, p);
        fill<<<1, N, 0, second>>>(p, ++p[0]);
        sink = p[1]; // BUG: race
    });
    return run_cases();
}
