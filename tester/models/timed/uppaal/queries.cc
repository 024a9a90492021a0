#include "tester/models/timed/uppaal/queries.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "tester/models/timed/uppaal/expressions.h"
#include "tester/models/timed/uppaal/operators.h"
#include "tester/models/timed/uppaal/parser.h"

namespace lockstep::uppaal {
namespace {

bool StartsWith(const Tokens& tokens, absl::string_view a, absl::string_view b,
                absl::string_view c) {
  return tokens.At(a) && tokens.At(b, 1) && tokens.At(c, 2);
}

// What kind of query this is, if it belongs to another tool.
std::optional<absl::string_view> OutOfScope(const Tokens& tokens) {
  for (size_t i = 0; tokens.Peek(i).kind != Token::Kind::kEnd; ++i) {
    if (tokens.At("--", i) && tokens.At(">", i + 1)) return "leads-to queries (-->)";
    if (tokens.At("under", i) && tokens.AtName(i + 1)) return "queries under a strategy";
  }
  if (StartsWith(tokens, "A", "<", ">")) return "liveness queries (A<>)";
  if (StartsWith(tokens, "E", "[", "]")) return "liveness queries (E[])";
  if (tokens.At("sup") || tokens.At("inf") || tokens.At("bounds"))
    return "sup, inf and bounds queries";
  if (tokens.At("Pr") || tokens.At("simulate") || (tokens.At("E") && tokens.At("[", 1))) {
    return "statistical queries";
  }
  for (const absl::string_view word :
       {"control", "strategy", "saveStrategy", "minE", "maxE", "minPr", "maxPr"}) {
    if (absl::StartsWith(tokens.Peek().source, word)) return "game and strategy queries";
  }
  for (const absl::string_view word :
       {"sat", "refinement", "consistency", "specification", "implementation"}) {
    if (tokens.At(word) && tokens.At(":", 1)) return "scenario and refinement queries";
  }
  return std::nullopt;
}

void Compile(Parser& parser, const Scope& scope, model::Query& query) {
  Compilation& work = scope.compilation();
  const Place start = parser.place();
  const bool always = StartsWith(parser, "A", "[", "]");
  if (const std::optional<absl::string_view> kind = OutOfScope(parser)) {
    work.diagnostics.Unsupported(start, *kind);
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

std::vector<text::Source> SplitQueries(absl::string_view text, const std::string& file) {
  std::vector<text::Source> queries;
  int line = 1;
  for (absl::string_view rest = text; !rest.empty();) {
    size_t end = 0;
    while (end < rest.size() && rest[end] != '\n') {
      const absl::string_view pair = rest.substr(end, 2);
      if (pair == "//") {
        end = rest.find('\n', end);
      } else if (pair == "/*") {
        end = std::min(rest.find("*/", end + 2), rest.size()) + 2;
      } else {
        end += pair == "\\\n" ? 2 : 1;
      }
    }
    const absl::string_view query = rest.substr(0, end);
    text::Source source = {file, line, absl::StrReplaceAll(query, {{"\\\n", "\n"}})};
    if (!text::Scan(kUppaal, source.text).empty()) queries.push_back(std::move(source));
    line += static_cast<int>(std::ranges::count(query, '\n')) + 1;
    rest.remove_prefix(std::min(query.size() + 1, rest.size()));
  }
  return queries;
}

}  // namespace lockstep::uppaal
