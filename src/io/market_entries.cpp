#include "io/market_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "sparse/parallel.hpp"

namespace gabp::io {
namespace {

/// Fits in a core's second-level cache, with the entries made from it.
constexpr std::size_t block_bytes = std::size_t{1} << 18;
/// More would only wait for their turn to read.
constexpr int most_threads = 8;

/// Gives an array's values their places: down each column, from the diagonal if it is symmetric.
void place_in_array(const Header& header, std::span<Entry> entries, Entry& next) {
  for (Entry& entry : entries) {
    entry.row = next.row;
    entry.column = next.column;
    if (++next.row < header.rows) continue;
    ++next.column;
    next.row = header.is_symmetric ? next.column : 0;
  }
}

/// Each thread reads a block, parses it, and hands it on in turn. Only parsing happens outside the lock, so
/// one thread decompresses while the others parse.
class Pipeline {
 public:
  Pipeline(Text& text, const Header& header, const EntryReceiver& receive)
      : text_(&text), header_(header), receive_(&receive) {}

  void work() {
    std::unique_lock lock(mutex_);
    try {
      take_blocks(lock);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      has_failed_ = true;
      turn_.notify_all();
      throw;
    }
  }

  LineMap finish() {
    text_->require_within_limits();
    if (found_ == header_.entries) return std::move(map_);
    text_->refuse(
        fmt::format("the file ends after {} entries, but the size line declares {}; if it is "
                    "truncated, copy it again, and otherwise correct the size line",
                    found_, header_.entries));
  }

 private:
  void take_blocks(std::unique_lock<std::mutex>& lock) {
    Vector<char> storage;
    ParsedLines part;
    while (!has_failed_) {
      const std::string_view block = text_->next_block(block_bytes, storage);
      if (block.empty()) return;
      const std::int64_t ticket = blocks_read_++;
      lock.unlock();
      parse_lines(header_, block, part);
      lock.lock();
      turn_.wait(lock, [&] { return has_failed_ || blocks_done_ == ticket; });
      if (has_failed_) return;
      hand_on(part);
      ++blocks_done_;
      turn_.notify_all();
    }
  }

  void hand_on(ParsedLines& part) {
    const std::int64_t count = std::ssize(part.entries);
    map_.append(part.map, found_, text_->line());
    found_ += count;
    if (found_ > header_.entries) {
      refuse_at(text_->stream().name(), map_.line_of(header_.entries),
                fmt::format("there are more entries than the {} that the size line declares; correct the "
                            "size line or the banner, or remove the extra entries",
                            header_.entries));
    }
    text_->count(part.lines, count);
    if (!part.fault.empty()) text_->refuse(part.fault);
    if (header_.is_array) {
      place_in_array(header_, part.entries, next_place_);
      text_->stream().allow(count * bytes_per_number);
    }
    (*receive_)(part.entries, part.imaginary);
  }

  Text* text_;
  Header header_;
  const EntryReceiver* receive_;
  LineMap map_;
  std::int64_t found_ = 0;
  Entry next_place_{};

  std::mutex mutex_;
  std::condition_variable turn_;
  std::int64_t blocks_read_ = 0;
  std::int64_t blocks_done_ = 0;
  bool has_failed_ = false;
};

}  // namespace

LineMap read_entries(Text& text, const Header& header, int threads, const EntryReceiver& receive) {
  Pipeline pipeline(text, header, receive);
  for_each_part(std::min(threads_for(header.entries, threads), most_threads), [&](int) { pipeline.work(); });
  return pipeline.finish();
}

}  // namespace gabp::io
