#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "tester/models/timed/uppaal/parser.h"
#include "tester/models/timed/uppaal/passes.h"

namespace lockstep::uppaal {
namespace {

bool StartsWith(const Parser& parser, absl::string_view a, absl::string_view b,
                absl::string_view c) {
  return parser.At(a) && parser.At(b, 1) && parser.At(c, 2);
}

// What kind of query this is, if it belongs to another tool.
std::optional<absl::string_view> OutOfScope(const Parser& parser) {
  for (size_t i = 0; parser.Peek(i).kind != Token::Kind::kEnd; ++i) {
    if (parser.At("--", i) && parser.At(">", i + 1)) return "leads-to queries (-->)";
    if (parser.At("under", i) && parser.AtName(i + 1)) return "queries under a strategy";
  }
  if (StartsWith(parser, "A", "<", ">")) return "liveness queries (A<>)";
  if (StartsWith(parser, "E", "[", "]")) return "liveness queries (E[])";
  if (parser.At({"sup", "inf", "bounds"})) return "sup, inf and bounds queries";
  if (parser.At("Pr") || parser.At("simulate") || (parser.At("E") && parser.At("[", 1))) {
    return "statistical queries";
  }
  for (const absl::string_view word :
       {"control", "strategy", "saveStrategy", "minE", "maxE", "minPr", "maxPr"}) {
    if (absl::StartsWith(parser.Peek().source, word)) return "game and strategy queries";
  }
  if (parser.At({"sat", "refinement", "consistency", "specification", "implementation"}) &&
      parser.At(":", 1)) {
    return "scenario and refinement queries";
  }
  return std::nullopt;
}

void Compile(Parser& parser, const Scope& scope, model::Query& query) {
  Compilation& work = scope.compilation();
  const Place start = parser.place();
  const bool always = StartsWith(parser, "A", "[", "]");
  if (const std::optional<absl::string_view> kind = OutOfScope(parser)) {
    work.Unsupported(start, *kind);
  } else if (!always && !StartsWith(parser, "E", "<", ">")) {
    work.Error(start, "a query starts with E<> or A[], as in 'A[] not deadlock'");
  }
  parser.Seek(3);
  const syntax::Expression written = parser.Expression();
  parser.ExpectEnd();
  if (!work.ok()) return;
  query.text = parser.TextSince(0);
  query.kind = always ? model::Query::Kind::kAlways : model::Query::Kind::kPossibly;
  work.use = Compilation::Use::kQuery;
  const Term* condition = AsCondition(work, Bind(written, scope));
  work.RequireNoEffects(condition, written.place);
  work.SetGoal(query, always ? work.terms.Not(condition) : condition, start);
}

}  // namespace

void AddQuery(Place source, bool old_precedence, const Scope& scope) {
  Compilation& work = scope.compilation();
  syntax::Document unused;
  Parser parser(work.diagnostics, source, unused, old_precedence);
  if (parser.AtEnd() && work.ok()) return;
  model::Query query = {.text = text::OneLine(work.diagnostics.SourceOf(source).text)};
  Compile(parser, scope, query);
  query.status = work.diagnostics.TakeStatus();
  work.model.queries.push_back(std::move(query));
}

}  // namespace lockstep::uppaal
