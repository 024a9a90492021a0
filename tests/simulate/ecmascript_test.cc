// Node.js says what random expressions come to. A chart must agree, or not run on.
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

// Each "@" is an operand.
std::string RandomExpression(std::mt19937& random, int depth) {
  static const Words kLeaves = {"0", "1", "3", "true", "false", "zero", "one", "low", "yes", "no"};
  static const Words kForms = {"@ === @",
                               "@ !== @",
                               "(@ === @)",
                               "(@ !== @)",
                               "@ == @",
                               "(@ != @)",
                               "(@ < @)",
                               "(@ >= @)",
                               "@ && @",
                               "@ || @",
                               "(@ && @)",
                               "(@ || @)",
                               "(@ ? @ : @)",
                               "!@",
                               "(+ @)",
                               "(- @)",
                               "@ + @",
                               "@ - @",
                               "@ * @",
                               "(@ % 2)",
                               "Math.abs(@)",
                               "Math.min(@, @)",
                               "Math.max(@, @)",
                               "Math.pow(@, 1)",
                               "Math.floor(@ / 2)",
                               "Math.trunc(@ / low)",
                               "(@ / 2)",
                               "(@ & @)"};
  if (depth == 0) return kLeaves[random() % kLeaves.size()];
  std::string text;
  for (const char letter : kForms[random() % kForms.size()]) {
    text += letter == '@' ? RandomExpression(random, static_cast<int>(random() % depth))
                          : std::string(1, letter);
  }
  return text;
}

constexpr char kChart[] = R"(<scxml xmlns="http://www.w3.org/2005/07/scxml"><datamodel>
    <data id="zero" expr="0"/><data id="one" expr="1"/><data id="low" expr="-7"/>
    <data id="yes" expr="true"/><data id="no" expr="zero > one"/><data id="result" expr="0"/>
  </datamodel>
  <state id="asking"><onexit><assign location="result" expr="%1$s"/></onexit>
    <transition cond="%1$s" target="truthy"/><transition target="falsy"/></state>
  <state id="truthy"/><state id="falsy"/></scxml>)";

TEST(Ecmascript, ExpressionsHaveTheValuesThatNodeGivesOrAreRefused) {
  std::mt19937 random(1);
  Words expressions(LongForm() ? 20'000 : 300);
  std::string script = "const zero = 0, one = 1, low = -7, yes = true, no = false; let r;\n";
  for (std::string& expression : expressions) {
    expression = RandomExpression(random, 3);
    absl::StrAppend(&script, "r = ", expression,
                    "; console.log(`state: ${r ? 'truthy' : 'falsy'}; zero=0 one=1 low=-7 yes=1 "
                    "no=0 result=${+r}`);\n");
  }
  const Scratch folder;
  const Words expected = Lines(Execute({"node", folder.Write("all.js", script)}).out);
  ASSERT_EQ(expected.size(), expressions.size());
  size_t refused = 0;
  for (size_t i = 0; i < expressions.size(); ++i) {
    const std::string escaped =
        absl::StrReplaceAll(expressions[i], {{"&", "&amp;"}, {"<", "&lt;"}});
    const Completed outcome =
        Lockstep({"simulate", folder.Write("c.scxml", absl::StrFormat(kChart, escaped))}, {});
    if (ExitedWith(outcome, 2) && Contains(outcome.err, "c.scxml:")) {
      ++refused;
    } else {
      EXPECT_TRUE(Contains(outcome.out, expected[i] + "\n")) << expressions[i];
    }
  }
  EXPECT_LT(refused, expressions.size() / 3);
}

}  // namespace
}  // namespace lockstep::tests
