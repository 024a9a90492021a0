#include "tester/report/page/chart_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/tree.h"
#include "vclock/base/duration_text.h"

namespace lockstep::report::page {
namespace {

using statechart::Expression;
using statechart::kNone;
using statechart::Statement;
using statechart::Trigger;

template <typename Items, typename Convert>
std::string Joined(const Items& items, absl::string_view separator, Convert convert) {
  return absl::StrJoin(items, separator,
                       [&](std::string* out, const auto& item) { *out += convert(item); });
}

struct Wording {
  std::string Of(const Expression& expression) const {
    using enum Expression::Kind;
    const auto operand = [&](int at) {
      const Expression& part = expression.operands[at];
      return part.operands.size() < 2 ? Of(part) : absl::StrCat("(", Of(part), ")");
    };
    const auto infix = [&](const char* sign) { return operand(0) + sign + operand(1); };
    switch (expression.kind) {
      case kConstant:
        return absl::StrCat(expression.number);
      case kVariable:
        return design.variables[expression.number].name;
      case kIn: {
        const statechart::Chart& owner =
            expression.object == kNone ? chart : design.ChartOf(expression.object);
        return absl::StrCat("in(", owner.vertices[expression.number].label, ")");
      }
      case kFree:
        return design.free_guards[expression.number].text;
      case kNot:
        return "!" + operand(0);
      case kNegate:
        return "-" + operand(0);
      case kAdd:
        return infix(" + ");
      case kSubtract:
        return infix(" - ");
      case kMultiply:
        return infix(" * ");
      case kDivide:
        return infix(" / ");
      case kRemainder:
        return infix(" % ");
      case kLess:
        return infix(" < ");
      case kAtMost:
        return infix(" <= ");
      case kEqual:
        return infix(" == ");
      case kAnd:
        return infix(" && ");
      case kOr:
        return infix(" || ");
      case kConditional:
        return infix(" ? ") + " : " + operand(2);
    }
    return "";
  }

  std::string Of(const Statement& statement) const {
    using enum Statement::Kind;
    const std::string event = statement.event == kNone ? "" : design.events[statement.event].name;
    const std::string object =
        statement.object == kNone ? "self" : design.objects[statement.object].name;
    switch (statement.kind) {
      case kAssign:
        return design.variables[statement.variable].name + " = " + Of(statement.expression);
      case kIf:
        return absl::StrCat("if ", Of(statement.expression), " then ", Of(statement.then),
                            statement.otherwise.empty() ? "" : " else ", Of(statement.otherwise),
                            " endif");
      case kSend:
        return absl::StrCat(
            "send ", event, " to ", object,
            statement.delay ? " after " + vclock::FormatDuration(*statement.delay) : "");
      case kBroadcast:
      case kOutput:
        return "send " + event;
      case kRaise:
        return "raise " + event;
      case kCancel:
        return "cancel " + statement.label;
      case kCreate:
        return "create " + design.charts[statement.chart].name;
      case kMove:
        return absl::StrCat("move ", object, " to ", design.queues[statement.queue].name);
    }
    return "";
  }

  std::string Of(const std::vector<Statement>& statements) const {
    return Joined(statements, "; ", [&](const Statement& statement) { return Of(statement); });
  }

  const statechart::Design& design;
  const statechart::Chart& chart;
};

}  // namespace

std::string TextOf(const std::vector<Trigger>& triggers) {
  return Joined(triggers, ", ", statechart::TriggerText);
}

std::string TextOf(const statechart::Behaviour& behaviour, const statechart::Design& design,
                   const statechart::Chart& chart) {
  if (behaviour.texts.empty()) return Wording{design, chart}.Of(behaviour.statements);
  return Joined(behaviour.texts, "; ", [](const statechart::Text& text) { return text.text; });
}

}  // namespace lockstep::report::page
