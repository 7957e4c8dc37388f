# A user's project that takes gabp from a git URL.
cmake_minimum_required(VERSION 3.21)
project(fetch_consumer LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(gabp GIT_REPOSITORY ${GABP_URL} GIT_TAG ${GABP_COMMIT})
FetchContent_MakeAvailable(gabp)

add_executable(resistors ${gabp_SOURCE_DIR}/examples/resistors.c)
target_link_libraries(resistors PRIVATE gabp::gabp)
