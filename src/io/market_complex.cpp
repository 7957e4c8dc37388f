// What a complex Matrix Market file means, as a Hermitian matrix or as vectors.
#include <fmt/core.h>

#include <algorithm>

#include "io/market_file.hpp"
#include "sparse/real_form.hpp"

namespace gabp {

Columns Columns::as_complex() const {
  if (is_complex) return *this;
  require_indexable(std::int64_t{2} * rows, "rows in its real form");
  Columns both{2 * rows, count, std::vector<double>(2 * values.size()), true};
  for (std::size_t k = 0; k < values.size(); ++k) both.values[2 * k] = values[k];
  return both;
}

namespace io {

/// Calls visit(row, column, value) for each entry, and for its mirror image where the banner implies one.
template <class Visit>
void MarketFile::for_each_complex(const Visit& visit) const {
  const bool mirror = header_.is_symmetric && is_one_triangle();
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    const auto [i, j, real] = entries_[k];
    const std::complex<double> value(real, imaginary_[k]);
    if (header_.is_array && value == 0.0) continue;
    visit(i, j, value);
    if (mirror && i != j) visit(j, i, header_.is_hermitian ? std::conj(value) : value);
  }
}

Matrix MarketFile::assemble_complex() const {
  OwnedCsr rows = naming(name_, [&] {
    return real_rows(header_.rows, file_base, [this](const auto& visit) { for_each_complex(visit); });
  });
  try {
    return real_form(std::move(rows), {.base = file_base});
  } catch (const AsymmetryError& error) {
    const auto is_in_worst_pair = [&](const Entry& entry) {
      return std::minmax(entry.row, entry.column) == std::minmax(error.worst.row, error.worst.column);
    };
    const bool lacks_mirrors =
        !header_.is_symmetric && error.worst.row != error.worst.column && is_one_triangle();
    refuse_at(
        name_, lines_.line_of(std::ranges::find_if(entries_, is_in_worst_pair) - entries_.begin()),
        fmt::format("{}; {}", error.what(),
                    lacks_mirrors ? "if the stored triangle stands for both, write hermitian in the banner"
                                  : "correct the entries, or use a solver for general complex systems"));
  }
}

void MarketFile::fill_complex(Columns& x) const {
  for_each_complex([&](Index i, Index j, std::complex<double> value) {
    double* const cell = &x.values[2 * (static_cast<std::size_t>(j) * header_.rows + i)];
    require_finite(cell[0] += value.real(), i, j, file_base);
    require_finite(cell[1] += value.imag(), i, j, file_base);
  });
}

}  // namespace io
}  // namespace gabp
