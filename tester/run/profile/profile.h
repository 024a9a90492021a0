// profile/ tests by probabilities. A Profile is a spec's usage and implementation tables, tied to
// its model. A table may hang on states that no trace shows, so a Belief (belief.h) weighs those
// that the model may be in. From both, the User (user.cc) draws the next input, and a Forecast
// (forecast.h) gives the chances of the next output. planner.h joins them to a test, and learner.h
// makes tables out of recorded runs. They follow the tracker and never change it, so that no
// rounding or cut in the weights can reach a verdict. docs/profiles.md has the construction.
#ifndef TESTER_RUN_PROFILE_PROFILE_H_
#define TESTER_RUN_PROFILE_PROFILE_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/timed/model/machine.h"
#include "tester/online/interface.h"
#include "tester/online/window.h"
#include "tester/spec/profile.h"

namespace lockstep::profile {

using vclock::Duration;

struct Table : spec::ProfileTable {
  model::Code condition;  // `when`, compiled.

  // Such as "history annoyed, when Atm.Low". Empty if it always holds.
  std::string Describe() const;
};

struct Profile {
  std::vector<Table> usage;
  std::vector<Table> implementation;
  std::vector<spec::HistoryStep> history;
  spec::Delay usual_delay;  // For an input that no table gives one.

  // The conditions, as queries that the model has to be read with.
  static std::vector<std::string> Queries(const spec::Profile& written);

  // `duration` is the spec's. An error starts with "FILE:LINE: ".
  static absl::StatusOr<Profile> Bind(const spec::Profile& written,
                                      const online::Interface& interface, Duration duration);

  static spec::Delay UsualDelay(Duration duration);

  // The state of the history after an action.
  std::string After(const std::string& state, const std::string& label) const;
};

// Tells which tables hold, as a run goes on.
class Situation {
 public:
  // Both must outlive this.
  Situation(const Profile& profile, const model::Model& model)
      : profile_(profile), machine_(model) {}

  const Profile& profile() const { return profile_; }
  void Note(const std::string& label) { history_ = profile_.After(history_, label); }

  // In the spec's order.
  std::vector<const Table*> Holding(const std::vector<Table>& tables,
                                    const semantics::Discrete& state);

  // The first invalid evaluation of a condition.
  const absl::Status& status() const { return status_; }

 private:
  const Profile& profile_;
  model::Machine machine_;
  std::string history_ = spec::kStartOfHistory;
  absl::Status status_;
};

// Since when an input has been possible. Its delay counts from there.
struct InputTurn {
  Duration start{};
  online::WindowSet chances;  // As delays.
  std::optional<Duration> absent_since;
};

// Marks all as absent, for the caller to reset. An input that is impossible only for an instant,
// between two outputs, keeps its turn.
template <typename Key>
void AgeTurns(std::map<Key, InputTurn>& turns, Duration now) {
  std::erase_if(turns,
                [&](const auto& one) { return one.second.absent_since.value_or(now) < now; });
  for (auto& [key, turn] : turns) {
    turn.absent_since = now;
    turn.chances.KeepWithin({{}, now - turn.start - Duration(1)});
  }
}

// An action's label without its signals.
std::string LabelOf(const online::Interface& interface, online::Action action);

// "appr" for "appr[2](7)".
std::string NameIn(const std::string& label);

// Whether a key of a table, such as "appr", "appr[2]" or "*", stands for this label.
bool Covers(absl::string_view key, absl::string_view label);

// The entry with the longest key that covers the label, or null.
template <typename Entry>
const Entry* EntryFor(const std::vector<Entry>& entries, absl::string_view label) {
  const auto length = [](const Entry& one) {
    return one.actions.text == "*" ? 0 : one.actions.text.size();
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (!Covers(entry.actions.text, label)) continue;
    if (best == nullptr || length(entry) > length(*best)) best = &entry;
  }
  return best;
}

}  // namespace lockstep::profile

#endif  // TESTER_RUN_PROFILE_PROFILE_H_
