// A program or library on disk: its symbols and sections. Any file may be given, so every read is
// checked, and what cannot be read counts as missing.
#ifndef VCLOCK_WORLD_INSPECT_ELF_FILE_H_
#define VCLOCK_WORLD_INSPECT_ELF_FILE_H_

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::vclock {

// Addresses are those in the file, before it is relocated.
class ElfFile {
 public:
  struct Symbol {
    uint64_t address;
    uint64_t size;
    std::string_view name;
  };

  struct Section {
    uint64_t address = 0;
    std::string_view bytes;
  };

  explicit ElfFile(const std::string& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  // Where its first byte is loaded, and the end of its variables. Both 0 if it is no ELF file.
  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }

  Section FindSection(std::string_view name) const;

  // The function or variable that holds the address.
  std::optional<Symbol> SymbolAt(uint64_t address);

 private:
  template <typename Item>
  std::vector<Item> Table(uint64_t offset, uint64_t count) const;
  std::string_view Part(uint64_t offset, uint64_t size) const;
  std::string_view NameAt(size_t section, uint64_t offset) const;
  void ReadSymbols();

  std::string_view bytes_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  std::vector<Elf64_Shdr> sections_;
  size_t section_names_ = 0;
  std::optional<std::vector<Symbol>> symbols_;  // By address.
};

// "Bank::Withdraw" for a mangled name: without parameters and template arguments.
std::string ReadableName(std::string_view symbol);

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_INSPECT_ELF_FILE_H_
