#include "tools/lockstep/subcommand.h"

#include <cstdio>

namespace lockstep::cli {

void Complain(const std::string& message) {
  std::fprintf(stderr, "lockstep: %s\n", message.c_str());
}

}  // namespace lockstep::cli
