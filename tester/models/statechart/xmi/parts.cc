#include "tester/models/statechart/xmi/parts.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/tree.h"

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

// The state machine that `element` is or lies in. Null within an activity graph.
Element MachineAround(Element element) {
  while (element && !element.IsMachine()) {
    element = element.Is("ActivityGraph") ? Element() : element.owner();
  }
  return element;
}

bool Count(int& count, int most, absl::string_view things, const Element& at) {
  if (++count > most) {
    at.Refuse("the file has more than ", most, " ", things, ", counting each use of a submachine");
  }
  return at.flaws().ok();
}

void CheckState(const Element& element) {
  RefuseRedefinition(element);
  if (element.FirstKnown("stateInvariant")) {
    element.Warn("the invariant of ", element.Describe(), " is not checked");
  }
  const Document& document = element.document();
  if (!document.is_xmi1 || document.tool != Tool::kEnterpriseArchitect) return;
  const std::optional<Text> owner = TagOf(element, "owner");
  const Element outer = owner ? document.Find(owner->text) : Element();
  if (!IsState(outer) || outer == element.owner()) return;
  element.Refuse("the file does not show where ", element.Describe(), " lies in ", outer.Describe(),
                 "; export it as XMI 2.1");
}

// Tools name a new transition "Transition12".
bool IsDefaultName(absl::string_view name) {
  return name.empty() || (absl::ConsumePrefix(&name, "Transition") &&
                          std::ranges::all_of(name, absl::ascii_isdigit));
}

Transition::Kind KindOfTransition(const Element& element, const Chart& chart, int source,
                                  int target) {
  if (target == kNone) return Transition::Kind::kInternal;
  const std::string kind = absl::AsciiStrToLower(element.Value("kind"));
  if (kind == "internal") {
    if (source != target) element.Refuse("an internal transition must end at its source");
    return Transition::Kind::kInternal;
  }
  if (kind.empty() || kind == "external") return Transition::Kind::kExternal;
  if (kind != "local") element.Refuse("the transition has the unknown kind '", kind, "'");
  if (element.document().tool == Tool::kEnterpriseArchitect) {
    if (IsInside(chart, target, source)) {
      element.Warn("Enterprise Architect calls every transition local; this is read as external");
    }
    return Transition::Kind::kExternal;
  }
  // A simple state that is neither left nor entered.
  const Vertex& vertex = chart.vertices[source];
  const auto is_empty = [&](int region) { return chart.regions[region].vertices.empty(); };
  return source == target && std::ranges::all_of(vertex.regions, is_empty)
             ? Transition::Kind::kInternal
             : Transition::Kind::kLocal;
}

}  // namespace

bool IsState(const Element& vertex) {
  return vertex.Is("State") || vertex.Is("SimpleState") || vertex.Is("CompositeState") ||
         vertex.Is("SubmachineState");
}

Kind KindOf(const Element& vertex) {
  if (IsState(vertex)) return Kind::kState;
  if (vertex.Is("FinalState")) return Kind::kFinal;
  if (!vertex.Is("Pseudostate")) {
    vertex.Refuse(vertex.Describe(), " is a kind of vertex that is not supported");
    return Kind::kState;
  }
  const std::string kind = Simplified(absl::StripPrefix(vertex.Value("kind"), "pk_"));
  for (const auto& [name, meaning] : kPseudostates) {
    if (kind == name) return meaning;
  }
  vertex.Refuse(vertex.Describe(), " has the unknown kind '", vertex.Value("kind"), "'");
  return Kind::kState;
}

void RefuseRedefinition(const Element& element) {
  for (const char* property :
       {"extendedStateMachine", "extendedRegion", "redefinedState", "redefinedTransition"}) {
    if (element.Value(property).empty() && element.Nodes(property).empty()) continue;
    element.Refuse(element.Describe(), " redefines another (", property,
                   "), which is not supported; copy the inherited parts into it");
  }
}

PartReader::PartReader(const Document& document) {
  for (const Element& element : document.elements) {
    if (!element.Is("Signal")) continue;
    for (const Element& supertype : SupertypesOf(element)) subtypes_[supertype].push_back(element);
  }
  Index(document);
}

void PartReader::Index(const Document& document) {
  if (!indexed_.insert(&document).second) return;
  for (const Element& element : document.elements) {
    const bool is_transition = element.Is("Transition") || element.Is("ProtocolTransition");
    if (!is_transition && !element.Is("State")) continue;
    Element machine = MachineAround(element);
    // Enterprise Architect may leave a transition in a package.
    for (const char* end : {"source", "target"}) {
      if (!machine) machine = MachineAround(element.FirstKnown(end).owner());
    }
    if (machine && is_transition) transitions_[machine].push_back(element);
    if (machine || document.is_xmi1) continue;
    element.Warn(element.Describe(), " is in no state machine, so it is left out");
  }
}

const std::vector<Element>& PartReader::TransitionsOf(const Element& machine) {
  Index(machine.document());
  return transitions_[machine];
}

std::optional<Vertex> PartReader::VertexOf(const Element& element) {
  if (!Count(vertex_count_, kMaxVertices, "vertices", element)) return std::nullopt;
  Vertex vertex = {.kind = KindOf(element),
                   .name = element.name(),
                   .place = element.place(),
                   .entry = BehaviourOf(element, "entry"),
                   .exit = BehaviourOf(element, "exit"),
                   .activity = BehaviourOf(element, "doActivity"),
                   .deferred = DeferredBy(element, subtypes_),
                   .valid_end = HasStereotype(element, "validend"),
                   .progress = HasStereotype(element, "progress"),
                   .accept = HasStereotype(element, "accept")};
  if (vertex.kind == Kind::kState) CheckState(element);
  return vertex;
}

Transition PartReader::TransitionOf(const Element& element, const Chart& chart, int source,
                                    int target) {
  Count(transition_count_, kMaxTransitions, "transitions", element);
  Transition transition = {.kind = KindOfTransition(element, chart, source, target),
                           .place = element.place(),
                           .source = source,
                           .triggers = TriggersOf(element, subtypes_),
                           .guard = GuardOf(element),
                           .effect = BehaviourOf(element, "effect")};
  if (transition.kind != Transition::Kind::kInternal) transition.targets = {target};
  if (transition.triggers.empty() && transition.guard.text.text.empty() &&
      chart.vertices[source].kind == Kind::kState && !IsDefaultName(element.name())) {
    element.Warn(element.Describe(),
                 " has a name but no trigger, so it is taken as soon as its source completes");
  }
  return transition;
}

}  // namespace lockstep::statechart::xmi
