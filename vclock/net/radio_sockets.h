// The medium's end of each node's radio: a Unix datagram socket. With one for each node, a frame's
// sender is known, and a node that does not read fills no queue but its own.
#ifndef VCLOCK_NET_RADIO_SOCKETS_H_
#define VCLOCK_NET_RADIO_SOCKETS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "vclock/base/descriptor.h"
#include "vclock/net/medium.h"

namespace lockstep::net {

inline constexpr size_t kMostFrameBytes = 65'535;

class RadioSockets {
 public:
  // Adds the next node's, and returns its descriptor. The node runs in `working_folder`.
  absl::StatusOr<int> Add(const std::string& path, const std::string& working_folder);

  // The node's next datagram, cut to one byte over the limit. Frames will go to where it came from.
  std::optional<std::string> Receive(int node);

  // Finds those of the nodes that have connected a socket, but have not sent from it.
  void FindListeners(const std::vector<int>& nodes);

  // Whether the node may have a socket that the kernel would not tell of.
  bool MayListenUnseen(int node) const { return blind_ && ends_[node].peer.empty(); }

  // kReceived, kNotListening or kOverrun.
  Fate Deliver(int node, const std::string& bytes);

 private:
  struct End {
    vclock::Descriptor socket;
    std::string peer;  // As in sun_path. Empty while it is unknown.
    bool sent_nameless = false;
    bool only_sends = false;  // So there is no need to look for it again.
  };

  void SetPeer(int node, std::string name);
  bool AskKernelForPeers();

  std::string working_folder_;
  bool blind_ = false;
  std::vector<End> ends_;
  absl::flat_hash_map<uint64_t, int> node_by_inode_;
  std::string buffer_ = std::string(kMostFrameBytes + 1, '\0');
};

}  // namespace lockstep::net

#endif  // VCLOCK_NET_RADIO_SOCKETS_H_
