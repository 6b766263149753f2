#include <algorithm>
#include <limits>

#include "bindings/convert.hpp"
#include "neighborly/poll.hpp"
#include "neighborly/ranges.hpp"
#include "neighborly/reduce.hpp"
#include "neighborly/search.hpp"
#include "neighborly/train.hpp"

namespace somics::bindings {
namespace neighborly_calls {

using namespace neighborly;
using namespace py::literals;
using Codes = Array<std::int32_t>;
using Subsets = std::vector<std::vector<Index>>;
// attributes, weights, classes, counts
using NetworkArrays = std::tuple<Array<Index>, Array<float>, Codes, Codes>;

template <class Indices>
bool all_below(const Indices& indices, Index count) {
  return std::ranges::all_of(indices, [&](Index index) { return 0 <= index && index < count; });
}

template <class T>
Table<T> labelled(const Array<T>& values, const Codes& classes, Index class_count) {
  const Table<T> table{matrix_view(values), vector_view(classes), class_count};
  require(table.values.rows == classes.size(), "expected a class per row");
  require(class_count > 0 && all_below(table.classes, class_count), "a class is out of range");
  return table;
}

Subsets reduce(const Array<double>& values, const Codes& classes, Index class_count, Index subsets,
               Index min_attributes, Index max_attributes, Index rows, Index candidates,
               std::uint64_t seed, int threads) {
  const auto table = labelled(values, classes, class_count);
  const ReduceOptions options{subsets, min_attributes, max_attributes, rows, candidates, seed};
  return run(threads, [&](Team& team) { return reduce_attributes(table, options, team); });
}

py::list train(const Array<float>& scaled, const Codes& classes, Index class_count,
               const Subsets& subsets, float reach, int firing, bool past_memory, int epochs,
               float learning_rate, float decay, double min_dilution, Index min_size,
               bool deduplicate, bool balance, std::uint64_t seed, int threads) {
  const auto table = labelled(scaled, classes, class_count);
  require(epochs > 0 && min_size > 0, "expected positive epochs and min_size");
  for (const auto& subset : subsets) {
    require(all_below(subset, table.values.columns), "an attribute is out of range");
  }
  const TrainOptions options{
      {reach, static_cast<simd::Firing>(firing), past_memory, epochs, learning_rate, decay},
      {min_dilution, min_size},
      deduplicate,
      balance,
      seed};
  auto networks =
      run(threads, [&](Team& team) { return train_networks(table, subsets, options, team); });

  py::list result;
  for (std::size_t i = 0; i < networks.size(); ++i) {
    Regions& regions = networks[i];
    result.append(py::dict("attributes"_a = to_array(std::vector(subsets[i])),
                           "weights"_a = to_array(std::move(regions.weights)),
                           "classes"_a = to_array(std::move(regions.classes)),
                           "counts"_a = to_array(std::move(regions.counts)),
                           "region_of_row"_a = to_array(std::move(regions.region_of_row))));
  }
  return result;
}

Array<double> ranges(const Array<double>& values, const Codes& region_of_row, Index regions) {
  const auto rows = matrix_view(values);
  const auto members = vector_view(region_of_row);
  require(std::ssize(members) == rows.rows && regions >= 0, "expected a region per row");
  require(std::ranges::all_of(members, [&](Index region) { return region < regions; }),
          "a region is out of range");
  return to_array(member_ranges(rows, members, regions).values, {regions, rows.columns, 2});
}

py::tuple poll(const Array<float>& scaled, const std::vector<NetworkArrays>& arrays, float reach,
               bool by_degree, int threads) {
  const auto rows = matrix_view(scaled);
  require(!arrays.empty(), "expected a network");
  std::vector<Network> networks;
  for (const auto& [attributes, weights, classes, counts] : arrays) {
    const auto members = matrix_view(counts);
    const auto regions = labelled(weights, classes, members.columns);
    networks.push_back({vector_view(attributes), regions.values, regions.classes, members});
    require(attributes.size() == regions.values.columns, "expected equal widths");
    require(all_below(networks.back().attributes, rows.columns), "an attribute is out of range");
    require(members.rows == classes.size() && members.columns == networks[0].counts.columns,
            "expected a count per region and class");
  }
  auto found = run(
      threads, [&](Team& team) { return poll_networks(rows, networks, reach, by_degree, team); });
  return py::make_tuple(to_array(std::move(found.votes)), to_array(std::move(found.verdicts)),
                        to_array(std::move(found.regions)), to_array(std::move(found.gaps)));
}

py::tuple search(const Array<double>& values, const Array<double>& query_values,
                 const Array<double>& radius, std::int32_t max_pairs, int threads) {
  const auto rows = matrix_view(values), queries = matrix_view(query_values);
  const auto radii = vector_view(radius);
  require(rows.size() > 0 && rows.rows <= std::numeric_limits<std::int32_t>::max(),
          "expected from 1 to 2^31 - 1 rows");
  require(rows.columns == queries.columns && rows.columns == radius.size(),
          "expected equal widths");
  auto found = run(
      threads, [&](Team& team) { return find_neighbors(rows, queries, radii, max_pairs, team); });
  return py::make_tuple(to_array(std::move(found.starts)), to_array(std::move(found.rows)));
}

}  // namespace neighborly_calls

void bind_neighborly(py::module_ module) {
  using namespace neighborly_calls;
  module.def("reduce", &reduce, "values"_a, "classes"_a, "class_count"_a, "subsets"_a,
             "min_attributes"_a, "max_attributes"_a, "rows"_a, "candidates"_a, "seed"_a,
             "threads"_a);
  module.def("train", &train, "scaled"_a, "classes"_a, "class_count"_a, "subsets"_a, "reach"_a,
             "firing"_a, "past_memory"_a, "epochs"_a, "learning_rate"_a, "decay"_a,
             "min_dilution"_a, "min_size"_a, "deduplicate"_a, "balance"_a, "seed"_a, "threads"_a);
  module.def("ranges", &ranges, "values"_a, "region_of_row"_a, "regions"_a);
  module.def("poll", &poll, "scaled"_a, "networks"_a, "reach"_a, "by_degree"_a, "threads"_a);
  module.def("search", &search, "values"_a, "queries"_a, "radius"_a, "max_pairs"_a, "threads"_a);
}

}  // namespace somics::bindings
