#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>

namespace gabp::bench {

/// Parses the arguments, and returns the exit status that `run` does. It is 2 for bad arguments or an
/// exception.
template <class Run>
int run_program(CLI::App& app, int argc, char** argv, const Run& run) try {
  app.parse(argc, argv);
  return run();
} catch (const CLI::ParseError& error) {
  return app.exit(error) == 0 ? 0 : 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", app.get_name(), error.what());
  return 2;
}

}  // namespace gabp::bench
