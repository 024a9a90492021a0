#include "tester/run/simplify.h"

#include <algorithm>

#include "gtest/gtest.h"
#include "tester/run/inputs.h"
#include "vclock/base/random.h"

namespace lockstep::run {
namespace {

using online::Event;
using std::chrono::seconds;
using vclock::Duration;

enum { kPress, kRelease, kSet, kHeat };

const Declarations kActions = {{.channel = "press"},
                               {.channel = "release"},
                               {.channel = "set", .values = {"v"}},
                               {.channel = "heat", .bounds = {{.name = "t"}}}};

// Whether a program fails at this input, given those before it.
using Bug = std::function<bool(const Inputs& before, const Event& input)>;

std::optional<Inputs> RunWith(const Bug& bug, const Inputs& inputs) {
  Inputs given;
  for (const Event& input : inputs) {
    const bool fails = bug(given, input);
    given.push_back(input);
    if (fails) return given;
  }
  return std::nullopt;
}

Inputs Noise(uint64_t seed, int count) {
  vclock::Random random(seed);
  Inputs inputs;
  for (Duration time{}; std::ssize(inputs) < count;) {
    time += Duration(random.Below(9'000'000'000));
    Event input = {time, {static_cast<int>(random.Below(4))}};
    if (random.Below(2) == 0) input.order = online::Order::kInputFirst;
    if (input.action.declaration == kSet) input.action.values = {int64_t(random.Below(200)) - 100};
    const double heat = static_cast<double>(random.Below(10'000)) / 100;
    if (input.action.declaration == kHeat) input.action.signals = {{heat, heat}};
    inputs.push_back(input);
  }
  return inputs;
}

std::string Simplest(const Bug& bug, const Inputs& inputs) {
  int reruns = 0;
  const auto rerun = [&](const Inputs& list) {
    ++reruns;
    EXPECT_TRUE(std::ranges::is_sorted(list, {}, &Event::time));
    return RunWith(bug, list);
  };
  const Inputs simplest = Simplify(RunWith(bug, inputs).value(), seconds(1), {rerun});
  EXPECT_LT(reruns, 500);
  return InputsText(kActions, simplest);
}

void ExpectOnEverySeed(const Bug& bug, const std::string& simplest) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    EXPECT_EQ(Simplest(bug, Noise(seed, 3000)), simplest) << "seed " << seed;
  }
}

bool Is(const Event& input, int declaration) { return input.action.declaration == declaration; }

TEST(Simplify, FindsTheShortestRoundDelay) {
  ExpectOnEverySeed(
      [](const Inputs& before, const Event& input) {
        return Is(input, kRelease) && !before.empty() && Is(before.back(), kPress) &&
               input.time - before.back().time > std::chrono::milliseconds(6500);
      },
      "0s press; +7s release");
}

TEST(Simplify, KeepsInputsThatLieFarApart) {
  Inputs inputs = Noise(1, 500);
  std::erase_if(inputs, [](const Event& input) { return Is(input, kPress); });
  for (const int at : {3, 170, 333}) inputs[at].action = {kPress};
  const Bug third_press = [](const Inputs& before, const Event& input) {
    return Is(input, kPress) &&
           std::ranges::count_if(before, [](const Event& one) { return Is(one, kPress); }) == 2;
  };
  EXPECT_EQ(Simplest(third_press, inputs), "0s press; +0s press; +0s press");
}

TEST(Simplify, FindsTheValueNearestToZero) {
  ExpectOnEverySeed(
      [](const Inputs&, const Event& input) {
        return Is(input, kSet) && input.action.values[0] < -41;
      },
      "0s set(-42)");
  ExpectOnEverySeed(
      [](const Inputs&, const Event& input) {
        return Is(input, kHeat) && input.action.signals[0].low > 70 &&
               input.action.signals[0].low <= 71;
      },
      "0s heat(71)");
}

TEST(Simplify, LowersEqualValuesTogether) {
  ExpectOnEverySeed(
      [](const Inputs& before, const Event& input) {
        return Is(input, kSet) && input.action.values[0] > 0 &&
               std::ranges::count(before, input.action, &Event::action) > 0;
      },
      "0s set(1); +0s set(1)");
}

TEST(Simplify, KeepsTheNanosecondAndTheOrderThatMatter) {
  const Bug race = [](const Inputs& before, const Event& input) {
    return input.order == online::Order::kInputFirst && std::ranges::any_of(before, [&](auto& one) {
             return input.time - one.time == seconds(30) - Duration(1);
           });
  };
  const char* text = "1.234s press input-first; +7.77s set(5); +22.229999999s release input-first";
  EXPECT_EQ(Simplest(race, ParseInputs(kActions, text).value()),
            "0s press; +29.999999999s release input-first");
}

TEST(Simplify, KeepsOnlyTheLastDigitsIfOnlyTheyMatter) {
  ExpectOnEverySeed(
      [](const Inputs&, const Event& input) {
        return Is(input, kPress) && input.time.count() % 10 == 7;
      },
      "7ns press");
}

TEST(Simplify, GoesOnFromWhatWasReallyGiven) {
  const auto not_before_five = [](Inputs inputs) -> std::optional<Inputs> {
    if (inputs.empty()) return std::nullopt;
    inputs.resize(1);
    inputs[0].time = std::max<Duration>(inputs[0].time, seconds(5));
    return inputs;
  };
  const Inputs failing = ParseInputs(kActions, "77.7s press; +1s press").value();
  EXPECT_EQ(InputsText(kActions, Simplify(failing, seconds(1), {not_before_five})), "5s press");
}

TEST(Simplify, StopsWhenToldToWithAListThatFails) {
  const Bug many = [](const Inputs& before, const Event& input) {
    return Is(input, kSet) && before.size() >= 5 && input.time > seconds(100);
  };
  const Inputs failing = RunWith(many, Noise(2, 200)).value();
  for (int budget = 0; budget < 60; ++budget) {
    int reruns = 0;
    std::optional<Inputs> latest;
    Inputs kept = failing;
    const auto rerun = [&](const Inputs& list) {
      ++reruns;
      return latest = RunWith(many, list);
    };
    const Inputs best =
        Simplify(failing, seconds(1),
                 {rerun, [&] { kept = latest.value(); }, [&] { return reruns < budget; }});
    EXPECT_EQ(reruns, budget);
    EXPECT_EQ(InputsText(kActions, best), InputsText(kActions, kept));
    EXPECT_TRUE(RunWith(many, best));
  }
}

TEST(Inputs, ReadBackAsTheyWereWritten) {
  const Inputs inputs = Noise(3, 200);
  const Inputs typed = ParseInputs(kActions, InputsText(kActions, inputs)).value();
  const std::string path = SaveInputs(kActions, inputs).value();
  const Inputs saved = ReadInputs(kActions, path).value();
  std::remove(path.c_str());
  const auto same = [](const Event& a, const Event& b) {
    return a.time == b.time && a.action == b.action && a.order == b.order;
  };
  EXPECT_TRUE(std::ranges::equal(typed, inputs, same));
  EXPECT_TRUE(std::ranges::equal(saved, inputs, same));
  EXPECT_EQ(InputsText(kActions, ParseInputs(kActions, " 2s  press ;5s press;\n").value()),
            "2s press; +3s press");
  EXPECT_TRUE(ParseInputs(kActions, "none").value().empty());
  for (const char* wrong : {"press", "2 press", "2s prss", "2s press; 1s press", "input-first"}) {
    EXPECT_FALSE(ParseInputs(kActions, wrong).ok()) << wrong;
  }
}

}  // namespace
}  // namespace lockstep::run
