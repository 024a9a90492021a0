// inspect/ looks into a world's threads from outside, to tell the user where each is (site.h) and
// what it waits for (waits.h). It reads /proc and the programs' files, and never stops or changes a
// thread, so a run that is looked into is the same as one that is not.
//
// This file: the memory of one process, and what is mapped in it.
#ifndef VCLOCK_WORLD_INSPECT_PROCESS_VIEW_H_
#define VCLOCK_WORLD_INSPECT_PROCESS_VIEW_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vclock/base/descriptor.h"
#include "vclock/world/inspect/elf_file.h"
#include "vclock/world/inspect/frame_table.h"

namespace lockstep::vclock {

struct Binary {
  explicit Binary(const std::string& name) : path(name), elf(name) {}

  std::string path;
  ElfFile elf;
  std::optional<FrameTable> frames;  // Once it is needed.
};

// By path. Each is read once, for all processes.
using Binaries = std::map<std::string, Binary>;

struct Registers {
  uint64_t instruction = 0;
  uint64_t stack = 0;
  uint64_t frame = 0;  // %rbp; 0 if it is not known.
};

class ProcessView {
 public:
  // An address, as its file has it.
  struct Place {
    Binary* binary = nullptr;
    uint64_t address = 0;
  };

  // `tid` is any thread of the process.
  ProcessView(int tid, Binaries& binaries);

  // 0 where there is no memory, or we may not look.
  template <typename Number = uint64_t>
  Number Read(uint64_t address) const {
    Number number = 0;
    const auto size = pread(memory_.get(), &number, sizeof number, static_cast<off_t>(address));
    return size == sizeof number ? number : 0;
  }

  Place PlaceOf(uint64_t address) const;

  // Of the function or variable at the address, such as "locks+40". Empty if it has none.
  std::string NameOf(uint64_t address, bool with_offset = false) const;

  // Whether a process that is no relative could map the address too.
  bool IsPublic(uint64_t address) const;

  // The caller's registers, for a function that has a frame pointer.
  Registers Above(uint64_t frame) const { return {Read(frame + 8), frame + 16, Read(frame)}; }

  // The return addresses, innermost first, as far as they can be followed.
  std::vector<uint64_t> Backtrace(Registers registers) const;

  // The function that the call before a return address goes to, or 0.
  uint64_t CalleeBefore(uint64_t return_address) const;

 private:
  struct Mapping {
    uint64_t begin;
    uint64_t end;
    uint64_t offset;
    bool shared;
    std::string path;
  };

  std::optional<FrameRule> RuleBefore(uint64_t return_address) const;
  Registers CallerOf(const Registers& callee) const;

  Binaries& binaries_;
  Descriptor memory_;
  std::vector<Mapping> mappings_;
};

// Those of a thread that is blocked in a system call.
Registers RegistersOfSleeper(int tid);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INSPECT_PROCESS_VIEW_H_
