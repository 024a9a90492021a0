#include "tester/models/statechart/scxml/reader.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/scxml/content.h"
#include "tester/models/statechart/scxml/document.h"
#include "tester/models/statechart/scxml/done_events.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {
namespace scxml {
namespace {

bool IsStateElement(Node node) {
  const absl::string_view name = NameOf(node);
  return name == "state" || name == "parallel" || name == "final";
}

// "a.b.*" and "a.b." match what "a.b" does.
std::string PlainDescriptor(absl::string_view descriptor) {
  if (!absl::ConsumeSuffix(&descriptor, ".*")) absl::ConsumeSuffix(&descriptor, ".");
  return descriptor.empty() ? "*" : std::string(descriptor);
}

bool LeavingShows(const Chart& chart, int state) {
  const Vertex& vertex = chart.vertices[state];
  return !vertex.entry.statements.empty() || !vertex.exit.statements.empty() ||
         std::ranges::any_of(chart.vertices, [&](const Vertex& inner) {
           return inner.parent == state && IsHistory(inner);
         });
}

// Whether all that the history restores may lie inside `state`.
bool MayRestoreInside(const Chart& chart, int history, int state) {
  const auto is_inside = [&](int target) { return IsInside(chart, target, state); };
  return chart.vertices[history].kind == Vertex::Kind::kDeepHistory ||
         std::ranges::any_of(chart.transitions, [&](const Transition& one) {
           return one.source == history && std::ranges::all_of(one.targets, is_inside);
         });
}

// A transition to a <history> from inside its parent leaves all states inside that parent. In the
// standard it stays in those that hold both its source and all that it restores. This refuses a
// chart in which the difference could show.
absl::Status CheckReturnsToHistories(const Chart& chart) {
  for (const Transition& transition : chart.transitions) {
    const Vertex& source = chart.vertices[transition.source];
    if (!IsState(source) || transition.targets.size() != 1) continue;
    const int history = transition.targets.front();
    const int parent = chart.vertices[history].parent;
    if (!IsHistory(chart.vertices[history]) || parent == kNone ||
        !IsInside(chart, transition.source, parent)) {
      continue;
    }
    const bool may_stay = transition.kind == Transition::Kind::kLocal && !source.regions.empty();
    for (int state = may_stay ? transition.source : source.parent; state != parent;
         state = chart.vertices[state].parent) {
      if (!LeavingShows(chart, state) || !MayRestoreInside(chart, history, state)) continue;
      return ErrorAt(transition.place, "a transition to the history ",
                     Excerpt(chart.vertices[history].name), " from inside ",
                     Excerpt(chart.vertices[state].name),
                     " is not supported, since what it restores decides whether it "
                     "leaves that state; move it out of that state");
    }
  }
  return absl::OkStatus();
}

// First the states, and then, in document order, all that can refer to them.
class ChartReader {
 public:
  ChartReader(const text::XmlFile& file, Design& design)
      : root_(file.root()), chart_(design.charts.emplace_back()), document_(file, design) {
    chart_.semantics = Chart::Semantics::kScxml;
    chart_.place = file.Place(root_);
    chart_.name = AttributeOf(root_, "name");
    if (chart_.name.empty()) chart_.name = std::filesystem::path(file.path()).stem();
  }

  absl::Status Read() {
    if (NameOf(root_) != "scxml") document_.Fail(root_, "this is not <scxml>, but " + TagOf(root_));
    CheckChoice(root_, "datamodel", {"ecmascript", "null", "minimal"});
    CheckChoice(root_, "binding", {"early", "late"});
    ReadInside(root_, kNone);
    for (const Node data : data_) Declare(document_, data);
    for (const auto& [node, vertex] : later_) {
      if (!document_.ok()) break;
      if (NameOf(node) == "onentry") {
        AddActions(document_, node, chart_.vertices[vertex].entry.statements);
      } else if (NameOf(node) == "onexit") {
        AddActions(document_, node, chart_.vertices[vertex].exit.statements);
      } else {
        AddTransition(node, vertex);
      }
    }
    RETURN_IF_ERROR(document_.status());
    AddDoneEvents(document_.design(), chart_);
    return CheckReturnsToHistories(chart_);
  }

 private:
  void CheckChoice(Node node, const char* name, const std::vector<std::string>& choices) {
    const std::string value = AttributeOf(node, name);
    if (value.empty() || std::ranges::count(choices, value) > 0) return;
    document_.Fail(node, "the ", name, " ", Excerpt(value), " of ", TagOf(node),
                   " is not supported; use '", choices[0], "' or '", choices[1], "'");
  }

  int Add(Node node, int region, Vertex vertex) {
    vertex.place = document_.Place(node);
    if (vertex.kind != Vertex::Kind::kInitial) vertex.name = AttributeOf(node, "id");
    if (chart_.vertices.size() >= kMaxVertices) {
      document_.Fail(node, "the chart has more than ", kMaxVertices, " states");
    }
    const auto [known, is_new] = ids_.emplace(vertex.name, chart_.vertices.size());
    if (!is_new && !vertex.name.empty()) {
      document_.Fail(node, "the id ", Excerpt(vertex.name), " is already used at ",
                     chart_.vertices[known->second].place);
    }
    return AddVertex(chart_, region, std::move(vertex));
  }

  // The children of <scxml>, or of the element of `state`.
  void ReadInside(Node node, int state) {
    const std::vector<Node> children = document_.Open(node);
    const bool is_parallel = NameOf(node) == "parallel";
    const bool has_states = std::ranges::any_of(children, IsStateElement);
    if (!has_states && (state == kNone || node.attribute("initial"))) {
      return document_.Fail(node, TagOf(node) + " has no states in it to start in");
    }
    const int region = has_states && !is_parallel ? AddRegion(chart_, state) : kNone;
    if (region != kNone) AddInitial(node, children, region);
    for (const Node child : children) {
      if (!document_.ok()) return;
      const absl::string_view name = NameOf(child);
      if (IsStateElement(child)) {
        const Vertex vertex = {
            .kind = name == "final" ? Vertex::Kind::kFinal : Vertex::Kind::kState,
            .is_parallel = name == "parallel"};
        ReadInside(child, Add(child, is_parallel ? AddRegion(chart_, state) : region, vertex));
      } else if (name == "datamodel") {
        AddData(child, state);
      } else if (name != "initial" && name != "history") {
        later_.emplace_back(child, state);
      } else if (!has_states) {
        document_.Fail(child, TagOf(child) + " needs states beside it");
      } else if (name == "history") {
        CheckChoice(child, "type", {"shallow", "deep"});
        const bool is_deep = AttributeOf(child, "type") == "deep";
        const auto kind = is_deep ? Vertex::Kind::kDeepHistory : Vertex::Kind::kShallowHistory;
        AddDefault(child, Add(child, region, {.kind = kind, .parent = state}));
      }
    }
  }

  void AddData(Node datamodel, int state) {
    for (const Node data : document_.Open(datamodel)) {
      if (state != kNone && AttributeOf(root_, "binding") == "late") {
        document_.Fail(data, "<data> in a state is not supported with binding=\"late\"");
      }
      data_.push_back(data);
    }
  }

  void AddInitial(Node node, const std::vector<Node>& children, int region) {
    const int initial = Add(node, region, {.kind = Vertex::Kind::kInitial});
    int count = AttributeOf(node, "initial").empty() ? 0 : 1;
    for (const Node child : children) {
      if (NameOf(child) != "initial") continue;
      if (++count > 1) document_.Fail(child, TagOf(node) + " names its initial state twice");
      AddDefault(child, initial);
    }
    if (count == 0 || !AttributeOf(node, "initial").empty()) later_.emplace_back(node, initial);
  }

  // The transition of an <initial> or a <history>.
  void AddDefault(Node node, int vertex) {
    const std::vector<Node> transitions = document_.Open(node);
    if (transitions.size() > 1 || (transitions.empty() && NameOf(node) == "initial")) {
      return document_.Fail(node, TagOf(node) + " must hold one <transition>");
    }
    for (const Node transition : transitions) {
      if (!AttributeOf(transition, "event").empty() || !AttributeOf(transition, "cond").empty() ||
          AttributeOf(transition, "target").empty()) {
        document_.Fail(transition, "the <transition> of ", TagOf(node),
                       " needs a target, and cannot have an event or a cond");
      }
      later_.emplace_back(transition, vertex);
    }
  }

  std::vector<int> TargetsOf(Node node, const char* attribute, int source) {
    const Vertex& from = chart_.vertices[source];
    std::vector<int> targets;
    for (const std::string& id : text::WordsOf(AttributeOf(node, attribute))) {
      const auto found = ids_.find(id);
      if (found == ids_.end()) document_.Fail(node, NoSuch("state", id, NamesOf(chart_.vertices)));
      if (!document_.ok()) break;
      const int target = found->second;
      if (std::ranges::count(targets, target) > 0) continue;
      if (!IsState(from) && from.parent != kNone && !IsInside(chart_, target, from.parent)) {
        document_.Fail(node, Excerpt(id), " is not inside ",
                       Excerpt(chart_.vertices[from.parent].name),
                       ", so it cannot be entered by default there");
      }
      for (const int other : targets) {
        if (AreOrthogonal(chart_, target, other)) continue;
        document_.Fail(node, Excerpt(chart_.vertices[other].name), " and ", Excerpt(id),
                       " are not in different children of a <parallel>, so "
                       "they cannot both be targets");
      }
      targets.push_back(target);
    }
    return targets;
  }

  // `node` is a <transition>, or else the element whose initial state `source` is.
  void AddTransition(Node node, int source) {
    if (chart_.transitions.size() >= kMaxTransitions) {
      return document_.Fail(node, "the chart has more than ", kMaxTransitions, " transitions");
    }
    Transition transition = {.place = document_.Place(node), .source = source};
    if (NameOf(node) != "transition") {
      transition.targets = TargetsOf(node, "initial", source);
      const std::vector<int>& siblings = chart_.regions[chart_.vertices[source].region].vertices;
      const auto is_state = [&](int vertex) { return IsState(chart_.vertices[vertex]); };
      const int first = *std::ranges::find_if(siblings, is_state);
      if (transition.targets.empty()) transition.targets = {first};
      return chart_.transitions.push_back(std::move(transition));
    }
    CheckChoice(node, "type", {"external", "internal"});
    transition.targets = TargetsOf(node, "target", source);
    if (AttributeOf(node, "type") == "internal") transition.kind = Transition::Kind::kLocal;
    if (transition.targets.empty()) transition.kind = Transition::Kind::kInternal;
    for (const std::string& descriptor : text::WordsOf(AttributeOf(node, "event"))) {
      transition.triggers.push_back({.text = {PlainDescriptor(descriptor), transition.place}});
      EventNamed(document_, node, transition.triggers.back().text.text);
    }
    transition.guard.text = {AttributeOf(node, "cond"), transition.place};
    AddActions(document_, node, transition.effect.statements);
    chart_.transitions.push_back(std::move(transition));
  }

  const Node root_;
  Chart& chart_;
  Document document_;
  std::map<std::string, int> ids_;
  std::vector<Node> data_;
  std::vector<std::pair<Node, int>> later_;  // With the vertex that each belongs to.
};

}  // namespace
}  // namespace scxml

absl::Status ReadScxml(const text::XmlFile& file, Design& design) {
  return scxml::ChartReader(file, design).Read();
}

}  // namespace lockstep::statechart
