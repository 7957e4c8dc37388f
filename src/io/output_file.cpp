#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include "gabp/io.hpp"

namespace gabp {
namespace io {
namespace {

namespace fs = std::filesystem;

/// Where a chain of links ends, whether or not a file is there yet.
fs::path final_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int link = 0; link < most_links && fs::is_symlink(path, error); ++link) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

bool is_stream(const fs::path& path) {
  std::error_code error;
  return is_standard_output(path) || fs::is_other(path, error);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  if (is_standard_output(path_)) {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (is_stream(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    create_temporary();
  }
  if (descriptor_ < 0) refuse(errno);
}

void OutputFile::create_temporary() {
  target_ = final_target(path_);
  struct stat old {};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) refuse(errno);
  if (exists ? S_ISDIR(old.st_mode) : !target_.has_filename()) refuse(EISDIR);
  if (exists && access(target_.c_str(), W_OK) != 0) refuse(errno);

  std::uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) refuse(errno);
  temporary_ = target_.parent_path() / fmt::format(".gabp-{:016x}.tmp", random);
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ >= 0 && exists) fchmod(descriptor_, mode);  // Undoes the umask, where modes exist at all.
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) refuse(errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  // A full disk may show only now, and the data must be on the disk before the old file goes.
  if (!temporary_.empty() && fsync(descriptor_) != 0) refuse(errno);
  if (close(std::exchange(descriptor_, -1)) != 0) refuse(errno);
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) refuse(errno);
  temporary_.clear();
}

void OutputFile::refuse(int error) const {
  const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw InputError(fmt::format("{}: cannot write it: {}; {}",
                               path_ == "-" ? "standard output" : path_.string(),
                               std::generic_category().message(error),
                               is_full ? "free some space or write elsewhere"
                                       : "name a file in a folder that exists and that you may write to"));
}

}  // namespace io

void require_writable(const std::filesystem::path& path) {
  // Opening a pipe would block, and closing it again would end its reader.
  if (!io::is_stream(path)) const io::OutputFile trial(path);
}

}  // namespace gabp
