#include "tester/models/timed/uppaal/tokens.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/limits.h"

namespace lockstep::uppaal {
namespace {

constexpr auto kLongSymbols = std::to_array<absl::string_view>(
    {"-u->", "<<=", ">>=", "->", "++", "--", "**", "<<", ">>", "<?", ">?", "<=", ">=", "==",
     "!=",   "&&",  "||",  ":=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=<", "=>"});

constexpr auto kReserved = std::to_array<absl::string_view>(
    {"and",     "or",  "not",  "xor",   "imply", "true",  "false",  "forall",
     "exists",  "int", "bool", "clock", "chan",  "void",  "struct", "const",
     "typedef", "if",  "else", "for",   "while", "return"});

}  // namespace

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

Tokens::Tokens(Diagnostics& diagnostics, Place source)
    : Cursor(kUppaal, text::Scan(kUppaal, diagnostics.SourceOf(source).text)),
      diagnostics_(diagnostics),
      source_(source.source) {
  WatchStatus(diagnostics.status());
}

void Tokens::FailAt(int offset, absl::string_view message) {
  diagnostics_.Error({source_, offset}, message);
}

void Tokens::Expected(absl::string_view what) {
  if (what == "';'" && position() > 0 && Peek().kind == Token::Kind::kName) {
    // The next word is often lines away from where the semicolon belongs.
    FailAt(Last().end(), absl::StrCat("expected ';' before '", Peek().text, "'"));
  }
  Cursor::Expected(what);
}

bool Tokens::AtName(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Token::Kind::kName &&
         std::ranges::find(kReserved, token.text) == kReserved.end();
}

bool Tokens::AtInteger(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Token::Kind::kNumber && std::ranges::all_of(token.text, absl::ascii_isdigit);
}

syntax::Name Tokens::ExpectName() {
  if (!AtName()) Expected("a name");
  const Token& token = Next();
  return {std::string(token.text), PlaceOf(token)};
}

void Tokens::ExpectEnd() {
  if (!AtEnd()) Expected("nothing more");
}

void Tokens::SkipBlock() {
  Expect("{");
  for (int open = 1; open > 0;) {
    if (AtEnd()) {
      Expect("}");
      return;
    }
    if (At("{")) ++open;
    if (At("}")) --open;
    Next();
  }
}

std::string Tokens::TextSince(size_t start) const {
  std::string text;
  int end = 0;
  for (const Token& token : Since(start)) {
    absl::StrAppend(&text, text.empty() || token.offset == end ? "" : " ", token.source);
    end = token.end();
  }
  return text;
}

}  // namespace lockstep::uppaal
