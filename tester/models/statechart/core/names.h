// Finds the parts of a design by name, and words what is wrong with them.
#ifndef TESTER_MODELS_STATECHART_CORE_NAMES_H_
#define TESTER_MODELS_STATECHART_CORE_NAMES_H_

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart {

// The position of the first item with this name, or kNone.
template <typename Item>
int FindNamed(const std::vector<Item>& items, absl::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? kNone : static_cast<int>(found - items.begin());
}

using text::NamesOf;

// "there is no object 'pupm'; did you mean 'pump'?"
std::string NoSuch(absl::string_view what, absl::string_view name,
                   const std::vector<std::string>& candidates);

// Adds the event if it is new.
int InternEvent(Design& design, absl::string_view name);

// A variable of `chart`, or else a shared one or a literal such as "Level.LOW", or kNone.
int FindVariable(const Design& design, int chart, absl::string_view name);

// The one state with this label or name, or with a path that ends like "Outer.Inner".
absl::StatusOr<int> FindState(const Chart& chart, absl::string_view name);

// Whether an SCXML descriptor is `event`, a dotted prefix of it, or "*".
bool DescriptorMatches(absl::string_view descriptor, absl::string_view event);

// Here and below, a message is given in parts, as for absl::StrCat.
absl::Status ErrorAt(absl::string_view place, const auto&... message) {
  return Invalid(place, place.empty() ? "" : ": ", "error: ", message...);
}

std::string WarningAt(absl::string_view place, const auto&... message) {
  return absl::StrCat(place, place.empty() ? "" : ": ", "warning: ", message...);
}

// Keeps the first error, so that the work can wind down without passing it on, and adds each
// warning to a list once.
class Flaws {
 public:
  explicit Flaws(std::vector<std::string>& warnings) : warnings_(warnings) {}

  const absl::Status& status() const { return status_; }
  bool ok() const { return status_.ok(); }

  void Refuse(absl::string_view place, const auto&... message) {
    if (ok()) status_ = ErrorAt(place, message...);
  }

  void Warn(absl::string_view place, const auto&... message) {
    const auto [warning, is_new] = warned_.insert(WarningAt(place, message...));
    if (is_new) warnings_.push_back(*warning);
  }

 private:
  absl::Status status_;
  std::set<std::string> warned_;
  std::vector<std::string>& warnings_;
};

// In quotes, on one line, and cut short if it is long.
std::string Excerpt(absl::string_view text);

// "'n > 0' (pump.uml:12)".
inline std::string Cited(const Text& text) { return Excerpt(text.text) + " (" + text.place + ")"; }

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_NAMES_H_
