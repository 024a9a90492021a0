#include "tester/models/timed/uppaal/diagnostics.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace lockstep::uppaal {

constexpr size_t kMaxWarnings = 50;

Place Diagnostics::AddSource(text::Source source) {
  return {.source = Append(model_->sources, std::move(source))};
}

std::string Diagnostics::Format(Place place, absl::string_view severity,
                                absl::string_view message) const {
  const std::string where =
      context_.empty() ? "" : absl::StrCat("in ", absl::StrJoin(context_, ", "), ": ");
  return text::PointAt(SourceOf(place), place.offset, absl::StrCat(severity, where, message));
}

void Diagnostics::Unsupported(Place place, absl::string_view feature) {
  if (ok())
    status_ = absl::UnimplementedError(Format(place, "", absl::StrCat("unsupported: ", feature)));
}

void Diagnostics::AddWarning(Place place, absl::string_view message) {
  // A template is compiled once for each of its processes.
  const std::pair<int, int> key = {place.source, place.offset};
  if (!ok() || warned_.size() >= kMaxWarnings || std::ranges::count(warned_, key) > 0) return;
  warned_.push_back(key);
  model_->warnings.push_back(Format(place, "warning: ", message));
}

std::string Suggestion(absl::string_view name, std::vector<std::string> candidates) {
  std::ranges::sort(candidates);  // They come from hash maps, and the first of equals wins.
  return text::Suggestion(name, candidates);
}

}  // namespace lockstep::uppaal
