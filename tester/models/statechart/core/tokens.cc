#include "tester/models/statechart/core/tokens.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace lockstep::statechart {
namespace {

using absl::string_view;

constexpr auto kLongSymbols = std::to_array<string_view>(
    {"===", "!==", "≤",  "≥",  "≠",  "∧",  "∨",  "¬",  "==", "!=", "<>", "<=", ">=", "&&",
     "||",  ":=",  "+=", "-=", "*=", "/=", "%=", "++", "--", "->", "::", "<<", ">>"});

constexpr std::pair<string_view, string_view> kSynonyms[] = {
    {"===", "=="}, {"!==", "!="}, {"≤", "<="},  {"≥", ">="}, {"≠", "!="}, {"∧", "&&"},
    {"∨", "||"},   {"¬", "!"},    {"<>", "!="}, {"->", "."}, {"::", "."}};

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

constexpr text::Language kTextLanguage = {.symbols = kLongSymbols,
                                          .letters = "$",
                                          .any_script = true,
                                          .ignores_case = true,
                                          .numbers = text::Language::Numbers::kAnyNotation,
                                          .quotes = "\"'",
                                          .one_line_strings = true,
                                          .escapes = true,
                                          .comments = true,
                                          .no_break_space = true,
                                          .tolerant = true,
                                          .max_depth = kMaxTextNesting};

std::vector<Token> Tokenize(string_view text, bool keep_lines) {
  std::vector<Token> tokens = text::Scan(kTextLanguage, text);
  for (Token& token : tokens) {
    for (const auto& [written, usual] : kSynonyms) {
      if (token.Is(written)) token.text = usual;
    }
  }
  if (!keep_lines) return tokens;
  std::vector<Token> with_ends;
  int parentheses = 0;
  for (const Token& token : tokens) {
    if (token.starts_line && parentheses <= 0 && !with_ends.empty() &&
        IsLineEnd(with_ends.back(), token)) {
      with_ends.push_back(
          {.kind = Token::Kind::kSymbol, .text = ";", .source = token.source.substr(0, 0)});
    }
    parentheses += static_cast<int>(token.Is("(")) - static_cast<int>(token.Is(")"));
    with_ends.push_back(token);
  }
  return with_ends;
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

string_view Unbracketed(string_view text, string_view pair) {
  text = absl::StripAsciiWhitespace(text);
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == pair[0]) - static_cast<int>(text[at] == pair[1]);
    if (depth > 0) continue;
    return at > 0 && at + 1 == text.size() ? absl::StripAsciiWhitespace(text.substr(1, at - 1))
                                           : text;
  }
  return text;
}

}  // namespace lockstep::statechart
