#include "vclock/world/inspect/elf_file.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/terminal.h"

namespace lockstep::vclock {
namespace {

// Leaves out what is in brackets, and then the return type.
std::string WithoutArguments(const std::string& name) {
  std::string bare;
  int depth = 0;
  for (const char c :
       absl::StrReplaceAll(name, {{"(anonymous namespace)::", ""}, {" const", ""}})) {
    const bool in_operator = depth == 0 && (bare.ends_with("operator") || bare.ends_with('<'));
    if (c == '(' || c == '[' || (c == '<' && !in_operator)) {
      if (depth++ == 0 && in_operator && c == '(' && !bare.ends_with('<')) bare += "()";
    } else if (depth > 0) {
      if (c == ')' || c == ']' || c == '>') --depth;
    } else {
      bare += c;
    }
  }
  bare.erase(bare.find_last_not_of(" &") + 1);
  return bare.substr(bare.rfind(' ', bare.find("operator")) + 1);
}

}  // namespace

ElfFile::ElfFile(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const void* mapped = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (mapped == MAP_FAILED) return;
  bytes_ = {static_cast<const char*>(mapped), static_cast<size_t>(status.st_size)};
  if (!bytes_.starts_with(ELFMAG "\2")) return;  // 64 bits.
  for (const Elf64_Ehdr& header : Table<Elf64_Ehdr>(0, 1)) {
    sections_ = Table<Elf64_Shdr>(header.e_shoff, header.e_shnum);
    section_names_ = header.e_shstrndx;
    for (const Elf64_Phdr& segment : Table<Elf64_Phdr>(header.e_phoff, header.e_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      if (end_ == 0) begin_ = segment.p_vaddr - segment.p_offset;
      end_ = segment.p_vaddr + segment.p_memsz;
    }
  }
}

ElfFile::~ElfFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string_view ElfFile::Part(uint64_t offset, uint64_t size) const {
  return offset <= bytes_.size() ? bytes_.substr(offset, size) : "";
}

template <typename Item>
std::vector<Item> ElfFile::Table(uint64_t offset, uint64_t count) const {
  const std::string_view part = Part(offset, count * sizeof(Item));
  std::vector<Item> items(part.size() / sizeof(Item));
  part.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
  return items;
}

std::string_view ElfFile::NameAt(size_t section, uint64_t offset) const {
  if (section >= sections_.size()) return "";
  const std::string_view rest = Part(sections_[section].sh_offset + offset, SIZE_MAX);
  return rest.substr(0, rest.find('\0'));
}

ElfFile::Section ElfFile::FindSection(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_NOBITS && NameAt(section_names_, section.sh_name) == name) {
      return {section.sh_addr, Part(section.sh_offset, section.sh_size)};
    }
  }
  return {};
}

void ElfFile::ReadSymbols() {
  symbols_.emplace();
  for (const Elf64_Shdr& table : sections_) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    for (const auto& entry : Table<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      const int type = ELF64_ST_TYPE(entry.st_info);
      if (entry.st_size == 0 || (type != STT_FUNC && type != STT_OBJECT)) continue;
      symbols_->push_back({entry.st_value, entry.st_size, NameAt(table.sh_link, entry.st_name)});
    }
  }
  // Of several names for one address, the shortest is the public one. It goes last.
  std::ranges::sort(*symbols_, {}, [](const Symbol& symbol) {
    return std::pair(symbol.address, ~symbol.name.size());
  });
}

std::optional<ElfFile::Symbol> ElfFile::SymbolAt(uint64_t address) {
  if (!symbols_) ReadSymbols();
  const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::address);
  if (after == symbols_->begin() || address - after[-1].address >= after[-1].size) return {};
  return after[-1];
}

std::string ReadableName(std::string_view symbol) {
  std::string name(symbol.substr(0, symbol.find('@')));
  for (const char* copy : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv."}) {
    name = name.substr(0, name.find(copy));
  }
  if (!name.starts_with("_Z")) return OnOneLine(name);
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return OnOneLine(plain == nullptr ? name : WithoutArguments(plain.get()));
}

}  // namespace lockstep::vclock
