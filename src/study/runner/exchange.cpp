#include "study/runner/exchange.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <tuple>
#include <type_traits>

namespace gabp::study {
namespace {

/// The name of a message's file, then its fields.
template <class Message>
auto layout(Message& m) {
  using Plain = std::remove_const_t<Message>;
  if constexpr (std::is_same_v<Plain, CsrSystem>) {
    return std::pair{"system", std::tie(m.row_start, m.column, m.value, m.b)};
  } else if constexpr (std::is_same_v<Plain, Task>) {
    return std::pair{"task", std::tie(m.variant, m.threads, m.seconds, m.restarts, m.tolerance, m.parameter,
                                      m.grace_seconds, m.wants_history, m.true_x)};
  } else {
    auto& r = m.report;
    return std::pair{"answer", std::tie(r.method, r.iterations, r.setup_seconds, r.solve_seconds,
                                        r.peak_bytes, r.passes, r.status, m.x, m.history)};
  }
}

template <class Field>
void write(std::ostream& file, const Field& field) {
  if constexpr (std::is_trivially_copyable_v<Field>) {
    file.write(reinterpret_cast<const char*>(&field), sizeof field);
  } else {
    write(file, field.size());
    file.write(reinterpret_cast<const char*>(field.data()), field.size() * sizeof field[0]);
  }
}

template <class Field>
void read(std::istream& file, Field& field) {
  if constexpr (std::is_trivially_copyable_v<Field>) {
    file.read(reinterpret_cast<char*>(&field), sizeof field);
  } else {
    std::size_t size = 0;
    read(file, size);
    field.resize(size);
    file.read(reinterpret_cast<char*>(field.data()), size * sizeof field[0]);
  }
}

template <class Message>
void write_message(std::ostream& file, const Message& message, const std::string& name) {
  std::apply([&](const auto&... field) { (write(file, field), ...); }, layout(message).second);
  if (!file.flush()) throw std::runtime_error("cannot write " + name);
}

template <class Message>
void read_message(std::istream&& file, Message& message, const std::string& name) {
  std::apply([&](auto&... field) { (read(file, field), ...); }, layout(message).second);
  if (!file) throw std::runtime_error("cannot read " + name);
}

}  // namespace

template <class Message>
void save(const std::filesystem::path& folder, const Message& message) {
  const std::filesystem::path path = folder / layout(message).first;
  std::filesystem::remove(path);  // Overwriting would send the data to disk during the next timing.
  std::ofstream file(path, std::ios::binary);
  write_message(file, message, path);
}

template <class Message>
Message load(const std::filesystem::path& folder) {
  Message message;
  const std::filesystem::path path = folder / layout(message).first;
  read_message(std::ifstream(path, std::ios::binary), message, path);
  return message;
}

std::string packed(const Answer& answer) {
  std::ostringstream bytes;
  write_message(bytes, answer, "the answer");
  return std::move(bytes).str();
}

Answer unpacked(std::string bytes) {
  Answer answer;
  read_message(std::istringstream(std::move(bytes)), answer, "the answer");
  return answer;
}

template void save(const std::filesystem::path&, const CsrSystem&);
template void save(const std::filesystem::path&, const Task&);
template void save(const std::filesystem::path&, const Answer&);
template CsrSystem load(const std::filesystem::path&);
template Task load(const std::filesystem::path&);
template Answer load(const std::filesystem::path&);

}  // namespace gabp::study
