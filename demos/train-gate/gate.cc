// The gate of a bridge that four tracks share. It reads `appr N` when a train approaches on track N
// and `leave N` when it has crossed, and prints `stop N` and `go N`. Each track has a thread.
//
// `gate --fault NAME` seeds one of the faults that demo.txt describes.
#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

constexpr std::array<std::string_view, 6> kFaults = {"late-stop",   "wrong-track", "no-stop",
                                                     "short-queue", "last-first",  "deaf"};
constexpr int kTracks = 4;
constexpr int kFaultyTrack = 2;
constexpr std::chrono::seconds kUnit(1);

struct Sighting {
  std::string what;
  int track = 0;
};

class Gate {
 public:
  explicit Gate(std::string_view fault) : fault_(fault) {}

  // Returns when the track's thread has dealt with it, which keeps sightings in order.
  void Report(Sighting sighting) {
    Lock lock(mutex_);
    sighting_ = std::move(sighting);
    tracks_[sighting_->track].notify_one();
    handled_.wait(lock, [&] { return !sighting_; });
  }

  [[noreturn]] void Watch(int track) {
    Lock lock(mutex_);
    for (;;) {
      tracks_[track].wait(lock, [&] { return sighting_ && sighting_->track == track; });
      if (sighting_->what == "appr") Approach(track);
      if (sighting_->what == "leave") Leave(track);
      sighting_.reset();
      handled_.notify_one();
    }
  }

 private:
  static void Signal(const char* aspect, int track) {
    std::printf("%s %d\n", aspect, track);
    std::fflush(stdout);
  }

  bool Has(std::string_view fault, int track) const {
    return fault_ == fault && track == kFaultyTrack;
  }

  void Approach(int track) {
    const Clock::time_point now = Clock::now();
    if (Has("deaf", track) && last_approach_ && now - *last_approach_ <= 2 * kUnit) return;
    if (fault_ == "short-queue" && queue_.size() == kTracks - 1) return;
    last_approach_ = now;
    const bool claimed = !queue_.empty();
    queue_.insert(claimed && fault_ == "last-first" ? queue_.begin() + 1 : queue_.end(), track);
    if (!claimed || Has("no-stop", track)) return;
    if (Has("late-stop", track)) std::this_thread::sleep_for(kUnit);
    Signal("stop", Has("wrong-track", track) ? track + 1 : track);
  }

  void Leave(int track) {
    if (queue_.empty() || queue_.front() != track) return;
    queue_.pop_front();
    if (!queue_.empty()) Signal("go", queue_.front());
  }

  std::string_view fault_;
  std::mutex mutex_;
  std::array<std::condition_variable, kTracks> tracks_;
  std::condition_variable handled_;
  std::optional<Sighting> sighting_;
  std::deque<int> queue_;  // The train at its front has the bridge.
  std::optional<Clock::time_point> last_approach_;
};

}  // namespace

int main(int count, char** words) {
  const std::string_view fault = count == 3 && words[1] == std::string("--fault") ? words[2] : "";
  if (count != 1 && std::ranges::count(kFaults, fault) == 0) {
    std::fputs("usage: gate [--fault NAME]; demo.txt lists the names\n", stderr);
    return 2;
  }
  Gate gate(fault);
  for (int track = 0; track < kTracks; ++track) std::thread(&Gate::Watch, &gate, track).detach();
  for (Sighting seen; std::cin >> seen.what >> seen.track;) {
    if (seen.track >= 0 && seen.track < kTracks) gate.Report(seen);
  }
  std::quick_exit(0);  // The tracks' threads still wait on the gate.
}
