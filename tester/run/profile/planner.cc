#include "tester/run/profile/planner.h"

#include "tester/run/profile/forecast.h"

namespace lockstep::profile {
namespace {

using online::Event;

class Profiled final : public online::Planner {
 public:
  Profiled(const Profile& profile, online::ZoneTracker& tracker, const online::Settings& settings,
           std::unique_ptr<Planner> chooser, statistics::OutputCounts& counts)
      : tracker_(tracker),
        interface_(tracker.interface()),
        end_(settings.duration),
        counts_(counts),
        situation_(profile, interface_.model()),
        belief_(tracker),
        chooser_(chooser ? std::move(chooser) : MakeUser(tracker, settings, belief_, situation_)) {}

  std::optional<Event> Plan(Duration now) override {
    belief_.Wait(now);
    std::optional<Event> input = chooser_->Plan(now);
    CopyChooser();
    if (!forecast_ && !situation_.profile().implementation.empty()) Foresee(input);
    status_.Update(belief_.status());
    status_.Update(situation_.status());
    return input;
  }

  void NoteInput(Duration time) override {
    chooser_->NoteInput(time);
    CopyChooser();
  }

  void NoteEvent(const Event& event) override {
    const std::string label = LabelOf(interface_, event.action);
    if (forecast_) overdue_ = forecast_->Overdue(label, event.time);
    if (interface_.IsInput(event.action)) {
      belief_.ObserveInput(event);
    } else {
      if (forecast_) forecast_->Count(label, counts_);
      const Forecast present = forecast_ && horizon_ == believed_horizon_
                                   ? *std::move(forecast_)
                                   : Forecast(belief_, situation_, interface_);
      belief_.Observe(event, [&](size_t scenario, const online::State& state) {
        return present.LikelihoodOf(label, scenario, state);
      });
    }
    situation_.Note(label);
    forecast_.reset();
  }

 private:
  void CopyChooser() {
    static_cast<Planner&>(*this) = *chooser_;
    believed_horizon_ = tracker_.horizon();
  }

  // Whether an output will count is settled before it comes, so that its fate cannot bias that.
  void Foresee(const std::optional<Event>& input) {
    Forecast& forecast = forecast_.emplace(belief_, situation_, interface_, overdue_);
    horizon_ = tracker_.horizon();
    Duration undisturbed = wake_.value_or(forecast.last() > horizon_ ? Duration::max() : end_);
    if (input) {
      undisturbed = input->time - Duration(input->order == online::Order::kProgramFirst ? 0 : 1);
    }
    if (undisturbed < forecast.last()) forecast.Spoil();
  }

  online::ZoneTracker& tracker_;
  const online::Interface& interface_;
  Duration end_;
  statistics::OutputCounts& counts_;
  Situation situation_;
  Belief belief_;
  std::unique_ptr<Planner> chooser_;
  std::optional<Forecast> forecast_;  // Made at the first plan after an event.
  Duration horizon_{};                // At that plan. The scenarios change when it moves.
  Duration believed_horizon_{};
  std::set<std::string> overdue_;
};

}  // namespace

std::unique_ptr<online::Planner> MakePlanner(const Profile& profile, online::ZoneTracker& tracker,
                                             const online::Settings& settings,
                                             std::unique_ptr<online::Planner> chooser,
                                             statistics::OutputCounts& counts) {
  return std::make_unique<Profiled>(profile, tracker, settings, std::move(chooser), counts);
}

}  // namespace lockstep::profile
