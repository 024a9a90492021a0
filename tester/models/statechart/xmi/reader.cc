#include "tester/models/statechart/xmi/reader.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/xmi/element.h"
#include "tester/models/statechart/xmi/machine.h"
#include "tester/models/statechart/xmi/objects.h"
#include "tester/models/statechart/xmi/variables.h"

namespace lockstep::statechart {
namespace xmi {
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
  bool is_alone = false;  // As the behaviour of its context.
  bool is_spare = false;  // Its context names another as its behaviour.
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
    candidates.back().machine.Refuse(
        absl::StrCat("a file can have ", kMaxMachines, " state machines at most"));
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
    each.is_alone =
        each.context && !each.is_part && !each.is_spare && behaviours[each.context] == 1;
    if (each.is_alone && !each.context.name().empty()) each.own_name = each.context.name();
    if (each.own_name.empty()) each.own_name = std::filesystem::path(document.file.path()).stem();
  }
  return candidates;
}

bool IsWanted(const Candidate& candidate, const ChartCatalogue& catalogue) {
  const Element& machine = candidate.machine;
  if (!catalogue.wanted.empty()) return std::ranges::count(catalogue.wanted, candidate.name) > 0;
  if (candidate.is_part) return false;
  if (candidate.is_spare) {
    machine.Warn(absl::StrCat(machine.Describe(), " is not the behaviour of ",
                              candidate.context.Describe(), ", so it is left out"));
    return false;
  }
  if (HasVertices(machine)) return true;
  machine.Warn(machine.Describe() + " is empty, so it is left out");
  return false;
}

// Parts come last, so that none takes the name of a chart.
void Name(std::vector<Candidate>& candidates, ChartCatalogue& catalogue) {
  std::ranges::stable_partition(candidates, [](const Candidate& each) {
    return !each.is_part && !each.is_spare && HasVertices(each.machine);
  });
  for (Candidate& each : candidates) each.name = catalogue.Offer(each.own_name);
}

std::vector<Origin> ReadCharts(const Document& document, VariableReader& variables,
                               ChartCatalogue& catalogue, Design& design) {
  std::vector<Candidate> candidates = CandidatesIn(document);
  Name(candidates, catalogue);
  Machines machines(document);
  std::vector<Origin> origins;
  absl::flat_hash_set<Element> used;
  for (const Candidate& candidate : candidates) {
    if (!IsWanted(candidate, catalogue)) continue;
    const int index = static_cast<int>(design.charts.size());
    ReadChart read = ReadMachine(candidate.machine, machines);
    read.chart.name = candidate.name;
    if (candidate.name != candidate.own_name) {
      candidate.machine.Warn(Renamed(candidate.own_name, candidate.name));
    }
    design.charts.push_back(std::move(read.chart));
    for (const Element& machine : read.used) variables.Add(machine, index);
    // Machines that run side by side in one class work on the same attributes.
    const bool shares = !candidate.is_alone && !candidate.is_part && !candidate.is_spare;
    if (candidate.context) variables.Add(candidate.context, shares ? kNone : index);
    origins.push_back({index, candidate.machine, candidate.context, shares, &variables});
    used.insert(read.used.begin(), read.used.end());
  }
  // Machines that only use each other are all parts. Reading one finds the circle.
  for (const Candidate& candidate : candidates) {
    if (!catalogue.wanted.empty() || !candidate.is_part || used.contains(candidate.machine))
      continue;
    const ReadChart read = ReadMachine(candidate.machine, machines);
    used.insert(read.used.begin(), read.used.end());
  }
  if (!candidates.empty() && origins.empty() && catalogue.wanted.empty()) {
    document.project->Refuse(document.file.path(),
                             "the file has no state machine with a state in it");
  }
  CheckStereotypes(document);
  return origins;
}

}  // namespace
}  // namespace xmi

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

absl::StatusOr<Queue::Policy> ParsePolicy(absl::string_view text) {
  if (absl::EqualsIgnoreCase(text, "fifo")) return Queue::Policy::kFifo;
  if (absl::EqualsIgnoreCase(text, "set")) return Queue::Policy::kSet;
  return absl::InvalidArgumentError(
      absl::StrCat("a queue's policy must be fifo or set, and not ", Excerpt(text)));
}

struct XmiReader::Files {
  explicit Files(Design& design) : project(design) {}

  xmi::Project project;
  std::vector<const xmi::Document*> documents;
  std::deque<xmi::VariableReader> variables;
  std::vector<xmi::Origin> origins;
};

XmiReader::XmiReader(ChartCatalogue& catalogue, Design& design)
    : catalogue_(catalogue), design_(design), files_(std::make_unique<Files>(design)) {}

XmiReader::~XmiReader() = default;

absl::Status XmiReader::AddCharts(text::XmlFile file) {
  const xmi::Document& document = files_->project.Add(std::move(file));
  if (std::ranges::count(files_->documents, &document) == 0) files_->documents.push_back(&document);
  std::ranges::copy(
      xmi::ReadCharts(document, files_->variables.emplace_back(design_), catalogue_, design_),
      std::back_inserter(files_->origins));
  return files_->project.status();
}

absl::Status XmiReader::AddObjects() {
  if (files_->documents.empty()) return absl::OkStatus();
  for (const xmi::Document* document : files_->documents) {
    const auto is_of_use = [&](const xmi::Element& element) {
      return element.IsMachine() || (element.IsInstance() && !files_->origins.empty());
    };
    if (std::ranges::any_of(document->elements, is_of_use)) continue;
    files_->project.Refuse(document->file.path(), "the file has no state machine");
  }
  xmi::AddObjects(files_->documents, files_->origins, catalogue_, design_);
  return files_->project.status();
}

}  // namespace lockstep::statechart
