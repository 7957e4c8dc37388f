find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "gabp needs Eigen 3.4 or later; found ${Eigen3_VERSION}")
endif()

add_library(gabp)
add_library(gabp::gabp ALIAS gabp)
gabp_target_settings(gabp)
target_include_directories(gabp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gabp PRIVATE OpenMP::OpenMP_CXX fmt::fmt hwy::hwy $<BUILD_INTERFACE:Eigen3::Eigen>)

# A caller's Eigen may differ from ours in version or alignment, so the linker must not merge their templates.
target_compile_definitions(gabp PRIVATE Eigen=gabp_eigen Spectra=gabp_spectra)

# Most loops here run over the few entries of one row, and -O3 vectorises them at a loss.
target_compile_options(gabp PRIVATE "$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>")

# The layers, lowest first: each includes only from those before it.
add_subdirectory(sparse)
add_subdirectory(kernels)
add_subdirectory(graph)
add_subdirectory(methods)
add_subdirectory(analysis)
add_subdirectory(solver)
add_subdirectory(adapters)

# These depend on sparse alone.
add_subdirectory(generate)
if(GABP_BUILD_IO OR GABP_BUILD_CLI OR GABP_BUILD_TESTS OR GABP_BUILD_BENCHMARKS OR GABP_BUILD_PETSC)
  add_subdirectory(io)
endif()

if(GABP_BUILD_PETSC)
  add_subdirectory(adapters/petsc)
endif()
if(GABP_BUILD_CLI OR GABP_BUILD_BENCHMARKS)
  add_subdirectory(study)
endif()
if(GABP_BUILD_CLI)
  add_subdirectory(cli)
endif()
