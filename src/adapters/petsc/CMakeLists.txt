# The plug-in fills in PETSc's private structures, so it serves only the PETSc that it is built against.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
add_library(gabp_with_petsc INTERFACE)
target_link_libraries(gabp_with_petsc INTERFACE PkgConfig::PETSc MPI::MPI_CXX)

add_library(gabp_petsc MODULE
  coarsening.cpp
  halo_backend.cpp
  handover.cpp
  ksp.cpp
  levels.cpp
  marginalised.cpp
  one_rank.cpp
  pc.cpp
  plugin.cpp
  rank_rows.cpp
  smoother.cpp
  symmetric_part.cpp)
gabp_target_settings(gabp_petsc)
target_include_directories(gabp_petsc PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gabp_petsc PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(gabp_petsc PRIVATE gabp::gabp gabp_with_petsc fmt::fmt)
# Exports none of the core, and fails now on a missing symbol, where PETSc would only not find the types.
target_link_options(gabp_petsc PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL,--no-undefined,--as-needed>)
set_target_properties(gabp_petsc PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                            INSTALL_RPATH_USE_LINK_PATH ON)

# Ordinary PETSc programs, which are not linked to the plug-in.
add_executable(petsc_poisson ${PROJECT_SOURCE_DIR}/examples/petsc/poisson.cpp)
add_executable(petsc_solve ${PROJECT_SOURCE_DIR}/examples/petsc/solve.cpp)
target_link_libraries(petsc_solve PRIVATE gabp::gabp gabp::io)
foreach(example petsc_poisson petsc_solve)
  gabp_target_settings(${example})
  target_link_libraries(${example} PRIVATE gabp_with_petsc)
endforeach()

set_target_properties(gabp_petsc petsc_poisson petsc_solve PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(petsc DEPENDS gabp_petsc petsc_poisson petsc_solve)
