#include "tester/models/timed/zone/zone.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "tester/models/timed/zone/kernels.h"
#include "tester/models/timed/zone/testing/property.h"

namespace lockstep::zone {
namespace {

// Constants are multiples of kUnit, and the points asked about have even coordinates. So each
// region of three clocks has such a point, and each open interval between them has a witness.
constexpr int kUnit = 8;
constexpr int kLargestConstant = 3;
constexpr int kFar = 14 * kUnit;

using Point = std::array<int, 4>;

struct Atom {
  Clock x;
  Clock y;
  int value;
  bool strict;
};

// The oracle: a zone as the list of constraints that made it.
struct Atoms {
  bool Has(const Point& point) const {
    for (const int coordinate : point) {
      if (coordinate < 0) return false;
    }
    for (const Atom& atom : list) {
      if (point[atom.x] - point[atom.y] > atom.value - (atom.strict ? 1 : 0)) return false;
    }
    return true;
  }

  std::vector<Atom> list;
};

Atom AnyAtom(int dimension) {
  const Clock x = Choose(dimension);
  const Clock y = (x + 1 + Choose(dimension - 1)) % dimension;
  return {x, y, kUnit * (Choose((2 * kLargestConstant) + 1) - kLargestConstant), Choose(2) == 1};
}

template <typename Int>
bool Has(const Zone<Int>& zone, const Point& point) {
  for (Clock x = 0; x < zone.dimension(); ++x) {
    for (Clock y = 0; y < zone.dimension(); ++y) {
      if (Bound<Int>::AtMost(point[x] - point[y]) > zone.at(x, y)) return false;
    }
  }
  return true;
}

template <typename Int>
bool IsCanonical(const Zone<Int>& zone) {
  for (Clock x = 0; x < zone.dimension(); ++x) {
    if (zone.at(x, x) != Bound<Int>::Zero() || zone.at(0, x) > Bound<Int>::Zero()) return false;
    for (Clock y = 0; y < zone.dimension(); ++y) {
      for (Clock z = 0; z < zone.dimension(); ++z) {
        if (zone.at(x, y) + zone.at(y, z) < zone.at(x, z)) return false;
      }
    }
  }
  return true;
}

template <typename Int>
struct Sample {
  explicit Sample(int dimension) : zone(dimension) {
    for (Clock x = 1; x < dimension; ++x) zone.Free(x);
    for (int count = Choose(2 * dimension); count > 0; --count) {
      const Atom atom = AnyAtom(dimension);
      if (Add(atom)) atoms.list.push_back(atom);
    }
  }

  bool Add(const Atom& atom) {
    return zone.Constrain(atom.x, atom.y, Bound<Int>::Of(atom.value, atom.strict));
  }

  Zone<Int> zone;
  Atoms atoms;
};

template <typename Int>
class ZoneTest : public testing::Test {
 protected:
  // Requires that `zone` is canonical and has just the points for which `expected` holds.
  template <typename Predicate>
  static void RequirePoints(const Zone<Int>& zone, Predicate expected) {
    RC_ASSERT(IsCanonical(zone));
    ForPoints([&](const Point& point) { RC_ASSERT(Has(zone, point) == expected(point)); });
  }

  template <typename Visit>
  static void ForPoints(Visit visit) {
    std::minstd_rand random(Choose(1000) + 1);
    for (int count = 0; count < 100; ++count) {
      const int step = count % 2 == 0 ? kUnit : 2;  // Half of them lie on the borders.
      Point point = {};
      for (Clock x = 1; x < 4; ++x)
        point[x] = step * static_cast<int>(random() % (5 * kUnit / step));
      visit(point);
    }
  }

  template <typename Move>
  static bool SomeAmountLeadsInto(const Atoms& atoms, Move move) {
    for (int amount = 0; amount <= kFar; ++amount) {
      if (atoms.Has(move(amount))) return true;
    }
    return false;
  }

  static Point Moved(Point point, int amount, Clock stopped = 0) {
    for (Clock x = 1; x < 4; ++x) point[x] += x == stopped ? 0 : amount;
    return point;
  }

  static Point With(Point point, Clock x, int value) {
    point[x] = value;
    return point;
  }
};

using Widths = testing::Types<int32_t, int64_t>;
TYPED_TEST_SUITE(ZoneTest, Widths);

TYPED_TEST(ZoneTest, ConstrainKeepsThePointsThatSatisfyIt) {
  ExpectProperty([] {
    Sample<TypeParam> sample(4);
    const Atom atom = AnyAtom(4);
    sample.atoms.list.push_back(atom);
    if (sample.Add(atom)) {
      TestFixture::RequirePoints(sample.zone,
                                 [&](const Point& point) { return sample.atoms.Has(point); });
    } else {
      TestFixture::ForPoints([&](const Point& point) { RC_ASSERT(!sample.atoms.Has(point)); });
    }
  });
}

TYPED_TEST(ZoneTest, DelayAndRewindAddTheFutureAndThePast) {
  ExpectProperty([] {
    Sample<TypeParam> sample(4);
    const int direction = Choose(2) == 0 ? -1 : 1;
    direction < 0 ? sample.zone.Delay() : sample.zone.Rewind();
    TestFixture::RequirePoints(sample.zone, [&](const Point& point) {
      return TestFixture::SomeAmountLeadsInto(
          sample.atoms, [&](int delay) { return TestFixture::Moved(point, direction * delay); });
    });
  });
}

TYPED_TEST(ZoneTest, StoppedClocksLoseNoPointAndKeepTheirBounds) {
  ExpectProperty([] {
    Sample<TypeParam> sample(4);
    const std::vector<Clock> stopped = {1 + Choose(3)};
    const int direction = Choose(2) == 0 ? -1 : 1;
    Zone<TypeParam> zone = sample.zone;
    direction < 0 ? zone.Delay(stopped) : zone.Rewind(stopped);
    RC_ASSERT(IsCanonical(zone));
    RC_ASSERT(zone.Upper(stopped[0]) == sample.zone.Upper(stopped[0]));
    RC_ASSERT(zone.NegatedLower(stopped[0]) == sample.zone.NegatedLower(stopped[0]));
    TestFixture::ForPoints([&](const Point& point) {
      const auto moved = [&](int delay) {
        return TestFixture::Moved(point, direction * delay, stopped[0]);
      };
      RC_ASSERT(Has(zone, point) || !TestFixture::SomeAmountLeadsInto(sample.atoms, moved));
    });
  });
}

TYPED_TEST(ZoneTest, ResetAndFreeForgetOneClock) {
  ExpectProperty([] {
    Sample<TypeParam> sample(4);
    const Clock x = 1 + Choose(3);
    const int value = kUnit * (Choose(4) - 1);
    value < 0 ? sample.zone.Free(x) : sample.zone.Reset(x, value);
    TestFixture::RequirePoints(sample.zone, [&](const Point& point) {
      return (value < 0 || point[x] == value) &&
             TestFixture::SomeAmountLeadsInto(
                 sample.atoms, [&](int old) { return TestFixture::With(point, x, old); });
    });
  });
}

TYPED_TEST(ZoneTest, ShiftMovesOneClock) {
  ExpectProperty([] {
    Sample<TypeParam> sample(4);
    const Clock x = 1 + Choose(3);
    sample.zone.Shift(x, 2 * kUnit);
    sample.zone.Shift(x, -kUnit);
    TestFixture::RequirePoints(sample.zone, [&](const Point& point) {
      return sample.atoms.Has(TestFixture::With(point, x, point[x] - kUnit));
    });
  });
}

TYPED_TEST(ZoneTest, IntersectSubtractAndIncludesAgreeWithSets) {
  ExpectProperty([] {
    const Sample<TypeParam> a(4);
    const Sample<TypeParam> b(4);
    Zone<TypeParam> both = a.zone;
    const bool meet = both.Intersect(b.zone);
    std::vector<Zone<TypeParam>> pieces;
    a.zone.Subtract(b.zone, pieces);
    RC_ASSERT(pieces.empty() == b.zone.Includes(a.zone));
    RC_ASSERT(std::ranges::all_of(pieces, IsCanonical<TypeParam>));
    TestFixture::ForPoints([&](const Point& point) {
      RC_ASSERT((meet && Has(both, point)) == (a.atoms.Has(point) && b.atoms.Has(point)));
      const auto count =
          std::ranges::count_if(pieces, [&](const auto& piece) { return Has(piece, point); });
      RC_ASSERT(count == (a.atoms.Has(point) && !b.atoms.Has(point) ? 1 : 0));
    });
  });
}

TYPED_TEST(ZoneTest, ExtrapolateAddsOnlySimulatedPoints) {
  ExpectProperty([] {
    const Sample<TypeParam> sample(3);
    const auto constant = []() -> TypeParam {
      return std::max(kUnit * (Choose(4) - 1), kNeverCompared);
    };
    const std::vector<TypeParam> lower = {0, constant(), constant()};
    const std::vector<TypeParam> upper = {0, constant(), constant()};
    Zone<TypeParam> wide = sample.zone;
    wide.Extrapolate(lower, upper);
    RC_ASSERT(IsCanonical(wide) && wide.Includes(sample.zone));
    const auto simulates = [&](Clock x, int old, int added) {
      return old == added || (old < added ? old > lower[x] : added > upper[x]);
    };
    TestFixture::ForPoints([&](const Point& point) {
      bool fine = !Has(wide, point) || sample.atoms.Has(point);
      for (int x = 0; x <= kFar && !fine; ++x) {
        for (int y = 0; y <= kFar && !fine && simulates(1, x, point[1]); ++y) {
          fine = simulates(2, y, point[2]) && sample.atoms.Has({0, x, y, 0});
        }
      }
      RC_ASSERT(fine);
    });
  });
}

TYPED_TEST(ZoneTest, ExtrapolateForgetsWhatIsPastTheConstants) {
  Zone<TypeParam> zone(3);
  zone.Delay();
  ASSERT_TRUE(zone.ConstrainBetween(1, 7, 9));
  const std::vector<TypeParam> constants = {0, 5, kNeverCompared};
  zone.Extrapolate(constants, constants);
  EXPECT_EQ(zone.NegatedLower(1), Bound<TypeParam>::Less(-5));
  EXPECT_EQ(zone.NegatedLower(2), Bound<TypeParam>::Zero());
  EXPECT_FALSE(zone.Upper(1).finite() || zone.Upper(2).finite() || zone.at(1, 2).finite());
}

TYPED_TEST(ZoneTest, VectorKernelsMatchScalarOnes) {
  if (!UseVectorInstructions(true)) GTEST_SKIP() << "This processor has no AVX2";
  ExpectProperty([] {
    const int dimension = 2 + Choose(18);
    std::array<Zone<TypeParam>, 2> zones = {Zone<TypeParam>(dimension), Zone<TypeParam>(dimension)};
    std::vector<TypeParam> constants(dimension);
    for (Clock x = 1; x < dimension; ++x) constants[x] = kUnit * Choose(5);
    for (int step = 0; step < 20; ++step) {
      const Atom atom = AnyAtom(dimension);
      std::array<bool, 2> included = {};
      for (const int vectors : {0, 1}) {
        UseVectorInstructions(vectors == 1);
        Zone<TypeParam>& zone = zones[vectors];
        const Zone<TypeParam> before = zone;
        zone.Delay();
        if (!zone.Constrain(atom.x, atom.y, Bound<TypeParam>::Of(atom.value, atom.strict))) {
          zone.Reset(std::max(atom.x, atom.y));
        }
        if (step % 7 == 6) zone.Extrapolate(constants, constants);
        included[vectors] = zone.Includes(before);
      }
      RC_ASSERT(zones[0] == zones[1] && included[0] == included[1]);
    }
    RC_ASSERT(IsCanonical(zones[1]));
  });
}

TYPED_TEST(ZoneTest, PackingKeepsWhatFitsAndReportsWhatDoesNot) {
  using Wide = Bound<TypeParam>;
  for (const bool vectors : {false, true}) {
    UseVectorInstructions(vectors);
    for (const Wide bound :
         {Wide::Less(-64), Wide::AtMost(62), Wide::Infinity(), Wide::AtMost(-65), Wide::Less(63)}) {
      const std::vector<Wide> bounds(37, bound);
      std::vector<int8_t> packed(37);
      std::vector<Wide> unpacked(37);
      const bool fits = Pack(bounds.data(), packed.data(), 37);
      Unpack(packed.data(), unpacked.data(), 37);
      EXPECT_EQ(fits, bound != Wide::AtMost(-65) && bound != Wide::Less(63)) << bound.raw();
      EXPECT_EQ(unpacked == bounds, fits) << bound.raw();
    }
  }
}

}  // namespace
}  // namespace lockstep::zone
