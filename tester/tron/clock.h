// Both ends of the remote virtual clock: its server, and the client that is behind tron/timing.h.
// Each thread has a connection, in the tester's own process too, so that threads of a library and
// of other programs are scheduled alike.
#ifndef TESTER_TRON_CLOCK_H_
#define TESTER_TRON_CLOCK_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tester/tron/remote_clock.h"
#include "tester/tron/wire.h"

namespace lockstep::tron {

class ClockServer : public RemoteClock {
 public:
  explicit ClockServer(Descriptor listener);
  ClockServer(const ClockServer&) = delete;
  ClockServer& operator=(const ClockServer&) = delete;

  int port() const { return PortOf(listener_); }

  // Appends what to poll. Receive takes the same entries back.
  void Watch(std::vector<pollfd>& watched) const;
  absl::Status Receive(std::span<const pollfd> watched);

  // Whether, since the last call, a connection has closed with no Quit, as in a crash.
  bool TakeLoss() { return std::exchange(loss_, false); }

  // A clause about a command of which only a part has come, or nothing.
  std::string Unfinished() const;

 private:
  struct Client {
    Descriptor socket;
    std::string bytes;
    bool named = false;
    bool over = false;
  };

  absl::Status Read(int thread, Client& client);

  Descriptor listener_;
  std::map<int, Client> clients_;  // By thread.
  bool loss_ = false;
};

// Points the tron_ functions at the clock that this process serves there.
void UseOwnClock(const std::string& host, int port);

// Back to the host's clock.
void LeaveOwnClock();

// Gives the calling thread its connection. It is active.
void JoinClock(const std::string& name);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_CLOCK_H_
