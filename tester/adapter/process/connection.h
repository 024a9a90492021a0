// One of a spec's connections, in the model's terms. Its Transport moves frames, a Filter may
// rewrite them, and the Codec says what they mean.
#ifndef TESTER_ADAPTER_PROCESS_CONNECTION_H_
#define TESTER_ADAPTER_PROCESS_CONNECTION_H_

#include <optional>
#include <string>
#include <vector>

#include "tester/adapter/codec/codec.h"
#include "tester/adapter/observation_queue.h"
#include "tester/adapter/process/filter.h"
#include "tester/adapter/process/transport.h"
#include "vclock/world/world.h"

namespace lockstep::adapter {

// What all the connections to one program share.
struct Traffic {
  // Takes a line that the program has printed before it was ready.
  void NoteStartupLine(absl::string_view line);

  Codec codec;
  Echoes echoes;
  ObservationQueue seen;
  std::optional<Captures> ready;  // The groups of the `ready` line, once that has come.
  std::string last_startup_line;
};

class Connection {
 public:
  // `epoll` reports `index`, its position in the spec, whenever there is something to read.
  Connection(Traffic& traffic, size_t index, int epoll)
      : traffic_(traffic),
        spec_(traffic.codec.spec().connections[index]),
        index_(index),
        transport_(spec_, epoll, index) {}

  const spec::Connection& spec() const { return spec_; }
  Transport& transport() { return transport_; }
  Filter& AddFilter() { return filter_.emplace(); }

  // How many outputs have been finished, also ignored ones.
  uint64_t outputs() const { return outputs_; }

  // The output that stands for the program's connecting or closing, if there is one.
  std::optional<online::Action> OutputOn(spec::Wording::Change change) const {
    return traffic_.codec.DecodeChange(index_, change);
  }

  absl::Status Open(vclock::World& world);
  void ShareTerminal(vclock::World& world) const;
  absl::Status Send(online::Event& input, vclock::World& world);

  // Whether a correct program gets the last input and another, if both come before it reads.
  bool TakesAnother() const;

  // For each of the transport's events but a close. DecodeReplies() follows the last.
  void Take(WireEvent event);
  void DecodeReplies();

  // What a close means depends on whether the program has ended with it, which takes time to find
  // out. `rest` is what the close has left of a frame.
  enum class Fate { kRunning, kEnded, kFailed };
  bool CloseIsFault() const;
  bool CloseMatters(const std::string& rest) const;
  void TakeClose(std::string rest, Fate fate);

  // The start of an output that has not ended, quoted.
  std::optional<std::string> Unfinished() const;

  // What might explain a silence.
  std::vector<std::string> Hints() const;

 private:
  void TakeFrame(std::string frame);

  Traffic& traffic_;
  const spec::Connection& spec_;
  const size_t index_;
  Transport transport_;
  std::optional<Filter> filter_;
  std::vector<std::string> reply_;  // Frames that are no whole output yet.
  std::string cut_short_;           // What the program's end left of a frame.
  bool sent_line_end_ = true;
  bool sent_message_ =
      false;  // The last input was only a short one, whose end the program can see.
  bool unfinished_at_input_ = false;  // An input went out while a frame had not ended.
  bool prompts_ = false;              // Such a frame has ended later.
  uint64_t outputs_ = 0;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_CONNECTION_H_
