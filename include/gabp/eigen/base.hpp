// The set-up that Eigen's solver and preconditioner share. Include <gabp/eigen.hpp>.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include "gabp/adapter.hpp"

namespace gabp {

/// Copies the part of any Eigen matrix or expression that `UpLo` names, for the rest of gabp's interface.
/// Throws InputError unless it is square, finite, and symmetric or Hermitian.
template <int UpLo = Eigen::Lower | Eigen::Upper, class Input>
Matrix from_eigen(const Eigen::EigenBase<Input>& input) {
  static_assert(UpLo == Eigen::Lower || UpLo == Eigen::Upper || UpLo == (Eigen::Lower | Eigen::Upper));
  using Scalar = typename Input::Scalar;
  using I = typename Input::StorageIndex;
  constexpr bool is_wide = sizeof(I) > sizeof(std::int32_t);
  using Stored = std::conditional_t<is_wide, std::int64_t, std::int32_t>;
  constexpr int order = Eigen::internal::traits<Input>::Flags & Eigen::RowMajorBit;
  const Input& a = input.derived();
  if (a.rows() != a.cols()) {
    throw InputError("the matrix is " + std::to_string(a.rows()) + " by " + std::to_string(a.cols()) +
                     "; it must be square");
  }
  if (a.rows() == 0) return Eigen::NumTraits<Scalar>::IsComplex ? Matrix().as_complex() : Matrix();
  if constexpr (std::is_base_of_v<Eigen::SparseCompressedBase<Input>, Input> && std::is_same_v<I, Stored>) {
    const I* start = a.outerIndexPtr();
    if (a.isCompressed() && start != nullptr && start[0] == 0) {
      const auto size = static_cast<std::size_t>(a.rows());
      const auto entries = static_cast<std::size_t>(start[size]);
      CsrView<I, Scalar> view{{start, size + 1}, {a.innerIndexPtr(), entries}, {a.valuePtr(), entries}};
      view.triangle = UpLo == Eigen::Lower   ? Triangle::lower
                      : UpLo == Eigen::Upper ? Triangle::upper
                                             : Triangle::both;
      view.by_columns = order == Eigen::ColMajor;
      return Matrix::from_csr(view);
    }
  }
  Eigen::SparseMatrix<Scalar, order, Stored> copy;
  if constexpr (std::is_base_of_v<Eigen::MatrixBase<Input>, Input>) {
    copy = a.sparseView();
  } else {
    copy = a;
  }
  copy.makeCompressed();
  return from_eigen<UpLo>(copy);
}

namespace adapter {

// NOLINTBEGIN(readability-identifier-naming): Eigen's spelling.

/// As in Eigen, bad values are reported by info(), and only misuse throws.
template <class Derived, class Scalar, int UpLo>
class EigenSetup : public Eigen::SparseSolverBase<Derived> {
 public:
  enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };

  /// Forgets the earlier matrix. The set-up needs values, so it waits for factorize().
  template <class Input>
  Derived& analyzePattern(const Eigen::EigenBase<Input>& a) {
    core_.reset();
    size_ = a.cols();
    report(Eigen::Success);
    this->m_isInitialized = true;
    has_matrix_ = false;
    return this->derived();
  }

  /// Copies `a`. With the pattern of the last call, it reuses what depends on the pattern alone.
  template <class Input>
  Derived& factorize(const Eigen::EigenBase<Input>& a) {
    static_assert(std::is_same_v<typename Input::Scalar, Scalar>, "the matrix has another scalar type");
    size_ = a.cols();
    this->m_isInitialized = has_matrix_ = true;
    try {
      if (core_) {
        core_->update(from_eigen<UpLo>(a));
      } else {
        core_.emplace(from_eigen<UpLo>(a), options_);
      }
      report(Eigen::Success);
    } catch (const InputError& error) {
      core_.reset();
      report(Eigen::InvalidInput, error.what());
    }
    return this->derived();
  }

  template <class Input>
  Derived& compute(const Eigen::EigenBase<Input>& a) {
    return analyzePattern(a).factorize(a);
  }

  [[nodiscard]] Eigen::Index rows() const { return size_; }
  [[nodiscard]] Eigen::Index cols() const { return size_; }
  [[nodiscard]] Eigen::ComputationInfo info() const { return info_; }
  /// Why info() is not Success.
  [[nodiscard]] const std::string& lastErrorMessage() const { return message_; }

  /// May be changed at any time. Choose the method before compute(), or the set-up is done twice.
  [[nodiscard]] Options& options() { return options_; }
  [[nodiscard]] const Options& options() const { return options_; }

 protected:
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

  void report(Eigen::ComputationInfo info, std::string_view message = {}) const {
    info_ = info;
    message_ = message;
  }

  void require_rows(Eigen::Index count) const {
    if (!has_matrix_) throw InputError("there is no matrix yet; call compute() or factorize() first");
    if (count == size_) return;
    throw InputError("the matrix has " + std::to_string(size_) + " rows, but a vector has " +
                     std::to_string(count));
  }

  /// Calls use(core, b, x) on one column. After bad input it returns false, with x all NaN.
  template <class Use>
  bool with_core(const Scalar* b, Scalar* x, const Use& use) const {
    const auto size = static_cast<std::size_t>(size_);
    try {
      if (core_) {
        set_options(*core_, options_);
        use(*core_, std::span(b, size), std::span(x, size));
        return true;
      }
    } catch (const InputError& error) {
      report(Eigen::InvalidInput, error.what());
    }
    std::fill_n(x, size, std::numeric_limits<typename Vector::RealScalar>::quiet_NaN());
    return false;
  }

  /// Calls use(b_k, x_k) on each column. x may overlap b, and is written in place if it is a plain vector.
  template <class Rhs, class Dest, class Use>
  void for_each_column(const Rhs& b, Dest& x, const Use& use) const {
    require_rows(b.rows());
    if constexpr (Dest::ColsAtCompileTime == 1 && Dest::InnerStrideAtCompileTime == 1 &&
                  (Dest::Flags & Eigen::DirectAccessBit) != 0) {
      const Eigen::Ref<const Vector> column(b.col(0));
      use(column.data(), x.data());
    } else {
      Dense columns = b;
      for (Eigen::Index k = 0; k < columns.cols(); ++k) use(columns.col(k).data(), columns.col(k).data());
      x = columns;
    }
  }

  /// Eigen's solve() is const, so threads may call it at once. They take turns.
  [[nodiscard]] std::unique_lock<std::mutex> take_turn() const { return std::unique_lock(mutex_); }

 private:
  Options options_;
  Eigen::Index size_ = 0;
  bool has_matrix_ = false;
  mutable std::optional<Solver<>> core_;  ///< Empty if the matrix was refused.
  mutable Eigen::ComputationInfo info_ = Eigen::Success;
  mutable std::string message_;
  mutable std::mutex mutex_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace adapter
}  // namespace gabp
