#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/parser.h"

namespace lockstep::uppaal {

using ExpressionKind = syntax::Expression::Kind;

// "a, b < c;", where each '<' starts a higher level.
void Parser::Ranking(absl::FunctionRef<void(int level)> read) {
  int level = 0;
  do {
    read(level);
    if (At("<")) ++level;
  } while (Accept({"<", ","}));
  Expect(";");
}

void Parser::TopLevel(std::vector<syntax::Declaration>& declarations) {
  while (!AtEnd()) {
    if (At("process") && AtName(1)) {
      Process();
    } else if (At("system") && !At("=", 1)) {
      if (!document_.system.empty()) diagnostics_.Error(place(), "there is already a system line");
      Next();
      Ranking([&](int priority) { document_.system.push_back({ExpectName(), priority}); });
    } else if (At("chan") && At("priority", 1) && AtName(2)) {
      declarations.emplace_back(ChannelPriorities());
    } else if ((At("before_update") || At("after_update")) && At("{", 1)) {
      const bool before = Next().text == "before_update";
      Expect("{");
      declarations.emplace_back(syntax::UpdateHook{before, Expressions(ExpressionKind::kSequence)});
      Expect("}");
    } else if (At("{", 1) && Accept({"progress", "gantt"})) {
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
  Ranking([&](int level) {
    priorities.entries.push_back({.level = level});
    if (!Accept("default")) priorities.entries.back().channel = Postfix(Primary());
  });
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
  if (Accept("trans")) {
    process.edges.push_back(Transition(nullptr));
    while (Accept(",")) process.edges.push_back(Transition(&process.edges.back()));
    Expect(";");
  }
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
    location.invariant = Label(ExpressionKind::kAnd, location.drawn.invariant_text);
    if (Accept(";") && !At("}")) {  // The exponential rate only matters in simulation.
      Expression();
      if (Accept(":")) Expression();
    }
    Expect("}");
  } while (Accept(","));
  Expect(";");
  absl::flat_hash_map<std::string, size_t> numbers;
  for (size_t i = 0; i < process.locations.size(); ++i) numbers[process.locations[i].id] = i;
  while (At({"branchpoint", "commit", "urgent"})) {
    using Kind = model::Location::Kind;
    const absl::string_view word = Next().text;
    do {
      if (word == "branchpoint") {
        add().is_branchpoint = true;
      } else if (const size_t* number = diagnostics_.Find("location", ExpectName(), numbers)) {
        Kind& kind = process.locations[*number].drawn.kind;
        kind = std::max(kind, word == "commit" ? Kind::kCommitted : Kind::kUrgent);
      }
    } while (Accept(","));
    Expect(";");
  }
}

// It may leave out its source, if that is the previous one's.
syntax::Edge Parser::Transition(const syntax::Edge* previous) {
  syntax::Edge edge = {previous != nullptr && At({"->", "-u->"}) ? previous->source : ExpectName()};
  if (!Accept("-u->")) Expect("->");
  edge.target = ExpectName();
  const Diagnostics::Context context(
      diagnostics_, absl::StrCat("edge ", edge.source.text, " -> ", edge.target.text));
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
  return edge;
}

bool Parser::EdgeLabel(absl::string_view kind, syntax::Edge& edge) {
  const size_t start = position();
  if (kind == "select") {
    for (bool more = !AtEnd(); more; more = Accept(",")) edge.selections.push_back(Binding());
    edge.drawn.select_text = TextSince(start);
  } else if (kind == "guard") {
    edge.guard = Label(ExpressionKind::kAnd, edge.drawn.guard_text);
  } else if (kind == "synchronisation") {
    if (AtEnd()) return true;
    edge.channel = Postfix(Primary());
    if (!At({"!", "?"})) Expected("'!' or '?'");
    edge.drawn.direction = Next().Is("!") ? model::Direction::kSend : model::Direction::kReceive;
    edge.drawn.sync_text = TextSince(start);
  } else if (kind == "assignment") {
    edge.update = Label(ExpressionKind::kSequence, edge.drawn.update_text);
  } else if (kind == "probability") {
    edge.weight = Label(ExpressionKind::kSequence, edge.drawn.weight_text);
  } else {
    return false;
  }
  return true;
}

}  // namespace lockstep::uppaal
