#include "io/market_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sparse/assembly.hpp"
#include "sparse/rectangular.hpp"
#include "sparse/symmetry.hpp"

namespace gabp::io {
namespace {

constexpr double bytes_per_stored_entry = sizeof(Index) + sizeof(double);

}  // namespace

void require_memory(const std::string& name, std::int64_t line, double bytes, const ReadOptions& options) {
  if (!options.memory_limit && bytes < mebibyte) return;  // Asking the system costs more than a small file.
  const auto limit = static_cast<double>(options.memory_limit ? *options.memory_limit : available_memory());
  if (bytes <= limit) return;
  refuse_at(
      name, line,
      fmt::format("the size is too large: it needs {:.0f} MB of memory, and {:.0f} MB are available; check "
                  "the size, or use more memory",
                  bytes / 1e6, limit / 1e6));
}

MarketFile::MarketFile(Text& text, const Banner& banner, const ReadOptions& options)
    : name_(text.stream().name()), options_(options), header_(read_size_line(text, banner)) {
  if (header_.is_complex && !options_.allow_complex) {
    refuse_at(name_, header_.line,
              "the banner says complex, and real numbers are needed here; give a real file, or in C++ set "
              "allow_complex");
  }
}

Matrix MarketFile::read_matrix(Text& text) {
  require_square_matrix();
  load(text, false);
  Matrix a = header_.is_complex ? assemble_complex() : assemble();
  if (const std::optional<double> shift = options_.laplacian) {
    return naming(name_, [&] { return a.laplacian(*shift); });
  }
  return a;
}

void MarketFile::require_square_matrix() const {
  if (header_.rows != header_.columns) {
    refuse_size(fmt::format(
        "the matrix is {} by {}, not square; give the symmetric matrix A of Ax = b, or fit this one with "
        "gabp solve --least-squares",
        header_.rows, header_.columns));
  }
  if (header_.is_pattern && !options_.laplacian) {
    refuse_at(name_, header_.line,
              "a pattern file has no values; to solve with its graph's Laplacian, pass --laplacian SHIFT");
  }
  require_few_empty(header_.rows, "rows");
}

void MarketFile::require_few_empty(Index count, std::string_view lines) const {
  if (count <= 2 * header_.entries + most_empty_rows) return;
  refuse_size(
      fmt::format("the size line declares {0} {1} but {2} entries, and over {3} empty {1} is too "
                  "large a number; correct the size line",
                  count, lines, header_.entries, most_empty_rows));
}

RectangularMatrix MarketFile::read_rectangular(Text& text) {
  if (header_.is_pattern || header_.is_complex) {
    refuse_at(name_, header_.line, "least squares needs the values of H, and real ones; give a real file");
  }
  require_few_empty(header_.rows, "rows");
  require_few_empty(header_.columns, "columns");
  load(text, false);
  if (header_.is_symmetric) {
    const Matrix a = assemble();
    const Csr square = csr_of(a);
    for (Index i = 0; i < square.size; ++i) {
      entries_.push_back({i, i, square.diagonal[i]});
      for (Index k = square.start[i]; k < square.start[i + 1]; ++k)
        entries_.push_back({i, square.column[k], square.value[k]});
    }
  }
  return naming(name_, [&] { return tidied(rows_of(header_.rows, header_.columns, entries_), file_base); });
}

void MarketFile::read_vectors(Text& text) {
  if (header_.is_pattern) refuse_at(name_, header_.line, "a pattern file has no values; give a real vector");
  load(text, true);
}

void MarketFile::load(Text& text, bool keep_array_zeros) {
  const auto reserve = [this](std::int64_t count) {
    const double per_entry = sizeof(Entry) + bytes_per_stored_entry * (header_.is_symmetric ? 2 : 1);
    const double bytes = per_entry * static_cast<double>(count) + bytes_per_stored_entry * header_.rows;
    require_memory(name_, header_.size_line, header_.is_complex ? 4 * bytes : bytes, options_);
    entries_.reserve(count);  // Pages are touched only as entries arrive, so a false promise costs nothing.
  };
  const bool keep_all = !header_.is_array || keep_array_zeros || header_.is_complex;
  reserve(keep_all ? header_.entries : 0);
  lines_ = read_entries(text, header_, options_.threads, [&](std::span<const Entry> block, auto imaginary) {
    imaginary_.insert(imaginary_.end(), imaginary.begin(), imaginary.end());
    const std::size_t before = entries_.size();
    if (before + block.size() > entries_.capacity()) {
      reserve(std::min(2 * static_cast<std::int64_t>(before + block.size()), header_.entries));
    }
    entries_.resize(before + block.size());
    const auto place = entries_.begin() + static_cast<std::ptrdiff_t>(before);
    const auto is_nonzero = [](const Entry& entry) { return entry.value != 0; };
    entries_.erase(keep_all ? std::copy(block.begin(), block.end(), place)
                            : std::copy_if(block.begin(), block.end(), place, is_nonzero),
                   entries_.end());
  });
}

bool MarketFile::is_one_triangle() const {
  return std::ranges::all_of(entries_, [](const Entry& entry) { return entry.row >= entry.column; }) ||
         std::ranges::all_of(entries_, [](const Entry& entry) { return entry.row <= entry.column; });
}

Matrix MarketFile::assemble() {
  const bool is_triangular = is_one_triangle();
  const Mirror mirror = header_.is_symmetric && is_triangular ? Mirror::yes : Mirror::no;
  ReconciledRows rows{naming(name_, [&] { return rows_of(header_.rows, entries_, mirror, file_base); })};
  if (mirror == Mirror::no) {
    try {
      rows = reconcile(std::move(rows.rows), {.mirror_is_implied = header_.is_symmetric, .base = file_base});
    } catch (const AsymmetryError& error) {
      refuse_asymmetry(error.what(), error.worst, is_triangular);
    }
  }
  entries_ = Vector<Entry>();  // Kept this far only to find a faulty entry's line.
  return naming(name_, [&] { return complete(std::move(rows)); });
}

void MarketFile::refuse_asymmetry(std::string_view cause, const Entry& worst, bool is_triangular) const {
  const auto is_worst = [&](const Entry& entry) {
    return entry.row == worst.row && entry.column == worst.column;
  };
  const std::int64_t place = header_.is_array ? std::int64_t{worst.column} * header_.rows + worst.row
                                              : std::ranges::find_if(entries_, is_worst) - entries_.begin();
  std::string_view remedy = "correct the entries, or use a solver for nonsymmetric systems";
  if (header_.is_symmetric) {
    remedy = "under a symmetric banner mirrored entries must be equal, so store one triangle only";
  } else if (is_triangular) {
    remedy = "only one triangle is stored, so if it stands for both, write symmetric in the banner";
  }
  refuse_at(name_, lines_.line_of(place), fmt::format("{}; {}", cause, remedy));
}

void MarketFile::require_length(Index rows) const {
  if (header_.rows != rows && (header_.rows != 1 || header_.columns != rows)) {
    refuse_size(
        fmt::format("the size is {} by {}, but the matrix calls for {} values; give columns of that length",
                    header_.rows, header_.columns, rows));
  }
  if (header_.rows == rows &&
      (header_.columns == 0 || header_.columns > header_.entries + most_empty_columns)) {
    refuse_size(fmt::format("the size line declares {} columns for {} entries; correct it", header_.columns,
                            header_.entries));
  }
}

Columns MarketFile::to_columns(Index rows) {
  require_length(rows);
  const int parts = header_.is_complex ? 2 : 1;
  naming(name_, [&] { require_indexable(std::int64_t{parts} * rows, "rows in its real form"); });
  const std::size_t cells = static_cast<std::size_t>(header_.rows) * header_.columns * parts;
  require_memory(name_, header_.size_line, static_cast<double>(cells) * sizeof(double), options_);
  Columns x{parts * rows, header_.rows == rows ? header_.columns : 1, std::vector<double>(cells),
            header_.is_complex};
  if (header_.is_complex) {
    naming(name_, [&] { fill_complex(x); });
    return x;
  }
  const auto cell = [&](Index i, Index j) -> double& {
    return x.values[static_cast<std::size_t>(j) * header_.rows + i];
  };
  if (header_.is_symmetric) {
    const Matrix a = assemble();
    const Csr square = csr_of(a);
    for (Index i = 0; i < square.size; ++i) {
      cell(i, i) = square.diagonal[i];
      for (Index k = square.start[i]; k < square.start[i + 1]; ++k)
        cell(i, square.column[k]) = square.value[k];
    }
    return x;
  }
  naming(name_, [&] {
    for (const auto& [i, j, value] : entries_) {
      cell(i, j) = header_.is_array ? value : cell(i, j) + value;  // A sum would lose the sign of a zero.
      require_finite(cell(i, j), i, j, file_base);
    }
  });
  return x;
}

}  // namespace gabp::io
