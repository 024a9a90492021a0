// A network's frames in a capture file.
#ifndef VCLOCK_NET_CAPTURE_H_
#define VCLOCK_NET_CAPTURE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "vclock/base/output_file.h"
#include "vclock/net/medium.h"

namespace lockstep::net {

// Stamps are `start` plus a frame's start, in nanoseconds. A file that is named *.pcapng has an
// interface for each node, so it tells who sent a frame. Any other is in the classic pcap format.
class Capture {
 public:
  static absl::StatusOr<Capture> Create(const std::string& path, int nodes, uint32_t link_type,
                                        absl::Time start);

  // An earlier file stays as it is until the first frame, or Finish().
  void Add(const Frame& frame);
  absl::Status Finish() { return file_->Close(); }

 private:
  void AddBlock(uint32_t type, std::string body);

  std::unique_ptr<vclock::OutputFile> file_;
  bool has_interfaces_ = false;
  uint64_t start_ = 0;
};

}  // namespace lockstep::net

#endif  // VCLOCK_NET_CAPTURE_H_
