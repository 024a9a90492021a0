// The cooling controller and Debian's servers, run from an install as a user would.

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/support/confined.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

Completed Demo(const Words& arguments, Options options = {}) {
  static const Installed kPrefix;  // One serves all tests. Any user can read it.
  options.directory = "/";
  options.limit_seconds = LongForm() ? 3600 : 240;
  return Execute(Words{kPrefix.lockstep(), "demo"} + arguments, options);
}

testing::AssertionResult SaysWithoutWarning(const Completed& outcome, int exit_code,
                                            const Words& parts) {
  if (!outcome.err.empty()) return testing::AssertionFailure() << outcome;
  return Says(outcome, exit_code, parts);
}

std::string Runs(int usually) { return std::to_string(LongForm() ? 100 : usually); }

// A model with an edge that no run takes would promise more than is tested.
void ExpectPassesWithFullCoverage(const Words& arguments) {
  EXPECT_TRUE(SaysWithoutWarning(Demo(arguments + Words{"--json"}), 0,
                                 {R"("verdict":"pass")", R"("never_taken":[])"}));
}

// The times of the events in a log whose actions start like this.
std::vector<double> TimesOf(const std::string& action, const std::string& log) {
  std::vector<double> times;
  for (const std::string& line : Lines(log)) {
    const Words words = absl::StrSplit(line, ' ');
    if (words.size() < 3 || !absl::StartsWith(words[2], action)) continue;
    times.push_back(std::stod(words[0]));
  }
  return times;
}

std::string LogOf(const Words& arguments, int exit_code = 0) {
  const Scratch folder;
  EXPECT_TRUE(ExitedWith(Demo(arguments + Words{"--log", folder.Path("log")}), exit_code));
  return ReadFile(folder.Path("log"));
}

TEST(Cooler, PassesAWeekOfAlarmsAndDefrosts) {
  const std::string log = LogOf({"cooler"});
  EXPECT_EQ(TimesOf("display", log).size(), 7U * 24 * 60);
  EXPECT_EQ(TimesOf("defrost(0)", log).size(), 27U);
  EXPECT_GT(TimesOf("high_alarm(1)", log).size(), 20U);
  EXPECT_GT(TimesOf("low_alarm(1)", log).size(), 20U);
}

TEST(Cooler, PassesOnOtherSeeds) {
  ExpectPassesWithFullCoverage(
      {"cooler", "--seed", "2", "--runs", Runs(4), "--for", LongForm() ? "168h" : "25h"});
}

TEST(Cooler, OneFaultShowsOnlyAfterADefrost) {
  const Words faulty = {"cooler", "--fault", "hasty-alarm", "--no-shrink"};
  EXPECT_TRUE(
      SaysWithoutWarning(Demo(faulty + Words{"--for", "6h20m", "--runs", Runs(6)}), 0, {"PASS"}));

  const std::string log = LogOf(faulty, 1);
  const std::vector<double> defrosts = TimesOf("defrost(0)", log);
  ASSERT_FALSE(defrosts.empty());
  const double hour_of_recovery_and_delay = 70 * 60;
  EXPECT_LE(TimesOf("fail", log).at(0) - defrosts.back(), hour_of_recovery_and_delay);
}

TEST(Redis, PassesWithEightJobs) {
  ExpectPassesWithFullCoverage({"redis", "--runs", Runs(8), "--jobs", "8"});
}

TEST(Mqtt, PassesInParallel) {
  ExpectPassesWithFullCoverage({"mqtt", "--runs", Runs(4), "--jobs", "4"});
}

TEST(Coap, PassesInParallel) {
  ExpectPassesWithFullCoverage({"coap", "--runs", Runs(8), "--jobs", "4"});
}

TEST(Coap, TheSameSeedRepeatsTheRandomBackOff) {
  const std::string log = LogOf({"coap", "--seed", "7"});
  EXPECT_EQ(LogOf({"coap", "--seed", "7"}), log);

  // No input comes between the copies of the last request, so only the client decides their times.
  std::set<long> first_timeouts;
  for (const std::string& run : {log, LogOf({"coap", "--seed", "8"}), LogOf({"coap"})}) {
    const std::vector<double> copies = TimesOf("request(20)", run);
    ASSERT_EQ(copies.size(), 5U);
    first_timeouts.insert(std::lround((copies[1] - copies[0]) * 100));
  }
  EXPECT_GT(first_timeouts.size(), 1U);
}

class EachCase : public testing::TestWithParam<const char*> {};

TEST_P(EachCase, PassesAsAnOrdinaryUser) {
  const Options user = {.environment = {"PATH=/usr/bin:/bin", "TMPDIR=/tmp"},
                        .before_exec = BecomeOrdinaryUser};
  EXPECT_TRUE(SaysWithoutWarning(Demo({GetParam(), "--for", "3m"}, user), 0, {"PASS"}));
}

TEST_P(EachCase, ShowsItsEventsAtASetSpeed) {
  EXPECT_TRUE(SaysWithoutWarning(Demo({GetParam(), "--for", "2m", "--speed", "1000"}), 0,
                                 {"To watch", "  output  ", "PASS"}));
}

INSTANTIATE_TEST_SUITE_P(, EachCase, testing::Values("cooler", "redis", "mqtt", "coap"),
                         [](const auto& test) { return test.param; });

struct Fault {
  const char* demo;
  const char* name;
  const char* symptom;  // With the first seed.
};

class EachFault : public testing::TestWithParam<Fault> {};

TEST_P(EachFault, FailsOnEverySeed) {
  const auto [demo, name, symptom] = GetParam();
  const std::string runs = Runs(2);
  EXPECT_TRUE(
      SaysWithoutWarning(Demo({demo, "--fault", name, "--runs", runs, "--no-shrink"}), 1,
                         {absl::StrCat("FAIL: ", runs, " of ", runs, " runs failed"), symptom}));
}

INSTANTIATE_TEST_SUITE_P(
    , EachFault,
    testing::Values(
        Fault{"cooler", "sluggish", "display"}, Fault{"cooler", "wide-band", "requires an output"},
        Fault{"cooler", "short-rest", "compressor(1), which is 1.2s too early"},
        Fault{"cooler", "late-alarm", "low_alarm(1)"},
        Fault{"cooler", "stubborn-fan", "defrost(1)"}, Fault{"cooler", "hasty-alarm", "_alarm(1)"},
        Fault{"redis", "exact-expiry", "found"}, Fault{"redis", "long-second", "too early"},
        Fault{"redis", "fast-tick", "requires an output"},
        Fault{"redis", "sleepy", "requires an output"}, Fault{"mqtt", "one-period", "closed came"},
        Fault{"mqtt", "two-periods", "too early"}, Fault{"mqtt", "punctual", "closed came"},
        Fault{"coap", "short-timeout", "requires an output"},
        Fault{"coap", "tripling", "too early"}, Fault{"coap", "five-repeats", "gave exit"}),
    [](const auto& test) {
      std::string name = absl::StrCat(test.param.demo, "_", test.param.name);
      std::ranges::replace(name, '-', '_');
      return name;
    });

}  // namespace
}  // namespace lockstep::tests
