// The gravity between all pairs of bodies, through tiles in shared memory. An item is one pair.
#include "../harness/bench.h"

#define BLOCK 256
#define SOFTENING 0.5f

typedef struct {
    float x, y, z, mass;
} Body;

#ifdef KERNELS
// n is a multiple of BLOCK.
__global__ void nbody(int n, GLOBAL const Body *bodies, GLOBAL float *pulls) {
    __shared__ Body tile[BLOCK];
    int t = threadIdx.x, i = GRID_X;
    Body self = bodies[i];

    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += BLOCK) {
        tile[t] = bodies[base + t];
        __syncthreads();
        for (int j = 0; j < BLOCK; j++) {
            float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = tile[j].mass * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        __syncthreads();
    }
    pulls[3 * i] = ax;
    pulls[3 * i + 1] = ay;
    pulls[3 * i + 2] = az;
}
#endif

#ifdef HOST
int main(int argc, char **argv) {
    int n = scaled(8192, sqrt(parse_scale(argc, argv)), BLOCK);
    auto numbers = make_input<float>(4 * n, 1, 64);
    std::vector<Body> bodies(n);
    for (int i = 0; i < n; i++)
        bodies[i] = {numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2], numbers[4 * i + 3]};
    Buffer<Body> d_bodies(bodies);
    Buffer<float> d_pulls(3 * n);

    double seconds =
        time_launches([&] { LAUNCH(nbody, n / BLOCK, BLOCK, n, d_bodies.memory, d_pulls.memory); });

    // One body in 37, which reaches every lane and every block.
    auto got = d_pulls.read();
    bool ok = true;
    for (int i = 0; i < n; i += 37) {
        double want[3] = {};
        for (const Body &other : bodies) {
            double d[] = {other.x - bodies[i].x, other.y - bodies[i].y, other.z - bodies[i].z};
            double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
            for (int axis = 0; axis < 3; axis++)
                want[axis] += d[axis] * other.mass / (square * sqrt(square));
        }
        for (int axis = 0; axis < 3; axis++)
            ok &= is_near(got[3 * i + axis], want[axis], 1e-6 * n);
    }
    return report("nbody", 1LL * n * n, seconds, ok);
}
#endif
