#include "tester/run/campaign/collisions.h"

namespace lockstep::campaign {
namespace {

constexpr size_t kRecurrencesNeeded = 8;
constexpr int kMostQuietRounds = 6;
constexpr double kRisk = 0.0005;

}  // namespace

bool IsCollision(size_t jobs, absl::FunctionRef<std::optional<size_t>(size_t)> recurrences) {
  size_t in_company = 0;
  size_t failed = 0;
  for (int quiet_rounds = 0; failed < kRecurrencesNeeded; in_company += jobs) {
    const std::optional<size_t> count = recurrences(jobs);
    if (!count) return false;
    failed += *count;
    quiet_rounds = *count == 0 ? quiet_rounds + 1 : 0;
    if (quiet_rounds == kMostQuietRounds) return false;
  }

  // Fisher's exact test: the chance that, of all these runs, only those in company have failed.
  size_t runs = in_company;
  for (double chance = 1; chance > kRisk;) {
    if (recurrences(1) != 0U) return false;
    ++runs;
    chance *= static_cast<double>(runs - failed) / static_cast<double>(runs);
  }
  return true;
}

}  // namespace lockstep::campaign
