// SpaceEx models and the tanks demo, run from an install as a user would.
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/manual.h"
#include "tests/tester/project.h"

namespace lockstep::tests {
namespace {

class Tanks : public testing::Test {
 protected:
  Completed Run(const Words& arguments) const {
    return Execute(Words{prefix_.lockstep()} + arguments, {.directory = prefix_.Path(kFolder)});
  }

  std::string Read(const std::string& name) const { return ReadFile(prefix_.Path(kFolder + name)); }
  void Write(const std::string& name, const std::string& text) const {
    prefix_.Write(kFolder + name, text);
  }

  // Writes edited.EXTENSION.
  void Edit(const std::string& extension, const std::string& from, const std::string& to) const {
    Write("edited." + extension, absl::StrReplaceAll(Read("tanks." + extension), {{from, to}}));
  }

 private:
  static constexpr const char* kFolder = "share/lockstep/demos/tanks/";

  Installed prefix_;
};

TEST_F(Tanks, PassesAnHourWhoseLevelsKeepToTheRates) {
  ASSERT_TRUE(Says(Run({"demo", "tanks", "--log", "log", "--json"}), 0,
                   {R"("inputs":3599,)", R"("method":"polyhedra","approximate":false)"}));
  std::array<double, 2> last = {};
  int filled = -1;
  int steps = 0;
  for (const std::string& line : Lines(Read("log"))) {
    if (line.ends_with("output fill_left")) filled = 0;
    if (line.ends_with("output fill_right")) filled = 1;
    if (line.ends_with("output stop")) filled = -1;
    std::array<double, 2> now = {};
    if (std::sscanf(line.c_str(), "%*f input levels(%lf,%lf)", now.data(), &now[1]) != 2) continue;
    for (int tank = 0; tank < 2 && steps > 0; ++tank) {
      ASSERT_NEAR(now[tank] - last[tank], tank == filled ? 3.3 : -1.7,
                  (tank == filled ? 0.7 : 0.5) + 1e-9)
          << line;
    }
    last = now;
    ++steps;
  }
  EXPECT_EQ(steps, 3599);
}

TEST_F(Tanks, PassesOnOtherSeedsAndCoversTheModel) {
  EXPECT_TRUE(Says(Run({"demo", "tanks", "--runs", "6", "--for", "10m", "--json"}), 0,
                   {R"("passed":6,)", R"("never_taken":[])"}));
}

TEST_F(Tanks, EachFaultFailsAndItsLogFailsAlike) {
  for (const auto& [fault, reason] : {std::pair("late-switch", "that the model forbids: "),
                                      std::pair("slow-pump", "the program gave meter(")}) {
    for (const std::string seed : {"1", "2", "3"}) {
      const Completed run = Run({"test", "tanks.toml", "--seed", seed, "--no-shrink", "--log",
                                 "log", "--", "./pump", "--fault", fault});
      ASSERT_TRUE(Fails(run, {reason}));
      EXPECT_TRUE(Fails(Run({"replay", "tanks.toml", "log"}), {Lines(run.out).front()}));
    }
  }
}

TEST_F(Tanks, ASmallToleranceChangesNoVerdict) {
  Edit("toml", R"(unit = "1s")", "unit = '1s'\ntolerance = '20ms'");
  EXPECT_TRUE(Passes(Run({"test", "edited.toml", "--for", "2m"})));
  for (const std::string fault : {"late-switch", "slow-pump"}) {
    const Completed run = Run(
        {"test", "edited.toml", "--no-shrink", "--log", "log", "--", "./pump", "--fault", fault});
    ASSERT_TRUE(Fails(run, {}));
    EXPECT_TRUE(Fails(Run({"replay", "edited.toml", "log"}), {Lines(run.out).front()}));
  }
}

TEST_F(Tanks, AnOutputInALogFromARealPlantHasItsError) {
  std::string log;
  for (int second = 1; second < 10; ++second) {
    absl::StrAppend(&log, second, " input levels(", 70 - (2 * second), ",", 70 - (2 * second),
                    ")\n");
  }
  Write("near.log", log + "9.95 output meter(1)\n");
  EXPECT_TRUE(Passes(Run({"replay", "tanks.toml", "near.log"})));
  Write("far.log", log + "9.95 output meter(1.5)\n");
  EXPECT_TRUE(Fails(Run({"replay", "tanks.toml", "far.log"}), {"meter(0.5..2.5)"}));
}

TEST_F(Tanks, DigitsBeyondTheFifteenthAreRoundedOutward) {
  Write("long.cfg",
        absl::StrReplaceAll(Read("tanks.cfg"), {{"pumped == 0", "pumped == 1700000000.123456"}}));
  Write("long.toml",
        "model = 'tanks.xml'\nconfig = 'long.cfg'\nunit = '1s'\nduration = '1ms'\n"
        "output = [{ channel = 'at', reals = ['pumped'] }]\n");
  const auto print = [&](const std::string& number) {
    return Run(
        {"test", "long.toml", "--no-shrink", "--", "sh", "-c", "echo at " + number + "; sleep 9"});
  };
  EXPECT_TRUE(Passes(print("1700000000.123456")));
  EXPECT_TRUE(Fails(print("1700000000.123466"), {"at(1700000000.12346..1700000000.12347)"}));
}

TEST_F(Tanks, AFailureIsShrunkAndReported) {
  EXPECT_TRUE(Fails(Run({"demo", "tanks", "--fault", "slow-pump", "--report", "page.html",
                         "--junit", "junit.xml"}),
                    {"Shrunk to ", "A rerun repeated the shrunk run exactly."}));
  EXPECT_TRUE(Contains(Read("junit.xml"), "<failure"));
  EXPECT_TRUE(Contains(Read("page.html"), R"("signals":["left","right"])"));
  EXPECT_TRUE(Contains(Read("page.html"), "[[47.8,78.8],[47.8,78.8]]"));  // The first envelopes.
  EXPECT_TRUE(Contains(Read("page.html"), R"("variable":"left","permitted":[30.0,100.0])"));
}

TEST_F(Tanks, AWeakerPumpInTheModelCannotKeepUp) {
  Edit("xml", ">2.2<", ">3.5<");
  Write("edited.toml", "config = 'tanks.cfg'\n" +
                           absl::StrReplaceAll(Read("tanks.toml"), {{"tanks.xml", "edited.xml"}}));
  EXPECT_TRUE(Fails(Run({"test", "edited.toml", "--no-shrink"}), {"forbids: ", " < 30"}));
}

TEST_F(Tanks, RunsOnTheHostClock) {
  Edit("toml", R"(unit = "1s")", "unit = '1s'\ntolerance = '400ms'");
  EXPECT_TRUE(
      Says(Run({"test", "edited.toml", "--clock", "host", "--for", "2500ms"}), 0, {"2 inputs"}));
}

TEST_F(Tanks, ALogFromARealPlantMayBeRounded) {
  const std::string log = "lockstep-log 1\n1 input levels(60,60) program-first\n";
  Write("rounded.log", log + "2 input levels(57.79,58.81) program-first\n");
  EXPECT_TRUE(Passes(Run({"replay", "tanks.toml", "rounded.log"})));
  Write("wild.log", log + "2 input levels(57.78,58.81) program-first\n");
  EXPECT_TRUE(IsInconclusive(Run({"replay", "tanks.toml", "wild.log"}), {"levels(57.78,58.81)"}));
}

TEST_F(Tanks, WhatNeedsTimedAutomataSaysSo) {
  Write("empty.log", "lockstep-log 1\n");
  for (const Words& command :
       {Words{"generate", "tanks.toml", "--cover", "edges", "-o", "suite"},
        Words{"learn", "tanks.toml", "empty.log"}, Words{"test", "tanks.toml", "--guide", "edges"},
        Words{"test", "tanks.toml", "--suite", "suite"}, Words{"check", "tanks.xml"}}) {
    EXPECT_TRUE(IsRefused(Run(command), {"tanks.xml", "SpaceEx model"})) << command[0];
  }
}

TEST_F(Tanks, MistakesInTheSpecAreNamed) {
  const auto test = [&](const std::string& from, const std::string& to) {
    Edit("toml", from, to);
    return Run({"test", "edited.toml"});
  };
  EXPECT_TRUE(IsRefused(test("\"right\"]", "\"rigth\"]"), {"no variable 'rigth'", "'right'?"}));
  EXPECT_TRUE(IsRefused(test("\"stop\"", "\"stopp\""), {"no label 'stopp'", "'stop'?"}));
  EXPECT_TRUE(IsRefused(test("\"sensor\"", "\"censor\""), {"no instance 'censor'"}));
  EXPECT_TRUE(IsRefused(test("reals = [\"", "values = [\""), {"no integers"}));
  EXPECT_TRUE(IsRefused(test("unit =", "config = 'gone.cfg'\nunit ="), {"gone.cfg"}));
  EXPECT_TRUE(IsRefused(Run({"test", "tanks.toml", "--log", "tanks.cfg"}), {"overwrite"}));
}

TEST(WidenedStates, NeverMakeAPass) {
  const Scratch folder;
  folder.Write("even.xml", R"(<sspaceex><component id="even"><param name="n" type="real"/>
    <location id="1" name="counting"><flow>n' == 0</flow></location>
    <transition source="1" target="1"><assignment>n := n + 2</assignment></transition>
    </component></sspaceex>)");
  folder.Write("even.cfg", "system = even\ninitially = n == 0\n");
  folder.Write("even.toml",
               "model = 'even.xml'\nunit = '1s'\nduration = '2s'\n"
               "output = [{ channel = 'at', reals = ['n'] }]\n");
  const auto run = [&](const Words& words) {
    return Lockstep(words, {.directory = folder.path()});
  };
  const auto print = [&](const std::string& number) {
    return run(Words{"test", "even.toml", "--log", "log"} +
               Shell("echo at " + number + "; sleep 9"));
  };
  EXPECT_TRUE(Passes(print("6")));
  EXPECT_TRUE(IsInconclusive(print("1001"), {"more states than the model has"}));
  EXPECT_TRUE(
      IsInconclusive(run({"replay", "even.toml", "log"}), {"more states than the model has"}));
  folder.Write("log", "1 output at(1001)\n");
  EXPECT_TRUE(
      IsInconclusive(run({"replay", "even.toml", "log"}), {"more states than the model has"}));
}

TEST(SpaceExManual, WorksAsShown) {
  EXPECT_TRUE(WorksAsShown(ReadFile(DataPath("docs/hybrid.md")), Scratch()));
}

TEST(SpaceExSamples, AreRefusedForTheirFlowsAndTheirOtherComponentsLoad) {
  if (SharedFolder().empty()) GTEST_SKIP() << "LOCKSTEP_SHARED does not name the sample models";
  const auto check = [](const std::string& name, const Words& flags = {}) {
    return Lockstep(Words{"check", SharedFolder() + "/spaceex/" + name + ".xml", "--no-queries"} +
                    flags);
  };
  for (const auto& [name, reason] :
       {std::pair("cruise_control", "Brake1 in Plant_1 is affine: the term 'v' == -t-1.2'"),
        std::pair("gearbox_mesh", "out in mesh is affine: the term 'Sy'==Vy'"),
        std::pair("linear_switching", "q1 in switch is affine: the term 'x1' == -0.8047*x1"),
        std::pair("platoon", "communication in platoon is affine: the term 'e1'==v1'"),
        std::pair("vanderpol", "always in vanderpol is non-linear: the term 'x^2'")}) {
    const Completed outcome = check(name);
    EXPECT_TRUE(ExitedWith(outcome, 2));
    EXPECT_TRUE(Contains(outcome.err, reason));
    EXPECT_TRUE(Contains(outcome.err, "FMU"));
  }
  const Scratch scratch;
  for (const auto& [name, component] :
       {std::pair("cruise_control", "Ctrl"), std::pair("cruise_control", "Spec"),
        std::pair("platoon", "clock"), std::pair("platoon", "down_patt"),
        std::pair("gearbox_mesh", "time")}) {
    const std::string config = scratch.Write("part.cfg", std::string("system = ") + component);
    EXPECT_TRUE(Says(check(name, {"--config", config}), 0, {"1 instance"})) << component;
  }
}

}  // namespace
}  // namespace lockstep::tests
