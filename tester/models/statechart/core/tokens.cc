#include "tester/models/statechart/core/tokens.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lockstep::statechart {
namespace {

using absl::string_view;

// Symbols of several bytes, longest first, and what they mean.
constexpr std::pair<string_view, string_view> kSymbols[] = {
    {"===", "=="}, {"!==", "!="}, {"≤", "<="},  {"≥", ">="},  {"≠", "!="},  {"∧", "&&"},
    {"∨", "||"},   {"¬", "!"},    {"==", "=="}, {"!=", "!="}, {"<>", "!="}, {"<=", "<="},
    {">=", ">="},  {"&&", "&&"},  {"||", "||"}, {":=", ":="}, {"+=", "+="}, {"-=", "-="},
    {"*=", "*="},  {"/=", "/="},  {"%=", "%="}, {"++", "++"}, {"--", "--"}, {"->", "."},
    {"::", "."},   {"<<", "<<"},  {">>", ">>"}};

constexpr string_view kNoBreakSpace = "\u00a0";

const std::pair<string_view, string_view>* SymbolAt(string_view rest) {
  const auto* found = std::ranges::find_if(
      kSymbols, [&](const auto& symbol) { return absl::StartsWith(rest, symbol.first); });
  return found == std::end(kSymbols) ? nullptr : found;
}

bool StartsWithLetter(string_view rest) {
  const unsigned char c = rest.front();
  if (c >= 0x80) return SymbolAt(rest) == nullptr && !absl::StartsWith(rest, kNoBreakSpace);
  return absl::ascii_isalnum(c) || c == '_' || c == '$';
}

size_t LengthOfBlank(string_view rest) {
  if (absl::ascii_isspace(rest.front())) return 1;
  if (absl::StartsWith(rest, kNoBreakSpace)) return kNoBreakSpace.size();
  if (absl::StartsWith(rest, "//")) return std::min(rest.find('\n'), rest.size());
  if (absl::StartsWith(rest, "/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return 0;
}

Token TokenAt(string_view rest) {
  if (const auto* symbol = SymbolAt(rest)) {
    return {Token::Kind::kSymbol, symbol->second, rest.substr(0, symbol->first.size())};
  }
  if (StartsWithLetter(rest)) {
    const bool is_number = absl::ascii_isdigit(rest.front());
    size_t end = 1;
    while (end < rest.size() &&
           (StartsWithLetter(rest.substr(end)) || (is_number && rest[end] == '.'))) {
      ++end;
    }
    const string_view word = rest.substr(0, end);
    return {is_number ? Token::Kind::kNumber : Token::Kind::kName, word, word};
  }
  if (rest.front() == '"' || rest.front() == '\'') {
    size_t end = 1;
    while (end < rest.size() && rest[end] != rest.front() && rest[end] != '\n') {
      end += rest[end] == '\\' ? 2 : 1;
    }
    if (end < rest.size() && rest[end] == rest.front()) {
      return {Token::Kind::kString, rest.substr(1, end - 1), rest.substr(0, end + 1)};
    }
  }
  return {Token::Kind::kSymbol, rest.substr(0, 1), rest.substr(0, 1)};
}

bool Opens(const Token& token) { return token.Is({"(", "[", "{"}); }
bool Closes(const Token& token) { return token.Is({")", "]", "}"}); }

bool IsLineEnd(const Token& before, const Token& after) {
  const auto is_infix = [](const Token& token) {
    return token.Is({"+", "-", "*",  "/",  "%",  "&&", "||", "and", "or", "?",  ":",  ".",
                     ",", "=", ":=", "==", "!=", "<",  "<=", ">",   ">=", "+=", "-=", ";"});
  };
  return !is_infix(before) && !is_infix(after) && !Opens(before);
}

}  // namespace

std::string Token::Name() const {
  return absl::StrReplaceAll(text, {{"\\\\", "\\"}, {"\\\"", "\""}, {"\\'", "'"}});
}

bool Token::Is(std::initializer_list<string_view> choices) const {
  return kind != Kind::kString && std::ranges::any_of(choices, [&](string_view choice) {
           return absl::EqualsIgnoreCase(text, choice);
         });
}

std::vector<Token> Tokenize(string_view text, bool keep_lines) {
  std::vector<Token> tokens;
  int parentheses = 0;
  bool is_new_line = false;
  while (!text.empty()) {
    if (const size_t blank = LengthOfBlank(text); blank > 0) {
      is_new_line |= text.front() == '\n';
      text.remove_prefix(blank);
      continue;
    }
    const Token token = TokenAt(text);
    if (keep_lines && is_new_line && parentheses <= 0 && !tokens.empty() &&
        IsLineEnd(tokens.back(), token)) {
      tokens.push_back({Token::Kind::kSymbol, ";", text.substr(0, 0)});
    }
    is_new_line = false;
    parentheses += static_cast<int>(token.Is({"("})) - static_cast<int>(token.Is({")"}));
    tokens.push_back(token);
    text.remove_prefix(token.source.size());
  }
  return tokens;
}

bool Assigns(const Token& token) {
  return token.Is({"=", ":=", "+=", "-=", "*=", "/=", "%=", "++", "--"});
}

string_view SourceOf(Tokens tokens) {
  if (tokens.empty()) return "";
  const char* begin = tokens.front().source.data();
  const string_view last = tokens.back().source;
  return {begin, static_cast<size_t>(last.data() - begin) + last.size()};
}

std::string KeyOf(Tokens tokens) {
  while (!tokens.empty() && tokens.back().Is({";"})) tokens.remove_suffix(1);
  std::string key;
  for (const Token& token : tokens) {
    if (!token.source.empty()) absl::StrAppend(&key, token.source, " ");
  }
  return key;
}

size_t FindOutside(Tokens tokens, std::initializer_list<string_view> choices) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].Is(choices)) return i;
    depth += static_cast<int>(Opens(tokens[i])) - static_cast<int>(Closes(tokens[i]));
  }
  return tokens.size();
}

size_t FindClosing(Tokens tokens) { return 1 + FindOutside(tokens.subspan(1), {")", "]", "}"}); }

}  // namespace lockstep::statechart
