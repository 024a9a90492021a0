// Ties declared actions to a model's channels and variables.
#ifndef TESTER_ONLINE_INTERFACE_H_
#define TESTER_ONLINE_INTERFACE_H_

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/models/timed/semantics/semantics.h"
#include "tester/online/action.h"

namespace lockstep::online {

class Interface {
 public:
  // Stands in `variables` for a value that is an index.
  static constexpr int kIndex = -1;

  // `model` must outlive the result. An error starts with the place of the declaration at fault.
  static absl::StatusOr<Interface> Bind(const model::Model& model,
                                        std::vector<ActionDeclaration> declarations);

  const model::Model& model() const { return *model_; }
  const std::vector<ActionDeclaration>& declarations() const { return declarations_; }
  std::string Label(const Action& action) const { return online::Label(declarations_, action); }

  bool IsInput(const Action& action) const {
    return declarations_[action.declaration].direction == Direction::kInput;
  }

  bool IsGivenByTester(const Action& action) const {
    return declarations_[action.declaration].IsGivenByTester();
  }

  bool HasInputsToGive() const {
    return std::ranges::any_of(declarations_, &ActionDeclaration::IsGivenByTester);
  }

  // The observable channels, ascending.
  const std::vector<int>& channels() const { return channels_; }

  // Nothing for an internal channel.
  std::optional<Direction> DirectionOf(int channel) const;

  // Whether any edge of the model sends on it.
  bool HasSender(int channel) const;

  // Nothing if an index is outside its array.
  std::optional<int> ChannelOf(const Action& action) const;

  // The variable behind each of an action's values.
  const std::vector<int>& variables(const Action& action) const {
    return variables_[action.declaration];
  }

  // The variables behind each of its signals. Both are kIndex for one that reads a clock.
  struct Bounds {
    int low = 0;
    int high = 0;
  };
  const std::vector<Bounds>& bounds(const Action& action) const {
    return bounds_[action.declaration];
  }

  // The clock that each of its signals reads, and the one that it sets. Clock 0 is none.
  struct Clocks {
    zone::Clock reads = 0;
    zone::Clock sets = 0;
  };
  const std::vector<Clocks>& clocks(const Action& action) const {
    return clocks_[action.declaration];
  }

  // The variables behind values and signals.
  const std::vector<int>& carried(const Action& action) const {
    return carried_[action.declaration];
  }

  // The clocks that signals read, ascending, and whether any signal reads or sets one.
  const std::vector<zone::Clock>& read_clocks() const { return read_clocks_; }
  bool has_clock_signals() const { return has_clock_signals_; }

  // Visits the actions that a transition on `channel` into `after` shows as. An output may be
  // declared more than once. This and the next three leave the readings of clocks to the caller.
  void ForEachAction(int channel, const semantics::Discrete& after,
                     absl::FunctionRef<void(const Action&)> visit) const;

  // Whether the variables in `after` hold the action's values, and meet its signals.
  bool Carries(const semantics::Discrete& after, const Action& action) const;

  // The same for an action that ForEachAction has visited.
  bool Admits(const Action& offered, const Action& action) const;

  // Narrows the bounds in `after`, which carries the action, to the integers round its signals.
  void Narrow(semantics::Discrete& after, const Action& action) const;

  // The first action declared on an observable channel, with only its indices filled in.
  const Action& Blank(int channel) const { return blanks_[channel].front(); }

 private:
  explicit Interface(const model::Model& model) : model_(&model), blanks_(model.channels.size()) {}

  bool Meets(Interval allowed, Interval signal, const Action& action) const;
  absl::StatusOr<int> FindGlobal(const ActionDeclaration& declared, const std::string& name) const;
  absl::StatusOr<zone::Clock> FindClock(const ActionDeclaration& declared, const std::string& name);
  absl::Status BindSetClock(const ActionDeclaration& declared, const std::string& name);
  absl::Status BindBounds(const ActionDeclaration& declared);
  absl::Status BindVariables(const ActionDeclaration& declared);
  absl::Status BindChannels(int declaration);

  const model::Model* model_;
  std::vector<ActionDeclaration> declarations_;
  std::vector<std::vector<int>> variables_;  // By declaration.
  std::vector<std::vector<Bounds>> bounds_;  // Likewise.
  std::vector<std::vector<Clocks>> clocks_;  // Likewise.
  std::vector<std::vector<int>> carried_;    // Likewise.
  std::vector<std::vector<Action>> blanks_;  // By channel.
  absl::flat_hash_map<Action, int> channel_of_blank_;
  std::vector<int> channels_;
  std::vector<zone::Clock> read_clocks_;
  bool has_clock_signals_ = false;
};

// The integers round a signal.
Interval RoundedOut(Interval signal);

using text::Suggestion;

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INTERFACE_H_
