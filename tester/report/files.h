// The files of --report, --junit and --results, from the start of a command to its end. One file is
// followed through all its steps by its path, so these functions keep their state for the process.
#ifndef TESTER_REPORT_FILES_H_
#define TESTER_REPORT_FILES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "tester/report/junit.h"

namespace lockstep::report {

// Where an outcome goes. A path is empty unless that file is wanted.
struct Sinks {
  bool json = false;  // On standard output, in place of the text.
  std::string page;
  std::string junit;
  std::string results;  // Only a campaign has these.

  bool NeedsPageData() const { return !page.empty() || !results.empty(); }

  // How many of its last events a run must keep.
  size_t EventsNeeded() const;
};

// Removes what an earlier run has left at the path that the command line `words` give to `flag`, if
// that is one of the three. This comes before all that can fail, even the reading of flags, so that
// CI never takes the file for this run's. A results file is emptied instead, which tells a merge
// that its shard has not finished. A file that another of the words names may be the program's
// input, so it is held until ReleaseFiles().
void DiscardEarlierFile(const std::string& flag, const std::vector<std::string>& words);

// Refuses a file of `sinks` that cannot be written, and one of those or of `others` (flags
// and their paths) that is one of `sources` or another output. For `named`, see
// vclock::CheckOutput(). From here on, each file of `sinks` is watched for a reader.
absl::Status ReserveFiles(const Sinks& sinks, std::vector<std::string> sources,
                          const std::vector<std::string>& named = {},
                          const std::vector<std::pair<const char*, std::string>>& others = {});

// The same for the one file of another flag, unless `path` is empty.
absl::Status ReserveFile(const char* flag, const std::string& path,
                         const std::vector<std::string>& sources,
                         const std::vector<std::string>& named = {});

// Each leaves either all of the new file there, or what was before.
absl::Status WriteReserved(const std::string& path, const std::string& text);
absl::Status WriteReserved(const std::string& path, junit::TestSuite suite);

// Discards the earlier files that were held, unless they have been replaced or opened. If the
// command ends in an error after it has written its JUnit file, adds a case that says so.
void ReleaseFiles(bool in_error);

}  // namespace lockstep::report

#endif  // TESTER_REPORT_FILES_H_
