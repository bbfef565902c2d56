# The browser console, as a library that holds its files. It is built again only when its sources or the protos change.
option(UNDERSTUDY_CONSOLE "Build the browser console into the server, which needs Node.js" ON)

add_library(understudy_console STATIC)
target_include_directories(understudy_console PRIVATE ${PROJECT_SOURCE_DIR}/server)
if(NOT UNDERSTUDY_CONSOLE)
  target_sources(understudy_console PRIVATE no_console.cc)
  return()
endif()

find_program(NODE node REQUIRED)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/understudy/v1/*.proto)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.yaml
     ${PROJECT_SOURCE_DIR}/server/model/scenes/*.yaml)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/console_files.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${NODE} tools/prepare.js
  COMMAND ${NODE} tools/embed.js ${embedded}
  DEPENDS ${protos} ${examples} ${sources} index.html package-lock.json tools/embed.js tools/prepare.js tsconfig.json
          vite.config.js
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the console"
  VERBATIM)
target_sources(understudy_console PRIVATE ${embedded})
