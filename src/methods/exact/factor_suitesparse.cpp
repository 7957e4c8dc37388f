#include <cholmod.h>
#include <umfpack.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "methods/exact/blas_threads.hpp"
#include "methods/exact/clique_factor.hpp"
#include "methods/exact/columns.hpp"
#include "methods/exact/factor.hpp"
#include "methods/exact/suitesparse.hpp"

namespace gabp {
namespace {

struct FreeFactor {
  void operator()(cholmod_factor* factor) const {
    Common common;
    cholmod_l_free_factor(&factor, &common);
  }
};
using FactorPointer = std::unique_ptr<cholmod_factor, FreeFactor>;

cholmod_sparse view_upper(CompressedColumns<Long>& upper) {
  cholmod_sparse a = view_columns(upper.start.size() - 1, upper);
  a.stype = 1;
  return a;
}

class SimplicialSolver final : public FactorSolver {
 public:
  explicit SimplicialSolver(cholmod_factor* factor) : factor_(factor) {}
  ~SimplicialSolver() override {
    for (cholmod_dense*& dense : space_) cholmod_l_free_dense(&dense, &common_);
  }
  SimplicialSolver(const SimplicialSolver&) = delete;
  SimplicialSolver& operator=(const SimplicialSolver&) = delete;

  void solve(const double* b, double* x) override {
    cholmod_dense right{};
    right.nrow = right.nzmax = right.d = factor_->n;
    right.ncol = 1;
    right.x = const_cast<double*>(b);  // NOLINT(cppcoreguidelines-pro-type-const-cast): only read.
    right.xtype = CHOLMOD_REAL;
    right.dtype = CHOLMOD_DOUBLE;
    cholmod_l_solve2(CHOLMOD_A, factor_, &right, nullptr, space_.data(), nullptr, &space_[1], &space_[2],
                     &common_);
    common_.check();
    std::copy_n(static_cast<const double*>(space_[0]->x), factor_->n, x);
  }

 private:
  cholmod_factor* factor_;
  Common common_;
  std::array<cholmod_dense*, 3> space_{};
};

const std::int64_t* indices(const void* array) { return static_cast<const std::int64_t*>(array); }

/// Borrows a supernodal factor.
CliqueFactor view_cliques(const cholmod_factor& l) {
  auto* const value = static_cast<double*>(l.x);
  return {{static_cast<std::int64_t>(l.nsuper), indices(l.super), indices(l.pi), indices(l.px), indices(l.s),
           value},
          value,
          indices(l.Perm),
          nullptr};
}

class Cholesky final : public SparseFactor {
 public:
  explicit Cholesky(FactorPointer factor) : factor_(std::move(factor)) {}
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override {
    if (factor_->is_super != 0) return view_cliques(*factor_).solver();
    return std::make_unique<SimplicialSolver>(factor_.get());
  }
  [[nodiscard]] std::string_view name() const override { return "Cholesky factorisation by CHOLMOD"; }

 private:
  FactorPointer factor_;
};

class CholmodTree final : public JunctionTree {
 public:
  explicit CholmodTree(const Csr& a) {
    CompressedColumns<Long> upper(a, false);
    if (full_band_size(a)) {
      analyse(upper, CHOLMOD_NATURAL);
      return;
    }
    analyse(upper, CHOLMOD_AMD);
    if (needs_dissection(a, size_)) analyse(upper, CHOLMOD_METIS);
  }

  [[nodiscard]] FactorSize size() const override { return size_; }

  [[nodiscard]] std::unique_ptr<SparseFactor> cholesky(const Csr& a, int threads) const override {
    FactorPointer factor = factorise(a, threads);
    return factor ? std::make_unique<Cholesky>(std::move(factor)) : nullptr;
  }

  [[nodiscard]] CliqueFactor cliques(const Csr& a, int threads) const override {
    FactorPointer l = factorise(a, threads);
    if (!l) return {};
    if (l->is_super == 0) {
      return gather_cliques({a.size, indices(l->p), indices(l->nz), indices(l->i),
                             static_cast<const double*>(l->x), indices(l->Perm)});
    }
    CliqueFactor factor = view_cliques(*l);
    factor.storage = std::move(l);
    return factor;
  }

 private:
  [[nodiscard]] FactorPointer factorise(const Csr& a, int threads) const {
    const ThreadLimit limit(threads);
    Common common;
    CompressedColumns<Long> upper(a, false);
    cholmod_sparse matrix = view_upper(upper);
    FactorPointer factor(cholmod_l_copy_factor(symbolic_.get(), &common));
    common.check();
    cholmod_l_factorize(&matrix, factor.get(), &common);
    common.check();
    return factor->minor == factor->n ? std::move(factor) : nullptr;
  }

  /// Keeps the ordering if it is the first or the better.
  void analyse(CompressedColumns<Long>& upper, int ordering) {
    Common common;
    common.nmethods = 1;
    common.method[0].ordering = ordering;
    cholmod_sparse matrix = view_upper(upper);
    FactorPointer symbolic(cholmod_l_analyze(&matrix, &common));
    if (!symbolic_) common.check();
    if (symbolic && (!symbolic_ || common.fl < size_.flops)) {
      symbolic_ = std::move(symbolic);
      size_ = {common.lnz, common.fl};
    }
  }

  FactorPointer symbolic_;
  FactorSize size_;
};

struct FreeNumeric {
  void operator()(void* numeric) const { umfpack_dl_free_numeric(&numeric); }
};
using NumericPointer = std::unique_ptr<void, FreeNumeric>;

class LuSolver final : public FactorSolver {
 public:
  LuSolver(void* numeric, Index size) : numeric_(numeric), indices_(size), numbers_(size) {
    umfpack_dl_defaults(control_.data());
    control_[UMFPACK_IRSTEP] = 0;
  }
  void solve(const double* b, double* x) override {
    umfpack_dl_wsolve(UMFPACK_A, nullptr, nullptr, nullptr, x, b, numeric_, control_.data(), nullptr,
                      indices_.data(), numbers_.data());
  }

 private:
  void* numeric_;
  std::array<double, UMFPACK_CONTROL> control_{};
  Vector<Long> indices_;
  Vector<double> numbers_;
};

class Lu final : public SparseFactor {
 public:
  Lu(NumericPointer numeric, Index size) : numeric_(std::move(numeric)), size_(size) {}
  [[nodiscard]] std::unique_ptr<FactorSolver> solver() const override {
    return std::make_unique<LuSolver>(numeric_.get(), size_);
  }
  [[nodiscard]] std::string_view name() const override { return "LU factorisation with pivoting by UMFPACK"; }

 private:
  NumericPointer numeric_;
  Index size_;
};

}  // namespace

std::unique_ptr<JunctionTree> find_junction_tree(const Csr& a) { return std::make_unique<CholmodTree>(a); }

std::unique_ptr<SparseFactor> lu_factor(const Csr& a, int threads) {
  const ThreadLimit limit(threads);
  const CompressedColumns<Long> m(a, true);
  std::array<double, UMFPACK_CONTROL> control{};
  umfpack_dl_defaults(control.data());
  control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
  void* symbolic = nullptr;
  void* numeric = nullptr;
  auto status = umfpack_dl_symbolic(a.size, a.size, m.start.data(), m.row.data(), m.value.data(), &symbolic,
                                    control.data(), nullptr);
  if (status == UMFPACK_OK) {
    status = umfpack_dl_numeric(m.start.data(), m.row.data(), m.value.data(), symbolic, &numeric,
                                control.data(), nullptr);
  }
  umfpack_dl_free_symbolic(&symbolic);
  NumericPointer owned(numeric);
  if (status == UMFPACK_ERROR_out_of_memory) throw std::bad_alloc();
  return status == UMFPACK_OK ? std::make_unique<Lu>(std::move(owned), a.size) : nullptr;
}

double factor_flops_per_entry() { return 10; }

}  // namespace gabp
