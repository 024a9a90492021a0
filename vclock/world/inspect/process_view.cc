#include "vclock/world/inspect/process_view.h"

#include <fcntl.h>
#include <sys/ucontext.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace lockstep::vclock {
namespace {

constexpr size_t kMostFrames = 64;
constexpr int kMostNaps = 200;

// The first bytes of `mov $15, %rax; syscall`, to which a signal handler returns.
constexpr uint64_t kSignalReturn = 0x0f'0000000f'c0c748;

}  // namespace

ProcessView::ProcessView(int tid, Binaries& binaries)
    : binaries_(binaries),
      memory_(open(absl::StrCat("/proc/", tid, "/mem").c_str(), O_RDONLY | O_CLOEXEC)) {
  std::ifstream maps(absl::StrCat("/proc/", tid, "/maps"));
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    Mapping mapping{};
    char dash = 0;
    std::string access;
    std::string unused;
    fields >> std::hex >> mapping.begin >> dash >> mapping.end >> access >> mapping.offset;
    std::getline(fields >> unused >> unused >> std::ws, mapping.path);
    mapping.shared = access.ends_with('s');
    if (mapping.path.starts_with('/')) mappings_.push_back(std::move(mapping));
  }
}

// Variables that start as zeros lie beyond the last mapping of their file.
ProcessView::Place ProcessView::PlaceOf(uint64_t address) const {
  const std::string* nearest = nullptr;
  for (const Mapping& mapping : std::views::reverse(mappings_)) {
    if (mapping.begin > address || mapping.shared) continue;
    if (nearest == nullptr) nearest = &mapping.path;
    if (mapping.path != *nearest) break;
    if (mapping.offset != 0) continue;
    Binary& binary = binaries_.try_emplace(mapping.path, mapping.path).first->second;
    // In a small file, the first page may be mapped once for each segment.
    const auto first = std::ranges::find_if(mappings_, [&](const Mapping& other) {
      return other.path == mapping.path && other.offset == 0 && !other.shared &&
             address - other.begin < binary.elf.end() - binary.elf.begin();
    });
    if (first == mappings_.end()) break;
    return {&binary, address - first->begin + binary.elf.begin()};
  }
  return {};
}

std::string ProcessView::NameOf(uint64_t address, bool with_offset) const {
  const Place place = PlaceOf(address);
  const auto symbol = place.binary ? place.binary->elf.SymbolAt(place.address) : std::nullopt;
  if (!symbol) return "";
  const uint64_t offset = with_offset ? place.address - symbol->address : 0;
  return ReadableName(symbol->name) + (offset == 0 ? "" : absl::StrCat("+", offset));
}

bool ProcessView::IsPublic(uint64_t address) const {
  return !memory_.valid() || std::ranges::any_of(mappings_, [&](const Mapping& mapping) {
    return address >= mapping.begin && address < mapping.end && mapping.shared &&
           (mapping.path.starts_with("/SYSV") || !mapping.path.ends_with(" (deleted)"));
  });
}

std::optional<FrameRule> ProcessView::RuleBefore(uint64_t return_address) const {
  const auto [binary, address] = PlaceOf(return_address - 1);
  if (binary == nullptr) return std::nullopt;
  if (!binary->frames) binary->frames.emplace(binary->elf.FindSection(".eh_frame"));
  return binary->frames->RuleAt(address);
}

Registers ProcessView::CallerOf(const Registers& callee) const {
  if (Read(callee.instruction) == kSignalReturn) {
    const auto saved = [&](int number) {
      return Read(callee.stack + offsetof(ucontext_t, uc_mcontext.gregs) + number * sizeof(greg_t));
    };
    return {saved(REG_RIP), saved(REG_RSP), saved(REG_RBP)};
  }
  const std::optional<FrameRule> rule = RuleBefore(callee.instruction);
  // glibc's table ends before the system call in clone.
  if (!rule && RuleBefore(Read(callee.stack))) {
    return {Read(callee.stack), callee.stack + 8, callee.frame};
  }
  // Go, and code that is compiled as it runs, have frame pointers in place of a table.
  if (!rule) return Above(callee.frame);
  if (rule->base == FrameRule::Base::kUnknown || !rule->return_address) return {};
  const uint64_t stack =
      (rule->base == FrameRule::Base::kStack ? callee.stack : callee.frame) + rule->offset;
  return {Read(stack + *rule->return_address), stack,
          rule->frame_pointer ? Read(stack + *rule->frame_pointer) : callee.frame};
}

std::vector<uint64_t> ProcessView::Backtrace(Registers registers) const {
  // The shim's gate is in no file and has no frame. Its callers leave %rbp below the stack.
  if (PlaceOf(registers.instruction).binary == nullptr) {
    registers = {Read(registers.stack), registers.stack + 8, Read(registers.stack - 8)};
  }
  std::vector<uint64_t> addresses;
  for (; registers.instruction != 0 && addresses.size() < kMostFrames;
       registers = CallerOf(registers)) {
    addresses.push_back(registers.instruction);
  }
  return addresses;
}

uint64_t ProcessView::CalleeBefore(uint64_t return_address) const {
  constexpr uint8_t kCall = 0xe8;
  constexpr uint16_t kCallThroughTable = 0x15ff;
  constexpr uint16_t kJumpThroughTable = 0x25ff;
  constexpr uint32_t kLandingPad = 0xfa1e0ff3;  // endbr64
  constexpr uint8_t kBoundsPrefix = 0xf2;
  const auto operand_before = [&](uint64_t end) { return end + Read<int32_t>(end - 4); };
  if (Read<uint16_t>(return_address - 6) == kCallThroughTable) {
    return Read(operand_before(return_address));
  }
  if (Read<uint8_t>(return_address - 5) != kCall) return 0;
  const uint64_t target = operand_before(return_address);
  uint64_t stub = target + (Read<uint32_t>(target) == kLandingPad ? 4 : 0);
  stub += Read<uint8_t>(stub) == kBoundsPrefix ? 1 : 0;
  return Read<uint16_t>(stub) == kJumpThroughTable ? Read(operand_before(stub + 6)) : target;
}

// They are the file's last two words. A thread that has handed over may have yet to fall asleep.
Registers RegistersOfSleeper(int tid) {
  Registers registers;
  for (int nap = 0; nap < kMostNaps; ++nap, absl::SleepFor(absl::Milliseconds(1))) {
    std::ifstream file(absl::StrCat("/proc/", tid, "/syscall"));
    std::string word;
    if (file >> word && word == "running") continue;
    while (file >> word) {
      registers.stack = registers.instruction;
      if (!absl::SimpleHexAtoi(word, &registers.instruction)) registers.instruction = 0;
    }
    break;
  }
  return registers;
}

}  // namespace lockstep::vclock
