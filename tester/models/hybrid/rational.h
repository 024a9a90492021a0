// Exact fractions of any size. Those that fit two 64-bit words, as nearly all do, use no memory.
#ifndef TESTER_MODELS_HYBRID_RATIONAL_H_
#define TESTER_MODELS_HYBRID_RATIONAL_H_

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/strings/string_view.h"

namespace lockstep::hybrid {

class Rational {
 public:
  Rational() = default;

  // Requires more than the least int64_t.
  Rational(int64_t whole) : numerator_(whole) {}  // NOLINT: it is the same number.

  // Such as "0.75", "-3" or "1.0E-9". Nothing for other text, or for over 400 digits or powers.
  static std::optional<Rational> Parse(absl::string_view text);

  // The shortest decimal that reads back as `number`, which is finite: 0.1 gives a tenth.
  static Rational OfDecimal(double number);

  int sign() const { return numerator_ > 0 ? 1 : (numerator_ < 0 ? -1 : 0); }
  bool zero() const { return numerator_ == 0; }
  bool whole() const { return denominator_ == 1 || (big_ && Floor() == *this); }

  // Of the longer of the numerator and the denominator.
  int Bits() const;

  Rational Floor() const;
  Rational Ceiling() const { return -(-*this).Floor(); }
  Rational Numerator() const;

  // Nothing unless it is whole, and fits.
  std::optional<int64_t> AsInteger() const {
    return denominator_ == 1 ? std::optional(numerator_) : std::nullopt;
  }
  double AsDouble() const;

  Rational operator-() const;
  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator*(const Rational& a, const Rational& b);
  friend Rational operator/(const Rational& a, const Rational& b);  // Requires b != 0.
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  Rational& operator+=(const Rational& other) { return *this = *this + other; }

  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b);
  friend bool operator==(const Rational& a, const Rational& b) {
    return a.numerator_ == b.numerator_ && a.denominator_ == b.denominator_ &&
           (!a.big_ || (a <=> b) == 0);
  }

 private:
  struct Big;

  Rational(int64_t numerator, int64_t denominator)
      : numerator_(numerator), denominator_(denominator) {}
  static Rational Of(Big big);
  Big AsBig() const;

  // In lowest terms. With `big_` they are its sign and 0.
  int64_t numerator_ = 0;
  int64_t denominator_ = 1;
  std::shared_ptr<const Big> big_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_MODELS_HYBRID_RATIONAL_H_
