// `--races` finds each program's race, which a plain run hides, and never fails its corrected twin.
#include "tests/races/commands.h"

namespace lockstep::tests {
namespace {

constexpr int kSeeds = 200;

struct Racy {
  std::string name;
  std::string symptom = "race: ";  // On standard error.
};

void PrintTo(const Racy& program, std::ostream* stream) { *stream << program.name; }

class Race : public testing::TestWithParam<Racy> {
 protected:
  static Completed Run(const std::string& kind, const Words& flags = {}) {
    const Scratch folder;
    return Execute(InWorld({Program(GetParam().name), kind}, flags),
                   {.directory = folder.path(), .limit_seconds = 20});
  }

  static Words Races(int seed) { return {"--seed", std::to_string(seed), "--races"}; }
};

TEST_P(Race, HidesInAPlainRun) {
  EXPECT_TRUE(Printed(Run("racy"), ""));
  EXPECT_TRUE(Printed(Run("fixed"), ""));
}

TEST_P(Race, IsFoundByASeedThatFindsItAgain) {
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const Completed outcome = Run("racy", Races(seed));
    if (outcome.exit_code == 0) continue;
    ASSERT_TRUE(Mentions(outcome, 1, {GetParam().symptom})) << "seed " << seed;
    for (int again = 0; again < 3; ++again) {
      EXPECT_TRUE(Mentions(Run("racy", Races(seed)), 1, {GetParam().symptom})) << "seed " << seed;
    }
    return;
  }
  FAIL() << "all " << kSeeds << " seeds pass";
}

TEST_P(Race, IsNotFoundInTheTwin) {
  for (int seed = 1; seed <= kSeeds; ++seed) {
    ASSERT_TRUE(ExitedWith(Run("fixed", Races(seed)), 0)) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Race,
                         testing::Values(Racy{"closed_descriptor"}, Racy{"early_post"},
                                         Racy{"empty_then_pop"}, Racy{"file_counter"},
                                         Racy{"lock_file"}, Racy{"lock_order", "deadlock"},
                                         Racy{"lost_update"}, Racy{"lost_wakeup", "deadlock"},
                                         Racy{"missed_signal"}, Racy{"order_violation"},
                                         Racy{"rwlock_upgrade"}, Racy{"stamped_ticket"},
                                         Racy{"wait_without_loop"}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace lockstep::tests
