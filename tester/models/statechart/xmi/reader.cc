#include "tester/models/statechart/xmi/reader.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/xmi/machine.h"

namespace lockstep::statechart::xmi {
namespace {

constexpr size_t kMaxMachines = 1000;

// The class that a machine describes, or null.
Element ContextOf(const Element& machine) {
  for (const Element& context : {machine.FirstKnown("context"), machine.owner()}) {
    if (context.IsClass()) return context;
  }
  return {};
}

bool HasVertices(const Element& machine) {
  std::vector<Element> holders = machine.All("region");
  holders.push_back(machine.One("top"));
  return std::ranges::any_of(
      holders, [](const Element& holder) { return !holder.All("subvertex").empty(); });
}

struct Candidate {
  Element machine;
  Element context;
  std::string own_name;
  std::string name;       // In the design.
  bool is_part = false;   // Of another machine.
  bool is_spare = false;  // Its context names another as its behaviour.
  bool shares = false;    // It runs side by side with others, on the attributes of one class.
};

std::vector<Candidate> CandidatesIn(const Document& document) {
  absl::flat_hash_set<Element> submachines;
  std::vector<Candidate> candidates;
  for (const Element& element : document.elements) {
    if (element.IsMachine()) candidates.push_back({element, ContextOf(element), element.name()});
    if (element.Is("State") || element.Is("SubmachineState")) {
      submachines.insert(element.FirstKnown("submachine"));
    }
  }
  if (candidates.size() > kMaxMachines) {
    candidates.back().machine.Refuse("a file can have ", kMaxMachines, " state machines at most");
    return {};
  }
  absl::flat_hash_map<Element, int> behaviours;
  for (Candidate& each : candidates) {
    const Element main = each.context.FirstKnown("classifierBehavior");
    const Element owner = each.machine.owner();
    each.is_part = main != each.machine && (submachines.contains(each.machine) ||
                                            owner.Is("State") || owner.Is("Transition"));
    each.is_spare = !each.is_part && main.IsMachine() && main != each.machine;
    if (!each.is_part && !each.is_spare) ++behaviours[each.context];
  }
  for (Candidate& each : candidates) {
    const bool runs = !each.is_part && !each.is_spare;
    each.shares = runs && each.context && behaviours[each.context] > 1;
    if (runs && !each.shares && !each.context.name().empty()) each.own_name = each.context.name();
    if (each.own_name.empty()) each.own_name = std::filesystem::path(document.file.path()).stem();
  }
  return candidates;
}

bool IsWanted(const Candidate& candidate, const ChartCatalogue& catalogue) {
  const Element& machine = candidate.machine;
  if (!catalogue.wanted.empty()) return std::ranges::count(catalogue.wanted, candidate.name) > 0;
  if (candidate.is_part) return false;
  if (candidate.is_spare) {
    machine.Warn(machine.Describe(), " is not the behaviour of ", candidate.context.Describe(),
                 ", so it is left out");
    return false;
  }
  if (HasVertices(machine)) return true;
  machine.Warn(machine.Describe() + " is empty, so it is left out");
  return false;
}

// Some code generators take a branch with no guard for "else". UML does not.
void WarnOfOpenBranches(const Chart& chart, Flaws& flaws) {
  std::vector<bool> has_guard(chart.vertices.size());
  for (const Transition& branch : chart.transitions) {
    const std::string& guard = branch.guard.text.text;
    if (!guard.empty() && guard != "else") has_guard[branch.source] = true;
  }
  for (const Transition& branch : chart.transitions) {
    const Vertex::Kind kind = chart.vertices[branch.source].kind;
    if ((kind == Vertex::Kind::kChoice || kind == Vertex::Kind::kJunction) &&
        has_guard[branch.source] && branch.guard.text.text.empty()) {
      flaws.Warn(branch.place,
                 "this branch has no guard, so it may be taken even when another's guard holds; "
                 "give it the guard 'else' to make it the default");
    }
  }
}

}  // namespace

std::string ChartCatalogue::Offer(const std::string& name) {
  std::string unique = name;
  for (int number = 2; std::ranges::count(offered, unique) > 0; ++number) {
    unique = absl::StrCat(name, "_", number);
  }
  return offered.emplace_back(std::move(unique));
}

std::string Renamed(const std::string& own, const std::string& given) {
  return absl::StrCat("another chart is named '", own, "', so this one is '", given, "'");
}

absl::Status Reader::AddCharts(text::XmlFile file) {
  const Document& document = project_.Add(std::move(file));
  if (std::ranges::count(documents_, &document) == 0) documents_.push_back(&document);
  std::vector<Candidate> candidates = CandidatesIn(document);
  // Parts come last, so that none takes the name of a chart.
  std::ranges::stable_partition(candidates, [](const Candidate& each) {
    return !each.is_part && !each.is_spare && HasVertices(each.machine);
  });
  for (Candidate& each : candidates) each.name = catalogue_.Offer(each.own_name);

  PartReader parts(document);
  VariableReader& variables = variables_.emplace_back(design_);
  std::vector<Element> all_used;
  for (const Candidate& each : candidates) {
    if (!IsWanted(each, catalogue_)) continue;
    const int index = static_cast<int>(design_.charts.size());
    std::vector<Element> used;
    design_.charts.emplace_back(ChartOf(each.machine, parts, used)).name = each.name;
    WarnOfOpenBranches(design_.charts.back(), project_);
    if (each.name != each.own_name) each.machine.Warn(Renamed(each.own_name, each.name));
    for (const Element& machine : used) variables.Add(machine, index);
    if (each.context) variables.Add(each.context, each.shares ? kNone : index);
    const Element classifier = each.context ? each.context : each.machine;
    classifiers_.push_back({index, classifier, each.shares, &variables});
    Extend(all_used, std::move(used));
  }
  if (catalogue_.wanted.empty()) {
    const bool lacks_charts = !candidates.empty() && all_used.empty();
    // Machines that only use each other are all parts. Reading one finds the circle.
    for (const Candidate& each : candidates) {
      if (!each.is_part || std::ranges::count(all_used, each.machine) > 0) continue;
      WarnOfOpenBranches(ChartOf(each.machine, parts, all_used), project_);
    }
    if (lacks_charts) {
      project_.Refuse(document.file.path(), "the file has no state machine with a state in it");
    }
  }
  CheckStereotypes(document);
  return project_.status();
}

absl::Status Reader::AddObjects() {
  const auto is_of_use = [&](const Element& element) {
    return element.IsMachine() || (element.IsInstance() && !classifiers_.empty());
  };
  for (const Document* document : documents_) {
    if (std::ranges::any_of(document->elements, is_of_use)) continue;
    project_.Refuse(document->file.path(), "the file has no state machine");
  }
  if (!documents_.empty()) xmi::AddObjects(documents_, classifiers_, design_);
  return project_.status();
}

}  // namespace lockstep::statechart::xmi
