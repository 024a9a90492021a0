// The call frame information of .eh_frame (DWARF 5, section 6.4), as far as a backtrace on x86-64
// needs it: where a function's caller has its stack, its return address and its %rbp.
#ifndef VCLOCK_WORLD_INSPECT_FRAME_TABLE_H_
#define VCLOCK_WORLD_INSPECT_FRAME_TABLE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "vclock/world/inspect/elf_file.h"

namespace lockstep::vclock {

struct FrameRule {
  // The caller's stack pointer is this far above %rsp or %rbp.
  enum class Base : uint8_t { kUnknown, kStack, kFrame };
  Base base = Base::kUnknown;
  int64_t offset = 0;

  // Where they are saved, counted from there. The outermost frame has no return address.
  std::optional<int64_t> return_address;
  std::optional<int64_t> frame_pointer;
};

class FrameTable {
 public:
  explicit FrameTable(ElfFile::Section section);

  // Nothing if the address is in no function that the table has.
  std::optional<FrameRule> RuleAt(uint64_t address) const;

 private:
  // A CIE.
  struct Common {
    uint64_t code_unit = 1;
    int64_t data_unit = 1;
    bool has_extras = false;
    uint8_t address_form = 0;
    std::string_view program;
  };

  // An FDE.
  struct Function {
    uint64_t begin;
    uint64_t size;
    size_t common;
    std::string_view program;
  };

  static Common ReadCommon(std::string_view body);

  std::vector<Common> commons_;
  std::vector<Function> functions_;  // By address.
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INSPECT_FRAME_TABLE_H_
