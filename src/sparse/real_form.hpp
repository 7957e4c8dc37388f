// A complex Hermitian system as a real symmetric one of twice the size, so that every method serves both.
// Unknown 2i is Re x_i and unknown 2i + 1 is Im x_i. Norms are unchanged, and each eigenvalue appears twice.
#pragma once

#include <complex>

#include "sparse/assembly.hpp"
#include "sparse/symmetry.hpp"

namespace gabp {

/// for_each_entry(visit) calls visit(row, column, value) for each complex entry of both triangles, and is run
/// twice. Zero imaginary parts are left out. Messages number rows from `base`.
template <class ForEachEntry>
OwnedCsr real_rows(Index size, int base, const ForEachEntry& for_each_entry) {
  require_indexable(std::int64_t{2} * size, "rows in its real form");
  return gather_rows<Mirror::no>(2 * size, base, [&](const auto& visit) {
    for_each_entry([&](Index i, Index j, std::complex<double> value) {
      require_finite(value.real(), i, j, base);
      require_finite(value.imag(), i, j, base);
      visit(2 * i, 2 * j, value.real());
      if (value.imag() != 0) {
        visit(2 * i, 2 * j + 1, -value.imag());
        visit(2 * i + 1, 2 * j, value.imag());
      }
      visit(2 * i + 1, 2 * j + 1, value.real());
    });
  });
}

/// Throws AsymmetryError, in the complex matrix's numbering, unless that is Hermitian to rounding.
Matrix real_form(OwnedCsr real_rows, const SymmetryRule& rule);

}  // namespace gabp
