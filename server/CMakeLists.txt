# A folder uses only those listed before it.
add_subdirectory(base)
add_subdirectory(symbolic)
add_subdirectory(model)
add_subdirectory(recording)
add_subdirectory(planning)
add_subdirectory(simulation)
