target_sources(gabp PRIVATE
  blocks.cpp
  cg.cpp
  clique_factor.cpp
  dense_inverse.cpp
  eigenvalues.cpp
  elimination.cpp
  hierarchy.cpp
  junction_tree.cpp
  krylov.cpp
  lanczos.cpp
  local/changing_system.cpp
  local/region.cpp
  local/residual_ledger.cpp
  marginalisation.cpp
  matching.cpp
  message_pass.cpp
  minres.cpp
  multilevel.cpp
  pass_cg.cpp
  reduced.cpp
  refinement.cpp
  regions.cpp
  stationary.cpp
  stationary/asynchronous.cpp
  stationary/chaotic.cpp
  stationary/damping.cpp
  stationary/forest.cpp
  stationary/host.cpp
  stationary/jacobi.cpp
  stationary/loaded.cpp
  stationary/residual_driven.cpp
  stationary/serial.cpp
  stationary/sor.cpp
  stationary/sweep_route.cpp
  stationary/sweeps.cpp
  stationary/synchronous.cpp
  system.cpp)

find_package(spectra REQUIRED)
find_package(Threads REQUIRED)
target_link_libraries(gabp PRIVATE $<BUILD_INTERFACE:Spectra::Spectra> Threads::Threads)

if(GABP_WITH_SUITESPARSE)
  find_package(SuiteSparse MODULE)
endif()
if(GABP_WITH_SUITESPARSE AND SuiteSparse_FOUND)
  target_sources(gabp PRIVATE dense_products_blas.cpp factor_suitesparse.cpp)
  target_link_libraries(gabp PRIVATE SuiteSparse::factorisations ${CMAKE_DL_LIBS})
else()
  target_sources(gabp PRIVATE dense_products_eigen.cpp factor_eigen.cpp)
endif()

# GCC 12 warns falsely inside Spectra.
set_source_files_properties(eigenvalues.cpp TARGET_DIRECTORY gabp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;$<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>")

add_subdirectory(least_squares)
