#include "graph/measured_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sparse/assembly.hpp"

namespace gabp {
namespace {

[[noreturn]] void refuse(Index measurement, std::string_view message) {
  throw InputError(fmt::format("measurement {}: {}", measurement, message));
}

/// `numbers` holds `each` for each measurement from `first` on.
void require_all_finite(std::span<const double> numbers, Index first, std::size_t each,
                        std::string_view what) {
  const auto bad = std::ranges::find_if(numbers, [](double number) { return !std::isfinite(number); });
  if (bad == numbers.end()) return;
  refuse(first + static_cast<Index>((bad - numbers.begin()) / each),
         fmt::format("its {} holds {}; every number must be finite", what, *bad));
}

/// Whether `numbers` are given for each of `count` measurements, and not once for all.
bool is_for_each(std::span<const double> numbers, Index count, std::size_t height, std::size_t width,
                 Index first, std::string_view what) {
  const std::size_t each = height * width;
  if (numbers.size() != each &&
      (numbers.size() % each != 0 || numbers.size() / each != static_cast<std::size_t>(count))) {
    refuse(first, fmt::format("its {} must be {} by {}{}, but has {} numbers", what, height, width,
                              count > 1 ? fmt::format(", once or {} times", count) : "", numbers.size()));
  }
  require_all_finite(numbers, first, each, what);
  return numbers.size() != each;
}

double weight_of(double variance, Index measurement) {
  if (variance > 0 && std::isfinite(1 / variance)) return 1 / variance;
  refuse(measurement,
         fmt::format("its variance is {}; it must be positive, so give a small one for a value that "
                     "is known exactly",
                     variance));
}

/// Overwrites the covariance c with L under the diagonal, and D on it.
void factorise(double* c, std::size_t n, Index measurement) {
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  constexpr double symmetry_tolerance = 1e-10;  // A covariance is often an inverse, or a long product.
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double size = std::sqrt(std::abs(c[i * n + i])) * std::sqrt(std::abs(c[j * n + j]));
      if (std::abs(c[i * n + j] - c[j * n + i]) <= symmetry_tolerance * size) continue;
      refuse(
          measurement,
          fmt::format("its covariance is not symmetric: entry ({0}, {1}) is {2} and entry ({1}, {0}) is {3}",
                      i, j, c[i * n + j], c[j * n + i]));
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    const double variance = c[i * n + i];
    for (std::size_t j = 0; j <= i; ++j) {
      double sum = c[i * n + j];
      for (std::size_t k = 0; k < j; ++k) sum -= c[i * n + k] * c[k * n + k] * c[j * n + k];
      c[i * n + j] = j < i ? sum / c[j * n + j] : sum;
    }
    if (c[i * n + i] > rounding * static_cast<double>(n) * std::abs(variance)) continue;
    refuse(measurement,
           fmt::format("its covariance is not positive definite: given the values before it, value {} "
                       "has the variance {:.3g}; correct it, or add a little to its diagonal",
                       i, c[i * n + i]));
  }
}

/// b ← L⁻¹ b, for a matrix b by rows. A null L is the identity.
void decorrelate(const double* lower, std::size_t height, double* b, std::size_t width) {
  for (std::size_t i = 1; i < height && lower != nullptr; ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      for (std::size_t j = 0; j < width; ++j) b[i * width + j] -= lower[i * height + k] * b[k * width + j];
    }
  }
}

void require_whole_measurements(const Measurements& given, Index first) {
  const auto require_share = [&](std::size_t size, std::string_view what) {
    if (size > 0 && size % given.count == 0) return;
    refuse(first,
           fmt::format("there are {} {} for a count of {}; give equally many for each, and at least one",
                       size, what, given.count));
  };
  if (given.count <= 0) refuse(first, fmt::format("the count is {}; it must be positive", given.count));
  require_share(given.variables.size(), "variables");
  require_share(given.value.size(), "values");
  if (given.variance.empty() == given.covariance.empty())
    refuse(first, "give its noise by either a variance or a covariance");
}

}  // namespace

const double* MeasuredRows::Batch::lower_of(Index place) const {
  const std::size_t each = static_cast<std::size_t>(height) * height;
  return lower.empty() ? nullptr : lower.data() + (lower.size() > each ? place * each : 0);
}

Index MeasuredRows::add_variables(Index count, Index dimension) {
  if (count < 0 || dimension < 1) {
    throw InputError(
        fmt::format("{} variables of dimension {} were asked for; the count must not be negative, and "
                    "the dimension must be positive",
                    count, dimension));
  }
  require_indexable(rows_.width + std::int64_t{count} * dimension, "unknowns");
  const Index first = variables();
  variable_start_.resize(variable_start_.size() + count);
  for (Index k = 1; k <= count; ++k) variable_start_[first + k] = rows_.width += dimension;
  return first;
}

Index MeasuredRows::dimension(Index variable) const {
  if (variable >= 0 && variable < variables())
    return variable_start_[variable + 1] - variable_start_[variable];
  throw InputError(
      fmt::format("there is no variable {}; the model has {}, numbered from 0", variable, variables()));
}

Index MeasuredRows::add(const Measurements& given) {
  if (given.count == 0 && given.variables.empty() && given.value.empty()) return measurements_;
  require_whole_measurements(given, measurements_);
  require_indexable(rows_.height() + std::ssize(given.value), "rows");
  const Index rows_before = rows_.height();
  Batch batch{measurements_, rows_before, static_cast<Index>(given.value.size() / given.count)};
  require_all_finite(given.value, batch.first, batch.height, "value");
  try {
    append_noise(given, batch);
    append_rows(given, batch);
    values_.insert(values_.end(), given.value.begin(), given.value.end());
    for (Index place = 0; place < given.count; ++place)
      decorrelate(batch.lower_of(place), batch.height, &values_[rows_before + place * batch.height], 1);
    const bool continues = !batches_.empty() && batches_.back().height == batch.height &&
                           batches_.back().lower.empty() && batch.lower.empty();
    if (!continues) batches_.push_back(std::move(batch));
  } catch (...) {
    rows_.start.resize(rows_before + 1);
    rows_.column.resize(rows_.entries());
    rows_.value.resize(rows_.entries());
    weights_.resize(rows_before);
    values_.resize(rows_before);
    throw;
  }
  measurements_ += given.count;
  return measurements_ - given.count;
}

void MeasuredRows::append_noise(const Measurements& given, Batch& batch) {
  const std::size_t height = batch.height;
  if (given.covariance.empty()) {
    const std::size_t period = given.variance.size();
    is_for_each(given.variance, period > 1 ? given.count : 1, period > 1 ? height : 1, 1, batch.first,
                "variance");
    for (std::size_t i = 0; i < given.value.size(); ++i)
      weights_.push_back(weight_of(given.variance[i % period], batch.first + static_cast<Index>(i / height)));
    return;
  }
  const bool for_each = is_for_each(given.covariance, given.count, height, height, batch.first, "covariance");
  batch.lower = given.covariance;
  for (Index place = 0; place < given.count; ++place) {
    double* const factor = batch.lower.data() + (for_each ? place * height * height : 0);
    if (for_each || place == 0) factorise(factor, height, batch.first + place);
    for (std::size_t i = 0; i < height; ++i)
      weights_.push_back(weight_of(factor[i * height + i], batch.first + place));
  }
  if (height == 1) batch.lower = {};
}

/// The unknowns of the measurement at this place in the call.
Index MeasuredRows::width_of(const Measurements& given, Index place) const {
  const std::size_t arity = given.variables.size() / given.count;
  std::int64_t width = 0;
  try {
    for (const Index variable : std::span(given.variables).subspan(place * arity, arity))
      width += dimension(variable);
  } catch (const InputError& error) {
    refuse(measurements_ + place, error.what());
  }
  require_indexable(width, "entries");
  return static_cast<Index>(width);
}

void MeasuredRows::append_rows(const Measurements& given, const Batch& batch) {
  const std::size_t arity = given.variables.size() / given.count;
  const std::size_t height = batch.height;
  const std::size_t width = width_of(given, 0);
  std::vector<double> block(height * width);
  std::vector<double> identity(given.jacobian.empty() ? block.size() : 0);
  if (given.jacobian.empty() && width != height)
    refuse(batch.first,
           fmt::format("it has {} values for {} unknowns, so it needs a jacobian", height, width));
  for (std::size_t k = 0; k < identity.size(); k += width + 1) identity[k] = 1;
  const std::vector<double>& jacobian = given.jacobian.empty() ? identity : given.jacobian;
  const bool for_each = is_for_each(jacobian, given.count, height, width, batch.first, "jacobian");

  for (Index place = 0; place < given.count; ++place) {
    if (const std::size_t own = width_of(given, place); own != width) {
      refuse(batch.first + place,
             fmt::format("its variables have {} unknowns, and those before it {}; add it on its own", own,
                         width));
    }
    std::copy_n(jacobian.data() + (for_each ? place * block.size() : 0), block.size(), block.begin());
    decorrelate(batch.lower_of(place), height, block.data(), width);
    for (const double* entry = block.data(); entry != block.data() + block.size(); rows_.end_row()) {
      for (const Index variable : std::span(given.variables).subspan(place * arity, arity)) {
        for (Index j = variable_start_[variable]; j < variable_start_[variable + 1]; ++j, ++entry) {
          if (*entry != 0) rows_.append(j, *entry);
        }
      }
    }
  }
}

void MeasuredRows::set_values(Index first, std::span<const double> values) {
  if (first < 0 || first >= measurements_) {
    throw InputError(
        fmt::format("there is no measurement {}; the model has {}, numbered from 0", first, measurements_));
  }
  auto batch = std::ranges::upper_bound(batches_, first, {}, &Batch::first) - 1;
  const Index first_row = batch->first_row + (first - batch->first) * batch->height;
  std::vector<double> fresh(values.begin(), values.end());
  std::size_t done = 0;
  for (Index measurement = first; done < fresh.size(); ++measurement) {
    if (measurement == measurements_)
      throw InputError(fmt::format("{} values are left after the last measurement", fresh.size() - done));
    if (batch + 1 != batches_.end() && batch[1].first == measurement) ++batch;
    const std::size_t height = batch->height;
    if (fresh.size() - done < height)
      refuse(measurement, fmt::format("it has {} values, and {} are given", height, fresh.size() - done));
    require_all_finite(values.subspan(done, height), measurement, height, "value");
    decorrelate(batch->lower_of(measurement - batch->first), height, &fresh[done], 1);
    done += height;
  }
  std::ranges::copy(fresh, values_.begin() + first_row);
}

}  // namespace gabp
