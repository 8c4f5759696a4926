// Prices European calls, which takes a logarithm, a square root, three exponentials and some
// divisions. An item is one option.
#include "../harness/bench.h"

#define BLOCK 128
#define RATE 0.02f
#define VOLATILITY 0.3f

// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
static __host__ __device__ float normal(float x) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(x));
    float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0.0f ? 1.0f - tail : tail;
}

static __host__ __device__ float call_price(float spot, float strike, float years) {
    float spread = VOLATILITY * sqrtf(years);
    float d = (logf(spot / strike) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * years) / spread;
    return spot * normal(d) - strike * expf(-RATE * years) * normal(d - spread);
}

#ifdef KERNELS
__global__ void blackscholes(int n, GLOBAL const float *spots, GLOBAL const float *strikes,
                             GLOBAL const float *years, GLOBAL float *prices) {
    int i = GRID_X;
    if (i < n)
        prices[i] = call_price(spots[i], strikes[i], years[i]);
}
#endif

#ifdef HOST
constexpr int PASSES = 12;

int main(int argc, char **argv) {
    int n = scaled(1 << 20, parse_scale(argc, argv), 1);
    auto spots = make_input<float>(n, 1, 64), strikes = make_input<float>(n, 2, 64);
    auto years = make_input<float>(n, 3, 8);
    for (int i = 0; i < n; i++) {
        spots[i] += 32.0f;
        strikes[i] += 32.0f;
        years[i] += 0.5f;
    }
    Buffer<float> d_spots(spots), d_strikes(strikes), d_years(years), d_prices(n);

    double seconds = time_launches([&] {
        for (int pass = 0; pass < PASSES; pass++)
            LAUNCH(blackscholes, ceil_div(n, BLOCK), BLOCK, n, d_spots.memory, d_strikes.memory,
                   d_years.memory, d_prices.memory);
    });

    auto got = d_prices.read();
    bool ok = true;
    for (int i = 0; i < n; i++)
        ok &= is_near(got[i], call_price(spots[i], strikes[i], years[i]), 1e-3);
    return report("blackscholes", 1LL * PASSES * n, seconds, ok);
}
#endif
