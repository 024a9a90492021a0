#include "vclock/base/json.h"

namespace lockstep::vclock {

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lockstep::vclock
