#include "vclock/net/capture.h"

#include "absl/strings/str_cat.h"
#include "vclock/base/errors.h"

namespace lockstep::net {
namespace {

constexpr uint32_t kSnapLength = 65'535;
constexpr uint32_t kPcapInNanoseconds = 0xa1b23c4d;
constexpr uint32_t kSectionBlock = 0x0a0d0d0a;
constexpr uint32_t kByteOrderMark = 0x1a2b3c4d;
constexpr uint32_t kInterfaceBlock = 1;
constexpr uint32_t kPacketBlock = 6;
constexpr uint16_t kNameOption = 2;
constexpr uint16_t kResolutionOption = 9;

// Both formats are in the writer's byte order.
template <typename... Fields>
std::string Pack(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

std::string Padded(std::string bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4);
  return bytes;
}

std::string Option(uint16_t code, const std::string& value) {
  return Pack(code, static_cast<uint16_t>(value.size())) + Padded(value);
}

}  // namespace

absl::StatusOr<Capture> Capture::Create(const std::string& path, int nodes, uint32_t link_type,
                                        absl::Time start) {
  Capture capture;
  capture.has_interfaces_ = path.ends_with(".pcapng");
  capture.start_ = absl::ToUnixNanos(start);
  ASSIGN_OR_RETURN(capture.file_,
                   vclock::OutputFile::Prepare(path, vclock::OutputFile::Mode::kBuffered,
                                               vclock::OutputKind::kCapture));
  if (!capture.has_interfaces_) {
    capture.file_->Write(
        Pack(kPcapInNanoseconds, uint16_t{2}, uint16_t{4}, uint64_t{0}, kSnapLength, link_type));
    return capture;
  }
  capture.AddBlock(kSectionBlock, Pack(kByteOrderMark, uint16_t{1}, uint16_t{0}, int64_t{-1}));
  for (int node = 0; node < nodes; ++node) {
    capture.AddBlock(kInterfaceBlock,
                     Pack(static_cast<uint16_t>(link_type), uint16_t{0}, kSnapLength) +
                         Option(kNameOption, absl::StrCat("node", node)) +
                         Option(kResolutionOption, "\x09") + Option(0, ""));
  }
  return capture;
}

void Capture::Add(const Frame& frame) {
  file_->Begin();
  const uint64_t time = start_ + frame.start.count();
  const auto size = static_cast<uint32_t>(frame.bytes.size());
  const auto word = [](uint64_t value) { return static_cast<uint32_t>(value); };
  if (has_interfaces_) {
    AddBlock(kPacketBlock,
             Pack(word(frame.sender), word(time >> 32), word(time), size, size) + frame.bytes);
  } else {
    file_->Write(Pack(word(time / std::nano::den), word(time % std::nano::den), size, size) +
                 frame.bytes);
  }
}

void Capture::AddBlock(uint32_t type, std::string body) {
  body = Padded(std::move(body));
  const auto size = static_cast<uint32_t>(body.size() + (3 * sizeof type));
  file_->Write(Pack(type, size) + body + Pack(size));
}

}  // namespace lockstep::net
