find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(SuiteSparse REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)

# gabp_bench_target(library|executable NAME SOURCES ... [LIBRARIES ...] [OPTIONS ...])
function(gabp_bench_target kind name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;OPTIONS" ${ARGN})
  if(kind STREQUAL "library")
    add_library(${name} STATIC ${ARG_SOURCES})
  else()
    add_executable(${name} ${ARG_SOURCES})
  endif()
  gabp_target_settings(${name})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PUBLIC ${ARG_LIBRARIES})
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  if(name MATCHES "^gabp-bench")
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endif()
endfunction()

# Eigen is built for this very processor. GCC 12 warns falsely inside its own AVX-512 headers.
set(native -O3 -march=native $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set(untimed $<$<CONFIG:Release>:-O1>)

# One program a solver, so that none carries another's libraries, flags or memory.
set(solvers ${PROJECT_SOURCE_DIR}/src/study/solvers)
gabp_bench_target(executable contestant_gabp SOURCES contestants/main.cpp LIBRARIES gabp_runner)
gabp_bench_target(executable contestant_eigen SOURCES contestants/main.cpp ${solvers}/eigen.cpp
                  LIBRARIES gabp_worker Eigen3::Eigen OpenMP::OpenMP_CXX OPTIONS ${native})
gabp_bench_target(executable contestant_cholmod SOURCES contestants/main.cpp ${solvers}/cholmod.cpp
                  LIBRARIES gabp_worker SuiteSparse::factorisations)
foreach(solver gabp eigen cholmod)
  target_compile_definitions(contestant_${solver} PRIVATE GABP_SOLVE=solve_by_${solver})
endforeach()
gabp_bench_target(executable contestant_hypre SOURCES contestants/hypre.cpp
                  LIBRARIES gabp_worker ${HYPRE_LIBRARY} MPI::MPI_CXX)
target_include_directories(contestant_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})

gabp_bench_target(library bench_side_by_side
                  SOURCES side_by_side/arena.cpp side_by_side/entrants.cpp side_by_side/race.cpp
                          side_by_side/table.cpp
                  LIBRARIES gabp_runner fmt::fmt OPTIONS ${untimed})
target_compile_definitions(bench_side_by_side PRIVATE GABP_CONTESTANTS="${CMAKE_CURRENT_BINARY_DIR}"
                                                      GABP_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(bench_side_by_side contestant_gabp contestant_eigen contestant_cholmod contestant_hypre)

# Optional. Later releases of AMGCL have another interface, so only the place that scripts/bench fills is searched.
find_path(AMGCL_INCLUDE_DIR amgcl/make_solver.hpp PATHS ${PROJECT_BINARY_DIR}/amgcl NO_DEFAULT_PATH)
if(AMGCL_INCLUDE_DIR)
  find_package(Boost REQUIRED CONFIG)
  gabp_bench_target(executable contestant_amgcl SOURCES contestants/amgcl.cpp
                    LIBRARIES gabp_worker Boost::headers OpenMP::OpenMP_CXX OPTIONS ${native})
  target_include_directories(contestant_amgcl SYSTEM PRIVATE ${AMGCL_INCLUDE_DIR})
  target_compile_definitions(contestant_amgcl PRIVATE BOOST_BIND_GLOBAL_PLACEHOLDERS)
  add_dependencies(bench_side_by_side contestant_amgcl)
endif()
target_compile_definitions(bench_side_by_side PRIVATE GABP_HAS_AMGCL=$<BOOL:${AMGCL_INCLUDE_DIR}>)

gabp_bench_target(executable gabp-bench SOURCES side_by_side/main.cpp
                  LIBRARIES bench_side_by_side gabp::io CLI11::CLI11 OPTIONS ${untimed})
gabp_bench_target(executable gabp-bench-repeated SOURCES repeated_solves.cpp
                  LIBRARIES gabp_runner CLI11::CLI11 Eigen3::Eigen fmt::fmt OPTIONS ${native})
gabp_bench_target(executable gabp-bench-updates SOURCES local_updates.cpp
                  LIBRARIES gabp_runner CLI11::CLI11 fmt::fmt OPTIONS ${untimed})
gabp_bench_target(executable gabp-bench-adapters SOURCES adapters/overhead.cpp
                  LIBRARIES gabp::io Eigen3::Eigen fmt::fmt OPTIONS ${native})
gabp_bench_target(executable gabp-bench-kernels SOURCES kernels.cpp LIBRARIES gabp::gabp benchmark::benchmark
                  OPTIONS ${native})

gabp_bench_target(executable gabp-bench-marginals SOURCES marginals.cpp OPTIONS ${untimed}
                  LIBRARIES gabp::io CLI11::CLI11 Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX SuiteSparse::factorisations
                            ${CMAKE_DL_LIBS})

gabp_bench_target(executable gabp-bench-least-squares SOURCES least_squares.cpp OPTIONS ${native}
                  LIBRARIES gabp::io Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX SuiteSparse::factorisations)

gabp_bench_target(executable residual_heap SOURCES residual_heap.cpp LIBRARIES gabp::io fmt::fmt)
gabp_bench_target(executable time_io SOURCES io/time_io.cpp LIBRARIES gabp::io gabp_worker)

if(GABP_HAS_CUDA)
  add_library(bench_cusparse OBJECT cuda/cusparse_cg.cu)
  gabp_cuda_settings(bench_cusparse)
  target_include_directories(bench_cusparse PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  gabp_bench_target(executable gabp-bench-cuda SOURCES cuda/main.cpp $<TARGET_OBJECTS:bench_cusparse>
                    LIBRARIES gabp_runner fmt::fmt CUDA::cusparse CUDA::cudart_static OPTIONS ${untimed})
endif()

get_directory_property(all_of_these BUILDSYSTEM_TARGETS)
add_custom_target(benchmarks DEPENDS ${all_of_these})
