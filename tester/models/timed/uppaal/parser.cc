#include "tester/models/timed/uppaal/parser.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lockstep::uppaal {
namespace {

constexpr auto kLongSymbols = std::to_array<absl::string_view>(
    {"-u->", "<<=", ">>=", "->", "++", "--", "**", "<<", ">>", "<?", ">?", "<=", ">=", "==",
     "!=",   "&&",  "||",  ":=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=<", "=>"});

constexpr auto kReserved = std::to_array<absl::string_view>(
    {"and",     "or",  "not",  "xor",   "imply", "true",  "false",  "forall",
     "exists",  "int", "bool", "clock", "chan",  "void",  "struct", "const",
     "typedef", "if",  "else", "for",   "while", "return"});

constexpr text::Language kUppaal = {.symbols = kLongSymbols,
                                    .short_symbols = "+-*/%<>=!&|^?:;,.'()[]{}",
                                    .numbers = text::Language::Numbers::kDecimal,
                                    .quotes = "\"",
                                    .comments = true,
                                    .no_break_space = true,
                                    .max_name = kMaxNameLength,
                                    .max_tokens = kMaxTokens,
                                    .max_depth = kMaxNesting,
                                    .too_deep = "nested more than $0 levels deep"};

}  // namespace

Parser::Parser(Diagnostics& diagnostics, Place source, syntax::Document& document,
               bool old_precedence)
    : Cursor(kUppaal, text::Scan(kUppaal, diagnostics.SourceOf(source).text)),
      diagnostics_(diagnostics),
      source_(source.source),
      document_(document),
      old_precedence_(old_precedence) {
  WatchStatus(diagnostics.status());
}

void Parser::FailAt(int offset, absl::string_view message) {
  diagnostics_.Error({source_, offset}, message);
}

void Parser::Expected(absl::string_view what) {
  if (what == "';'" && position() > 0 && Peek().kind == Token::Kind::kName) {
    // The next word is often lines away from where the semicolon belongs.
    FailAt(Last().end(), absl::StrCat("expected ';' before '", Peek().text, "'"));
  }
  Cursor::Expected(what);
}

bool Parser::AtName(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Token::Kind::kName &&
         std::ranges::find(kReserved, token.text) == kReserved.end();
}

bool Parser::AtInteger(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Token::Kind::kNumber && std::ranges::all_of(token.text, absl::ascii_isdigit);
}

syntax::Name Parser::ExpectName() {
  if (!AtName()) Expected("a name");
  const Token& token = Next();
  return {std::string(token.text), PlaceOf(token)};
}

void Parser::ExpectEnd() {
  if (!AtEnd()) Expected("nothing more");
}

void Parser::SkipBlock() {
  Expect("{");
  for (int open = 1; open > 0;) {
    if (AtEnd()) return Expect("}");
    if (At("{")) ++open;
    if (At("}")) --open;
    Next();
  }
}

std::string Parser::TextSince(size_t start) const {
  std::string text;
  int end = 0;
  for (const Token& token : Since(start)) {
    absl::StrAppend(&text, text.empty() || token.offset == end ? "" : " ", token.source);
    end = token.end();
  }
  return text;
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
