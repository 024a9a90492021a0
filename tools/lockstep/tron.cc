// `lockstep tron`, which reads its own command line.
#include "tester/tron/tron.h"

#include "tools/lockstep/subcommand.h"
#include "vclock/base/errors.h"

namespace lockstep::cli {

absl::StatusOr<int> TronMain(const CommandLine& line) {
  Flags flags;
  for (const auto& [name, value_name, help] : tron::FlagHelps()) {
    const Flag::Kind kind = value_name.empty() ? Flag::Kind::kSwitch : Flag::Kind::kValue;
    flags.push_back({name, value_name, help, nullptr, kind});
  }
  RETURN_IF_ERROR(line.read(flags));
  const int exit_code = tron::Main(line.words);
  return vclock::EndingSignal() == 0 ? exit_code : report::kExitInterrupted;
}

}  // namespace lockstep::cli
