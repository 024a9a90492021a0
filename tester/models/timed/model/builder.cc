#include "tester/models/timed/model/builder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace lockstep::model {

bool Builder::Within(int64_t count, int64_t limit, absl::string_view what, Place place) {
  if (count > limit) ReportInvalid(place, absl::StrCat("too large: more than ", limit, " ", what));
  return ok();
}

bool Builder::Spend(int64_t work, Place place) {
  work_ += work;
  return Within(work_, kMaxWork, "steps to compile the model", place) &&
         Within(std::ssize(terms), kMaxTerms, "operations in all processes", place);
}

bool Builder::CanWalk(const Term* term) {
  return term != nullptr && Within(term->height, kMaxTermHeight,
                                   "levels of expressions, statements and calls", term->place);
}

int32_t Builder::AddVariable(Variable variable, Place place) {
  Within(std::ssize(model.variables) + 1, kMaxVariables, "variables", place);
  initial_values_.push_back(variable.initial);
  return Append(model.variables, std::move(variable));
}

int32_t Builder::AddClock(Clock clock, Place place) {
  Within(std::ssize(model.clocks), kMaxClocks, "clocks", place);
  return Append(model.clocks, std::move(clock));
}

int32_t Builder::AddChannel(Channel channel, Place place) {
  Within(std::ssize(model.channels) + 1, kMaxChannels, "channels", place);
  return Append(model.channels, std::move(channel));
}

int32_t Builder::AddLocal(Local local, Place place) {
  Within(std::ssize(model.program.locals) + 1, kMaxCells, "local variables", place);
  return AddressOf(Segment::kLocal, Append(model.program.locals, std::move(local)));
}

int32_t Builder::AddConstants(const std::vector<int32_t>& cells, Place place) {
  std::vector<int32_t>& constants = model.program.constants;
  const auto first = static_cast<int32_t>(constants.size());
  constants.insert(constants.end(), cells.begin(), cells.end());
  Within(std::ssize(constants), kMaxCells, "elements of constant arrays", place);
  return AddressOf(Segment::kConstant, first);
}

const Term* Builder::Failure(Term::Kind kind, Place place, std::string message) {
  return terms.Make(kind, place, {}, Append(model.program.messages, std::move(message)));
}

void Builder::DefineFunction(Function& function, const Term* body, bool has_result, Place place) {
  const Term* end = has_result
                        ? Failure(Term::Kind::kFail, place, "the function ends without a result")
                        : terms.Make(Term::Kind::kReturn, place, {terms.Constant(0)});
  function.body = terms.Make(Term::Kind::kSequence, place, {body, end});
  if (CanWalk(function.body)) function.code = Emit(function, model.program);
}

void Builder::AddUpdateHook(bool before, const Term* update, Place place) {
  if (std::exchange(before ? before_update_ : after_update_, update) != nullptr) {
    ReportInvalid(place, "this update is already declared");
  }
  (before ? model.before_update : model.after_update) = Compile(update);
}

// Rearranges a condition so that, whatever the variables are, it asks for all the clock constraints
// that its code meets: in each disjunction they come last. Reports a shape that is not convex.
const Term* Builder::Convex(const Term* term) {
  if (!term->timed || term->kind == Term::Kind::kConstrain) return term;
  Term shaped = *term;
  const auto timed = std::ranges::stable_partition(shaped.operands, [&](const Term* operand) {
    return term->kind != Term::Kind::kOr || !operand->timed;
  });
  if (timed.size() > 1 || term->kind == Term::Kind::kExists ||
      (term->kind == Term::Kind::kRate && term->flag)) {
    ReportUnsupported(term->place,
                      "a choice between clock constraints; use one edge for each case");
    return term;
  }
  for (const Term*& operand : shaped.operands) operand = Convex(operand);
  return terms.Add(std::move(shaped));
}

const Term* Builder::AsGuard(const Term* condition, Place place) {
  const Term* guard = CanWalk(condition) ? Convex(condition) : condition;
  RequireNoEffects(guard, place);
  return guard;
}

int Builder::AddProcess(Process process, Place place) {
  Within(std::ssize(model.processes) + 1, kMaxProcesses, "processes", place);
  first_variable_ = static_cast<int>(model.variables.size());
  invariants_.clear();
  edges_.clear();
  return Append(model.processes, std::move(process));
}

int Builder::AddLocation(Location location, const Term* invariant, Place place) {
  Spend(kPartWork + std::ssize(location.invariant_text), place);
  location.invariant = CompileUnlessTrue(invariant);
  invariants_.push_back(invariant);
  return Append(model.processes.back().locations, std::move(location));
}

void Builder::AddEdge(Edge edge, const EdgeTerms& code) {
  const size_t bytes = edge.guard_text.size() + edge.update_text.size() + edge.sync_text.size() +
                       (sizeof(Point) * edge.nails.size());
  if (!Spend(kPartWork + static_cast<int64_t>(bytes), code.place)) return;
  edge.guard = CompileUnlessTrue(code.guard);
  if (code.channel != nullptr && !code.channel->is_constant()) edge.channel = Compile(code.channel);
  edge.update = CompileUnlessTrue(code.update);
  edge.weight = Compile(code.weight);
  Process& process = model.processes.back();
  process.locations[edge.source].edges.push_back(Append(edges_, code));
  process.edges.push_back(std::move(edge));
}

void Builder::FindFootprints(const absl::flat_hash_set<int>& unchanging, Place place) {
  Process& process = model.processes.back();
  for (size_t i = 0; i < invariants_.size(); ++i) {
    process.locations[i].footprint =
        Analyze({invariants_[i]}, place, {.unchanging = &unchanging}).footprint;
  }
  for (size_t i = 0; i < edges_.size(); ++i) {
    const EdgeTerms& edge = edges_[i];
    Analysis analysis =
        Analyze({edge.guard, edge.channel, before_update_, edge.update, after_update_}, edge.place,
                {.target = edge.channel, .unchanging = &unchanging});
    process.edges[i].footprint = std::move(analysis.footprint);
    process.edges[i].channels = std::move(analysis.targets);
  }
}

void Builder::FinishProcess(int initial, Place place) {
  Process& process = model.processes.back();
  process.initial = initial;
  FindFootprints({}, place);

  // Such as a parameter that is not declared const. Only its own process could change one.
  absl::flat_hash_set<int> unchanging;
  for (int i = first_variable_; i < std::ssize(model.variables); ++i) unchanging.insert(i);
  for (const Edge& edge : process.edges) {
    for (const int variable : edge.footprint.writes) unchanging.erase(variable);
  }
  if (!unchanging.empty()) FindFootprints(unchanging, place);
  model.has_stopwatches |=
      std::ranges::any_of(process.locations, &Footprint::stops_clocks, &Location::footprint);
}

const Term* Builder::IsAt(int process, int location, Place place) {
  const auto cell = static_cast<int32_t>(model.variables.size() + process);
  return terms.Binary(Op::kEqual, place, terms.Add({.kind = Term::Kind::kLocation, .value = cell}),
                      terms.Constant(location));
}

void Builder::SetGoal(Query& query, const Term* goal, Place place) {
  Analysis analysis = Analyze({goal}, place);
  if (!ok()) return;
  query.goal = Emit(*goal, model.program, /*as_formula=*/true);
  query.footprint = std::move(analysis.footprint);
}

Code Builder::Compile(const Term* term) {
  return CanWalk(term) ? Emit(*term, model.program) : Code();
}

Code Builder::CompileUnlessTrue(const Term* term) {
  return term != nullptr && term->is_constant() && term->value != 0 ? Code() : Compile(term);
}

Analysis Builder::Analyze(const std::vector<const Term*>& roots, Place place,
                          AnalysisOptions options) {
  for (const Term* root : roots) CanWalk(root);
  if (!ok()) return {};
  options.work_limit = kMaxWork - work_;
  Analysis analysis = lockstep::model::Analyze(model, roots, options);
  Spend(analysis.work, place);
  if (const Term* term = analysis.unsupported) {
    ReportUnsupported(term->place, model.program.messages[term->value]);
  }
  return analysis;
}

void Builder::RequireNoEffects(const Term* term, Place place) {
  const Footprint footprint = Analyze({term}, place).footprint;
  if (footprint.writes.empty() && footprint.resets.empty()) return;
  const std::string& name = footprint.writes.empty() ? model.clocks[footprint.resets[0].clock].name
                                                     : model.variables[footprint.writes[0]].name;
  const bool assigns = term->kind == Term::Kind::kBinary && term->operands[0]->writes_other;
  ReportInvalid(place, absl::StrCat("this must have no side effects, but it may change '", name,
                                    "'", assigns ? " (to compare, write ==)" : ""));
}

int32_t Builder::Evaluate(const Term* term, Place place, bool from_initial_values) {
  if (term->is_constant()) return term->value;
  RequireNoEffects(term, place);
  const std::vector<int> reads = Analyze({term}, place).footprint.reads;
  if (!from_initial_values && !reads.empty()) {
    ReportInvalid(place, absl::StrCat("this must be a constant, but it reads the variable '",
                                      model.variables[reads[0]].name, "'"));
  }
  if (!ok()) return 0;
  const Code code = Compile(term);
  machine_.Resize();
  if (!machine_.Evaluate(code, initial_values_.data())) {
    ReportInvalid(machine_.failure().place, machine_.failure().message);
  }
  model.program.instructions.resize(code.start);
  model.program.places.resize(code.start);
  return Spend(machine_.steps() * kAllocationWork / 4, place) ? machine_.result() : 0;
}

}  // namespace lockstep::model
