// Draws the next input and its time from the usage profile.
//
// An output cancels the plan. The new one is drawn on the condition that no input has come so far,
// so outputs that change nothing for the user change nothing in the distribution either.
#ifndef TESTER_RUN_PROFILE_USER_H_
#define TESTER_RUN_PROFILE_USER_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tester/online/inputs/offers.h"
#include "tester/online/planner.h"
#include "tester/run/profile/belief.h"
#include "tester/run/profile/profile.h"

namespace lockstep::profile {

class User final : public online::Planner {
 public:
  // All must outlive this, and the caller keeps the belief and the situation up to date.
  User(online::OfferView& tracker, const online::Settings& settings, Belief& belief,
       Situation& situation);

  std::optional<online::Event> Plan(Duration now) override;
  void NoteInput(Duration time) override;

  // The Scenario::environment that the last plan was drawn for.
  int environment() const { return environment_; }

 private:
  using Tables = std::vector<const Table*>;
  using Assignments = std::vector<semantics::Assignment>;

  // The inputs of one scenario, in those of its states where the same tables hold.
  struct Menu {
    double weight = 0;
    int environment = 0;
    Tables tables;
    std::map<std::string, std::map<Branches, Step>> steps;  // By label.
  };

  // Since when an input has been possible.
  struct Turn {
    Duration start{};
    online::WindowSet chances;  // As delays.
    std::optional<Duration> absent_since;
  };

  struct Option {
    double weight = 0;
    int environment = 0;
    online::Offer offer;
    const spec::Delay* delay = nullptr;
    Turn* turn = nullptr;
    std::vector<online::Window> delays;  // Those that are still possible.
  };

  std::vector<Menu> Menus();
  std::vector<Assignments> FreeValues(const Tables& tables, int channel);
  std::vector<Option> OptionsOf(const Menu& menu, online::Window range, bool demanded);
  double ShareOf(const Tables& tables, const online::Action& input) const;
  void Schedule(Option& option, const Tables& tables, online::Window range);
  void AgeTurns(Duration now);
  Option* Draw(std::vector<Option>& options, Duration now);
  Duration DrawDelay(const Option& option);

  online::OfferView& tracker_;
  const online::Interface& interface_;
  Belief& belief_;
  Situation& situation_;
  Duration end_;
  vclock::Random random_;
  online::Offers offers_;
  std::map<std::pair<int, std::string>, std::vector<online::EnabledAction>>
      enabled_;  // By environment.
  std::map<std::pair<std::string, spec::Delay>, Turn> turns_;
  int environment_ = 0;
};

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_USER_H_
