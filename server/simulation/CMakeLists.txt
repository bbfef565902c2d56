find_package(Boost REQUIRED GLOBAL)

understudy_library(simulation PUBLIC understudy_planning understudy_recording Boost::headers)
