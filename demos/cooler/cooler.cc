// The controller of a cold room. It reads `temperature 4.25` whenever the sensor has a new reading,
// in degrees Celsius. It prints `compressor`, `fan`, `defrost`, `high_alarm` or `low_alarm` with 1
// or 0 when that relay switches, and `display 4.25`, the calculated temperature, once a minute.
//
// `cooler --fault NAME` seeds one of the faults that demo.txt describes.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;
using Time = std::chrono::milliseconds;  // Since the start.
using std::chrono_literals::operator""h;
using std::chrono_literals::operator""min;

constexpr Time kSamplePeriod(1200);
constexpr Time kDisplayPeriod = 1min;

// Temperatures are in hundredths of a degree.
constexpr int kColdestReading = -1000;
constexpr int kWarmestReading = 2000;
constexpr int kAssumedAtStart = 300;

struct Parameters {
  int smoothing = 5;  // A sample closes this fraction of the gap to the sensor: a fifth.
  int setpoint = 200;
  int differential = 200;
  int high_limit = 800;
  int low_limit = -200;
  Time least_on = 3min;
  Time least_off = 5min;
  Time fan_run_on = 2min;
  Time defrost_interval = 6h;
  Time defrost_length = 20min;
  Time high_alarm_delay = 10min;
  Time low_alarm_delay = 10min;
  Time long_alarm_delay = 30min;
  Time recovery_after_start = 1h;
  Time recovery_after_defrost = 1h;
  bool defrost_stops_fan = true;
};

std::optional<Parameters> WithFault(std::string_view fault) {
  Parameters parameters;
  if (fault == "sluggish") {
    parameters.smoothing = 20;
  } else if (fault == "wide-band") {
    parameters.differential += 30;
  } else if (fault == "short-rest") {
    parameters.least_off -= kSamplePeriod;
  } else if (fault == "late-alarm") {
    parameters.low_alarm_delay += 1min;
  } else if (fault == "stubborn-fan") {
    parameters.defrost_stops_fan = false;
  } else if (fault == "hasty-alarm") {
    parameters.recovery_after_defrost = {};
  } else {
    return std::nullopt;
  }
  return parameters;
}

class Relay {
 public:
  explicit Relay(const char* name) : name_(name) {}

  bool on() const { return on_; }
  Time since() const { return since_; }

  void Set(bool on, Time now) {
    if (on == on_) return;
    on_ = on;
    since_ = now;
    std::printf("%s %d\n", name_, on ? 1 : 0);
  }

 private:
  const char* name_;
  bool on_ = false;
  Time since_{};
};

class Alarm {
 public:
  explicit Alarm(const char* name) : relay_(name) {}

  // The delay that counts is the one in force when the temperature passes the limit.
  void Update(bool beyond_limit, Time delay, Time now) {
    if (!beyond_) due_ = now + delay;
    beyond_ = beyond_limit;
    relay_.Set(beyond_ && now >= due_, now);
  }

 private:
  Relay relay_;
  bool beyond_ = false;
  Time due_{};
};

class Controller {
 public:
  explicit Controller(const Parameters& parameters) : set_(parameters) {}

  void Sample(int sensor, Time now) {
    Smooth(sensor);
    if (now >= next_defrost_) {
      next_defrost_ += set_.defrost_interval;
      defrost_wanted_ = true;
    }
    if (defrost_.on() && now - defrost_.since() >= set_.defrost_length) EndDefrost(now);
    RunCompressor(now);
    RunFan(now);
    if (defrost_wanted_ && !compressor_.on()) defrost_.Set(true, now);
    RunAlarms(now);
    if (now % kDisplayPeriod == Time::zero()) std::printf("display %.2f\n", temperature_ / 100.0);
  }

 private:
  // The step is rounded up, so a steady reading is reached exactly.
  void Smooth(int sensor) {
    const int step = (std::abs(sensor - temperature_) + set_.smoothing - 1) / set_.smoothing;
    temperature_ += sensor > temperature_ ? step : -step;
  }

  void EndDefrost(Time now) {
    defrost_.Set(false, now);
    defrost_wanted_ = false;
    recovered_ = now + set_.recovery_after_defrost;
  }

  void RunCompressor(Time now) {
    const bool on = compressor_.on();
    if (now - compressor_.since() < (on ? set_.least_on : set_.least_off)) return;
    const int threshold = set_.setpoint + (on ? 0 : set_.differential);
    compressor_.Set(temperature_ > threshold && !defrost_wanted_, now);
  }

  void RunFan(Time now) {
    const bool runs_on = fan_.on() && now - compressor_.since() < set_.fan_run_on &&
                         !(defrost_wanted_ && set_.defrost_stops_fan);
    fan_.Set(compressor_.on() || runs_on, now);
  }

  void RunAlarms(Time now) {
    const bool recovering = defrost_.on() || now < recovered_;
    high_alarm_.Update(temperature_ > set_.high_limit,
                       recovering ? set_.long_alarm_delay : set_.high_alarm_delay, now);
    low_alarm_.Update(temperature_ <= set_.low_limit,
                      recovering ? set_.long_alarm_delay : set_.low_alarm_delay, now);
  }

  Parameters set_;
  int temperature_ = kAssumedAtStart;
  Relay compressor_{"compressor"};
  Relay fan_{"fan"};
  Relay defrost_{"defrost"};
  Alarm high_alarm_{"high_alarm"};
  Alarm low_alarm_{"low_alarm"};
  bool defrost_wanted_ = false;
  Time next_defrost_ = set_.defrost_interval;
  Time recovered_ = set_.recovery_after_start;
};

// The latest reading on standard input.
class Sensor {
 public:
  int reading() const { return reading_; }

  // Returns false at the end of the input.
  bool ListenUntil(Clock::time_point deadline) {
    for (Clock::duration left; (left = deadline - Clock::now()) > Clock::duration::zero();) {
      const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
      const timespec timeout = {seconds.count(), std::chrono::nanoseconds(left - seconds).count()};
      pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
      if (ppoll(&input, 1, &timeout, nullptr) > 0 && !Read()) return false;
    }
    return true;
  }

 private:
  bool Read() {
    std::array<char, 256> bytes;
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) return false;
    unread_.append(bytes.data(), count);
    for (size_t end; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
      Take(unread_.substr(0, end));
    }
    return true;
  }

  void Take(const std::string& line) {
    std::istringstream words(line);
    std::string name;
    if (double degrees = 0; words >> name >> degrees && name == "temperature") {
      reading_ = static_cast<int>(
          std::lround(std::clamp<double>(degrees * 100, kColdestReading, kWarmestReading)));
    } else {
      std::fprintf(stderr, "cooler: '%s' is not 'temperature DEGREES'\n", line.c_str());
    }
  }

  std::string unread_;
  int reading_ = kAssumedAtStart;
};

}  // namespace

int main(int count, char** words) {
  std::optional<Parameters> parameters;
  if (count == 1) parameters.emplace();
  if (count == 3 && words[1] == std::string_view("--fault")) parameters = WithFault(words[2]);
  if (!parameters) {
    std::fputs("usage: cooler [--fault NAME]; demo.txt lists the names\n", stderr);
    return 2;
  }
  Controller controller(*parameters);
  Sensor sensor;
  const Clock::time_point start = Clock::now();
  for (Time now = kSamplePeriod; sensor.ListenUntil(start + now); now += kSamplePeriod) {
    controller.Sample(sensor.reading(), now);
    std::fflush(stdout);
  }
  return 0;
}
