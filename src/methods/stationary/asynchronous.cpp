// Asynchronous GaBP. Each thread sweeps its own block of variables again and again, and reads whatever its
// neighbours last stored. Threads never wait for each other between sweeps; they pause only at the end of a
// step, a batch of sweeps, for the stopping rule to look at the beliefs.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "methods/stationary/host.hpp"
#include "methods/stationary/routes.hpp"
#include "sparse/prefetch.hpp"

namespace gabp {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// A reader may see the two halves from different updates, which is just another delay.
struct SharedMessage {
  std::atomic<double> precision;
  std::atomic<double> information;

  explicit operator Gaussian() const { return {precision.load(relaxed), information.load(relaxed)}; }
  void store(Gaussian message) {
    precision.store(message.precision, relaxed);
    information.store(message.information, relaxed);
  }
};

class AsynchronousRoute final : public HostRoute {
 public:
  AsynchronousRoute(const Csr& matrix, int thread_count, std::vector<Index> reverse_entry)
      : HostRoute(matrix), threads(thread_count), reverse(std::move(reverse_entry)) {}

  [[nodiscard]] Traits traits() const override {
    return {
        .method = Method::gabp_async, .threads = threads, .work = 10.0 * static_cast<double>(a.nonzeros())};
  }
  [[nodiscard]] std::unique_ptr<Iteration> iteration() const override;
  [[nodiscard]] std::unique_ptr<Route> with_values(const Csr& matrix) const override {
    return std::make_unique<AsynchronousRoute>(matrix, threads, reverse);
  }

  int threads;
  std::vector<Index> reverse;
};

class AsynchronousIteration final : public MessageIteration {
 public:
  explicit AsynchronousIteration(const AsynchronousRoute& route)
      : MessageIteration(route), reverse_(route.reverse), incoming_(a.entries()), blocks_(route.threads) {
    Index row = 0;
    const Index degree = largest_degree(a);
    for (std::int64_t done = 0; Block & block : blocks_) {
      const std::int64_t work = a.nonzeros() * ++done / route.threads;
      block.begin = row;
      while (row < a.size && std::int64_t{a.start[row]} + row < work) ++row;
      block.end = row;

      block.scratch.resize(degree);
    }
    for (int id = 1; id < route.threads; ++id) {
      helpers_.emplace_back([this, id](const std::stop_token& stop) { serve(blocks_[id], stop); });
    }
  }

  Step step(const Goal& goal) override {
    const std::int64_t sweeps = std::min(batch_for(goal.reduction), goal.max_iterations);
    run_batch(sweeps);
    if (broken_.load(relaxed)) return {.iterations = sweeps, .failure = Status::zero_pivot};
    const Step result =
        report_beliefs(sweeps, [this](Index /*i*/, Index k) { return Gaussian(incoming_[k]); });
    sweeps_done_ += sweeps;
    reduction_ = std::max(result.residual, result.scaled);
    return result;
  }

 private:
  struct alignas(64) Block {
    Index begin = 0;
    Index end = 0;

    std::vector<Gaussian> scratch;
  };

  void begin() override {
    for (SharedMessage& message : incoming_) message.store({});
    broken_.store(false, relaxed);
    sweeps_done_ = 0;
    reduction_ = 1;
  }

  /// The sweeps that the rate so far would need, within a limit that keeps time limits and callbacks prompt.
  [[nodiscard]] std::int64_t batch_for(double goal) const {
    constexpr double longest_batch = 1e8;  // In entries swept.
    if (!(reduction_ < 1 && reduction_ > goal)) return 2;
    const auto done = static_cast<double>(sweeps_done_);
    const double needed = done * (std::log(goal) / std::log(reduction_) - 1);
    const double most = std::min(done, longest_batch / static_cast<double>(a.nonzeros()));
    return static_cast<std::int64_t>(std::ceil(std::min(needed, most)));
  }

  void sweep(Block& block) {
    const Csr rows = a;  // Local, or each atomic access would make the compiler read the pointers again.
    const Index last = rows.entries() - 1;
    const bool large = rows.size >= smallest_beyond_caches;
    const Index* const reverse = reverse_.data();
    SharedMessage* const messages = incoming_.data();
    for (Index i = block.begin; i < block.end; ++i) {
      const Index first = rows.start[i];
      const auto deliver = [&](Index k, Gaussian message) {
        if (large) __builtin_prefetch(messages + reverse[entry_ahead(first + k, last)]);
        messages[reverse[first + k]].store(message);
      };
      if (!compute_messages({rows.diagonal[i], b[i]}, std::span(messages + first, rows.degree(i)),
                            rows.value + first, 1, block.scratch.data(), deliver)) {
        broken_.store(true, relaxed);
      }
    }
  }

  /// Sweeps until every thread has done so at least `sweeps` times.
  void work(Block& block, std::int64_t sweeps) {
    for (std::int64_t done = 0; done < sweeps; ++done) sweep(block);
    if (behind_.fetch_sub(1, relaxed) == 1) return;
    // A thread that is ahead first offers its core, in case the one behind is waiting for it.
    for (std::this_thread::yield(); behind_.load(relaxed) > 0; std::this_thread::yield()) sweep(block);
  }

  void run_batch(std::int64_t sweeps) {
    std::unique_lock lock(mutex_);
    behind_.store(static_cast<int>(blocks_.size()), relaxed);
    busy_ = helpers_.size();
    batch_sweeps_ = sweeps;
    ++batch_;
    lock.unlock();
    changed_.notify_all();
    work(blocks_[0], sweeps);
    lock.lock();
    changed_.wait(lock, [this] { return busy_ == 0; });
  }

  void serve(Block& block, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    for (std::int64_t served = 0; changed_.wait(lock, stop, [&] { return batch_ > served; }); ++served) {
      const std::int64_t sweeps = batch_sweeps_;
      lock.unlock();
      work(block, sweeps);
      lock.lock();
      if (--busy_ == 0) changed_.notify_all();
    }
  }

  const std::vector<Index>& reverse_;
  Vector<SharedMessage> incoming_;
  std::vector<Block> blocks_;
  std::atomic<int> behind_ = 0;
  std::atomic<bool> broken_ = false;
  std::int64_t sweeps_done_ = 0;
  double reduction_ = 1;

  std::mutex mutex_;  // Guards the next three.
  std::int64_t batch_ = 0;
  std::int64_t batch_sweeps_ = 0;
  std::size_t busy_ = 0;
  std::condition_variable_any changed_;
  std::vector<std::jthread> helpers_;  // Last, so that they stop before anything they use is destroyed.
};

std::unique_ptr<Iteration> AsynchronousRoute::iteration() const {
  return std::make_unique<AsynchronousIteration>(*this);
}

}  // namespace

std::unique_ptr<Route> asynchronous_route(const Csr& a, int threads) {
  return std::make_unique<AsynchronousRoute>(a, threads, reverse_entries(a));
}

}  // namespace gabp
