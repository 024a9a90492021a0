// Finds out, before exec, how the shim can get into a program.
#ifndef INTERPOSE_RUNTIME_EXECUTABLE_H_
#define INTERPOSE_RUNTIME_EXECUTABLE_H_

#include <elf.h>

#include <array>
#include <span>

#include "interpose/runtime/machine.h"

namespace lockstep::shim {

// The headers of an ELF file for this processor.
struct Elf {
  bool Read(long descriptor);
  std::span<const Elf64_Phdr> segments() const { return {table.data(), header.e_phnum}; }

  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 64> table;
  std::array<char, 256> interpreter;  // Empty for a static program.
};

// Too large for a small stack. Starts as zeros.
class Executable {
 public:
  enum class Kind : uint8_t {
    kUnknown,      // Unreadable, or not executable at all, which the kernel will say.
    kPreloadable,  //
    kNeedsLoader,  // Static, or its dynamic loader would ignore LD_PRELOAD.
    kForeign,      // 32-bit, or for another processor.
  };

  // Takes execveat's arguments, and follows `#!` lines as the kernel does.
  Kind Examine(int directory, const char* path, int flags);

  // The ELF file, left open across exec; -1 if none was found.
  long descriptor() const { return descriptor_; }

  // What the `#!` lines put before the script's name, last word first.
  std::span<const char* const> interpreter_words() const { return {words_.data(), word_count_}; }

 private:
  static constexpr size_t kMaxScripts = 5;

  Kind ExamineElf(const char* path, bool other_owner);
  const char* ReadInterpreterLine(std::span<char> line);

  long descriptor_;
  Elf elf_;
  std::array<std::array<char, 257>, kMaxScripts> lines_;
  std::array<const char*, 2 * kMaxScripts> words_;
  size_t word_count_;
};

}  // namespace lockstep::shim

#endif  // INTERPOSE_RUNTIME_EXECUTABLE_H_
