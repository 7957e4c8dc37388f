target_sources(gabp PRIVATE
  baselines.cpp
  check.cpp
  forecast.cpp
  message_operator.cpp
  precisions.cpp
  schedules.cpp
  structure.cpp
  trial.cpp
  walk_radius.cpp)
