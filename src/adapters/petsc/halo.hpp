#pragma once

#include <span>

#include "adapters/petsc/calls.hpp"
#include "gabp/matrix.hpp"

namespace gabp::petsc {

/// Links some values on this rank, its ghosts, to rows of a distributed vector, wherever those live.
class Halo {
 public:
  Halo() = default;
  /// `rows` holds the global row of each ghost.
  Halo(PetscLayout layout, std::span<const PetscInt> rows) : size_(static_cast<Index>(rows.size())) {
    check(PetscSFCreate(layout->comm, forest_.out()));
    check(PetscSFSetGraphLayout(forest_, layout, size_, nullptr, PETSC_COPY_VALUES, rows.data()));
    check(PetscSFSetUp(forest_));
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Fills the ghosts from their owners' rows, and calls `meanwhile` while the messages travel.
  template <class T, class Work>
  void fetch(const T* own, T* ghosts, const Work& meanwhile) const {
    check(PetscSFBcastBegin(forest_, datatype<T>(), own, ghosts, MPI_REPLACE));
    meanwhile();
    check(PetscSFBcastEnd(forest_, datatype<T>(), own, ghosts, MPI_REPLACE));
  }
  template <class T>
  void fetch(const T* own, T* ghosts) const {
    fetch(own, ghosts, [] {});
  }

  /// The other way, where each row has one ghost.
  void deliver(const double* ghosts, double* own) const {
    check(PetscSFReduceBegin(forest_, MPI_DOUBLE, ghosts, own, MPI_REPLACE));
    check(PetscSFReduceEnd(forest_, MPI_DOUBLE, ghosts, own, MPI_REPLACE));
  }

 private:
  Owned<PetscSF> forest_;
  Index size_ = 0;
};

}  // namespace gabp::petsc
