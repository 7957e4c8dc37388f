#pragma once

#include <memory>
#include <span>
#include <vector>

#include "adapters/petsc/calls.hpp"
#include "gabp/matrix.hpp"

namespace gabp::petsc {

/// Numbers the rows of all ranks, rank after rank.
using Numbering = std::shared_ptr<std::remove_pointer_t<PetscLayout>>;

/// Collective.
inline Numbering number_rows(MPI_Comm comm, PetscInt rows_here) {
  PetscLayout layout = nullptr;
  check(PetscLayoutCreateFromSizes(comm, rows_here, PETSC_DECIDE, 1, &layout));
  return {layout, [](PetscLayout done) { static_cast<void>(PetscLayoutDestroy(&done)); }};
}

/// Links some values on this rank, its ghosts, to rows of a distributed vector, wherever those live.
class Halo {
 public:
  /// For when no rank has a ghost.
  Halo() = default;
  /// `rows` holds the global row of each ghost.
  Halo(const Numbering& numbering, std::span<const PetscInt> rows) : size_(static_cast<Index>(rows.size())) {
    check(PetscSFCreate(numbering->comm, forest_.out()));
    check(PetscSFSetGraphLayout(forest_, numbering.get(), size_, nullptr, PETSC_COPY_VALUES, rows.data()));
  }
  /// The ghosts are `size` consecutive rows of one rank.
  Halo(MPI_Comm comm, Index rows_here, PetscSFNode first, Index size) : size_(size) {
    std::vector<PetscSFNode> rows(size, first);
    for (PetscSFNode& row : rows) row.index = first.index++;
    check(PetscSFCreate(comm, forest_.out()));
    check(PetscSFSetGraph(forest_, rows_here, size, nullptr, PETSC_COPY_VALUES, rows.data(),
                          PETSC_COPY_VALUES));
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Fills the ghosts from their owners' rows, and calls `meanwhile` while the messages travel.
  template <class T, class Work>
  void fetch(const T* own, T* ghosts, const Work& meanwhile) const {
    if (forest_ == nullptr) return meanwhile();
    check(PetscSFBcastBegin(forest_, datatype<T>(), own, ghosts, MPI_REPLACE));
    meanwhile();
    check(PetscSFBcastEnd(forest_, datatype<T>(), own, ghosts, MPI_REPLACE));
  }
  template <class T>
  void fetch(const T* own, T* ghosts) const {
    fetch(own, ghosts, [] {});
  }

  /// The other way, where each row has one ghost.
  template <class T>
  void deliver(const T* ghosts, T* own) const {
    check(PetscSFReduceBegin(forest_, datatype<T>(), ghosts, own, MPI_REPLACE));
    check(PetscSFReduceEnd(forest_, datatype<T>(), ghosts, own, MPI_REPLACE));
  }

 private:
  Owned<PetscSF> forest_;
  Index size_ = 0;
};

}  // namespace gabp::petsc
