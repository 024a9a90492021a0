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

  // Nothing for an internal channel, or for kNoChannel.
  std::optional<Direction> DirectionOf(int channel) const;

  // Whether any edge of the model sends on it.
  bool HasSender(int channel) const;

  // Nothing if an index is outside its array.
  std::optional<int> ChannelOf(const Action& action) const;

  // What is behind a signal: two variables, or else a clock that it reads. Clock 0 is none.
  struct Bounds {
    int low = kIndex;
    int high = kIndex;
    zone::Clock reads = 0;
    zone::Clock sets = 0;
  };

  // What is behind a declaration.
  struct Binding {
    std::vector<int> variables;  // For each value.
    std::vector<Bounds> bounds;  // For each signal.
    std::vector<int> carried;    // All variables of those two.
  };
  const std::vector<int>& variables(const Action& action) const { return Of(action).variables; }
  const std::vector<Bounds>& bounds(const Action& action) const { return Of(action).bounds; }
  const std::vector<int>& carried(const Action& action) const { return Of(action).carried; }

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

  const Binding& Of(const Action& action) const { return bindings_[action.declaration]; }
  bool Meets(Interval allowed, Interval signal, const Action& action) const;
  absl::Status BindChannels(int declaration);

  const model::Model* model_;
  std::vector<ActionDeclaration> declarations_;
  std::vector<Binding> bindings_;            // By declaration.
  std::vector<std::vector<Action>> blanks_;  // By channel.
  absl::flat_hash_map<Action, int> channel_of_blank_;
  std::vector<int> channels_;
  std::vector<zone::Clock> read_clocks_;
  bool has_clock_signals_ = false;
};

// The integers round a signal.
Interval RoundedOut(Interval signal);

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_INTERFACE_H_
