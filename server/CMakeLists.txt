# A folder uses only those listed before it.
add_subdirectory(base)
add_subdirectory(symbolic)
add_subdirectory(model)
add_subdirectory(recording)
add_subdirectory(planning)
add_subdirectory(simulation)
add_subdirectory(learning)
add_subdirectory(report)
add_subdirectory(wire)
add_subdirectory(store)
add_subdirectory(jobs)
add_subdirectory(api)

find_package(CLI11 REQUIRED GLOBAL)
add_executable(understudy-server main.cc)
target_link_libraries(understudy-server PRIVATE understudy_api CLI11::CLI11)
# Reading options is not worth the time that optimising CLI11 takes.
target_compile_options(understudy-server PRIVATE -O0)
