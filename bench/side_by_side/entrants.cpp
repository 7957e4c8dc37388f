#include "side_by_side/entrants.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "gabp/options.hpp"

namespace gabp::bench {
namespace {

using study::threaded;

constexpr bool has_amgcl = GABP_HAS_AMGCL != 0;

const std::vector<Entrant> peers{
    {"hypre-aggressive", Program::hypre, "aggressive"},
    {"hypre", Program::hypre, "default"},
    {"amgcl-sa", Program::amgcl, "gauss-seidel"},
    {"amgcl-sa", Program::amgcl, "ilu0"},
    {"amgcl-rs", Program::amgcl, "ruge-stuben"},
    {"amgcl-plain", Program::amgcl, "plain"},
    {"eigen-cg", Program::eigen, "diagonal"},
    {"eigen-ic", Program::eigen, "natural"},
    {"eigen-ic", Program::eigen, "amd"},
    {"cholmod", Program::cholmod, "default"},
    {"cholmod-amd", Program::cholmod, "amd"},
};

Command with_ranks(const char* program, int ranks) {
  Command command = threaded(program, 1, 1);
  if (ranks > 1) command.arguments = {GABP_MPIEXEC, "-n", std::to_string(ranks), program};
  // Open MPI: start and end quickly on one machine, also in a container, where the user is root.
  command.environment.insert({{"OMPI_MCA_pml", "ob1"},
                              {"OMPI_MCA_btl", "self,vader"},
                              {"OMPI_MCA_ess_singleton_isolated", "1"},
                              {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                              {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
  return command;
}

}  // namespace

std::vector<std::string> default_solvers() {
  std::vector<std::string> names{"eigen-cg", "eigen-ic", "hypre", "hypre-aggressive"};
  if (has_amgcl) names.insert(names.end(), {"amgcl-sa", "amgcl-rs", "amgcl-plain"});
  names.insert(names.end(), {"cholmod", "gabp"});
  return names;
}

std::vector<Entrant> entrants_named(std::string_view name) {
  constexpr std::string_view prefix = "gabp:";
  if (name == "gabp" || name.starts_with(prefix)) {
    const Method method = name == "gabp" ? Method::automatic : method_named(name.substr(prefix.size()));
    return {{std::string(name), Program::gabp, std::string(gabp::name(method))}};
  }
  std::vector<Entrant> found;
  for (const Entrant& peer : peers) {
    if (peer.name == name) found.push_back(peer);
  }
  if (!has_amgcl && !found.empty() && found.front().program == Program::amgcl) {
    throw InputError("this build has no AMGCL; scripts/bench fetches its headers");
  }
  if (!found.empty()) return found;
  throw InputError(fmt::format("there is no solver '{}'; choose from {}, gabp:METHOD and cholmod-amd", name,
                               fmt::join(default_solvers(), ", ")));
}

Command command_for(const Entrant& entrant, int threads) {
  switch (entrant.program) {
    case Program::eigen:
      return threaded(GABP_CONTESTANTS "/contestant_eigen", threads, 1);
    case Program::hypre:
      return with_ranks(GABP_CONTESTANTS "/contestant_hypre", threads);
    case Program::amgcl:
      return threaded(GABP_CONTESTANTS "/contestant_amgcl", threads, 1);
    case Program::cholmod:  // Its work is in the BLAS, whose threads OpenMP's would fight.
      return threaded(GABP_CONTESTANTS "/contestant_cholmod", 1, threads);
    case Program::gabp:
      break;
  }
  return threaded(GABP_CONTESTANTS "/contestant_gabp", threads, threads);
}

std::string_view favourite(const Matrix& a) {
  const double rows = a.size();
  double scattered = 0;  // Entries far from the diagonal.
  double coupling = 0;   // The sum over rows of off-diagonal over diagonal weight.
  for (Index i = 0; i < a.size(); ++i) {
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) {
      scattered += std::abs(a.columns()[k] - i) > rows / 10 ? 1 : 0;
      coupling += std::abs(a.values()[k] / a.diagonal()[i]);
    }
  }
  const auto nonzeros = static_cast<double>(a.nonzeros());
  if (rows < 50'000 || nonzeros < 4 * rows) return "cholmod";
  if (coupling < 0.9 * rows || scattered > nonzeros / 2 || nonzeros > 30 * rows) return "eigen-cg";
  return "hypre-aggressive";
}

}  // namespace gabp::bench
