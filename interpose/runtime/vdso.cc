#include "interpose/runtime/vdso.h"

#include <sys/mman.h>

#include <cstring>

#include "interpose/calls/clocks.h"
#include "interpose/calls/random.h"
#include "interpose/runtime/member.h"

namespace lockstep::shim {
namespace {

constexpr size_t kMaxFunctions = 4;
constexpr size_t kFarJumpRoom = 16;

uintptr_t ReplacementFor(std::string_view name) {
  if (name == "__vdso_clock_gettime") return reinterpret_cast<uintptr_t>(ReadClock);
  if (name == "__vdso_gettimeofday") return reinterpret_cast<uintptr_t>(ReadTimeOfDay);
  if (name == "__vdso_time") return reinterpret_cast<uintptr_t>(ReadSeconds);
  const bool random = name == "__vdso_getrandom" && World().settings.order.seeded;
  return random ? reinterpret_cast<uintptr_t>(GetrandomInVdso) : 0;
}

bool Write(std::span<const Patch> patches, uintptr_t base, size_t size) {
  if (Sys(SYS_mprotect, base, size, PROT_READ | PROT_WRITE) != 0) return Apply(patches);
  for (const Patch& patch : patches) {
    std::memcpy(reinterpret_cast<void*>(patch.address), patch.bytes.data(), patch.size);
  }
  return Sys(SYS_mprotect, base, size, PROT_READ | PROT_EXEC) == 0;
}

}  // namespace

bool PatchVdso(uintptr_t base) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(base);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(base + header.e_shoff),
                           header.e_shnum);
  const size_t size = RoundUpToPage(header.e_shoff + sections.size_bytes());
  // Entry points may be only five bytes apart, so a far jump goes in the unused end of the image.
  uintptr_t spare = base + size;
  std::array<Patch, 2 * kMaxFunctions> patches;
  size_t count = 0;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const auto* names = reinterpret_cast<const char*>(base + sections[section.sh_link].sh_offset);
    const std::span symbols(reinterpret_cast<const Elf64_Sym*>(base + section.sh_offset),
                            section.sh_size / sizeof(Elf64_Sym));
    for (const Elf64_Sym& symbol : symbols) {
      uintptr_t target = ReplacementFor(names + symbol.st_name);
      if (target == 0) continue;
      const uintptr_t entry = base + symbol.st_value;
      if (NearJump(entry, target).size == 0) {
        spare -= kFarJumpRoom;
        patches[count++] = FarJump(spare, target);
        target = spare;
      }
      patches[count++] = NearJump(entry, target);
    }
  }
  return Write({patches.data(), count}, base, size);
}

}  // namespace lockstep::shim
