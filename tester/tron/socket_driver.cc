// SocketAdapter: one TCP connection, on which the program's adapter speaks first.
#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "tester/adapter/process/queue_probe.h"
#include "tester/tron/live_driver.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"

namespace lockstep::tron {
namespace {

using online::Direction;
using vclock::RealClock;

enum Opcode {
  kDeclareInput = 1,
  kDeclareOutput,
  kBindToInput,
  kBindToOutput,
  kTimeUnit,
  kTimeout,
  kStartTest = 64,
  kGetError = 127,
};

// The rest of such a word counts the actions that it acknowledges.
constexpr int32_t kAcknowledgement = std::numeric_limits<int32_t>::min();

class SocketDriver : public LiveDriver {
 public:
  using LiveDriver::LiveDriver;

  absl::Status Configure() override {
    const std::vector<std::string>& words = options_.adapter_words;
    if (words.empty() || words.size() > 2) {
      return Invalid("SocketAdapter takes -- HOST PORT to connect, or -- PORT to listen");
    }
    ASSIGN_OR_RETURN(const int port, ParsePort(words.back()));

    // The program needs the clock before it gets to its adapter.
    if (options_.clock_port) RETURN_IF_ERROR(OpenClock(*options_.clock_port));
    RETURN_IF_ERROR(words.size() == 2 ? Dial(words.front(), port) : Answer(port));
    return Await([&] { return asked_; }, std::max(options_.stall_limit, kConnectPatience),
                 "the adapter has not asked to start the test");
  }

  absl::Status Start() override {
    RETURN_IF_ERROR(Write(ShortString("")));
    Begin();
    return Parse();
  }

  absl::Status Send(online::Event& event) override {
    const online::Action& input = event.action;
    const std::vector<int32_t> data = signature_.Encode(input);
    std::string frame = Int32(input.declaration + 1) + Int16(static_cast<uint16_t>(data.size()));
    for (const int32_t value : data) frame += Int32(value);
    if (clock_) {
      NoteSending(event);
    } else {
      probe_.Expect(socket_.get(), frame.size());
    }
    return Keep(Write(frame));
  }

  // On the virtual clock, time does not pass until they are acknowledged.
  online::Evidence Inspect() override { return {.inputs = adapter::FateOfInputs({&probe_})}; }

  void Finish(const absl::Status& error) override {
    if (asked_ && !begun_) SendAtOnce(socket_, ShortString(WithoutVerdictWord(error.message())));

    // A client ends when its adapter's connection does, but complains if the clock's goes first.
    socket_ = Descriptor();
  }

 private:
  absl::Status Dial(const std::string& host, int port) {
    const auto serve_until = [&](vclock::RealInstant next) {
      return Await([&] { return RealClock::now() >= next; }, vclock::kCentury, "");
    };
    ASSIGN_OR_RETURN(socket_, ConnectPatiently(host, port, serve_until));
    return absl::OkStatus();
  }

  absl::Status Answer(int port) {
    ASSIGN_OR_RETURN(listener_, Listen(options_.listen_address, port));
    if (port == 0 || !options_.quiet) {
      Say(absl::StrCat("waiting for the adapter on ", options_.listen_address, " port ",
                       PortOf(listener_)));
    }
    return Await([&] { return socket_.valid(); }, vclock::kCentury, "");
  }

  int descriptor() const override { return socket_.valid() ? socket_.get() : listener_.get(); }

  std::string Unfinished() const override {
    return bytes_.empty() ? "" : "the adapter sent a short frame: " + Hex(bytes_);
  }

  absl::Status Receive() override {
    if (!socket_.valid()) {
      ASSIGN_OR_RETURN(socket_, Accept(listener_));
      if (socket_.valid()) listener_ = Descriptor();
      return absl::OkStatus();
    }
    if (vclock::ReadSome(socket_.get(), bytes_) > 0) return Parse();
    if (!bytes_.empty()) return absl::AbortedError(Unfinished() + ", and closed its connection");
    return absl::AbortedError(absl::StrCat("the adapter closed its connection before the test ",
                                           begun_ ? "was over" : "began"));
  }

  absl::Status Write(absl::string_view bytes) const {
    if (SendAtOnce(socket_, bytes)) return absl::OkStatus();
    return absl::AbortedError("the adapter closed its connection, or has stopped reading it");
  }

  absl::Status Parse() {
    absl::string_view rest = bytes_;
    while (!rest.empty() && (begun_ || !asked_)) {
      Fields fields(rest);
      const absl::StatusOr<std::string> reply = begun_ ? ReadEvent(fields) : ReadRequest(fields);
      if (!reply.ok()) {
        return Invalid("the adapter sent a malformed frame, ", Hex(rest), ": ",
                       reply.status().message());
      }
      if (!fields.complete()) break;
      rest = fields.rest();
      if (!reply->empty()) RETURN_IF_ERROR(Write(*reply));
    }
    bytes_.erase(0, bytes_.size() - rest.size());
    return absl::OkStatus();
  }

  // These two return the reply, and do nothing unless the frame is complete.
  absl::StatusOr<std::string> ReadRequest(Fields& fields) {
    const int opcode = fields.Byte();
    const bool declares = opcode == kDeclareInput || opcode == kDeclareOutput;
    const bool binds = opcode == kBindToInput || opcode == kBindToOutput;
    const int32_t number = binds || opcode == kTimeout || opcode == kGetError ? fields.Int32() : 0;
    const int64_t unit = opcode == kTimeUnit ? fields.Int64() : 0;
    const std::string name = declares || binds ? fields.String() : "";
    if (!fields.complete()) return "";
    const Direction direction =
        opcode == kDeclareInput || opcode == kBindToInput ? Direction::kInput : Direction::kOutput;
    if (declares) return Int32(signature_.Code(signature_.AddChannel(direction, name)));
    if (binds) return Int32(signature_.Code(signature_.AddVariable(direction, number, name)));
    if (opcode == kTimeUnit) return Int32(signature_.Code(signature_.SetUnit(unit)));
    if (opcode == kTimeout) return Int32(signature_.Code(signature_.SetTimeout(number)));
    if (opcode == kGetError) return ShortString(signature_.Message(number));
    if (opcode != kStartTest) return Invalid("there is no opcode ", opcode);
    asked_ = true;
    return "";
  }

  absl::StatusOr<std::string> ReadEvent(Fields& fields) {
    const int32_t id = fields.Int32();
    if (id < 0) {
      if (clock_) unacknowledged_ -= id - kAcknowledgement;
      if (unacknowledged_ >= 0) return "";
      return Invalid("it acknowledges more inputs than were sent");
    }
    const size_t count = fields.Int16();
    if (!fields.complete()) return "";
    RETURN_IF_ERROR(signature_.CheckFrame(Direction::kOutput, id, count));
    std::vector<int32_t> data(count);
    for (int32_t& value : data) value = fields.Int32();
    if (!fields.complete()) return "";
    ASSIGN_OR_RETURN(online::Action output, signature_.Decode(Direction::kOutput, id, data));
    outputs_.push_back({std::move(output), RealClock::now()});
    return clock_ ? Int32(kAcknowledgement + 1) : "";
  }

  Descriptor listener_;
  Descriptor socket_;
  adapter::QueueProbe probe_;
  std::string bytes_;
  bool asked_ = false;  // The adapter has asked to start the test.
};

}  // namespace

std::unique_ptr<Driver> MakeSocketDriver(const Options& options, Signature& signature) {
  return std::make_unique<SocketDriver>(options, signature);
}

}  // namespace lockstep::tron
