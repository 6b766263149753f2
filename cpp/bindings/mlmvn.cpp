#include <pybind11/complex.h>

#include <algorithm>

#include "bindings/convert.hpp"
#include "mlmvn/train.hpp"

namespace somics::bindings {
namespace mlmvn_calls {

using namespace somics::mlmvn;

// center, scale, arc
using EncodingArrays = std::tuple<Array<double>, Array<double>, std::optional<double>>;

Encoding encoding_view(const EncodingArrays& arrays, Index features) {
  const auto& [center, scale, arc] = arrays;
  require(center.size() == features && scale.size() == features, "the encoding has another width");
  return {vector_view(center), vector_view(scale), arc};
}

py::list train_networks(const Array<double>& X, const EncodingArrays& encoding,
                        const Array<Complex>& targets, const Array<std::int64_t>& held_out_by,
                        const TrainOptions& options, int threads) {
  const auto values = matrix_view(X);
  const auto phases = encoding_view(encoding, values.columns);
  const auto wanted = matrix_view(targets);
  const auto held_out = vector_view(held_out_by);
  require(values.size() > 0 && wanted.size() > 0, "expected values and targets");
  require(wanted.rows == values.rows && std::ssize(held_out) == values.rows, "row counts differ");
  require(std::ranges::all_of(options.hidden_sizes, [](Index size) { return size > 0; }),
          "a layer is empty");

  py::list committee;
  for (Trained& trained : run(threads, [&](Team& team) {
         return train(values, phases, wanted, held_out, options, team);
       })) {
    py::list layers;
    for (ComplexMatrix& layer : trained.network) layers.append(to_array(std::move(layer)));
    committee.append(
        py::make_tuple(layers, to_array(std::move(trained.losses)), trained.converged));
  }
  return committee;
}

Array<Complex> network_sums(const Array<double>& X, const EncodingArrays& encoding,
                            const std::vector<std::vector<Array<Complex>>>& weights,
                            int hidden_sectors, int threads) {
  const auto values = matrix_view(X);
  const auto phases = encoding_view(encoding, values.columns);
  require(!weights.empty(), "expected a network");
  std::vector<NetworkView> networks;
  for (const auto& layers : weights) {
    require(!layers.empty(), "expected a layer");
    NetworkView& network = networks.emplace_back();
    for (const auto& layer : layers) {
      const Index inputs = network.empty() ? values.columns : network.back().columns;
      network.push_back(matrix_view(layer));
      require(network.back().rows == inputs + 1 && layer.size() > 0, "the layers do not fit");
    }
    require(network.back().columns == networks[0].back().columns, "the networks' outputs differ");
  }
  ComplexMatrix sums = run(threads, [&](Team& team) {
    return output_sums(networks, hidden_sectors, values, phases, team);
  });
  return to_array(std::move(sums.values),
                  {values.rows, std::ssize(networks), networks[0].back().columns});
}

}  // namespace mlmvn_calls

void bind_mlmvn(py::module_ module) {
  using namespace mlmvn_calls;
  using py::arg;
  py::class_<RuleOptions>(module, "RuleOptions")
      .def(py::init<bool, int, double, double>(), arg("paper"), arg("output_sectors"),
           arg("margin"), arg("initial_scale"));
  py::class_<TrainOptions>(module, "TrainOptions")
      .def(py::init<std::vector<Index>, int, RuleOptions, bool, double, double,
                    std::optional<double>, Index, Index, std::uint64_t>(),
           arg("hidden_sizes"), arg("hidden_sectors"), arg("rule"), arg("least_squares"),
           arg("ridge"), arg("learning_rate"), arg("tolerance"), arg("max_iterations"),
           arg("networks"), arg("seed"));
  module.def("train", &train_networks, arg("X"), arg("encoding"), arg("targets"),
             arg("held_out_by"), arg("options"), arg("threads"));
  module.def("output_sums", &network_sums, arg("X"), arg("encoding"), arg("weights"),
             arg("hidden_sectors"), arg("threads"));
}

}  // namespace somics::bindings
