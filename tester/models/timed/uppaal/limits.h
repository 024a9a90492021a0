// What the reader refuses as too large, besides what model/builder.h does. docs/models.md lists
// these for users.
#ifndef TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_
#define TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_

#include <cstdint>

namespace lockstep::uppaal {

inline constexpr int64_t kMaxFileBytes = 16 << 20;
inline constexpr int kMaxTokens = 2'000'000;  // In an XTA file or an XML element.
inline constexpr int kMaxNameLength = 255;
inline constexpr int kMaxNesting = 250;  // Of expressions, statements and types.
inline constexpr int kMaxHeight = 2000;  // Of terms, through calls.
inline constexpr int kMaxSelections = 1 << 20;

}  // namespace lockstep::uppaal

#endif  // TESTER_MODELS_TIMED_UPPAAL_LIMITS_H_
