#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/parser.h"

namespace lockstep::uppaal {

using ExpressionKind = syntax::Expression::Kind;

bool Parser::RefuseOutOfScope() {
  if (At("import") && Peek(1).kind == Token::Kind::kString) {
    diagnostics_.Unsupported(place(), "external libraries (import)");
  } else if (At("dynamic") && AtName(1) && At("(", 2)) {
    diagnostics_.Unsupported(place(), "dynamic processes");
  }
  return !diagnostics_.ok();
}

void Parser::TopLevel(std::vector<syntax::Declaration>& declarations) {
  while (!AtEnd()) {
    if (At("process") && AtName(1)) {
      Process();
    } else if (At("system") && !At("=", 1)) {
      SystemLine();
    } else if (At("chan") && At("priority", 1) && AtName(2)) {
      declarations.emplace_back(ChannelPriorities());
    } else if ((At("before_update") || At("after_update")) && At("{", 1)) {
      const bool before = Next().text == "before_update";
      Expect("{");
      declarations.emplace_back(syntax::UpdateHook{before, Expressions(ExpressionKind::kSequence)});
      Expect("}");
    } else if ((At("progress") || At("gantt")) && At("{", 1)) {
      Next();
      SkipBlock();
    } else if (At("IO") && AtName(1) && At("{", 2)) {  // ECDAR's list of a process's channels.
      Skip(2);
      SkipBlock();
    } else if (AtName() && (At("=", 1) || At(":=", 1) || At("(", 1))) {
      declarations.emplace_back(Instantiation());
    } else {
      Declaration(declarations);
    }
  }
}

syntax::ChannelPriorities Parser::ChannelPriorities() {
  syntax::ChannelPriorities priorities = {.place = PlaceOf(Next())};
  Next();
  int level = 0;
  do {
    priorities.entries.push_back({.level = level});
    if (!Accept("default")) priorities.entries.back().channel = Postfix(Primary());
    if (At("<")) ++level;
  } while (Accept({"<", ","}));
  Expect(";");
  return priorities;
}

syntax::Instantiation Parser::Instantiation() {
  syntax::Instantiation instantiation = {.name = ExpectName()};
  if (Accept("(")) {
    instantiation.parameters = Parameters();
    Expect(")");
  }
  if (!Accept(":=")) Expect("=");
  instantiation.base = ExpectName();
  Arguments(instantiation.arguments);
  Expect(";");
  return instantiation;
}

void Parser::SystemLine() {
  if (!document_.system.empty()) diagnostics_.Error(place(), "there is already a system line");
  Next();
  int priority = 0;
  do {
    document_.system.push_back({ExpectName(), priority});
    if (At("<")) ++priority;
  } while (Accept({"<", ","}));
  Expect(";");
}

void Parser::Selections(syntax::Edge& edge) {
  if (AtEnd()) return;
  const size_t start = position();
  do {
    edge.selections.push_back(Binding());
  } while (Accept(","));
  edge.select_text = TextSince(start);
}

void Parser::Synchronisation(syntax::Edge& edge) {
  if (AtEnd()) return;
  const size_t start = position();
  edge.channel.expression = Postfix(Primary());
  if (!At("!") && !At("?")) Expected("'!' or '?'");
  edge.direction = Next().text == "!" ? model::Direction::kSend : model::Direction::kReceive;
  edge.channel.text = TextSince(start);
}

void Parser::Process() {
  Next();
  syntax::Template process = {.name = ExpectName()};
  const Diagnostics::Context context(diagnostics_, "template " + process.name.text);
  if (Accept("(")) {
    process.parameters = Parameters();
    Expect(")");
  }
  Expect("{");
  LocalDeclarations(process.declarations);
  States(process);
  Expect("init");
  process.initial = ExpectName();
  Expect(";");
  if (Accept("trans")) Transitions(process);
  Expect("}");
  document_.templates.push_back(std::move(process));
}

void Parser::States(syntax::Template& process) {
  const auto add = [&]() -> syntax::Location& {
    const syntax::Name name = ExpectName();
    return process.locations.emplace_back(syntax::Location{.id = name.text, .name = name});
  };
  Expect("state");
  do {
    syntax::Location& location = add();
    if (!Accept("{")) continue;
    const Diagnostics::Context context(diagnostics_, "location " + location.id);
    location.invariant = Label(ExpressionKind::kAnd);
    if (Accept(";") && !At("}")) {  // The exponential rate only matters in simulation.
      Expression();
      if (Accept(":")) Expression();
    }
    Expect("}");
  } while (Accept(","));
  Expect(";");
  absl::flat_hash_map<std::string, size_t> numbers;
  for (size_t i = 0; i < process.locations.size(); ++i) numbers[process.locations[i].id] = i;
  while (At("branchpoint") || At("commit") || At("urgent")) {
    if (Accept("branchpoint")) {
      do {
        add().is_branchpoint = true;
      } while (Accept(","));
    } else {
      MarkStates(process, numbers);
    }
    Expect(";");
  }
}

void Parser::MarkStates(syntax::Template& process,
                        const absl::flat_hash_map<std::string, size_t>& numbers) {
  using Kind = model::Location::Kind;
  const Kind kind = Next().text == "commit" ? Kind::kCommitted : Kind::kUrgent;
  do {
    const syntax::Name name = ExpectName();
    if (const auto found = numbers.find(name.text); found != numbers.end()) {
      Kind& marked = process.locations[found->second].kind;
      marked = std::max(marked, kind);
    } else {
      diagnostics_.Unknown("location", name.text, name.place, numbers);
    }
  } while (Accept(","));
}

void Parser::Transitions(syntax::Template& process) {
  do {
    syntax::Edge edge;
    const bool same_source = !process.edges.empty() && (At("->") || At("-u->"));
    edge.source = same_source ? process.edges.back().source : ExpectName();
    if (!Accept("-u->")) Expect("->");
    edge.target = ExpectName();
    const Diagnostics::Context context(
        diagnostics_, absl::StrCat("edge ", edge.source.text, " -> ", edge.target.text));
    EdgeLabels(edge);
    process.edges.push_back(std::move(edge));
  } while (Accept(","));
  Expect(";");
}

bool Parser::EdgeLabel(absl::string_view kind, syntax::Edge& edge) {
  if (kind == "select") {
    Selections(edge);
  } else if (kind == "guard") {
    edge.guard = Label(ExpressionKind::kAnd);
  } else if (kind == "synchronisation") {
    Synchronisation(edge);
  } else if (kind == "assignment") {
    edge.update = Label(ExpressionKind::kSequence);
  } else if (kind == "probability") {
    edge.weight = Label(ExpressionKind::kSequence);
  } else {
    return false;
  }
  return true;
}

void Parser::EdgeLabels(syntax::Edge& edge) {
  Expect("{");
  for (const auto& [word, kind] : {std::pair("select", "select"),
                                   {"guard", "guard"},
                                   {"sync", "synchronisation"},
                                   {"assign", "assignment"},
                                   {"probability", "probability"}}) {
    if (Accept(word) && EdgeLabel(kind, edge)) Expect(";");
  }
  if (!Accept("}"))
    Expected("'}' (labels go in the order select, guard, sync, assign, probability)");
}

}  // namespace lockstep::uppaal
