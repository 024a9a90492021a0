#include "tools/lockstep/subcommand.h"

#include <cstdio>

namespace lockstep::cli {

void Print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

void Complain(const std::string& message) {
  std::fprintf(stderr, "lockstep: %s\n", message.c_str());
}

}  // namespace lockstep::cli
