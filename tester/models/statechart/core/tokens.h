// Splits a guard or an action into tokens. Any text can be split, since most are in other
// languages.
#ifndef TESTER_MODELS_STATECHART_CORE_TOKENS_H_
#define TESTER_MODELS_STATECHART_CORE_TOKENS_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "tester/text/scanner.h"

namespace lockstep::statechart {

using text::Token;
using Tokens = absl::Span<const Token>;

inline constexpr int kMaxTextNesting = 64;

// The case of a word does not matter in it.
extern const text::Language kTextLanguage;

// A symbol's `text` is the usual spelling: "<=" for "≤". With `keep_lines`, a line end that can end
// a statement is the symbol ";".
std::vector<Token> Tokenize(absl::string_view text, bool keep_lines = false);

// Whether it is "=", "+=", "++" or the like. "<<=" and "|=" end with one.
bool Assigns(const Token& token);

// The stretch of text that they came from.
absl::string_view SourceOf(Tokens tokens);

// The same for all texts that differ only in blanks, comments and a final semicolon.
std::string KeyOf(Tokens tokens);

// The position of the first of `choices` that is outside all brackets, or the size.
size_t FindOutside(Tokens tokens, std::initializer_list<absl::string_view> choices);

// The position of the bracket that closes the one at the front, or the size.
size_t FindClosing(Tokens tokens);

// With the `pair` "[]", "x" for "[x]", but "[a] || [b]" stays. It goes by characters, so that a
// comment cannot hide the closing bracket.
absl::string_view Unbracketed(absl::string_view text, absl::string_view pair);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_TOKENS_H_
