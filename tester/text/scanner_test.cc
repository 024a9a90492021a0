#include "tester/text/scanner.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace lockstep::text {
namespace {

constexpr auto kSymbols = std::to_array<absl::string_view>({"<<=", "<=", "≤"});
constexpr Language kLikeC = {.symbols = kSymbols,
                             .short_symbols = "<()+-./",
                             .numbers = Language::Numbers::kDecimal,
                             .quotes = "\"",
                             .comments = true,
                             .max_name = 5,
                             .max_tokens = 9,
                             .max_depth = 2};

// Each token with the initial of its kind: word, number, string, punctuation or invalid.
std::string Scanned(const Language& language, absl::string_view text) {
  std::string all;
  for (const Token& token : Scan(language, text)) {
    absl::StrAppend(&all,
                    token.starts_line ? "\n"
                    : all.empty()     ? ""
                                      : " ",
                    std::string(1, "wnspi"[static_cast<int>(token.kind)]), ":", token.text);
  }
  return all;
}

TEST(Scan, TakesTheLongestSymbolAndSkipsComments) {
  EXPECT_EQ(Scanned(kLikeC, "a<<=b/*\n*/<=// c\n<\"x\ny\""), "w:a p:<<= w:b p:<=\np:< s:x\ny");
  EXPECT_EQ(Scanned({}, "a//b"), "w:a p:/ p:/ w:b");
}

TEST(Scan, KnowsEachKindOfNumber) {
  using enum Language::Numbers;
  EXPECT_EQ(Scanned(kLikeC, "1.5e-3 2e+ 0x1"), "n:1.5e-3 n:2 w:e p:+ n:0 w:x1");
  EXPECT_EQ(Scanned({.numbers = kAnyNotation}, "0x1.f 1e-3"), "n:0x1.f n:1e p:- n:3");
  EXPECT_EQ(Scanned({.letters = ".", .numbers = kScientific}, ".5E-3 e-3"), "n:.5E-3 w:e p:- n:3");
  EXPECT_EQ(Scanned({.initials = "-"}, "-1-a"), "w:-1 w:-a");
}

TEST(Scan, EndsANameInAnyScriptAtASymbolOrBlank) {
  EXPECT_EQ(
      Scanned({.symbols = kSymbols, .any_script = true, .no_break_space = true}, "é≤ü\u00a0a"),
      "w:é p:≤ w:ü w:a");
}

TEST(Scan, SplitsAnyTextIfTolerant) {
  const Language language = {
      .quotes = "'", .one_line_strings = true, .escapes = true, .comments = true, .tolerant = true};
  EXPECT_EQ(Scanned(language, "'a\\'b' 'c\nd /* e"), "s:a\\'b p:' w:c\nw:d");
}

// Counts parentheses round a name.
class Brackets : public Cursor {
 public:
  explicit Brackets(absl::string_view text) : Cursor(kLikeC, Scan(kLikeC, text)) {}

  int Count() {
    if (!Accept("(")) return Expect("a"), 0;
    const int inner = Nested(&Brackets::Count);
    Expect(")");
    return inner + 1;
  }

  void FailAt(int offset, absl::string_view message) override {
    Keep(absl::InvalidArgumentError(absl::StrCat(offset, ": ", message)));
  }
};

TEST(Cursor, KeepsTheFirstErrorWithItsPlaceAndThenStandsAtTheEnd) {
  EXPECT_EQ(Brackets("((a))").Count(), 2);
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"(a ", "2: expected ')', but found the end"},
           {"(\"a\")", "1: expected 'a', but found '\"a\"'"},
           {"(((a)))", "3: it is nested more than 2 deep"},
           {"(a /* )", "3: this comment never ends"},
           {"(a \")", "3: this string never ends"},
           {"(a#", "2: unexpected character '#'"},
           {"abcdef", "0: a name may have at most 5 characters"}}) {
    Brackets parser(text);
    parser.Count();
    EXPECT_EQ(parser.status().message(), error);
    EXPECT_TRUE(parser.AtEnd() && parser.Rest().empty());
  }
}

TEST(Cursor, RefusesTooManyTokens) {
  Brackets parser("+++++++++++");
  parser.RefuseInvalid();
  EXPECT_EQ(parser.status().message(), "9: too large: more than 9 words and symbols");
}

}  // namespace
}  // namespace lockstep::text
