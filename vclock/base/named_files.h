// The files that a command may read or execute, as far as its words tell.
#ifndef VCLOCK_BASE_NAMED_FILES_H_
#define VCLOCK_BASE_NAMED_FILES_H_

#include <string>
#include <vector>

namespace lockstep::vclock {

// The existing files that `words` name, from `folder` or on the PATH. A name may be part of a word,
// as in --config=FILE, -fFILE or a shell's script, and may start from a folder that another part
// names. `environment` has NAME=VALUE entries: their values count as words, and may set the PATH.
std::vector<std::string> FilesNamedBy(const std::vector<std::string>& words,
                                      const std::string& folder = "",
                                      const std::vector<std::string>& environment = {});

}  // namespace lockstep::vclock

#endif  // VCLOCK_BASE_NAMED_FILES_H_
