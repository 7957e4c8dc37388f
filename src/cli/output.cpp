#include "cli/output.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "io/output_file.hpp"

namespace gabp::cli {
namespace {

std::atomic<int> caught_signal{0};

/// Holds back the signals that end the program, and delivers one that came when it is destroyed.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (std::size_t k = 0; k < signals.size(); ++k) {
      before_[k] = std::signal(signals[k], [](int number) { caught_signal = number; });
      if (before_[k] == SIG_IGN) std::signal(signals[k], SIG_IGN);
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (std::size_t k = 0; k < signals.size(); ++k) std::signal(signals[k], before_[k]);
    if (caught_signal != 0) std::raise(caught_signal);
  }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  std::array<void (*)(int), signals.size()> before_{};
};

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code error;
  if (std::filesystem::equivalent(a, b, error)) return true;
  return std::filesystem::absolute(a).lexically_normal() == std::filesystem::absolute(b).lexically_normal();
}

}  // namespace

void note(std::string_view message) { std::fputs(fmt::format("gabp: {}\n", message).c_str(), stderr); }

void check_output(const std::string& path, const std::vector<std::string>& kept) {
  if (path.empty() || io::is_stream(path)) return;
  for (const std::string& other : kept) {
    if (!other.empty() && is_same_file(path, other)) {
      throw InputError(fmt::format("{}: writing it would replace {}; choose another name", path, other));
    }
  }
  for (const char* const ending : {".gz", ".bz2", ".xz", ".zst", ".zip"}) {
    if (path.ends_with(ending)) {
      throw InputError(fmt::format("{}: output is plain text; drop {}, or pipe '--output -' to a compressor",
                                   path, ending));
    }
  }
  require_writable(path);
}

void write_interruptibly(const std::string& path, WriteOptions options,
                         const std::function<void(const WriteOptions&)>& write) {
  if (io::is_stream(path)) return write(options);  // There is nothing to undo, and a pipe may block.
  const DeferredSignals deferred;
  options.cancelled = [] { return caught_signal != 0; };
  write(options);
}

void save(const std::string& path, const Columns& x, const WriteOptions& options) {
  write_interruptibly(path, options, [&](const WriteOptions& guarded) { write_columns(path, x, guarded); });
}

void save_text(const std::string& path, std::string_view text) {
  write_interruptibly(path, {}, [&](const WriteOptions& /*options*/) {
    io::OutputFile file(path);
    file.write(text);
    file.commit();
  });
}

}  // namespace gabp::cli
