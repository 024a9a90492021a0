// Keeps the sockets that stand in for /dev/urandom full of seeded bytes.
#ifndef VCLOCK_DAEMON_RANDOM_STREAMS_H_
#define VCLOCK_DAEMON_RANDOM_STREAMS_H_

#include "absl/container/flat_hash_map.h"
#include "vclock/daemon/wake_set.h"

namespace lockstep::vclock {

class RandomStreams {
 public:
  explicit RandomStreams(WakeSet& wake_set) : wake_set_(wake_set) {}

  void Open(Descriptor socket, uint64_t key);

  // For a socket that the wake set has reported.
  void Refill(int socket);

  bool empty() const { return streams_.empty(); }

 private:
  struct Stream {
    Descriptor socket;
    uint64_t key;
    uint64_t position;
  };

  WakeSet& wake_set_;
  absl::flat_hash_map<int, Stream> streams_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_RANDOM_STREAMS_H_
