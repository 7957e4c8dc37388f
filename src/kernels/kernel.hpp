// What every kernel is made of.
//
// A kernel is a plain struct of pointers into a back end's memory. Its equation, in equations/, is one
// function apply(kernel, rows) that every back end compiles. `rows` stands for a few mutually independent
// rows (a SIMD vector of them, or just one) and offers:
//
//   load(v), store(v, value)        the rows' entries of a vector
//   gather(index, v)                v[index[row]]
//   splat(number)                   a constant
//   lower(a, v), upper(a, v)        Σ a_ij v_j over the earlier or the later neighbours
//   each_lower(f), each_upper(f)    f(edge), with edge.load(a), edge.store(a, value) and edge.neighbour(v)
//                                   and, where rows race, edge.send(a, value) and edge.receive(reverse, a)
//   each_of(begin, end, f)          f(k) for each k, in a kernel that declares its Loops
//   add(k, value)                   adds to sum k; the totals go once to the kernel's finish(sums)
//   index()                         the row's number, in Order::scalar kernels only
//   will_gather(v)                  a hint that upper() is the first to read v
//   will_stream(a)                  a hint from those that read the rows of a Csr in order
//
// A back end may share the three loops among threads, so each is followed by the variables to which f adds:
// each_lower(f, sum).
//
// Padding edges have the value 0 and point at entry `size`, which every gathered vector keeps at 0.
#pragma once

#ifdef __CUDACC__
#define GABP_ANYWHERE __host__ __device__
#define GABP_INLINED
#else
#define GABP_ANYWHERE
/// For a long lambda that visits edges, which GCC would otherwise call.
#define GABP_INLINED __attribute__((always_inline))
#endif

namespace gabp::kernels {

enum class Order {
  forward,      ///< A row runs after its earlier neighbours.
  backward,     ///< A row runs after its later neighbours.
  any,          ///< Rows use their edges and do not depend on each other.
  elementwise,  ///< Rows use no edges.
  scalar,       ///< As elementwise, one row at a time.
};

/// What a row's each_of runs over.
enum class Loops {
  none,
  sparse,  ///< A list of its own, as in a Csr. Rows::schedule comes from schedule_for_lists.
  dense,   ///< About as many numbers as there are rows.
};

inline constexpr int not_chained = -1;

template <class T, Order RowOrder, int Sums = 0>
struct Kernel {
  using Scalar = T;
  static constexpr Order order = RowOrder;
  static constexpr int sums = Sums;
  static constexpr Loops loops = Loops::none;
  /// For an ordered kernel that runs on chained slices: which of its stores, from 0, other rows await. That
  /// value must be −m.w times the row's sum over those that it awaits, plus terms that are free of them. A
  /// forward kernel of another form offers awaited(), the vector, instead.
  static constexpr int awaited_store = not_chained;
};

inline constexpr int max_sums = 6;

/// a / b, or 0 where a recurrence has nothing left to divide by.
GABP_ANYWHERE inline double ratio(double a, double b) { return b != 0 ? a / b : 0; }

}  // namespace gabp::kernels
