#pragma once

#include <utility>

#include "kernels/array.hpp"

namespace gabp::kernels {

/// A renumbering of rows, for the host and for kernels. The identity takes no memory.
class Permutation {
 public:
  /// Cheap to copy into a loop.
  struct View {
    const Index* images = nullptr;  ///< Null for the identity.
    Index operator[](Index i) const { return images != nullptr ? images[i] : i; }
  };

  Permutation() = default;
  /// No images stand for the identity, which only the host may use.
  Permutation(const Backend& backend, Vector<Index> images)
      : images_(std::move(images)), mirror_(backend, view().images, images_.size()) {}

  [[nodiscard]] View view() const { return {images_.empty() ? nullptr : images_.data()}; }
  Index operator[](Index i) const { return view()[i]; }
  /// In the back end's memory; null for the identity.
  [[nodiscard]] const Index* for_kernels() const { return mirror_.data(); }

 private:
  Vector<Index> images_;
  Mirror<Index> mirror_;
};

}  // namespace gabp::kernels
