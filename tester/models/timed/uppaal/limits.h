// What the reader refuses as too large. docs/models.md lists these for users.
#ifndef TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_
#define TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_

#include <cstdint>

namespace lockstep::uppaal {

inline constexpr int64_t kMaxFileBytes = 16 << 20;
inline constexpr int kMaxTokens = 2'000'000;  // In an XTA file or an XML element.
inline constexpr int kMaxNameLength = 255;
inline constexpr int kMaxNesting = 250;  // Of expressions, statements and types.
inline constexpr int kMaxHeight = 2000;  // Of terms, through calls.
inline constexpr int kMaxProcesses = 1000;
inline constexpr int kMaxClocks = 1000;
inline constexpr int kMaxChannels = 100'000;
inline constexpr int kMaxVariables = 100'000;  // Also the most elements in one array.
inline constexpr int kMaxCells = 1'000'000;    // Of local variables, and of constant arrays.

inline constexpr int kMaxSelections = 1 << 20;
inline constexpr int64_t kMaxTerms = 4'000'000;
inline constexpr int64_t kMaxWork = 100'000'000;  // Steps of analysis and of evaluating constants.
inline constexpr int64_t kPartWork = 400;         // What a location or an edge counts for.

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_
