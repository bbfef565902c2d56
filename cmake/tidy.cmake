# Runs clang-tidy on our own sources. A file's stamp depends on its object file, so it is checked again exactly when it
# is compiled again. Files that compile as one (UNITY_BUILD, with a batch size of 0) are checked as one.
# Include this last.
#
#   cmake --build build --target tidy                            # everything
#   cmake --build build --target tidy_understudy_jobs            # one library or program
#   cmake --build build --target tidy/server/jobs/queue.cc.ok    # one file
add_custom_target(tidy)

# Checks `source`, which compiles to `object`, and adds its stamp to the list `stamps`.
macro(understudy_tidy_file name source object)
  add_custom_command(
    OUTPUT tidy/${name}.ok
    COMMAND clang-tidy-19 --quiet -p ${PROJECT_BINARY_DIR} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy
            --extra-arg=-fno-caret-diagnostics ${source}
    COMMAND ${CMAKE_COMMAND} -E touch tidy/${name}.ok
    DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
    COMMENT "Checking ${name}"
    VERBATIM)
  list(APPEND stamps tidy/${name}.ok)
endmacro()

function(understudy_tidy_target target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  get_target_property(unity ${target} UNITY_BUILD)
  set(objects ${binary_dir}/CMakeFiles/${target}.dir)
  set(stamps "")
  if(unity)
    understudy_tidy_file(${target} ${objects}/Unity/unity_0_cxx.cxx ${objects}/Unity/unity_0_cxx.cxx.o)
  endif()
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${source_dir})
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
    get_source_file_property(apart ${source} TARGET_DIRECTORY ${target} SKIP_UNITY_BUILD_INCLUSION)
    if(NOT generated AND (apart OR NOT unity))
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
      file(RELATIVE_PATH object ${source_dir} ${source}.o)
      understudy_tidy_file(${name} ${source} ${objects}/${object})
    endif()
  endforeach()
  add_custom_target(tidy_${target} DEPENDS ${stamps})
  add_dependencies(tidy tidy_${target})
endfunction()

function(understudy_tidy_folder folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL "UTILITY")
      understudy_tidy_target(${target})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below ${folders})
    understudy_tidy_folder(${below})
  endforeach()
endfunction()

understudy_tidy_folder(${PROJECT_SOURCE_DIR})
