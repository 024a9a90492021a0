#include "tester/models/statechart/core/language.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/testing/random_design.h"
#include "tester/models/statechart/testing/sketch.h"

namespace lockstep::statechart {
namespace {

absl::StatusOr<Design> WithLabel(const std::string& label, const std::string& system = "") {
  return Sketch(absl::StrCat(system, "\nqueue bus 4\nchart Other\n state O\n O : ping\n",
                             "chart C\n var n -9 9 5\n state A\n A : ", label));
}

// The arrow as it was understood, and then the texts that were not.
std::string Meaning(const std::string& label, const std::string& system = "") {
  const absl::StatusOr<Design> design = WithLabel(label, system);
  if (!design.ok()) return std::string(design.status().message());
  std::string text = DumpDesign(*design);
  text = text.substr(text.rfind("  A : ") + 6);
  text.resize(text.find('\n'));
  for (const Text& it : design->free_guards) text += " | free " + it.text;
  for (const Text& it : design->ignored_actions) text += " | ignored " + it.text;
  return text;
}

std::string Computed(const std::string& text) {
  Design design = *WithLabel("go");
  const absl::StatusOr<Expression> it = ParseExpression(Tokenize(text), {&design, 1});
  if (!it.ok()) return std::string(it.status().message());
  const std::optional<int64_t> value = Evaluate(*it, [](const Expression&) { return 5; });
  return value ? absl::StrCat(*value) : "fault";
}

TEST(Expressions, AreThoseOfCWithTheWordsOfOcl) {
  EXPECT_EQ(Computed("1 + n * 2 - 3"), "8");
  EXPECT_EQ(Computed("-7 / 2 * 10 + -7 % 2"), "-31");
  EXPECT_EQ(Computed("n div 2 + n mod 2"), "3");
  EXPECT_EQ(Computed("not n = 4 and n <> 3"), "1");
  EXPECT_EQ(Computed("n ≥ 6 ? 1 : n > 4 ? 2 : 3"), "2");
  EXPECT_EQ(Computed("abs(-n) + min(n, 2) + max(n, 0x10) + pow(self.n, 2)"), "48");
}

TEST(Expressions, FaultOnlyInWhatIsEvaluated) {
  EXPECT_EQ(Computed("n / 0"), "fault");
  EXPECT_EQ(Computed("2147483647 + 1 - 1"), "fault");
  EXPECT_EQ(Computed("true || n / 0"), "1");
  EXPECT_EQ(Computed("false && n / 0"), "0");
}

TEST(Expressions, SayWhyTheyCannotBeRead) {
  EXPECT_EQ(Computed("0 < n < 9"), "comparisons cannot be chained; use &&");
  EXPECT_EQ(Computed("1.5"), "'1.5' is not an integer of 32 bits");
  EXPECT_EQ(Computed("010"), "'010' is octal in some languages; leave out the leading 0");
  EXPECT_EQ(Computed("n +"), "it ends too soon");
  EXPECT_EQ(Computed(std::string(100'000, '(')), "it is nested more than 64 deep");
  EXPECT_EQ(Computed(absl::StrJoin(std::vector<int>(600, 1), "+")),
            "it has more than 1000 operators and operands");
}

TEST(Guards, OnlyThePartThatCannotBeReadIsFree) {
  EXPECT_EQ(Meaning("go [n > 1 && !door is open]"),
            "go [((1 < n) && !door is open)] | free door is open");
  EXPECT_EQ(Meaning("go [ok() || ok ( )]"), "go [(ok() || ok())] | free ok()");
  EXPECT_EQ(Meaning("go [in(A) and Other.in(O)]"), "go [(self.in(A) && Other.in(O))]");
}

TEST(Guards, AFreeOneGetsAWarningThatSaysHowToBindIt) {
  EXPECT_EQ(WithLabel("go [isFull()]")->warnings,
            std::vector<std::string>{
                "sketch:9: warning: the guard 'isFull()' may be true or false (there is no "
                "function 'isFull'); to bind it, put \"isFull()\" = \"CONDITION\" under [bind] in "
                "a system file"});
}

TEST(Actions, HaveTheSpellingsOfSeveralTools) {
  for (const char* send : {"send ping to Other", "Other.ping()", "^Other.ping", "Other!ping",
                           "Other->GEN(ping)", "send(ping, Other)"}) {
    EXPECT_EQ(Meaning(absl::StrCat("go / ", send)), "go / send ping to Other") << send;
  }
  for (const char* broadcast : {"send ping", "broadcast(ping)", "^ping", "ping"}) {
    EXPECT_EQ(Meaning(absl::StrCat("go / ", broadcast)), "go / broadcast ping") << broadcast;
  }
  EXPECT_EQ(Meaning("go / n := 1, n--; n *= 2"), "go / n = 1; n = (n - 1); n = (n * 2)");
  EXPECT_EQ(Meaning("go / new Other(); move to bus"), "go / create Other; move self to bus");
  EXPECT_EQ(Meaning("go / if n then n = 0 else raise go endif"),
            Meaning("go / if (n) { n = 0; } else send go to self"));
}

TEST(Actions, ABackslashInQuotesEscapesAQuoteOrItself) {
  const std::pair<std::string, std::string> names[] = {{R"("say \"hi\"")", R"(say "hi")"},
                                                       {R"('it\'s')", "it's"},
                                                       {R"("a\\")", R"(a\)"},
                                                       {R"("a\b")", R"(a\b)"}};
  for (const auto& [quoted, name] : names) {
    const Design design = WithLabel("go / broadcast " + quoted).value();
    EXPECT_EQ(design.events.back().name, name);
  }
}

TEST(Actions, WhatCannotBeReadIsListedWithAllThatItSteers) {
  EXPECT_EQ(Meaning("go / beep(3); n = 1"), "go / n = 1 | ignored beep(3)");
  EXPECT_EQ(Meaning("go / if (hot()) beep(); send x"), "go | ignored if (hot()) beep(); send x");
  EXPECT_EQ(Meaning("go / while (n) beep(); send x"), "go | ignored while (n) beep(); send x");
}

TEST(Bindings, GiveMeaningToGuardsActionsAndTimes) {
  EXPECT_EQ(Meaning("go [is full] / fill()", "bind is full => n == 9\nbind fill() => n++"),
            "go [(n == 9)] / n = (n + 1)");
  EXPECT_EQ(Meaning("go [level() > 2]", "bind level() => n + 1"), "go [(2 < (n + 1))]");
  EXPECT_EQ(
      WithLabel("after(RETRY)", "bind RETRY => 250ms")->charts[1].transitions[0].triggers[0].time,
      std::chrono::milliseconds(250));
}

TEST(Bindings, MustBeUsedAndReadable) {
  EXPECT_EQ(Meaning("go [isFull()]", "bind isFul() => true"),
            "sketch:1: error: 'isFul()' is bound, but is in no guard, action or time; did you mean "
            "'isFull()'?");
  EXPECT_EQ(Meaning("go [isFull()]", "bind isFull() => n >"),
            "sketch:1: error: cannot read 'n >', the meaning of 'isFull()': it ends too soon");
}

TEST(Times, AreReadAsPeopleWriteThem) {
  using std::chrono::milliseconds;
  EXPECT_EQ(*ParseTime("1.5 Minutes", {}), milliseconds(90'000));
  EXPECT_EQ(*ParseTime("1h 30m", {}), milliseconds(5'400'000));
  EXPECT_EQ(*ParseTime("2.5", milliseconds(10)), milliseconds(25));
  for (const char* bad : {"", "5", "-1s", "5 fortnights", "s", "999999d", "1..2s"}) {
    EXPECT_FALSE(ParseTime(bad, {}).ok()) << bad;
  }
}

TEST(Times, OneThatCannotBeReadIsAnInput) {
  const Design design = *WithLabel("after(a while)");
  EXPECT_EQ(design.events.back().name, "after(a while)");
  EXPECT_TRUE(design.events.back().from_outside);
  EXPECT_EQ(design.warnings.size(), 1);
}

}  // namespace
}  // namespace lockstep::statechart
