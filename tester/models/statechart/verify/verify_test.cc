// What needs no SPIN. tests/verify has the rest.
#include "tester/models/statechart/verify/verify.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tester/models/statechart/testing/lamps.h"
#include "tester/models/statechart/verify/trail.h"

namespace lockstep::statechart::verify {
namespace {

using testing::HasSubstr;

std::string PromelaOf(const std::string& formula) {
  const absl::StatusOr<SpinInput> input = Translate(Lamps(), {.ltl = {formula}});
  if (!input.ok()) return std::string(input.status().message());
  const std::string& text = input->promela.text;
  return text.substr(0, text.rfind("/* ltl"));
}

TEST(Formulas, GroupAsDocumented) {
  for (const auto& [text, grouped] : std::vector<std::pair<std::string, std::string>>{
           {"F U U", "(panel.F) until (Panel.U)"},
           {"G not F", "[] (!F)"},
           {"always F implies eventually U", "([] F) -> (<> U)"},
           {"F || <> U && left.Lit U right.Lit", "F or ((<> U) and (left.Lit U right.Lit))"},
           {"F -> <> U -> F", "F -> ((<> U) -> F)"},
           {"[] (left.uses >= -1 -> total)", "[] (!(left.uses < -1) -> total != 0)"},
           {"<> left.\"Lit\"", "<> 'left.Lit'"}}) {
    EXPECT_THAT(PromelaOf(text), HasSubstr("ltl ltl_1")) << text;
    EXPECT_EQ(PromelaOf(text), PromelaOf(grouped)) << text;
  }
}

TEST(Formulas, AreRefusedWithTheCause) {
  std::string doubling = "<> F";
  for (int i = 0; i < 30; ++i) doubling += " <-> <> F";
  for (const auto& [text, why] : std::vector<std::pair<std::string, std::string>>{
           {"", "expected a state or a variable at the end"},
           {"[] Lit", "could be 'left.Lit' or 'right.Lit'"},
           {"[] Lamp.uses < 2", "could be 'left.uses' or 'right.uses'"},
           {"<> left.Drak", "did you mean 'left.Dark'?"},
           {"[] totl < 2", "did you mean 'total'?"},
           {"F U", "expected a state or a variable"},
           {"F; U", "expected an operator at '; U'"},
           {"<> \"F", "a quote is not closed"},
           {"X F", "no operator for the next step"},
           {std::string(100'000, '('), "nested more than 64 deep"},
           {doubling, "more than 64 temporal parts"}}) {
    EXPECT_THAT(PromelaOf(text), HasSubstr(why));
  }
  EXPECT_THAT(std::string(Translate(Lamps(), {.reach = {"<> U"}}).status().message()),
              HasSubstr("needs --ltl"));
}

TEST(Trails, MustFitTheProgram) {
  const ClosedProgram closed = CloseProgram(Lamps(), {}).value();
  EXPECT_FALSE(Replay(closed.program, "step 1\n").ok());
  EXPECT_FALSE(Replay(closed.program,
                      absl::StrCat("step 0\n", kStartOfCycle, "\nstep 1\nenters_something\n"))
                   .ok());
}

}  // namespace
}  // namespace lockstep::statechart::verify
