# understudy_generate(TARGET ROOT file... [WITHOUT_STUBS file...])
# Adds to TARGET the messages, and the stubs of any services, of proto files that are named from the folder ROOT.
function(understudy_generate target root)
  cmake_parse_arguments(ARG "" "" WITHOUT_STUBS ${ARGN})
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  foreach(file ${ARG_UNPARSED_ARGUMENTS} ${ARG_WITHOUT_STUBS})
    string(REGEX REPLACE "\\.proto$" "" stem ${out}/${file})
    set(outputs ${stem}.pb.cc ${stem}.pb.h)
    set(stub_options "")
    file(STRINGS ${root}/${file} services REGEX "^service ")
    if(services AND NOT file IN_LIST ARG_WITHOUT_STUBS)
      list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
      set(stub_options --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${root} -I${CMAKE_CURRENT_FUNCTION_LIST_DIR} --cpp_out=${out} ${stub_options}
              ${root}/${file}
      DEPENDS ${root}/${file}
      VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
endfunction()
