#pragma once

#include <complex>

#include "gabp/matrix.hpp"

namespace gabp {

/// One change to Ax = b. Unknowns are numbered from 0, and a complex one counts once.
struct Change {
  enum class Kind {
    set_b,       ///< b_i = value.
    add_b,       ///< b_i += value.
    set_a,       ///< A_ij = value and A_ji its conjugate, whether or not they are stored. 0 removes an edge.
    add_a,       ///< The same with A_ij + value.
    connect,     ///< Adds value·(x_i − x_j)² to xᵀAx: a resistor, a spring or a measured difference.
    disconnect,  ///< Takes all of that away again: A_ij becomes 0, and rows i and j keep their sums.
  };

  Kind kind;
  Index i;
  Index j = 0;                 ///< Unused for b.
  std::complex<double> value;  ///< Real unless the matrix is_complex(). Unused by disconnect.
};

}  // namespace gabp
