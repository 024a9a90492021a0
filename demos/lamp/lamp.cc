// A touch lamp with a dimmer. It reads the lines `grasp` and `release`, and prints `level N` when
// it sets the light. It is an ordinary threaded program: run it in a terminal and type at it.
//
// `lamp --fault NAME` seeds one of the faults that demo.txt describes.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr std::array<std::string_view, 5> kFaults = {"twitchy", "slow-step", "forgetful", "one-way",
                                                     "overshoot"};
constexpr milliseconds kShortestTouch(200);
constexpr milliseconds kShortestHold(500);
constexpr milliseconds kStep(1000);
constexpr int kBrightest = 10;

class Lamp {
 public:
  explicit Lamp(std::string_view fault) : fault_(fault) {}

  // When Expire() is due, if the lamp is held.
  std::optional<Clock::time_point> deadline() const { return deadline_; }

  void Grasp(Clock::time_point now) {
    if (deadline_) return;
    grasped_ = now;
    deadline_ = now + kShortestHold;
  }

  void Release(Clock::time_point now) {
    if (!deadline_) return;
    const milliseconds shortest = kShortestTouch - milliseconds(fault_ == "twitchy" ? 50 : 0);
    if (dimming_) {
      if (fault_ != "one-way") upward_ = !upward_;
    } else if (now - grasped_ >= shortest) {
      Toggle();
    }
    dimming_ = false;
    deadline_.reset();
  }

  void Expire(Clock::time_point due) {
    if (dimming_) {
      Step();
    } else {
      StartDimming();
    }
    deadline_ = due + kStep + milliseconds(fault_ == "slow-step" && level_ == 7 ? 101 : 0);
  }

 private:
  void Toggle() {
    if (on_ && fault_ != "forgetful") remembered_ = level_;
    on_ = !on_;
    Show(on_ ? remembered_ : 0);
  }

  void StartDimming() {
    dimming_ = true;
    on_ = true;
    if (upward_) {
      Show(remembered_);
    } else {
      remembered_ = level_;
    }
  }

  void Step() {
    const int top = kBrightest + (fault_ == "overshoot" ? 1 : 0);
    if (level_ == (upward_ ? top : 0)) {
      upward_ = !upward_;
    } else {
      Show(level_ + (upward_ ? 1 : -1));
    }
  }

  void Show(int level) {
    level_ = level;
    std::printf("level %d\n", level);
  }

  std::string_view fault_;
  Clock::time_point grasped_;
  std::optional<Clock::time_point> deadline_;
  bool dimming_ = false;
  bool on_ = false;
  bool upward_ = true;
  int level_ = 0;
  int remembered_ = kBrightest / 2;
};

// Shares a lamp between the thread that reads and the thread that keeps time.
class Controller {
 public:
  explicit Controller(std::string_view fault) : lamp_(fault) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed_, &attributes);
  }

  void ReadCommands() {
    for (std::string line; std::getline(std::cin, line);) {
      Change([&] {
        if (line == "grasp") lamp_.Grasp(Clock::now());
        if (line == "release") lamp_.Release(Clock::now());
      });
    }
    Change([&] { done_ = true; });
  }

  void KeepTime() {
    pthread_mutex_lock(&mutex_);
    while (!done_) {
      const std::optional<Clock::time_point> deadline = lamp_.deadline();
      if (!deadline) {
        pthread_cond_wait(&changed_, &mutex_);
      } else if (Clock::now() >= *deadline) {
        lamp_.Expire(*deadline);
      } else {
        const auto nanoseconds = std::chrono::nanoseconds(deadline->time_since_epoch()).count();
        const timespec until = {nanoseconds / std::nano::den, nanoseconds % std::nano::den};
        pthread_cond_timedwait(&changed_, &mutex_, &until);
      }
    }
    pthread_mutex_unlock(&mutex_);
  }

 private:
  template <typename Function>
  void Change(Function change) {
    pthread_mutex_lock(&mutex_);
    change();
    pthread_mutex_unlock(&mutex_);
    pthread_cond_signal(&changed_);
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed_{};
  Lamp lamp_;
  bool done_ = false;
};

}  // namespace

int main(int count, char** words) {
  const bool faulty = count == 3 && std::string_view(words[1]) == "--fault" &&
                      std::ranges::count(kFaults, words[2]) == 1;
  if (count != 1 && !faulty) {
    std::cerr << "usage: lamp [--fault NAME], where NAME is one of:";
    for (const std::string_view fault : kFaults) std::cerr << ' ' << fault;
    std::cerr << '\n';
    return 2;
  }
  Controller controller(faulty ? words[2] : "");
  const std::jthread timer([&] { controller.KeepTime(); });
  controller.ReadCommands();
  return 0;
}
