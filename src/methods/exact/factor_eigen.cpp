#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <utility>
#include <vector>

#include "methods/exact/clique_factor.hpp"
#include "methods/exact/columns.hpp"
#include "methods/exact/factor.hpp"

namespace gabp {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, std::int64_t>;
using Llt = Eigen::SimplicialLLT<Sparse, Eigen::Upper, Eigen::NaturalOrdering<std::int64_t>>;

Sparse to_eigen(const Csr& a) {
  const CompressedColumns<std::int64_t> m(a, true);
  return Eigen::Map<const Sparse>(a.size, a.size, m.start.back(), m.start.data(), m.row.data(),
                                  m.value.data());
}

Sparse permuted(const Csr& a, const Permutation& permutation) {
  Sparse result;
  result = to_eigen(a).twistedBy(permutation);
  return result;
}

/// A decomposition of P A Pᵀ.
template <class Decomposition>
class EigenFactor final : public SparseFactor {
 public:
  EigenFactor(const Sparse& a, Permutation permutation, std::string_view name)
      : decomposition_(a), permutation_(std::move(permutation)), name_(name) {}

  [[nodiscard]] bool succeeded() const { return decomposition_.info() == Eigen::Success; }
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override {
    return std::make_unique<Solver>(*this);
  }
  [[nodiscard]] std::string_view name() const override { return name_; }

 private:
  class Solver final : public FactorSolver {
   public:
    explicit Solver(const EigenFactor& factor)
        : factor_(factor), b_(factor.permutation_.size()), x_(b_.size()) {}
    void solve(const double* b, double* x) override {
      const auto& position = factor_.permutation_.indices();
      for (Eigen::Index i = 0; i < b_.size(); ++i) b_[position[i]] = b[i];
      x_ = factor_.decomposition_.solve(b_);
      for (Eigen::Index i = 0; i < b_.size(); ++i) x[i] = x_[position[i]];
    }

   private:
    const EigenFactor& factor_;
    Eigen::VectorXd b_;
    Eigen::VectorXd x_;
  };

  Decomposition decomposition_;
  Permutation permutation_;
  std::string_view name_;
};

template <class Decomposition>
std::unique_ptr<SparseFactor> factorise(const Sparse& a, const Permutation& permutation,
                                        std::string_view name) {
  auto factor = std::make_unique<EigenFactor<Decomposition>>(a, permutation, name);
  return factor->succeeded() ? std::move(factor) : nullptr;
}

/// Counts the factor's columns by climbing the elimination tree from each row's entries, without storing it.
FactorSize count_factor(const Sparse& a) {
  std::vector<Eigen::Index> parent(a.cols(), -1);
  std::vector<Eigen::Index> reached_by(a.cols(), -1);
  std::vector<double> count(a.cols(), 1);
  for (Eigen::Index row = 0; row < a.cols(); ++row) {
    for (Sparse::InnerIterator entry(a, row); entry; ++entry) {
      for (Eigen::Index j = entry.index(); j < row && reached_by[j] != row; j = parent[j]) {
        if (parent[j] < 0) parent[j] = row;
        reached_by[j] = row;
        ++count[j];
      }
    }
  }
  FactorSize size;
  for (const double entries : count) size = {size.entries + entries, size.flops + entries * entries};
  return size;
}

class EigenTree final : public JunctionTree {
 public:
  explicit EigenTree(const Csr& a) {
    Permutation order;
    Eigen::AMDOrdering<std::int64_t>()(to_eigen(a), order);
    permutation_ = order.inverse();
    size_ = count_factor(permuted(a, permutation_));
  }

  [[nodiscard]] FactorSize size() const override { return size_; }
  [[nodiscard]] std::unique_ptr<SparseFactor> cholesky(const Csr& a, int /*threads*/) const override {
    return factorise<Llt>(permuted(a, permutation_), permutation_, "Cholesky factorisation by Eigen");
  }
  [[nodiscard]] CliqueFactor cliques(const Csr& a, int /*threads*/) const override {
    const Llt llt(permuted(a, permutation_));
    if (llt.info() != Eigen::Success) return {};
    const Sparse& l = llt.matrixL().nestedExpression();
    const Permutation order = permutation_.inverse();
    return gather_cliques(
        {a.size, l.outerIndexPtr(), nullptr, l.innerIndexPtr(), l.valuePtr(), order.indices().data()});
  }

 private:
  Permutation permutation_;
  FactorSize size_;
};

}  // namespace

std::unique_ptr<JunctionTree> find_junction_tree(const Csr& a) { return std::make_unique<EigenTree>(a); }

std::unique_ptr<SparseFactor> lu_factor(const Csr& a, int /*threads*/) {
  Permutation identity(a.size);
  identity.setIdentity();
  return factorise<Eigen::SparseLU<Sparse>>(to_eigen(a), identity, "LU factorisation with pivoting by Eigen");
}

double factor_flops_per_entry() { return 1; }

}  // namespace gabp
