#include "cli/sources.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "gabp/generate.hpp"

namespace gabp::cli {
namespace {

namespace fs = std::filesystem;

/// The path without the endings of matrix files and archives, so the path itself if it is neither.
std::string base_of(const std::string& path) {
  std::string lower = path;
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const char* kind : {".mtx", ".mm", ".tar", ".tgz", ".zip"}) {
    for (const char* packing : {"", ".gz", ".bz2", ".xz", ".zst"}) {
      const std::string ending = std::string(kind) + packing;
      if (lower.ends_with(ending)) return path.substr(0, path.size() - ending.size());
    }
  }
  return path;
}

std::vector<std::string> matrix_files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const std::string name = entry.path().filename();
    std::error_code unreadable;
    if (!name.starts_with('.') && base_of(name) != name && !entry.is_directory(unreadable))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// The collection keeps NAME_b, NAME_x and the like beside NAME, in a folder that is also called NAME.
bool is_companion(const std::string& base, const std::map<std::string, std::string>& files) {
  if (base.ends_with("_coord")) return true;
  if ((base.ends_with("_b") || base.ends_with("_x")) && files.contains(base.substr(0, base.size() - 2)))
    return true;
  const fs::path folder = fs::path(base).parent_path();
  const std::string owner = folder / folder.filename();
  return base.starts_with(owner + '_') && files.contains(owner);
}

}  // namespace

Problem Source::problem(const study::Settings& settings) const {
  const InputArguments input{path, rhs, settings.laplacian, settings.seed};
  if (!is_family) return read_problem(input, settings.threads);
  const Matrix a = generate(path, settings.family_size, settings.seed);
  return pose_problem({settings.laplacian ? a.laplacian(*settings.laplacian) : a}, input, settings.threads);
}

std::vector<Source> find_sources(const std::vector<std::string>& inputs, const std::string& rhs) {
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::error_code unreadable;
    const auto found = fs::is_directory(input, unreadable) ? matrix_files_in(input) : std::vector{input};
    paths.insert(paths.end(), found.begin(), found.end());
  }
  std::map<std::string, std::string> by_base;
  for (const std::string& path : paths) by_base[base_of(path)] = path;

  std::vector<Source> sources;
  std::map<std::string, int> uses;
  for (const std::string& path : paths) {
    const std::string base = base_of(path);
    if (is_companion(base, by_base)) continue;
    const auto own_b = by_base.find(base + "_b");
    sources.push_back(
        {fs::path(base).filename(), path, rhs.empty() && own_b != by_base.end() ? own_b->second : rhs,
         std::ranges::count(families(), path, &FamilyInfo::name) > 0 && !fs::is_regular_file(path)});
    ++uses[sources.back().name];
  }
  for (Source& source : sources) {
    if (uses[source.name] > 1) source.name = source.path;
  }
  if (sources.empty() && !inputs.empty()) {
    throw InputError(inputs.front() +
                     ": no matrix is there; a folder is searched for .mtx files and archives");
  }
  return sources;
}

}  // namespace gabp::cli
