// The solvers that can enter a race, and how each is started.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gabp/matrix.hpp"
#include "study/runner/process.hpp"

namespace gabp::bench {

using study::Command;

enum class Program { gabp, eigen, hypre, amgcl, cholmod };

struct Entrant {
  std::string name;  ///< Entrants of one name share a column, which shows the best of them.
  Program program;
  std::string variant;

  [[nodiscard]] bool is_peer() const { return program != Program::gabp; }
};

/// The peers, and gabp with its defaults.
[[nodiscard]] std::vector<std::string> default_solvers();

/// The entrants that `name` stands for: a peer's name, "gabp" or "gabp:METHOD". Throws InputError otherwise.
[[nodiscard]] std::vector<Entrant> entrants_named(std::string_view name);

/// The program and environment that run an entrant on `threads` cores.
[[nodiscard]] Command command_for(const Entrant& entrant, int threads);

/// The peer most likely to be fastest. Running it first lets the others be cut off sooner; no time depends on
/// it.
[[nodiscard]] std::string_view favourite(const Matrix& a);

}  // namespace gabp::bench
