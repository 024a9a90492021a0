#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "tester/models/timed/model/term.h"

namespace lockstep::model {
namespace {

using Kind = Term::Kind;
using Numbers = std::vector<int>;

Range Hull(Range a, Range b) { return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)}; }

// A result beyond 32 bits is an invalid evaluation, so it need not be covered.
Range Clamped(int64_t lower, int64_t upper) {
  return {static_cast<int32_t>(std::clamp<int64_t>(lower, INT32_MIN, INT32_MAX)),
          static_cast<int32_t>(std::clamp<int64_t>(upper, INT32_MIN, INT32_MAX))};
}

int64_t Magnitude(Range range) { return std::max(-int64_t{range.lower}, int64_t{range.upper}); }

// For an operator that is monotone in each operand.
Range FromCorners(Op op, Range x, Range y) {
  const auto [lower, upper] =
      std::minmax({Apply(op, x.lower, y.lower), Apply(op, x.lower, y.upper),
                   Apply(op, x.upper, y.lower), Apply(op, x.upper, y.upper)});
  return Clamped(lower, upper);
}

Range RangeOfBinary(Op op, Range x, Range y) {
  switch (op) {
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kMinimum:
    case Op::kMaximum:
      return FromCorners(op, x, y);
    case Op::kDivide:
      return y.Contains(0) ? Clamped(-Magnitude(x), Magnitude(x)) : FromCorners(op, x, y);
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kPower:
      if (op == Op::kPower && x.lower < 1) return kAnyValue;
      return FromCorners(op, x, {std::max(y.lower, 0), std::max(y.upper, 0)});
    case Op::kModulo: {
      if (x.size() == 1 && y.size() == 1) return FromCorners(op, x, y);
      const int64_t most = std::max<int64_t>(std::min(Magnitude(x), Magnitude(y) - 1), 0);
      return Clamped(x.lower < 0 ? -most : 0, most);
    }
    case Op::kBitAnd:
    case Op::kBitOr:
    case Op::kBitXor:
      if (x.lower < 0 || y.lower < 0) return kAnyValue;
      return Clamped(0,
                     op == Op::kBitAnd ? std::min(x.upper, y.upper) : int64_t{x.upper} + y.upper);
    default:
      return {0, 1};
  }
}

class Analyzer {
 public:
  Analyzer(const Model& model, const AnalysisOptions& options) : model_(model), options_(options) {}

  // `certain` tells whether every run reaches the term.
  void Visit(const Term& term, bool certain) {
    if (!Spend(1)) return;
    const Kind kind = term.kind;
    const bool branches = kind == Kind::kAnd || kind == Kind::kOr || kind == Kind::kConditional ||
                          kind == Kind::kLoop || kind == Kind::kForEach;
    for (const Term* operand : term.operands) Visit(*operand, certain && !branches);
    certain = certain && !may_have_returned_;
    Footprint& footprint = result_.footprint;
    switch (kind) {
      case Kind::kLoad:
        Touch(*term.operands[0], 1, footprint.reads);
        break;
      case Kind::kModify:
        Touch(*term.operands[0], 1, footprint.reads);
        [[fallthrough]];
      case Kind::kStore:
        Touch(*term.operands[0], 1, footprint.writes);
        break;
      case Kind::kCopy:
      case Kind::kSameBlocks:
        Touch(*term.operands[0], term.value,
              kind == Kind::kCopy ? footprint.writes : footprint.reads);
        Touch(*term.operands[1], term.value, footprint.reads);
        break;
      case Kind::kConstrain:
      case Kind::kRate:
      case Kind::kReset:
        VisitClocks(term, certain);
        break;
      case Kind::kCall:
        VisitCall(term, certain);
        break;
      case Kind::kReturn:
        may_have_returned_ = true;
        break;
      case Kind::kDeadlock:
        footprint.mentions_deadlock = true;
        break;
      case Kind::kUnsupported:
        if (result_.unsupported == nullptr) result_.unsupported = &term;
        break;
      default:
        break;
    }
  }

  Analysis Finish() && {
    if (options_.target != nullptr) result_.targets = Targets(*options_.target);
    SortUnique(result_.targets);
    SortUnique(result_.footprint.reads);
    SortUnique(result_.footprint.writes);
    SortUnique(result_.footprint.clocks);
    std::erase(result_.footprint.clocks, 0);
    return std::move(result_);
  }

 private:
  bool Spend(int64_t work) {
    result_.work += work;
    return result_.work <= options_.work_limit;
  }

  // The addresses, clocks or channels that a term may name.
  Numbers Targets(const Term& term) {
    if (!Spend(1)) return {};
    switch (term.kind) {
      case Kind::kConstant:
        return {term.value};
      case Kind::kIndex:
        return Elements(term);
      case Kind::kBinary: {  // A field, at a constant offset.
        Numbers fields = Targets(*term.operands[0]);
        for (int& field : fields) field += term.operands[1]->value;
        return fields;
      }
      case Kind::kLoad: {
        const Numbers& referred = references_[CellOf(term.operands[0]->value)];
        Spend(std::ssize(referred));
        return referred;
      }
      case Kind::kConditional: {
        Numbers either = Targets(*term.operands[1]);
        Extend(either, Targets(*term.operands[2]));
        SortUnique(either);
        return either;
      }
      case Kind::kStore:
      case Kind::kModify:
      case Kind::kCopy:
        return Targets(*term.operands[0]);
      default:  // The block that a call returns, whose reading is counted at the return statement.
        return {};
    }
  }

  Numbers Elements(const Term& index) {
    const Range possible = RangeOf(*index.operands[1]);
    const int64_t first = std::max(possible.lower, index.range.lower);
    const int64_t last = std::min(possible.upper, index.range.upper);
    Numbers elements;
    for (const int base : Targets(*index.operands[0])) {
      for (int64_t i = first; i <= last && Spend(1); ++i) {
        elements.push_back(base + static_cast<int>((i - index.range.lower) * index.value));
      }
    }
    return elements;
  }

  Range RangeOfCell(int32_t address) const {
    const int32_t cell = CellOf(address);
    if (SegmentOf(address) == Segment::kLocal) return model_.program.locals[cell].range;
    if (SegmentOf(address) == Segment::kConstant) {
      return {model_.program.constants[cell], model_.program.constants[cell]};
    }
    const Variable& variable = model_.variables[cell];
    const bool fixed = options_.unchanging != nullptr && options_.unchanging->contains(cell);
    return fixed ? Range{variable.initial, variable.initial} : variable.range;
  }

  Range RangeOf(const Term& term) {
    if (!Spend(1)) return kAnyValue;
    switch (term.kind) {
      case Kind::kConstant:
        return {term.value, term.value};
      case Kind::kBinary:
        return RangeOfBinary(term.op, RangeOf(*term.operands[0]), RangeOf(*term.operands[1]));
      case Kind::kConditional:
        return Hull(RangeOf(*term.operands[1]), RangeOf(*term.operands[2]));
      case Kind::kLoad: {
        std::optional<Range> hull;
        for (const int address : Targets(*term.operands[0])) {
          hull = Hull(hull.value_or(RangeOfCell(address)), RangeOfCell(address));
        }
        return hull.value_or(Range{});
      }
      case Kind::kSum: {
        const Range count = Clamped(term.range.size(), term.range.size());
        return FromCorners(Op::kMultiply, RangeOf(*term.operands[0]), count);
      }
      case Kind::kCheck:
        return term.range;
      case Kind::kCall:
        return term.function->result;
      case Kind::kReset:
        return RangeOf(*term.operands[1]);
      default:
        return term.is_truth_value() ? Range{0, 1} : kAnyValue;
    }
  }

  void Touch(const Term& address, int32_t size, Numbers& variables) {
    for (const int first : Targets(address)) {
      if (SegmentOf(first) != Segment::kState || !Spend(size)) continue;
      for (int32_t i = 0; i < size; ++i) variables.push_back(first + i);
    }
  }

  void VisitClocks(const Term& term, bool certain) {
    Footprint& footprint = result_.footprint;
    const Numbers clocks = Targets(*term.operands[0]);
    const Range value = RangeOf(*term.operands.back());
    Extend(footprint.clocks, clocks);
    if (term.kind == Kind::kRate) {
      footprint.stops_clocks |= value.Contains(0);
    } else if (term.kind == Kind::kReset) {
      for (const int clock : clocks) {
        footprint.resets.push_back({clock, value.upper, certain && clocks.size() == 1});
      }
    } else {
      for (const int right : Targets(*term.operands[1])) {
        if (!Spend(8 * std::ssize(clocks))) return;
        footprint.clocks.push_back(right);
        for (const int left : clocks) footprint.tests.push_back({left, right, value, term.flag});
      }
    }
  }

  void VisitCall(const Term& call, bool certain) {
    const std::vector<Function::Parameter>& parameters = call.function->parameters;
    std::vector<Numbers> referred;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].kind == Function::Parameter::Kind::kBlock) {
        Touch(*call.operands[i], parameters[i].size, result_.footprint.reads);
      } else if (parameters[i].kind == Function::Parameter::Kind::kReference) {
        referred.push_back(references_[parameters[i].cell] = Targets(*call.operands[i]));
      }
    }
    if (!visited_calls_.emplace(call.function, std::move(referred), certain).second) return;
    const bool outer = std::exchange(may_have_returned_, false);
    Visit(*call.function->body, certain);
    may_have_returned_ = outer;
  }

  const Model& model_;
  const AnalysisOptions& options_;
  Analysis result_;
  std::map<int32_t, Numbers> references_;  // What each reference parameter's cell may point to.
  std::set<std::tuple<const Function*, std::vector<Numbers>, bool>> visited_calls_;
  bool may_have_returned_ = false;
};

}  // namespace

Analysis Analyze(const Model& model, const std::vector<const Term*>& terms,
                 const AnalysisOptions& options) {
  Analyzer analyzer(model, options);
  for (const Term* term : terms) {
    if (term != nullptr) analyzer.Visit(*term, true);
  }
  return std::move(analyzer).Finish();
}

}  // namespace lockstep::model
