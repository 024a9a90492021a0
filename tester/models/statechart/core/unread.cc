#include <algorithm>
#include <vector>

#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"

namespace lockstep::statechart {
namespace {

bool IsWordOfTheLanguage(const Token& token) {
  return token.Is({"and",      "or",         "not",    "xor",      "implies", "div",       "mod",
                   "true",     "false",      "abs",    "min",      "max",     "pow",       "in",
                   "self",     "this",       "return", "Math",     "Number",  "Boolean",   "String",
                   "parseInt", "parseFloat", "isNaN",  "isFinite", "typeof",  "undefined", "null",
                   "NaN",      "Infinity",   "void",   "_event"});
}

}  // namespace

std::set<std::string> NamesIn(absl::string_view text) {
  const std::vector<Token> tokens = Tokenize(text);
  std::set<std::string> names;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Kind::kName || IsWordOfTheLanguage(tokens[i])) continue;
    const bool is_member = i >= 2 && tokens[i - 1].Is({"."});
    if (!is_member || tokens[i - 2].Is({"self", "this"}) || tokens[i].Is({"random", "data"})) {
      names.emplace(tokens[i].text);
    }
  }
  return names;
}

bool IsDecidedInside(absl::string_view text, const Scope& scope) {
  const std::set<std::string> names = NamesIn(text);
  return (scope.is_ecmascript() || !names.empty()) &&
         std::ranges::all_of(names, [&](const std::string& name) {
           return FindVariable(*scope.design, scope.chart, name) != kNone;
         });
}

bool ActsInside(absl::string_view action, const Scope& scope,
                const std::set<std::string>& awaited) {
  const std::vector<Token> all = Tokenize(action);
  const bool sends = std::ranges::any_of(all, [](const Token& token) {
    return token.Is({"send", "emit", "signal", "broadcast", "raise", "gen", "^"});
  });
  for (size_t i = 0; i < all.size(); ++i) {
    if (sends && awaited.contains(all[i].Unescaped())) return true;
    const bool is_member = i >= 2 && all[i - 1].Is({"."}) && !all[i - 2].Is({"self", "this"});
    if (is_member || all[i].kind != Token::Kind::kName) continue;
    if (FindVariable(*scope.design, scope.chart, all[i].text) == kNone) continue;
    size_t sign = i + 1;
    while (sign < all.size() && all[sign].Is({"<<", ">>", "&", "|", "^", "*"})) ++sign;
    if ((sign < all.size() && Assigns(all[sign])) || (i > 0 && all[i - 1].Is({"++", "--"}))) {
      return true;
    }
  }
  return false;
}

}  // namespace lockstep::statechart
