// Reads the keys that say how actions travel: connections, frames, wordings and bounds.
#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"
#include "tester/spec/readers.h"
#include "tester/spec/topology.h"

namespace lockstep::spec {
namespace {

using Kind = Connection::Kind;
using Change = Wording::Change;
using online::ActionDeclaration;

constexpr std::array<std::pair<const char*, Kind>, 6> kSchemes = {{
    {"tcp://", Kind::kTcp},
    {"udp://", Kind::kUdp},
    {"unix://", Kind::kUnix},
    {"unixgram://", Kind::kUnixDatagram},
    {"pty://", Kind::kDevice},
    {"serial://", Kind::kDevice},
}};

// By NodeEventKind.
constexpr std::array kNodeEvents = {"sends", "receives", "misses", "prints", "warns", "exits"};

bool IsHostAndPort(const std::string& address) {
  std::string port;
  if (!RE2::FullMatch(address, R"((?:\[[^\]]+\]|[^:/\[\]]+):(\d+|\{\w+\}))", &port)) return false;
  int number = 0;
  return port.front() == '{' || (absl::SimpleAtoi(port, &number) && number > 0 && number < 65536);
}

void ReadAddress(TableReader& reader, const PlacedText& from, Connection& connection) {
  connection.place = from.place;
  const std::string text = reader.WithoutNul(from);
  if (!connection.listens && (text == "stdio" || text == "pty")) {
    connection.kind = text == "pty" ? Kind::kPty : Kind::kStdio;
    return;
  }
  for (const auto& [scheme, kind] : kSchemes) {
    absl::string_view rest = text;
    if (!absl::ConsumePrefix(&rest, scheme) || rest.empty()) continue;
    connection.kind = kind;
    connection.address = std::string(rest);
    if (!connection.has_port() || IsHostAndPort(connection.address)) return;
    return reader.Refuse(from.place, "'", text, "' needs a host and a port from 1 to 65535, as in ",
                         scheme, "127.0.0.1:{port} or ", scheme, "[::1]:5683");
  }
  reader.Refuse(from.place, "cannot ", connection.listens ? "listen" : "connect", " by '", text,
                "'; the ways are ", connection.listens ? "" : "stdio, pty, ",
                "tcp://HOST:PORT, udp://HOST:PORT, unix://PATH, unixgram://PATH, "
                "pty://PATH and serial://PATH");
}

Framing ReadLengthField(TableReader& reader, const toml::table& table, const PlacedText& type) {
  Framing framing = {.kind = Framing::Kind::kLength};
  size_t bits = 0;
  std::string order;
  if (type.text != "varint" &&
      !RE2::FullMatch(type.text, "u(8|16|24|32|64)(be|le|)", &bits, &order)) {
    reader.Refuse(type.place, "length is u8, u16, u24, u32 or u64, with be or le, or varint");
  }
  framing.width = bits / 8;
  framing.little_endian = order == "le";
  framing.offset = reader.Number<int64_t>(table, "offset", 0, kMaxFrameBytes).value_or(0);
  framing.adjust = reader.Number(table, "adjust", -kMaxFrameBytes, kMaxFrameBytes).value_or(0);
  return framing;
}

Framing ReadFrameTable(TableReader& reader, const toml::table& table) {
  const std::string place = reader.Place(table.source());
  reader.AllowKeys(table, "of frame",
                   {"delimiter", "delimiter_bytes", "size", "length", "offset", "adjust"});
  if (CountKeys(table, {"delimiter", "delimiter_bytes", "size", "length"}) != 1) {
    reader.Refuse(place, "frame needs just one of delimiter, delimiter_bytes, size and length");
  }
  if (const auto type = reader.Text(table, "length")) return ReadLengthField(reader, table, *type);
  if (table.size() > 1) reader.Refuse(place, "offset and adjust go with length");
  if (const auto size = reader.Number<int64_t>(table, "size", 1, kMaxFrameBytes)) {
    return {.kind = Framing::Kind::kSize, .size = static_cast<size_t>(*size)};
  }
  std::string delimiter = reader.Text(table, "delimiter").value_or(PlacedText()).text;
  if (const auto hex = reader.Text(table, "delimiter_bytes")) {
    if (!RE2::FullMatch(hex->text, "(?: *[[:xdigit:]]{2})+ *")) {
      reader.Refuse(place, R"(delimiter_bytes is pairs of hex digits, such as "0d 0a")");
    }
    delimiter = absl::HexStringToBytes(absl::StrReplaceAll(hex->text, {{" ", ""}}));
  }
  if (delimiter.empty()) reader.Refuse(place, "the delimiter is empty");
  return {.kind = Framing::Kind::kDelimiter, .delimiter = delimiter};
}

Framing ReadFraming(TableReader& reader, const toml::node* node, bool datagrams) {
  if (node == nullptr) return {datagrams ? Framing::Kind::kDatagram : Framing::Kind::kLine};
  if (node->is_table()) return ReadFrameTable(reader, *node->as_table());
  const std::string word = node->value_or(std::string());
  if (word == "datagram" && datagrams) return {Framing::Kind::kDatagram};
  if (word != "line") {
    reader.Refuse(*node,
                  R"(frame is "line", "datagram" (for udp:// and unixgram://), or a table such as )"
                  R"({ length = "u16be" }, { delimiter = ";" } or { size = 8 })");
  }
  return {};
}

Connection ReadConnection(TableReader& reader, const toml::table& table) {
  Connection connection = {.place = reader.Place(table.source()),
                           .listens = table.contains("listen")};
  if (const auto address = reader.Text(table, connection.listens ? "listen" : "connect")) {
    ReadAddress(reader, *address, connection);
  }
  const auto refuse = [&](const char* why) { reader.Refuse(connection.place, why); };
  if (connection.listens && table.contains("connect")) refuse("give connect or listen, not both");
  connection.open = reader.Flag(table, "open").value_or(true);
  connection.outside = reader.Flag(table, "outside").value_or(false);
  if (connection.is_console() && (!connection.open || connection.outside)) {
    refuse("open and outside do not apply to stdio and pty");
  }
  connection.baud = reader.Number(table, "baud", 50, 4'000'000).value_or(0);
  if (connection.baud != 0 && connection.kind != Kind::kDevice) refuse("baud is for serial://");
  connection.framing = ReadFraming(reader, table.get("frame"), connection.has_datagrams());
  connection.filter = reader.List(table, "filter");
  connection.ignore_bytes = reader.PlacedList(table, "ignore_bytes");
  return connection;
}

int ReadSignal(TableReader& reader, const PlacedText& name) {
  for (int number = 1; number < SIGSYS; ++number) {  // SIGSYS is the shim's.
    if (absl::StripPrefix(name.text, "SIG") == sigabbrev_np(number)) return number;
  }
  reader.Refuse(name.place, "'" + name.text + R"(' is not a signal such as "SIGHUP" or "SIGUSR1")");
  return 0;
}

void AddSignal(TableReader& reader, const toml::table& table, const std::string& place,
               online::BoundsDeclaration signal, ActionDeclaration& declared, Wording& wording) {
  if (!RE2::FullMatch(signal.name, R"([A-Za-z_]\w*)") ||
      std::ranges::count(declared.values, signal.name) > 0 ||
      std::ranges::count(declared.bounds, signal.name, &online::BoundsDeclaration::name) > 0) {
    reader.Refuse(place, "'" + signal.name + "' must be a word that names nothing else here");
  }
  Scaling& scaling = wording.scalings.emplace_back();
  scaling.scale = reader.Number(table, "scale", 1e-9, 1e9).value_or(scaling.scale);
  scaling.decimals = reader.Number(table, "decimals", 0, 9).value_or(scaling.decimals);
  scaling.error = reader.Number(table, "error", 0.0, 1e9).value_or(scaling.error);
  signal.grain = scaling.scale / std::pow(10, scaling.decimals);
  signal.steps = std::llround(std::clamp(std::pow(10, scaling.decimals) / scaling.scale, 1.0, 1e6));
  declared.bounds.push_back(std::move(signal));
}

void ReadBounds(TableReader& reader, const toml::table& table, ActionDeclaration& declared,
                Wording& wording) {
  const bool input = declared.direction == online::Direction::kInput;
  reader.AllowKeys(table, input ? "of an input's bounds" : "of an output's bounds",
                   {"name", "low", "high", "scale", input ? "decimals" : "error", "sets"});
  const std::string place = reader.Place(table.source());
  const auto name = reader.Text(table, "name");
  const auto low = reader.Text(table, "low");
  const auto high = reader.Text(table, "high");
  if (!name || !low || !high) {
    return reader.Refuse(place,
                         R"(bounds are like { name = "t", low = "t_low", high = "t_high" })");
  }
  const std::string sets = reader.Text(table, "sets").value_or(PlacedText()).text;
  AddSignal(reader, table, place,
            {.name = name->text, .low = low->text, .high = high->text, .sets = sets}, declared,
            wording);
}

void ReadReals(TableReader& reader, const toml::node& reals, ActionDeclaration& declared,
               Wording& wording) {
  constexpr char kForm[] = R"(reals are like ["x", { name = "level", variable = "Tank.h" }])";
  if (!reals.is_array()) return reader.Refuse(reals, kForm);
  const bool input = declared.direction == online::Direction::kInput;
  const toml::table no_keys;
  for (const toml::node& item : *reals.as_array()) {
    const toml::table& table = item.is_table() ? *item.as_table() : no_keys;
    reader.AllowKeys(table, input ? "of an input's reals" : "of an output's reals",
                     {"name", "variable", "scale", input ? "decimals" : "error"});
    const std::string place = reader.Place(item.source());
    const PlacedText plain = {item.value_or(std::string())};
    const std::string name = reader.Text(table, "name").value_or(plain).text;
    const std::string variable = reader.Text(table, "variable").value_or(PlacedText{name}).text;
    if (variable.empty()) return reader.Refuse(place, kForm);

    // "Tank.h" is "h" in patterns.
    AddSignal(
        reader, table, place,
        {.name = name.empty() || name == variable ? variable.substr(variable.rfind('.') + 1) : name,
         .variable = variable},
        declared, wording);
  }
}

void ReadPatterns(TableReader& reader, const toml::table& table, Wording& wording) {
  wording.send = reader.Text(table, "send");
  wording.bytes = reader.Text(table, table.contains("send_bytes") ? "send_bytes" : "match_bytes");
  const toml::array* lines = table.get_as<toml::array>("match");
  if (lines != nullptr && !lines->empty()) {
    wording.match = reader.PlacedList(table, "match");
  } else if (const auto line = reader.Text(table, "match")) {
    wording.match = {*line};
  }
  if (wording.bytes && (wording.send || !wording.match.empty())) {
    reader.Refuse(wording.bytes->place, "an action is either text or bytes, not both");
  }
}

void ReadChange(TableReader& reader, const PlacedText& word, const Connection& connection,
                bool input, Wording& wording) {
  if (word.text != "connect" && word.text != "close") {
    return reader.Refuse(
        word.place,
        input ? R"(do can only be "connect" or "close")"
              : R"(on can only be "exit", "connect" or "close", or in a network's monitor )"
                R"("sends", "receives", "misses", "prints", "warns" or "exits")");
  }
  const bool connects = word.text == "connect";
  wording.change = connects ? Change::kConnect : Change::kClose;
  if (connects && (connection.is_console() || connection.listens == input)) {
    reader.Refuse(word.place, input ? "the tester can connect only to an address in connect"
                                    : "the program can connect only to an address in listen");
  }
  const bool is_stream_socket = connection.kind == Kind::kTcp || connection.kind == Kind::kUnix;
  if ((connection.listens && !is_stream_socket) || (!input && connection.has_datagrams())) {
    reader.Refuse(word.place, "this kind of connection cannot tell of a " + word.text);
  }
}

// Of an output that is an exit, a connect or a close.
void CheckEvent(TableReader& reader, const std::string& place, const Spec& spec,
                const ActionDeclaration& declared, const Wording& wording) {
  if (!wording.match.empty() || wording.bytes) {
    reader.Refuse(place, "an output has either on or match, not both");
  }
  const bool has_status = wording.on_exit && wording.signal == 0;
  if (declared.values.size() > (has_status ? 1 : 0) || !declared.bounds.empty()) {
    reader.Refuse(place, has_status ? "an exit has one value at most, its status"
                                    : "this output can have no values");
  }
  for (size_t i = 0; i < spec.wordings.size(); ++i) {
    const Wording& other = spec.wordings[i];
    if (spec.actions[i].direction == online::Direction::kInput) continue;
    if (wording.on_exit && other.on_exit && other.signal == wording.signal) {
      reader.Refuse(place, "the exit is mapped to an output already");
    } else if (!wording.on_exit && other.change == wording.change &&
               other.connection == wording.connection) {
      reader.Refuse(place, "this event is mapped to an output already");
    }
  }
}

// A number, or the name of a value. By default it is the value that is named like the key.
NodeChoice ReadNodeChoice(TableReader& reader, const toml::table& table, const std::string& key,
                          const ActionDeclaration& declared) {
  const toml::node* given = table.get(key);
  if (given != nullptr && !given->is_string())
    return {reader.Number(table, key, 0, net::kMostNodes - 1)};
  const std::string name = given == nullptr ? key : given->value_or(key);
  const auto found = std::ranges::find(declared.values, name);
  if (found != declared.values.end()) return {.value = found - declared.values.begin()};
  if (given == nullptr) return {};
  reader.Refuse(*given, key,
                " is a node's number or the name of one of this action's values, and '", name,
                "' is neither");
  return {};
}

NodeWording ReadNodeWording(TableReader& reader, const toml::table& table,
                            const ActionDeclaration& declared) {
  using enum NodeEventKind;
  NodeWording nodes;
  const auto word = std::ranges::find(kNodeEvents, table["on"].value_or(std::string()));
  if (word != kNodeEvents.end()) nodes.on = static_cast<NodeEventKind>(word - kNodeEvents.begin());
  if (nodes.on || table.contains("node")) nodes.place = declared.place;

  const bool chooses = nodes.on || declared.direction == online::Direction::kInput;
  const bool arrives = nodes.on == kReceives || nodes.on == kMisses;
  const bool is_line = nodes.on == kPrints || nodes.on == kWarns;
  for (const auto& [key, fits, partner] : {
           std::tuple("node", chooses,
                      R"(on = "sends", "receives", "misses", "prints", "warns" or "exits")"),
           {"sender", arrives, R"(on = "receives" or "misses")"},
           {"causes", nodes.on == kMisses, R"(on = "misses")"},
           {"match", !nodes.on || is_line, R"(on = "prints" or "warns", or with no on)"},
           {"match_bytes", !is_line && nodes.on != kExits,
            R"(on = "sends", "receives" or "misses")"},
       }) {
    if (const toml::node* given = table.get(key); given != nullptr && !fits) {
      reader.Refuse(*given, key, " goes with ", partner);
    }
  }
  if (chooses) nodes.node = ReadNodeChoice(reader, table, "node", declared);
  if (arrives) nodes.sender = ReadNodeChoice(reader, table, "sender", declared);
  if (nodes.node.value && nodes.node.value == nodes.sender.value) {
    reader.Refuse(declared.place, "node and sender cannot be the same value");
  }
  for (const PlacedText& cause : reader.PlacedList(table, "causes")) {
    const auto fate = std::ranges::find(net::kFates, cause.text, net::Name);
    if (fate == net::kFates.end() || *fate == net::Fate::kReceived) {
      reader.Refuse(cause.place, "there is no cause '", cause.text,
                    "'; the causes are sending, collision, loss, not-listening and overrun");
    } else {
      nodes.causes.push_back(*fate);
    }
  }
  return nodes;
}

}  // namespace

int CountKeys(const toml::table& table, const std::vector<std::string>& keys) {
  return static_cast<int>(
      std::ranges::count_if(keys, [&](auto& key) { return table.contains(key); }));
}

std::vector<std::string> WithConnectionKeys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"connect", "listen", "open", "outside", "baud", "frame", "filter",
                           "ignore", "ignore_bytes"});
  return keys;
}

std::vector<Connection> ReadConnections(TableReader& reader, const toml::table& root) {
  std::vector<Connection> connections;
  const std::vector<const toml::table*> named = reader.Tables(root, "connection", "connection");
  if (const toml::table* sut = root.get_as<toml::table>("sut")) {
    if (named.empty() || CountKeys(*sut, {"connect", "listen"}) > 0) {
      connections.push_back(ReadConnection(reader, *sut));
    } else if (CountKeys(*sut, WithConnectionKeys({})) > CountKeys(*sut, {"ignore"})) {
      reader.Refuse(*sut,
                    "[sut] has keys of a connection, but no connect or listen; move them to the "
                    "[[connection]] that they are for");
    }
  }
  for (const toml::table* table : named) {
    reader.AllowKeys(*table, "of [[connection]]", WithConnectionKeys({"name"}));
    Connection connection = ReadConnection(reader, *table);
    connection.name = reader.Text(*table, "name").value_or(PlacedText()).text;
    connection.ignore = reader.PlacedList(*table, "ignore");
    if (connection.name.empty() || CountKeys(*table, {"connect", "listen"}) == 0) {
      reader.Refuse(connection.place, "a [[connection]] needs a name, and connect or listen");
    } else if (std::ranges::count(connections, connection.name, &Connection::name) > 0) {
      reader.Refuse(connection.place, "two connections are named '" + connection.name + "'");
    } else if (connection.is_console() &&
               std::ranges::any_of(connections, &Connection::is_console)) {
      reader.Refuse(connection.place, "only one connection can be stdio or pty");
    }
    connections.push_back(std::move(connection));
  }
  if (connections.empty()) connections.emplace_back();
  return connections;
}

Wording ReadWording(TableReader& reader, const toml::table& table, const Spec& spec,
                    ActionDeclaration& declared) {
  const bool input = declared.direction == online::Direction::kInput;
  Wording wording;
  ReadPatterns(reader, table, wording);
  for (const toml::table* bounds :
       reader.Tables(table, "bounds", input ? "input.bounds" : "output.bounds")) {
    ReadBounds(reader, *bounds, declared, wording);
  }
  if (const toml::node* reals = table.get("reals")) ReadReals(reader, *reals, declared, wording);
  if (const auto name = reader.Text(table, "connection")) {
    const auto found = std::ranges::find(spec.connections, name->text, &Connection::name);
    if (found == spec.connections.end()) {
      reader.Refuse(name->place, "no [[connection]] is named '" + name->text + "'");
    } else {
      wording.connection = found - spec.connections.begin();
    }
  }
  const auto signal = reader.Text(table, "signal");
  if (signal) wording.signal = ReadSignal(reader, *signal);
  const auto word = reader.Text(table, input ? "do" : "on");
  if (word && (input || std::ranges::count(kNodeEvents, word->text) == 0)) {
    wording.on_exit = !input && word->text == "exit";
    if (!wording.on_exit) {
      ReadChange(reader, *word, spec.connections[wording.connection], input, wording);
    }
    if (!input) CheckEvent(reader, word->place, spec, declared, wording);
  }
  wording.nodes = ReadNodeWording(reader, table, declared);
  if (signal && (input ? CountKeys(table, {"send", "send_bytes", "do"}) > 0 : !wording.on_exit)) {
    reader.Refuse(signal->place, input ? "an input that is a signal can do nothing else"
                                       : R"(in an output, signal goes with on = "exit")");
  }
  return wording;
}

}  // namespace lockstep::spec
