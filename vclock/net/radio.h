// net/ has the devices that join a world's commands, and what records their traffic. The radio is
// in three parts, so that each can be changed alone: the medium (who gets which frame, and when; no
// I/O), the sockets (how a frame reaches a program), and the device here, which runs both on the
// world's clock. Nothing depends on the order in which the kernel runs the nodes: frames that are
// sent are only queued, and all that is decided, is decided when the nodes are at rest.
#ifndef VCLOCK_NET_RADIO_H_
#define VCLOCK_NET_RADIO_H_

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "vclock/net/medium.h"
#include "vclock/net/quota.h"
#include "vclock/net/radio_sockets.h"
#include "vclock/world/device.h"

namespace lockstep::net {

// A frame goes on the air, or reaches a node that hears its sender.
struct RadioEvent {
  int node = 0;
  std::shared_ptr<const Frame> frame;
  std::optional<Fate> fate;  // Nothing if `node` sends it.
};

struct Tally {
  uint64_t sent = 0;
  std::array<uint64_t, kFates.size()> arrivals{};

  uint64_t count(Fate fate) const { return arrivals[static_cast<size_t>(fate)]; }
};

// At an instant, the frames that end come first, in rounds, and then in one step all that start. So
// all that start together are known before any is recorded.
class RadioDevice final : public vclock::Device {
 public:
  // `hearers` and `quota` must outlive this.
  RadioDevice(const Hearers& hearers, const Radio& radio, uint64_t seed, Quota& quota);

  // Makes the next node's socket. The node runs in `working_folder`.
  absl::Status AddNode(const std::string& path, const std::string& working_folder);

  // From when the node's program runs; kNever once it has ended.
  void SetRunning(int node, vclock::Instant from) { nodes_[node].running_from = from; }

  std::vector<int> descriptors() const override { return descriptors_; }
  bool Read(size_t position, vclock::Instant now) override;
  vclock::Instant next() const override;
  bool Step(vclock::Instant now) override;

  // What the last step did, by node: either a round of arrivals, or frames that start. A step that
  // has events ends the participant's wait. The caller empties this.
  std::vector<RadioEvent>& events() { return events_; }

  const Tally& tally(int node) const { return nodes_[node].tally; }
  const Tally& total() const { return total_; }

  // Whether frames came while the node ran, and it had a socket for none of them.
  bool NeverListened(int node) const {
    return nodes_[node].unreachable && tally(node).count(Fate::kReceived) == 0;
  }

 private:
  struct Node {
    Tally tally;
    vclock::Instant running_from = vclock::kNever;
    bool unreachable = false;  // It has run with no socket when a frame came.
  };

  bool IsRunning(int node) const {
    return nodes_[node].running_from <= vclock::kWorldStart + instant_;
  }
  void DeliverRound();
  Fate Deliver(int node, const Frame& frame);

  Medium medium_;
  RadioSockets sockets_;
  Quota& quota_;
  std::vector<int> descriptors_;
  std::vector<Node> nodes_;
  Tally total_;
  Duration instant_{};                // Of the last step.
  std::vector<Arrival> undelivered_;  // By receiver.
  std::vector<RadioEvent> events_;
};

}  // namespace lockstep::net

#endif  // VCLOCK_NET_RADIO_H_
