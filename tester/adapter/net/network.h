// net/ runs a copy of a node program for each node of a Topology, all in one world and each on its
// own clock, and joins their radios by a Medium. What happens is put in an order that follows from
// the seed alone, for a capture (records.h) and for a model that monitors it (monitored.h).
// docs/net.md describes it for users.
#ifndef TESTER_ADAPTER_NET_NETWORK_H_
#define TESTER_ADAPTER_NET_NETWORK_H_

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/topology.h"
#include "vclock/net/medium.h"
#include "vclock/world/world.h"

namespace lockstep::net {

class Nodes;
struct News;

struct Happening {
  enum class Kind { kSends, kArrives, kPrints, kWarns, kExits };

  Kind kind = Kind::kSends;
  Duration time{};
  int node = 0;
  std::shared_ptr<const Frame> frame;  // That it sends, or that arrives.
  Fate fate = Fate::kReceived;
  std::string line;  // From its standard output, or its standard error if it warns.
};

// Such as "node 2 receives from 1: 7 0 255". The bytes of a printed line are not escaped.
std::string Describe(const Happening& happening);

// Safe to show on one line of a terminal.
std::string Printable(absl::string_view text);

// "received", "sending", "collision", "loss", "not-listening" or "overrun".
std::string Name(Fate fate);

struct Ending {
  enum class Kind {
    kAllExited,
    kNodeFailed,
    kNotLaunched,
    kObstacle,  // It says nothing against the nodes.
  };

  Kind kind = Kind::kAllExited;
  std::string text;         // A clause.
  std::optional<int> node;  // That failed.
  bool busy = false;        // The obstacle is the busy limit.
};

inline constexpr std::array kFates = {Fate::kReceived, Fate::kSending,      Fate::kCollided,
                                      Fate::kLost,     Fate::kNotListening, Fate::kOverrun};

struct Tally {
  uint64_t sent = 0;
  std::array<uint64_t, kFates.size()> arrivals{};

  uint64_t count(Fate fate) const { return arrivals[static_cast<size_t>(fate)]; }
};

class Network {
 public:
  // `topology` has a command, and must outlive the result. `world` has a seed.
  static absl::StatusOr<std::unique_ptr<Network>> Start(const Topology& topology,
                                                        const vclock::WorldOptions& world);
  ~Network();

  // The next thing that happens, up to and at `deadline`. Nothing if the network has reached that
  // or has ended. Within an instant they come in rounds, and within a round by node.
  std::optional<Happening> Next(Duration deadline);

  // Lets nodes that poll go on at this instant until they wait. Next() then has what they did.
  void FinishSpins();

  Duration Now() const;
  Duration time_added() const;  // By the nodes' polls.
  const std::optional<Ending>& ending() const { return ending_; }
  int interrupting_signal() const;

  const std::vector<NodeClock>& clocks() const { return clocks_; }
  const Tally& tally(int node) const { return stations_[node].tally; }
  const Tally& total() const { return total_; }

  // Whether frames came while the node ran, and it had a socket for none of them.
  bool NeverListened(int node) const;

  // What nodes have printed on standard output since their last whole line.
  std::vector<Happening> UnendedLines() const;

  // Escaped for printing.
  std::vector<std::string> LastErrorLines(int node) const;

 private:
  struct Station {
    Tally tally;
    std::deque<std::string> error_lines;
    bool exited = false;
    bool unreachable = false;  // It has run with no socket when a frame came.
  };

  Network(const Topology& topology, uint64_t seed);

  bool IsRunning(int node) const;
  void FinishInstant();
  void Deliver(std::vector<Arrival> arrivals);
  void Gather(bool spins = false);
  void Take(News& news);
  void NoteExit(int node, int wait_status);
  void End(Ending ending);

  std::vector<NodeClock> clocks_;
  Medium medium_;
  std::unique_ptr<Nodes> nodes_;
  std::vector<Station> stations_;
  size_t exited_ = 0;
  Tally total_;
  std::deque<Happening> happenings_;
  std::optional<Ending> ending_;
};

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_NETWORK_H_
