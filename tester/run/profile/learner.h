// Estimates a profile from recorded runs: one usage table and one implementation table for each
// state of the history that they visit.
#ifndef TESTER_RUN_PROFILE_LEARNER_H_
#define TESTER_RUN_PROFILE_LEARNER_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tester/online/views.h"
#include "tester/run/profile/profile.h"

namespace lockstep::profile {

// How often each option was chosen from each set of options.
class Choices {
 public:
  // An empty menu stands for all options.
  void Note(const std::set<std::string>& menu, const std::string& chosen);

  // The most likely weights, given that a choice is in proportion to them among its menu. They sum
  // to 100. An option that was never chosen counts as chosen `floor` times.
  std::map<std::string, double> Weights(double floor) const;

  const std::map<std::string, uint64_t>& chosen() const { return chosen_; }

 private:
  std::map<std::set<std::string>, uint64_t> menus_;
  std::map<std::string, uint64_t> chosen_;
};

class Learner {
 public:
  // Only the profile's history and its usual delay are used. Both must outlive this.
  Learner(const Profile& profile, const online::Interface& interface)
      : profile_(profile), interface_(interface) {}

  // For each run: StartRun(), and then the others as the test's `record` and `watch`.
  void StartRun();
  void Record(const online::Event& event) { pending_ = event; }
  void Watch(Duration now, online::OfferView& tracker);

  uint64_t inputs() const { return inputs_; }
  uint64_t outputs() const { return outputs_; }

  // The tables, to be added to a spec.
  std::string AsToml() const;

 private:
  struct Observations {
    Choices inputs;
    Choices outputs;
    std::map<std::string, uint64_t> forestalled;  // How often an input came before each output.
    std::map<std::string, Choices> values;
    std::map<std::string, std::vector<double>> numbers;  // Of each value and signal.
    std::map<std::string, std::vector<Duration>> delays;
  };

  void LearnInput(const online::Event& event, std::span<const int> free_variables);
  void LearnOutput(const online::Action& output);
  std::string KindOf(const online::Action& output) const;
  std::set<std::string> OpenOutputs() const;
  std::string UsageText(const Observations& seen) const;
  static std::string ImplementationText(const Observations& seen);

  const Profile& profile_;
  const online::Interface& interface_;
  std::map<std::string, Observations> by_history_;
  uint64_t inputs_ = 0;
  uint64_t outputs_ = 0;

  std::string history_;
  std::optional<online::Event> pending_;  // It counts once the tracker has taken it.
  std::vector<online::EnabledAction> enabled_;
  std::map<int, InputTurn> turns_;  // By channel.
};

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_LEARNER_H_
