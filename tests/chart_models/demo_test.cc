// The interrupt controller, run from an install as a user would.
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

class Interrupts : public testing::Test {
 protected:
  Completed Run(const Words& arguments) const {
    return Execute(
        Words{prefix_.lockstep()} + arguments,
        {.directory = prefix_.Path("share/lockstep/demos/interrupts"), .limit_seconds = 200});
  }

  Installed prefix_;
};

TEST_F(Interrupts, TheDesignIsVerifiedAndTheProgramPasses) {
  EXPECT_TRUE(Says(Run({"demo", "interrupts"}), 0,
                   {"7 charts", "39 states", "82 transitions", "no deadlock",
                    "PASS: the program kept to the model", "39 of 39 states"}));
}

TEST_F(Interrupts, TheMisspeltEventIsPointedAt) {
  EXPECT_TRUE(Says(Run({"demo", "interrupts", "--fault", "misspelt"}), 1,
                   {"misspelt.uml:122", "'Interrupt_NoError_NoRse'",
                    "did you mean 'Interrupt_NoError_NoRes'", "ISRBuffer3"}));
}

TEST_F(Interrupts, EachFaultOfTheProgramFails) {
  for (const std::string fault : {"forgetful", "patient", "late-reminder", "sticky-error"}) {
    EXPECT_TRUE(Fails(Run({"demo", "interrupts", "--fault", fault, "--no-shrink"}),
                      {"Core.", "demo interrupts --fault " + fault}));
  }
}

// The default timing puts inputs on and beside every timeout.
TEST_F(Interrupts, TheProgramPassesAtTheEdgesOfItsTimers) {
  EXPECT_TRUE(Says(Run({"test", "interrupts.toml", "--guide", "uniform", "--for", "2s", "--runs",
                        LongForm() ? "200" : "3", "--json"}),
                   0, {R"("failed":0,)", R"("inconclusive":0,)"}));
}

TEST_F(Interrupts, ASuiteTakesEveryTransition) {
  const std::string suite = prefix_.Path("suite");
  ASSERT_TRUE(Says(Run({"generate", "interrupts.toml", "-o", suite, "--cover", "transitions"}), 0,
                   {"82 of 82 items"}));
  const Words test = {"test", "interrupts.toml", "--suite", suite};
  EXPECT_TRUE(Says(Run(test), 0, {"PASS: ", "82 of 82 transitions"}));
  EXPECT_TRUE(Fails(Run(test + Words{"--", "./controller", "--fault", "late-reminder"}), {}));
}

}  // namespace
}  // namespace lockstep::tests
