#include "tester/text/scanner.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "vclock/base/errors.h"

namespace lockstep::text {
namespace {

using Kind = Token::Kind;
using Numbers = Language::Numbers;

constexpr size_t kNowhere = absl::string_view::npos;
constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";

// Each LengthOf function measures the start of `rest`, which is not empty. 0 means no match.

size_t LengthOfBlank(const Language& language, absl::string_view rest) {
  if (absl::ascii_isspace(rest[0])) return 1;
  if (language.no_break_space && absl::StartsWith(rest, kNoBreakSpace)) return kNoBreakSpace.size();
  if (rest[0] != '/' || !language.comments) return 0;
  if (absl::StartsWith(rest, "//")) return std::min(rest.find('\n'), rest.size());
  if (!absl::StartsWith(rest, "/*")) return 0;
  if (const size_t end = rest.find("*/", 2); end != kNowhere) return end + 2;
  return language.tolerant ? rest.size() : 0;
}

size_t LengthOfLongSymbol(const Language& language, absl::string_view rest) {
  for (const absl::string_view symbol : language.symbols) {
    if (symbol[0] == rest[0] && absl::StartsWith(rest, symbol)) return symbol.size();
  }
  return 0;
}

size_t LengthOfDecimal(absl::string_view rest) {
  const auto past_digits = [&](size_t from) {
    while (from < rest.size() && absl::ascii_isdigit(rest[from])) ++from;
    return from;
  };
  size_t end = past_digits(0);
  if (rest.substr(end, 1) == ".") end = past_digits(end + 1);
  if (end == rest.size() || absl::ascii_tolower(rest[end]) != 'e') return end;
  const absl::string_view sign = rest.substr(end + 1, 1);
  const size_t exponent = end + (sign == "+" || sign == "-" ? 2 : 1);
  return past_digits(exponent) > exponent ? past_digits(exponent) : end;
}

size_t LengthOfString(const Language& language, absl::string_view rest) {
  for (size_t at = 1; at < rest.size(); at += language.escapes && rest[at] == '\\' ? 2 : 1) {
    if (rest[at] == rest[0]) return at + 1;
    if (rest[at] == '\n' && language.one_line_strings) break;
  }
  return 0;
}

// The sets are too short for a call of memchr to pay.
bool IsAmong(char byte, absl::string_view set) { return std::ranges::find(set, byte) != set.end(); }

bool IsLetterAt(const Language& language, absl::string_view text, size_t at) {
  const char byte = text[at];
  if (absl::ascii_isalnum(byte) || byte == '_') return true;
  if (absl::ascii_isascii(byte)) return IsAmong(byte, language.letters);
  return language.any_script && LengthOfBlank(language, text.substr(at)) == 0 &&
         LengthOfLongSymbol(language, text.substr(at)) == 0;
}

std::pair<Kind, size_t> MeasureWord(const Language& language, absl::string_view rest) {
  const bool is_scientific = language.numbers == Numbers::kScientific;
  const bool is_number = language.numbers != Numbers::kAsNames &&
                         (absl::ascii_isdigit(rest[0]) || (is_scientific && rest[0] == '.'));
  if (is_number && language.numbers == Numbers::kDecimal) {
    return {Kind::kNumber, LengthOfDecimal(rest)};
  }
  const auto is_of_number = [&](size_t at) {
    return rest[at] == '.' ||
           (is_scientific && IsAmong(rest[at], "+-") && IsAmong(rest[at - 1], "eE"));
  };
  size_t end = 1;
  while (end < rest.size() &&
         (IsLetterAt(language, rest, end) || (is_number && is_of_number(end)))) {
    ++end;
  }
  if (is_number) return {Kind::kNumber, end};
  return {end > language.max_name ? Kind::kInvalid : Kind::kName, end};
}

std::pair<Kind, size_t> MeasureToken(const Language& language, absl::string_view rest) {
  if (IsLetterAt(language, rest, 0) || IsAmong(rest[0], language.initials)) {
    return MeasureWord(language, rest);
  }
  if (IsAmong(rest[0], language.quotes)) {
    if (const size_t length = LengthOfString(language, rest)) return {Kind::kString, length};
    return {language.tolerant ? Kind::kSymbol : Kind::kInvalid, 1};
  }
  if (language.comments && absl::StartsWith(rest, "/*")) return {Kind::kInvalid, 2};
  if (const size_t length = LengthOfLongSymbol(language, rest)) return {Kind::kSymbol, length};
  const absl::string_view known = language.short_symbols;
  return {known.empty() || absl::StrContains(known, rest[0]) ? Kind::kSymbol : Kind::kInvalid, 1};
}

std::string WhyInvalid(const Language& language, absl::Span<const Token> tokens) {
  const absl::string_view text = tokens.back().source;
  if (tokens.size() > language.max_tokens) {
    return absl::StrCat("too large: more than ", language.max_tokens, " words and symbols");
  }
  if (text == "/*") return "this comment never ends";
  if (IsAmong(text[0], language.quotes)) return std::string(language.open_string);
  if (text.size() > 1) {
    return absl::StrCat("a name may have at most ", language.max_name, " characters");
  }
  if (absl::ascii_isgraph(text[0])) return absl::StrCat("unexpected character '", text, "'");
  return absl::StrCat("unexpected byte 0x", absl::Hex(text[0], absl::kZeroPad2),
                      "; only comments may hold more than ASCII text");
}

}  // namespace

bool Token::Spells(absl::string_view word) const {
  return kind != Kind::kString &&
         (ignores_case ? absl::EqualsIgnoreCase(text, word) : text == word);
}

bool Token::Is(std::initializer_list<absl::string_view> words) const {
  return std::ranges::any_of(words, [&](absl::string_view word) { return Is(word); });
}

std::string Token::Unescaped() const {
  return absl::StrReplaceAll(text, {{"\\\\", "\\"}, {"\\\"", "\""}, {"\\'", "'"}});
}

std::vector<Token> Scan(const Language& language, absl::string_view text) {
  std::vector<Token> tokens;
  bool starts_line = false;
  for (absl::string_view rest = text; !rest.empty();) {
    if (const size_t blank = LengthOfBlank(language, rest)) {
      starts_line |= rest[0] == '\n';
      rest.remove_prefix(blank);
      continue;
    }
    auto [kind, length] = MeasureToken(language, rest);
    if (tokens.size() == language.max_tokens) kind = Kind::kInvalid;
    const absl::string_view source = rest.substr(0, length);
    tokens.push_back({kind, language.ignores_case, std::exchange(starts_line, false),
                      static_cast<int32_t>(text.size() - rest.size()),
                      kind == Kind::kString ? source.substr(1, length - 2) : source, source});
    if (kind == Kind::kInvalid) break;
    rest.remove_prefix(length);
  }
  return tokens;
}

Cursor::Cursor(const Language& language, absl::Span<const Token> tokens)
    : language_(language),
      tokens_(tokens),
      end_{.offset = tokens.empty() ? 0 : tokens.back().end()} {}

Cursor::Cursor(const Language& language, std::vector<Token>&& tokens)
    : Cursor(language, absl::MakeConstSpan(tokens)) {
  own_tokens_ = std::move(tokens);  // They stay where they are.
}

const Token& Cursor::Peek(size_t ahead) const {
  return status().ok() && position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : end_;
}

const Token& Cursor::Next() {
  const Token& token = Peek();
  if (token.kind == Kind::kInvalid) RefuseInvalid();
  if (token.kind != Kind::kEnd) ++position_;
  return token;
}

bool Cursor::Accept(absl::string_view word) {
  if (!At(word)) return false;
  Next();
  return true;
}

bool Cursor::Accept(std::initializer_list<absl::string_view> words) {
  return std::ranges::any_of(words, [&](absl::string_view word) { return Accept(word); });
}

void Cursor::Expect(absl::string_view word) {
  if (!Accept(word)) Expected(absl::StrCat("'", word, "'"));
}

void Cursor::RefuseInvalid() {
  if (tokens_.empty() || tokens_.back().kind != Kind::kInvalid) return;
  FailAt(tokens_.back().offset, WhyInvalid(language_, tokens_));
}

void Cursor::Expected(absl::string_view what) {
  const Token& token = Next();
  const std::string found =
      token.kind == Kind::kEnd ? "the end" : absl::StrCat("'", token.source.substr(0, 40), "'");
  FailAt(token.offset, absl::StrCat("expected ", what, ", but found ", found));
}

void Cursor::FailAt(int /*offset*/, absl::string_view message) { Keep(Invalid(message)); }

void Cursor::FailTooDeepAt(int offset) {
  FailAt(offset, absl::Substitute(language_.too_deep, language_.max_depth));
}

Cursor::Nesting::Nesting(Cursor& cursor) : cursor_(cursor) {
  if (++cursor.depth_ > cursor.language_.max_depth) cursor.FailTooDeepAt(cursor.Peek().offset);
}

}  // namespace lockstep::text
