target_sources(gabp PRIVATE
  backend.cpp
  layout.cpp
  ordering.cpp
  sliced_matrix.cpp
  stencil.cpp
  cpu/backend.cpp
  cpu/krylov.cpp
  cpu/pass.cpp
  cpu/pass_cg.cpp
  cpu/sweeps.cpp
  cpu/transfer.cpp)

# The two ends of an edge must round alike: see sweeps.hpp.
set_source_files_properties(cpu/sweeps.cpp TARGET_DIRECTORY gabp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

if(GABP_HAS_CUDA)
  add_subdirectory(cuda)
else()
  target_sources(gabp PRIVATE cuda/absent.cpp)
endif()
