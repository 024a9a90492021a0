#include "tester/models/statechart/scxml/content.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"

namespace lockstep::statechart::scxml {
namespace {

constexpr size_t kMaxVariables = 1000;
constexpr int kMaxBranchNesting = 256;  // Each <elseif> is one more level.

int LastChart(const Document& document) { return std::ssize(document.design().charts) - 1; }

bool IsJsonLiteral(absl::string_view text) {
  if (text == "true" || text == "false") return true;
  absl::ConsumePrefix(&text, "-");
  return std::ranges::all_of(text, absl::ascii_isdigit);
}

void RefuseExpression(Document& document, Node node, const std::string& text,
                      absl::string_view why) {
  document.Fail(node, "the expression ", Excerpt(text), " of ", TagOf(node),
                " is not supported: ", why);
}

Expression Parse(Document& document, Node node, const std::string& text) {
  const Scope scope = {&document.design(), LastChart(document)};
  absl::StatusOr<Expression> expression = ParseExpression(Tokenize(text), scope);
  if (!expression.ok()) RefuseExpression(document, node, text, expression.status().message());
  return std::move(expression).value_or(Expression());
}

// Of a <data> or an <assign>. What stands between its tags is JSON, or else a string.
std::string ValueTextOf(Document& document, Node node) {
  if (node.attribute("expr")) return AttributeOf(node, "expr");
  std::string text(absl::StripAsciiWhitespace(node.child_value()));
  if (!IsJsonLiteral(text)) {
    document.Fail(node, "the content ", Excerpt(text), " of ", TagOf(node),
                  " is no integer or truth value; an expression goes in 'expr'");
  }
  return text;
}

// Its value is not needed, but its effects would be.
void CheckLog(Document& document, Node log) {
  const std::string text = AttributeOf(log, "expr");
  if (std::ranges::none_of(Tokenize(text), Assigns)) return;
  RefuseExpression(document, log, text, "it assigns; use <assign>");
}

Statement Assign(Document& document, Node node) {
  const std::string location = AttributeOf(node, "location");
  const Design& design = document.design();
  const int variable = FindVariable(design, LastChart(document), location);
  if (variable == kNone) {
    document.Fail(node, "in <assign>, ", NoSuch("variable", location, NamesOf(design.variables)));
  }
  return {.kind = Statement::Kind::kAssign,
          .expression = Parse(document, node, ValueTextOf(document, node)),
          .variable = variable};
}

// The attribute `name`, or its twin that ends in "expr" if that is just a string.
std::string Literal(Document& document, Node node, const std::string& name) {
  std::string value = AttributeOf(node, name.c_str());
  const std::string twin = name + "expr";
  const std::string text = AttributeOf(node, twin.c_str());
  if (text.empty()) return value;
  if (!value.empty()) document.Fail(node, TagOf(node), " has both '", name, "' and '", twin, "'");
  const std::vector<Token> tokens = Tokenize(text);
  if (tokens.size() == 1 && tokens[0].kind == Token::Kind::kString) return tokens[0].Unescaped();
  document.Fail(node, "the attribute '", twin, "' of ", TagOf(node),
                " is not supported, unless it is just a string");
  return "";
}

std::string Needed(Document& document, Node node, const std::string& name) {
  std::string value = Literal(document, node, name);
  if (value.empty()) document.Fail(node, TagOf(node), " needs the attribute '", name, "'");
  return value;
}

Statement Send(Document& document, Node node) {
  const std::string type = AttributeOf(node, "type");
  if (!type.empty() && type != "scxml" && !type.ends_with("#SCXMLEventProcessor")) {
    document.Fail(node, "a <send> of the type " + Excerpt(type) + " is not supported");
  }
  Statement send = {.kind = Statement::Kind::kSend,
                    .event = EventNamed(document, node, Needed(document, node, "event")),
                    .label = AttributeOf(node, "id")};
  const std::string target = Literal(document, node, "target");
  if (target == "#_internal") {
    send.kind = Statement::Kind::kRaise;
  } else if (target == "#_parent") {
    send.kind = Statement::Kind::kBroadcast;
  } else if (!target.empty()) {
    absl::string_view name = target;
    if (!absl::ConsumePrefix(&name, "#_scxml_") && !absl::ConsumePrefix(&name, "#_")) name = "";
    if (name.empty()) document.Fail(node, "a <send> to " + Excerpt(target) + " is not supported");
    send.addressee = std::string(name);
  }
  if (const std::string text = Literal(document, node, "delay"); !text.empty()) {
    const absl::StatusOr<vclock::Duration> delay = ParseTime(text, std::nullopt);
    if (!delay.ok()) document.Fail(node, "the delay ", delay.status().message());
    if (delay.ok() && *delay > vclock::Duration::zero()) send.delay = *delay;
  }
  if (send.delay && send.kind != Statement::Kind::kSend) {
    document.Fail(node, "a delayed <send> to " + Excerpt(target) + " is not supported");
  }
  return send;
}

// Of an element that is no <if> or <log>.
Statement SimpleAction(Document& document, Node node) {
  if (NameOf(node) == "assign") return Assign(document, node);
  if (NameOf(node) == "send") return Send(document, node);
  if (NameOf(node) == "cancel") {
    return {.kind = Statement::Kind::kCancel, .label = Needed(document, node, "sendid")};
  }
  return {.kind = Statement::Kind::kRaise,
          .event = EventNamed(document, node, Needed(document, node, "event"))};
}

void AddAction(Document& document, Node node, int depth, std::vector<Statement>& statements);

void AddIf(Document& document, Node node, int depth, std::vector<Statement>& statements) {
  const auto open_branch = [&](Node test, std::vector<Statement>& into) {
    if (++depth > kMaxBranchNesting) {
      document.Fail(test, "<if> and <elseif> are nested more than ", kMaxBranchNesting, " deep");
    }
    if (!test.attribute("cond")) document.Fail(test, TagOf(test) + " needs a 'cond'");
    return &into.emplace_back(
        Statement{.kind = Statement::Kind::kIf,
                  .place = document.Place(test),
                  .expression = Parse(document, test, AttributeOf(test, "cond"))});
  };
  Statement* branch = open_branch(node, statements);
  bool is_in_else = false;
  for (const Node child : document.Open(node)) {
    if (!document.ok()) return;
    const absl::string_view name = NameOf(child);
    if (name != "elseif" && name != "else") {
      AddAction(document, child, depth, is_in_else ? branch->otherwise : branch->then);
      continue;
    }
    document.Open(child);
    if (is_in_else) return document.Fail(child, TagOf(child) + " cannot follow <else>");
    is_in_else = name == "else";
    if (!is_in_else) branch = open_branch(child, branch->otherwise);
  }
}

void AddAction(Document& document, Node node, int depth, std::vector<Statement>& statements) {
  if (NameOf(node) == "if") return AddIf(document, node, depth, statements);
  document.Open(node);
  if (NameOf(node) == "log") return CheckLog(document, node);
  if (!document.ok()) return;
  statements.emplace_back(SimpleAction(document, node)).place = document.Place(node);
}

}  // namespace

int EventNamed(Document& document, Node node, const std::string& name) {
  if (document.design().events.size() <= kMaxEvents) return InternEvent(document.design(), name);
  document.Fail(node, "the design has more than ", kMaxEvents, " events");
  return kNone;
}

void Declare(Document& document, Node data) {
  Design& design = document.design();
  document.Open(data);
  Variable variable = {AttributeOf(data, "id"), document.Place(data), LastChart(document)};
  if (variable.name.empty()) document.Fail(data, "<data> needs an 'id'");
  if (design.variables.size() >= kMaxVariables) {
    document.Fail(data, "the design has more than ", kMaxVariables, " variables");
  }
  if (!document.ok()) return;
  if (const std::string text = ValueTextOf(document, data); text.empty()) {
    variable.initial_type = Variable::Type::kUndefined;
  } else {
    Expression expression = Parse(document, data, text);
    const absl::StatusOr<Variable::Type> type = ResolveFirstValue(design, expression);
    if (!type.ok()) RefuseExpression(document, data, text, type.status().message());
    variable.initial_type = type.value_or(Variable::Type::kNumber);

    // No state is active yet.
    const std::optional<int64_t> value = Evaluate(expression, [&](const Expression& leaf) {
      return leaf.kind == Expression::Kind::kVariable ? design.variables[leaf.number].initial : 0;
    });
    if (!value) document.Fail(data, Excerpt(text) + " is not an integer of 32 bits");
    variable.initial = value.value_or(0);
  }
  if (variable.initial < variable.low || variable.initial > variable.high) {
    variable.low = std::numeric_limits<int32_t>::min();
    variable.high = std::numeric_limits<int32_t>::max();
  }
  design.variables.push_back(std::move(variable));
}

void AddActions(Document& document, Node holder, std::vector<Statement>& statements) {
  for (const Node child : document.Open(holder)) AddAction(document, child, 0, statements);
}

}  // namespace lockstep::statechart::scxml
