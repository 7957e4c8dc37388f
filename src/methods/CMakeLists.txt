target_sources(gabp PRIVATE
  cg.cpp
  dense_inverse.cpp
  hierarchy.cpp
  junction_tree.cpp
  krylov.cpp
  marginalisation.cpp
  message_pass.cpp
  minres.cpp
  multilevel.cpp
  pass_cg.cpp
  reduced.cpp
  refinement.cpp
  regions.cpp
  stationary.cpp
  system.cpp)

if(GABP_WITH_SUITESPARSE)
  find_package(SuiteSparse MODULE)
endif()
if(GABP_WITH_SUITESPARSE AND SuiteSparse_FOUND)
  target_sources(gabp PRIVATE factor_suitesparse.cpp)
  target_link_libraries(gabp PRIVATE SuiteSparse::factorisations ${CMAKE_DL_LIBS})
else()
  target_sources(gabp PRIVATE factor_eigen.cpp)
endif()
