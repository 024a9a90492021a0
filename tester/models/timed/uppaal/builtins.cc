#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

constexpr absl::string_view kFloatingConstants =
    "M_PI M_PI_2 M_PI_4 M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 "
    "M_SQRT1_2 FLT_MIN FLT_MAX DBL_MIN DBL_MAX";

constexpr absl::string_view kFloatingFunctions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs fdim fint floor fma fmax fmin fmod hypot ilogb isfinite isinf isnan isnormal ldexp "
    "lgamma ln log log10 log1p log2 logb nextafter pow random random_arcsine random_beta "
    "random_gamma random_normal random_poisson random_tri random_weibull round signbit sin sinh "
    "sqrt tan tanh tgamma trunc ";

}  // namespace

Scope BuiltinScope(Compilation& work) {
  Scope scope(work);
  const auto define_integer = [&](const std::string& name, model::Range range) {
    const std::string upper = absl::AsciiStrToUpper(name);
    scope.Define({name + "_t"}, work.AddType({.range = range, .bounded = true}));
    scope.Define({upper + "_MAX"}, work.Constant(range.upper, {}));
    if (range.lower < 0) scope.Define({upper + "_MIN"}, work.Constant(range.lower, {}));
  };
  define_integer("int8", {INT8_MIN, INT8_MAX});
  define_integer("uint8", {0, UINT8_MAX});
  define_integer("int16", {INT16_MIN, INT16_MAX});
  define_integer("uint16", {0, UINT16_MAX});
  define_integer("int32", {INT32_MIN, INT32_MAX});
  for (const absl::string_view name : absl::StrSplit(kFloatingConstants, ' ')) {
    scope.Define({std::string(name)}, work.Ignored(work.terms.Constant(0), {}));
  }
  return scope;
}

std::optional<Value> CallBuiltin(Compilation& work, absl::string_view name, Place place,
                                 const std::vector<Value>& arguments) {
  if (name == "abs" && arguments.size() == 1) {
    const Term* x = AsNumber(work, arguments[0]);
    const Value copy =
        work.AddLocalObject(*work.Basic(Type::Kind::kInt), {"the argument of abs", place}, true);
    const Term* stored = work.terms.Make(Term::Kind::kStore, place, {copy.term, x});
    const Term* larger = work.terms.Binary(model::Op::kMaximum, place,
                                           work.terms.Make(Term::Kind::kLoad, place, {stored}),
                                           work.terms.Negate(place, AsNumber(work, copy)));
    return work.Number(larger, place);
  }
  if (name == "exit" || name == "numOf") {
    return work.Unsupported(place, absl::StrCat("dynamic processes (", name, ")"));
  }
  if (!absl::StrContains(kFloatingFunctions, absl::StrCat(" ", name, " "))) return std::nullopt;
  return IgnoredResult(work, place, arguments);
}

}  // namespace lockstep::uppaal
