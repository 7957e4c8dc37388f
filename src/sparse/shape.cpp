#include "sparse/shape.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "sparse/parallel.hpp"

namespace gabp {
namespace {

class Search {
 public:
  explicit Search(const Csr& a) : a_(a), seen_(a.size + 1, 0), queue_(a.size + 1) { seen_[a.size] = 1; }

  [[nodiscard]] bool seen(Index i) const { return seen_[i] != 0; }

  /// The sizes of the levels around `root` among the rows not yet seen, until they hold `enough` rows.
  const std::vector<Index>& levels(Index root, Index enough) {
    sizes_.assign(1, 1);
    seen_[root] = 1;
    queue_[0] = root;
    Index begin = 0;
    Index end = 1;
    while (end < enough) {
      const Index level_end = end;
      for (; begin < level_end && end - level_end < 4 * std::int64_t{enough}; ++begin)
        end = visit(queue_[begin], end);
      if (end == level_end) break;
      sizes_.push_back(end - level_end);
    }
    return sizes_;
  }

 private:
  Index visit(Index i, Index end) {
    std::uint8_t* seen = seen_.data();
    Index* queue = queue_.data();
    for (const Index *j = a_.column + a_.start[i], *last = a_.column + a_.start[i + 1]; j < last; ++j) {
      const Index next = std::min(*j, a_.size);
      queue[end] = next;
      end += 1 - seen[next];
      seen[next] = 1;
    }
    return end;
  }

  Csr a_;
  Vector<std::uint8_t> seen_;
  Vector<Index> queue_;
  std::vector<Index> sizes_;
};

}  // namespace

bool blocks_are_separable(const Csr& a, int threads) {
  Index sampled = 0;
  Index crossing = 0;
  for (int part = 0; part < threads; ++part) {
    const Index begin = part_begin(a.size, part, threads);
    for (Index i = begin; i < part_begin(a.size, part + 1, threads); i += 1 + a.size / 1009, ++sampled) {
      crossing +=
          std::any_of(a.column + a.start[i], a.column + a.start[i + 1], [&](Index j) { return j < begin; })
              ? 1
              : 0;
    }
  }
  return crossing * (threads > 2 ? 4 : 10) < sampled;
}

double fill_share(const Csr& a) {
  double share = 0;
  Index sampled = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 499, ++sampled) {
    double sum = 0;
    double squares = 0;
    for (Index k = a.start[i]; k < a.start[i + 1] && a.diagonal[i] > 0; ++k) {
      const double gain = a.column[k] > i ? std::abs(a.value[k]) / a.diagonal[i] : 0;
      sum += gain;
      squares += gain * gain;
    }
    share += sum * sum - squares;
  }
  return share / std::max(sampled, 1);
}

double evenly_split_share(const Csr& a) {
  double even = 0;
  Index sampled = 0;
  for (Index i = 0; i < a.size; i += 1 + a.size / 97, ++sampled) {
    double later = 0;
    for (Index k = a.start[i]; k < a.start[i + 1]; ++k) later += a.column[k] > i ? a.value[k] : 0;
    even += std::abs(2 * later + a.diagonal[i]) < 0.1 * a.diagonal[i] ? 1 : 0;
  }
  return even / std::max(sampled, 1);
}

std::optional<FactorSize> full_band_size(const Csr& a) {
  const auto most_entries = static_cast<double>(a.nonzeros());
  FactorSize size;
  for (Index i = 0; i < a.size && size.entries <= most_entries; ++i) {
    const double width = 1 + (a.degree(i) > 0 ? std::max(0, i - a.column[a.start[i]]) : 0);
    size = {size.entries + width, size.flops + width * width};
  }
  return size.entries <= most_entries ? std::optional(size) : std::nullopt;
}

bool looks_like_expander(const Csr& a) {
  constexpr int probes = 3;
  const Index enough = std::min(a.size / 32, 3000);
  Search search(a);
  int votes = 0;
  for (int probe = 1; probe <= probes; ++probe) {
    const auto root = static_cast<Index>(a.size * std::fmod(probe * 0.618, 1.0));
    if (a.size == 0 || search.seen(root)) continue;
    const std::vector<Index>& sizes = search.levels(root, enough);
    // In d dimensions level t is (t / (t − 1))^(d − 1) times the one before.
    const auto explodes = [&](std::size_t level) {
      const auto t = static_cast<double>(level);
      const double growth = static_cast<double>(sizes[level]) / sizes[level - 1];
      return level > 1 && growth > 2 && 1 + std::log(growth) / std::log(t / (t - 1)) > 5.5;
    };
    // The last level may have been cut short.
    votes += sizes.size() > 2 && (explodes(sizes.size() - 1) || explodes(sizes.size() - 2)) ? 1 : 0;
  }
  return 2 * votes > probes;
}

FactorSize guess_factor_size(const Csr& a) {
  FactorSize size;
  Search search(a);
  for (Index root = 0; root < a.size; ++root) {
    if (search.seen(root)) continue;
    double rows = 0;
    double banded_entries = 0;
    for (const Index width : search.levels(root, a.size)) {
      rows += width;
      banded_entries += static_cast<double>(width) * width;
    }
    // Dissection of a strip of this width: squares of width² rows in two dimensions, or one lump in more.
    const double width = banded_entries / rows;
    const double squares = std::max(1.0, rows / (width * width));
    size.entries += std::min(banded_entries, 3 * rows * std::log2(width + 1) + 3 * squares * width * width);
    size.flops += std::min(banded_entries * width, 10 * squares * width * width * width);
  }
  size.entries += a.entries() / 2.0;
  return size;
}

}  // namespace gabp
