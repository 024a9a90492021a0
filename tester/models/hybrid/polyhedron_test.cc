#include "tester/models/hybrid/polyhedron.h"

#include "gtest/gtest.h"
#include "vclock/base/random.h"

namespace lockstep::hybrid {
namespace {

TEST(Rational, ReadsDecimalsExactly) {
  EXPECT_EQ(*Rational::Parse("0.1") + *Rational::Parse(".2"), *Rational::Parse("3E-1"));
  EXPECT_EQ(Rational::Parse("00"), Rational(0));
  EXPECT_EQ(Rational::OfDecimal(-0.1) * 10, Rational(-1));
  for (const char* text : {"", ".", "1.2.3", "1e", "0x10", "1e999"}) {
    EXPECT_EQ(Rational::Parse(text), std::nullopt) << text;
  }
}

TEST(Rational, KeepsTheLawsOfAFieldBeyond64Bits) {
  vclock::Random random(1);
  const auto any = [&] {
    const auto part = [&] { return random.Between(1, int64_t{1} << random.Between(1, 62)); };
    const Rational top = random.OneIn(2) ? part() : -part();
    return top / part();
  };
  for (int round = 0; round < 300; ++round) {
    const Rational a = any();
    const Rational b = any();
    const Rational c = any();
    EXPECT_EQ((a + b) * c, (a * c) + (b * c));
    EXPECT_EQ(a * b / b, a);
    EXPECT_EQ(a + b - b, a);
    EXPECT_TRUE((a * b).Floor() <= a * b && a * b < (a * b).Floor() + 1);
    EXPECT_NEAR((a * b).AsDouble() / a.AsDouble() / b.AsDouble(), 1, 1e-14);
  }
}

Rows RandomRows(vclock::Random& random, size_t width, int count) {
  Rows rows(count, Row{Terms(width)});
  for (auto& [terms, range] : rows) {
    for (Rational& term : terms) term = random.Between(-2, 2);
    range.high = Limit{random.Between(0, 4), random.OneIn(3)};
    if (random.OneIn(2)) range.low = Limit{random.Between(-4, 0), random.OneIn(3)};
  }
  return rows;
}

// The values of k for which the rows hold at `point` + k * `direction`.
Range AlongLine(const Rows& rows, const Terms& point, const Terms& direction) {
  Range along;
  for (const auto& [terms, range] : rows) {
    Rational sum;
    Rational slope;
    for (size_t at = 0; at < terms.size(); ++at) {
      sum += terms[at] * point[at];
      slope += terms[at] * direction[at];
    }
    if (slope.zero() && !range.Includes(Range::Point(sum))) return Range::Between(1, 0);
    if (!slope.zero()) along = along.Within(range.Plus(-sum).Times(1 / slope));
  }
  return along;
}

bool Has(const Polyhedron& points, const Terms& point) {
  return !AlongLine(points.rows(), point, Terms(point.size())).empty();
}

TEST(Polyhedron, AgreesWithLinesThroughEachPointOfAGrid) {
  int members = 0;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    vclock::Random random(seed);
    const Rows rows = RandomRows(random, 3, 5);
    Polyhedron points(3);
    points.Add(rows);
    const bool empty = points.empty();
    const Terms speed = {random.Between(-2, 2), random.Between(-2, 2), 1};
    Polyhedron rates(3);
    for (size_t at = 0; at < 3; ++at) rates.Add({Only(at, 3), Range::Point(speed[at])});
    if (!empty) points.Simplify();
    const Polyhedron later = empty ? points : points.Delayed(rates, true);
    const Polyhedron freed = empty ? points : points.Jumped({}, {false, true, false});
    const Range first = empty ? Range() : points.RangeOf(Only(0, 3));
    for (int cell = 0; cell < 125; ++cell) {
      const Terms point = {(cell % 5) - 2, (cell / 5 % 5) - 2, (cell / 25) - 2};
      const bool member = !AlongLine(rows, point, Terms(3)).empty();
      members += member ? 1 : 0;
      ASSERT_EQ(!empty && Has(points, point), member) << seed;
      if (empty) continue;
      ASSERT_TRUE(!member || first.Includes(Range::Point(point[0]))) << seed;
      ASSERT_EQ(Has(freed, point), !AlongLine(rows, point, Only(1, 3)).empty()) << seed;
      ASSERT_EQ(Has(later, point),
                !AlongLine(rows, point, speed).Within({.high = Limit{0, true}}).empty())
          << seed;
    }
    if (empty) continue;
    EXPECT_TRUE(freed.Includes(points));
    EXPECT_EQ(points.Jumped({}, {false, true, true}).RangeOf(Only(0, 3)), first) << seed;
  }
  EXPECT_GT(members, 200);
}

}  // namespace
}  // namespace lockstep::hybrid
