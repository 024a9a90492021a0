#include "tester/models/timed/zone/kernels.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

// The vector code is written with the compiler's portable vector types. Only the functions marked
// like this are compiled for AVX2, with their helpers inlined into them.
#ifdef __x86_64__
#define VECTOR_TARGET __attribute__((target("avx2"), flatten))
#else
#define VECTOR_TARGET
#endif

namespace lockstep::zone {
namespace {

bool HasVectorInstructions() {
#ifdef __x86_64__
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

bool use_vectors = HasVectorInstructions();

constexpr int kVectorBytes = 32;

template <typename Int>
constexpr int kLanes = kVectorBytes / sizeof(Int);

// A kernel, compiled once more with vector instructions.
template <auto kKernel, typename... Arguments>
VECTOR_TARGET auto WithVectors(Arguments... arguments) {
  return kKernel(arguments...);
}

template <typename Int>
void RelaxLanes(void* row, Int reach, const void* via) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Int;
  Vector old;
  Vector rest;
  std::memcpy(&old, row, sizeof old);
  std::memcpy(&rest, via, sizeof rest);
  const Vector finite = rest != Bound<Int>::Infinity().raw();
  const Vector sum = rest + ((reach - ((rest | reach) & 1)) & finite);
  const Vector least = sum < old ? sum : old;
  std::memcpy(row, &least, sizeof least);
}

// row[j] = min(row[j], reach + via[j]), for a finite `reach`. Rows are not padded, so the last
// vector overlaps the one before it: a minimum may be taken twice.
template <bool kVectors, typename Int>
void RelaxRow(Bound<Int>* row, Bound<Int> reach, const Bound<Int>* via, int size) {
  if constexpr (kVectors) {
    const int last = size - kLanes<Int>;
    for (int j = 0; j < last; j += kLanes<Int>) RelaxLanes(row + j, reach.raw(), via + j);
    RelaxLanes(row + last, reach.raw(), via + last);
  } else {
    for (int j = 0; j < size; ++j) row[j] = std::min(row[j], reach + via[j]);
  }
}

template <bool kVectors, typename Int>
void RelaxThroughEdgeWith(Bound<Int>* matrix, ptrdiff_t size, int from, int to, Bound<Int> step) {
  for (int i = 0; i < size; ++i) {
    Bound<Int>* row = matrix + (i * size);
    const Bound<Int> reach = row[from] + step;
    if (reach < row[to]) RelaxRow<kVectors>(row, reach, matrix + (to * size), size);
  }
}

template <bool kVectors, typename Int>
void CloseRowsWith(Bound<Int>* matrix, ptrdiff_t size, std::span<const int> rows) {
  for (int k = 0; k < size; ++k) {
    for (const int i : rows) {
      Bound<Int>* row = matrix + (i * size);
      if (i != k && row[k].finite()) RelaxRow<kVectors>(row, row[k], matrix + (k * size), size);
    }
  }
}

template <typename Int>
bool LanesAtMost(const Int* a, const Int* b) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Int;
  using Words [[gnu::vector_size(kVectorBytes)]] = uint64_t;
  Vector left;
  Vector right;
  std::memcpy(&left, a, sizeof left);
  std::memcpy(&right, b, sizeof right);
  const auto above = reinterpret_cast<Words>(left > right);
  return (above[0] | above[1] | above[2] | above[3]) == 0;
}

template <typename Int>
VECTOR_TARGET bool AllAtMostVector(const Int* a, const Int* b, int size) {
  const int last = size - kLanes<Int>;
  for (int i = 0; i < last; i += kLanes<Int>) {
    if (!LanesAtMost(a + i, b + i)) return false;
  }
  return LanesAtMost(a + last, b + last);
}

// Plain loops without branches, which the compiler turns into vector code where it may.
template <typename Int, typename Narrow>
bool PackAll(const Bound<Int>* __restrict bounds, Narrow* __restrict packed, int size) {
  constexpr Int kLeast = std::numeric_limits<Narrow>::min();
  constexpr Int kInfinity = Bound<Narrow>::Infinity().raw();
  Int misfits = 0;
  for (int i = 0; i < size; ++i) {
    const Int raw = bounds[i].raw();
    packed[i] = static_cast<Narrow>(std::min(std::max(raw, kLeast), kInfinity));
    misfits |=
        Int{raw < kLeast} | (Int{raw >= kInfinity} & Int{raw != Bound<Int>::Infinity().raw()});
  }
  return misfits == 0;
}

template <typename Int, typename Narrow>
void UnpackAll(const Narrow* __restrict packed, Bound<Int>* __restrict bounds, int size) {
  for (int i = 0; i < size; ++i) {
    const bool finite = packed[i] != Bound<Narrow>::Infinity().raw();
    bounds[i] = Bound<Int>::FromRaw(finite ? packed[i] : Bound<Int>::Infinity().raw());
  }
}

}  // namespace

bool UseVectorInstructions(bool wanted) {
  use_vectors = wanted && HasVectorInstructions();
  return use_vectors;
}

template <typename Int>
void RelaxThroughEdge(Bound<Int>* matrix, int dimension, int from, int to, Bound<Int> step) {
  if (use_vectors && dimension >= kLanes<Int>) {
    WithVectors<RelaxThroughEdgeWith<true, Int>>(matrix, dimension, from, to, step);
  } else {
    RelaxThroughEdgeWith<false>(matrix, dimension, from, to, step);
  }
}

template <typename Int>
void CloseRows(Bound<Int>* matrix, int dimension, std::span<const int> rows) {
  if (use_vectors && dimension >= kLanes<Int>) {
    WithVectors<CloseRowsWith<true, Int>>(matrix, dimension, rows);
  } else {
    CloseRowsWith<false>(matrix, dimension, rows);
  }
}

template <typename Int>
bool AllAtMost(const Int* a, const Int* b, int size) {
  if (use_vectors && size >= kLanes<Int>) return AllAtMostVector(a, b, size);
  return std::equal(a, a + size, b, [](Int left, Int right) { return left <= right; });
}

template <typename Int, typename Narrow>
bool Pack(const Bound<Int>* bounds, Narrow* packed, int size) {
  return use_vectors ? WithVectors<PackAll<Int, Narrow>>(bounds, packed, size)
                     : PackAll(bounds, packed, size);
}

template <typename Int, typename Narrow>
void Unpack(const Narrow* packed, Bound<Int>* bounds, int size) {
  use_vectors ? WithVectors<UnpackAll<Int, Narrow>>(packed, bounds, size)
              : UnpackAll(packed, bounds, size);
}

template bool Pack(const Bound<int32_t>*, int8_t*, int);
template void Unpack(const int8_t*, Bound<int32_t>*, int);
template bool Pack(const Bound<int32_t>*, int16_t*, int);
template void Unpack(const int16_t*, Bound<int32_t>*, int);
template bool Pack(const Bound<int32_t>*, int32_t*, int);
template void Unpack(const int32_t*, Bound<int32_t>*, int);
template bool Pack(const Bound<int64_t>*, int8_t*, int);
template void Unpack(const int8_t*, Bound<int64_t>*, int);
template bool Pack(const Bound<int64_t>*, int16_t*, int);
template void Unpack(const int16_t*, Bound<int64_t>*, int);
template bool Pack(const Bound<int64_t>*, int64_t*, int);
template void Unpack(const int64_t*, Bound<int64_t>*, int);
template void RelaxThroughEdge(Bound<int32_t>*, int, int, int, Bound<int32_t>);
template void RelaxThroughEdge(Bound<int64_t>*, int, int, int, Bound<int64_t>);
template void CloseRows(Bound<int32_t>*, int, std::span<const int>);
template void CloseRows(Bound<int64_t>*, int, std::span<const int>);
template bool AllAtMost(const int8_t*, const int8_t*, int);
template bool AllAtMost(const int16_t*, const int16_t*, int);
template bool AllAtMost(const int32_t*, const int32_t*, int);
template bool AllAtMost(const int64_t*, const int64_t*, int);

}  // namespace lockstep::zone
