// The nodes' processes, in one world, and the sockets and pipes that reach them.
#ifndef TESTER_ADAPTER_NET_NODES_H_
#define TESTER_ADAPTER_NET_NODES_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/topology.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/scratch.h"
#include "vclock/net/antenna.h"
#include "vclock/world/world.h"

namespace lockstep::net {

// What a node has done since it was last asked.
struct News {
  int node = 0;
  std::vector<std::string> lines;
  std::vector<std::string> error_lines;
  std::vector<std::string> frames;
  std::optional<int> wait_status;
  std::string launch_error;
  std::optional<vclock::Crash> crash;  // Of a process below it.
};

class Nodes {
 public:
  static absl::StatusOr<std::unique_ptr<Nodes>> Start(const Topology& topology,
                                                      const std::vector<NodeClock>& clocks,
                                                      vclock::WorldOptions options);
  Nodes() = default;
  Nodes(const Nodes&) = delete;
  Nodes& operator=(const Nodes&) = delete;
  ~Nodes();

  Duration Now() const { return world_->Now() - vclock::kWorldStart; }

  // Lets time pass until `deadline`, or until a node has news.
  void Wait(Duration deadline);

  // Lets all finish this instant, and returns their news by node. With `spins`, a node that polls
  // goes on until it waits.
  std::vector<News> Gather(bool spins = false);

  Duration time_added() const { return world_->time_added(); }

  Antennas& antennas() { return antennas_; }
  const std::string& unended_line(int node) const { return outputs_[node].unended_line; }

  // A clause that says why the run cannot go on, or empty.
  const std::string& obstacle() const { return obstacle_; }
  bool busy() const { return busy_; }  // The obstacle is the busy limit.
  int interrupting_signal() const { return world_->interrupting_signal(); }

 private:
  enum class Source : uint32_t { kOutput, kErrors, kRadio, kLauncher };

  struct Pipe {
    vclock::Descriptor descriptor;
    std::string unended_line;
  };

  absl::Status Connect(const Topology& topology, const std::vector<NodeClock>& clocks);
  absl::Status Watch(int descriptor, Source source, int node);
  void Heed(vclock::Wake wake);
  bool ReadAll();
  void ReadLines(Pipe& pipe, std::vector<std::string>& lines, int node);
  void ReadFrame(int node);
  void ReadLauncher();
  News& NewsOf(int node);
  void Stop(std::string obstacle);

  vclock::ScratchFolder folder_;
  vclock::Descriptor ready_set_;
  Antennas antennas_;
  std::vector<Pipe> outputs_;
  std::vector<Pipe> errors_;
  Pipe launcher_;
  std::unique_ptr<vclock::World> world_;

  std::map<int, int> node_by_pid_;
  std::vector<vclock::Crash> crashes_;
  std::map<int, News> news_;
  size_t bytes_gathered_ = 0;
  std::string obstacle_;
  bool busy_ = false;
};

// The world's command, `lockstep --net-nodes FOLDER COMMAND...`, which starts the nodes and tells
// of their ends.
inline constexpr char kLauncherFlag[] = "--net-nodes";
int LaunchNodes(const std::string& folder, const std::vector<std::string>& command);

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_NODES_H_
