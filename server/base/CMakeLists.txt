find_package(absl REQUIRED GLOBAL)
find_package(Eigen3 REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)

understudy_library(base PUBLIC absl::flat_hash_map absl::flat_hash_set absl::status absl::statusor absl::strings
                               absl::synchronization absl::time Eigen3::Eigen fmt::fmt)
set(headers <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
            <absl/synchronization/mutex.h> <Eigen/Core> <filesystem> <fmt/format.h> <fmt/ranges.h> <map> <span>)
target_precompile_headers(understudy_base PRIVATE ${headers})
target_include_directories(understudy_base PUBLIC ${PROJECT_SOURCE_DIR}/server)
