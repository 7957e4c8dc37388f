// One pass of messages from zero to later variables only, then substitution back. It is exact on a tree
// ordered leaves first, and is known elsewhere as diagonal incomplete Cholesky.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kernels/pass_cg.hpp"
#include "kernels/sliced_matrix.hpp"
#include "methods/route.hpp"
#include "sparse/facts.hpp"

namespace gabp {

struct PassSettings {
  kernels::Hardware hardware;
  double scale = 1;  ///< Brings the entries near 1.
  Couplings couplings = Couplings::mixed;
  bool single_precision = false;  ///< For the matrix and the method's vectors; residuals stay double.
  double message_weight = 1;      ///< On the precision messages.
  double relaxation = 1;          ///< ω in P = D / ω, where messages are not sound. Needs the host.
  bool any_order =
      false;  ///< The rows may be swept in an order that suits the hardware better than their own.
  bool leaves_first = false;       ///< On the host, they are swept in that Ordering.
  bool corrects_constant = false;  ///< gabp-cg adds kernels::ConstantMode.
  /// A few eigenvalues may lie just below zero, as in a rounded Laplacian. CG then steps through negative
  /// curvature.
  bool nearly_definite = false;
};

/// For a matrix with a positive diagonal.
template <class T>
class MessagePass {
 public:
  /// `same_pattern`, if given, is the layout of an earlier matrix with this pattern.
  MessagePass(const Csr& a, const PassSettings& settings,
              std::shared_ptr<const kernels::Layout> same_pattern = {});

  [[nodiscard]] const kernels::SlicedMatrix<T>& matrix() const { return matrix_; }
  [[nodiscard]] const kernels::Layout& layout() const { return *matrix_.layout; }
  [[nodiscard]] kernels::PassMatrix<T> operands() const {
    return {matrix_.values.data(), w_.data(), matrix_.diagonal.data(), matrix_.rounded_off.data()};
  }

  /// The traits of a CG around this pass, whose iteration costs `work`.
  [[nodiscard]] Route::Traits traits(Method method, double work) const;
  /// One sweep each way, in matrix entries. Each slice or single row costs a few more.
  [[nodiscard]] double work() const {
    return 0.5 * layout().slots + 0.5 * layout().gathered_slots + 3.0 * layout().size +
           12.0 * static_cast<double>(layout().lower.size());
  }
  [[nodiscard]] std::string describe() const;

 private:
  kernels::SlicedMatrix<T>
      matrix_;  ///< Its diagonal is replaced by P − D, and its rounding by the whole defect.
  kernels::Array<T> w_;
  std::int64_t nonzeros_;
  std::string_view name_ = "message pass";
};

extern template class MessagePass<float>;
extern template class MessagePass<double>;

}  // namespace gabp
