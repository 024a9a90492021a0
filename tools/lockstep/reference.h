// What follows from the subcommands' flags besides parsing: the man page and shell completion.
#ifndef TOOLS_LOCKSTEP_REFERENCE_H_
#define TOOLS_LOCKSTEP_REFERENCE_H_

#include <string>
#include <vector>

#include "tools/lockstep/subcommand.h"

namespace lockstep::cli {

// The body of the man page's section SUBCOMMANDS. One that reads its own words has its own form of
// help, and gets the line "@HELP@ NAME", where tools/install/man_page.sh puts its help.
std::string AsRoff(const std::vector<Subcommand>& subcommands);

// Answers the completion scripts in tools/install. `words` are those after "lockstep", up to the
// cursor. The first line says what fits there: "files", "folders", "processes", "command" (any
// command line, which starts after "--"), or "words", which then follow, one on each line.
//
// A flag's `value_name` decides: alternatives with lower case, as in "N|max", are offered as they
// stand, and FILE, FILE.ext, LIBRARY, DIR and PID are what they say. An argument is a file by
// default.
std::string Complete(const std::vector<Subcommand>& subcommands, std::vector<std::string> words);

}  // namespace lockstep::cli

#endif  // TOOLS_LOCKSTEP_REFERENCE_H_
