#include "som/online.hpp"

#include "bindings/rows.hpp"

namespace somics::bindings {

void bind_online(py::module_ module) {
  using namespace py::literals;
  using som::OnlineSchedule;
  using Pair = std::pair<double, double>;

  py::class_<OnlineSchedule>(module, "Schedule")
      .def(py::init([](bool gaussian, std::int64_t steps, Pair radii, Pair rates) {
             require(0 < steps && steps < (1ll << 62) && radii.first >= 0 && radii.second > 0 &&
                         std::isfinite(radii.second / (gaussian ? radii.first : 1) + radii.first),
                     "expected some steps and finite radii");
             return OnlineSchedule{
                 gaussian, steps, {radii.first, rates.first}, {radii.second, rates.second}};
           }),
           "gaussian"_a, "steps"_a, "radii"_a, "rates"_a)
      .def("at", [](const OnlineSchedule& schedule, std::int64_t step) {
        return Pair(schedule.at(step).radius, schedule.at(step).rate);
      });

  module.def(
      "online_pass",
      [](const TableRows& rows, const Array<double>& weights, const som::Lattice& lattice,
         const OnlineSchedule& schedule, int threads, std::int64_t first_step, std::uint64_t seed,
         const std::optional<Array<RowIndex>>& picks) {
        const auto nodes = matrix_view(weights);
        require(nodes.rows == lattice.nodes() && nodes.columns == rows.view.features,
                "the weights do not fit the map");
        require(0 <= first_step && first_step < (1ll << 62), "the step is out of range");
        const som::OnlineOptions options{
            schedule, first_step, rows.scaling.has_value(), seed,
            picks ? row_picks(*picks, rows.view) : std::span<const RowIndex>{}};
        auto pass = run(threads, [&](Team& team) {
          return som::online_pass(rows.view, nodes, lattice, options, team);
        });
        return py::make_tuple(to_array(std::move(pass.weights)), pass.squared_error);
      },
      "rows"_a, "weights"_a, "lattice"_a, "schedule"_a, "threads"_a, py::kw_only(), "first_step"_a,
      "seed"_a, "picks"_a = py::none());
}

}  // namespace somics::bindings
