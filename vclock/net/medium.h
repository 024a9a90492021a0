// The air between radios: who receives which frame, and when. It does no I/O.
#ifndef VCLOCK_NET_MEDIUM_H_
#define VCLOCK_NET_MEDIUM_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "vclock/base/random.h"
#include "vclock/page/instant.h"

namespace lockstep::net {

using vclock::Duration;

// For each node, those that hear it, in ascending order.
using Hearers = std::vector<std::vector<int>>;

struct Radio {
  Duration air_time{};         // Of every frame, besides the time for its bits.
  int64_t bit_rate = 250'000;  // Or 0, if bits take no time. Then `air_time` must be above 0.
  Duration delay{};
  double loss = 0;
  bool collisions = true;  // Otherwise nothing disturbs a frame, not even the receiver's own.

  // Rounded up to a nanosecond.
  Duration AirTime(size_t bytes) const;
};

struct Frame {
  int sender = 0;
  Duration start{};
  Duration end{};
  std::string bytes;
};

enum class Fate {
  kReceived,
  kSending,   // The receiver was on the air itself.
  kCollided,  // With another frame that the receiver hears.
  kLost,
  kNotListening,  // The medium never says this, nor the next: the node's socket does.
  kOverrun,
};

inline constexpr std::array kFates = {Fate::kReceived, Fate::kSending,      Fate::kCollided,
                                      Fate::kLost,     Fate::kNotListening, Fate::kOverrun};

// "received", "sending", "collision", "loss", "not-listening" or "overrun".
std::string Name(Fate fate);

struct Arrival {
  int receiver = 0;
  Fate fate = Fate::kReceived;
  std::shared_ptr<const Frame> frame;
};

// A frame is on the air from its start up to, but not at, its end. At each instant up to next(),
// call Finish() and then Begin(). The results do not depend on the order in which different nodes
// call Send() before that Begin().
class Medium {
 public:
  // `hearers` must outlive this.
  Medium(const Hearers& hearers, const Radio& radio, uint64_t seed);

  // The frame, which is not empty, starts now or when the sender's earlier ones have ended.
  void Send(int sender, Duration now, std::string bytes);

  // How many of the node's frames have not started.
  size_t backlog(int node) const { return stations_[node].backlog; }

  std::optional<Duration> next() const;

  // What has just ended at its receivers, by sender and then by receiver.
  std::vector<Arrival> Finish(Duration now);

  // The frames that start now, by sender.
  std::vector<std::shared_ptr<const Frame>> Begin(Duration now);

 private:
  enum class Phase { kEndsAtReceivers, kStartsAtSender, kStartsAtReceivers };

  struct Station {
    Duration queued_until{};
    size_t backlog = 0;
    Duration sending_until{};
    Duration hearing_until{};
    const Frame* clear = nullptr;  // The last that it began to hear, unless they overlapped.
  };

  Fate FateAt(const Station& receiver, const Frame& frame);

  const Hearers& hearers_;
  Radio radio_;
  vclock::Random random_;
  std::vector<Station> stations_;
  std::map<std::tuple<Duration, Phase, int>, std::shared_ptr<const Frame>> agenda_;
};

}  // namespace lockstep::net

#endif  // VCLOCK_NET_MEDIUM_H_
