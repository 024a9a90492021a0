// The remote virtual clock's sockets: one connection for each thread of the program.
#ifndef TESTER_TRON_CLOCK_SERVER_H_
#define TESTER_TRON_CLOCK_SERVER_H_

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tester/tron/scheduler.h"
#include "tester/tron/wire.h"

namespace lockstep::tron {

class ClockServer {
 public:
  explicit ClockServer(Descriptor listener);
  ClockServer(const ClockServer&) = delete;
  ClockServer& operator=(const ClockServer&) = delete;

  int port() const { return PortOf(listener_); }
  Scheduler& scheduler() { return scheduler_; }

  // Appends what to poll. Receive takes the same entries back.
  void Watch(std::vector<pollfd>& watched) const;
  absl::Status Receive(std::span<const pollfd> watched);

  // Whether, since the last call, a connection has closed with no Quit, as in a crash.
  bool TakeLoss() { return std::exchange(loss_, false); }

  // A clause about a command of which only a part has come, or nothing.
  std::string Unfinished() const;

 private:
  struct Connection {
    Descriptor socket;
    std::string bytes;
    bool named = false;
    bool over = false;
  };

  absl::Status Read(int thread, Connection& connection);

  Descriptor listener_;
  std::map<int, Connection> connections_;  // By thread.
  Scheduler scheduler_;
  bool loss_ = false;
};

}  // namespace lockstep::tron

#endif  // TESTER_TRON_CLOCK_SERVER_H_
