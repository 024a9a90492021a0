// A bounded signal between the model's units and the wire's.
#ifndef TESTER_ADAPTER_CODEC_SCALING_H_
#define TESTER_ADAPTER_CODEC_SCALING_H_

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "tester/adapter/codec/binary.h"
#include "tester/online/action.h"
#include "tester/spec/spec.h"

namespace lockstep::adapter {

// 30 * 0.1 is 3, and must not widen to the integers round 3.0000000000000004. Nor should a report
// show 12.27 * 10 as 122.69999999999999. So this keeps the 15 digits that every double has.
inline double WithoutNoise(double number) {
  double rounded = 0;
  return absl::SimpleAtod(absl::StrFormat("%.15g", number), &rounded) ? rounded + 0.0 : number;
}

inline online::Interval FromWire(double measured, const spec::Scaling& scaling) {
  return {WithoutNoise((measured - scaling.error) * scaling.scale),
          WithoutNoise((measured + scaling.error) * scaling.scale)};
}

// For a real variable, which is compared exactly. If the program gave more than 15 digits, and its
// error is too small to cover them, the ends are rounded outward.
inline online::Interval RealFromWire(double measured, const spec::Scaling& scaling) {
  online::Interval ends = FromWire(measured, scaling);
  if (WithoutNoise(measured) == measured || scaling.error > std::abs(measured) * 1e-12) return ends;
  const double step = std::pow(10, std::floor(std::log10(std::abs(measured * scaling.scale))) - 14);
  const double low = (measured - scaling.error) * scaling.scale;
  const double high = (measured + scaling.error) * scaling.scale;
  if (ends.low > low) ends.low = WithoutNoise(ends.low - step);
  if (ends.high < high) ends.high = WithoutNoise(ends.high + step);
  return ends;
}

struct WireValue {
  std::string text;
  double meaning = 0;  // In the model's units.
};

// The value in `offered` that is nearest to `wanted` among those that the wire can carry in
// `field`. One of bytes takes it as text.
inline std::optional<WireValue> ToWire(double wanted, online::Interval offered,
                                       const spec::Scaling& scaling,
                                       const BytePattern::Field& field) {
  using Type = BytePattern::Field::Type;
  if (field.type == Type::kFloat && field.bits == 64) {
    return WireValue{absl::StrFormat("%.17g", wanted / scaling.scale), wanted};
  }
  if (field.type == Type::kFloat) {
    const auto nearest = static_cast<float>(wanted / scaling.scale);
    for (const float sent :
         {nearest, std::nextafter(nearest, INFINITY), std::nextafter(nearest, -INFINITY)}) {
      const double meaning = WithoutNoise(sent * scaling.scale);
      if (meaning < offered.low || meaning > offered.high) continue;
      return WireValue{absl::StrFormat("%.17g", sent), meaning};
    }
    return std::nullopt;
  }
  const int decimals = field.type == Type::kBytes ? scaling.decimals : 0;
  const double power = std::pow(10, decimals);
  const auto steps = [&](double value) { return WithoutNoise(value * power / scaling.scale); };
  const double least = std::ceil(steps(offered.low));
  const double most = std::floor(steps(offered.high));
  if (least > most) return std::nullopt;
  const double sent = std::clamp(std::round(steps(wanted)), least, most) + 0.0;  // Never -0.
  return WireValue{
      absl::StrFormat("%.*f", decimals, sent / power),
      std::clamp(WithoutNoise(sent * scaling.scale / power), offered.low, offered.high)};
}

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_CODEC_SCALING_H_
