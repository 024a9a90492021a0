// Finds the parts of a design by name, and words what is wrong with them.
#ifndef TESTER_MODELS_STATECHART_CORE_NAMES_H_
#define TESTER_MODELS_STATECHART_CORE_NAMES_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tester/models/statechart/design.h"

namespace lockstep::statechart {

// The position of the first item with this name, or kNone.
template <typename Item>
int FindNamed(const std::vector<Item>& items, absl::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? kNone : static_cast<int>(found - items.begin());
}

template <typename Item>
std::vector<std::string> NamesOf(const std::vector<Item>& items) {
  std::vector<std::string> names;
  for (const Item& item : items) names.push_back(item.name);
  return names;
}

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

absl::Status ErrorAt(absl::string_view place, absl::string_view message);
std::string WarningAt(absl::string_view place, absl::string_view message);

// In quotes, on one line, and cut short if it is long.
std::string Excerpt(absl::string_view text);

// "'n > 0' (pump.uml:12)".
inline std::string Cited(const Text& text) { return Excerpt(text.text) + " (" + text.place + ")"; }

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_CORE_NAMES_H_
