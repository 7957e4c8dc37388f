cmake_minimum_required(VERSION 3.21)
project(gabp VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Sparse symmetric solver by Gaussian belief propagation")

option(GABP_BUILD_CLI "Build the gabp program" ${PROJECT_IS_TOP_LEVEL})
option(GABP_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GABP_BUILD_BENCHMARKS "Build the benchmarks and their peers" OFF)
option(GABP_WITH_SUITESPARSE "Factorise with CHOLMOD and UMFPACK (GPL) where they are found" ON)
option(GABP_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(TargetSettings)

add_subdirectory(src)
if(GABP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GABP_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
