find_package(OpenSSL REQUIRED GLOBAL)
find_package(PostgreSQL REQUIRED GLOBAL)
find_package(SQLite3 REQUIRED GLOBAL)

understudy_library(store PUBLIC understudy_wire PRIVATE OpenSSL::Crypto PostgreSQL::PostgreSQL SQLite::SQLite3)
target_precompile_headers(understudy_store REUSE_FROM understudy_wire)
