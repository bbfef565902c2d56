#include "wire/onnx.h"

#include <fmt/format.h>

#include <cfloat>
#include <string>
#include <vector>

// As the library was built.
#define ONNX_NAMESPACE onnx
#define ONNX_ML 1
#include <onnx/onnx_pb.h>

namespace understudy::wire {
namespace {

constexpr int kOperatorSet = 13;
constexpr int kFormatVersion = 7;  // The oldest that has that set.

// Operators that each take the output of the one before.
class Chain {
 public:
  Chain(onnx::GraphProto& graph, const std::string& input, int width) : graph_(graph), last_(input) {
    Declare(*graph.add_input(), input, width);
  }

  void Then(const std::string& type) {
    onnx::NodeProto& node = *graph_.add_node();
    node.set_op_type(type);
    node.set_name(fmt::format("{}_{}", type, graph_.node_size()));
    node.add_input(last_);
    node.add_output(last_ = node.name() + "_output");
  }

  // Gives the last operator a further argument: a vector, or a matrix with so many rows.
  void With(const std::string& name, const auto& values, int rows = 0) {
    onnx::TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    if (rows > 0) tensor.add_dims(rows);
    tensor.add_dims(std::ssize(values) / std::max(rows, 1));
    for (const double value : values) tensor.add_float_data(static_cast<float>(value));
    graph_.mutable_node()->rbegin()->add_input(name);
  }

  void Then(const std::string& type, const std::string& name, const auto& values, int rows = 0) {
    Then(type);
    With(name, values, rows);
  }

  void End(const std::string& output, int width) {
    graph_.mutable_node()->rbegin()->set_output(0, output);
    Declare(*graph_.add_output(), output, width);
  }

 private:
  static void Declare(onnx::ValueInfoProto& value, const std::string& name, int width) {
    value.set_name(name);
    onnx::TypeProto::Tensor& type = *value.mutable_type()->mutable_tensor_type();
    type.set_elem_type(onnx::TensorProto::FLOAT);
    type.mutable_shape()->add_dim()->set_dim_param("batch");
    type.mutable_shape()->add_dim()->set_dim_value(width);
  }

  onnx::GraphProto& graph_;
  std::string last_;
};

void AddNetwork(const v1::Policy& policy, onnx::GraphProto& graph) {
  const v1::Network& network = policy.network();
  Chain chain(graph, "observation", policy.inputs_size());
  chain.Then("Sub", "input_mean", network.input_mean());
  chain.Then("Mul", "input_scale", network.input_scale());
  for (int i = 0; i < network.layers_size(); ++i) {
    const v1::Network::Layer& layer = network.layers(i);
    if (i > 0) chain.Then("Tanh");
    chain.Then("Gemm", fmt::format("weights_{}", i), layer.weights().values(), layer.weights().rows());
    chain.With(fmt::format("biases_{}", i), layer.biases());
  }
  chain.Then("Mul", "output_scale", network.output_scale());
  chain.Then("Add", "output_mean", network.output_mean());
  // Clip takes only one pair of limits for all columns.
  std::vector<double> low;
  std::vector<double> high;
  for (const v1::Column& control : policy.controls()) {
    low.push_back(control.has_min() ? control.min() : -FLT_MAX);
    high.push_back(control.has_max() ? control.max() : FLT_MAX);
  }
  chain.Then("Max", "control_min", low);
  chain.Then("Min", "control_max", high);
  chain.End("control", policy.controls_size());
}

}  // namespace

v1::Source ToOnnx(const v1::Policy& policy) {
  onnx::ModelProto model;
  model.set_ir_version(kFormatVersion);
  model.add_opset_import()->set_version(kOperatorSet);
  model.set_producer_name("understudy");
  model.set_model_version(policy.revision());
  model.set_doc_string("A cloned policy. It holds no safety filter.");
  std::vector<std::string> controls;
  for (const v1::Column& control : policy.controls()) controls.push_back(control.name());
  for (const auto& [key, value] : {std::pair<const char*, std::string>{"scene", policy.scene()},
                                   {"plant", policy.plant()},
                                   {"inputs", fmt::to_string(fmt::join(policy.inputs(), ","))},
                                   {"controls", fmt::to_string(fmt::join(controls, ","))},
                                   {"reach", fmt::to_string(policy.reach())}}) {
    onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  model.mutable_graph()->set_name(policy.name());
  AddNetwork(policy, *model.mutable_graph());

  v1::Source file;
  file.set_name(policy.name() + ".onnx");
  file.set_content(model.SerializeAsString());
  return file;
}

}  // namespace understudy::wire
