// PETSc objects from small systems that every rank holds whole, so that every rank can judge the answer.
#pragma once

#include <string>
#include <vector>

#include "adapters/petsc/calls.hpp"
#include "gabp/matrix.hpp"
#include "support/oracle.hpp"

namespace gabp::test {

using Numbers = std::vector<double>;

/// Starts PETSc if need be.
int ranks();

/// The entries after `change` has seen each.
template <class Change>
std::vector<Entry> edited_entries(const Matrix& a, const Change& change) {
  std::vector<Entry> entries = entries_of(a);
  for (Entry& entry : entries) change(entry);
  return entries;
}

inline bool mentions(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

enum class Shares {
  even,
  gaps,  ///< On several ranks the first has no rows, and the others have unequal shares.
};

struct Outcome {
  KSPConvergedReason reason;
  PetscInt iterations;
  Numbers x;
};

/// A KSP that is set up by options alone.
class Ksp {
 public:
  Ksp(Index size, const std::vector<Entry>& entries, const std::string& options,
      Shares shares = Shares::even);
  Ksp(const Matrix& a, const std::string& options, Shares shares = Shares::even);

  /// Changes the matrix in place, and does not tell the KSP.
  void set_values(const std::vector<Entry>& entries) const;
  void declare_constant_null_space() const;
  Outcome solve(const Numbers& b, const Numbers& guess = {}) const;
  Numbers precondition(const Numbers& r) const;
  /// What KSPBuildSolution gives a monitor, from iteration 0 on.
  std::vector<Numbers> iterates(const Numbers& b) const;
  /// The text of -ksp_view.
  std::string view() const;
  /// The message of the error that the set-up raises, or empty.
  std::string set_up_error() const;

  petsc::Owned<Mat> matrix;
  petsc::Owned<KSP> ksp;

 private:
  petsc::Owned<Vec> scatter(const Numbers& whole) const;
};

}  // namespace gabp::test
