#include "api/console_files.h"

std::span<const understudy::api::ConsoleFile> understudy::api::ConsoleFiles() { return {}; }
