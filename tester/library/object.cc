// TestObject(): a discrete-event simulation is the adapter.
#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "tester/adapter/system.h"
#include "tester/library/session.h"

namespace lockstep {
namespace {

using online::Observation;
using vclock::Duration;
using Kind = Observation::Kind;

constexpr int kMaxTimersAtOneInstant = 1'000'000;

// Such as "appr[2]". An index that is a value is left out.
std::string ChannelOf(const online::ActionDeclaration& declared) {
  std::string channel = declared.channel;
  for (const auto [kind, number] : declared.indices) {
    if (kind == online::ChannelIndex::Kind::kFixed) absl::StrAppend(&channel, "[", number, "]");
  }
  return channel;
}

class Simulator final : public Simulation, public adapter::System {
 public:
  Simulator(const std::vector<online::ActionDeclaration>& actions,
            const std::function<InputHandler(Simulation&)>& start)
      : actions_(actions) {
    Call([&] { handler_ = start(*this); });
  }
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // A callback may own the object, whose destructor may cancel timers.
  ~Simulator() override {
    handler_ = nullptr;
    while (!agenda_.empty()) Cancel(agenda_.begin()->first.second);
  }

  Duration Now() const override { return now_; }

  Timer After(Duration delay, std::function<void()> callback) override {
    const Duration due = now_ + std::clamp(delay, Duration::zero(), Duration::max() - now_);
    due_[++last_timer_] = due;
    agenda_[{due, last_timer_}] = std::move(callback);
    return last_timer_;
  }

  void Cancel(Timer timer) override { Take(timer); }

  void Output(const Action& output) override {
    if (!std::ranges::all_of(output.signals, [](double one) { return std::isfinite(one); })) {
      return Fault("gave " + output.channel + " with a signal that is not a finite number");
    }
    for (int i = 0; i < std::ssize(actions_); ++i) {
      const online::ActionDeclaration& declared = actions_[i];
      if (declared.direction != online::Direction::kOutput ||
          declared.values.size() != output.values.size() ||
          declared.bounds.size() != output.signals.size() ||
          ChannelOf(declared) != output.channel) {
        continue;
      }
      online::Action action = {i, output.values};
      for (const double signal : output.signals) action.signals.push_back({signal, signal});
      return seen_.push_back({Kind::kOutput, std::move(action)});
    }
    Fault(absl::StrCat("gave \"", output.channel, "\" with ", output.values.size(), " values and ",
                       output.signals.size(), " signals, which matches no output of the spec"));
  }

  Observation WaitUntil(Duration time) override {
    while (seen_.empty() && NextDue() < time) Fire();
    if (seen_.empty()) MoveTo(time);
    return Next();
  }

  Observation Settle() override {
    while (seen_.empty() && TimeoutIsDue()) Fire();
    return Next();
  }

  bool TimeoutIsDue() const override { return NextDue() == now_; }

  absl::Status Send(online::Event& event) override {
    const online::Action& input = event.action;
    Action action = {ChannelOf(actions_[input.declaration]), input.values};
    for (const online::Interval signal : input.signals) action.signals.push_back(signal.low);
    if (!handler_) return absl::FailedPreconditionError("the object has no input handler");
    Call([&] { handler_(action); });
    return absl::OkStatus();
  }

 private:
  Duration NextDue() const {
    return agenda_.empty() ? Duration::max() : agenda_.begin()->first.first;
  }

  void MoveTo(Duration time) {
    if (time > now_) fired_now_ = 0;
    now_ = std::max(now_, time);
  }

  std::function<void()> Take(Timer timer) {
    const auto due = due_.extract(timer);
    if (due.empty()) return nullptr;
    return std::move(agenda_.extract({due.mapped(), timer}).mapped());
  }

  void Fire() {
    MoveTo(NextDue());
    if (++fired_now_ <= kMaxTimersAtOneInstant) return Call(Take(agenda_.begin()->first.second));
    seen_.push_back({.kind = Kind::kObstacle,
                     .text = "time stopped passing: a million timers fired at this one instant"});
  }

  Observation Next() {
    if (seen_.empty()) return {};
    Observation first = std::move(seen_.front());
    seen_.pop_front();
    return first;
  }

  void Call(absl::FunctionRef<void()> code) {
    try {
      code();
    } catch (const std::exception& error) {
      Fault(absl::StrCat("threw \"", error.what(), "\""));
    } catch (...) {
      Fault("threw an exception");
    }
  }

  void Fault(const std::string& deed) {
    seen_.push_back({.kind = Kind::kFault, .text = "the object " + deed});
  }

  const std::vector<online::ActionDeclaration>& actions_;
  Duration now_{};
  int fired_now_ = 0;
  Timer last_timer_ = 0;
  std::map<Timer, Duration> due_;
  std::map<std::pair<Duration, Timer>, std::function<void()>> agenda_;
  std::deque<Observation> seen_;
  InputHandler handler_;
};

}  // namespace

TestResult TestObject(const std::string& spec_path,
                      const std::function<InputHandler(Simulation&)>& start,
                      const TestOptions& options) {
  const absl::StatusOr<spec::Spec> spec = spec::ReadSpec(spec_path);
  if (!spec.ok()) return library::ErrorResult(spec.status());
  const absl::StatusOr<run::Setup> setup = run::Prepare(*spec);
  if (!setup.ok()) return library::ErrorResult(setup.status());
  const auto simulate = [&] { return std::make_unique<Simulator>(setup->spec.actions, start); };
  return library::RunSession(*setup, options, {.simulate = simulate}, {});
}

}  // namespace lockstep
