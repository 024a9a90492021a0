#include "tester/adapter/fmi/protocol.h"

#include <cstring>
#include <type_traits>

namespace lockstep::fmi {
namespace {

// Each lists a type's fields, for writing and for reading alike.
void Fields(auto& visit, spec::FmuVariable& it) { visit(it.fmu, it.name, it.place); }
void Fields(auto& visit, spec::FmuParameter& it) { visit(it.variable, it.number, it.text); }
void Fields(auto& visit, spec::Fmu& it) {
  visit(it.name, it.place, it.file, it.step, it.resolution, it.fixed_step, it.rollback,
        it.parameters);
}
void Fields(auto& visit, spec::FmuTrigger& it) {
  visit(it.kind, it.variable, it.threshold, it.period, it.first);
}
void Fields(auto& visit, spec::Transfer& it) { visit(it.variable); }
void Fields(auto& visit, spec::Coupling& it) { visit(it.is_output, it.trigger, it.gets, it.sets); }
void Fields(auto& visit, Fineness& it) {
  visit(it.division, it.finest_resolution, it.brackets, it.width, it.bias);
}
void Fields(auto& visit, HostSetup& it) {
  visit(it.cosimulation.fmus, it.cosimulation.under_test, it.cosimulation.couplings, it.folder,
        it.seed, it.duration, it.shortest_look, it.fineness);
}
void Fields(auto& visit, Ready& it) { visit(it.error, it.steppings, it.notes); }
void Fields(auto& visit, Request& it) { visit(it.settings, it.limit, it.interrupts); }
void Fields(auto& visit, Raised& it) { visit(it.action, it.readings, it.lateness); }
void Fields(auto& visit, Failure& it) { visit(it.fmu, it.is_fault, it.text); }
void Fields(auto& visit, Reply& it) {
  visit(it.time, it.raised, it.failure, it.due, it.coming, it.notes);
}

// Reads if it has bytes to read from, and otherwise writes.
class Coder {
 public:
  Coder() = default;
  explicit Coder(absl::string_view bytes) : unread_(bytes) {}

  void operator()(auto&... fields) { (Code(fields), ...); }

  std::string& written() { return written_; }
  bool read_exactly() const { return !short_ && unread_->empty(); }

 private:
  void Copy(void* data, size_t size) {
    if (!unread_) {
      written_.append(static_cast<const char*>(data), size);
    } else if (size > unread_->size()) {
      short_ = true;
    } else {
      std::memcpy(data, unread_->data(), size);
      unread_->remove_prefix(size);
    }
  }

  template <typename Value>
  void Code(Value& value) {
    if constexpr (requires { value.has_value(); }) {
      char present = value.has_value() ? 1 : 0;
      Code(present);
      if (present != 0) Code(unread_ ? value.emplace() : *value);
    } else if constexpr (requires { value.resize(0); }) {
      size_t size = value.size();
      Code(size);
      if (unread_) value.resize(std::min(size, unread_->size() + 1));
      for (auto& item : value) Code(item);
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      Copy(&value, sizeof value);
    } else {
      Fields(*this, value);
    }
  }

  std::string written_;
  std::optional<absl::string_view> unread_;
  bool short_ = false;
};

}  // namespace

template <typename Message>
std::string Encode(const Message& message) {
  Coder coder;
  size_t size = 0;
  coder(size, const_cast<Message&>(message));  // Writing changes nothing.
  size = coder.written().size();
  std::memcpy(coder.written().data(), &size, sizeof size);
  return std::move(coder.written());
}

bool IsWhole(absl::string_view bytes) {
  size_t size = sizeof size;
  if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
  return bytes.size() >= std::max(size, sizeof size);
}

template <typename Message>
std::optional<Message> Decode(absl::string_view bytes) {
  Coder coder(bytes);
  size_t size = 0;
  Message message;
  coder(size, message);
  if (!coder.read_exactly()) return std::nullopt;
  return message;
}

template std::string Encode(const HostSetup&);
template std::string Encode(const Ready&);
template std::string Encode(const Request&);
template std::string Encode(const Reply&);
template std::optional<HostSetup> Decode(absl::string_view);
template std::optional<Ready> Decode(absl::string_view);
template std::optional<Request> Decode(absl::string_view);
template std::optional<Reply> Decode(absl::string_view);

}  // namespace lockstep::fmi
