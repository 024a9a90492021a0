#include "tester/report/verify.h"

#include <string>

#include "gtest/gtest.h"
#include "tester/models/statechart/testing/lamps.h"
#include "tester/models/statechart/verify/spin.h"
#include "tester/models/statechart/verify/trace.h"

namespace lockstep::statechart::verify {
namespace {

// What SPIN would print for the start and then `presses` inputs.
std::string Presses(int presses) {
  std::string printed;
  for (int i = 0; i < presses; ++i) printed += "step 1\nenters_something\n";
  return printed;
}

TEST(SequenceChart, IsCutToWhatBreaksTheClaim) {
  const Design& design = Lamps();
  const ClosedProgram closed = CloseProgram(design, {.ltl = {"<> [] left.Lit"}}).value();
  const Trail trail =
      Replay(closed.program, "step 0\n" + Presses(9) + kStartOfCycle + "\n" + Presses(6)).value();
  const Trace trace =
      TraceOf(design, closed.program, Shorten(closed.program, closed.claims.back(), trail));
  EXPECT_EQ(report::Details(design, {.trace = trace}), R"((outside)  left  right  panel
    |       *      |      |    starts in Dark
    |       |      *      |    starts in Dark
    |       |      |      *    starts in F
    +------>*      |      |    press: Dark -> Lit
    +------------->*      |    press: Dark -> Lit
    +-------------------->*    press: F -> U
    |       |      |      |    -- for ever from here:
    +------>*      |      |    press: Lit -> Dark
    +------------->*      |    press: Lit -> Dark
    +------>*      |      |    press: Dark -> Lit
    +------------->*      |    press: Dark -> Lit
)");
}

}  // namespace
}  // namespace lockstep::statechart::verify
