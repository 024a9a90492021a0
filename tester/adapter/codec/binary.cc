#include "tester/adapter/codec/binary.h"

#include <algorithm>
#include <bit>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "vclock/base/errors.h"

namespace lockstep::adapter {
namespace {

using Field = BytePattern::Field;
using Type = Field::Type;
using spec::kMaxFrameBytes;

constexpr int kMaxVarintBytes = 9;

uint64_t Reversed(uint64_t number, int bits) { return __builtin_bswap64(number) >> (64 - bits); }

// The most significant bit comes first. Each read gives nothing if the bytes run out.
class BitReader {
 public:
  explicit BitReader(absl::string_view bytes) : bytes_(bytes) {}

  size_t bytes_read() const { return at_ / 8; }
  size_t bytes_left() const { return bytes_.size() - bytes_read(); }

  std::optional<uint64_t> Number(int bits, bool little_endian) {
    if (at_ + bits > bytes_.size() * 8) return std::nullopt;
    uint64_t number = 0;
    for (int i = 0; i < bits; ++i, ++at_) {
      number = number << 1 | (static_cast<uint8_t>(bytes_[at_ / 8]) >> (7 - at_ % 8) & 1);
    }
    return little_endian ? Reversed(number, bits) : number;
  }

  // Seven bits a byte, the lowest first, as in MQTT and Protocol Buffers.
  std::optional<uint64_t> Varint() {
    uint64_t number = 0;
    for (int i = 0; i < kMaxVarintBytes; ++i) {
      const std::optional<uint64_t> byte = Number(8, false);
      if (!byte) break;
      number |= (*byte & 0x7f) << (7 * i);
      if (*byte < 0x80) return number;
    }
    return std::nullopt;
  }

  std::optional<std::string> Bytes(size_t count) {
    if (count > bytes_left()) return std::nullopt;
    at_ += count * 8;
    return std::string(bytes_.substr(bytes_read() - count, count));
  }

 private:
  absl::string_view bytes_;
  size_t at_ = 0;
};

struct BitWriter {
  void Number(uint64_t number, int bits, bool little_endian) {
    if (little_endian) number = Reversed(number, bits);
    for (int bit = bits - 1; bit >= 0; --bit, ++at) {
      if (at % 8 == 0) bytes.push_back(0);
      bytes.back() = static_cast<char>(bytes.back() | (number >> bit & 1) << (7 - at % 8));
    }
  }

  std::string bytes;
  size_t at = 0;  // Only its remainder by 8 matters.
};

std::optional<std::string> ReadNumber(const Field& field, BitReader& reader) {
  const std::optional<uint64_t> raw = field.type == Type::kVarint
                                          ? reader.Varint()
                                          : reader.Number(field.bits, field.little_endian);
  if (!raw) return std::nullopt;
  if (field.type == Type::kSigned) {
    return absl::StrCat(static_cast<int64_t>(*raw << (64 - field.bits)) >> (64 - field.bits));
  }
  if (field.type != Type::kFloat) return absl::StrCat(*raw);
  return absl::StrFormat("%.17g", field.bits == 64
                                      ? std::bit_cast<double>(*raw)
                                      : std::bit_cast<float>(static_cast<uint32_t>(*raw)));
}

// Returns whether the content fits.
bool Write(const Field& field, const std::string& content, BitWriter& writer) {
  uint64_t raw = 0;
  if (field.type == Type::kBytes) {
    writer.bytes += content;
    return field.count.value_or(content.size()) == content.size();
  }
  if (field.type == Type::kFloat) {
    double real = 0;
    if (!absl::SimpleAtod(content, &real)) return false;
    raw = field.bits == 64 ? std::bit_cast<uint64_t>(real)
                           : std::bit_cast<uint32_t>(static_cast<float>(real));
  } else if (field.type == Type::kSigned) {
    int64_t number = 0;
    if (!absl::SimpleAtoi(content, &number)) return false;
    if (number >> (field.bits - 1) != (number < 0 ? -1 : 0)) return false;
    raw = number;
  } else {
    const int bits = field.type == Type::kVarint ? 7 * kMaxVarintBytes : field.bits;
    if (!absl::SimpleAtoi(content, &raw) || raw >> (bits - 1) > 1) return false;
  }
  if (field.type == Type::kVarint) {
    for (; raw >= 0x80; raw >>= 7) writer.Number(raw | 0x80, 8, false);
  }
  writer.Number(raw, field.type == Type::kVarint ? 8 : field.bits, field.little_endian);
  return true;
}

absl::StatusOr<Field> ParseType(const std::string& type, const std::vector<Field>& earlier) {
  if (type == "bytes") return Field();
  if (type == "varint") return Field{.type = Type::kVarint};
  if (size_t count = 0; RE2::FullMatch(type, R"(bytes\[(\d{1,7})\])", &count)) {
    return Field{.count = count};
  }
  if (std::string name; RE2::FullMatch(type, R"(bytes\[(.+)\])", &name)) {
    const auto found = std::ranges::find(earlier, name, &Field::name);
    if (found == earlier.end() || found->type == Type::kBytes || found->type == Type::kFloat) {
      return Invalid("'" + name + "' is no earlier field with a whole number");
    }
    return Field{.counted_by = found - earlier.begin()};
  }
  char letter = 0;
  int bits = 0;
  std::string order;
  if (!RE2::FullMatch(type, R"(([uif])([1-9]\d?)(be|le|))", &letter, &bits, &order) || bits > 64 ||
      (letter == 'f' && bits != 32 && bits != 64) || (order == "le" && bits % 8 != 0)) {
    return Invalid("'" + type +
                   "' is not a type such as u8, u4, i16le, u32be, f32, varint or bytes[4]");
  }
  const Type integer = letter == 'u' ? Type::kUnsigned : Type::kSigned;
  return Field{letter == 'f' ? Type::kFloat : integer, bits, order == "le"};
}

// Of `{label:type}`, where the label is a name, a number or "_".
absl::StatusOr<Field> ParseField(std::string label, const std::string& type,
                                 const std::vector<Field>& earlier) {
  absl::StatusOr<Field> field = ParseType(type, earlier);
  if (!field.ok() || label == "_") return field;
  if (RE2::FullMatch(label, R"([A-Za-z_]\w*(?:\[\d+\]|\.\w+)*)")) {
    field->name = label;
    return field;
  }
  if (uint64_t number = 0; RE2::FullMatch(label, "0x([[:xdigit:]]+)", RE2::Hex(&number))) {
    label = absl::StrCat(number);
  }
  BitWriter writer;
  if (field->type == Type::kBytes || !Write(*field, label, writer)) {
    return Invalid("'" + label + "' is no name, and no number that fits " + type);
  }
  BitReader reader(writer.bytes);
  field->constant = ReadNumber(*field, reader);  // As Match will spell it.
  return field;
}

absl::StatusOr<Field> ParseNext(re2::StringPiece& rest, const std::vector<Field>& earlier) {
  std::string first;
  std::string second;
  if (RE2::Consume(&rest, "(?:0x)?((?:[[:xdigit:]]{2})+)", &first)) {
    return Field::Literal(absl::HexStringToBytes(first));
  }
  if (RE2::Consume(&rest, R"re("([^"]*)")re", &first)) return Field::Literal(first);
  if (RE2::Consume(&rest, R"(\?\?)")) return Field{.count = 1};
  if (RE2::Consume(&rest, R"(\.\.\.)")) return Field();
  if (RE2::Consume(&rest, R"(\{([^:{}]+):([^:{}]+)\})", &first, &second)) {
    return ParseField(first, second, earlier);
  }
  return Invalid("cannot read " + Quote(std::string(rest.substr(0, 20))) +
                 R"(; the parts are pairs of hex digits, "text", {name:type}, ?? and ...)");
}

}  // namespace

absl::StatusOr<size_t> Splitter::DeclaredSize() const {
  if (framing_.kind == spec::Framing::Kind::kSize) return framing_.size;
  if (rest().size() <= framing_.offset) return 0;
  BitReader reader(rest().substr(framing_.offset));
  const std::optional<uint64_t> length =
      framing_.width == 0
          ? reader.Varint()
          : reader.Number(static_cast<int>(framing_.width) * 8, framing_.little_endian);
  if (!length && reader.bytes_read() < kMaxVarintBytes) return 0;
  const size_t header = framing_.offset + reader.bytes_read();
  const int64_t body =
      static_cast<int64_t>(std::min<uint64_t>(length.value_or(0), INT32_MAX)) + framing_.adjust;
  const std::string start = QuoteBytes(rest().substr(0, header));
  if (!length || body < 0) {
    return absl::DataLossError("the program sent a frame with an impossible length: " + start);
  }
  if (header + body <= kMaxFrameBytes) return header + body;
  return absl::ResourceExhaustedError("the program began a frame of more than 1 MiB: " + start);
}

absl::StatusOr<std::optional<absl::string_view>> Splitter::Take() {
  const bool lines = framing_.kind == spec::Framing::Kind::kLine;
  if (!lines && framing_.kind != spec::Framing::Kind::kDelimiter) {
    ASSIGN_OR_RETURN(const size_t size, DeclaredSize());
    if (size == 0 || size > rest().size()) return std::nullopt;
    return buffer_.Take(size);
  }
  const absl::string_view mark = lines ? absl::string_view("\n") : framing_.delimiter;
  while (!lines && absl::StartsWith(rest(), mark)) buffer_.Take(mark.size());
  const absl::string_view reach = rest().substr(0, kMaxFrameBytes + mark.size());
  if (lines) {
    if (const auto line = buffer_.TakeLine(reach.size())) return line;
  } else if (const size_t end = reach.find(mark); end != absl::string_view::npos) {
    return buffer_.Take(end + mark.size()).substr(0, end);
  }
  if (reach.size() < kMaxFrameBytes + mark.size()) return std::nullopt;
  return absl::ResourceExhaustedError(
      absl::StrCat("the program ", lines ? "printed a line" : "sent a frame",
                   " of more than 1 MiB, which starts ", Quote(reach.substr(0, 40))));
}

absl::StatusOr<BytePattern> BytePattern::Parse(const std::string& text) {
  BytePattern pattern;
  int bits = 0;
  re2::StringPiece rest = text;
  const RE2 space(R"(\s*)");
  while (RE2::Consume(&rest, space) && !rest.empty()) {
    ASSIGN_OR_RETURN(Field field, ParseNext(rest, pattern.fields));
    if (bits % 8 != 0 && (field.bits == 0 || field.little_endian)) break;
    bits += field.bits;
    pattern.fields.push_back(std::move(field));
  }
  if (bits % 8 != 0) return Invalid("bit fields must add up to whole bytes");
  return pattern;
}

BytePattern BytePattern::ParseText(const std::string& text) {
  // Other braces stay as they are, so JSON needs no escapes.
  const RE2 placeholder(R"((?s)(.*?)(?:\{(\{\w+\})\}|\{([A-Za-z_]\w*(?:\[\d+\]|\.\w+)*)\}))");
  BytePattern pattern;
  re2::StringPiece rest = text;
  for (std::string before, escaped, name;
       RE2::Consume(&rest, placeholder, &before, &escaped, &name);) {
    pattern.fields.push_back(Field::Literal(before + escaped));
    if (!name.empty()) pattern.fields.push_back({.name = name});
  }
  pattern.fields.push_back(Field::Literal(std::string(rest)));
  return pattern;
}

std::optional<std::vector<std::string>> BytePattern::Match(absl::string_view frame) const {
  BitReader reader(frame);
  std::vector<std::string> contents;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    size_t count = field.count.value_or(0);
    if (field.counted_by) {
      if (!absl::SimpleAtoi(contents[*field.counted_by], &count)) return std::nullopt;
    } else if (field.type == Type::kBytes && !field.count) {
      size_t bits_after = 0;  // The rest leaves room for a trailer of fixed size.
      for (size_t later = i + 1; later < fields.size(); ++later) {
        bits_after += fields[later].bits + 8 * fields[later].count.value_or(0);
      }
      count = reader.bytes_left() - std::min(reader.bytes_left(), bits_after / 8);
    }
    auto content = field.type == Type::kBytes ? reader.Bytes(count) : ReadNumber(field, reader);
    if (!content || (field.constant && field.constant != content)) return std::nullopt;
    contents.push_back(*std::move(content));
  }
  if (reader.bytes_left() > 0) return std::nullopt;
  return contents;
}

absl::StatusOr<std::string> BytePattern::Fill(
    absl::FunctionRef<absl::StatusOr<std::string>(const Field&)> content) const {
  BitWriter writer;
  for (const Field& field : fields) {
    if (field.constant && Write(field, *field.constant, writer)) continue;
    ASSIGN_OR_RETURN(const std::string text, content(field));
    if (Write(field, text, writer)) continue;
    return absl::OutOfRangeError(
        absl::StrCat(field.name, " is ", Quote(text), ", which does not fit its field"));
  }
  return std::move(writer.bytes);
}

std::string Quote(absl::string_view text) {
  constexpr size_t kShown = 200;
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kShown)), "\"",
                      text.size() > kShown ? absl::StrCat("... (", text.size(), " bytes)") : "");
}

std::string QuoteBytes(absl::string_view bytes) {
  constexpr size_t kShown = 64;
  const std::string hex = absl::BytesToHexString(bytes.substr(0, kShown));
  return absl::StrCat("[", absl::StrJoin(absl::StrSplit(hex, absl::ByLength(2)), " "), "]",
                      bytes.size() > kShown ? absl::StrCat("... (", bytes.size(), " bytes)") : "");
}

}  // namespace lockstep::adapter
