// The inner loops of zone operations, in a scalar and a vector form. The vector form is chosen at
// run time, where the processor has AVX2.
#ifndef TESTER_MODELS_TIMED_ZONE_KERNELS_H_
#define TESTER_MODELS_TIMED_ZONE_KERNELS_H_

#include <span>

#include "tester/models/timed/zone/bound.h"

namespace lockstep::zone {

// Turns the vector form on or off, for tests and benchmarks, while no other thread uses zones.
// Returns whether it is now on, which it cannot be on every processor.
bool UseVectorInstructions(bool wanted);

// Tightens each bound (i, j) of a square matrix by the path i -> from -> to -> j, whose middle step
// has the finite length `step`.
template <typename Int>
void RelaxThroughEdge(Bound<Int>* matrix, int dimension, int from, int to, Bound<Int> step);

// Makes a matrix canonical, given that it has no negative cycle and only `rows` can be too loose.
template <typename Int>
void CloseRows(Bound<Int>* matrix, int dimension, std::span<const int> rows);

// Whether a[i] <= b[i] for all i below `size`.
template <typename Int>
bool AllAtMost(const Int* a, const Int* b, int size);

// Copies bounds into a narrower type. Returns false if some had to be clamped, which keeps their
// order against any bound that fits.
template <typename Int, typename Narrow>
bool Pack(const Bound<Int>* bounds, Narrow* packed, int size);

template <typename Int, typename Narrow>
void Unpack(const Narrow* packed, Bound<Int>* bounds, int size);

}  // namespace lockstep::zone

#endif  // TESTER_MODELS_TIMED_ZONE_KERNELS_H_
