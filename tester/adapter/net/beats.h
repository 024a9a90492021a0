// A beat is a numbered moment that all nodes mean to reach together, such as the start of a frame.
// When they print it shows how far their protocol's clocks are apart.
#ifndef TESTER_ADAPTER_NET_BEATS_H_
#define TESTER_ADAPTER_NET_BEATS_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vclock/net/medium.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace lockstep::net {

class Beats {
 public:
  struct Error {
    Duration time{};   // The beat's mean over the nodes.
    Duration ahead{};  // Of that mean.
  };

  // `pattern` has one group, for the number.
  Beats(const std::string& pattern, int nodes);

  // Returns whether the line is a beat.
  bool Hear(int node, Duration time, const std::string& line);

  // The longest time from the first node's beat to the last one's.
  Duration widest_spread() const { return widest_spread_; }

  // By node, in order of time. A long run is thinned out evenly.
  std::vector<std::vector<Error>> Errors() const;

  // By node, at the latest beat if all have reached it, or else at the one before.
  std::vector<std::optional<Duration>> LatestErrors() const;

 private:
  struct Beat {
    int64_t number = 0;
    uint64_t serial = 0;
    Duration first{};
    std::map<int, Duration> times;

    Duration Mean() const;
  };

  void Retire();

  std::shared_ptr<const re2::RE2> pattern_;
  size_t nodes_;
  std::deque<Beat> recent_;
  std::vector<Beat> older_;
  uint64_t serial_ = 0;
  uint64_t stride_ = 1;  // Of the serials in `older_`.
  Duration widest_spread_{};
};

}  // namespace lockstep::net

#endif  // TESTER_ADAPTER_NET_BEATS_H_
