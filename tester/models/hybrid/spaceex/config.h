// The .cfg file beside a SpaceEx model. Its many keys for SpaceEx's own analyses are ignored.
#ifndef TESTER_MODELS_HYBRID_SPACEEX_CONFIG_H_
#define TESTER_MODELS_HYBRID_SPACEEX_CONFIG_H_

#include <string>

#include "absl/status/statusor.h"
#include "tester/text/source.h"

namespace lockstep::spaceex {

inline constexpr size_t kMaxConfigBytes = size_t{1} << 20;

// The text of a key that is left out is empty.
struct Config {
  std::string path;  // Empty if there is no file.
  text::Source system;
  text::Source initially;
  text::Source forbidden;
};

absl::StatusOr<Config> ParseConfig(absl::string_view bytes, const std::string& path);

}  // namespace lockstep::spaceex

#endif  // TESTER_MODELS_HYBRID_SPACEEX_CONFIG_H_
