// The log of a run. Each line goes to the kernel as it happens, so the file is whole up to the last
// event however the run ends. It holds nothing that differs between two runs with the same seed.
#ifndef TESTER_REPORT_LOG_H_
#define TESTER_REPORT_LOG_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "tester/online/result.h"
#include "vclock/descriptor.h"
#include "vclock/instant.h"

namespace lockstep::report {

class Log {
 public:
  struct Header {
    uint64_t seed = 0;
    bool host_clock = false;
    absl::Time start;
    vclock::Duration duration{};
    vclock::Duration tolerance{};
  };

  static absl::StatusOr<Log> Create(const std::string& path, const Header& header,
                                    std::vector<online::ActionDeclaration> actions);

  void Record(const online::Event& event);

  // Writes the verdict. Returns the first error in writing any line.
  absl::Status Finish(const online::Result& result);

 private:
  void Write(const std::string& text);

  std::string path_;
  vclock::Descriptor file_;
  std::vector<online::ActionDeclaration> actions_;
  absl::Status status_;
};

}  // namespace lockstep::report

#endif  // TESTER_REPORT_LOG_H_
