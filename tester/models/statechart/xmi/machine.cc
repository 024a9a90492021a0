#include "tester/models/statechart/xmi/machine.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/xmi/element.h"

namespace lockstep::statechart::xmi {
namespace {

using Kind = Vertex::Kind;

constexpr auto kPseudostates = std::to_array<std::pair<absl::string_view, Kind>>({
    {"", Kind::kInitial},
    {"initial", Kind::kInitial},
    {"shallowhistory", Kind::kShallowHistory},
    {"deephistory", Kind::kDeepHistory},
    {"choice", Kind::kChoice},
    {"branch", Kind::kChoice},
    {"junction", Kind::kJunction},
    {"fork", Kind::kFork},
    {"join", Kind::kJoin},
    {"entrypoint", Kind::kEntryPoint},
    {"exitpoint", Kind::kExitPoint},
    {"terminate", Kind::kTerminate},
    {"final", Kind::kFinal},
});

bool IsState(const Element& vertex) {
  return vertex.Is("State") || vertex.Is("SimpleState") || vertex.Is("CompositeState") ||
         vertex.Is("SubmachineState");
}

bool IsPoint(Kind kind) { return kind == Kind::kEntryPoint || kind == Kind::kExitPoint; }

bool IsTransition(const Element& element) {
  return element.Is("Transition") || element.Is("ProtocolTransition");
}

Kind KindOf(const Element& vertex) {
  if (IsState(vertex)) return Kind::kState;
  if (vertex.Is("FinalState")) return Kind::kFinal;
  if (!vertex.Is("Pseudostate")) {
    vertex.Refuse(absl::StrCat(vertex.Describe(), " is a kind of vertex that is not supported"));
    return Kind::kState;
  }
  const std::string kind = Simplified(absl::StripPrefix(vertex.Value("kind"), "pk_"));
  for (const auto& [name, meaning] : kPseudostates) {
    if (kind == name) return meaning;
  }
  vertex.Refuse(
      absl::StrCat(vertex.Describe(), " has the unknown kind '", vertex.Value("kind"), "'"));
  return Kind::kState;
}

void RefuseRedefinition(const Element& element) {
  for (const char* property :
       {"extendedStateMachine", "extendedRegion", "redefinedState", "redefinedTransition"}) {
    if (element.Value(property).empty() && element.Nodes(property).empty()) continue;
    element.Refuse(absl::StrCat(element.Describe(), " redefines another (", property,
                                "), which is not supported; copy the inherited parts into it"));
  }
}

// Tools name a new transition "Transition12".
bool IsDefaultName(absl::string_view name) {
  return name.empty() || (absl::ConsumePrefix(&name, "Transition") &&
                          std::ranges::all_of(name, absl::ascii_isdigit));
}

class ChartBuilder {
 public:
  explicit ChartBuilder(Machines& machines) : machines_(machines) {}

  ReadChart Build(const Element& machine) && {
    chart_.place = machine.place();
    AddMachine(machine, kNone);
    if (machine.document().project->status().ok()) {
      SortBars();
      WarnOfOpenBranches(*machine.document().project);
    }
    return {std::move(chart_), std::move(used_)};
  }

 private:
  // One copy of a machine.
  struct Copy {
    Element machine;
    absl::flat_hash_map<Element, int> vertices;  // kNone for a submachine's point with two copies.
    absl::flat_hash_set<Element> ends;           // Of its transitions.
    absl::flat_hash_map<Element, Element> internal;  // UML 1's transitions, and their states.
  };

  int Place(const Vertex& vertex) { return statechart::AddVertex(chart_, vertex.region, vertex); }

  // Returns the machine's entry and exit points.
  std::vector<std::pair<Element, int>> AddMachine(const Element& machine, int state) {
    RefuseRedefinition(machine);
    if (std::ranges::count(used_, machine) == 0) used_.push_back(machine);
    open_.push_back(machine);
    Copy copy = {.machine = machine};
    const std::vector<Element>& transitions = machines_.TransitionsOf(machine);
    const Element top = machine.One("top");
    if (top) {
      for (const Element& transition : transitions) {
        copy.ends.insert({transition.One("source"), transition.One("target")});
      }
      AddUml1Region(top, state, copy);
    }
    AddRegions(machine, state, copy);
    for (const Element& point : machine.All("connectionPoint")) {
      if (state == kNone) {
        AddOwnPoint(point, copy);
      } else {
        AddVertex(point, state, kNone, copy);
      }
    }
    for (const Element& transition : transitions) AddTransition(transition, copy);
    open_.pop_back();

    std::vector<std::pair<Element, int>> points;
    for (const auto& [element, vertex] : copy.vertices) {
      if (vertex == kNone) continue;
      const Vertex& added = chart_.vertices[vertex];
      if (added.parent == state && IsPoint(added.kind)) points.emplace_back(element, vertex);
    }
    std::ranges::sort(points, {}, [](const auto& point) { return point.second; });
    return points;
  }

  // A point on a machine that is no submachine: nothing enters by it, and leaving is the end.
  void AddOwnPoint(const Element& point, Copy& copy) {
    if (chart_.top.empty() || !machines_.CountVertex(point)) return;
    const bool is_entry = KindOf(point) == Kind::kEntryPoint;
    const Kind end = chart_.top.size() == 1 ? Kind::kFinal : Kind::kTerminate;
    point.Warn(absl::StrCat(point.Describe(),
                            " is on a machine that is not used as a submachine, so ",
                            is_entry ? "nothing enters by it" : "it ends the machine"));
    copy.vertices[point] = Place({.kind = is_entry ? Kind::kState : end,
                                  .name = point.name(),
                                  .place = point.place(),
                                  .region = chart_.top.front()});
  }

  void AddSubmachine(const Element& element, const Element& submachine, int state, Copy& copy) {
    if (!submachine.IsMachine()) {
      element.Refuse(absl::StrCat("the submachine of ", element.Describe(), " is ",
                                  submachine.Describe(), ", and not a state machine"));
      return;
    }
    if (const auto first = std::ranges::find(open_, submachine); first != open_.end()) {
      std::string circle;
      for (auto at = first; at != open_.end(); ++at) absl::StrAppend(&circle, at->name(), " -> ");
      element.Refuse(absl::StrCat(element.Describe(), " makes a state machine contain itself: ",
                                  circle, submachine.name()));
      return;
    }
    const std::vector<std::pair<Element, int>> points = AddMachine(submachine, state);
    for (const auto& [point, vertex] : points) {
      if (!copy.vertices.emplace(point, vertex).second) copy.vertices[point] = kNone;
    }
    // Some tools only repeat the point's name on the state.
    for (const char* property : {"connection", "connectionPoint"}) {
      for (const Element& reference : element.All(property)) {
        Element meant = reference.One("entry");
        if (!meant) meant = reference.One("exit");
        const auto found = std::ranges::find_if(points, [&](const auto& point) {
          return meant ? point.first == meant : point.first.name() == reference.name();
        });
        if (found != points.end()) {
          copy.vertices[reference] = found->second;
        } else if (reference.Is("Pseudostate")) {
          AddVertex(reference, state, kNone, copy);
        } else {
          reference.Refuse(absl::StrCat(reference.Describe(),
                                        " refers to no entry or exit point of ",
                                        submachine.Describe()));
        }
      }
    }
  }

  void AddRegions(const Element& owner, int state, Copy& copy) {
    for (const Element& element : owner.All("region")) {
      RefuseRedefinition(element);
      const int region = AddRegion(element.name(), state);
      for (const Element& vertex : element.All("subvertex")) AddVertex(vertex, state, region, copy);
    }
  }

  // UML 1 has no regions: they are the composite states in a concurrent one.
  void AddUml1Contents(const Element& composite, int state, Copy& copy) {
    const std::vector<Element> children = composite.All("subvertex");
    if (children.empty()) return;
    if (!composite.Flag("isConcurrent")) {
      const int region =
          AddRegion(copy.vertices.contains(composite) ? "" : composite.name(), state);
      for (const Element& child : children) AddVertex(child, state, region, copy);
      return;
    }
    const int first_region = static_cast<int>(chart_.regions.size());
    for (const Element& child : children) {
      if (IsState(child)) AddUml1Region(child, state, copy);
    }
    for (const Element& child : children) {
      if (IsState(child)) continue;
      const Kind kind = KindOf(child);
      if ((kind == Kind::kFork || kind == Kind::kJoin) &&
          first_region < std::ssize(chart_.regions)) {
        AddVertex(child, state, first_region, copy);
      } else {
        child.Refuse(absl::StrCat(child.Describe(), " lies between the regions of ",
                                  composite.Describe(), "; move it into one"));
      }
    }
  }

  // `composite` is a machine's top, or lies in a concurrent state. It is only kept as a state if it
  // has more than a region can have.
  void AddUml1Region(const Element& composite, int state, Copy& copy) {
    const bool is_top = composite.role() == "top";
    bool is_more = copy.ends.contains(composite) || (!is_top && composite.Flag("isConcurrent")) ||
                   !composite.Is("CompositeState") || HasStereotype(composite, "validend") ||
                   HasStereotype(composite, "progress") || HasStereotype(composite, "accept");
    for (const char* property :
         {"entry", "exit", "doActivity", "deferrableEvent", "internalTransition"}) {
      is_more = is_more || !composite.All(property).empty();
    }
    if (!is_more) {
      // A reference could lead back to a composite that is no state, and so is not counted.
      if (++depth_ > kMaxStateDepth) composite.Refuse("the states are nested too deep");
      AddUml1Contents(composite, state, copy);
      --depth_;
      return;
    }
    const int region = AddRegion("", state);
    const Vertex made = {.place = composite.place(), .parent = state, .region = region};
    const auto add_arrow = [&](Kind kind, int kept) {
      const int added = Place(made);
      chart_.vertices[added].kind = kind;
      chart_.transitions.push_back({.place = made.place,
                                    .source = kind == Kind::kInitial ? added : kept,
                                    .targets = {kind == Kind::kInitial ? kept : added}});
    };
    const int kept = AddVertex(composite, state, region, copy);
    if (kept == kNone) return;
    add_arrow(Kind::kInitial, kept);
    const bool can_finish = std::ranges::any_of(chart_.vertices, [&](const Vertex& vertex) {
      return vertex.parent == kept && vertex.kind == Kind::kFinal;
    });
    if (!can_finish) return;
    add_arrow(Kind::kFinal, kept);
    if (!is_top) {
      composite.Warn(absl::StrCat(composite.Describe(), " is a region with actions or transitions ",
                                  "of its own, so it is left as soon as it has finished"));
    }
  }

  int AddRegion(const std::string& name, int state) {
    const int region = statechart::AddRegion(chart_, state);
    if (name != "<anonymous>") chart_.regions[region].name = name;
    return region;
  }

  int AddVertex(const Element& element, int parent, int region, Copy& copy) {
    if (!machines_.CountVertex(element)) return kNone;
    const Kind kind = KindOf(element);
    if (IsPoint(kind) && parent == kNone) {
      AddOwnPoint(element, copy);
      return kNone;
    }
    const int index = Place({
        .kind = kind,
        .name = element.name(),
        .place = element.place(),
        .parent = parent,
        .region = IsPoint(kind) ? kNone : region,  // Some tools put points into a region.
        .entry = BehaviourOf(element, "entry"),
        .exit = BehaviourOf(element, "exit"),
        .activity = BehaviourOf(element, "doActivity"),
        .deferred = machines_.triggers().DeferredBy(element),
        .valid_end = HasStereotype(element, "validend"),
        .progress = HasStereotype(element, "progress"),
        .accept = HasStereotype(element, "accept"),
    });
    copy.vertices[element] = index;
    if (region == kNone && !IsPoint(kind)) {
      element.Refuse(element.Describe() + " is on a border, but is no entry or exit point");
    }
    if (kind != Kind::kState) return index;

    RefuseRedefinition(element);
    if (element.FirstKnown("stateInvariant")) {
      element.Warn(absl::StrCat("the invariant of ", element.Describe(), " is not checked"));
    }
    if (element.document().is_xmi1 && element.document().tool == Tool::kEnterpriseArchitect) {
      const std::optional<Text> owner = TagOf(element, "owner");
      const Element outer = owner ? element.document().Find(owner->text) : Element();
      if (IsState(outer) && outer != element.owner()) {
        element.Refuse(absl::StrCat("the file does not show where ", element.Describe(),
                                    " lies in ", outer.Describe(), "; export it as XMI 2.1"));
      }
    }
    for (const Element& internal : element.All("internalTransition")) {
      copy.internal[internal] = element;
    }
    if (++depth_ > kMaxStateDepth) {
      element.Refuse(absl::StrCat(element.Describe(), " is nested more than ", kMaxStateDepth,
                                  " states deep"));
    }
    if (const Element submachine = element.One("submachine")) {
      AddSubmachine(element, submachine, index, copy);
    } else {
      if (element.Is("SubmachineState") || element.Flag("isSubmachineState")) {
        element.Warn(element.Describe() + " names no submachine, so it is a simple state");
      }
      for (const Element& point : element.All("connectionPoint")) {
        AddVertex(point, index, kNone, copy);
      }
    }
    AddRegions(element, index, copy);
    AddUml1Contents(element, index, copy);
    --depth_;
    return index;
  }

  int EndOf(const Element& transition, const char* end, const Copy& copy) const {
    const auto owner = copy.internal.find(transition);
    const Element vertex = owner == copy.internal.end() ? transition.One(end) : owner->second;
    const auto found = copy.vertices.find(vertex);
    if (found != copy.vertices.end() && found->second != kNone) return found->second;

    const bool is_source = absl::string_view(end) == "source";
    const Element other = transition.FirstKnown(is_source ? "target" : "source");
    const std::string subject =
        other ? absl::StrCat("the transition ", is_source ? "to " : "from ", other.Describe())
              : transition.Describe();
    if (!vertex) {
      transition.Refuse(absl::StrCat(subject, " has no ", end));
    } else {
      transition.Refuse(
          absl::StrCat(subject, is_source ? " starts at " : " ends at ", vertex.Describe(),
                       found != copy.vertices.end()
                           ? ", whose machine is used twice; use a connection point reference"
                           : absl::StrCat(", which is not a vertex of ", copy.machine.Describe()),
                       vertex.IsMachine() ? "; use a state that has it as its submachine" : ""));
    }
    return kNone;
  }

  Transition::Kind KindOfTransition(const Element& element, int source, int target) const {
    const std::string kind = absl::AsciiStrToLower(element.Value("kind"));
    if (kind == "internal") {
      if (source != target) element.Refuse("an internal transition must end at its source");
      return Transition::Kind::kInternal;
    }
    if (kind != "local") {
      if (!kind.empty() && kind != "external") {
        element.Refuse(absl::StrCat("the transition has the unknown kind '", kind, "'"));
      }
      return Transition::Kind::kExternal;
    }
    if (element.document().tool == Tool::kEnterpriseArchitect) {
      if (IsInside(chart_, target, source)) {
        element.Warn("Enterprise Architect calls every transition local; this is read as external");
      }
      return Transition::Kind::kExternal;
    }
    // A simple state that is neither left nor entered.
    const Vertex& vertex = chart_.vertices[source];
    const auto is_empty = [&](int region) { return chart_.regions[region].vertices.empty(); };
    return source == target && std::ranges::all_of(vertex.regions, is_empty)
               ? Transition::Kind::kInternal
               : Transition::Kind::kLocal;
  }

  void AddTransition(const Element& element, const Copy& copy) {
    if (!machines_.CountTransition(element)) return;
    RefuseRedefinition(element);
    const int source = EndOf(element, "source", copy);
    const bool is_internal =
        copy.internal.contains(element) ||
        (absl::EqualsIgnoreCase(element.Value("kind"), "internal") && !element.One("target"));
    const int target = is_internal ? source : EndOf(element, "target", copy);
    if (source == kNone || target == kNone) return;
    Transition transition = {
        .kind =
            is_internal ? Transition::Kind::kInternal : KindOfTransition(element, source, target),
        .name = element.name(),
        .place = element.place(),
        .source = source,
        .triggers = machines_.triggers().OfTransition(element),
        .guard = GuardOf(element),
        .effect = BehaviourOf(element, "effect"),
    };
    if (transition.kind != Transition::Kind::kInternal) transition.targets = {target};
    if (transition.triggers.empty() && transition.guard.text.text.empty() &&
        chart_.vertices[source].kind == Kind::kState && !IsDefaultName(transition.name)) {
      element.Warn(absl::StrCat(element.Describe(),
                                " has a name but no trigger, so it is taken as ",
                                "soon as its source completes"));
    }
    chart_.transitions.push_back(std::move(transition));
  }

  // Tools that draw forks and joins alike may call every bar a fork.
  void SortBars() {
    const Arrows arrows(chart_);
    for (int bar = 0; bar < std::ssize(arrows.from); ++bar) {
      Kind& kind = chart_.vertices[bar].kind;
      if (kind != Kind::kFork && kind != Kind::kJoin) continue;
      const bool splits = arrows.from[bar].size() > 1;
      if (splits) kind = Kind::kFork;
      if (arrows.to[bar].size() > 1) kind = Kind::kJoin;
      if (!splits || kind != Kind::kJoin) continue;
      const int fork = Place(chart_.vertices[bar]);
      chart_.vertices[fork].kind = Kind::kFork;
      for (const int index : arrows.from[bar]) chart_.transitions[index].source = fork;
      chart_.transitions.push_back(
          {.place = chart_.vertices[bar].place, .source = bar, .targets = {fork}});
    }
  }

  // Some code generators take a branch with no guard for "else". UML does not.
  void WarnOfOpenBranches(Project& project) const {
    std::vector<bool> has_guard(chart_.vertices.size());
    for (const Transition& branch : chart_.transitions) {
      const std::string& guard = branch.guard.text.text;
      if (!guard.empty() && guard != "else") has_guard[branch.source] = true;
    }
    for (const Transition& branch : chart_.transitions) {
      const Kind kind = chart_.vertices[branch.source].kind;
      if ((kind == Kind::kChoice || kind == Kind::kJunction) && has_guard[branch.source] &&
          branch.guard.text.text.empty()) {
        project.Warn(
            branch.place,
            "this branch has no guard, so it may be taken even when another's guard holds; "
            "give it the guard 'else' to make it the default");
      }
    }
  }

  Machines& machines_;
  Chart chart_;
  std::vector<Element> used_;
  std::vector<Element> open_;  // The machines that are being copied.
  int depth_ = 0;
};

bool Count(int& count, int most, absl::string_view things, const Element& at) {
  if (++count > most) {
    at.Refuse(absl::StrCat("the file has more than ", most, " ", things,
                           ", counting each use of a submachine"));
  }
  return at.document().project->status().ok();
}

}  // namespace

Element MachineAround(Element element) {
  while (element && !element.IsMachine()) {
    element = element.Is("ActivityGraph") ? Element() : element.owner();
  }
  return element;
}

void Machines::Index(const Document& document) {
  if (!indexed_.insert(&document).second) return;
  for (const Element& element : document.elements) {
    if (element.Is("State") && !document.is_xmi1 && !MachineAround(element)) {
      element.Warn(element.Describe() + " is in no state machine, so it is left out");
    }
    if (!IsTransition(element)) continue;
    // Enterprise Architect may leave a transition in a package.
    Element machine = MachineAround(element);
    for (const char* end : {"source", "target"}) {
      if (!machine) machine = MachineAround(element.FirstKnown(end).owner());
    }
    if (machine) {
      transitions_[machine].push_back(element);
    } else if (!document.is_xmi1) {
      element.Warn(element.Describe() + " is in no state machine, so it is left out");
    }
  }
}

const std::vector<Element>& Machines::TransitionsOf(const Element& machine) {
  Index(machine.document());
  return transitions_[machine];
}

bool Machines::CountVertex(const Element& at) {
  return Count(vertex_count_, kMaxVertices, "vertices", at);
}

bool Machines::CountTransition(const Element& at) {
  return Count(transition_count_, kMaxTransitions, "transitions", at);
}

ReadChart ReadMachine(const Element& machine, Machines& machines) {
  return ChartBuilder(machines).Build(machine);
}

}  // namespace lockstep::statechart::xmi
