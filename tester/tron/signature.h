// What an adapter declares before a test: channels, their variables, the time unit and the timeout.
#ifndef TESTER_TRON_SIGNATURE_H_
#define TESTER_TRON_SIGNATURE_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/models/timed/model/model.h"
#include "tester/online/action.h"
#include "vclock/page/instant.h"

namespace lockstep::tron {

// A channel's id is its position among the declarations, plus 1. Errors are clauses.
class Signature {
 public:
  using Direction = online::Direction;

  // `model` must outlive this.
  explicit Signature(const model::Model& model) : model_(model) {}

  // Returns the id, which is the same each time.
  absl::StatusOr<int32_t> AddChannel(Direction direction, const std::string& name);
  absl::Status AddVariable(Direction direction, int32_t id, const std::string& name);
  absl::Status AddBounds(Direction direction, int32_t id, const std::string& low,
                         const std::string& high);
  absl::Status SetUnit(int64_t microseconds);
  absl::Status SetTimeout(int64_t units);

  // Whether a test can start.
  absl::Status CheckComplete() const;

  // For adapters, which know an error by a negative number. It also warns of the error.
  int32_t Code(const absl::Status& status);
  int32_t Code(const absl::StatusOr<int32_t>& id) { return id.ok() ? *id : Code(id.status()); }
  const char* Message(int32_t code) const;

  const model::Model& model() const { return model_; }
  const std::vector<online::ActionDeclaration>& declarations() const { return declarations_; }
  vclock::Duration unit() const { return unit_; }
  int64_t timeout() const { return timeout_; }

  absl::StatusOr<int32_t> FindChannel(const std::string& name) const;

  // Whether the channel is declared in that direction, and carries so many integers.
  absl::Status CheckFrame(Direction direction, int32_t id, size_t count) const;

  // From the integers of a frame, in which a signal takes two.
  absl::StatusOr<online::Action> Decode(Direction direction, int32_t id,
                                        std::span<const int32_t> data) const;
  std::vector<int32_t> Encode(const online::Action& action) const;

  // From a number for each variable and each signal, in the order of their binding.
  absl::StatusOr<online::Action> Compose(int32_t id, std::span<const online::Interval> parts) const;

  bool IsInput(const online::Action& action) const {
    return declarations_[action.declaration].direction == Direction::kInput;
  }

  // "go()" or "level[2](3,7.5)".
  std::string Label(const online::Action& action) const;

  // "a(v), b(low..high)", with the variables before the signals, as in a label.
  std::string List(Direction direction) const;

 private:
  absl::Status CheckId(Direction direction, int32_t id) const;
  absl::StatusOr<std::string> FindGlobal(const std::string& name) const;

  const model::Model& model_;
  std::vector<online::ActionDeclaration> declarations_;
  std::vector<std::string> names_;          // By declaration.
  std::vector<std::vector<bool>> signals_;  // Likewise: which of its parts are signals.
  vclock::Duration unit_{};
  int64_t timeout_ = -1;
  std::deque<std::string> messages_;
};

// Prints "lockstep: MESSAGE" on standard error.
void Say(absl::string_view message);

// Scripts take the word FAILED for a verdict, so a name in a model must not bring it in.
std::string WithoutVerdictWord(absl::string_view text);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_SIGNATURE_H_
