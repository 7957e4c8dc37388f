#pragma once

#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gabp::test {

inline const std::string banner = "%%MatrixMarket matrix coordinate real symmetric\n";

/// A folder with the path [2 -1 0; -1 2 -1; 0 -1 2] in A, and in b its product with (1, 2, 3).
class Shell : public Scratch {
 public:
  Shell() {
    write("A", banner + "3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n");
    write("b", "0\n0\n4\n");
  }

  /// Returns the exit status, and keeps what was printed.
  int run(const std::string& command) {
    const std::string prelude = "gabp() { '" GABP_PROGRAM "' \"$@\"; }; cd '" + path("") + "' && ";
    const int status = std::system((prelude + "(" + command + ") </dev/null >.out 2>.err").c_str());
    out = read(".out");
    err = read(".err");
    UNSCOPED_INFO(command << "\n" << out.substr(0, 2000) << err);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }

  [[nodiscard]] bool holds(const std::string& name, const std::vector<double>& expected) const {
    std::istringstream text(read(name));
    std::string first;
    std::getline(text, first);
    std::size_t rows = 0;
    std::size_t columns = 0;
    text >> rows >> columns;
    const std::vector<double> values(std::istream_iterator<double>(text), {});
    const auto is_near = [](double a, double b) { return std::abs(a - b) < 1e-6; };
    return first == "%%MatrixMarket matrix array real general" && rows * columns == values.size() &&
           std::ranges::equal(values, expected, is_near);
  }

  std::string out;
  std::string err;
};

}  // namespace gabp::test
