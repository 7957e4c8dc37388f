#include "study/runner/exchange.hpp"

#include <fstream>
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

}  // namespace

template <class Message>
void save(const std::filesystem::path& folder, const Message& message) {
  const auto [name, fields] = layout(message);
  std::filesystem::remove(folder / name);  // Overwriting would send the data to disk during the next timing.
  std::ofstream file(folder / name, std::ios::binary);
  std::apply([&](const auto&... field) { (write(file, field), ...); }, fields);
  if (!file.flush()) throw std::runtime_error("cannot write " + (folder / name).string());
}

template <class Message>
Message load(const std::filesystem::path& folder) {
  Message message;
  const auto [name, fields] = layout(message);
  std::ifstream file(folder / name, std::ios::binary);
  std::apply([&](auto&... field) { (read(file, field), ...); }, fields);
  if (!file) throw std::runtime_error("cannot read " + (folder / name).string());
  return message;
}

template void save(const std::filesystem::path&, const CsrSystem&);
template void save(const std::filesystem::path&, const Task&);
template void save(const std::filesystem::path&, const Answer&);
template CsrSystem load(const std::filesystem::path&);
template Task load(const std::filesystem::path&);
template Answer load(const std::filesystem::path&);

}  // namespace gabp::study
