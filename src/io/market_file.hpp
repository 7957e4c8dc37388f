// What a Matrix Market file means, as a matrix or as vectors.
#pragma once

#include <string>

#include "gabp/io.hpp"
#include "io/market_entries.hpp"

namespace gabp::io {

inline constexpr int file_base = 1;

/// Refuses, at the given line, input that needs more memory than the options allow.
void require_memory(const std::string& name, std::int64_t line, double bytes, const ReadOptions& options);

/// Runs a step whose errors have no line of their own, and adds the file's name to them.
template <class Step>
auto naming(const std::string& name, const Step& step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw InputError(name + ": " + error.what());
  }
}

/// The entries of one file. Vectors are interpreted apart from reading, since in an archive they may come
/// before the matrix that fixes their length.
class MarketFile {
 public:
  MarketFile(Text& text, const Banner& banner, const ReadOptions& options);

  /// These read the body from the same text.
  Matrix read_matrix(Text& text);
  RectangularMatrix read_rectangular(Text& text);
  void read_vectors(Text& text);

  /// Refuses unless the size line gives one row, or columns, of `rows` values.
  void require_length(Index rows) const;
  [[nodiscard]] bool is_square_of(Index rows) const {
    return header_.rows == rows && header_.columns == rows;
  }
  /// After read_vectors.
  Columns to_columns(Index rows);

 private:
  void require_square_matrix() const;
  void require_few_empty(Index count, std::string_view lines) const;
  void load(Text& text, bool keep_array_zeros);
  Matrix assemble();
  template <class Visit>
  void for_each_complex(const Visit& visit) const;
  [[nodiscard]] Matrix assemble_complex() const;
  void fill_complex(Columns& x) const;
  [[nodiscard]] bool is_one_triangle() const;
  [[noreturn]] void refuse_asymmetry(std::string_view cause, const Entry& worst, bool is_triangular) const;
  [[noreturn]] void refuse_size(std::string_view message) const {
    refuse_at(name_, header_.size_line, message);
  }

  std::string name_;
  ReadOptions options_;
  Header header_;
  Vector<Entry> entries_;
  Vector<double> imaginary_;  ///< Of each entry, if the file is complex.
  LineMap lines_;
};

}  // namespace gabp::io
