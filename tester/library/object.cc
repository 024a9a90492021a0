// TestObject(): joins the library's Simulation and its actions to the adapter for objects.
#include "tester/adapter/object/object.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "absl/strings/str_cat.h"
#include "tester/adapter/codec/codec.h"
#include "tester/library/session.h"

namespace lockstep {
namespace {

using adapter::WithFixedIndices;
using vclock::Duration;

class Simulator final : public Simulation, public adapter::ObjectAdapter {
 public:
  Simulator(const std::vector<online::ActionDeclaration>& actions,
            const std::function<InputHandler(Simulation&)>& start)
      : actions_(actions) {
    Call([&] { handler_ = start(*this); });
  }
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // The object's destructor may still call us.
  ~Simulator() override {
    handler_ = nullptr;
    RemoveAllTimers();
  }

  Duration Now() const override { return ObjectAdapter::Now(); }
  Timer After(Duration delay, std::function<void()> callback) override {
    return SetTimer(delay, std::move(callback));
  }
  void Cancel(Timer timer) override { RemoveTimer(timer); }

  void Output(const Action& output) override {
    if (!std::ranges::all_of(output.signals, [](double one) { return std::isfinite(one); })) {
      return NoteFault("gave " + output.channel + " with a signal that is not a finite number");
    }
    for (int i = 0; i < std::ssize(actions_); ++i) {
      const online::ActionDeclaration& declared = actions_[i];
      if (declared.direction != online::Direction::kOutput ||
          declared.values.size() != output.values.size() ||
          declared.bounds.size() != output.signals.size() ||
          WithFixedIndices(declared.channel, declared) != output.channel) {
        continue;
      }
      online::Action action = {i, output.values};
      for (const double signal : output.signals) action.signals.push_back({signal, signal});
      return NoteOutput(std::move(action));
    }
    NoteFault(absl::StrCat("gave \"", output.channel, "\" with ", output.values.size(),
                           " values and ", output.signals.size(),
                           " signals, which matches no output of the spec"));
  }

  absl::Status Send(online::Event& event) override {
    const online::Action& input = event.action;
    const online::ActionDeclaration& declared = actions_[input.declaration];
    Action action = {WithFixedIndices(declared.channel, declared), input.values};
    for (const online::Interval signal : input.signals) action.signals.push_back(signal.low);
    if (!handler_) return absl::FailedPreconditionError("the object has no input handler");
    Call([&] { handler_(action); });
    return absl::OkStatus();
  }

 private:
  const std::vector<online::ActionDeclaration>& actions_;
  InputHandler handler_;
};

}  // namespace

TestResult TestObject(const std::string& spec_path,
                      const std::function<InputHandler(Simulation&)>& start,
                      const TestOptions& options) {
  const auto make = [&](const spec::Spec& read) {
    return std::make_unique<Simulator>(read.actions, start);
  };
  return library::OrError(library::RunSession(spec_path, {.make_object = make}, options));
}

}  // namespace lockstep
