// From the items of an option's list to the fields of a request.
#pragma once

#include <google/protobuf/map.h>
#include <google/protobuf/repeated_ptr_field.h>

#include <string>
#include <string_view>
#include <vector>

namespace understudy::cli {

void ReadNames(const std::vector<std::string>& texts, google::protobuf::RepeatedPtrField<std::string>& names);

// Each is NAME=TEXT. `option` is such as "--map NAME=COLUMN".
void ReadPairs(std::string_view option, const std::vector<std::string>& texts,
               google::protobuf::Map<std::string, std::string>& pairs);

// Each is NAME=NUMBER.
void ReadAssignments(const std::vector<std::string>& texts, google::protobuf::Map<std::string, double>& values);

}  // namespace understudy::cli
