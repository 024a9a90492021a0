// The controller of a piston pump that serves two tanks. It reads `levels LEFT RIGHT` in litres,
// and prints `fill_left`, `fill_right` or `stop` as it switches. Every ten seconds it prints `meter
// N`, the litres that it has pumped since it last did.
//
// `pump --fault NAME` seeds one of the faults that demo.txt describes.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr double kLow = 40;
constexpr double kFull = 90;
constexpr seconds kMeterPeriod(10);

// A stroke moves one litre.
struct Tuning {
  Clock::duration stroke = milliseconds(200);
  Clock::duration hesitation{};
};

class Pump {
 public:
  explicit Pump(Tuning tuning) : tuning_(tuning), stroke_left_(tuning.stroke) {}

  Clock::time_point NextDuty() const {
    return target_ == kNeither ? meter_due_ : std::min(meter_due_, now_ + stroke_left_);
  }

  void Advance(Clock::time_point now) {
    if (target_ != kNeither) stroke_left_ -= now - now_;
    now_ = now;
    for (; stroke_left_ <= Clock::duration::zero(); stroke_left_ += tuning_.stroke) ++litres_;
    if (now < meter_due_) return;
    std::printf("meter %d\n", litres_);
    litres_ = 0;
    meter_due_ += kMeterPeriod;
  }

  void Read(std::array<double, 2> levels) {
    const Target lower = levels[kLeft] <= levels[kRight] ? kLeft : kRight;
    if (levels[lower] > kLow || lower == target_) {
      content_at_ = now_;
    } else if (now_ - content_at_ > tuning_.hesitation) {
      content_at_ = now_;
      return Switch(lower);
    }
    if (target_ != kNeither && levels[target_] >= kFull) Switch(kNeither);
  }

 private:
  enum Target { kLeft, kRight, kNeither };

  void Switch(Target target) {
    constexpr std::array kWords = {"fill_left", "fill_right", "stop"};
    target_ = target;
    std::puts(kWords[target]);
  }

  Tuning tuning_;
  Target target_ = kNeither;
  Clock::time_point now_ = Clock::now();
  Clock::time_point content_at_ = now_;  // When no tank was last waiting for water.
  Clock::time_point meter_due_ = now_ + kMeterPeriod;
  Clock::duration stroke_left_;
  int litres_ = 0;
};

bool InputComesBy(Clock::time_point deadline) {
  const std::chrono::nanoseconds wait = std::max(deadline - Clock::now(), Clock::duration::zero());
  const timespec timeout = {wait / seconds(1), (wait % seconds(1)).count()};
  pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
  return ppoll(&input, 1, &timeout, nullptr) > 0;
}

}  // namespace

int main(int count, char** words) {
  const std::string_view fault = count == 3 && words[1] == std::string("--fault") ? words[2] : "";
  Tuning tuning;
  if (fault == "late-switch") {
    tuning.hesitation = seconds(4);
  } else if (fault == "slow-pump") {
    tuning.stroke = milliseconds(220);
  } else if (count != 1) {
    std::fputs("usage: pump [--fault NAME]; demo.txt lists the names\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Pump pump(tuning);
  for (std::string unread;;) {
    const bool readable = InputComesBy(pump.NextDuty());
    pump.Advance(Clock::now());
    if (!readable) continue;
    std::array<char, 256> block{};
    const ssize_t size = read(STDIN_FILENO, block.data(), block.size());
    if (size <= 0) return 0;
    unread.append(block.data(), size);
    for (size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
      double left = 0;
      double right = 0;
      if (std::sscanf(unread.c_str(), "levels %lf %lf", &left, &right) == 2)
        pump.Read({left, right});
    }
  }
}
