// Plays inputs as a user writes them ("go", "wait 5s") to a design, for `lockstep simulate`.
#ifndef TESTER_MODELS_STATECHART_SIMULATOR_PLAYER_H_
#define TESTER_MODELS_STATECHART_SIMULATOR_PLAYER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tester/models/statechart/simulator/session.h"

namespace lockstep::statechart {

struct PlayOptions {
  // With neither, each line of standard input is an input. A terminal gets a prompt.
  std::vector<std::string> inputs;
  std::optional<uint64_t> random_inputs;  // Requires a seed.

  std::optional<uint64_t> seed;  // Decides what the design leaves open, instead of document order.
  uint64_t max_steps = 100'000;  // In one turn.
};

struct PlayedTurn {
  const Simulator& simulator;
  const std::string& input;  // Empty for the start.
  const Turn& turn;
  const SystemState& state;  // After the turn.
};

// Each is told at once, so that a program can react to the answer to each line.
struct PlayListener {
  std::function<void(const std::string&)> on_input;  // Not of one that was typed at a terminal.
  std::function<bool(const PlayedTurn&)> on_turn;    // Returns whether to go on.
};

struct Playback {
  enum class Result { kOk, kFault, kError, kUnsettled };

  Result result = Result::kOk;
  std::string problem;                // What has ended the run.
  std::vector<std::string> warnings;  // They have been printed on standard error.
};

// `simulator` models time.
Playback Play(const Simulator& simulator, const PlayOptions& options, const PlayListener& listener);

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_SIMULATOR_PLAYER_H_
