#include "tester/models/statechart/scxml/content.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/structure.h"

namespace lockstep::statechart::scxml {
namespace {

bool IsJsonLiteral(absl::string_view text) {
  if (text == "true" || text == "false") return true;
  absl::ConsumePrefix(&text, "-");
  return std::ranges::all_of(text, absl::ascii_isdigit);
}

}  // namespace

ContentReader::ContentReader(Document& document, Design& design)
    : document_(document),
      design_(design),
      scope_{.design = &design,
             .chart = static_cast<int>(design.charts.size()) - 1,
             .is_ecmascript = true} {}

Expression ContentReader::Parse(Node node, const std::string& text) {
  absl::StatusOr<Expression> expression = ParseExpression(Tokenize(text), scope_);
  if (expression.ok()) return *std::move(expression);
  RefuseExpression(node, text, expression.status());
  return {};
}

void ContentReader::RefuseExpression(Node node, const std::string& text, const absl::Status& why) {
  document_.Fail(node, absl::StrCat("the expression ", Excerpt(text), " of ", TagOf(node),
                                    " is not supported: ", why.message()));
}

// Of a <data> or an <assign>. What stands between its tags is JSON, or else a string.
std::string ContentReader::ValueTextOf(Node node) {
  if (node.attribute("expr")) return AttributeOf(node, "expr");
  std::string text(absl::StripAsciiWhitespace(node.child_value()));
  if (!IsJsonLiteral(text)) {
    document_.Fail(node,
                   absl::StrCat("the content ", Excerpt(text), " of ", TagOf(node),
                                " is no integer or truth value; an expression goes in 'expr'"));
  }
  return text;
}

// Its value is not needed, but its effects would be.
void ContentReader::CheckLog(Node log) {
  const std::string text = AttributeOf(log, "expr");
  if (std::ranges::none_of(Tokenize(text), Assigns)) return;
  RefuseExpression(log, text, absl::InvalidArgumentError("it assigns; use <assign>"));
}

int ContentReader::EventNamed(Node node, const std::string& name) {
  if (design_.events.size() <= kMaxEvents) return InternEvent(design_, name);
  document_.Fail(node, absl::StrCat("the design has more than ", kMaxEvents, " events"));
  return kNone;
}

void ContentReader::Declare(Node data) {
  document_.Open(data);
  Variable variable = {AttributeOf(data, "id"), document_.Place(data), scope_.chart};
  if (variable.name.empty()) document_.Fail(data, "<data> needs an 'id'");
  if (design_.variables.size() >= kMaxVariables) {
    document_.Fail(data, absl::StrCat("the design has more than ", kMaxVariables, " variables"));
  }
  if (!document_.status().ok()) return;
  if (const std::string text = ValueTextOf(data); text.empty()) {
    variable.initial_type = Variable::Type::kUndefined;
  } else {
    Expression expression = Parse(data, text);
    const absl::StatusOr<Variable::Type> type = ResolveFirstValue(design_, expression);
    if (!type.ok()) RefuseExpression(data, text, type.status());
    variable.initial_type = type.value_or(Variable::Type::kNumber);

    // No state is active yet.
    const std::optional<int64_t> value = Evaluate(expression, [&](const Expression& leaf) {
      return leaf.kind == Expression::Kind::kVariable ? design_.variables[leaf.number].initial : 0;
    });
    if (!value) document_.Fail(data, Excerpt(text) + " is not an integer of 32 bits");
    variable.initial = value.value_or(0);
  }
  if (variable.initial < variable.low || variable.initial > variable.high) {
    variable.low = std::numeric_limits<int32_t>::min();
    variable.high = std::numeric_limits<int32_t>::max();
  }
  design_.variables.push_back(std::move(variable));
}

void ContentReader::AddActions(Node holder, std::vector<Statement>& statements) {
  for (const Node child : document_.Open(holder)) AddAction(child, 0, statements);
}

void ContentReader::AddAction(Node node, int depth, std::vector<Statement>& statements) {
  const absl::string_view name = NameOf(node);
  if (name == "if") return AddIf(node, depth, statements);
  document_.Open(node);
  if (name == "log") return CheckLog(node);
  if (!document_.status().ok()) return;
  Statement statement;
  if (name == "assign") {
    statement = Assign(node);
  } else if (name == "send") {
    statement = Send(node);
  } else if (name == "raise") {
    statement.kind = Statement::Kind::kRaise;
    statement.event = EventNamed(node, Literal(node, "event", /*is_needed=*/true));
  } else {
    statement.kind = Statement::Kind::kCancel;
    statement.label = Literal(node, "sendid", /*is_needed=*/true);
  }
  statement.place = document_.Place(node);
  statements.push_back(std::move(statement));
}

void ContentReader::AddIf(Node node, int depth, std::vector<Statement>& statements) {
  const auto open_branch = [&](Node test, std::vector<Statement>& into) {
    if (++depth > kMaxBranchNesting) {
      document_.Fail(test, absl::StrCat("<if> and <elseif> are nested more than ",
                                        kMaxBranchNesting, " deep"));
    }
    if (!test.attribute("cond")) document_.Fail(test, TagOf(test) + " needs a 'cond'");
    return &into.emplace_back(Statement{.kind = Statement::Kind::kIf,
                                        .place = document_.Place(test),
                                        .expression = Parse(test, AttributeOf(test, "cond"))});
  };
  Statement* branch = open_branch(node, statements);
  bool is_in_else = false;
  for (const Node child : document_.Open(node)) {
    if (!document_.status().ok()) return;
    const absl::string_view name = NameOf(child);
    if (name != "elseif" && name != "else") {
      AddAction(child, depth, is_in_else ? branch->otherwise : branch->then);
      continue;
    }
    document_.Open(child);
    if (is_in_else) return document_.Fail(child, TagOf(child) + " cannot follow <else>");
    is_in_else = name == "else";
    if (!is_in_else) branch = open_branch(child, branch->otherwise);
  }
}

Statement ContentReader::Assign(Node node) {
  const std::string location = AttributeOf(node, "location");
  const int variable = FindVariable(design_, scope_.chart, location);
  if (variable == kNone) {
    document_.Fail(node,
                   "in <assign>, " + NoSuch("variable", location, NamesOf(design_.variables)));
  }
  return {.kind = Statement::Kind::kAssign,
          .expression = Parse(node, ValueTextOf(node)),
          .variable = variable};
}

// The attribute `name`, or its twin that ends in "expr" if that is just a string.
std::string ContentReader::Literal(Node node, const std::string& name, bool is_needed) {
  std::string value = AttributeOf(node, name.c_str());
  const std::string twin = name + "expr";
  if (const std::string text = AttributeOf(node, twin.c_str()); !text.empty()) {
    const std::vector<Token> tokens = Tokenize(text);
    if (!value.empty()) {
      document_.Fail(node, absl::StrCat(TagOf(node), " has both '", name, "' and '", twin, "'"));
    } else if (tokens.size() == 1 && tokens[0].kind == Token::Kind::kString) {
      value = tokens[0].Unescaped();
    } else {
      document_.Fail(node, absl::StrCat("the attribute '", twin, "' of ", TagOf(node),
                                        " is not supported, unless it is just a string"));
    }
  }
  if (is_needed && value.empty()) {
    document_.Fail(node, absl::StrCat(TagOf(node), " needs the attribute '", name, "'"));
  }
  return value;
}

Statement ContentReader::Send(Node node) {
  const std::string type = AttributeOf(node, "type");
  if (!type.empty() && type != "scxml" && !type.ends_with("#SCXMLEventProcessor")) {
    document_.Fail(node, "a <send> of the type " + Excerpt(type) + " is not supported");
  }
  Statement send = {.kind = Statement::Kind::kSend,
                    .event = EventNamed(node, Literal(node, "event", /*is_needed=*/true)),
                    .label = AttributeOf(node, "id")};
  const std::string target = Literal(node, "target", /*is_needed=*/false);
  if (target == "#_internal") {
    send.kind = Statement::Kind::kRaise;
  } else if (target == "#_parent") {
    send.kind = Statement::Kind::kBroadcast;
  } else if (!target.empty()) {
    absl::string_view name = target;
    if (!absl::ConsumePrefix(&name, "#_scxml_") && !absl::ConsumePrefix(&name, "#_")) name = "";
    if (name.empty()) document_.Fail(node, "a <send> to " + Excerpt(target) + " is not supported");
    send.addressee = std::string(name);
  }
  if (const std::string text = Literal(node, "delay", /*is_needed=*/false); !text.empty()) {
    const absl::StatusOr<vclock::Duration> delay = ParseTime(text, std::nullopt);
    if (!delay.ok()) {
      document_.Fail(node, absl::StrCat("the delay ", delay.status().message()));
    } else if (*delay > vclock::Duration::zero()) {
      send.delay = *delay;
    }
  }
  if (send.delay && send.kind != Statement::Kind::kSend) {
    document_.Fail(node, "a delayed <send> to " + Excerpt(target) + " is not supported");
  }
  return send;
}

}  // namespace lockstep::statechart::scxml
