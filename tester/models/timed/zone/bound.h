// An upper bound on the difference of two clocks.
#ifndef TESTER_MODELS_TIMED_ZONE_BOUND_H_
#define TESTER_MODELS_TIMED_ZONE_BOUND_H_

#include <compare>
#include <limits>

namespace lockstep::zone {

// "< value", "<= value" or no bound, packed in one integer so that a tighter bound is smaller.
template <typename Int>
class Bound {
 public:
  // The largest magnitude of a finite bound, 2^28 or 2^60: a sum of three cannot overflow.
  static constexpr Int kMaxValue = Int{1} << (std::numeric_limits<Int>::digits - 3);

  Bound() = default;
  static constexpr Bound Less(Int value) { return Bound(value * 2); }
  static constexpr Bound AtMost(Int value) { return Bound((value * 2) + 1); }
  static constexpr Bound Of(Int value, bool strict) { return strict ? Less(value) : AtMost(value); }
  static constexpr Bound Zero() { return AtMost(0); }
  static constexpr Bound Infinity() { return Bound(std::numeric_limits<Int>::max() - 1); }
  static constexpr Bound FromRaw(Int raw) { return Bound(raw); }

  constexpr Int raw() const { return raw_; }
  constexpr Int value() const { return raw_ >> 1; }
  constexpr bool strict() const { return (raw_ & 1) == 0; }
  constexpr bool finite() const { return *this != Infinity(); }

  // The bound on y - x that holds exactly where this finite bound on x - y does not.
  constexpr Bound Complement() const { return Bound(1 - raw_); }

  friend constexpr Bound operator+(Bound a, Bound b) {
    if (!a.finite() || !b.finite()) return Infinity();
    return Bound(a.raw_ + b.raw_ - ((a.raw_ | b.raw_) & 1));
  }
  friend constexpr auto operator<=>(Bound, Bound) = default;

 private:
  constexpr explicit Bound(Int raw) : raw_(raw) {}

  Int raw_;
};

}  // namespace lockstep::zone

#endif  // TESTER_MODELS_TIMED_ZONE_BOUND_H_
