target_sources(gabp PRIVATE
  baselines.cpp
  check.cpp
  forecast.cpp
  marginals/exact.cpp
  marginals/model.cpp
  marginals/selected_inverse.cpp
  marginals/triangular.cpp
  message_operator.cpp
  precisions.cpp
  schedules.cpp
  structure.cpp
  trial.cpp
  walk_radius.cpp)
