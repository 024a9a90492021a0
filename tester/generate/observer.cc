#include "tester/generate/observer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/model/outline.h"

namespace lockstep::generate {
namespace {

using Kind = Observer::Atom::Kind;
using Sort = Observer::Sort;

constexpr int64_t kMostListedValues = 4096;  // Of one variable.
constexpr int kMostListedMarks = 200'000;
constexpr int64_t kMostWorkForListing = 50'000'000;
constexpr int64_t kMostWorkForAStep = 2'000'000;

template <typename Value>
void SortAndDropRepeats(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

std::optional<absl::string_view> BuiltInObserver(absl::string_view name) {
  if (name == "locations") {
    return R"(observer locations(procid P;) {
      node location(locid);
      rule start to location(L) with L := loc(P);
      accepting location;
    })";
  }
  if (name == "edges") {
    return R"(observer edges(procid P;) {
      node edge(edgeid);
      rule start to edge(E) with E := edge(P);
      accepting edge;
    })";
  }
  if (name == "states") {
    return R"(observer states(procid P;) {
      node state(locid);
      rule start to state(L) with L := loc(P);
      accepting state;
    })";
  }
  if (name == "transitions") {
    return R"(observer transitions(procid P;) {
      node transition(edgeid);
      rule start to transition(E) with E := edge(P);
      accepting transition;
    })";
  }
  if (name != "def-use") return std::nullopt;
  return R"(observer def_use(varid X;) {
    node defined(varid, edgeid);
    node pair(varid, edgeid, edgeid);
    rule start to defined(X, D) with def(X, D);
    rule defined(X, D) to defined(X, D) with no def(X);
    rule defined(X, D) to pair(X, D, U) with use(X, U);
    accepting pair;
  })";
}

std::vector<std::string> NamesOf(const model::Model& model, Sort sort) {
  std::vector<std::string> names;
  const auto add = [&](const auto& things, const std::string& prefix = "") {
    for (const auto& thing : things) names.push_back(prefix + thing.name);
  };
  const std::vector<model::Process>& processes = model::ShownProcesses(model);
  if (sort == Sort::kProcess) add(processes);
  if (sort == Sort::kVariable) add(model.variables);
  if (sort == Sort::kChannel) add(model.channels);
  for (int number = 0; number < std::ssize(processes); ++number) {
    const model::Process& process = processes[number];
    if (sort == Sort::kLocation) add(process.locations, process.name + ".");
    for (int edge = 0; sort == Sort::kEdge && edge < std::ssize(process.edges); ++edge) {
      names.push_back(model::NameOfShownEdge(model, {number, edge}));
    }
  }
  return names;
}

Watcher::Watcher(const System& system, const Observer& observer)
    : system_(system),
      observer_(observer),
      purposes_(static_cast<int>(system.model->queries.size())),
      first_edges_(1),
      first_locations_(1) {
  for (const model::Process& process : model::ShownProcesses(*system.model)) {
    first_edges_.push_back(first_edges_.back() + static_cast<int>(process.edges.size()));
    first_locations_.push_back(first_locations_.back() +
                               static_cast<int>(process.locations.size()));
  }
  for (int sort = 0; sort < static_cast<int>(Sort::kInteger); ++sort) {
    names_.push_back(NamesOf(*system.model, static_cast<Sort>(sort)));
  }
  marks_.NumberOf({});
  ListItems();
}

void Watcher::NoteEdge(int process, int number, std::span<const int> channels) {
  const model::Footprint& footprint =
      model::ShownProcesses(*system_.model)[process].edges[number].footprint;
  const int edge = first_edges_[process] + number;
  const auto note = [&](Kind kind, const std::vector<int>& variables) {
    for (const int variable : variables) FactsOf(kind).push_back({variable, edge, process});
  };
  FactsOf(Kind::kEdge).push_back({process, edge});
  note(Kind::kUse, footprint.reads);
  note(Kind::kDef, footprint.writes);
  for (const int channel : channels) note(Kind::kDef, system_.channels[channel].chosen);
}

void Watcher::NoteLocation(model::Part location) {
  if (!model::CountsAsLocation(*system_.model, location)) return;
  FactsOf(Kind::kLocation)
      .push_back({location.process, first_locations_[location.process] + location.number});
}

void Watcher::NoteStep(const Step& step, const semantics::Discrete& after) {
  for (std::vector<Fact>& facts : facts_) facts.clear();
  const int& channel = step.transition.channel;
  const std::span channels(&channel, channel == semantics::kNoChannel ? 0 : 1);
  if (!channels.empty()) FactsOf(Kind::kEvent).push_back({channel});
  for (const semantics::Move& move : step.transition.moves) {
    model::ForEachShownEdge(*system_.model, move.process, move.edge, [&](model::Part edge) {
      NoteEdge(edge.process, edge.number, channels);
    });
  }
  model::ForEachShownLocation(*system_.model, after,
                              [&](model::Part location) { NoteLocation(location); });
  for (const int32_t variable : observer_.evaluated) {
    FactsOf(Kind::kValue).push_back({variable, after[variable]});
  }
}

// Returns false if that is too much.
bool Watcher::NoteAllThatMayHappen() {
  const model::Model& model = *system_.model;
  const std::vector<model::Process>& processes = model::ShownProcesses(model);
  for (int process = 0; process < std::ssize(processes); ++process) {
    const std::vector<model::Edge>& edges = processes[process].edges;
    for (int edge = 0; edge < std::ssize(edges); ++edge) {
      NoteEdge(process, edge, edges[edge].channels);
    }
    for (int i = 0; i < std::ssize(processes[process].locations); ++i) NoteLocation({process, i});
  }
  for (int channel = 0; channel < std::ssize(model.channels); ++channel) {
    FactsOf(Kind::kEvent).push_back({channel});
  }
  for (const int32_t variable : observer_.evaluated) {
    const model::Range range = model.variables[variable].range;
    if (range.size() > kMostListedValues) return false;
    for (int i = 0; i < range.size(); ++i) {
      FactsOf(Kind::kValue).push_back({variable, range.lower + i});
    }
  }
  return true;
}

// Runs the observer as if every step did all that any step does.
void Watcher::ListItems() {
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

std::optional<int32_t> Watcher::ValueOf(Observer::Operand operand) const {
  return operand.slot == Observer::Operand::kConstant ? operand.constant : slots_[operand.slot];
}

bool Watcher::Unify(std::span<const Observer::Operand> operands, std::span<const int32_t> values,
                    absl::FunctionRef<bool()> then) {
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

bool Watcher::Match(std::span<const Observer::Atom> atoms, absl::FunctionRef<bool()> found) {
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
    default:
      return std::ranges::any_of(FactsOf(atom.kind),
                                 [&](const Fact& fact) { return Unify(operands, fact, rest); });
  }
}

void Watcher::Fire(const Mark& mark, std::vector<Mark>& reached) {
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

Watcher::Outcome Watcher::Watch(int marks, const Step& step, const semantics::Discrete& after) {
  if (step.kind == Step::Kind::kPurpose) return {marks, {step.choice}};
  if (observer_.nodes[0].rules.empty()) return {};
  NoteStep(step, after);
  work_limit_ = work_ + kMostWorkForAStep;
  std::vector<Mark> reached;
  Fire({0}, reached);
  for (const Mark& mark : marks_[marks]) {
    Fire(mark, reached);
    if (observer_.nodes[mark.back()].accepting) reached.push_back(mark);
  }
  if (work_ > work_limit_) {
    status_.Update(absl::InvalidArgumentError(
        observer_.file + ": the observer's rules match one step in too many ways"));
  }
  SortAndDropRepeats(reached);
  Outcome outcome;
  for (const Mark& mark : reached) {
    if (observer_.nodes[mark.back()].accepting) {
      outcome.items.push_back(purposes_ + items_.NumberOf(mark));
    }
  }
  std::ranges::sort(outcome.items);
  std::erase_if(reached, [&](const Mark& mark) {
    return mark.back() == 0 || observer_.nodes[mark.back()].rules.empty();
  });
  outcome.marks = marks_.NumberOf(std::move(reached));
  return outcome;
}

std::string Watcher::NameOf(int item) const {
  if (item < purposes_) return "purpose " + system_.model->queries[item].text;
  const Mark& mark = items_[item - purposes_];
  const Observer::Node& node = observer_.nodes[mark.back()];
  std::string name = node.name;
  for (size_t i = 0; i < node.sorts.size(); ++i) {
    absl::StrAppend(&name, i == 0 ? " " : "; ",
                    node.sorts[i] == Sort::kInteger
                        ? absl::StrCat(mark[i])
                        : names_[static_cast<int>(node.sorts[i])][mark[i]]);
  }
  return name;
}

}  // namespace lockstep::generate
