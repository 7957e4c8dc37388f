// Asynchronous GaBP for a device with a thread a row. Within a sweep no row waits for another: each reads
// whatever its neighbours last sent, from this sweep or the one before.
#include <numeric>
#include <utility>

#include "graph/messages.hpp"
#include "methods/stationary/sweeps.hpp"

namespace gabp {
namespace {

class ChaoticIteration final : public SweepIteration {
 public:
  ChaoticIteration(const SweptMatrix& a, const kernels::Array<Index>& reverse)
      : SweepIteration(a, {.ever = false}),
        reverse_(reverse),
        precision_(row_array()),
        edge_precision_{edge_array(), edge_array()},
        edge_information_{edge_array(), edge_array()} {
    copy_rows(matrix().diagonal.data(), precision_);
  }

  [[nodiscard]] std::vector<double> variances() const override { return variances_from(precision_); }

 private:
  enum Direction { in, out };

  void begin() override {
    edge_precision_[out].zero();
    edge_information_[out].zero();
    advance();
  }

  void sweep(const kernels::SweptSystem& system) override {
    layout().run(kernels::AsyncSweep{{{}, system},
                                     reverse_.data(),
                                     {edge_precision_[in].data(), edge_information_[in].data()},
                                     {edge_precision_[out].data(), edge_information_[out].data()},
                                     precision_.data()});
  }

  const kernels::Array<Index>& reverse_;
  kernels::Array<double> precision_;
  std::array<kernels::Array<double>, 2> edge_precision_;    // By direction.
  std::array<kernels::Array<double>, 2> edge_information_;  // By direction.
};

}  // namespace

std::unique_ptr<SweepIteration> chaotic_iteration(const SweptMatrix& a,
                                                  const kernels::Array<Index>& reverse) {
  return std::make_unique<ChaoticIteration>(a, reverse);
}

kernels::Array<Index> reverse_slots(const Csr& a, const std::shared_ptr<const kernels::Layout>& layout) {
  // A matrix whose values are its entries' numbers, from 1, shows where the layout puts each.
  Vector<double> numbers(a.entries());
  std::iota(numbers.begin(), numbers.end(), 1.0);
  Csr numbered = a;
  numbered.value = numbers.data();
  const Vector<double> number_at = kernels::SlicedMatrix<double>(numbered, 1, layout).values.download();
  Vector<Index> slot_of(a.entries());
  for (const kernels::Run& run : layout->runs) {
    for (Index slot = layout->lower[run.first_unit]; slot < layout->lower[run.first_unit + run.units];
         ++slot) {
      if (number_at[slot] > 0) slot_of[static_cast<Index>(number_at[slot]) - 1] = slot;
    }
  }
  const std::vector<Index> reverse_entry = reverse_entries(a);
  Vector<Index> reverse(layout->slots, layout->slots);
  for (Index k = 0; k < a.entries(); ++k) reverse[slot_of[k]] = slot_of[reverse_entry[k]];
  return {*layout->backend, std::move(reverse)};
}

}  // namespace gabp
