#include "tester/models/hybrid/rational.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "boost/multiprecision/cpp_int.hpp"

namespace lockstep::hybrid {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;
using Wide = __int128_t;

constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int kMostDigits = 400;

bool Fits(Wide number) { return -kMost <= number && number <= kMost; }

// Requires b > 0. One division first saves the binary algorithm most of its rounds.
int64_t Gcd(int64_t a, int64_t b) {
  if (b == 1 || a == 1 || a == -1) return 1;
  a = std::abs(a);
  if (a > b) std::swap(a, b);
  return a == 0 ? b : std::gcd(a, b % a);
}

int BitsOf(const Integer& number) {
  return number == 0 ? 0 : static_cast<int>(msb(abs(number))) + 1;
}

}  // namespace

struct Rational::Big {
  Integer numerator;
  Integer denominator;
};

Rational Rational::Of(Big big) {
  const Integer divisor = gcd(big.numerator, big.denominator) * big.denominator.sign();
  big.numerator /= divisor;
  big.denominator /= divisor;
  if (abs(big.numerator) <= kMost && big.denominator <= kMost) {
    return {static_cast<int64_t>(big.numerator), static_cast<int64_t>(big.denominator)};
  }
  Rational result(big.numerator.sign(), 0);
  result.big_ = std::make_shared<const Big>(std::move(big));
  return result;
}

Rational::Big Rational::AsBig() const { return big_ ? *big_ : Big{numerator_, denominator_}; }

std::optional<Rational> Rational::Parse(absl::string_view text) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  int power = 0;
  if (const size_t mark = text.find_first_of("eE"); mark != absl::string_view::npos) {
    if (!absl::SimpleAtoi(text.substr(mark + 1), &power)) return std::nullopt;
    text = text.substr(0, mark);
  }
  if (text.size() > kMostDigits || power > kMostDigits || power < -kMostDigits) return std::nullopt;
  const size_t point = text.find('.');
  if (text.size() == (point == absl::string_view::npos ? 0 : 1)) return std::nullopt;
  Integer digits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == point) continue;
    if (!absl::ascii_isdigit(text[at])) return std::nullopt;
    digits = (digits * 10) + (text[at] - '0');
    if (at > point) --power;
  }
  if (negative) digits = -digits;
  const Integer scale = pow(Integer(10), std::abs(power));
  return power < 0 ? Of({digits, scale}) : Of({digits * scale, 1});
}

Rational Rational::OfDecimal(double number) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), number).ptr;
  return Parse({text.data(), static_cast<size_t>(end - text.data())}).value_or(0);
}

int Rational::Bits() const {
  if (big_) return std::max(BitsOf(big_->numerator), BitsOf(big_->denominator));
  return static_cast<int>(
      std::bit_width(static_cast<uint64_t>(std::abs(numerator_) | denominator_)));
}

Rational Rational::Floor() const {
  if (!big_) return (numerator_ / denominator_) - (numerator_ % denominator_ < 0 ? 1 : 0);
  const auto& [top, bottom] = *big_;
  return Of({(top / bottom) - (top % bottom < 0 ? 1 : 0), 1});
}

Rational Rational::Numerator() const { return big_ ? Of({big_->numerator, 1}) : numerator_; }

double Rational::AsDouble() const {
  if (!big_) {
    return static_cast<double>(static_cast<long double>(numerator_) /
                               static_cast<long double>(denominator_));
  }
  const auto& [top, bottom] = *big_;
  const int shift = 62 - (BitsOf(top) - BitsOf(bottom));
  const Integer digits = shift < 0 ? abs(top) / (bottom << -shift) : (abs(top) << shift) / bottom;
  return sign() * std::ldexp(static_cast<double>(static_cast<uint64_t>(digits)), -shift);
}

Rational Rational::operator-() const {
  return big_ ? Of({-big_->numerator, big_->denominator}) : Rational(-numerator_, denominator_);
}

Rational operator+(const Rational& a, const Rational& b) {
  if (b.zero()) return a;
  if (a.zero()) return b;
  if (!a.big_ && !b.big_) {
    const bool alike = a.denominator_ == b.denominator_;
    const int64_t common = alike ? a.denominator_ : Gcd(a.denominator_, b.denominator_);
    const int64_t for_a = alike ? 1 : b.denominator_ / common;
    const int64_t for_b = alike ? 1 : a.denominator_ / common;
    Wide top = (Wide{a.numerator_} * for_a) + (Wide{b.numerator_} * for_b);
    const int64_t rest = Fits(top) ? static_cast<int64_t>(top) : static_cast<int64_t>(top % common);
    const int64_t divisor = Gcd(rest, common);
    if (divisor != 1) top /= divisor;
    const Wide bottom = Wide{for_b} * (b.denominator_ / divisor);
    if (Fits(top) && Fits(bottom)) return {static_cast<int64_t>(top), static_cast<int64_t>(bottom)};
  }
  const Rational::Big x = a.AsBig();
  const Rational::Big y = b.AsBig();
  return Rational::Of({(x.numerator * y.denominator) + (y.numerator * x.denominator),
                       x.denominator * y.denominator});
}

Rational operator*(const Rational& a, const Rational& b) {
  if (a.zero() || b.zero()) return {};
  if (!a.big_ && !b.big_) {
    const auto divided = [](int64_t number, int64_t by) { return by == 1 ? number : number / by; };
    const int64_t one = Gcd(a.numerator_, b.denominator_);
    const int64_t other = Gcd(b.numerator_, a.denominator_);
    const Wide top = Wide{divided(a.numerator_, one)} * divided(b.numerator_, other);
    const Wide bottom = Wide{divided(a.denominator_, other)} * divided(b.denominator_, one);
    if (Fits(top) && Fits(bottom)) return {static_cast<int64_t>(top), static_cast<int64_t>(bottom)};
  }
  const Rational::Big x = a.AsBig();
  const Rational::Big y = b.AsBig();
  return Rational::Of({x.numerator * y.numerator, x.denominator * y.denominator});
}

Rational operator/(const Rational& a, const Rational& b) {
  if (b.big_) return a * Rational::Of({b.big_->denominator, b.big_->numerator});
  return a * Rational(b.sign() * b.denominator_, std::abs(b.numerator_));
}

std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
  if (!a.big_ && !b.big_) {
    return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
  }
  const Rational::Big x = a.AsBig();
  const Rational::Big y = b.AsBig();
  return (x.numerator * y.denominator).compare(y.numerator * x.denominator) <=> 0;
}

}  // namespace lockstep::hybrid
