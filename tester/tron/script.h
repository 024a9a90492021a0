// Reads TraceAdapter's preamble and script, which are also the driver log, in TRON's forms 1.4 and
// 1.5. It reads no further than it must, since a script may be an endless pipe whose writer waits
// for the tester. So it parses bytes, and not the tokens of text::Scan(), which needs the
// whole text.
#ifndef TESTER_TRON_SCRIPT_H_
#define TESTER_TRON_SCRIPT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/tron/signature.h"

namespace lockstep::tron {

using vclock::Duration;

struct Moment {
  Duration time{};
  bool absolute = false;

  Duration From(Duration start) const { return absolute ? time : start + time; }
};

// Both ends are included.
struct When {
  Moment first;
  Moment last;
};

struct Expectation {
  std::optional<online::Action> action;  // Nothing stands for any.
  std::optional<When> when;
};

struct ScriptCommand {
  enum class Kind { kDelay, kInput, kOutput, kStop, kEndOfScript };

  Kind kind = Kind::kEndOfScript;
  int64_t line = 0;
  When when;              // Of a delay.
  online::Action action;  // Of an output.
  std::vector<Expectation> expectations;
};

// Errors start with "NAME:LINE: ".
class ScriptReader {
 public:
  // The descriptor must stay open. A read ends at an interrupt.
  ScriptReader(std::string name, int descriptor)
      : name_(std::move(name)), descriptor_(descriptor) {}

  // Unless `timed`, it may end before the precision.
  absl::Status ReadPreamble(Signature& signature, bool timed = true);
  absl::Status ExpectEnd();
  absl::StatusOr<ScriptCommand> ReadCommand(const Signature& signature);

  // Whether ReadCommand seems to have all that it needs. Fetch reads once.
  bool HasCommand() const;
  void Fetch();

  absl::Status ErrorAt(int64_t line, absl::string_view message) const;

 private:
  int Peek(size_t ahead = 0);
  void Skip(size_t count = 1);
  int SkipBlanks();  // Returns the byte after them.
  bool At(absl::string_view mark);
  bool Take(absl::string_view mark);
  void Expect(absl::string_view mark);
  std::string Span(bool (*belongs)(unsigned char));
  std::string Word(absl::string_view what);
  std::string Name(std::string word);
  std::string Number();
  int64_t Integer();
  void Expected(absl::string_view what);
  void Fail(absl::string_view message) { status_.Update(ErrorAt(last_line_, message)); }
  void Check(const absl::Status& status);

  void ReadChannels(Signature& signature, online::Direction direction);
  When ReadWhen(Duration unit);
  online::Action ReadAction(const Signature& signature, std::string word);
  std::vector<Expectation> ReadExpectations(const Signature& signature);

  std::string name_;
  int descriptor_;
  std::string bytes_;
  size_t next_ = 0;
  bool exhausted_ = false;
  int64_t line_ = 1;
  int64_t last_line_ = 1;         // Of the last thing that was read.
  absl::Status status_;           // The first error. After it, the text seems to be over.
  std::optional<bool> old_form_;  // The first command decides.
};

// What ReadPreamble reads.
std::string WritePreamble(const Signature& signature);

// "delay @1500;", exactly.
std::string WriteDelayUntil(Duration time, Duration unit);

}  // namespace lockstep::tron

#endif  // TESTER_TRON_SCRIPT_H_
