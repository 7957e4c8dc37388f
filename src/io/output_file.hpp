// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace gabp::io {

bool is_standard_output(const std::filesystem::path& path);

/// Whether `path` is standard output, a device or a pipe, which are written directly and cannot be replaced.
bool is_stream(const std::filesystem::path& path);

/// Writes beside the target and renames over it. A link's target is replaced, and permissions are kept.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without commit(), leaves the target as it was.
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void create_temporary();
  [[noreturn]] void refuse(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< Empty for a stream, and after commit().
  int descriptor_ = -1;
};

}  // namespace gabp::io
