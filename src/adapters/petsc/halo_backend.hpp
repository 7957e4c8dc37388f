#pragma once

#include <array>
#include <vector>

#include "adapters/petsc/rank_rows.hpp"
#include "kernels/layout.hpp"

namespace gabp::petsc {

/// The CPU back end, with sweeps that span the ranks, so that the core's synchronous iteration runs
/// unchanged. A sweep sends what it gathers, does the rows that need no ghost while that travels, then does
/// the others, and adds up its sums over all ranks.
class HaloBackend final : public kernels::Backend {
 public:
  /// Borrows the rows' halo and boundary.
  explicit HaloBackend(const RankRows& rows);
  /// Before the first sweep. Borrows the layout.
  void divide(const kernels::Layout& layout);

  [[nodiscard]] Device device() const override { return Device::cpu; }
  [[nodiscard]] Index halo() const override { return rows_.halo.size(); }

  [[nodiscard]] void* allocate(std::size_t bytes) const override { return cpu_.allocate(with_halo(bytes)); }
  void release(void* block, std::size_t bytes) const noexcept override {
    cpu_.release(block, with_halo(bytes));
  }
  void copy(void* to, const void* from, std::size_t bytes) const override { cpu_.copy(to, from, bytes); }
  void zero(void* block, std::size_t bytes) const override { cpu_.zero(block, bytes); }

  using Rows = kernels::Rows;
  void run(const Rows& rows, const kernels::SweepKernel& kernel) const override;
  void run(const Rows& rows, const kernels::TransferKernel& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::DenseKernel& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::PassKernel<float>& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::PassKernel<double>& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::PassCgKernel<float>& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::PassCgKernel<double>& k) const override { cpu_.run(rows, k); }
  void run(const Rows& rows, const kernels::KrylovKernel& k) const override { cpu_.run(rows, k); }

  void repeat(std::unique_ptr<kernels::Recording>& /*recording*/,
              const std::function<void()>& sequence) const override {
    sequence();
  }

 private:
  [[nodiscard]] std::size_t with_halo(std::size_t bytes) const { return bytes + halo() * sizeof(double); }
  template <class Work>
  void fetch(const double* vector, Vector<double>& outbox, const Work& meanwhile) const;

  const kernels::Backend& cpu_ = kernels::cpu_backend();
  const RankRows& rows_;
  kernels::Permutation::View position_;
  std::vector<kernels::Run> inner_;
  std::vector<kernels::Run> outer_;
  /// By row, for the means and the precisions. Only the boundary is filled.
  mutable std::array<Vector<double>, 2> outbox_;
};

}  // namespace gabp::petsc
