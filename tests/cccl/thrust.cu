// Thrust's algorithms, on enough elements for many blocks.
#include "data.cuh"

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

using Ints = thrust::device_vector<int>;

static std::vector<int> host(const Ints &values) {
    return fetched(values.data().get(), values.size());
}

static const std::vector<int> input = scattered<int>(COUNT, 5000);

static void transforms_and_reductions() {
    Ints x = input, y(COUNT);
    thrust::sequence(y.begin(), y.end());
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(),
                      [] __device__(int a, int b) { return 3 * a - b; });
    std::vector<int> expected(COUNT);
    for (int i = 0; i < COUNT; i++)
        expected[i] = 3 * input[i] - i;
    EXPECT(host(y) == expected);
    EXPECT(thrust::reduce(x.begin(), x.end()) == running_sums(input).back());
    EXPECT(thrust::max_element(x.begin(), x.end()) - x.begin() ==
           std::max_element(input.begin(), input.end()) - input.begin());
}

static void scans() {
    Ints x = input, y(COUNT);
    std::vector<int> expected = running_sums(input);
    thrust::inclusive_scan(x.begin(), x.end(), y.begin());
    EXPECT(host(y) == expected);
    thrust::exclusive_scan(x.begin(), x.end(), x.begin(), 7);
    std::exclusive_scan(input.begin(), input.end(), expected.begin(), 7);
    EXPECT(host(x) == expected);
}

static void selections() {
    Ints x = input, y(COUNT);
    std::vector<int> expected;
    std::copy_if(input.begin(), input.end(), std::back_inserter(expected), IsOdd());
    y.erase(thrust::copy_if(x.begin(), x.end(), y.begin(), IsOdd()), y.end());
    EXPECT(host(y) == expected);

    x = expected = sorted(input);
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    Ints keys(COUNT), runs(COUNT);
    auto ends = thrust::reduce_by_key(x.begin(), x.end(), Ints(COUNT, 1).begin(), keys.begin(),
                                      runs.begin());
    keys.erase(ends.first, keys.end());
    EXPECT(host(keys) == expected && thrust::reduce(runs.begin(), runs.end()) == COUNT);
    x.erase(thrust::unique(x.begin(), x.end()), x.end());
    EXPECT(host(x) == expected);
}

static void sorts() {
    Ints keys = input, places(COUNT);
    thrust::sequence(places.begin(), places.end());
    thrust::stable_sort_by_key(keys.begin(), keys.end(), places.begin());
    std::vector<int> expected(COUNT);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(),
                     [](int a, int b) { return input[a] < input[b]; });
    EXPECT(host(keys) == sorted(input) && host(places) == expected);

    // A comparison of one's own takes the merge sort.
    keys = input;
    thrust::sort(keys.begin(), keys.end(), [] __device__(int a, int b) { return a < b; });
    EXPECT(host(keys) == sorted(input));
}

// Within a kernel, each thread runs the algorithm alone.
__global__ void in_a_kernel() {
    int values[] = {3, 1, 2};
    thrust::inclusive_scan(thrust::device, values, values + 3, values);
    EXPECT(thrust::reduce(thrust::device, values, values + 3) == 13);
}

int main() {
    in_a_kernel<<<1, 2>>>();
    transforms_and_reductions();
    scans();
    selections();
    sorts();
    return verdict();
}
