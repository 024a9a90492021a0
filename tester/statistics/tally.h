// Outputs as they came, beside what an implementation profile expected. Counts add up to the same
// in any order.
#ifndef TESTER_STATISTICS_TALLY_H_
#define TESTER_STATISTICS_TALLY_H_

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace lockstep::statistics {

// Of one output under one condition.
struct Tally {
  static constexpr uint64_t kCertain = uint64_t{1} << 30;

  uint64_t trials = 0;    // How often it was one of several that could come next.
  uint64_t observed = 0;  // How often it came then.
  uint64_t expected = 0;  // The sum of its chances, each out of kCertain.

  // Rounding makes nothing impossible or certain that was not.
  void Note(double chance, bool came) {
    const double parts = chance * kCertain;
    ++trials;
    observed += came ? 1 : 0;
    expected += static_cast<uint64_t>(chance < 0.5 ? std::ceil(parts) : std::floor(parts));
  }

  double mean_chance() const {
    return static_cast<double>(expected) / kCertain / static_cast<double>(trials);
  }
};

struct OutputCounts {
  std::map<std::pair<std::string, std::string>, Tally> tallies;  // By condition and output.
  uint64_t skipped = 0;  // Outputs that could not be compared fairly.

  void Add(const OutputCounts& other) {
    skipped += other.skipped;
    for (const auto& [key, more] : other.tallies) {
      Tally& tally = tallies[key];
      tally = {tally.trials + more.trials, tally.observed + more.observed,
               tally.expected + more.expected};
    }
  }
};

}  // namespace lockstep::statistics

#endif  // TESTER_STATISTICS_TALLY_H_
