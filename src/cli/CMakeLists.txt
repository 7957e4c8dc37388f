find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(gabp_cli advice.cpp check.cpp compare.cpp generate.cpp input.cpp least_squares.cpp main.cpp
                        marginals.cpp marginals_report.cpp output.cpp progress.cpp
                        solve.cpp solve_changes.cpp solve_extras.cpp solve_report.cpp sources.cpp)
gabp_target_settings(gabp_cli)
set_target_properties(gabp_cli PROPERTIES OUTPUT_NAME gabp RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(gabp_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gabp_cli PRIVATE GABP_VERSION="${PROJECT_VERSION}")
target_compile_options(gabp_cli PRIVATE $<$<CONFIG:Release>:-O1>) # Builds sooner; the library is what runs.
target_link_libraries(gabp_cli PRIVATE gabp_study gabp::io CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt ${CMAKE_DL_LIBS})
