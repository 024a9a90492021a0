// The tracker and the whole tester against a naive judge, on seeded random models.
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tester/online/testing/oracle.h"
#include "tester/online/testing/recorded.h"
#include "tester/online/testing/subject.h"
#include "tester/online/testing/zones.h"

namespace lockstep::online {
namespace {

using oracle::Judge;
using oracle::kLabels;

constexpr Timing kTiming = {.unit = {oracle::kUnit}};
constexpr Duration kDuration(30);

// More with --test_env=RANDOM_MODELS=N.
int ModelCount() {
  const char* count = std::getenv("RANDOM_MODELS");
  return count == nullptr ? 120 : std::stoi(count);
}

Action AsAction(oracle::Label label) {
  if (label.channel == oracle::kP) return {label.channel, {label.value}};
  return {label.channel};
}

oracle::Label AsLabel(const Action& action) {
  return {static_cast<oracle::Channel>(action.declaration),
          action.values.empty() ? 0 : static_cast<int>(action.values[0])};
}

bool IsOutput(oracle::Label label) { return label.channel >= oracle::kO; }

struct RandomSubject : Subject {
  explicit RandomSubject(const oracle::Model& source)
      : Subject(oracle::AsXta(source), {In("a"), In("b"), Out("o"), Out("p", {"v"})}),
        partition{.environment = {false, false, true}} {
    partition.environment.resize(source.size());
  }

  Partition partition;
};

// Walks a random trace. At each instant it tries one event, which may be refused, and then silence.
void CompareOnATrace(const oracle::Model& model, Random& random, int& accepted) {
  const RandomSubject subject(model);
  ZoneTracker tracker(subject.interface, subject.partition, kTiming);
  Judge whole(model);
  Judge program(oracle::ProgramOf(model));
  Duration now{};
  for (int step = 0; step < 60 && !whole.overwhelmed(); ++step) {
    const oracle::Label label = random.Pick(kLabels);
    const bool allowed = whole.Take(label);
    ASSERT_EQ(tracker.Take(AsAction(label), now), allowed) << "step " << step;
    if (allowed) {
      ASSERT_TRUE(program.Take(label));
      ++accepted;
    } else if (IsOutput(label)) {
      ASSERT_EQ(tracker.ProgramAllows(AsAction(label), now), program.Allows(label)) << step;
    }
    for (uint64_t wait = random.Below(4); wait > 0; --wait) {
      const bool can_wait = whole.WaitOneNanosecond();
      ASSERT_EQ(tracker.deadline() != now, can_wait) << "step " << step;
      if (!can_wait) {
        ASSERT_EQ(tracker.deadline_owner() == DeadlineOwner::kEnvironment, program.CanWait())
            << step;
        break;
      }
      ASSERT_TRUE(program.WaitOneNanosecond());
      ASSERT_TRUE(tracker.Wait(++now));
    }
  }
  ASSERT_TRUE(tracker.status().ok()) << tracker.status();
}

TEST(RandomModels, TrackerAgreesWithTheJudge) {
  int accepted = 0;
  for (int seed = 0; seed < ModelCount() && !HasFailure(); ++seed) {
    Random random(seed);
    const oracle::Model model = oracle::RandomModel(random);
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << oracle::AsXta(model));
    CompareOnATrace(model, random, accepted);
  }
  EXPECT_GT(accepted, 10 * ModelCount());
}

// A program that does whatever a model allows, at random.
class Simulation final : public Adapter {
 public:
  Simulation(const oracle::Model& model, uint64_t seed) : judge_(model), random_(seed) {}

  Duration Now() const override { return now_; }

  Observation WaitUntil(Duration time) override {
    while (now_ < std::min(time, 2 * kDuration)) {
      if (Observation seen = Settle(); seen.kind != Observation::Kind::kQuiet) return seen;
      judge_.WaitOneNanosecond();
      ++now_;
      settled_ = false;
    }
    return {};
  }

  Observation Settle() override {
    if (judge_.overwhelmed()) return {Observation::Kind::kObstacle};
    if (settled_) return {};
    settled_ = !random_.OneIn(4) && judge_.CanWait();
    if (settled_) return {};
    std::vector<oracle::Label> outputs;
    std::ranges::copy_if(kLabels, std::back_inserter(outputs), [&](oracle::Label label) {
      return IsOutput(label) && judge_.Allows(label);
    });
    if (outputs.empty() && judge_.CanWait()) return Settle();
    if (outputs.empty() || ++outputs_ > 100) return {Observation::Kind::kObstacle};
    const oracle::Label output = random_.Pick(outputs);
    judge_.Take(output);
    return {Observation::Kind::kOutput, AsAction(output)};
  }

  absl::Status Send(Event& input) override {
    judge_.Take(AsLabel(input.action));
    settled_ = false;
    return ++inputs_ > 100 ? absl::UnavailableError("enough") : absl::OkStatus();
  }

 private:
  Judge judge_;
  Random random_;
  Duration now_{};
  bool settled_ = false;
  int inputs_ = 0;
  int outputs_ = 0;
};

// A judge for whom inputs that went first wait in a pipe, until any later point of their instant.
class PipedJudge {
 public:
  explicit PipedJudge(const oracle::Model& model) : by_inputs_read_({Judge(model)}) {}

  // The judge who has read them all, if the trace so far is allowed.
  std::optional<Judge>& current() { return by_inputs_read_.back(); }

  bool Take(const Event& event) {
    const oracle::Label label = AsLabel(event.action);
    if (IsOutput(label)) {
      for (std::optional<Judge>& judge : by_inputs_read_) judge = After(judge, label);
      for (size_t i = 0; i < pipe_.size(); ++i) ReadInput(i);
    } else {
      pipe_.push_back(label);
      by_inputs_read_.emplace_back();
      ReadInput(pipe_.size() - 1);
      if (event.order == Order::kProgramFirst) Drain();
    }
    return current().has_value();
  }

  bool WaitOneNanosecond() {
    Drain();
    return current() && current()->WaitOneNanosecond();
  }

 private:
  static std::optional<Judge> After(std::optional<Judge> judge, oracle::Label label) {
    return judge && judge->Take(label) ? judge : std::nullopt;
  }

  void ReadInput(size_t index) {
    std::optional<Judge>& next = by_inputs_read_[index + 1];
    std::optional<Judge> read = After(by_inputs_read_[index], pipe_[index]);
    if (read && next) read->Merge(*next);
    if (read) next = read;
  }

  void Drain() {
    by_inputs_read_.erase(by_inputs_read_.begin(), by_inputs_read_.end() - 1);
    pipe_.clear();
  }

  std::vector<oracle::Label> pipe_;
  std::vector<std::optional<Judge>> by_inputs_read_;
};

// Whether the program's model allows the trace, and then silence up to `end` and, if `beyond`, past
// it; nothing if the judge cannot tell. Every input must be one that the tester may give.
std::optional<bool> Conforms(const oracle::Model& model, const std::vector<Event>& trace,
                             Duration end, bool beyond) {
  PipedJudge whole(model);
  PipedJudge program(oracle::ProgramOf(model));
  auto event = trace.begin();
  for (Duration now{}; !whole.current()->overwhelmed(); ++now) {
    for (; event != trace.end() && event->time == now; ++event) {
      const oracle::Label label = AsLabel(event->action);
      EXPECT_TRUE(IsOutput(label) ||
                  (whole.current()->Allows(label) && !program.current()->MayRefuse(label)))
          << "input at " << now.count();
      if (!program.Take(*event)) return false;
      if (!whole.Take(*event)) return true;
    }
    if (now == end) return !beyond || program.WaitOneNanosecond();
    if (!program.WaitOneNanosecond()) return false;
    EXPECT_TRUE(whole.WaitOneNanosecond()) << "the tester missed its own deadline";
  }
  return std::nullopt;
}

// A passive tester comes to the same end on the trace, unless the run was cut short.
void CheckThatItReplays(const RandomSubject& subject, const std::vector<Event>& trace,
                        const Result& result) {
  if (result.cause == Cause::kObstacle || result.inputs == 0) return;
  Recorded recording(subject.interface, trace);
  const Result again = TestWithZones(subject.interface, subject.partition,
                                     {.timing = kTiming, .duration = kDuration, .passive = true},
                                     recording, [](const Event&) {})
                           .value();
  EXPECT_EQ(again.cause, result.cause) << again.reason << "\n" << result.reason;
  EXPECT_EQ(again.time, result.time);
}

Verdict TestAndCheck(const oracle::Model& model, const oracle::Model& program, uint64_t seed) {
  const RandomSubject subject(model);
  Simulation simulation(oracle::ProgramOf(program), seed);
  std::vector<Event> trace;
  Settings settings = {kTiming, kDuration, seed};
  if (seed % 2 == 1) settings.pace.kind = static_cast<Pace::Kind>(seed / 2 % 4);
  const Result result = TestWithZones(subject.interface, subject.partition, settings, simulation,
                                      [&](const Event& event) { trace.push_back(event); })
                            .value();
  CheckThatItReplays(subject, trace, result);
  const bool fails = result.verdict == Verdict::kFail;
  const std::optional<bool> conforms = Conforms(model, trace, result.time, fails);
  const bool raced = absl::StrContains(result.reason, "perhaps before it read");
  EXPECT_TRUE(raced || conforms != fails) << result.reason;
  return conforms || fails ? result.verdict : Verdict::kInconclusive;
}

TEST(RandomModels, NoFalseFailAndNoFalsePass) {
  std::map<Verdict, int> of_correct;
  std::map<Verdict, int> of_mutants;
  for (int seed = 0; seed < ModelCount() && !HasFailure(); ++seed) {
    Random random(seed);
    const oracle::Model model = oracle::RandomModel(random);
    SCOPED_TRACE(testing::Message() << "seed " << seed << "\n" << oracle::AsXta(model));
    ++of_correct[TestAndCheck(model, model, seed)];
    ++of_mutants[TestAndCheck(model, oracle::Mutant(model, random), seed)];
    EXPECT_EQ(of_correct[Verdict::kFail], 0);
  }
  EXPECT_GT(of_correct[Verdict::kPass], ModelCount() / 5);
  EXPECT_GT(of_mutants[Verdict::kFail], ModelCount() / 5);
}

TEST(RandomModels, AScriptRepeatsItsRun) {
  size_t inputs = 0;
  for (int seed = 0; seed < ModelCount() && !HasFailure(); ++seed) {
    Random random(seed);
    const oracle::Model model = oracle::RandomModel(random);
    const RandomSubject subject(model);
    Settings settings = {kTiming, kDuration, static_cast<uint64_t>(seed)};
    const auto run = [&] {
      Simulation simulation(oracle::ProgramOf(model), seed);
      std::vector<Event> given;
      std::string trace;
      const auto note = [&](const Event& event) {
        if (subject.interface.IsInput(event.action)) given.push_back(event);
        absl::StrAppend(&trace, event.time.count(), subject.interface.Label(event.action), " ");
      };
      EXPECT_TRUE(
          TestWithZones(subject.interface, subject.partition, settings, simulation, note).ok());
      inputs += given.size();
      settings.script = given;
      return trace;
    };
    const std::string first = run();
    EXPECT_TRUE(absl::StartsWith(run(), first)) << "seed " << seed;
  }
  EXPECT_GT(inputs, 10U * ModelCount());
}

}  // namespace
}  // namespace lockstep::online
