// Every file that Lockstep writes for a user goes through here, so that all keep the same promises
// (docs/files.md): nothing that a run reads is replaced, an earlier file stays whole until the run
// has started, and no failed write goes unnoticed.
//
//   CheckOutput("--log", path, sources)      refuses what is known to be read,
//   OutputFile::Prepare(path, mode, kind)    refuses what cannot be written, and changes nothing,
//   Begin(), Write() and Close()             write it.
#ifndef VCLOCK_BASE_OUTPUT_FILE_H_
#define VCLOCK_BASE_OUTPUT_FILE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/output_kind.h"
#include "vclock/base/scratch.h"

namespace lockstep::vclock {

// Refuses a `path` that is one of `sources` by any name, or is standard input. An empty path is no
// output, and a device, a pipe or standard output may be shared.
//
// `named` are the files that a command's words name, perhaps by chance. One of those is refused
// too, unless it is empty or an earlier output. Prepare() then treats it as one that the program
// may read.
absl::Status CheckOutput(absl::string_view flag, const std::string& path,
                         const std::vector<std::string>& sources,
                         const std::vector<std::string>& named = {});

// By any names or links, and also if it is yet to be made.
bool IsSameFile(const std::string& one, const std::string& other);

class OutputFile {
 public:
  enum class Mode {
    kWhole,       // Close() leaves either all of it, or what was there before.
    kUnbuffered,  // Is whole up to the last Write(), however the process ends.
    kBuffered,    // Is whole up to some Write().
    kAppend,      // Unbuffered, after what is there.
  };

  // A file that is neither empty nor an earlier output of this `kind` may be something that the
  // program reads by a name we cannot see. It is replaced only by Close(), and only if nobody has
  // opened it since this call.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Prepare(
      const std::string& path, Mode mode, OutputKind kind = OutputKind::kUnknown);

  // Closes a file that has begun. A failure is then printed, and AnyOutputLost() tells of it.
  ~OutputFile();

  // The run has started, so the earlier file may go. Until then, writes are only kept in memory.
  void Begin();
  void Write(absl::string_view bytes);

  // Begins if need be. Returns status().
  absl::Status Close();

  // Whether somebody has opened the file that is to be replaced, if that is watched.
  bool WasOpened() const;

  // The first failure, as "cannot write PATH: REASON".
  const absl::Status& status() const { return status_; }

 private:
  OutputFile(std::string path, Mode mode) : path_(std::move(path)), mode_(mode) {}

  void Open();
  void Flush();
  void WritePending();
  void Publish();
  void Fail(int error);

  std::string path_;
  Mode mode_;
  std::optional<std::string> target_;  // With links followed. Nothing if it is no ordinary file.
  std::string draft_;                  // Where it is written until Close(), if not in place.
  std::optional<TemporaryPath> unfinished_;
  Descriptor file_;
  Descriptor opens_;  // Is readable once somebody has opened the file that is to be replaced.
  bool is_standard_stream_ = false;
  bool begun_ = false;
  bool closed_ = false;
  std::string pending_;
  absl::Status status_;
};

// Prepare(), Write() and Close(), in Mode::kWhole.
absl::Status WriteWholeFile(const std::string& path, absl::string_view bytes);

// Its first kilobyte, by which to tell an earlier output. Empty unless it is an ordinary file.
std::string StartOfFile(const std::string& path);

// Removes the file, and no link to it. Where its folder forbids that, empties it.
void RemoveOutput(const std::string& path);

bool AnyOutputLost();

// A closed pipe and `ulimit -f` then make a write fail, and do not end this process. The programs
// that it starts are not affected.
void SurviveFailedWrites();

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_OUTPUT_FILE_H_
