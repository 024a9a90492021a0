// Whether the seed still decides a world's run, and if not, what has ended that.
#ifndef VCLOCK_WORLD_REPEATABILITY_H_
#define VCLOCK_WORLD_REPEATABILITY_H_

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/terminal.h"
#include "vclock/world/world.h"

namespace lockstep::vclock {

class Repeatability {
 public:
  Repeatability(const WorldOptions& options, const Page& page)
      : options_(options), page_(page), why_not_(options.seed ? "" : "it has no seed") {}

  bool holds() const { return why_not_.empty(); }
  const std::string& why_not() const { return why_not_; }

  // Only the first is said. A thread that has ended has no name.
  void End(const std::string& subject, const std::string& predicate) {
    if (!holds()) return;
    why_not_ =
        absl::StrCat(subject.empty() ? "a thread" : absl::Utf8SafeCEscape(subject), " ", predicate);
    if (options_.on_unrepeatable) return options_.on_unrepeatable(why_not_);
    Warn(absl::StrCat("the seed may not repeat this run from ",
                      FormatDuration(page_.now.load() - kWorldStart), " on: ", why_not_));
  }

 private:
  const WorldOptions& options_;
  const Page& page_;
  std::string why_not_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_REPEATABILITY_H_
