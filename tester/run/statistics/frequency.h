// Outputs as they came, beside what an implementation profile expected. Counts add up to the same
// in any order.
#ifndef TESTER_RUN_STATISTICS_FREQUENCY_H_
#define TESTER_RUN_STATISTICS_FREQUENCY_H_

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "tester/online/action.h"

namespace lockstep::statistics {

// Of one output under one condition.
struct Frequency {
  static constexpr uint64_t kCertain = uint64_t{1} << 30;

  uint64_t trials = 0;    // How often it was one of several that could come next.
  uint64_t observed = 0;  // How often it came then.
  uint64_t expected = 0;  // The sum of its chances, each out of kCertain.
  uint64_t leeway = 0;    // By how much more that sum may be, after choices that have no weights.

  void Note(online::Interval chance, bool came) {
    ++trials;
    observed += came ? 1 : 0;
    expected += Parts(chance.low);
    leeway += Parts(chance.high) - Parts(chance.low);
  }

  online::Interval mean_chances() const { return {Mean(expected), Mean(expected + leeway)}; }
  double mean_chance() const { return Mean(expected + (leeway / 2)); }

 private:
  // Rounding makes nothing impossible or certain that was not.
  static uint64_t Parts(double chance) {
    const double parts = chance * kCertain;
    return static_cast<uint64_t>(chance < 0.5 ? std::ceil(parts) : std::floor(parts));
  }

  double Mean(uint64_t parts) const {
    return static_cast<double>(parts) / kCertain / static_cast<double>(trials);
  }
};

struct OutputCounts {
  std::map<std::pair<std::string, std::string>, Frequency> frequencies;  // By condition and output.
  uint64_t skipped = 0;  // Outputs that could not be compared fairly.

  void Add(const OutputCounts& other) {
    skipped += other.skipped;
    for (const auto& [key, more] : other.frequencies) {
      Frequency& sum = frequencies[key];
      sum = {sum.trials + more.trials, sum.observed + more.observed, sum.expected + more.expected,
             sum.leeway + more.leeway};
    }
  }
};

}  // namespace lockstep::statistics

#endif  // TESTER_RUN_STATISTICS_FREQUENCY_H_
