// The `lockstep` program: main.cc parses the command line, and each subcommand has its own file.
#ifndef TOOLS_LOCKSTEP_SUBCOMMAND_H_
#define TOOLS_LOCKSTEP_SUBCOMMAND_H_

#include <functional>
#include <string>
#include <vector>

#include "tools/lockstep/flags.h"

namespace lockstep::cli {

// Exit codes of the subcommands that give a verdict.
inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInconclusive = 3;

struct Subcommand {
  std::string name;
  std::string summary;
  int usage_exit_code = kExitUsage;
  std::vector<Flag> flags;

  // Runs after the flags have been read, and returns the exit code.
  std::function<int()> run;

  // Instead of `flags` and `run`, for a subcommand that reads its words itself.
  std::function<int(const std::vector<std::string>&)> run_words;
};

// Writes to standard output at once.
void Print(const std::string& text);

// Complains and returns false if some of standard output could not be written. A reader that has
// closed its pipe, as `head` does, has lost nothing that it wanted.
bool FinishStandardOutput();

// Once all is written: dies of the ending signal, if one has come.
void DieIfInterrupted();

// Prints "lockstep: MESSAGE" on standard error.
void Complain(const std::string& message);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_SUBCOMMAND_H_
