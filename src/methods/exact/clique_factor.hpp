// A Cholesky factor whose entries are open to the caller, in one form whichever library found it.
#pragma once

#include <cstdint>
#include <memory>

#include "methods/exact/factor.hpp"
#include "methods/exact/supernodal_solve.hpp"

namespace gabp {

/// P A Pᵀ = L Lᵀ. The rows of each supernode are sorted, and are a clique of the junction tree.
struct CliqueFactor {
  SupernodalFactor<std::int64_t> l{};
  double* value = nullptr;              ///< l.value, for an owner who overwrites it.
  const std::int64_t* order = nullptr;  ///< The variable of each column.
  std::shared_ptr<void> storage;        ///< Keeps the arrays alive. Null if the factorisation failed.

  [[nodiscard]] Index size() const { return static_cast<Index>(l.first_column[l.count]); }
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const;
};

/// A borrowed L by columns, each sorted from its diagonal down, with all the fill of its pattern.
struct FactorColumns {
  Index size;
  const std::int64_t* start;
  const std::int64_t* length;  ///< Null if each column ends where the next starts.
  const std::int64_t* row;
  const double* value;
  const std::int64_t* order;  ///< Null for the matrix's own.
};

/// Copies the columns, and joins neighbours that share their rows.
CliqueFactor gather_cliques(const FactorColumns& columns);

}  // namespace gabp
