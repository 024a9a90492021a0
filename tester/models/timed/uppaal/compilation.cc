#include "tester/models/timed/uppaal/compilation.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/timed/model/emitter.h"
#include "tester/models/timed/uppaal/limits.h"

namespace lockstep::uppaal {

// Making a symbol or a cell costs about as much as this many steps of the machine.
constexpr int64_t kAllocationWork = 20;

Scope Scope::Inner() const {
  Scope inner(*compilation_);
  inner.outer_ = this;
  return inner;
}

void Scope::Define(const syntax::Name& name, Symbol symbol) {
  compilation_->Spend(kAllocationWork, name.place);
  if (!symbols_.emplace(name.text, symbol).second) {
    compilation_->Error(name.place, absl::StrCat("'", name.text, "' is already declared"));
  }
}

const Symbol* Scope::FindOwn(absl::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : &found->second;
}

const Symbol* Scope::Find(absl::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const Symbol* symbol = scope->FindOwn(name)) return symbol;
  }
  return nullptr;
}

std::vector<std::string> Scope::OwnNames() const {
  std::vector<std::string> names;
  names.reserve(symbols_.size());
  for (const auto& [name, symbol] : symbols_) names.push_back(name);
  return names;
}

std::vector<std::string> Scope::Names() const {
  std::vector<std::string> names;
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    std::ranges::move(scope->OwnNames(), std::back_inserter(names));
  }
  return names;
}

Value Compilation::Error(Place place, absl::string_view message) {
  diagnostics.Error(place, message);
  return Number(terms.Constant(0), place);
}

bool Compilation::Within(int64_t count, int64_t limit, absl::string_view what, Place place) {
  if (count > limit) Error(place, absl::StrCat("too large: more than ", limit, " ", what));
  return ok();
}

bool Compilation::Spend(int64_t work, Place place) {
  work_ += work;
  return Within(work_, kMaxWork, "steps to compile the model", place) &&
         Within(std::ssize(terms), kMaxTerms, "operations in all processes", place);
}

const Type* Compilation::Basic(Type::Kind kind) {
  const Type*& basic = basic_types_[kind];
  if (basic != nullptr) return basic;
  Type type = {.kind = kind};
  if (kind == Type::Kind::kBool) type = {.kind = kind, .range = {0, 1}, .bounded = true};
  if (kind == Type::Kind::kClock) type.storage = Type::Storage::kClocks;
  if (kind == Type::Kind::kChannel) type.storage = Type::Storage::kChannels;
  if (kind == Type::Kind::kIgnored || kind == Type::Kind::kVoid) type.size = 0;
  return basic = AddType(type);
}

Value Compilation::Number(const Term* term, Place place, Type::Kind kind) {
  return {.type = Basic(kind), .term = term, .place = place};
}

const Term* Compilation::Failure(Term::Kind kind, Place place, std::string message) {
  model.program.messages.push_back(std::move(message));
  const auto number = static_cast<int32_t>(model.program.messages.size() - 1);
  return terms.Add({.kind = kind, .place = place, .value = number});
}

Value Compilation::AddLocal(const Type& type, const syntax::Name& name, bool is_const) {
  std::vector<model::Local>& locals = model.program.locals;
  const auto first = static_cast<int32_t>(locals.size());
  is_const |= type.is_const;
  Spend(type.leaves * kAllocationWork, name.place);
  if (!Within(first + type.size, kMaxCells, "local variables", name.place)) {
    return Error(name.place, "");
  }
  ForEachCell(type, name.text, [&](const Type& cell, const std::string& cell_name) {
    locals.push_back({cell_name, CellRange(cell, is_const)});
  });
  return {.type = &type,
          .term = terms.Constant(model::AddressOf(model::Segment::kLocal, first)),
          .place = name.place,
          .is_object = true,
          .writable = !is_const,
          .local = first};
}

model::Analysis Compilation::Analyze(const std::vector<const Term*>& roots, Place place,
                                     model::AnalysisOptions options) {
  if (!ok()) return {};
  options.work_limit = kMaxWork - work_;
  model::Analysis analysis = model::Analyze(model, roots, options);
  Spend(analysis.work, place);
  if (const Term* term = analysis.unsupported) {
    diagnostics.Unsupported(term->place, model.program.messages[term->value]);
  }
  return analysis;
}

void Compilation::RequireNoEffects(const Term* term, Place place) {
  const model::Footprint footprint = Analyze({term}, place).footprint;
  if (footprint.writes.empty() && footprint.resets.empty()) return;
  const std::string& name = footprint.writes.empty() ? model.clocks[footprint.resets[0].clock].name
                                                     : model.variables[footprint.writes[0]].name;
  const bool assigns = term->kind == Term::Kind::kBinary && term->operands[0]->writes_other;
  Error(place, absl::StrCat("this must have no side effects, but it may change '", name, "'",
                            assigns ? " (to compare, write ==)" : ""));
}

int32_t Compilation::Evaluate(const Term* term, Place place, bool from_initial_values) {
  if (term->is_constant()) return term->value;
  RequireNoEffects(term, place);
  const std::vector<int> reads = Analyze({term}, place).footprint.reads;
  if (!from_initial_values && !reads.empty()) {
    Error(place, absl::StrCat("this must be a constant, but it reads the variable '",
                              model.variables[reads[0]].name, "'"));
  }
  if (!ok()) return 0;
  const model::Code code = model::Emit(*term, model.program);
  machine_.Resize();
  if (!machine_.Evaluate(code, initial_values.data())) {
    Error(machine_.failure().place, machine_.failure().message);
  }
  model.program.instructions.resize(code.start);
  model.program.places.resize(code.start);
  return Spend(machine_.steps() * kAllocationWork / 4, place) ? machine_.result() : 0;
}

}  // namespace lockstep::uppaal
