#include "tester/generate/observer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vclock/base/errors.h"

namespace lockstep::generate {
namespace {

using Kind = Observer::Atom::Kind;
using Sort = Observer::Sort;

constexpr int64_t kMostListedValues = 4096;  // Of one variable.
constexpr int kMostListedMarks = 200'000;
constexpr int64_t kMostWorkForListing = 50'000'000;
constexpr int64_t kMostWorkForAStep = 2'000'000;

constexpr int32_t kNoEdge = -1;

struct Criterion {
  const char* name;
  const char* parameter;
  const char* accepting;
  const char* body;
};

constexpr Criterion kCriteria[] = {
    {"locations", "procid P;", "location",
     "node location(locid); rule start to location(L) with L := loc(P);"},
    {"edges", "procid P;", "edge", "node edge(edgeid); rule start to edge(E) with E := edge(P);"},
    {"states", "procid P;", "state", "node state(locid); rule start to state(L) with L := loc(P);"},
    {"transitions", "procid P;", "transition",
     "node transition(edgeid); rule start to transition(E) with E := edge(P);"},
    {"def-use", "varid X;", "pair, invariant_pair", R"(
      node defined(varid, edgeid);
      node pair(varid, edgeid, edgeid);
      node invariant_pair(varid, edgeid, locid);
      rule start to defined(X, D) with def(X, D);
      rule defined(X, D) to defined(X, D) with no def(X);
      rule defined(X, D) to pair(X, D, U) with use(X, U);
      rule start to pair(X, D, U) with flow(X, D, U);
      rule start to invariant_pair(X, D, L) with def(X, D), invariant(X, L);
      rule defined(X, D) to invariant_pair(X, D, L) with no def(X), invariant(X, L);)"}};

}  // namespace

std::optional<std::string> BuiltInObserver(const std::set<std::string>& criteria) {
  std::set<absl::string_view> parameters;
  std::string body;
  std::vector<absl::string_view> accepting;
  for (const Criterion& criterion : kCriteria) {
    if (!criteria.contains(criterion.name)) continue;
    parameters.insert(criterion.parameter);
    body += criterion.body;
    accepting.emplace_back(criterion.accepting);
  }
  if (accepting.size() != criteria.size()) return std::nullopt;
  return absl::StrCat("observer criteria(", absl::StrJoin(parameters, ""), ") {", body,
                      " accepting ", absl::StrJoin(accepting, ", "), "; }");
}

ObserverRunner::ObserverRunner(const SplitModel& system, const Observer& observer)
    : system_(system),
      observer_(observer),
      machine_(*system.model),
      purposes_(static_cast<int>(system.model->queries.size())) {
  for (const model::Process& process : model::ShownProcesses(*system.model)) {
    first_edges_.push_back(first_edges_.back() + static_cast<int>(process.edges.size()));
    first_locations_.push_back(first_locations_.back() +
                               static_cast<int>(process.locations.size()));
  }
  marks_.NumberOf({});
  ListItems();
}

void ObserverRunner::NoteEdge(model::Part edge) {
  Note(Kind::kEdge, {edge.process, first_edges_[edge.process] + edge.number});
}

void ObserverRunner::NoteLocation(model::Part location) {
  if (!model::CountsAsLocation(*system_.model, location)) return;
  Note(Kind::kLocation, {location.process, first_locations_[location.process] + location.number});
}

void ObserverRunner::NoteStep(const Step& step, const semantics::Discrete& after) {
  for (std::vector<Fact>& facts : facts_) facts.clear();
  const int& channel = step.transition.channel;
  if (channel != semantics::kNoChannel) Note(Kind::kEvent, {channel});
  for (const semantics::Move& move : step.transition.moves) {
    model::ForEachShownEdge(*system_.model, move.process, move.edge,
                            [&](model::Part edge) { NoteEdge(edge); });
  }
  model::ForEachShownLocation(*system_.model, after,
                              [&](model::Part location) { NoteLocation(location); });
  for (const int32_t variable : observer_.evaluated)
    Note(Kind::kValue, {variable, after[variable]});
}

// What the step really reads and writes, found by running its code again. Its first move defines
// the tester's values. That move also has the model's before_update, and the last its after_update.
void ObserverRunner::NoteDataFlow(const Step& step, const Change& change) {
  const model::Model& model = *system_.model;
  const std::vector<semantics::Move>& moves = step.transition.moves;
  semantics::Discrete state = step.kind == Step::Kind::kStart ? change.after : change.before;
  std::map<int, Fact> definitions;  // By variable, the last.
  std::set<std::pair<Kind, Fact>> uses;
  machine_.effects() = {};
  const auto accesses_of = [&](model::Code code) {
    std::vector<model::Access> accesses;
    if (!code.empty() && !machine_.Run(code, state.data(), accesses)) accesses.clear();
    return accesses;
  };
  const auto fact = [&](int variable, semantics::Move move) -> Fact {
    return {variable, first_edges_[move.process] + move.edge, move.process};
  };
  const auto run = [&](model::Code code, semantics::Move move) {
    for (const auto& [variable, writes] : accesses_of(code)) {
      const Fact access = fact(variable, move);
      if (writes) {
        definitions[variable] = access;
      } else if (const auto last = definitions.find(variable); last != definitions.end()) {
        uses.emplace(Kind::kFlow, Fact{variable, last->second[1], access[1]});
      } else {
        uses.emplace(Kind::kUse, access);
      }
    }
  };

  for (const semantics::Move move : moves) {
    const model::Edge& edge = semantics::Select(model, move, machine_);
    run(edge.guard, move);
    run(edge.channel, move);
  }
  for (const auto& [variable, value] : change.chosen) {
    state[variable] = value;
    // A broadcast input may have no receiver.
    definitions[variable] = moves.empty() ? Fact{variable, kNoEdge} : fact(variable, moves[0]);
  }
  for (const semantics::Move move : moves) {
    if (move == moves.front()) run(model.before_update, move);
    const model::Edge& edge = semantics::Select(model, move, machine_);
    run(edge.update, move);
    state[model.variables.size() + move.process] = edge.target;
    if (move == moves.back()) run(model.after_update, move);
  }
  for (int process = 0; process < std::ssize(model.processes); ++process) {
    const int location = semantics::LocationOf(model, state, process);
    const model::Code invariant = model.processes[process].locations[location].invariant;
    for (const model::Access& read : accesses_of(invariant)) {
      uses.emplace(Kind::kInvariant, Fact{read.variable, first_locations_[process] + location});
    }
  }
  for (const auto& [variable, definition] : definitions) Note(Kind::kDef, definition);
  for (const auto& [kind, use] : uses) Note(kind, use);
}

// All that the model's text leaves possible.
void ObserverRunner::NoteAllDataFlow(int process) {
  const auto note = [&](Kind kind, const std::vector<int>& variables, int part) {
    for (const int variable : variables) Note(kind, {variable, part, process});
  };
  const model::Process& one = system_.model->processes[process];
  for (int number = first_edges_[process]; const model::Edge& edge : one.edges) {
    note(Kind::kUse, edge.footprint.reads, number);
    note(Kind::kDef, edge.footprint.writes, number);
    for (const int channel : edge.channels)
      note(Kind::kDef, system_.channels[channel].chosen, number);
    ++number;
  }
  for (int number = first_locations_[process]; const model::Location& location : one.locations) {
    note(Kind::kInvariant, location.footprint.reads, number++);
  }
}

// Returns false if that is too much.
bool ObserverRunner::NoteAllThatMayHappen() {
  const model::Model& model = *system_.model;
  const std::vector<model::Process>& processes = model::ShownProcesses(model);
  for (int process = 0; process < std::ssize(processes); ++process) {
    for (int i = 0; i < std::ssize(processes[process].edges); ++i) NoteEdge({process, i});
    for (int i = 0; i < std::ssize(processes[process].locations); ++i) NoteLocation({process, i});
    if (observer_.follows_data) NoteAllDataFlow(process);
  }
  for (int channel = 0; channel < std::ssize(model.channels); ++channel) {
    Note(Kind::kEvent, {channel});
  }
  for (const int32_t variable : observer_.evaluated) {
    const model::Range range = model.variables[variable].range;
    if (range.size() > kMostListedValues) return false;
    for (int i = 0; i < range.size(); ++i) Note(Kind::kValue, {variable, range.lower + i});
  }
  return true;
}

// Runs the observer as if every step did all that any step does.
void ObserverRunner::ListItems() {
  if (!NoteAllThatMayHappen()) return;
  listing_ = true;
  work_limit_ = kMostWorkForListing;
  Numbering<Mark> seen;
  seen.NumberOf({0});
  for (int next = 0; next < seen.size() && seen.size() <= kMostListedMarks; ++next) {
    std::vector<Mark> reached;
    Fire(seen[next], reached);
    for (Mark& mark : reached) seen.NumberOf(std::move(mark));
  }
  listing_ = false;
  knows_all_items_ = seen.size() <= kMostListedMarks && work_ <= work_limit_;
  for (int i = 0; knows_all_items_ && i < seen.size(); ++i) {
    if (observer_.nodes[seen[i].back()].accepting) items_.NumberOf(seen[i]);
  }
}

std::optional<int32_t> ObserverRunner::ValueOf(Observer::Operand operand) const {
  return operand.slot == Observer::Operand::kConstant ? operand.constant : slots_[operand.slot];
}

bool ObserverRunner::Unify(std::span<const Observer::Operand> operands,
                           std::span<const int32_t> values, absl::FunctionRef<bool()> then) {
  if (++work_ > work_limit_) return true;
  if (operands.empty()) return then();
  const auto rest = [&] { return Unify(operands.subspan(1), values.subspan(1), then); };
  if (const std::optional<int32_t> known = ValueOf(operands[0])) {
    return *known == values[0] && rest();
  }
  slots_[operands[0].slot] = values[0];
  const bool done = rest();
  slots_[operands[0].slot].reset();
  return done;
}

bool ObserverRunner::Match(std::span<const Observer::Atom> atoms, absl::FunctionRef<bool()> found) {
  if (atoms.empty()) return found();
  const Observer::Atom& atom = atoms[0];
  const std::span<const Observer::Operand> operands = atom.operands;
  const auto rest = [&] { return Match(atoms.subspan(1), found); };
  const auto first_is = [&](int32_t value) { return Unify(operands.first(1), {&value, 1}, rest); };
  const auto value = [&](int index) { return ValueOf(operands[index]).value_or(0); };
  switch (atom.kind) {
    case Kind::kNone:
      return (listing_ || !Match(atom.inner, [] { return true; })) && rest();
    case Kind::kEqual:
      return first_is(value(1));
    case Kind::kDifferent:
      return value(0) != value(1) && rest();
    case Kind::kLess:
      return value(0) < value(1) && rest();
    case Kind::kAtMost:
      return value(0) <= value(1) && rest();
    case Kind::kMember: {
      const std::vector<int32_t>& members = observer_.parameters[value(1)];
      if (!ValueOf(operands[0])) return std::ranges::any_of(members, first_is);
      return std::ranges::binary_search(members, value(0)) && rest();
    }
    case Kind::kFlow:
      if (!listing_) break;
      return std::ranges::any_of(FactsOf(Kind::kDef), [&](const Fact& def) {
        return Unify(operands.first(2), def, [&] {
          return std::ranges::any_of(FactsOf(Kind::kUse), [&](const Fact& use) {
            return use[0] == def[0] && Unify(operands.subspan(2), {&use[1], 1}, rest);
          });
        });
      });
    default:
      break;
  }
  const bool names_an_edge = atom.kind == Kind::kDef && operands.size() > 1;
  return std::ranges::any_of(FactsOf(atom.kind), [&](const Fact& fact) {
    return !(names_an_edge && fact[1] == kNoEdge) && Unify(operands, fact, rest);
  });
}

void ObserverRunner::Fire(const Mark& mark, std::vector<Mark>& reached) {
  for (const Observer::Rule& rule : observer_.nodes[mark.back()].rules) {
    slots_.assign(mark.begin(), mark.end() - 1);
    slots_.resize(rule.slots);
    Match(rule.atoms, [&] {
      Mark& target = reached.emplace_back();
      for (const Observer::Operand argument : rule.arguments) {
        target.push_back(ValueOf(argument).value_or(0));
      }
      target.push_back(rule.target);
      work_ += 16;
      return false;
    });
  }
}

ObserverRunner::Effect ObserverRunner::Observe(int marks, const Step& step, const Change& change) {
  if (step.kind == Step::Kind::kPurpose) return {marks, {step.choice}};
  if (observer_.nodes[0].rules.empty()) return {};
  NoteStep(step, change.after);
  if (observer_.follows_data) NoteDataFlow(step, change);
  work_limit_ = work_ + kMostWorkForAStep;
  std::vector<Mark> reached;
  Fire({0}, reached);
  for (const Mark& mark : marks_[marks]) {
    Fire(mark, reached);
    if (observer_.nodes[mark.back()].accepting) reached.push_back(mark);
  }
  if (work_ > work_limit_) {
    status_.Update(
        Invalid(observer_.file + ": the observer's rules match one step in too many ways"));
  }
  SortUnique(reached);
  Effect effect;
  for (const Mark& mark : reached) {
    if (observer_.nodes[mark.back()].accepting) {
      effect.items.push_back(purposes_ + items_.NumberOf(mark));
    }
  }
  std::ranges::sort(effect.items);
  std::erase_if(reached, [&](const Mark& mark) {
    return mark.back() == 0 || observer_.nodes[mark.back()].rules.empty();
  });
  effect.marks = marks_.NumberOf(std::move(reached));
  return effect;
}

std::string ObserverRunner::NameOf(int item) const {
  if (item < purposes_) return "purpose " + system_.model->queries[item].text;
  const Mark& mark = items_[item - purposes_];
  const Observer::Node& node = observer_.nodes[mark.back()];
  std::string name = node.name;
  for (size_t i = 0; i < node.sorts.size(); ++i) {
    absl::StrAppend(&name, i == 0 ? " " : "; ",
                    node.sorts[i] == Sort::kInteger
                        ? absl::StrCat(mark[i])
                        : observer_.names[static_cast<int>(node.sorts[i])][mark[i]]);
  }
  return name;
}

}  // namespace lockstep::generate
