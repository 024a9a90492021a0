// The chances of the next output, by the implementation profile, if no input comes first.
//
// A profile says which output comes, and not when. So the chances are those right after an event,
// and they can be compared with what happens only if nothing could cut the slower outputs off.
// After a hidden choice with no weights the program may go either way, so a chance is then a range.
// So is one whose weights have margins.
#ifndef TESTER_RUN_PROFILE_FORECAST_H_
#define TESTER_RUN_PROFILE_FORECAST_H_

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "tester/run/profile/belief.h"
#include "tester/run/profile/profile.h"
#include "tester/run/statistics/frequency.h"

namespace lockstep::profile {

class Forecast {
 public:
  // `situation` must outlive this. `overdue` is from the last forecast.
  Forecast(Belief& belief, Situation& situation, const online::Interface& interface,
           const std::set<std::string>& overdue = {});

  // No output that the profile has a chance for can come later.
  Duration last() const { return last_; }

  // Says that something else may happen before last().
  void Spoil() { fair_ = false; }

  // After another event: the outputs that have been waited for in vain. The quick ones among them
  // are less likely now, so the next forecast cannot count on them.
  std::set<std::string> Overdue(const std::string& label, Duration time) const;

  // Adds the output that came.
  void Count(const std::string& label, statistics::OutputCounts& counts) const;

  Belief::Likelihood LikelihoodOf(const std::string& label, size_t scenario,
                                  const online::State& state) const;

 private:
  static constexpr int kNoTable = -1;

  struct Group;

  // Within one, the weights of outputs are known. Which one the program is in is up to it.
  using Case = std::tuple<size_t, size_t, int>;

  int TableFor(const online::State& state) const;
  void Override(int table, std::vector<Group>& groups) const;
  static void Separate(Belief& belief, std::vector<Group>& groups);
  online::Interval ChanceOf(const std::string& kind) const;
  void Add(const Group& group);

  Situation& situation_;
  std::map<std::tuple<size_t, int, std::string>, double> likelihoods_;  // Scenario, table, label.
  std::map<std::string, std::string> kinds_;  // For each label, the key that it counts for.
  std::map<std::string, double> weights_;     // By kind.
  std::map<Case, std::map<std::string, online::Interval>> cases_;  // The same, with margins.
  std::set<std::string> conditions_;
  Duration first_ = Duration::max();
  Duration last_{};
  Duration first_rival_ = Duration::max();  // Of the outputs that the profile is silent about.
  bool fair_ = true;
  bool resumed_ = false;
};

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_FORECAST_H_
