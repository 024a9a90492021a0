#include "tester/run/seeds/shrink.h"

#include "vclock/base/ending.h"

namespace lockstep::seeds {

// Delta debugging: it leaves out ever shorter stretches. It begins at the end, since what comes
// before a stretch is then sure to stay as it was.
std::optional<Tried> ShrinkSwitches(
    Switches switches, const run::ShrinkBudget& budget,
    absl::FunctionRef<std::optional<Tried>(const Switches&)> fails_with) {
  const vclock::RealInstant began = vclock::RealClock::now();
  std::optional<Tried> best;
  int reruns = 0;
  for (size_t length = switches.size(); length > 0;) {
    const size_t before = switches.size();
    for (size_t end = before; end > 0;) {
      if (++reruns > budget.reruns || vclock::RealClock::now() - began > budget.real_time ||
          vclock::EndingSignal() != 0) {
        return best;
      }
      const size_t begin = end - std::min(end, length);
      Switches fewer = switches;
      fewer.erase(fewer.begin() + static_cast<long>(begin), fewer.begin() + static_cast<long>(end));
      if (std::optional<Tried> tried = fails_with(fewer)) {
        best = std::move(tried);
        switches = best->switches;  // Without those that the run no longer came to.
      }
      end = std::min(begin, switches.size());
    }
    if (length > 1 || switches.size() == before) length /= 2;
  }
  return best;
}

}  // namespace lockstep::seeds
