#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/core/names.h"

namespace lockstep::statechart {

Bindings::Bindings(const std::vector<Binding>& bindings)
    : bindings_(bindings), used_(bindings.size()) {
  for (int i = 0; i < std::ssize(bindings); ++i) {
    if (by_key_.emplace(KeyOf(Tokenize(bindings[i].text)), i).second) continue;
    status_.Update(
        ErrorAt(bindings[i].meaning.place, Excerpt(bindings[i].text) + " is bound twice"));
  }
}

const Binding* Bindings::Use(Tokens text) {
  if (bindings_.empty()) return nullptr;
  const auto found = by_key_.find(KeyOf(text));
  if (found == by_key_.end()) {
    texts_.emplace_back(SourceOf(text));
    return nullptr;
  }
  used_[found->second] = true;
  return &bindings_[found->second];
}

void Bindings::Reject(const Binding& binding, const absl::Status& why) {
  status_.Update(ErrorAt(binding.meaning.place, "cannot read ", Excerpt(binding.meaning.text),
                         ", the meaning of ", Excerpt(binding.text), ": ", why.message()));
}

absl::Status Bindings::Check() const {
  const auto unused = std::ranges::find(used_, false);
  if (!status_.ok() || unused == used_.end()) return status_;
  const Binding& binding = bindings_[unused - used_.begin()];
  const std::optional<std::string> nearest = text::NearestName(binding.text, texts_);
  return ErrorAt(binding.meaning.place, Excerpt(binding.text),
                 " is bound, but is in no guard, action or time",
                 nearest ? "; did you mean " + Excerpt(*nearest) + "?" : "");
}

}  // namespace lockstep::statechart
