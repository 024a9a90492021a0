// The clocks of one FMI 3 instance. Its time-based input clocks tick only if the importer activates
// them, in Event Mode, at the times that the description or the FMU gives.
#ifndef TESTER_ADAPTER_FMI_HOST_CLOCKS_H_
#define TESTER_ADAPTER_FMI_HOST_CLOCKS_H_

#include <cmath>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/fmi/host/library.h"

namespace lockstep::fmi {

// Times are in seconds, and errors are those of Instance.
class Clocks {
 public:
  // All that a rollback must restore about one clock. It ticks at origin + ticks * interval, which
  // keeps rounding from adding up.
  struct Schedule {
    double origin = HUGE_VAL;
    double interval = 0;
    int64_t ticks = 0;
    bool active = false;

    double next() const { return origin + (static_cast<double>(ticks) * interval); }
  };

  // `description` must outlive this, and has no triggered input clock. An FMU that takes only whole
  // steps has a `step`, and no clock may tick between two of them.
  Clocks(const Library& library, const Description& description, std::optional<double> step);

  // In Initialization Mode.
  absl::Status Start(void* instance);

  // The next tick of any clock, or infinity.
  double Next() const;

  // In Event Mode, before each update of the discrete states: activates the input clocks that are
  // due, and finds out which others are active.
  absl::Status Activate(void* instance, double now);

  // Whether the variable's clock is among those.
  bool IsActive(const Variable& variable) const;

  // After that update.
  absl::Status Reschedule(void* instance, double now);

  std::vector<Schedule>& schedules() { return schedules_; }

 private:
  absl::Status AskInterval(void* instance, size_t index, double now);
  absl::Status Check(size_t index) const;

  const std::vector<Clock>& clocks_;
  const std::optional<double> step_;
  std::vector<Schedule> schedules_;  // By clock.

  // Each takes references and their count first.
  Function<const uint32_t*, size_t, const bool*> set_clock_;
  Function<const uint32_t*, size_t, bool*> get_clock_;
  Function<const uint32_t*, size_t, double*, int*> get_interval_;
  Function<const uint32_t*, size_t, double*> get_shift_;
};

// Whether two times of an FMU differ by more than rounding, the first being the earlier.
inline bool IsBefore(double first, double second) {
  constexpr double kQuarterNanosecond = 0.25e-9;
  return second - first >= std::max(kQuarterNanosecond, 4e-16 * first);
}

}  // namespace lockstep::fmi

#endif  // TESTER_ADAPTER_FMI_HOST_CLOCKS_H_
