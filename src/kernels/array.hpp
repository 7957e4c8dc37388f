#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "kernels/backend.hpp"
#include "sparse/memory.hpp"

namespace gabp::kernels {

/// An array in a back end's memory. Only kernels and copies may touch its elements.
template <class T>
class Array {
 public:
  Array() = default;

  /// Uninitialised, and followed by one zero for padding edges to gather.
  Array(const Backend& backend, std::size_t size) : size_(size) {
    allocate(backend, size + 1);
    backend.zero(data() + size, sizeof(T));
  }

  /// Takes over or uploads `values`.
  Array(const Backend& backend, Vector<T>&& values) : size_(values.size()), backend_(&backend) {
    if (backend.on_host()) {
      adopted_ = std::move(values);
    } else {
      allocate(backend, size_);
      backend.copy(data(), values.data(), size_ * sizeof(T));
    }
  }

  [[nodiscard]] T* data() { return owned_ ? owned_.get() : adopted_.data(); }
  [[nodiscard]] const T* data() const { return owned_ ? owned_.get() : adopted_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void zero() { backend_->zero(data(), size_ * sizeof(T)); }
  void set(std::size_t index, const T& value) { backend_->copy(data() + index, &value, sizeof(T)); }
  [[nodiscard]] T get(std::size_t index) const {
    T value;
    backend_->download(&value, data() + index, sizeof(T), 1);
    return value;
  }
  [[nodiscard]] Vector<T> download() const {
    Vector<T> values(size_);
    backend_->copy(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  struct Release {
    const Backend* backend;
    std::size_t bytes;
    void operator()(T* block) const noexcept { backend->release(block, bytes); }
  };

  void allocate(const Backend& backend, std::size_t count) {
    backend_ = &backend;
    owned_ = {static_cast<T*>(backend.allocate(count * sizeof(T))), Release{&backend, count * sizeof(T)}};
  }

  std::size_t size_ = 0;
  const Backend* backend_ = nullptr;
  std::unique_ptr<T, Release> owned_{nullptr, Release{nullptr, 0}};
  Vector<T> adopted_;
};

/// Host data as a back end sees it: the data itself on the host, which must outlive this, or else a copy.
template <class T>
class Mirror {
 public:
  Mirror() = default;
  Mirror(const Backend& backend, const T* host, std::size_t size) : data_(host) {
    if (backend.on_host()) return;
    copy_ = Array<T>(backend, size);
    backend.copy(copy_.data(), host, size * sizeof(T));
    data_ = copy_.data();
  }
  Mirror(const Backend& backend, const Vector<T>& host) : Mirror(backend, host.data(), host.size()) {}

  [[nodiscard]] const T* data() const { return data_; }

 private:
  const T* data_ = nullptr;
  Array<T> copy_;
};

}  // namespace gabp::kernels
