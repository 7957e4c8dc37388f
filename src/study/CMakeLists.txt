# What a worker process needs, which is nothing of gabp's.
add_library(gabp_worker STATIC runner/exchange.cpp runner/worker.cpp)
gabp_target_settings(gabp_worker)
target_include_directories(gabp_worker PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

# Runs workers and judges them, for studies and for bench/.
add_library(gabp_runner STATIC runner/judge.cpp runner/process.cpp runner/runner.cpp solvers/gabp.cpp)
gabp_target_settings(gabp_runner)
target_link_libraries(gabp_runner PUBLIC gabp_worker gabp::gabp PRIVATE OpenMP::OpenMP_CXX)

if(NOT GABP_BUILD_CLI)
  return()
endif()
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

foreach(kind html css js)
  file(READ output/report.${kind} report_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS output/report.${kind})
endforeach()
configure_file(output/report_page.hpp.in generated/report_page.hpp @ONLY)

set(untimed contest.cpp record.cpp study.cpp output/figures.cpp output/report.cpp output/svg.cpp output/tables.cpp)
set_source_files_properties(${untimed} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>) # Builds sooner.
add_library(gabp_study STATIC ${untimed} solvers/eigen.cpp)
gabp_target_settings(gabp_study)
target_include_directories(gabp_study PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(gabp_study PRIVATE GABP_VERSION="${PROJECT_VERSION}"
                           GABP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(gabp_study PUBLIC gabp_runner
                                 PRIVATE gabp::io Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
                                         OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})

if(GABP_WITH_SUITESPARSE)
  find_package(SuiteSparse MODULE)
endif()
if(GABP_WITH_SUITESPARSE AND SuiteSparse_FOUND)
  target_sources(gabp_study PRIVATE solvers/cholmod.cpp)
  target_compile_definitions(gabp_study PUBLIC GABP_HAS_CHOLMOD)
  target_link_libraries(gabp_study PRIVATE SuiteSparse::factorisations)
endif()
