// What every call into CHOLMOD and SuiteSparseQR needs.
#pragma once

#include <cholmod.h>

#include <new>

namespace gabp {

using Long = SuiteSparse_long;

struct Common : cholmod_common {
  Common() : cholmod_common{} {
    cholmod_l_start(this);
    print = 0;
    final_ll = 1;
    quick_return_if_not_posdef = 1;
  }
  ~Common() { cholmod_l_finish(this); }
  Common(const Common&) = delete;
  Common& operator=(const Common&) = delete;

  void check() const {
    if (status < CHOLMOD_OK) throw std::bad_alloc();
  }
};

/// Borrows the arrays `start`, `row` and `value` of sorted columns.
template <class Columns>
cholmod_sparse view_columns(std::size_t height, Columns& columns) {
  static_assert(sizeof(columns.start[0]) == sizeof(Long) && sizeof(columns.row[0]) == sizeof(Long));
  cholmod_sparse a{};
  a.nrow = height;
  a.ncol = columns.start.size() - 1;
  a.nzmax = columns.row.size();
  a.p = columns.start.data();
  a.i = columns.row.data();
  a.x = columns.value.data();
  a.sorted = a.packed = 1;
  a.itype = CHOLMOD_LONG;
  a.xtype = CHOLMOD_REAL;
  a.dtype = CHOLMOD_DOUBLE;
  return a;
}

}  // namespace gabp
