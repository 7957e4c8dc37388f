#include "adapters/petsc/handover.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace gabp::petsc {
namespace {

PetscInt rows_after_handover(const Numbering& before, int ranks) {
  const auto share_of = [&](PetscInt row) { return std::int64_t{row} * ranks / before->N; };
  const std::span<const PetscInt> starts(before->range, before->size + 1);
  const std::int64_t share = share_of(before->rstart);
  if (before->n == 0 || *std::ranges::lower_bound(starts, share, {}, share_of) != before->rstart) return 0;
  return *std::ranges::upper_bound(starts, share, {}, share_of) - before->rstart;
}

/// The rows that come to this rank, from their global columns.
RankRows with_local_columns(const Numbering& numbering, OwnedCsr a, const Vector<PetscInt>& columns) {
  const auto is_ghost = [&](PetscInt row) { return row < numbering->rstart || row >= numbering->rend; };
  std::vector<PetscInt> named;
  std::ranges::copy_if(columns, std::back_inserter(named), is_ghost);
  Ghosts ghosts(std::move(named));
  a.column.resize(columns.size());
  std::ranges::transform(columns, a.column.begin(), [&](PetscInt row) {
    return static_cast<Index>(is_ghost(row) ? numbering->n + 1 + ghosts.place(row) : row - numbering->rstart);
  });
  return {numbering, std::move(a), std::move(ghosts)};
}

/// `route` links each of `rows` to its place under `after`.
RankRows hand_over(RankRows rows, const Numbering& after, const Halo& route) {
  const Csr a = rows.own.view();
  OwnedCsr moved{.start = Vector<Index>(after->n + 1, 0), .diagonal = Vector<double>(after->n)};
  Vector<Index> by_row(a.size);
  for (Index i = 0; i < a.size; ++i) by_row[i] = a.degree(i);
  route.deliver(by_row.data(), moved.start.data() + 1);
  route.deliver(a.diagonal, moved.diagonal.data());
  std::partial_sum(moved.start.begin(), moved.start.end(), moved.start.begin());
  route.fetch(moved.start.data(), by_row.data());

  PetscMPIInt heir = 0;
  if (a.size > 0) check(PetscLayoutFindOwner(after.get(), rows.first_row(), &heir));
  const Index entries = moved.start.back();
  const Halo by_entry(rows.comm, entries, {heir, a.size > 0 ? by_row[0] : 0}, a.entries());
  Vector<PetscInt> sent(a.entries());
  Vector<PetscInt> columns(entries);
  for (Index k = 0; k < a.entries(); ++k) sent[k] = rows.row_of_column(a.column[k]);
  by_entry.deliver(sent.data(), columns.data());
  moved.value.resize(entries);
  by_entry.deliver(a.value, moved.value.data());
  return with_local_columns(after, std::move(moved), columns);
}

class Handover final : public Approximation {
 public:
  Handover(RankRows& rows, const Numbering& after, const ApproximationMaker& make)
      : returned_(rows.size()), b_(after->n), x_(after->n) {
    std::vector<PetscInt> own(rows.size());
    std::iota(own.begin(), own.end(), rows.first_row());
    route_ = Halo(after, own);
    moved_ = make(hand_over(std::move(rows), after, route_));
  }

  void add(const double* b, double factor, double* x) override {
    route_.deliver(b, b_.data());
    std::ranges::fill(x_, 0.0);
    moved_->add(b_.data(), factor, x_.data());
    route_.fetch(x_.data(), returned_.data());
    for (const double entry : returned_) *x++ += entry;
  }

  [[nodiscard]] std::string describe() const override { return moved_->describe(); }

 private:
  Halo route_;
  std::unique_ptr<Approximation> moved_;
  Vector<double> returned_;
  Vector<double> b_;
  Vector<double> x_;
};

}  // namespace

std::unique_ptr<Approximation> on_at_most(int ranks, RankRows rows, const ApproximationMaker& make) {
  if (rows.ranks <= ranks) return make(std::move(rows));
  return std::make_unique<Handover>(rows, number_rows(rows.comm, rows_after_handover(rows.numbering, ranks)),
                                    make);
}

}  // namespace gabp::petsc
