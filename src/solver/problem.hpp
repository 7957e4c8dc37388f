// A matrix with everything that has been learnt about it and set up for it. Threads share one; what is made
// on demand is made under a lock, and never changes after.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "gabp/matrix.hpp"
#include "gabp/options.hpp"
#include "methods/reduction/transform.hpp"
#include "methods/system.hpp"
#include "solver/course.hpp"
#include "sparse/facts.hpp"

namespace gabp {

class Problem {
 public:
  /// `previous`, if given, lends what depends on the pattern alone, provided that is the same.
  Problem(Matrix a, const Options& options, const Problem* previous = nullptr);

  /// Whether the pattern is that of `previous`, before and after pruning.
  [[nodiscard]] bool keeps_pattern() const { return keeps_pattern_; }
  [[nodiscard]] int threads() const { return hardware_.threads; }

  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }

  /// The matrix that the methods see. The textbook methods and baselines see the caller's own.
  [[nodiscard]] Csr prepared() const { return prepared_.view(); }
  [[nodiscard]] const Facts& prepared_facts() const { return own_facts_ ? *own_facts_ : facts_; }
  /// MINRES needs no transform, and grounding would raise the least residual if there are other null vectors.
  [[nodiscard]] const Transform& transform_for(const Course& course) const;
  /// Whether routes set up for `other` suit this matrix's values too.
  [[nodiscard]] bool resembles(const Problem& other) const;

  /// Whether b has a part along a known null vector that no x can bring under the tolerance.
  [[nodiscard]] bool is_inconsistent(std::span<const double> b, const RightHandSideNorms& norms,
                                     double tolerance) const;

  /// `same_pattern`, if given, is this course's route for a matrix that this one resembles.
  std::shared_ptr<const Route> route(const Course& course, const Route* same_pattern = nullptr) const;
  const TrueSystem& system(const kernels::Backend& backend) const;

  [[nodiscard]] bool has_junction_tree() const;
  std::shared_ptr<const JunctionTree> junction_tree() const;
  /// Exact if the junction tree has been found, and otherwise a guess.
  FactorSize factor_size() const;

 private:
  [[nodiscard]] std::unique_ptr<Route> make_route(const Course& course) const;

  [[nodiscard]] Csr matrix_for(const Course& course) const;

  Matrix matrix_;
  Options options_;
  kernels::Hardware hardware_;
  Facts facts_;
  Transform transform_;
  std::optional<OwnedCsr> pruned_;
  TransformedMatrix prepared_;
  std::optional<Facts> own_facts_;  ///< Of the prepared matrix, if they differ.
  double scale_;                    ///< The routes' scale, which new values inherit while it serves.
  bool keeps_pattern_ = false;

  mutable std::recursive_mutex mutex_;
  mutable std::vector<std::pair<Course, std::weak_ptr<const Route>>> routes_;
  mutable std::array<std::optional<TrueSystem>, 2> systems_;  ///< By device.
  mutable std::shared_ptr<const JunctionTree> tree_;
  mutable std::optional<FactorSize> guessed_size_;
};

}  // namespace gabp
