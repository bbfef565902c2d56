find_package(Boost REQUIRED)

understudy_library(simulation PUBLIC understudy_planning PRIVATE Boost::headers)
