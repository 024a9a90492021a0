#include "tester/report/verify.h"

#include <string>

#include "gtest/gtest.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/testing/sketch.h"
#include "tester/models/statechart/verify/trace.h"
#include "tester/models/statechart/verify/verify.h"

namespace lockstep::statechart::verify {
namespace {

// What SPIN would print for the start and then `presses` inputs.
std::string Presses(int presses) {
  std::string printed;
  for (int i = 0; i < presses; ++i) printed += "step 1\nenters_something\n";
  return printed;
}

TEST(SequenceChart, IsCutToWhatBreaksTheClaim) {
  const Design design = Sketch(R"(
object left Lamp
object right Lamp
object panel Panel
inputs press
var total 0 3
chart Lamp
  var uses 0 3
  state Dark
  state Lit
  Dark -> Lit : press
  Lit -> Dark : press
chart Panel
  state F
  state U
  F -> U : press
)")
                            .value();
  const Model model = BuildModel(design, {.ltl = {"<> [] left.Lit"}}).value();
  const Trail trail =
      Replay(model.program, "step 0\n" + Presses(9) + kStartOfCycle + "\n" + Presses(6)).value();
  const Trace trace =
      TraceOf(design, model.program, Shorten(model.program, model.claims.back(), trail));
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
