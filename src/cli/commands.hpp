// A command is a struct of arguments and a run() in a file of its own. main.cpp names its options.
#pragma once

#include <cstdint>
#include <string>

#include "cli/input.hpp"
#include "gabp/generate.hpp"
#include "gabp/marginals.hpp"
#include "gabp/options.hpp"
#include "study/record.hpp"

namespace gabp::cli {

enum ExitStatus { exit_done = 0, exit_not_solved = 1, exit_bad_input = 2 };

struct SolveArguments {
  InputArguments input;
  Options options;
  std::optional<std::int64_t> expected_solves;  ///< Unset: the number of right-hand sides.
  std::string guess;
  std::string changes;
  std::string output;
  std::string variances;
  std::string plot;
  bool verify = false;
  bool json = false;
  bool verbose = false;
};
ExitStatus run(const SolveArguments& arguments);

struct CheckArguments {
  InputArguments input;  ///< Only the matrix is read.
  std::optional<double> tolerance;
  int threads = 0;
  bool json = false;
};
ExitStatus run(const CheckArguments& arguments);

struct MarginalsArguments {
  InputArguments input;
  MarginalOptions options;
  std::string output;  ///< For the variances.
  std::string means;
  bool json = false;
};
ExitStatus run(const MarginalsArguments& arguments);

struct CompareArguments {
  std::vector<std::string> inputs;
  std::string from;  ///< A study's JSON, to draw again.
  std::string rhs;
  study::Settings settings;
  std::string report;
  std::string json;
  std::string csv;
  std::string latex;
};
ExitStatus run(const CompareArguments& arguments);

struct GenerateArguments {
  std::string family;
  std::int64_t size = default_family_size;
  std::uint64_t seed = 1;
  std::string output;
};
ExitStatus run(const GenerateArguments& arguments);

}  // namespace gabp::cli
