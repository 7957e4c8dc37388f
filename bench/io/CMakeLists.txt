add_executable(time_io time_io.cpp)
gabp_target_settings(time_io)
target_link_libraries(time_io PRIVATE gabp::io)
