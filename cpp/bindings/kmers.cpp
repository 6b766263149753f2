#include "bindings/convert.hpp"
#include "kmers/frequencies.hpp"

namespace somics::bindings {

void bind_kmers(py::module_ module) {
  using Indices = Array<std::int64_t>;
  module.def("frequencies", [](const py::bytes& sequence, const Indices& starts,
                               const Indices& ends, int k, const Indices& columns, int threads) {
    const std::string_view bases = sequence;
    const kmers::Options options{k, vector_view(columns)};
    auto result = run(threads, [&, from = vector_view(starts), to = vector_view(ends)](Team& team) {
      return kmers::frequencies(bases, from, to, options, team);
    });
    return py::make_tuple(to_array(std::move(result.frequencies)),
                          to_array(std::move(result.valid_bases)));
  });
}

}  // namespace somics::bindings
