#include "sparse/real_form.hpp"

#include <fmt/core.h>

namespace gabp {
namespace {

AsymmetryError not_hermitian(const Entry& real_entry, int base) {
  const Entry entry{real_entry.row / 2, real_entry.column / 2, real_entry.value};
  const std::string fault = entry.row == entry.column ? "real"
                                                      : fmt::format("the conjugate of entry ({}, {})",
                                                                    entry.column + base, entry.row + base);
  return {fmt::format("the matrix is not Hermitian: entry ({}, {}) is not {}", entry.row + base,
                      entry.column + base, fault),
          entry};
}

}  // namespace

Matrix real_form(OwnedCsr real_rows, const SymmetryRule& rule) {
  try {
    ReconciledRows rows = reconcile(std::move(real_rows), rule);
    rows.is_complex = true;
    return complete(std::move(rows));
  } catch (const AsymmetryError& error) {
    throw not_hermitian(error.worst, rule.base);
  }
}

bool Matrix::is_complex() const { return storage_->is_complex; }

Matrix Matrix::as_complex() const {
  if (is_complex()) return *this;
  const Csr a = csr_of(*this);
  const auto for_each_entry = [&](const auto& visit) {
    for (Index i = 0; i < a.size; ++i) {
      visit(i, i, a.diagonal[i]);
      for (Index k = a.start[i]; k < a.start[i + 1]; ++k) visit(i, a.column[k], a.value[k]);
    }
    for (const Entry& entry : known_value_entries()) visit(entry.row, entry.column, entry.value);
  };
  return real_form(real_rows(a.size, 0, for_each_entry), {});
}

}  // namespace gabp
