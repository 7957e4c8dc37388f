#include "methods/reduction/elimination.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/sliced_matrix.hpp"

namespace gabp {
namespace {

using kernels::Array;

/// factor·‖v‖.
double norm(const double* v, std::size_t size, double factor) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += (factor * v[i]) * (factor * v[i]);
  return std::sqrt(sum);
}

/// One variable after another, on the host.
class SerialElimination final : public Elimination {
 public:
  explicit SerialElimination(const Marginalisation& marginalisation)
      : marginalisation_(marginalisation), sent_(marginalisation.size()), e_(marginalisation.size()) {}

  double send(const double* r, double factor, Array<double>& core_b) override {
    std::copy_n(r, sent_.size(), sent_.begin());
    const double whole = norm(sent_.data(), sent_.size(), factor);
    marginalisation_.send(sent_.data(), core_b.data());
    return norm(core_b.data(), core_b.size(), factor) / whole;
  }

  void substitute(const Array<double>& core_x, const double* x, double* out) override {
    double* e = out != x ? out : e_.data();  // Pages that are never touched cost nothing.
    marginalisation_.substitute(sent_.data(), core_x.data(), e);
    for (std::size_t i = 0; i < e_.size(); ++i) out[i] = x[i] + e[i];
  }

 private:
  const Marginalisation& marginalisation_;
  Vector<double> sent_;
  Vector<double> e_;
};

/// The edges that each variable had when it was removed, with the variables numbered by `rank`. The diagonal
/// holds 1 / P, and 1 in the core.
OwnedCsr removed_edges(const Marginalisation& marginalisation, const Vector<Index>& rank) {
  OwnedCsr edges{.start = Vector<Index>(rank.size() + 2, 0), .diagonal = Vector<double>(rank.size(), 1.0)};
  const auto for_each_entry = [&](const auto& visit) {
    for (Index row = 0; const Marginalisation::Removal& removal : marginalisation.removals()) {
      edges.diagonal[row] = removal.inverse_precision;
      for (int p = 0; p < Marginalisation::most_neighbours && removal.neighbour[p] != removal.variable; ++p) {
        const double value = -removal.gain[p] / removal.inverse_precision;
        visit(row, rank[removal.neighbour[p]], value);
        visit(rank[removal.neighbour[p]], row, value);
      }
      ++row;
    }
  };
  for_each_entry([&](Index i, Index /*j*/, double /*value*/) { ++edges.start[i + 2]; });
  std::partial_sum(edges.start.begin(), edges.start.end(), edges.start.begin());
  edges.column.resize(edges.start.back());
  edges.value.resize(edges.start.back());
  for_each_entry([&](Index i, Index j, double value) {
    const Index at = edges.start[i + 1]++;
    edges.column[at] = j;
    edges.value[at] = value;
  });
  edges.start.pop_back();
  return edges;
}

/// The variables in the order of their removal, and then the core's.
Vector<Index> ranks(const Marginalisation& marginalisation) {
  Vector<Index> rank(marginalisation.size());
  Index next = 0;
  for (const Marginalisation::Removal& removal : marginalisation.removals()) rank[removal.variable] = next++;
  for (const Index i : marginalisation.core_variables()) rank[i] = next++;
  return rank;
}

/// In the order of removal, marginalising is a message pass over the removed edges. A device sweeps it a
/// stage at a time.
struct RemovalPass {
  RemovalPass(const Marginalisation& marginalisation, Vector<Index> rank, kernels::Hardware hardware)
      : matrix(removed_edges(marginalisation, rank).view(), 1, kernels::Ordering::natural, hardware) {
    const kernels::Layout& layout = *matrix.layout;
    const Index core_size = marginalisation.core().size;
    Vector<Index> variables(layout.size);
    for (Index i = 0; i < layout.size; ++i) variables[rank[i] = layout.position[rank[i]]] = i;
    Vector<Index> positions(core_size);
    Vector<Index> numbers(layout.size, core_size);
    Vector<double> flags(layout.size, 1.0);
    for (Index c = 0; c < core_size; ++c) {
      positions[c] = layout.position[layout.size - core_size + c];
      numbers[positions[c]] = c;
      flags[positions[c]] = 0;
    }
    variable_at = {*layout.backend, std::move(variables)};
    position = {*layout.backend, std::move(rank)};
    core_position = {*layout.backend, std::move(positions)};
    core_number_at = {*layout.backend, std::move(numbers)};
    removed_at = {*layout.backend, std::move(flags)};
  }

  kernels::SlicedMatrix<double> matrix;
  Array<Index> variable_at;
  Array<Index> position;
  Array<Index> core_position;
  Array<Index> core_number_at;  ///< The core's size for a removed variable.
  Array<double> removed_at;     ///< 1 or 0.
};

class StagedElimination final : public Elimination {
 public:
  explicit StagedElimination(const RemovalPass& pass)
      : pass_(pass),
        layout_(*pass.matrix.layout),
        operands_{pass.matrix.values.data(), pass.matrix.diagonal.data()},
        sent_(layout_.vector<double>()),
        e_(layout_.vector<double>()),
        sizes_(*layout_.backend, 2) {}

  double send(const double* r, double factor, Array<double>& core_b) override {
    double* sent = sent_.data();
    double* core = core_b.data();
    const kernels::Rows core_rows{.size = static_cast<Index>(core_b.size())};
    layout_.run(kernels::Import<double>{{}, pass_.variable_at.data(), r, 1, sent});
    layout_.run(kernels::Rescale{{}, nullptr, 1, nullptr, sent, sent, factor, sizes_.data()});
    layout_.run(kernels::SendForward<double>{{}, operands_, sent, sent});
    layout_.backend->run(core_rows, kernels::Import<double>{{}, pass_.core_position.data(), sent, 1, core});
    layout_.backend->run(core_rows,
                         kernels::Rescale{{}, nullptr, 1, nullptr, core, core, factor, sizes_.data() + 1});
    layout_.run(kernels::Weigh{{}, pass_.removed_at.data(), sent, sent});
    return std::sqrt(sizes_.get(1).squares / sizes_.get(0).squares);
  }

  void substitute(const Array<double>& core_x, const double* x, double* out) override {
    double* e = e_.data();
    layout_.run(kernels::Export<double>{{}, pass_.core_number_at.data(), core_x.data(), 1, sent_.data(), e});
    layout_.run(kernels::SubstituteBack<double>{{}, operands_, e, e});
    layout_.run(kernels::Export<double>{{}, pass_.position.data(), e, 1, x, out});
  }

 private:
  const RemovalPass& pass_;
  const kernels::Layout& layout_;
  kernels::PassMatrix<double> operands_;
  Array<double> sent_;  ///< Zero in the core.
  Array<double> e_;
  Array<kernels::Sizes> sizes_;  ///< Of r, and of the core's right-hand side.
};

}  // namespace

EliminationMaker prepare_elimination(const Marginalisation& marginalisation, kernels::Hardware hardware) {
  if (hardware.backend->on_host())
    return [&] { return std::make_unique<SerialElimination>(marginalisation); };
  const auto pass = std::make_shared<const RemovalPass>(marginalisation, ranks(marginalisation), hardware);
  return [pass] { return std::make_unique<StagedElimination>(*pass); };
}

}  // namespace gabp
