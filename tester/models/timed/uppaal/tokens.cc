#include "tester/models/timed/uppaal/tokens.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/limits.h"

namespace lockstep::uppaal {
namespace {

using Kind = Token::Kind;
constexpr size_t kNone = absl::string_view::npos;

constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";  // Comes along when text is pasted.

// Each comes before its own prefixes.
constexpr auto kLongSymbols = std::to_array<absl::string_view>(
    {"-u->", "<<=", ">>=", "->", "++", "--", "**", "<<", ">>", "<?", ">?", "<=", ">=", "==",
     "!=",   "&&",  "||",  ":=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=<", "=>"});
constexpr absl::string_view kShortSymbols = "+-*/%<>=!&|^?:;,.'()[]{}";

constexpr auto kReserved = std::to_array<absl::string_view>(
    {"and",     "or",  "not",  "xor",   "imply", "true",  "false",  "forall",
     "exists",  "int", "bool", "clock", "chan",  "void",  "struct", "const",
     "typedef", "if",  "else", "for",   "while", "return"});

bool IsWordPart(char c) { return absl::ascii_isalnum(c) || c == '_'; }

template <typename Predicate>
size_t SkipWhile(absl::string_view text, size_t from, Predicate predicate) {
  while (from < text.size() && predicate(text[from])) ++from;
  return from;
}

// Skips blanks and comments, but stops at a comment that never ends.
size_t SkipBlanks(absl::string_view text, size_t from) {
  while (true) {
    from = SkipWhile(text, from, absl::ascii_isspace);
    const absl::string_view rest = text.substr(from);
    if (absl::StartsWith(rest, kNoBreakSpace)) {
      from += kNoBreakSpace.size();
    } else if (absl::StartsWith(rest, "//")) {
      from += std::min(rest.find('\n'), rest.size());
    } else if (absl::StartsWith(rest, "/*") && rest.find("*/", 2) != kNone) {
      from += rest.find("*/", 2) + 2;
    } else {
      return from;
    }
  }
}

std::pair<Kind, size_t> ScanNumber(absl::string_view text) {
  const size_t digits = SkipWhile(text, 0, absl::ascii_isdigit);
  size_t end = digits;
  if (text.substr(end, 1) == ".") end = SkipWhile(text, end + 1, absl::ascii_isdigit);
  if (absl::EqualsIgnoreCase(text.substr(end, 1), "e")) {
    const absl::string_view sign = text.substr(end + 1, 1);
    const size_t exponent = end + (sign == "+" || sign == "-" ? 2 : 1);
    const size_t past = SkipWhile(text, exponent, absl::ascii_isdigit);
    if (past > exponent) end = past;
  }
  return {end == digits ? Kind::kInteger : Kind::kFloating, end};
}

// The kind and length of the token that `text` starts with.
std::pair<Kind, size_t> Scan(absl::string_view text) {
  if (absl::ascii_isdigit(text[0])) return ScanNumber(text);
  if (IsWordPart(text[0])) {
    const size_t length = SkipWhile(text, 0, IsWordPart);
    return {length > kMaxNameLength ? Kind::kInvalid : Kind::kWord, length};
  }
  if (text[0] == '"' && text.find('"', 1) != kNone) return {Kind::kString, text.find('"', 1) + 1};
  if (absl::StartsWith(text, "/*")) return {Kind::kInvalid, 2};
  for (const absl::string_view symbol : kLongSymbols) {
    if (symbol[0] == text[0] && absl::StartsWith(text, symbol))
      return {Kind::kSymbol, symbol.size()};
  }
  return {absl::StrContains(kShortSymbols, text[0]) ? Kind::kSymbol : Kind::kInvalid, 1};
}

std::string WhyInvalid(absl::string_view text) {
  if (text == "/*") return "this comment never ends";
  if (text == "\"") return "this string never ends";
  if (text.size() > 1)
    return absl::StrCat("a name may have at most ", kMaxNameLength, " characters");
  if (absl::ascii_isgraph(text[0])) return absl::StrCat("unexpected character '", text, "'");
  return absl::StrCat("unexpected byte 0x", absl::Hex(text[0], absl::kZeroPad2),
                      "; only comments may hold more than ASCII text");
}

}  // namespace

Tokens::Tokens(Diagnostics& diagnostics, Place source) : diagnostics_(diagnostics) {
  const absl::string_view text = diagnostics.SourceOf(source).text;
  size_t end = 0;
  for (size_t at = SkipBlanks(text, 0); at < text.size(); at = SkipBlanks(text, end)) {
    const auto [kind, length] = Scan(text.substr(at));
    tokens_.push_back({kind, text.substr(at, length), {source.source, static_cast<int32_t>(at)}});
    end = at + length;
    if (kind == Kind::kInvalid) break;  // No parser gets past it.
    if (tokens_.size() > kMaxTokens) {
      diagnostics.Error(tokens_.back().place,
                        absl::StrCat("too large: more than ", kMaxTokens, " words and symbols"));
      break;
    }
  }
  tokens_.push_back({Kind::kEnd, "", {source.source, static_cast<int32_t>(end)}});
}

const Token& Tokens::Peek(size_t ahead) const {
  if (!diagnostics_.ok() || position_ + ahead >= tokens_.size()) return tokens_.back();
  return tokens_[position_ + ahead];
}

bool Tokens::AtName(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == Kind::kWord && std::ranges::find(kReserved, token.text) == kReserved.end();
}

const Token& Tokens::Next() {
  const Token& token = Peek();
  if (token.kind == Kind::kInvalid) diagnostics_.Error(token.place, WhyInvalid(token.text));
  if (token.kind != Kind::kEnd) ++position_;
  return token;
}

bool Tokens::Accept(absl::string_view text) {
  if (!At(text)) return false;
  Next();
  return true;
}

void Tokens::Expected(absl::string_view what) {
  const Token& token = Next();
  const std::string found =
      token.kind == Kind::kEnd ? "the end" : absl::StrCat("'", token.text.substr(0, 40), "'");
  diagnostics_.Error(token.place, absl::StrCat("expected ", what, ", but found ", found));
}

void Tokens::Expect(absl::string_view text) {
  if (Accept(text)) return;
  if (text == ";" && position_ > 0 && Peek().kind == Kind::kWord) {
    // The next word is often lines away from where the semicolon belongs.
    const Token& last = tokens_[position_ - 1];
    const auto end = static_cast<int32_t>(last.place.offset + last.text.size());
    diagnostics_.Error({last.place.source, end},
                       absl::StrCat("expected ';' before '", Peek().text, "'"));
  }
  Expected(absl::StrCat("'", text, "'"));
}

syntax::Name Tokens::ExpectName() {
  if (!AtName()) Expected("a name");
  const Token& token = Next();
  return {std::string(token.text), token.place};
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
  for (size_t i = start; i < position_; ++i) {
    if (i > start && tokens_[i - 1].text.end() != tokens_[i].text.begin()) text += ' ';
    absl::StrAppend(&text, tokens_[i].text);
  }
  return text;
}

void Tokens::TooDeep(Place place) {
  diagnostics_.Error(place, absl::StrCat("nested more than ", kMaxNesting, " levels deep"));
}

Tokens::Nested::Nested(Tokens& tokens) : tokens_(tokens) {
  if (++tokens.depth_ > kMaxNesting) tokens.TooDeep(tokens.place());
}

}  // namespace lockstep::uppaal
