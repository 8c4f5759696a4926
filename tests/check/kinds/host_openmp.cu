// What orders the threads of an OpenMP team.
#include "sharing.cuh"

#include <omp.h>

static void in_a_team(int *p) {
    fill<<<1, 2 * N, 0, first>>>(p, 1);
    cudaStreamSynchronize(first);
#pragma omp parallel num_threads(2)
    {
        int own = omp_get_thread_num();
        cudaStream_t stream = own ? second : first;
#pragma omp for
        for (int i = 0; i < 2 * N; i++)
            p[i] += i;
        fill<<<1, N, 0, stream>>>(p + (1 - own) * N, 2);
        cudaStreamSynchronize(stream);
#pragma omp barrier
        p[own * N]++;
#pragma omp critical
        {
            fill<<<1, N, 0, stream>>>(p + 2 * N, 3 + own);
            cudaStreamSynchronize(stream);
        }
#pragma omp single
        {
#pragma omp task depend(out : p[0])
            fill<<<1, N, 0, first>>>(p, 5), cudaStreamSynchronize(first);
#pragma omp task depend(in : p[0])
            p[1]++;
        }
    }
    peek<<<1, 3 * N, 0, first>>>(p);
    cudaStreamSynchronize(first);

    bool is_done = false;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        fill<<<1, N, 0, second>>>(p, 6);
        cudaStreamSynchronize(second);
        __atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
    } else {
        while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) {
        }
        sink = p[0]; // BUG: race
    }
}

int main() {
    with_shared(in_a_team);
    return run_cases();
}
