// One way between the tester and the program, as a spec describes it. See docs/connections.md.
#ifndef TESTER_SPEC_CONNECTION_H_
#define TESTER_SPEC_CONNECTION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tester/text/source.h"

namespace lockstep::spec {

using text::PlacedText;

inline constexpr int64_t kMaxFrameBytes = int64_t{1} << 20;

// Where one frame of the program's output ends and the next begins.
struct Framing {
  enum class Kind { kLine, kDatagram, kDelimiter, kSize, kLength };

  Kind kind = Kind::kLine;
  std::string delimiter;
  size_t size = 0;

  // A frame ends the length field's value, plus `adjust`, bytes after that field.
  size_t offset = 0;
  size_t width = 0;  // In bytes; 0 for a variable-length integer.
  bool little_endian = false;
  int64_t adjust = 0;
};

struct Connection {
  enum class Kind { kStdio, kPty, kDevice, kTcp, kUdp, kUnix, kUnixDatagram };

  // Whether it is the program's standard input and output.
  bool is_console() const { return kind == Kind::kStdio || kind == Kind::kPty; }
  bool is_terminal() const { return kind == Kind::kPty || kind == Kind::kDevice; }
  bool has_port() const { return kind == Kind::kTcp || kind == Kind::kUdp; }
  bool has_lines() const { return framing.kind == Framing::Kind::kLine; }
  bool has_datagrams() const { return kind == Kind::kUdp || kind == Kind::kUnixDatagram; }

  std::string name;  // Empty for the one in [sut].
  std::string place;
  Kind kind = Kind::kStdio;
  std::string address;   // "HOST:PORT" or a path, with its placeholders.
  bool listens = false;  // The tester does, and the program connects.
  bool open = true;      // At model time 0.
  bool outside = false;  // The other end may be no part of the world.
  int baud = 0;          // 0 leaves a device's speed as it is.
  Framing framing;
  std::vector<std::string> filter;
  std::vector<PlacedText> ignore;  // Besides those of [sut].
  std::vector<PlacedText> ignore_bytes;
};

}  // namespace lockstep::spec

#endif  // TESTER_SPEC_CONNECTION_H_
