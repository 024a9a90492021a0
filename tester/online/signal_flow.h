// What joins a model's processes, and why each is on its side. Data may cross between the program
// and its environment only with an input or an output; anything else that both sides share makes
// the partition inconsistent, since no real program could see it.
#ifndef TESTER_ONLINE_SIGNAL_FLOW_H_
#define TESTER_ONLINE_SIGNAL_FLOW_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/models/timed/semantics/semantics.h"
#include "tester/online/interface.h"

namespace lockstep::online {

class SignalFlow {
 public:
  enum class Side { kNeither, kEnvironment, kProgram, kBoth };

  // What carries a side from one process to another.
  enum class Carriers { kChannels, kChannelsAndData };

  struct Node {
    enum class Kind { kProcess, kChannel, kVariable, kClock };
    Kind kind = Kind::kProcess;
    std::string name;
    Side side = Side::kNeither;
    std::string reason;  // A clause: "Hand sends the input 'press'". Empty on neither side.
    int because = -1;    // The node that passed its side on to this one.
  };

  // Data that no process writes is a constant, and has no links.
  struct Link {
    int process = 0;
    int node = 0;
    bool writes = false;                 // Or sends; otherwise it reads or receives.
    bool observable = false;             // It happens only with inputs and outputs.
    std::optional<Direction> direction;  // Of a channel that is one of those.

    friend auto operator<=>(const Link&, const Link&) = default;
  };

  // Senders of inputs and receivers of outputs start as the environment, and those who do the
  // reverse as the program.
  SignalFlow(const Interface& interface, Carriers carriers);

  // The sides of the processes are given.
  SignalFlow(const Interface& interface, const semantics::ProcessSet& environment);

  // The processes come first, in the model's order, and then the channels.
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Link>& links() const { return links_; }

  // A process on neither side counts as the program's.
  semantics::ProcessSet Environment() const;

  // For each node that is on both sides: a sentence, and below it the chain, a step on each line.
  std::vector<std::string> Inconsistencies() const;

 private:
  explicit SignalFlow(const Interface& interface);

  void Seed();
  void Spread(Side side, Carriers carriers);
  void MarkShared();
  std::vector<std::string> Chain(int process) const;

  size_t processes_;
  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::vector<std::vector<int>> hidden_;  // For each node, its neighbours by unobservable links.
};

}  // namespace lockstep::online

#endif  // TESTER_ONLINE_SIGNAL_FLOW_H_
