# A project of its own, built against an installed gabp:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(gabp_examples LANGUAGES C CXX)

find_package(gabp REQUIRED COMPONENTS io)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(heat_steps heat_steps.cpp)
target_link_libraries(heat_steps PRIVATE gabp::gabp gabp::io)
add_executable(membrane membrane.cpp)
target_link_libraries(membrane PRIVATE gabp::gabp Eigen3::Eigen)
add_executable(resistors resistors.c)
target_link_libraries(resistors PRIVATE gabp::gabp)
add_executable(state_estimation state_estimation.cpp)
target_link_libraries(state_estimation PRIVATE gabp::gabp)
