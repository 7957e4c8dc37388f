target_sources(gabp PRIVATE
  refinement.cpp
  system.cpp
  exact/clique_factor.cpp
  exact/forest_factor.cpp
  exact/junction_tree.cpp
  krylov/cg.cpp
  krylov/cg_progress.cpp
  krylov/krylov.cpp
  krylov/minres.cpp
  local/changing_system.cpp
  local/region.cpp
  local/residual_ledger.cpp
  local/spreader.cpp
  multilevel/dense_inverse.cpp
  multilevel/hierarchy.cpp
  multilevel/matching.cpp
  multilevel/multilevel.cpp
  multilevel/regions.cpp
  pass/message_pass.cpp
  pass/pass_cg.cpp
  reduction/blocks.cpp
  reduction/elimination.cpp
  reduction/marginalisation.cpp
  reduction/marginalising_route.cpp
  reduction/transform.cpp
  spectrum/eigenvalues.cpp
  spectrum/lanczos.cpp
  stationary/asynchronous.cpp
  stationary/chaotic.cpp
  stationary/damping.cpp
  stationary/forest.cpp
  stationary/host.cpp
  stationary/jacobi.cpp
  stationary/loaded.cpp
  stationary/numbering.cpp
  stationary/renumbered_route.cpp
  stationary/residual_driven.cpp
  stationary/serial.cpp
  stationary/sor.cpp
  stationary/stationary.cpp
  stationary/sweep_route.cpp
  stationary/sweeps.cpp
  stationary/synchronous.cpp)

find_package(spectra REQUIRED)
find_package(Threads REQUIRED)
target_link_libraries(gabp PRIVATE $<BUILD_INTERFACE:Spectra::Spectra> Threads::Threads)

if(GABP_WITH_SUITESPARSE)
  find_package(SuiteSparse MODULE)
endif()
if(GABP_WITH_SUITESPARSE AND SuiteSparse_FOUND)
  target_sources(gabp PRIVATE exact/dense_products_blas.cpp exact/factor_suitesparse.cpp)
  target_link_libraries(gabp PRIVATE SuiteSparse::factorisations ${CMAKE_DL_LIBS})
else()
  target_sources(gabp PRIVATE exact/dense_products_eigen.cpp exact/factor_eigen.cpp)
endif()

# GCC 12 warns falsely inside Spectra.
set_source_files_properties(spectrum/eigenvalues.cpp TARGET_DIRECTORY gabp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;$<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>")

add_subdirectory(least_squares)
