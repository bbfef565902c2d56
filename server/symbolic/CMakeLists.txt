find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/cmake)
find_package(pegtl REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

# Linked statically: loading the whole shared LLVM would cost every process tens of megabytes and milliseconds.
llvm_map_components_to_libnames(llvm_libraries orcjit nativecodegen)

# Only compiled kernels call SLEEF, so the linker must be told to keep it.
understudy_library(symbolic PUBLIC understudy_base PRIVATE absl::btree taocpp::pegtl ${llvm_libraries}
                   "-Wl,--push-state,--no-as-needed,${SLEEF_LIBRARY},--pop-state")
target_include_directories(understudy_symbolic SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
