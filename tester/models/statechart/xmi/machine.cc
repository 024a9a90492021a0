#include "tester/models/statechart/xmi/machine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::xmi {
namespace {

using Kind = Vertex::Kind;

constexpr int kMaxStateDepth = 50;

class ChartBuilder {
 public:
  ChartBuilder(PartReader& parts, std::vector<Element>& used) : parts_(parts), used_(used) {}

  Chart Build(const Element& machine) && {
    chart_.place = machine.place();
    AddMachine(machine, kNone);
    if (machine.flaws().ok()) SortBars();
    return std::move(chart_);
  }

 private:
  // One copy of a machine.
  struct Copy {
    Element machine;
    int state = kNone;                           // The one that it fills.
    absl::flat_hash_map<Element, int> vertices;  // kNone for a submachine's point with two copies.
    absl::flat_hash_set<Element> ends;           // Of its transitions.
    absl::flat_hash_map<Element, Element> internal;  // UML 1's transitions, and their states.
    std::vector<std::pair<Element, int>> points;     // Its own entry and exit points.
  };

  int Place(const Vertex& vertex) { return statechart::AddVertex(chart_, vertex.region, vertex); }

  void Connect(int source, int target, const std::string& place) {
    chart_.transitions.push_back({.place = place, .source = source, .targets = {target}});
  }

  // Returns the machine's entry and exit points.
  std::vector<std::pair<Element, int>> AddMachine(const Element& machine, int state) {
    RefuseRedefinition(machine);
    if (std::ranges::count(used_, machine) == 0) used_.push_back(machine);
    open_.push_back(machine);
    Copy copy = {machine, state};
    const std::vector<Element>& transitions = parts_.TransitionsOf(machine);
    if (const Element top = machine.One("top")) {
      for (const Element& transition : transitions) {
        copy.ends.insert({transition.One("source"), transition.One("target")});
      }
      AddUml1Region(top, state, copy);
    }
    AddRegions(machine, state, copy);
    for (const Element& point : machine.All("connectionPoint")) {
      AddVertex(point, state, kNone, copy);
    }
    for (const Element& transition : transitions) AddTransition(transition, copy);
    open_.pop_back();
    return std::move(copy.points);
  }

  // A point on a machine that is no submachine: nothing enters by it, and leaving is the end.
  void AddOwnPoint(const Element& point, bool is_entry, Copy& copy) {
    if (chart_.top.empty()) return;
    const Kind end = chart_.top.size() == 1 ? Kind::kFinal : Kind::kTerminate;
    point.Warn(point.Describe(), " is on a machine that is not used as a submachine, so ",
               is_entry ? "nothing enters by it" : "it ends the machine");
    copy.vertices[point] = Place({.kind = is_entry ? Kind::kState : end,
                                  .name = point.name(),
                                  .place = point.place(),
                                  .region = chart_.top.front()});
  }

  void AddSubmachine(const Element& element, const Element& submachine, int state, Copy& copy) {
    if (!submachine.IsMachine()) {
      return element.Refuse("the submachine of ", element.Describe(), " is ", submachine.Describe(),
                            ", and not a state machine");
    }
    if (const auto first = std::ranges::find(open_, submachine); first != open_.end()) {
      std::string circle;
      for (auto at = first; at != open_.end(); ++at) absl::StrAppend(&circle, at->name(), " -> ");
      return element.Refuse(element.Describe(), " makes a state machine contain itself: ", circle,
                            submachine.name());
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
          reference.Refuse(reference.Describe(), " refers to no entry or exit point of ",
                           submachine.Describe());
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
        child.Refuse(child.Describe(), " lies between the regions of ", composite.Describe(),
                     "; move it into one");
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
    const int kept = AddVertex(composite, state, region, copy);
    if (kept == kNone) return;
    const std::string place = composite.place();
    Connect(Place({.kind = Kind::kInitial, .place = place, .region = region}), kept, place);
    const bool can_finish = std::ranges::any_of(chart_.vertices, [&](const Vertex& vertex) {
      return vertex.parent == kept && vertex.kind == Kind::kFinal;
    });
    if (!can_finish) return;
    Connect(kept, Place({.kind = Kind::kFinal, .place = place, .region = region}), place);
    if (!is_top) {
      composite.Warn(composite.Describe(), " is a region with actions or transitions ",
                     "of its own, so it is left as soon as it has finished");
    }
  }

  int AddRegion(const std::string& name, int state) {
    const int region = statechart::AddRegion(chart_, state);
    if (name != "<anonymous>") chart_.regions[region].name = name;
    return region;
  }

  int AddVertex(const Element& element, int parent, int region, Copy& copy) {
    std::optional<Vertex> vertex = parts_.VertexOf(element);
    if (!vertex) return kNone;
    const Kind kind = vertex->kind;
    const bool is_point = kind == Kind::kEntryPoint || kind == Kind::kExitPoint;
    if (parent == kNone && (is_point || region == kNone)) {
      AddOwnPoint(element, kind == Kind::kEntryPoint, copy);
      return kNone;
    }
    vertex->parent = parent;
    vertex->region = is_point ? kNone : region;  // Some tools put points into a region.
    const int index = Place(*vertex);
    copy.vertices[element] = index;
    if (is_point && parent == copy.state) copy.points.emplace_back(element, index);
    if (region == kNone && !is_point) {
      element.Refuse(element.Describe() + " is on a border, but is no entry or exit point");
    }
    if (kind != Kind::kState) return index;

    for (const Element& internal : element.All("internalTransition")) {
      copy.internal[internal] = element;
    }
    if (++depth_ > kMaxStateDepth) {
      element.Refuse(element.Describe(), " is nested more than ", kMaxStateDepth, " states deep");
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
      transition.Refuse(subject, " has no ", end);
    } else {
      transition.Refuse(subject, is_source ? " starts at " : " ends at ", vertex.Describe(),
                        found != copy.vertices.end()
                            ? ", whose machine is used twice; use a connection point reference"
                            : absl::StrCat(", which is not a vertex of ", copy.machine.Describe()),
                        vertex.IsMachine() ? "; use a state that has it as its submachine" : "");
    }
    return kNone;
  }

  void AddTransition(const Element& element, const Copy& copy) {
    RefuseRedefinition(element);
    const int source = EndOf(element, "source", copy);
    const bool is_internal =
        copy.internal.contains(element) ||
        (absl::EqualsIgnoreCase(element.Value("kind"), "internal") && !element.One("target"));
    const int target = is_internal ? kNone : EndOf(element, "target", copy);
    if (!element.flaws().ok()) return;
    chart_.transitions.push_back(parts_.TransitionOf(element, chart_, source, target));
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
      Connect(bar, fork, chart_.vertices[bar].place);
    }
  }

  PartReader& parts_;
  std::vector<Element>& used_;
  Chart chart_;
  std::vector<Element> open_;  // The machines that are being copied.
  int depth_ = 0;
};

}  // namespace

Chart ChartOf(const Element& machine, PartReader& parts, std::vector<Element>& used) {
  return ChartBuilder(parts, used).Build(machine);
}

}  // namespace lockstep::statechart::xmi
