// Between PETSc's error codes and handles, and C++'s exceptions and destructors.
#pragma once

#include <petscksp.h>
#include <petscsf.h>

#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>
#include <utility>

namespace gabp::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "gabp needs a PETSc with real scalars in double");

/// An error that PETSc's handler has already seen.
struct Reported {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (code != 0) throw Reported{code};
}

/// Raises an error that all ranks of `comm` share.
[[noreturn]] inline void fail(MPI_Comm comm, PetscErrorCode code, const std::string& message) {
  throw Reported{
      PetscError(comm, __LINE__, "gabp", __FILE__, code, PETSC_ERROR_INITIAL, "%s", message.c_str())};
}

/// The body of a callback, which no exception may leave.
template <class Body>
PetscErrorCode guarded(const Body& body) noexcept {
  try {
    body();
    return {};
  } catch (const Reported& error) {
    return error.code;
  } catch (const std::exception& error) {
    return PetscError(PETSC_COMM_SELF, __LINE__, "gabp", __FILE__, PETSC_ERR_LIB, PETSC_ERROR_INITIAL, "%s",
                      error.what());
  }
}

template <class T>
MPI_Datatype datatype() {
  if constexpr (std::is_same_v<T, float>) return MPI_FLOAT;
  if constexpr (std::is_same_v<T, double>) return MPI_DOUBLE;
  if constexpr (std::is_unsigned_v<T>) return MPI_UINT64_T;
  return sizeof(T) == sizeof(std::int32_t) ? MPI_INT32_T : MPI_INT64_T;
}

/// Combines the numbers of all ranks, in place.
template <class T>
void reduce(MPI_Comm comm, MPI_Op op, T* numbers, int count) {
  if (MPI_Allreduce(MPI_IN_PLACE, numbers, count, datatype<T>(), op, comm) != MPI_SUCCESS)
    fail(PETSC_COMM_SELF, PETSC_ERR_MPI, "MPI_Allreduce failed");
}

template <class T>
T reduced(MPI_Comm comm, MPI_Op op, T number) {
  reduce(comm, op, &number, 1);
  return number;
}

/// Runs work that does not communicate. If it throws on one rank, as when memory runs out, all ranks fail.
template <class Work>
void together(MPI_Comm comm, const Work& work) {
  std::string cause;
  try {
    work();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (reduced(comm, MPI_MAX, cause.empty() ? 0 : 1) == 0) return;
  fail(PETSC_COMM_SELF, PETSC_ERR_LIB,
       "gabp's set-up failed" + (cause.empty() ? " on another rank" : ": " + cause));
}

template <class Handle>
PetscObject object(Handle handle) {
  return reinterpret_cast<PetscObject>(handle);
}

template <class Handle>
MPI_Comm comm_of(Handle handle) {
  return PetscObjectComm(object(handle));
}

/// One reference to a PETSc object.
template <class Handle>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { static_cast<void>(PetscObjectDereference(object(handle_))); }

  operator Handle() const { return handle_; }
  /// For the call that creates the object.
  Handle* out() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

/// This rank's entries of a vector: Entries<const double> to read them, and Entries<double> to change them.
template <class T>
class Entries {
 public:
  explicit Entries(Vec v) : v_(v) {
    if constexpr (std::is_const_v<T>) {
      check(VecGetArrayRead(v, &data_));
    } else {
      check(VecGetArray(v, &data_));
    }
  }
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;
  ~Entries() {
    if constexpr (std::is_const_v<T>) {
      static_cast<void>(VecRestoreArrayRead(v_, &data_));
    } else {
      static_cast<void>(VecRestoreArray(v_, &data_));
    }
  }

  operator T*() const { return data_; }

 private:
  Vec v_;
  T* data_ = nullptr;
};

/// Prints lines that each end in a newline, if the viewer takes text.
inline void print(PetscViewer viewer, const std::string& lines) {
  PetscBool ascii = PETSC_FALSE;
  check(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &ascii));
  for (std::size_t begin = 0; ascii && begin < lines.size();) {
    const std::size_t end = lines.find('\n', begin);
    check(PetscViewerASCIIPrintf(viewer, "  %s\n", lines.substr(begin, end - begin).c_str()));
    begin = end + 1;
  }
}

}  // namespace gabp::petsc
