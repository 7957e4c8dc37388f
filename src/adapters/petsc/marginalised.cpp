#include "adapters/petsc/marginalised.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "methods/reduction/marginalisation.hpp"

namespace gabp::petsc {
namespace {

/// A variable with no precision stays in the core, and its Schur complement there only lacks its diagonal
/// entry. So the boundary loses its diagonal, and each column beyond the rows gets an empty row, which makes
/// the core's ghosts follow its rows just as these do.
Marginalisation marginalise_interior(RankRows& rows, int neighbours) {
  OwnedCsr& a = rows.own;
  const Index columns = rows.first_ghost() + rows.ghosts.size();
  a.start.resize(columns + 1, a.start.back());
  Vector<double> diagonal(columns, 0.0);
  std::ranges::copy(a.diagonal, diagonal.begin());
  for (const Index i : rows.boundary) diagonal[i] = 0;
  return {{columns, a.start.data(), a.column.data(), a.value.data(), diagonal.data()}, neighbours, 0, 1};
}

/// Collective.
RankRows core_of(const Marginalisation& marginalisation, const RankRows& rows) {
  const Csr a = marginalisation.core();
  const std::span variables(marginalisation.core_variables().data(), a.size - 1 - rows.ghosts.size());
  const auto size = static_cast<Index>(variables.size());
  const auto place = [&](Index i) { return std::ranges::lower_bound(variables, i) - variables.begin(); };
  OwnedCsr core;
  together(rows.comm, [&] {
    core = {{a.start, a.start + size + 1},
            {a.column, a.column + a.entries()},
            {a.value, a.value + a.entries()},
            {a.diagonal, a.diagonal + size}};
  });
  for (const Index i : rows.boundary) core.diagonal[place(i)] += rows.own.diagonal[i];
  // Nothing is left of the last variable of a singular component, so it is grounded.
  for (Index row = 0; row < size; ++row) {
    const double whole = rows.own.diagonal[variables[row]];
    if (Marginalisation::has_vanished(core.diagonal[row], whole)) core.diagonal[row] = whole;
  }
  const Numbering numbering = number_rows(rows.comm, size);
  return {
      numbering, std::move(core),
      Ghosts(rows.of_ghosts([&](Index i) { return numbering->rstart + static_cast<PetscInt>(place(i)); }))};
}

class Marginalised final : public Approximation {
 public:
  Marginalised(RankRows& rows, int neighbours, const ApproximationMaker& make) : size_(rows.size()) {
    together(rows.comm, [&] {
      marginalisation_ = std::make_unique<Marginalisation>(marginalise_interior(rows, neighbours));
      whole_.resize(marginalisation_->size(), 0.0);
      core_b_.resize(marginalisation_->core().size);
      core_x_.resize(core_b_.size());
    });
    RankRows core = core_of(*marginalisation_, rows);
    summary_ = rows.describe(fmt::format("{} marginalised exactly", rows.total_rows() - core.total_rows()));
    rows.own = {};
    if (core.total_rows() > 0) core_ = make(std::move(core));
  }

  void add(const double* b, double factor, double* x) override {
    std::copy_n(b, size_, whole_.begin());
    marginalisation_->send(whole_.data(), core_b_.data());
    std::ranges::fill(core_x_, 0.0);
    if (core_) core_->add(core_b_.data(), factor, core_x_.data());
    marginalisation_->substitute(whole_.data(), core_x_.data(), whole_.data());
    for (Index i = 0; i < size_; ++i) x[i] += whole_[i];
  }

  [[nodiscard]] std::string describe() const override {
    return core_ ? summary_ + core_->describe() : summary_;
  }

 private:
  Index size_;
  std::unique_ptr<Marginalisation> marginalisation_;
  std::unique_ptr<Approximation> core_;  ///< Null if no variable is left.
  std::string summary_;
  Vector<double> whole_;
  Vector<double> core_b_;
  Vector<double> core_x_;
};

}  // namespace

Index low_degree_boundary_rows(const RankRows& rows) {
  const auto is_low = [a = rows.own.view()](Index i) {
    return a.degree(i) <= Marginalisation::most_neighbours;
  };
  return reduced(rows.comm, MPI_SUM, static_cast<Index>(std::ranges::count_if(rows.boundary, is_low)));
}

std::unique_ptr<Approximation> make_marginalised(RankRows rows, int neighbours,
                                                 const ApproximationMaker& make) {
  return std::make_unique<Marginalised>(rows, neighbours, make);
}

}  // namespace gabp::petsc
