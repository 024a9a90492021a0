// JSON as all of Lockstep writes it: on one line, with keys in the order in which they were set.
#ifndef VCLOCK_BASE_JSON_H_
#define VCLOCK_BASE_JSON_H_

#include <string>

#include "nlohmann/json.hpp"

namespace lockstep::vclock {

using Json = nlohmann::ordered_json;

// A program's output need not be UTF-8, so other bytes become U+FFFD instead of an exception.
std::string Dump(const Json& json);

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_JSON_H_
