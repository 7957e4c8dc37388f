target_sources(gabp PRIVATE
  backend.cpp
  layout.cpp
  ordering.cpp
  sliced_matrix.cpp
  cpu/backend.cpp
  cpu/krylov.cpp
  cpu/pass.cpp
  cpu/pass_cg.cpp
  cpu/transfer.cpp)
