#include "adapters/petsc/halo_backend.hpp"

#include <algorithm>
#include <variant>

namespace gabp::petsc {
namespace {

kernels::SweepSums* sums_of(const kernels::SweepKernel& kernel) {
  const auto sums = [](const auto& k) -> kernels::SweepSums* {
    if constexpr (requires { k.s; }) return k.s.out;
    return nullptr;
  };
  return std::visit(sums, kernel);
}

/// The iterate whose neighbours a kernel reads, if any.
const double* means_of(const kernels::SweepKernel& kernel) {
  const auto means = []<class K>(const K& k) -> const double* {
    if constexpr (K::order == kernels::Order::any && requires { k.s; }) return k.s.x;
    return nullptr;
  };
  return std::visit(means, kernel);
}

}  // namespace

HaloBackend::HaloBackend(const RankRows& rows)
    : rows_(rows), outbox_{Vector<double>(rows.size()), Vector<double>(rows.size())} {}

void HaloBackend::divide(const kernels::Layout& layout) {
  position_ = layout.position.view();
  std::vector<char> touches_ghost(layout.size);
  for (const Index i : rows_.boundary) touches_ghost[position_[i]] = 1;
  for (const kernels::Run& run : layout.runs) {
    const Index height = run.sliced() ? kernels::slice_rows : 1;
    const std::vector<kernels::Run>* last = nullptr;
    for (Index unit = 0; unit < run.units; ++unit) {
      const Index row = run.first_row + unit * height;
      auto& runs = std::ranges::count(std::span(touches_ghost).subspan(row, height), 1) > 0 ? outer_ : inner_;
      if (std::exchange(last, &runs) != &runs) runs.push_back({row, run.first_unit + unit, 0, run.kind});
      ++runs.back().units;
    }
  }
}

template <class Work>
void HaloBackend::fetch(const double* vector, Vector<double>& outbox, const Work& meanwhile) const {
  for (const Index i : rows_.boundary) outbox[i] = vector[position_[i]];
  // The kernel only reads the vector, but the room after it is this back end's.
  rows_.halo.fetch(outbox.data(), const_cast<double*>(vector) + rows_.first_ghost(), meanwhile);
}

void HaloBackend::run(const Rows& rows, const kernels::SweepKernel& kernel) const {
  kernels::SweepSums* out = sums_of(kernel);
  if (out == nullptr) return cpu_.run(rows, kernel);
  std::array<double, 4> sums{};
  const auto sweep = [&](std::span<const kernels::Run> runs) {
    const std::array<Index, 2> one_share{0, static_cast<Index>(runs.size())};
    Rows part = rows;
    part.runs = runs;
    part.share_start = one_share;
    cpu_.run(part, kernel);
    sums = {sums[0] + out->plain, sums[1] + out->scaled, sums[2] + out->change, sums[3] + out->unstable};
  };
  if (const double* means = means_of(kernel)) {
    fetch(means, outbox_[0], [&] {
      const auto* unfrozen = std::get_if<kernels::SyncSweep>(&kernel);
      if (unfrozen == nullptr) return sweep(inner_);
      fetch(unfrozen->precision, outbox_[1], [&] { sweep(inner_); });
    });
    sweep(outer_);
  } else {
    sweep(rows.runs);
  }
  reduce(rows_.comm, MPI_SUM, sums.data(), sums.size());
  *out = {sums[0], sums[1], sums[2], sums[3]};
}

}  // namespace gabp::petsc
