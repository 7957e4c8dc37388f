#include "adapters/petsc/symmetric_part.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "sparse/symmetry.hpp"

namespace gabp::petsc {
namespace {

Mat require_aij(Mat a) {
  PetscBool aij = PETSC_FALSE;
  check(PetscObjectBaseTypeCompareAny(object(a), &aij, MATSEQAIJ, MATMPIAIJ, ""));
  if (!aij) {
    MatType type = nullptr;
    check(MatGetType(a, &type));
    fail(comm_of(a), PETSC_ERR_SUP,
         fmt::format("gabp needs an AIJ matrix, and this one is {}; use -mat_type aij or MatConvert", type));
  }
  PetscBool congruent = PETSC_FALSE;
  check(MatHasCongruentLayouts(a, &congruent));
  if (!congruent) {
    fail(comm_of(a), PETSC_ERR_ARG_SIZ,
         "gabp needs a square matrix whose rows and columns are shared among the ranks alike");
  }
  PetscInt rows = 0;
  check(MatGetSize(a, &rows, nullptr));
  if (rows >= std::numeric_limits<Index>::max())
    fail(comm_of(a), PETSC_ERR_SUP, "gabp needs fewer than 2^31 rows");
  return a;
}

/// The first global row for which `holds` is true on any rank, or else the number of rows.
template <class Predicate>
PetscInt first_row_where(const RankRows& rows, const Predicate& holds) {
  Index i = 0;
  while (i < rows.size() && !holds(i)) ++i;
  return reduced(rows.comm, MPI_MIN, i < rows.size() ? rows.first_row() + i : rows.total_rows());
}

std::string find_defect(const RankRows& rows) {
  const Csr a = rows.own.view();
  const PetscInt not_finite = first_row_where(rows, [&](Index i) {
    double zero = 0 * a.diagonal[i];
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) zero += 0 * a.value[k];
    return zero != 0;
  });
  if (not_finite < rows.total_rows())
    return fmt::format("row {} has an entry that is not finite", not_finite);
  const PetscInt zero = first_row_where(rows, [&](Index i) { return a.diagonal[i] == 0; });
  return zero < rows.total_rows() ? fmt::format("row {} has a zero on the diagonal", zero) : "";
}

bool is_exactly_symmetric(const RankRows& rows) {
  const Csr a = rows.own.view();
  SymmetryChecksum checksum;
  for (Index i = 0; i < a.size; ++i) {
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k)
      checksum.add(rows.first_row() + i, rows.row_of_column(a.column[k]), a.value[k]);
  }
  return reduced(rows.comm, MPI_SUM, checksum.sum()) == 0;
}

}  // namespace

void KnownValues::impose(Vec b, Vec x) const {
  const Entries<const double> from(b);
  const Entries<double> to(x);
  for (const Entry& entry : diagonal) to[entry.row] = from[entry.row] / entry.value;
}

SymmetricPart::SymmetricPart(Mat a, double tolerance, const std::string& prefix)
    : rows(require_aij(a)), facts(rows.facts()), defect(find_defect(rows)) {
  if (!defect.empty() || is_exactly_symmetric(rows)) return;
  Owned<Mat> sum = without_known_values(a);
  Owned<Mat> transpose;
  check(MatTranspose(sum, MAT_INITIAL_MATRIX, transpose.out()));
  require_near(sum, transpose, tolerance, prefix);
  check(MatAXPY(sum, 1, transpose, DIFFERENT_NONZERO_PATTERN));
  check(MatScale(sum, 0.5));
  rows = RankRows(sum);
  facts = rows.facts();
}

void SymmetricPart::negate() {
  for (Vector<double>* values : {&rows.own.value, &rows.own.diagonal})
    std::ranges::transform(*values, values->begin(), std::negate());
  std::swap(facts.positive_diagonals, facts.negative_diagonals);
}

Owned<Mat> SymmetricPart::without_known_values(Mat matrix) {
  OwnedCsr& a = rows.own;
  known.emplace();
  Vector<double> unknown(rows.size(), 1.0);
  for (Index i = 0; i < rows.size(); ++i) {
    if (std::any_of(a.value.begin() + a.start[i], a.value.begin() + a.start[i + 1],
                    [](double value) { return value != 0; }))
      continue;
    unknown[i] = 0;
    known->diagonal.push_back({i, i, a.diagonal[i]});
  }
  unknown = rows.with_ghosts(unknown.data());
  for (Index k = 0; k < a.view().entries(); ++k) a.value[k] *= unknown[a.column[k]];
  Owned<Mat> cleared;
  check(MatDuplicate(matrix, MAT_COPY_VALUES, cleared.out()));
  rows.write_values(cleared);
  return cleared;
}

/// A_ij − A_ji is measured against the geometric mean of the two rows' largest entries.
void SymmetricPart::require_near(Mat a, Mat transpose, double tolerance, const std::string& prefix) const {
  Owned<Mat> difference;
  check(MatDuplicate(a, MAT_COPY_VALUES, difference.out()));
  check(MatAXPY(difference, -1, transpose, DIFFERENT_NONZERO_PATTERN));
  Owned<Vec> by_row;
  check(MatCreateVecs(a, by_row.out(), nullptr));
  std::ranges::copy(facts.inverse_row_max, static_cast<double*>(Entries<double>(by_row)));
  check(VecSqrtAbs(by_row));
  check(MatDiagonalScale(difference, by_row, by_row));
  check(MatGetRowMaxAbs(difference, by_row, nullptr));
  PetscInt row = 0;
  double worst = 0;
  check(VecMax(by_row, &row, &worst));
  if (worst <= tolerance) return;
  fail(rows.comm, PETSC_ERR_ARG_WRONG,
       fmt::format(
           "gabp needs a symmetric matrix, but row {0} and column {0} differ by {1:.2g} of their size. "
           "If that is only noise, raise -{2}symmetry_tolerance",
           row, worst, prefix));
}

}  // namespace gabp::petsc
