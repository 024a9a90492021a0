// `lockstep tron`, which reads its own command line.
#include "tester/tron/tron.h"

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

Subcommand TronSubcommand() {
  Subcommand subcommand = {
      .name = "tron",
      .summary = "Test with UPPAAL TRON's command line, adapters and exit codes",
      .usage_exit_code = 1,
      .run_words = [](const std::vector<std::string>& words) {
        const int exit_code = tron::Main(words);
        return vclock::EndingSignal() == 0 ? exit_code : report::kExitInterrupted;
      }};

  // These are only for completion.
  for (const auto& [name, value_name, help] : tron::FlagHelps()) {
    const Flag::Kind kind = value_name.empty() ? Flag::Kind::kSwitch : Flag::Kind::kValue;
    subcommand.flags.push_back({name, value_name, help, nullptr, kind});
  }
  return subcommand;
}

}  // namespace lockstep::cli
