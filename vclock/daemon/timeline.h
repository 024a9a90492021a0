// A timeline of who waited in what call, in the Trace Event format that Perfetto opens.
#ifndef VCLOCK_DAEMON_TIMELINE_H_
#define VCLOCK_DAEMON_TIMELINE_H_

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "vclock/base/output_file.h"
#include "vclock/daemon/roster.h"

namespace lockstep::vclock {

class Timeline {
 public:
  absl::Status Open(const std::string& path);
  bool is_open() const { return file_ != nullptr; }

  // The command has started, so an earlier trace may be replaced.
  void Begin();

  // The member is blocked at this instant, in the same wait as before or in a new one.
  void Rests(const Member& member, const Slot& slot, Instant now);
  void Ends(const Member& member, Instant now);
  void Close(Instant now);

 private:
  struct Slice {
    int pid = 0;
    uint32_t programs_run = 0;
    long call = Sighting::kNoCall;
    uint64_t turns = 0;
    Instant began;
    Instant deadline = kNever;
  };

  void WriteSlice(int tid, const Slice& slice, Instant now);
  void WriteNames(const Member& member);
  void WriteEvent(const std::string& json);

  std::unique_ptr<OutputFile> file_;
  const char* separator_ = "";
  absl::flat_hash_map<int, Slice> open_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_DAEMON_TIMELINE_H_
