// A user's command that rewrites each frame, as for a checksum. docs/connections.md has its
// protocol. It runs in real time while the clock stands still.
#ifndef TESTER_ADAPTER_PROCESS_FILTER_H_
#define TESTER_ADAPTER_PROCESS_FILTER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/adapter/codec/binary.h"
#include "vclock/base/descriptor.h"

namespace lockstep::adapter {

class Filter {
 public:
  ~Filter();

  // Call this before the world starts.
  absl::Status Start(std::vector<std::string> command, const std::string& folder);

  // `direction` is "input" or "output". Errors are clauses: DataLoss has the filter's own reason
  // for rejecting the frame, and any other means that the filter is broken.
  absl::StatusOr<std::string> Apply(absl::string_view direction, absl::string_view frame);

 private:
  absl::StatusOr<std::string> Ask(absl::string_view question);
  absl::Status Broken(absl::string_view how) const;

  std::string name_;
  int pid_ = 0;
  vclock::Descriptor socket_;
  Splitter answers_;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_PROCESS_FILTER_H_
