// A design as text, much as sketch.h writes one.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/testing/random_design.h"

namespace lockstep::statechart {
namespace {

using absl::StrAppend;
using absl::StrCat;

class ChartDumper {
 public:
  ChartDumper(const Design& design, const Chart& chart) : design_(design), chart_(chart) {}

  std::string Whole() const {
    const bool is_scxml = chart_.semantics == Chart::Semantics::kScxml;
    std::string text = StrCat("chart ", chart_.name, is_scxml ? " (SCXML)\n" : "\n");
    text += Inside(kNone, "  ");
    for (const Transition& it : chart_.transitions) {
      StrAppend(&text, "  ", chart_.vertices[it.source].label);
      if (!it.targets.empty()) text += it.kind == Transition::Kind::kLocal ? " =>" : " ->";
      for (const int target : it.targets) StrAppend(&text, " ", chart_.vertices[target].label);
      if (!it.triggers.empty()) StrAppend(&text, " : ", Of(it.triggers));
      if (it.guard.condition) StrAppend(&text, " [", Of(*it.guard.condition), "]");
      if (!it.effect.statements.empty()) StrAppend(&text, " / ", Of(it.effect.statements));
      text += "\n";
    }
    return text;
  }

 private:
  std::string Inside(int state, const std::string& indent) const {
    std::vector<std::string> regions;
    for (const int region : state == kNone ? chart_.top : chart_.vertices[state].regions) {
      std::string& text = regions.emplace_back();
      for (const int vertex : chart_.regions[region].vertices) text += Of(vertex, indent);
    }
    std::string on_it;
    for (int i = 0; i < std::ssize(chart_.vertices); ++i) {
      const Vertex& it = chart_.vertices[i];
      if (it.parent == state && it.region == kNone) on_it += Of(i, indent);
    }
    return on_it + absl::StrJoin(regions, indent + "--\n");
  }

  std::string Of(int vertex, const std::string& indent) const {
    const Vertex& it = chart_.vertices[vertex];
    std::string text =
        StrCat(indent, it.is_parallel ? "parallel" : KindName(it.kind), " ", it.label, "\n");
    const auto add = [&](const char* word, const std::string& what) {
      if (!what.empty()) StrAppend(&text, indent, "  ", word, " ", what, "\n");
    };
    add("entry", Of(it.entry.statements));
    add("do", Of(it.activity.statements));
    add("exit", Of(it.exit.statements));
    add("defer", Of(it.deferred));
    return text + Inside(vertex, indent + "  ");
  }

  static std::string Of(const std::vector<Trigger>& triggers) {
    constexpr const char* kWords[] = {"", "all", "after ", "at ", "when "};
    return absl::StrJoin(triggers, ", ", [&](std::string* out, const Trigger& it) {
      StrAppend(out, kWords[static_cast<int>(it.kind)], it.text.text);
    });
  }

  std::string Of(const Expression& it) const {
    using enum Expression::Kind;
    if (it.kind == kConstant) return StrCat(it.number);
    if (it.kind == kVariable) return design_.variables[it.number].name;
    if (it.kind == kFree) return design_.free_guards[it.number].text;
    if (it.kind == kIn) {
      const Chart& owner = it.object == kNone ? chart_ : design_.ChartOf(it.object);
      return StrCat(ObjectName(it.object), ".in(", owner.vertices[it.number].label, ")");
    }
    constexpr const char* kSigns[] = {"!", "-",  "+",  "-",  "*",  "/", "%",
                                      "<", "<=", "==", "&&", "||", "?"};
    const char* sign = kSigns[static_cast<int>(it.kind) - static_cast<int>(kNot)];
    if (it.operands.size() == 1) return sign + Of(it.operands[0]);
    return StrCat("(", Of(it.operands[0]), " ", sign, " ", Of(it.operands[1]),
                  it.kind == kConditional ? " : " + Of(it.operands[2]) : "", ")");
  }

  std::string Of(const std::vector<Statement>& statements) const {
    return absl::StrJoin(statements, "; ",
                         [&](std::string* out, const Statement& it) { *out += Of(it); });
  }

  std::string Of(const Statement& it) const {
    const std::string event = it.event == kNone ? "" : design_.events[it.event].name;
    switch (it.kind) {
      case Statement::Kind::kAssign:
        return StrCat(design_.variables[it.variable].name, " = ", Of(it.expression));
      case Statement::Kind::kIf:
        return StrCat("if (", Of(it.expression), ") {", Of(it.then), "} else {", Of(it.otherwise),
                      "}");
      case Statement::Kind::kSend:
        return StrCat("send ", event, " to ", ObjectName(it.object),
                      it.delay ? StrCat(" after ", it.delay->count(), "ns as ", it.label) : "");
      case Statement::Kind::kBroadcast:
        return "broadcast " + event;
      case Statement::Kind::kRaise:
        return "raise " + event;
      case Statement::Kind::kCancel:
        return "cancel " + it.label;
      case Statement::Kind::kCreate:
        return "create " + design_.charts[it.chart].name;
      case Statement::Kind::kMove:
        return StrCat("move ", ObjectName(it.object), " to ", design_.queues[it.queue].name);
      default:
        return "output " + event;
    }
  }

  std::string ObjectName(int object) const {
    return object == kNone ? "self" : design_.objects[object].name;
  }

  const Design& design_;
  const Chart& chart_;
};

}  // namespace

std::string DumpDesign(const Design& design) {
  std::string text;
  for (const Queue& it : design.queues) {
    StrAppend(&text, "queue ", it.name, " ", it.size,
              it.policy == Queue::Policy::kSet ? " set\n" : "\n");
  }
  for (const Object& it : design.objects) {
    StrAppend(&text, "object ", it.name, " ", design.charts[it.chart].name, " ",
              design.queues[it.queue].name, it.runs_at_start ? "\n" : " created\n");
  }
  for (const Variable& it : design.variables) {
    StrAppend(&text, "var ", it.name, " ", it.low, " ", it.high, " ", it.initial,
              it.chart == kNone ? "" : " of " + design.charts[it.chart].name, "\n");
  }
  for (const Chart& chart : design.charts) text += ChartDumper(design, chart).Whole();
  return text;
}

}  // namespace lockstep::statechart
